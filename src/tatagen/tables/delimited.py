"""Rows with named columns, from text separated by tabs, commas or semicolons."""

import csv
import io
import itertools
from collections.abc import Iterator, Sequence

from tatagen.errors import InputError
from tatagen.tables.limits import MAX_FILE_BYTES
from tatagen.tables.records import Record

_DELIMITERS = "\t,;"


def parse_delimited(text: str, source: str, columns: Sequence[str], *, remedy: str) -> Iterator[Record]:
    """The rows under the first line that names `columns[0]`. Each has all the columns, and there is one."""
    lines = io.StringIO(text, newline="")
    header = next((line for line in lines if columns[0] in line.lower()), "")
    if not header:
        raise InputError(f"{source} has no {columns[0]} column. {remedy}")
    skipped = text.count("\n", 0, lines.tell() - 1)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    # A file's name says little: the paper's .csv files have tabs, and a spreadsheet may save them again.
    delimiter = max(_DELIMITERS, key=header.count)
    rows = csv.reader(itertools.chain([header], lines), delimiter=delimiter, strict=True)
    found = False
    try:
        names = [name.strip().lower() for name in next(rows)]
        for row in (row for row in rows if any(cell.strip() for cell in row)):
            place = f"{source}, line {skipped + rows.line_num}"
            if any(row[len(names) :]) or any(names[len(row) :]):
                raise InputError(
                    f"{place} has {len(row)} fields, and the header {len(names)}. Mend or remove it."
                )
            record = Record(fields=dict(zip(names, row, strict=False)), place=place)
            record.require(*columns)
            found = True
            yield record
    except csv.Error as error:
        raise InputError(
            f"{source}, line {skipped + rows.line_num}: {error}. The file may be cut short."
        ) from None
    if not found:
        raise InputError(f"{source} has no rows. {remedy}")
