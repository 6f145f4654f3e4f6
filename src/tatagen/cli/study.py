"""Trains, decodes and scores a grid of experiments. The same command resumes it."""

import argparse
import logging
import shlex

from tatagen.cli.columns import format_columns
from tatagen.cli.gin_flags import add_gin_flags, gin_arguments
from tatagen.cli.llm_flags import add_llm_flags, llm_macros
from tatagen.cli.score_table import format_notes
from tatagen.errors import TatagenError
from tatagen.metrics.scores import Scores
from tatagen.study.choices import SweepChoice
from tatagen.workflows.studying import plan_study, study

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("grid", nargs="?", metavar="FILE", help="a gin file, such as gin/studies/small.gin")
    parser.add_argument("--out", default="study", metavar="FOLDER", help="(default: %(default)s)")
    parser.add_argument("--data", metavar="FOLDER", help="the data folder (default: TATAGEN_DATA)")
    parser.add_argument(
        "--blueprints",
        action="append",
        default=[],
        metavar="FILE",
        help="QA blueprints to import, instead of building them; may be given several times",
    )
    parser.add_argument("--dry-run", action="store_true", help="print the plan, and the commands for T5X")
    parser.add_argument(
        "--hardware", choices=("tpu", "gpu", "cpu"), default="tpu", help="in those commands (default: tpu)"
    )
    add_llm_flags(parser, "for the set-ups of a large model that name none (LLM)")
    add_gin_flags(parser)


def run(args: argparse.Namespace) -> None:
    arguments = gin_arguments(args) | {"out": args.out, "data": args.data, "blueprints": args.blueprints}
    arguments["gin_files"] = [*filter(None, [args.grid]), *arguments["gin_files"]]
    arguments["overrides"] |= llm_macros(args)
    if args.dry_run:
        print(plan_study(**arguments, hardware=args.hardware), end="")
        return
    result = study(**arguments)
    if result.cells:
        names = list(dict.fromkeys(name for cell in result.cells for name in cell.scores.overall))
        rows = [(cell.name, *(_shown(cell.scores, name) for name in names)) for cell in result.cells]
        print(format_columns([("cell", *names), *rows]))
        for note in dict.fromkeys(format_notes(one.scores.notes) for one in result.cells if one.scores.notes):
            print(note)
        for choice in result.choices:
            print(f"\n{_format_choice(choice)}")
        _log.info("`tatagen report %s` gives intervals, tests and plots.", shlex.quote(args.out))
    if result.failures:
        listed = "".join(f"\n  {name}: {reason}" for name, reason in result.failures.items())
        total = len(result.cells) + len(result.failures)
        raise TatagenError(
            f"{len(result.failures)} of {total} cells failed. Run again to retry them.{listed}"
        )


def _shown(scores: Scores, metric: str) -> str:
    if metric not in scores.overall:
        return "-"
    return f"{scores.overall[metric]:.3f}" + "*" * (metric in scores.notes)


def _format_choice(choice: SweepChoice) -> str:
    rows = [(key, f"{score:.3f}", "chosen" * (key == choice.chosen)) for key, score in choice.scores.items()]
    return format_columns([(f"{choice.name}, on dev", choice.metric, ""), *rows])
