"""Sheets from text separated by commas, semicolons, tabs or bars."""

import collections
import csv
import dataclasses
import itertools
import re
from collections.abc import Iterator

from tatagen.storage.delimited import LINE, split_records
from tatagen.tables.sheets.entries import text_entry
from tatagen.tables.sheets.sheet import MAX_SCANNED_CELLS, Sheet, collect, is_long, too_many_cells

# The comma is last, since the others' files have commas too: in 41,5 and in titles.
_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=([^\w\n"])"?[\t;,]*(?=\n)', re.IGNORECASE)
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_SAMPLE_CHARACTERS, _SAMPLE_LINES = 100_000, 60


def read_separated(text: str, source: str) -> Sheet:
    """The sheet in a text. Its rows are records, counted from 1 with titles and blank lines."""
    text = _FENCE.sub("", text) if text.startswith("```") else text
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator_of(_sample(text))
    rows = text.count("\n")
    cells = rows + text.count(separator)
    if is_long(rows, cells) and rows > _SAMPLE_LINES:
        from tatagen.tables.sheets.formats.columnar import read_long_text

        head = itertools.islice(split_records(text, separator, source), _SAMPLE_LINES)
        return read_long_text(text, source, separator, max(len(fields) for _, fields, _ in head))
    if cells > MAX_SCANNED_CELLS:
        raise too_many_cells(source)
    # Files aligned by hand have spaces after a closing quote, which the csv module refuses.
    text = re.sub(rf'" +(?={re.escape(separator)}|\n|\Z)', '"', text)
    return dataclasses.replace(collect(source, _rows(text, separator, source)), separator=separator)


def _sample(text: str) -> list[str]:
    return [line for line in text[:_SAMPLE_CHARACTERS].split("\n") if line.strip()][:_SAMPLE_LINES]


def _split(lines: list[str], separator: str) -> tuple[int, list[list[str]]]:
    """The commonest number of fields above one, and the lines that have it."""
    rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
    counts = collections.Counter(len(row) for row in rows if len(row) > 1)
    width = max(counts, key=lambda fields: (counts[fields], fields), default=0)
    return width, [row for row in rows if len(row) == width]


def _separator_of(lines: list[str]) -> str:
    """The first separator that cuts many lines into equally many fields, some of them numbers."""
    rows = {separator: _split(lines, separator)[1] for separator in _SEPARATORS}
    best = max(_SEPARATORS, key=lambda separator: len(rows[separator]))
    for separator, even in rows.items():
        has_numbers = any(text_entry(field).is_number for row in even for field in row[:_SAMPLE_LINES])
        if has_numbers and 2 * len(even) >= len(rows[best]) and (len(even) > 1 or separator == best):
            return separator
    return best


def _rows(text: str, separator: str, source: str) -> Iterator[tuple[int, list[str]]]:
    sample = _sample(text)
    width = _split(sample, separator)[0]
    # A title or note typed into the file has commas that separate nothing. A space follows each of them.
    tight = re.compile(rf"{re.escape(separator)}(?! )")
    has_prose = separator in ",;" and any(tight.search(line.rstrip(separator + " ")) for line in sample)
    in_table = follows_gap = False
    # Spaces after a separator are kept where they may be an indent, and not a mere lead-in to quotes.
    is_padded = re.search(rf'(?:{re.escape(separator)}|^) +"', text, re.MULTILINE) is not None
    for number, fields, line in split_records(text, separator, source, padded=is_padded):
        bare = line[0].strip().rstrip(separator)
        is_spaced = has_prose and separator in bare and '"' not in bare and not tight.search(bare)
        is_apart = is_spaced and (follows_gap if in_table else _heads_a_table(text, line.end(), separator))
        is_prose = is_spaced and (is_apart or ": " in fields[0] or (not in_table and len(fields) != width))
        if is_prose or (bare.startswith("# ") and len(fields) != width):
            fields = [bare]
        yield number, fields
        in_table = in_table or (len(fields) > 1 and separator in bare)
        follows_gap = not bare or (follows_gap and len(fields) == 1)


def _heads_a_table(text: str, start: int, separator: str) -> bool:
    """Whether the line from `start` is empty or a full row of headers, so that the one before it is not."""
    following = LINE.match(text, start)
    fields = following[0].split(separator, _SAMPLE_LINES)[:_SAMPLE_LINES] if following else []
    if not any(field.strip() for field in fields):
        return following is not None
    return len(fields) > 1 and all(text_entry(field.strip('"\n')).is_words for field in fields)
