"""Shows how a file was understood: each value with its address, unit, scale and labels."""

import argparse
import json
from collections.abc import Iterator

from tatagen.cli.columns import format_columns
from tatagen.cli.table_flags import TABLE_FORMATS, add_table_flags, table_options
from tatagen.tables.meaning.dimensions import Dimension
from tatagen.tables.observations import Observation
from tatagen.tables.reading import Reading, address_of
from tatagen.workflows.reading import ReadTable, read

_MOST_VALUES, _MOST_DIMENSIONS, _MOST_NAMES = 40, 8, 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=f"{TABLE_FORMATS}, or - for standard input")
    parser.add_argument(
        "--json", action="store_true", help="print a line for each table, with all its values"
    )
    add_table_flags(parser)


def run(args: argparse.Namespace) -> None:
    tables = read(args.file, **table_options(args))
    if args.json:
        for table in tables:
            print(json.dumps(table.to_json(), ensure_ascii=False))
    else:
        print("\n\n".join("\n".join(_lines(table)) for table in tables))


def _lines(table: ReadTable) -> Iterator[str]:
    reading = table.reading
    about = [
        ("Table", table.id),
        ("Sheet", reading.layout.sheet),
        ("Title", reading.table.title),
        ("Unit", reading.table.unit),
    ]
    about += [
        (("Rows", "Columns")[one.axis], _peers(reading, one)) for one in reading.dimensions[:_MOST_DIMENSIONS]
    ]
    yield format_columns([pair for pair in about if pair[1]], labels=2) + "\n"
    rows = (_row(reading, value) for value in reading.observations[:_MOST_VALUES])
    yield format_columns([("at", "value", "unit", "kind", "labels"), *rows], labels=5)
    if (more := len(reading.observations) - _MOST_VALUES) > 0:
        yield f"... and {more:,} more, which --json lists."


def _peers(reading: Reading, dimension: Dimension) -> str:
    headings, level = reading.headings[dimension.axis], dimension.level
    paths = [headings[line].path for line in dimension.lines]
    names = [" ".join(path) if level is None else path[level] for path in paths]
    shown = ", ".join(names if len(names) <= _MOST_NAMES else [*names[:2], "...", names[-1]])
    is_apart = reading.measures[dimension.axis].issuperset(dimension.lines)
    kind = "times, in order" if dimension.is_timed else "measures" if is_apart else "categories"
    shared = "" if level is None else ", ".join(paths[0][:level] + paths[0][level + 1 :])
    totals = ", ".join(headings[line].name for line in dimension.totals)
    return f"{len(names)} {kind}{shared and f' under {shared}'}: {shown}{totals and f'; total: {totals}'}"


def _row(reading: Reading, value: Observation) -> tuple[str, ...]:
    measure = value.measure
    shown = value.written if value.amount is None else f"{value.bound}{value.amount.normalize():,f}"
    unit = f"{measure.unit} × {measure.scale.factor:,}".strip() if measure.scale.factor > 1 else measure.unit
    total = " (total)" * (value.is_total or value.row_heading.is_subtotal)
    kind = "text" if value.amount is None else measure.kind
    return address_of(reading.table, value.position), shown, unit, kind, ", ".join(value.labels) + total
