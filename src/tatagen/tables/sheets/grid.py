"""Lays a sheet out as TaTA's tables are, so that linearisation binds each value to its headers."""

import collections
import dataclasses
from collections.abc import Sequence

from tatagen.storage.limits import MAX_TABLE_CELLS
from tatagen.tables.layout import JOINT
from tatagen.tables.sheets.amounts import read_amounts
from tatagen.tables.sheets.captions import read_captions
from tatagen.tables.sheets.columns import split_columns
from tatagen.tables.sheets.entries import PERCENT, text_entry
from tatagen.tables.sheets.frame import Frame, find_frame
from tatagen.tables.sheets.labels import Path, column_paths, row_paths, split_units
from tatagen.tables.sheets.sections import Line, without_empty_rows
from tatagen.tables.sheets.sheet import Sheet, quoted, too_many_cells
from tatagen.tables.sheets.signs import lift_signs, signed_label, signed_unit
from tatagen.tables.table import Cell, Table
from tatagen.tables.values import says_percent

_WORDS_IN_A_NAME = 3


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    """What the user said about a table. `read_tables` describes each."""

    title: str | None = None
    unit: str | None = None
    language: str | None = None
    decimal: str | None = None
    brackets: str | None = None
    header_rows: int | None = None
    label_columns: int | None = None


def tidy(sheet: Sheet, options: Options) -> Table:
    frame = find_frame(sheet, options.header_rows)
    if (len(frame.header) + len(frame.body)) * len(frame.columns) > MAX_TABLE_CELLS:
        raise too_many_cells(sheet.source)
    labels, columns = split_columns(sheet, frame, options.label_columns)
    header, units = split_units(frame.header, columns)
    heads = column_paths(sheet, header, columns)
    names = [
        " ".join(dict.fromkeys(filter(None, (row.label(column) for row in header)))) for column in labels
    ]
    paths = row_paths(sheet, frame.body, labels, names)
    values = read_amounts(sheet, frame.body, columns, options.decimal, options.brackets)
    title, unit = read_captions(sheet, frame.above, options.title, options.unit)
    if notes := frame.below:
        sheet.tell(f"left out, as notes below the table: {quoted(*(row.text for row in notes))}.", notes[0])
    if names and not any(label.startswith(names[0]) for path in paths for label in path):
        title, unit = _with_corner(sheet, frame, names[0], title, unit)

    signed = lift_signs(values, [[row.cells[column].sign for column in columns] for row in frame.body])
    units = [PERCENT if says_percent(name) else name for name in units]
    if len(set(units)) == 1:
        unit, units = signed_unit(unit, units[0], options.language, title), [""] * len(units)
    unit = signed_unit(unit, signed.table, options.language, title)
    heads = [
        _signed(_signed(head, name), sign)
        for head, name, sign in zip(heads, units, signed.columns, strict=True)
    ]
    lines = [
        Line(row=row, path=_signed(path, sign), values=cells)
        for row, path, sign, cells in zip(frame.body, paths, signed.rows, signed.values, strict=True)
    ]
    lines = without_empty_rows(sheet, lines)
    if not lines:
        raise sheet.error(
            "every value in the table is missing. Check that this is the right input.", frame.body[0]
        )
    heads, lines = _without_empty_columns(sheet, heads, lines)
    _warn_of_repeats(sheet, heads, lines)
    if not labels and len(lines) == 1:
        pairs = zip(heads, lines[0].values, strict=True)
        return Table(title=title, unit=unit, grid=tuple((JOINT.join(head), value) for head, value in pairs))
    lines = _all_named(sheet, lines, is_expected=not labels)
    if not header and len(columns) == 1:
        return Table(
            title=title, unit=unit, grid=tuple((JOINT.join(line.path), *line.values) for line in lines)
        )
    return Table(title=title, unit=unit, grid=_grid(heads, lines))


def _signed(path: Path, sign: str) -> Path:
    if not path or not sign or signed_label(" ".join(path), sign) == " ".join(path):
        return path
    return (*path[:-1], signed_label(path[-1], sign))


def _with_corner(sheet: Sheet, frame: Frame, corner: str, title: str, unit: str) -> tuple[str, str]:
    """The top-left cell usually names the labels, as "Region" does. A longer one says what is measured."""
    row = frame.header[0] if frame.header else None
    if says_percent(corner) and not unit:
        sheet.tell(f"took the top-left cell, {quoted(corner)}, as the unit.", row)
        return title, corner
    if len(corner.split()) <= _WORDS_IN_A_NAME and "(" not in corner and not says_percent(corner):
        return title, unit
    if title:
        sheet.tell(f"left out the top-left cell, {quoted(corner)}, as the table has a title.", row)
    else:
        sheet.tell(f"took the top-left cell, {quoted(corner)}, as the title.", row)
    return title or corner, unit


def _without_empty_columns(
    sheet: Sheet, heads: list[Path], lines: list[Line]
) -> tuple[list[Path], list[Line]]:
    is_filled = [any(line.values[index] != "" for line in lines) for index in range(len(heads))]
    if all(is_filled):
        return heads, lines
    empty = [JOINT.join(head) for head, keep in zip(heads, is_filled, strict=True) if not keep]
    sheet.warn(f"left out the columns that have no values: {quoted(*empty)}.")
    kept = [index for index, keep in enumerate(is_filled) if keep]
    narrowed = [dataclasses.replace(line, values=[line.values[index] for index in kept]) for line in lines]
    return [heads[index] for index in kept], narrowed


def _warn_of_repeats(sheet: Sheet, heads: Sequence[Path], lines: Sequence[Line]) -> None:
    has_sections = not all(line.has_values for line in lines)
    for kind, paths in (("column", heads), ("row", [] if has_sections else [line.path for line in lines])):
        if repeated := [
            JOINT.join(path) for path, count in collections.Counter(paths).items() if path and count > 1
        ]:
            sheet.warn(
                f"more than one {kind} is called {quoted(*repeated)}, so a sentence cannot tell them apart."
            )


def _all_named(sheet: Sheet, lines: list[Line], *, is_expected: bool) -> list[Line]:
    """An empty label would be read as the one above it."""
    unnamed = [line.row for line in lines if not line.path]
    if unnamed and not is_expected:
        sheet.warn("it has no label, so is called by its number.", unnamed[0])
    return [
        line if line.path else dataclasses.replace(line, path=(f"Row {line.row.number}",)) for line in lines
    ]


def _grid(heads: Sequence[Path], lines: Sequence[Line]) -> tuple[tuple[Cell, ...], ...]:
    # `read_headings` would take a second row of numbers for values.
    inner = (text_entry(head[-1]) for head in heads)
    above = _levels(heads, may_split=all(not entry.is_number or entry.is_year for entry in inner))
    # Linearisation would take a section's heading for an outer label.
    beside = _levels([line.path for line in lines], may_split=all(line.has_values for line in lines))
    corner = ("",) * len(beside)
    body = ((*labels, *line.values) for labels, line in zip(zip(*beside, strict=True), lines, strict=True))
    return (*((*corner, *level) for level in above), *body)


def _levels(paths: Sequence[Path], *, may_split: bool) -> list[list[str]]:
    """Two levels if every path has them, since an empty label repeats the one before it. Otherwise one."""
    if not may_split or any(len(path) < 2 for path in paths):
        return [[JOINT.join(path) for path in paths]]
    outer = [JOINT.join(path[:-1]) for path in paths]
    merged = ["" if name == previous else name for name, previous in zip(outer, ["", *outer], strict=False)]
    return [merged, [path[-1] for path in paths]]
