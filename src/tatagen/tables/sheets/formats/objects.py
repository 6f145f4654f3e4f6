"""Sheets from Python objects: rows, records, or a pandas DataFrame."""

import dataclasses
import datetime
import itertools
import math
import numbers
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

from tatagen.errors import InputError
from tatagen.storage.limits import MAX_SHEET_CELLS
from tatagen.tables.sheets.entries import BLANK, SheetCell, duration_entry, number_entry, without_noise
from tatagen.tables.sheets.sheet import MAX_SCANNED_CELLS, Sheet, collect, too_many_cells

_REMEDY = 'Give a path, a DataFrame, or rows such as [["", "2020"], ["North", 41]].'


def read_object(table: Any) -> Sheet:
    # Told by what they can do, so that pandas is neither needed nor imported.
    if hasattr(table, "to_frame"):
        table = table.to_frame(name=table.name or "Value")
    if hasattr(table, "itertuples"):
        return _data_frame(table)
    if isinstance(table, bytes | Mapping) or not isinstance(table, Iterable) or hasattr(table, "read"):
        raise InputError(f"{reprlib.repr(table)} is not a table. {_REMEDY}")
    source, rows = "The list of rows", iter(table)
    first = list(itertools.islice(rows, 1))
    rows = itertools.chain(first, rows)
    if first and isinstance(first[0], Mapping):
        return dataclasses.replace(_sheet(source, _records(source, rows)), header_rows=1)
    return _sheet(source, rows)


def cell_of(value: object) -> str | SheetCell:
    """Text as it is, and a number, date or missing value as its entry."""
    if isinstance(value, str):
        return value
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return BLANK
    if isinstance(value, datetime.datetime):
        return SheetCell(value.isoformat(" ", "seconds").removesuffix(" 00:00:00"))
    if isinstance(value, datetime.timedelta):
        return duration_entry(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        return str(value)
    if isinstance(value, numbers.Integral):
        return number_entry(Decimal(int(value)))
    if isinstance(value, float | numbers.Rational):
        return number_entry(without_noise(float(value)))
    # Through its text, since a float32 of 0.1 is 0.10000000149 as a float.
    return number_entry(Decimal(str(value)))


def _sheet(source: str, rows: Iterable[Any]) -> Sheet:
    def lines() -> Iterator[tuple[int, list[str | SheetCell]]]:
        for number, row in enumerate(rows, 1):
            if isinstance(row, str | bytes | Mapping) or not isinstance(row, Iterable):
                raise InputError(f"{source}, row {number}: {reprlib.repr(row)} is not a row. {_REMEDY}")
            cells = list(itertools.islice(row, MAX_SCANNED_CELLS + 1))
            for cell in cells:
                if isinstance(cell, list | tuple | set | dict | bytes):
                    raise InputError(
                        f"{source}, row {number}: {reprlib.repr(cell)} is not text or a number. {_REMEDY}"
                    )
            yield number, [cell_of(cell) for cell in cells]

    return dataclasses.replace(collect(source, lines()), separator=",")


def _records(source: str, rows: Iterator[Any]) -> Iterator[list[object]]:
    records = list(itertools.islice(rows, MAX_SHEET_CELLS))
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise InputError(
                f"{source}, row {number}: {reprlib.repr(record)} is not a dict, as row 1 is. {_REMEDY}"
            )
    names = list(dict.fromkeys(name for record in records for name in record))
    if (len(records) + 1) * len(names) > MAX_SHEET_CELLS:
        raise too_many_cells(source)
    yield names
    yield from ([record.get(name) for name in names] for record in records)


def _data_frame(frame: Any) -> Sheet:
    source = "The DataFrame"
    if math.prod(frame.shape) > MAX_SHEET_CELLS:
        raise too_many_cells(source)
    depth = frame.index.nlevels if _names_anything(frame.index) else 0
    levels = frame.columns.nlevels if _names_anything(frame.columns) else 0
    header = [[*[None] * depth, *frame.columns.get_level_values(level)] for level in range(levels)]
    if header:
        header[-1][:depth] = frame.index.names[:depth]
    labels = [frame.index.get_level_values(level) for level in range(depth)]
    columns = [*labels, *(frame.iloc[:, index].array for index in range(frame.shape[1]))]
    sheet = _sheet(source, itertools.chain(header, zip(*columns, strict=True)))
    # `read_csv` makes the headers of whatever comes first, and calls the empty ones "Unnamed: 1".
    is_sure = levels and not any(str(name).startswith("Unnamed: ") for name in header[0][depth + 1 :])
    return dataclasses.replace(sheet, header_rows=levels if is_sure else None, label_columns=depth)


def _names_anything(index: Any) -> bool:
    """False of the positions that pandas gives by default, even once rows are sorted or filtered."""
    if index.nlevels > 1 or index.name is not None or index.dtype.kind not in "iu":
        return True
    return len(index) > 0 and all(number_entry(Decimal(int(name))).is_year for name in index)
