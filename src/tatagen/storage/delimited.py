"""Rows with named columns, from text separated by tabs, commas or semicolons."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence

from tatagen.errors import InputError
from tatagen.storage.limits import MAX_FILE_BYTES
from tatagen.storage.records import Record

_DELIMITERS = "\t,;"


def parse_delimited(text: str, source: str, columns: Sequence[str], *, remedy: str) -> Iterator[Record]:
    """The rows under the first line that has the field `columns[0]`: at least one, with all the columns."""
    lines = io.StringIO(text, newline="")
    # A whole field, since a title above the header may use the same word.
    field = re.compile(rf'(?:^|[{_DELIMITERS}])[ "]*{re.escape(columns[0])}[ "]*(?:[{_DELIMITERS}]|$)', re.I)
    header = next((line for line in lines if field.search(line.strip())), "")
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
        if repeated := [name for name in columns if names.count(name) > 1]:
            raise InputError(f"{source}, line {skipped + 1}: two columns are {repeated[0]}. Remove one.")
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
