"""Finds the title, the headers, the labels and the values of a sheet, whatever its format."""

import collections
import dataclasses
from collections.abc import Sequence

from tatagen.language.units import says_percent
from tatagen.storage.limits import MAX_TABLE_CELLS
from tatagen.tables.linearization import JOINT
from tatagen.tables.sheets.amounts import read_amounts
from tatagen.tables.sheets.captions import read_captions
from tatagen.tables.sheets.columns import split_columns
from tatagen.tables.sheets.entries import PERCENT
from tatagen.tables.sheets.frame import Frame, find_frame
from tatagen.tables.sheets.labels import Path, column_paths, row_paths, split_units
from tatagen.tables.sheets.sections import Line, without_empty_rows
from tatagen.tables.sheets.sheet import Sheet, quoted, too_many_cells
from tatagen.tables.sheets.signs import lift_signs, signed_label, signed_unit
from tatagen.tables.sheets.view import Field, lay_out
from tatagen.tables.table import Table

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
    fields = [
        Field(column=column, path=_signed(_signed(head, name), sign), labels=_signed(head, name))
        for column, head, name, sign in zip(columns, heads, units, signed.columns, strict=True)
    ]
    lines = [
        Line(row=row, path=_signed(path, sign), labels=path, values=cells)
        for row, path, sign, cells in zip(frame.body, paths, signed.rows, signed.values, strict=True)
    ]
    lines = without_empty_rows(sheet, lines)
    if not lines:
        raise sheet.error(
            "every value in the table is missing. Check that this is the right input.", frame.body[0]
        )
    fields, lines = _without_empty_columns(sheet, fields, lines)
    _warn_of_repeats(sheet, [field.path for field in fields], lines)
    if labels or len(lines) > 1:
        lines = _all_named(sheet, lines, is_expected=not labels)
    amounts = {
        (row.number, column): value
        for row, cells in zip(frame.body, values, strict=True)
        for column, value in zip(columns, cells, strict=True)
    }
    layout = lay_out(sheet, header, labels, fields, lines, amounts)
    return Table(
        title=title, unit=unit, grid=layout.grid, layout=dataclasses.replace(layout, stub=" ".join(names))
    )


def _signed(path: Path, sign: str) -> Path:
    if not path or not sign or signed_label(" ".join(path), sign) == " ".join(path):
        return path
    return (*path[:-1], signed_label(path[-1], sign))


def _with_corner(sheet: Sheet, frame: Frame, corner: str, title: str, unit: str) -> tuple[str, str]:
    """The title and unit, given a top-left cell that may say what is measured and not only name the rows."""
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
    sheet: Sheet, fields: list[Field], lines: list[Line]
) -> tuple[list[Field], list[Line]]:
    kept = [index for index in range(len(fields)) if any(line.values[index] != "" for line in lines)]
    if len(kept) == len(fields):
        return fields, lines
    empty = [JOINT.join(fields[index].path) for index in sorted(set(range(len(fields))) - set(kept))]
    sheet.warn(f"left out the columns that have no values: {quoted(*empty)}.")
    narrowed = [dataclasses.replace(line, values=[line.values[index] for index in kept]) for line in lines]
    return [fields[index] for index in kept], narrowed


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
    """The lines, with one that has no label called by its number."""
    unnamed = [line.row for line in lines if not line.path]
    if unnamed and not is_expected:
        sheet.warn("it has no label, so is called by its number.", unnamed[0])
    names = [line.path or (f"Row {line.row.number}",) for line in lines]
    return [
        dataclasses.replace(line, path=name, labels=line.labels or name)
        for line, name in zip(lines, names, strict=True)
    ]
