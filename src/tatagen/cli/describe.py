"""Describes a table in true sentences, with every number traced to its cell."""

import argparse
import logging
import re
from collections.abc import Sequence

from tatagen.cli.llm_flags import add_llm_flags, llm_argument
from tatagen.cli.table_flags import TABLE_FORMATS, add_table_flags, table_options
from tatagen.errors import InputError
from tatagen.files import write_atomically
from tatagen.inputs_guard import sparing_inputs
from tatagen.language.languages import languages
from tatagen.storage.text_files import source_name
from tatagen.tables import format_predictions
from tatagen.workflows.describing import Description, describe, descriptions_page

_log = logging.getLogger(__name__)
_MOST_WARNINGS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=f"{TABLE_FORMATS}, or - for standard input")
    parser.add_argument(
        "--lang",
        metavar="CODE",
        help=f"{', '.join(languages())}, with any region, or a file of wordings (default: a data set's row's "
        "own, or en)",
    )
    parser.add_argument(
        "--sentences",
        type=int,
        metavar="N",
        help="how many for each table (default: up to 3, or 1 from a model)",
    )
    parser.add_argument("--about", metavar="NAME", help="speak of this row, column or section")
    parser.add_argument(
        "--glossary", metavar="FILE", help="your own words for labels, titles and units, in two columns"
    )
    parser.add_argument(
        "--format",
        choices=("text", "jsonl", "html"),
        default="text",
        help="a sentence a line, a prediction a table, or one page (default: %(default)s)",
    )
    parser.add_argument("--out", metavar="FILE", help="write here instead of to standard output")
    parser.add_argument(
        "--cells",
        type=_cells,
        metavar="CELLS",
        help="state these values: 'B3 C3' as in the file, or '1,1 1,2' as row,column of the grid, from 0",
    )
    parser.add_argument("--blueprint", metavar="TEXT", help="follow this plan, of cells or of questions")
    parser.add_argument("--model", metavar="RUN", help="write with a fine-tuned model instead of the grammar")
    parser.add_argument("--candidates", type=int, metavar="N", help="how many texts a model chooses among")
    parser.add_argument("--stata", metavar="MODEL", help="choose among them with this, instead of `check`")
    parser.add_argument(
        "--no-fallback",
        dest="fallback",
        action="store_false",
        default=None,
        help="keep the model's best text even if none passes",
    )
    parser.add_argument("--choices", metavar="FILE", help="from train-describe, instead of the shipped ones")
    add_llm_flags(parser, "word the facts with this large model, and keep only what the table supports")
    add_table_flags(parser)


def run(args: argparse.Namespace) -> None:
    with sparing_inputs(args.out):
        descriptions = describe(
            args.file,
            language=args.lang,
            sentences=args.sentences,
            model=args.model,
            choices=args.choices,
            cells=args.cells,
            blueprint=args.blueprint,
            candidates=args.candidates,
            stata=args.stata,
            fallback=args.fallback,
            about=args.about,
            glossary=args.glossary,
            llm=llm_argument(args),
            **table_options(args),
        )
    if args.format == "text" and len(descriptions) == 1 and descriptions[0].reason:
        raise InputError(f"There is nothing to say about {source_name(args.file)}: {descriptions[0].reason}")
    _warn(descriptions, args.sentences)
    if (args.model or args.llm) and args.format == "text":
        _name_generators(descriptions)
    if args.format == "jsonl":
        output = format_predictions(description.to_prediction() for description in descriptions)
    else:
        output = descriptions_page(descriptions) if args.format == "html" else _plain(descriptions)
    if args.out:
        write_atomically(args.out, output)
    else:
        print(output, end="")


def _cells(text: str) -> list[list[int]] | list[str]:
    """The addresses or pairs in a text, which may be a prediction's own `at` or `cells`."""
    if re.fullmatch(r"(?:\W*[A-Za-z]{1,3}\d{1,9})+\W*", text):
        return re.findall(r"[A-Za-z]+\d+", text)
    pair = r"(\d{1,9}) *, *(\d{1,9})"
    if not re.search(pair, text) or re.sub(pair, "", text).strip(" ,;[]()"):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a list of cells. Write it like 'B3 C3' or '1,1 1,2'."
        )
    return [[int(row), int(column)] for row, column in re.findall(pair, text)]


def _name_generators(descriptions: Sequence[Description]) -> None:
    for description in (one for one in descriptions if one.sentences):
        names = ", ".join(sentence.generator for sentence in description.sentences)
        _log.info("%s, written by: %s.", description.example.id, names)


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
