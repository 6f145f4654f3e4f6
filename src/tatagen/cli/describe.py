"""Describes a table in true sentences, with every number traced to its cell."""

import argparse
import logging
from collections.abc import Sequence

from tatagen.cli.table_flags import TABLE_FORMATS, add_table_flags, table_options
from tatagen.errors import InputError
from tatagen.files import check_writable, write_atomically
from tatagen.grammar.table import languages
from tatagen.tables import format_predictions
from tatagen.tables.text_files import source_name
from tatagen.workflows.describing import Description, describe, descriptions_page

_log = logging.getLogger(__name__)
_MOST_WARNINGS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=f"{TABLE_FORMATS}, or - for standard input")
    parser.add_argument(
        "--lang",
        metavar="CODE",
        help=f"{', '.join(languages())}, or a file of wordings (default: a TaTA row's own, or en)",
    )
    parser.add_argument(
        "--sentences", type=int, metavar="N", help="how many for each table (default: up to 3)"
    )
    parser.add_argument(
        "--format",
        choices=("text", "jsonl", "html"),
        default="text",
        help="a sentence a line, a prediction a table, or one page (default: %(default)s)",
    )
    parser.add_argument("--out", metavar="FILE", help="write here instead of to standard output")
    parser.add_argument("--model", metavar="RUN", help="write with a fine-tuned model instead of the grammar")
    parser.add_argument("--choices", metavar="FILE", help="from train-describe, instead of the shipped ones")
    add_table_flags(parser)


def run(args: argparse.Namespace) -> None:
    if args.out:
        check_writable(args.out)
    descriptions = describe(
        args.file,
        language=args.lang,
        sentences=args.sentences,
        model=args.model,
        choices=args.choices,
        **table_options(args),
    )
    if args.format == "text" and len(descriptions) == 1 and descriptions[0].reason:
        raise InputError(f"There is nothing to say about {source_name(args.file)}: {descriptions[0].reason}")
    _warn(descriptions, args.sentences)
    if args.format == "jsonl":
        output = format_predictions(description.to_prediction() for description in descriptions)
    else:
        output = descriptions_page(descriptions) if args.format == "html" else _plain(descriptions)
    if args.out:
        write_atomically(args.out, output)
    else:
        print(output, end="")


def _warn(descriptions: Sequence[Description], wanted: int | None) -> None:
    silent = [description for description in descriptions if description.reason]
    for description in silent[:_MOST_WARNINGS]:
        _log.warning("There is nothing to say about %s: %s", description.example.id, description.reason)
    if len(silent) > _MOST_WARNINGS:
        _log.warning("There is nothing to say about %d more tables.", len(silent) - _MOST_WARNINGS)
    if short := sum(0 < len(description.sentences) < (wanted or 0) for description in descriptions):
        which = "The table has" if len(descriptions) == 1 else f"{short} of the tables have"
        _log.info("%s fewer than %d things to say that do not repeat each other.", which, wanted)


def _plain(descriptions: Sequence[Description]) -> str:
    """Several tables' sentences stand under their ids."""
    blocks = (
        [description.example.id] * (len(descriptions) > 1) + [one.text for one in description.sentences]
        for description in descriptions
        if description.sentences
    )
    return "\n".join("".join(f"{line}\n" for line in block) for block in blocks)
