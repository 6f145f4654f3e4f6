"""Scores predictions against the references of their tables, from 0 to 1, overall and for each language."""

import argparse

from tatagen.cli.score_table import add_score_flags, print_scores
from tatagen.metrics import DEFAULT_METRICS, METRICS
from tatagen.workflows import score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "predictions", metavar="PREDICTIONS", help="JSON Lines with id and text, or - for standard input"
    )
    parser.add_argument(
        "--tables",
        action="append",
        required=True,
        metavar="FILE",
        help="tables and references in TaTA's format; may be given several times",
    )
    parser.add_argument(
        "--metrics",
        default=",".join(DEFAULT_METRICS),
        metavar="NAMES",
        help=f"comma-separated, from {', '.join(METRICS)} (default: %(default)s)",
    )
    add_score_flags(parser)


def run(args: argparse.Namespace) -> None:
    scores = score(args.predictions, args.tables, metrics=args.metrics.split(","), paper=args.paper)
    print_scores(scores, args)
