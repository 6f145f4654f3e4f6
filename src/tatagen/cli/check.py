"""Prints a JSON line for each text: its verdict, its score, and the cell behind each number."""

import argparse
import json

from tatagen.cli.table_flags import TABLE_FORMATS, add_table_flags, table_options
from tatagen.errors import InputError
from tatagen.language.languages import languages
from tatagen.workflows.checking import check, check_page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "predictions",
        metavar="PREDICTIONS",
        help="JSON Lines with id and text, or - for standard input; ids may repeat",
    )
    parser.add_argument(
        "--tables",
        action="append",
        required=True,
        metavar="FILE",
        help=f"{TABLE_FORMATS}; may be given several times. The id of the table in wells.csv is wells",
    )
    parser.add_argument(
        "--lang", choices=languages(), help="the texts' language (default: a TaTA row's own, or guessed)"
    )
    parser.add_argument(
        "--model", metavar="FILE", help="weights from train-check, instead of the shipped ones"
    )
    parser.add_argument(
        "--explain",
        action="store_true",
        help='add the claims of words such as "fell", and the reasons for the score',
    )
    parser.add_argument(
        "--format",
        choices=("jsonl", "html"),
        default="jsonl",
        help="html prints one page on which each number lights its cell",
    )
    add_table_flags(parser)


def run(args: argparse.Namespace) -> None:
    if args.explain and args.format == "html":
        raise InputError(
            "--explain adds to the JSON lines, and not to the page. Leave out it or --format html."
        )
    results = check(
        args.predictions, args.tables, model=args.model, language=args.lang, **table_options(args)
    )
    if args.format == "html":
        print(check_page(results), end="")
        return
    for checked in results:
        print(
            json.dumps(
                {"id": checked.id, **checked.verdict.to_json(explain=args.explain)}, ensure_ascii=False
            )
        )
