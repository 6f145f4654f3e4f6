"""A sheet's layout, and the grid in TaTA's form that shows it, in which a model reads values with headers."""

import collections
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tatagen.tables.layout import Layout
from tatagen.tables.linearization import JOINT
from tatagen.tables.observations import (
    COLUMNS,
    ROWS,
    Category,
    Datum,
    Heading,
    Headings,
    Kind,
    Position,
    crossing_at,
)
from tatagen.tables.sheets.entries import text_entry
from tatagen.tables.sheets.labels import Path
from tatagen.tables.sheets.sections import Line
from tatagen.tables.sheets.sheet import Row, Sheet
from tatagen.tables.sheets.signs import Signed, signed_path


class Field(NamedTuple):
    """A column of values: its place in the sheet, its headers, and its kind, if it holds no quantities."""

    column: int
    labels: Path
    kind: Kind | None = None


class _Margin(NamedTuple):
    """A row or column of the grid: its labels as shown and as given, and the cells that hold them."""

    path: Path
    labels: Path
    sources: Sequence[tuple[Row, int]]
    line: Line | None = None


def lay_out(
    sheet: Sheet,
    header: Sequence[Row],
    stubs: Sequence[int],
    fields: Sequence[Field],
    lines: Sequence[Line],
    signed: Signed,
) -> Layout:
    """The layout of a sheet's parts.

    Args:
        sheet: The sheet.
        header: Its rows of headers.
        stubs: Its columns of labels.
        fields: Its columns of values.
        lines: Its rows of values, and the headings of its sections.
        signed: The grid's cell for each value, and the sign that each column and row has instead.
    """
    across = [
        _Margin(signed_path(one.labels, sign), one.labels, [(row, one.column) for row in header])
        for one, sign in zip(fields, signed.columns, strict=True)
    ]
    counts = collections.Counter(line.labels for line in lines)
    down = [
        _Margin(
            signed_path(_shown_labels(one, counts), sign), one.labels, [(one.row, at) for at in stubs], one
        )
        for one, sign in zip(lines, signed.rows, strict=True)
    ]
    values, data = signed.values, [line.data for line in lines]
    sources = [[line.row.origin(field.column) for field in fields] for line in lines]
    if not stubs and len(lines) == 1:  # One row of values becomes a column.
        down, values, data, sources = (
            across,
            [[one] for one in values[0]],
            [[one] for one in data[0]],
            [[one] for one in sources[0]],
        )
    if len(values[0]) == 1 and (down is across or not header):
        across, above, beside = [_Margin((), (), ())], [], _levels(down, may_split=False)
    else:
        # The grid's readers would take a second row of numbers for values, and a section for an outer label.
        inner = (text_entry(margin.path[-1]) for margin in across)
        above = _levels(across, may_split=all(not entry.is_number or entry.is_year for entry in inner))
        beside = _levels(down, may_split=all(line.has_values for line in lines))
    top, left = len(above), len(beside)
    body = ((*labels, *row) for labels, row in zip(zip(*beside, strict=True), values, strict=True))
    grid = (*((*[""] * left, *level) for level in above), *body)
    addresses: dict[Position, str] = {}
    columns = _headings(sheet, across, above, COLUMNS, left, addresses)
    headings = _headings(sheet, down, beside, ROWS, top, addresses)
    filled: dict[Position, Datum] = {}
    for row, (found, origins) in enumerate(zip(data, sources, strict=True), top):
        for column, (datum, origin) in enumerate(zip(found, origins, strict=True), left):
            if datum:
                filled[row, column], addresses[row, column] = datum, sheet.address(*origin)
    margins = (
        (row, column) for row in range(len(grid)) for column in range(len(grid[0]) if row < top else left)
    )
    places = {margin.line: row for row, margin in enumerate(down, top) if margin.line}
    return Layout(
        grid=grid,
        rows=_under_parents(headings, places) if places else headings,
        columns=columns,
        data=filled,
        headers={(row, column): str(grid[row][column]) for row, column in margins if grid[row][column] != ""},
        addresses=addresses,
        parents={
            row: places[line.parent]
            for line, row in places.items()
            if line.has_values and line.parent and line.parent.has_values
        },
        kinds={column: one.kind for column, one in enumerate(fields, left) if one.kind and places},
        sheet=sheet.name,
    )


def _shown_labels(line: Line, counts: Mapping[Path, int]) -> Path:
    """A row's labels in the grid, which has no indents: with its parent's, if others share them."""
    is_needed = counts[line.labels] > 1 and line.parent and line.parent.has_values
    return (JOINT.join((*line.parent.labels, *line.labels)),) if line.parent and is_needed else line.labels


def _under_parents(headings: Headings, places: Mapping[Line, int]) -> Headings:
    """The heading of each row of values, under its parent, or all its ancestors if it needs them."""
    counts = collections.Counter((line.parent.labels, line.labels) for line in places if line.parent)
    # Rows that stand under one parent stand under the same name for it.
    unclear = {line.parent for line in places if line.parent and counts[line.parent.labels, line.labels] > 1}
    found = {}
    for line, row in places.items():
        chain = line.ancestors[0 if line.parent in unclear else -1 :]
        *outer, own = headings[row].headers or (Category(""),)
        names = (
            label for one in chain for label in headings[places[one]].labels if label not in line.labels[:-1]
        )
        parent = headings[places[chain[-1]]].headers[-1]._replace(text=JOINT.join(names)) if chain else None
        if parent and outer and chain[-1].labels[:-1] == line.labels[:-1]:  # An indent within an outer label.
            outer, parent = [*outer, parent], None
        if line.has_values:
            found[row] = Heading.of([*outer, own], parent, line.asides)
    return found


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
    counts = collections.Counter((margin.labels, margin.line and margin.line.parent) for margin in margins)
    found, shown_at = {}, [(0, 0)] * len(levels)
    for index, margin in enumerate(margins):
        for depth, level in enumerate(levels):
            if level[index]:
                shown_at[depth] = crossing_at(axis, start + index, depth)
                holders = [
                    (row, at) for row, at in margin.sources if row.label(at) and row.label(at) in level[index]
                ]
                for row, column in (holders or margin.sources)[-1:]:
                    addresses[shown_at[depth]] = sheet.address(*row.origin(column))
        # A sign is part of a label only where nothing else tells two lines apart.
        is_alone = counts[margin.labels, margin.line and margin.line.parent] == 1
        *outer, inner = (margin.labels if is_alone else margin.path) or ("",)
        roles = margin.line.roles if margin.line else {}
        steps = [
            *(Category(text, shown_at[0], role=roles.get(text, "")) for text in outer),
            *(Category(inner, cell, role=roles.get(inner, "")) for cell in shown_at[-1:]),
        ]
        found[start + index] = Heading.of(steps)
    return found
