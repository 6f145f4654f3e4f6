"""Prints a JSON line for each text: how likely a person is to accept it, and the cell behind each number."""

import argparse
import json

from tatagen.workflows.checking import check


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
        help="tables in TaTA's format; may be given several times",
    )
    parser.add_argument(
        "--model", metavar="FILE", help="weights from train-check, instead of the shipped ones"
    )
    parser.add_argument(
        "--explain", action="store_true", help="add the claims found, and what each feature did to the score"
    )


def run(args: argparse.Namespace) -> None:
    for checked in check(args.predictions, args.tables, model=args.model):
        print(
            json.dumps(
                {"id": checked.id, **checked.verdict.to_json(explain=args.explain)}, ensure_ascii=False
            )
        )
