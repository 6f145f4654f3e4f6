"""How commands print scores: as a table for a terminal, or as JSON."""

import argparse
import json

from tatagen.cli.columns import format_columns
from tatagen.workflows.scoring import Scores


def add_score_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--paper",
        action="store_true",
        help="use the published settings: no Unicode normalisation, and references padded with empty strings",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object instead of a table")


def print_scores(scores: Scores, args: argparse.Namespace) -> None:
    print(json.dumps(scores.to_json(), indent=2) if args.json else format_scores(scores))


def format_scores(scores: Scores) -> str:
    """A row for each language and one for all together, then the signature. Has no final newline."""
    groups = [(language, scores.counts[language], values) for language, values in scores.by_language.items()]
    groups.append(("overall", sum(scores.counts.values()), scores.overall))
    rows = [(name, count, *(f"{value:.4f}" for value in values.values())) for name, count, values in groups]
    table = format_columns([("language", "tables", *scores.overall), *rows])
    return "\n".join([table, "", *scores.signature.split()])
