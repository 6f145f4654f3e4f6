"""Fine-tunes google/flan-t5-small, decodes and scores the test tables, and prints some with their text."""

import argparse
import textwrap

from tatagen import workflows
from tatagen.cli.columns import format_columns
from tatagen.cli.score_table import format_scores
from tatagen.tables import Example, unsupported_numbers

_TABLES_SHOWN = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data", metavar="FOLDER", help="use this TaTA folder's English rows, not the sample"
    )
    parser.add_argument("--out", metavar="FOLDER", help="the run folder (default: under runs/)")
    parser.add_argument("--model", metavar="NAME", help="start from another T5 model, by hub name or folder")


def run(args: argparse.Namespace) -> None:
    evaluation = workflows.demo(args.data, args.out, model=args.model)
    pairs = list(zip(evaluation.examples, evaluation.predictions, strict=True))
    for example, prediction in pairs[:: max(1, len(pairs) // _TABLES_SHOWN)][:_TABLES_SHOWN]:
        print(_format(example, prediction.text), end="\n\n")
    print(format_scores(evaluation.scores))
    invented = sum(bool(unsupported_numbers(output.text, example.table)) for example, output in pairs)
    print(
        f"\n{invented} of {len(pairs)} outputs hold a number that their table lacks. "
        "A model this small is often fluent and wrong, so read its text against the table."
    )


def _format(example: Example, text: str) -> str:
    table = example.table
    heading = f"{example.id}: {table.title}" + (f" ({table.unit})" if table.unit else "")
    body = [format_columns(table.grid), "", f"Model:     {text}"]
    body += [f"Reference: {reference}" for reference in example.references[:1]]
    return "\n".join([heading, textwrap.indent("\n".join(body), "  ")])
