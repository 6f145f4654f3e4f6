"""Builds, translates, imports and analyses question-answer blueprints, and aligns cell blueprints."""

import argparse
import collections
import dataclasses
import json
from collections.abc import Callable
from typing import Any

from tatagen import workflows
from tatagen.cli.columns import format_columns
from tatagen.cli.gin_flags import add_gin_flags, gin_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    def add(name: str, action: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=summary, description=summary)
        command.set_defaults(action=action)
        return command

    build = add("build", _build, "build blueprints for the train and dev references")
    translate = add("translate", _translate, "translate them into each reference's language")
    load = add("import", _import, "store one of the paper's released files, or a blueprint file")
    align = add("align", _align, "link each reference to the cells that it states, with no model")
    analyse = add(
        "analyse", _analyse, "relate blueprints to their tables and texts: the paper's Tables 5 and 6"
    )
    measure = add("score-translator", _score, "score a translator against the data's: the paper's Table 1")

    for command in (build, translate, load, align, measure):
        command.add_argument("--data", metavar="FOLDER", help="the data folder (default: TATAGEN_DATA)")
    for command in (build, translate, measure):
        add_gin_flags(command)
        command.add_argument("--split", choices=("train", "validation"), help="both by default")
    for command in (build, measure):
        command.add_argument("--limit", type=int, metavar="N", help="use only N references, spread evenly")
    for command in (align, analyse, measure):
        command.add_argument("--json", action="store_true", help="print one JSON object instead of a table")

    build.add_argument("--stages", default="propositions,questions,select", help="default: %(default)s")
    build.add_argument(
        "--languages",
        default="en",
        metavar="TAGS",
        help="the language of the references to build from, which the models must read (default: en)",
    )
    build.add_argument("--from", dest="start_from", metavar="FILE", help="an earlier stage's output")
    build.add_argument("--out", metavar="FILE", help="write one split here, and not where the tasks look")
    align.add_argument("--split", choices=("train", "validation", "test"), help="the first two by default")
    align.add_argument("--out", metavar="FILE", help="write one file here, and not where the tasks look")
    load.add_argument("file", metavar="FILE")
    analyse.add_argument("file", metavar="FILE", help="blueprints, a released file, or predictions")
    analyse.add_argument(
        "--tables",
        action="append",
        default=[],
        metavar="FILE",
        help="the tables of predictions, as for score",
    )
    analyse.add_argument("--gold", metavar="FILE", help="blueprints to compare with, for Table 5")
    analyse.add_argument("--nfc", action="store_true", help="use the default settings of `tatagen score`")
    measure.add_argument("--paper", action="store_true", help="use the published metric settings")


def run(args: argparse.Namespace) -> None:
    args.action(args)


def _common(args: argparse.Namespace) -> dict[str, Any]:
    return {**gin_arguments(args), "data": args.data, "split": args.split}


def _build(args: argparse.Namespace) -> None:
    options = {
        "stages": args.stages.split(","),
        "start_from": args.start_from,
        "limit": args.limit,
        "languages": args.languages.split(","),
        "out": args.out,
    }
    print(*workflows.build_blueprints(**_common(args), **options), sep="\n")


def _translate(args: argparse.Namespace) -> None:
    print(*workflows.translate_blueprints(**_common(args)), sep="\n")


def _import(args: argparse.Namespace) -> None:
    print(*workflows.import_blueprints(args.file, data=args.data), sep="\n")


def _align(args: argparse.Namespace) -> None:
    found = workflows.align_blueprints(data=args.data, split=args.split, out=args.out)
    if args.json:
        print(json.dumps({"coverage": list(map(dataclasses.asdict, found))}, indent=2))
        return
    rows = [(c.split, c.language, c.references, c.aligned, f"{c.aligned / c.references:.3f}") for c in found]
    reasons = sum((collections.Counter(c.left_out) for c in found), collections.Counter[str]())
    print(
        format_columns([("split", "language", "references", "aligned", "coverage"), *rows], labels=2),
        format_columns([("left out", "references"), *reasons.most_common()]),
        "\n".join(dict.fromkeys(c.file for c in found)),
        sep="\n\n",
    )


def _analyse(args: argparse.Namespace) -> None:
    analysis = workflows.analyse_blueprints(args.file, tables=args.tables, gold=args.gold, paper=not args.nfc)
    found = {name: value for name, value in dataclasses.asdict(analysis).items() if value is not None}
    if args.json:
        print(json.dumps(found, indent=2))
        return
    scores = [(name, *value.values()) for name, value in found.items() if isinstance(value, dict)]
    others = [(name, value) for name, value in found.items() if not isinstance(value, dict)]
    print(_table([("", "chrf", "bleu"), *scores]), _table(others), sep="\n\n")


def _score(args: argparse.Namespace) -> None:
    scores = workflows.score_translator(**_common(args), limit=args.limit, paper=args.paper)
    rows = [
        ("language", "references", "chrf", "bleu"),
        *((code, *row.values()) for code, row in scores.items()),
    ]
    print(json.dumps(scores, indent=2) if args.json else _table(rows))


def _table(rows: list[tuple[Any, ...]]) -> str:
    return format_columns(
        [[f"{x:.4f}" if isinstance(x, float) else str(x).replace("_", " ") for x in row] for row in rows]
    )
