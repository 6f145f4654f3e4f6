"""Scores texts with the learned metric StATA, or measures it against ratings. `train-stata` trains one."""

import argparse
import dataclasses
import json
from collections.abc import Callable

from tatagen import workflows
from tatagen.cli.columns import format_columns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    def add(name: str, action: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=summary, description=summary)
        command.set_defaults(action=action)
        return command

    score = add("score", _score, "print one JSON line for each line of a predictions file")
    evaluate = add("eval", _evaluate, "compare a scorer with the labels that it was not trained on")
    calibrate = add("calibrate", _calibrate, "fit a scorer's probability, after training under T5X")

    score.add_argument("predictions", metavar="PREDICTIONS", help="JSON Lines with id and text, or -")
    score.add_argument("--tables", action="append", required=True, metavar="FILE", help="may be repeated")
    score.add_argument(
        "--model", metavar="MODEL", help="a run, a folder or a hub name (default: the paper's)"
    )
    score.add_argument(
        "--allow-seen",
        action="store_true",
        help="also score the tables that it was trained on, and mark them",
    )
    for command in (evaluate, calibrate):
        command.add_argument("model", metavar="MODEL", help="a run of either engine")
        command.add_argument("--data", metavar="FOLDER", help="the data folder (default: TATAGEN_DATA)")
    evaluate.add_argument("--split", choices=("train", "validation", "test"), default="test")
    evaluate.add_argument("--json", action="store_true", help="print one JSON object instead of a table")


def run(args: argparse.Namespace) -> None:
    args.action(args)


def _score(args: argparse.Namespace) -> None:
    options = {"model": args.model, "allow_seen": args.allow_seen}
    for name, found in workflows.score_with_stata(args.predictions, args.tables, **options):
        fields = {"id": name, **dataclasses.asdict(found)}
        if not found.not_held_out:
            del fields["not_held_out"]
        print(json.dumps(fields, ensure_ascii=False))


def _calibrate(args: argparse.Namespace) -> None:
    print(workflows.calibrate_stata(args.model, data=args.data))


def _evaluate(args: argparse.Namespace) -> None:
    found = workflows.evaluate_stata(args.model, data=args.data, split=args.split)
    if args.json:
        print(json.dumps(dataclasses.asdict(found), indent=2))
        return
    rows = [["", "texts", "tables", "r", "95% interval"]]
    for name, row in {**found.by_language, "all": found.correlation}.items():
        interval = " to ".join(map(_number, row.interval)) if row.interval else "-"
        rows.append([name, str(row.texts), str(row.tables), _number(row.r), interval])
    print(format_columns(rows), end="\n\n")
    print(f"RMSE {found.rmse:.3f}")
    print(f"Brier score {_number(found.brier)}, against {found.brier_of_base_rate:.3f} for the base rate")
    print(f"{found.on_seen_tables} texts describe tables that the scorer has seen")
    print(found.signature)


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
