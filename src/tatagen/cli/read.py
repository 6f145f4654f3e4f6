"""Shows how a file was understood: each value with its address, unit, scale and labels."""

import argparse
import itertools
import json
from collections.abc import Iterator

from tatagen.cli.columns import format_columns
from tatagen.cli.table_flags import TABLE_FORMATS, add_table_flags, table_options
from tatagen.tables.listing import listed_values
from tatagen.tables.meaning.dimensions import Dimension
from tatagen.tables.observations import Observation
from tatagen.tables.reading import Reading, address_of
from tatagen.workflows.reading import ReadTable, read

_MOST_VALUES, _MOST_DIMENSIONS, _MOST_NAMES, _MOST_TABLES = 40, 8, 5, 3
_LONGEST_TITLE, _VALUES_AT_A_TIME = 100, 10_000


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
            _print_json(table)
    elif len(tables) > _MOST_TABLES:
        rows = [
            (
                one.id.partition("#")[2] or "1",
                one.reading.layout.sheet or "",
                f"{len(one.reading.observations):,}",
                one.reading.table.title[:_LONGEST_TITLE],
            )
            for one in tables
        ]
        print(
            format_columns([("table", "sheet", "values", "title"), *rows], labels=4)
            + "\n\n--table N shows one of them."
        )
    else:
        print("\n\n".join("\n".join(_lines(table)) for table in tables))


def _print_json(table: ReadTable) -> None:
    """Prints a table's line in pieces, since a long file's values would not fit in memory."""
    print(json.dumps(table.about(), ensure_ascii=False).removesuffix("}") + ', "values": [', end="")
    values, comma = listed_values(table.reading), ""
    while some := list(itertools.islice(values, _VALUES_AT_A_TIME)):
        print(comma + json.dumps(some, ensure_ascii=False)[1:-1], end="")
        comma = ", "
    print("]}")


def _lines(table: ReadTable) -> Iterator[str]:
    reading = table.reading
    about = [
        ("Table", table.id),
        ("Sheet", reading.layout.sheet),
        ("Title", reading.table.title),
        ("Unit", reading.table.unit),
    ]
    # A long table has the same dimension once for each of its other labels.
    dimensions = {
        (one.axis, one.level, one.is_timed) if reading.layout.is_long else index: one
        for index, one in enumerate(reading.dimensions)
    }
    about += [
        (("Rows", "Columns")[one.axis], _peers(reading, one))
        for one in list(dimensions.values())[:_MOST_DIMENSIONS]
    ]
    about += [("Summed by", ", ".join(one.layout.stub for one in reading.layout.summaries if one.layout))]
    about += [
        (
            "Excerpt",
            reading.layout.excerpt
            and f"{len(reading.layout.rows):,} of {reading.layout.excerpt.size:,} rows",
        )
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
    shown = (
        value.written
        if value.amount is None or ":" in value.written
        else f"{value.bound}{value.amount.normalize():,f}"
    )
    unit = f"{measure.unit} × {measure.scale.factor:,}".strip() if measure.scale.factor > 1 else measure.unit
    remarks = ["total"] * (
        value.is_total or value.row_heading.is_subtotal or value.row in reading.parents
    ) + sorted(value.flags)
    remarks += [
        f"{low.normalize():,f} to {high.normalize():,f}" for low, high in filter(None, [value.interval])
    ]
    total = f" ({', '.join(remarks)})" if remarks else ""
    kind = "text" if value.amount is None else measure.kind
    return address_of(reading.table, value.position), shown, unit, kind, ", ".join(value.labels) + total
