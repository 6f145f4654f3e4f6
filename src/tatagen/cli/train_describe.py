"""Learns from references which facts `describe` states, and how it words them."""

import argparse
import logging

from tatagen.cli.columns import format_columns
from tatagen.grammar.table.training import train_describe

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tables", nargs="+", metavar="FILE", help="tables with references, such as train.json and dev.json"
    )
    parser.add_argument("--out", required=True, metavar="FILE", help="where to write the choices, as JSON")
    parser.add_argument(
        "--credit",
        metavar="TEXT",
        help="whose work the references are (default: TaTA's, for files in its format)",
    )


def run(args: argparse.Namespace) -> None:
    coverage = train_describe(args.tables, args.out, credit=args.credit).coverage
    _log.info("Wrote %s.", args.out)
    rows = [
        (language, found.references, found.aligned, found.phrases, found.phrases - len(found.unattested))
        for language, found in coverage.items()
    ]
    print(format_columns([("language", "references", "state a fact", "phrases", "attested"), *rows]))
    for language, found in coverage.items():
        if found.unattested:
            _log.info("No reference in %s has: %s", language, "; ".join(found.unattested))
