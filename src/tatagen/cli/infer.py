"""Describes tables with a trained model or a large one, and prints one JSON line for each."""

import argparse

from tatagen import workflows
from tatagen.cli.experiment_flags import add_experiment_flags, add_model_flags, experiment_arguments
from tatagen.cli.llm_flags import add_baseline_flags, baseline_arguments
from tatagen.cli.table_flags import TABLE_FORMATS, add_table_flags, table_options
from tatagen.files import write_atomically
from tatagen.inputs_guard import sparing_inputs
from tatagen.tables import format_predictions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser)
    add_experiment_flags(parser)
    parser.add_argument(
        "--tables",
        action="append",
        default=[],
        metavar="FILE",
        help=f"describe this file instead of a split: {TABLE_FORMATS}; may be given several times",
    )
    parser.add_argument(
        "--plans", metavar="FILE", help="write a text for each line of this, to its `blueprint` or `cells`"
    )
    parser.add_argument("--out", metavar="FILE", help="write here instead of to standard output")
    parser.add_argument("--lang", metavar="TAG", help="the language of tables that name none")
    add_baseline_flags(parser)
    add_table_flags(parser)


def run(args: argparse.Namespace) -> None:
    options = table_options(args) | ({"language": args.lang} if args.lang else {})
    with sparing_inputs(args.out):
        if baseline := baseline_arguments(args):
            predictions = workflows.infer_with_llm(**baseline, tables=args.tables, **options)
        else:
            predictions = workflows.infer(
                **experiment_arguments(args), tables=args.tables, plans=args.plans, **options
            )
    lines = format_predictions(predictions)
    if args.out:
        write_atomically(args.out, lines)
    else:
        print(lines, end="")
