"""The records of text that is separated by tabs, commas or the like, and its rows under named columns."""

import csv
import re
from collections.abc import Iterator, Sequence

from tatagen.errors import InputError
from tatagen.storage.limits import MAX_FILE_BYTES
from tatagen.storage.records import Record

LINE = re.compile(r"[^\n]*\n|[^\n]+")
_DELIMITERS = "\t,;"


def split_records(
    text: str, delimiter: str, source: str, *, first: int = 1, padded: bool = False
) -> Iterator[tuple[int, list[str], re.Match[str]]]:
    """Each record's row number as a spreadsheet shows it, its fields, and its last line.

    `first` is the number of the first record, and `padded` skips the spaces after a delimiter.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    number = first
    last: list[re.Match[str]] = []

    def lines() -> Iterator[str]:
        for line in LINE.finditer(text):
            last[:] = [line]
            yield line[0]

    try:
        for fields in csv.reader(lines(), delimiter=delimiter, skipinitialspace=padded, strict=True):
            yield number, fields, last[0]
            number += 1
    except csv.Error as error:
        raise InputError(
            f"{source}, row {number}: a quoted cell does not end where it should ({error}). "
            'Close its quotes, and write a quote inside it as "", unless the file was cut short.'
        ) from None


def parse_delimited(text: str, source: str, columns: Sequence[str], *, remedy: str) -> list[Record]:
    """The rows under the first line that has the field `columns[0]`: at least one, with all the columns."""
    # A whole field, since a title above the header may use the same word.
    field = re.compile(rf'(?:^|[{_DELIMITERS}])[ "]*{re.escape(columns[0])}[ "]*(?:[{_DELIMITERS}]|$)', re.I)
    header = next((line for line in LINE.finditer(text) if field.search(line[0].strip())), None)
    if not header:
        raise InputError(f"{source} has no {columns[0]} column. {remedy}")
    # A file's name says little: the paper's .csv files have tabs, and a spreadsheet may save them again.
    delimiter, first = max(_DELIMITERS, key=header[0].count), text.count("\n", 0, header.start()) + 1
    rows = split_records(text[header.start() :], delimiter, source, first=first)
    names = [name.strip().lower() for name in next(rows)[1]]
    if repeated := [name for name in columns if names.count(name) > 1]:
        raise InputError(f"{source}, row {first}: two columns are {repeated[0]}. Remove one.")
    records = []
    for place, row in ((f"{source}, row {number}", row) for number, row, _ in rows if "".join(row).strip()):
        if any(row[len(names) :]) or any(names[len(row) :]):
            raise InputError(
                f"{place} has {len(row)} fields, and the header {len(names)}. Mend or remove it."
            )
        records.append(Record(fields=dict(zip(names, row, strict=False)), place=place))
        records[-1].require(*columns)
    if not records:
        raise InputError(f"{source} has no rows. {remedy}")
    return records
