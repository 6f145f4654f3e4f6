"""A sheet's layout, and the grid in TaTA's form that shows it, in which a model reads values with headers."""

import collections
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.tables.layout import Datum, Layout, datum_of
from tatagen.tables.linearization import JOINT
from tatagen.tables.observations import (
    COLUMNS,
    ROWS,
    Category,
    Cell,
    Heading,
    Headings,
    Position,
    crossing_at,
)
from tatagen.tables.sheets.entries import SheetCell, text_entry
from tatagen.tables.sheets.labels import Path
from tatagen.tables.sheets.sections import Line
from tatagen.tables.sheets.sheet import Row, Sheet


class Field(NamedTuple):
    """A column of values: its place in the sheet, and its headers as the grid and as the source show them."""

    column: int
    path: Path
    labels: Path


class _Margin(NamedTuple):
    """A row or column of the grid: its labels as shown and as given, and the cells that hold them."""

    path: Path
    labels: Path
    sources: Sequence[tuple[Row, int]]


def lay_out(
    sheet: Sheet,
    header: Sequence[Row],
    stubs: Sequence[int],
    fields: Sequence[Field],
    lines: Sequence[Line],
    amounts: Mapping[tuple[int, int], Cell],
) -> Layout:
    """The layout of a sheet's parts.

    Args:
        sheet: The sheet.
        header: Its rows of headers.
        stubs: Its columns of labels.
        fields: Its columns of values.
        lines: Its rows of values, and the headings of its sections.
        amounts: Each value without its sign, by its row's number and its column.
    """
    across = [_Margin(one.path, one.labels, [(row, one.column) for row in header]) for one in fields]
    down = [_Margin(one.path, one.labels, [(one.row, column) for column in stubs]) for one in lines]
    cells = [
        [(one.row, field.column, value) for field, value in zip(fields, one.values, strict=True)]
        for one in lines
    ]
    if not stubs and len(lines) == 1:  # One row of values becomes a column.
        down, cells = across, [[cell] for cell in cells[0]]
    if len(cells[0]) == 1 and (down is across or not header):
        across, above, beside = [_Margin((), (), ())], [], _levels(down, may_split=False)
    else:
        # The grid's readers would take a second row of numbers for values, and a section for an outer label.
        inner = (text_entry(field.path[-1]) for field in fields)
        above = _levels(across, may_split=all(not entry.is_number or entry.is_year for entry in inner))
        beside = _levels(down, may_split=all(line.has_values for line in lines))
    top, left = len(above), len(beside)
    body = (
        (*labels, *(value for *_, value in row))
        for labels, row in zip(zip(*beside, strict=True), cells, strict=True)
    )
    grid = (*((*[""] * left, *level) for level in above), *body)
    addresses: dict[Position, str] = {}
    columns = _headings(sheet, across, above, COLUMNS, left, addresses)
    rows, data, section = {}, {}, None
    for (index, heading), row in zip(
        _headings(sheet, down, beside, ROWS, top, addresses).items(), cells, strict=True
    ):
        filled = {
            (index, at): (source, column)
            for at, (source, column, value) in enumerate(row, left)
            if value != ""
        }
        if filled:
            rows[index] = Heading.of(heading.headers, section)
        else:
            section = heading.headers[-1]._replace(text=JOINT.join(heading.labels))
        for cell, (source, column) in filled.items():
            addresses[cell] = sheet.address(source, column)
            data[cell] = _datum(source.cells[column], amounts[source.number, column])
    margins = (
        (row, column) for row in range(len(grid)) for column in range(len(grid[0]) if row < top else left)
    )
    headers = {(row, column): str(grid[row][column]) for row, column in margins if grid[row][column] != ""}
    return Layout(
        grid=grid,
        rows=rows,
        columns=columns,
        data=data,
        headers=headers,
        addresses=addresses,
        sheet=sheet.name,
    )


def _datum(entry: SheetCell, value: Cell) -> Datum:
    return datum_of(value) if isinstance(value, str) else Datum(entry.text, Decimal(str(value)), entry.sign)


def _levels(margins: Sequence[_Margin], *, may_split: bool) -> list[list[str]]:
    """Two levels if every path has them, since an empty label repeats the one before it. Otherwise one."""
    paths = [margin.path for margin in margins]
    if not may_split or any(len(path) < 2 for path in paths):
        return [[JOINT.join(path) for path in paths]]
    outer = [JOINT.join(path[:-1]) for path in paths]
    merged = ["" if name == previous else name for name, previous in zip(outer, ["", *outer], strict=False)]
    return [merged, [path[-1] for path in paths]]


def _headings(
    sheet: Sheet,
    margins: Sequence[_Margin],
    levels: Sequence[Sequence[str]],
    axis: int,
    start: int,
    addresses: dict[Position, str],
) -> Headings:
    """Each line's heading, with all its levels. Adds the address of each label that the grid shows."""
    counts = collections.Counter(margin.labels for margin in margins)
    found, shown_at = {}, [(0, 0)] * len(levels)
    for index, margin in enumerate(margins):
        for depth, level in enumerate(levels):
            if level[index]:
                shown_at[depth] = crossing_at(axis, start + index, depth)
                holders = [
                    (row, at) for row, at in margin.sources if row.label(at) and row.label(at) in level[index]
                ]
                for row, column in (holders or margin.sources)[-1:]:
                    addresses[shown_at[depth]] = sheet.address(row, column)
        # A sign is part of a label only where nothing else tells two lines apart.
        *outer, inner = (margin.labels if counts[margin.labels] == 1 else margin.path) or ("",)
        steps = [
            *(Category(text, shown_at[0]) for text in outer),
            *(Category(inner, cell) for cell in shown_at[-1:]),
        ]
        found[start + index] = Heading.of(steps)
    return found
