"""Divides a sheet into the tables that stand on it, one under another or side by side."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

from tatagen.language.label_words import label_words
from tatagen.tables.sheets.captions import is_key, is_note, is_prose
from tatagen.tables.sheets.entries import BLANK
from tatagen.tables.sheets.rows import has_values, is_mostly_numbers, is_unit, looks_like_headers
from tatagen.tables.sheets.sheet import Row, Sheet

# How far below a row of headers its first values may be.
_MOST_ROWS_TO_VALUES = 8


def split_tables(sheet: Sheet) -> list[Sheet]:
    """A sheet for each table, with the lines above it and its notes."""
    if sheet.store or sheet.header_rows:
        return [sheet]
    starts = [0, *_later_starts(sheet.rows), len(sheet.rows)]
    blocks = [sheet.rows[start:end] for start, end in itertools.pairwise(starts)]
    lines = list(itertools.takewhile(lambda row: len(row.filled) == 1, sheet.rows))
    # A line that stands apart from the first table's own title heads them all.
    is_headed = len(blocks) > 1 and any(row.follows_gap for row in lines[1:]) and not is_prose(lines[0].text)
    banner = lines[0].text if is_headed else ""
    return [
        part
        for rows in blocks
        for part in _side_by_side(dataclasses.replace(sheet, rows=rows, banner=banner))
    ]


def _later_starts(rows: Sequence[Row]) -> Iterator[int]:
    """Where each table but the first starts: at its title, if it has one."""
    left = min((row.filled[0] for row in rows if len(row.filled) > 1), default=0)
    heads: set[tuple[str, ...]] = set()
    labels: set[str] = set()
    last = None  # The latest row of values.
    for index, row in enumerate(rows):
        if has_values(row, left) and not looks_like_headers(row, left):
            last = index
            labels.add(row.cells[left].text)
            continue
        key = tuple(cell.text for cell in row.cells[left + 1 :])
        if last is None:
            heads.add(key)
            if looks_like_headers(row, left) and len(heads) > 1 and _is_values(rows, index, left):
                last = index
        elif following := _headed_values(rows, index, left):
            between = rows[last + 1 : index]
            lines = [
                one
                for one in between
                if len(one.filled) == 1 and one.filled[0] <= left and not is_note(one.text)
            ]
            is_titled = any(not label_words().matches("continued", one.text) for one in lines)
            is_apart = is_titled or any(one.follows_gap for one in (*between, row))
            # Headers come again after a page break, and then head other rows.
            is_new = key not in heads or is_titled or following.cells[left].text in labels
            if is_apart and is_new:
                yield last + 1 + _notes_among(between)
                heads, labels, last = {key}, set(), None


def _is_values(rows: Sequence[Row], index: int, left: int) -> bool:
    """Whether a row of numbers that could be years is one of values, since it has a label under headers."""
    row, above = rows[index], rows[index - 1].cells[left].text
    is_a_detail = above.endswith(":") or is_key(above)
    return bool(row.cells[left]) and has_values(row, left) and len(row.filled) == 2 and not is_a_detail


def _headed_values(rows: Sequence[Row], index: int, left: int) -> Row | None:
    """The first row of values under a row of headers. "Withheld, withheld" and "(percent)" head none."""
    row = rows[index]
    cells = {column: row.cells[column] for column in row.filled if column > left}
    if not looks_like_headers(row, left) or all(is_unit(cell.text) for cell in cells.values()):
        return None
    below = rows[index + 1 : index + _MOST_ROWS_TO_VALUES]
    at = next(
        (at for at, one in enumerate(below) if has_values(one, left) and not looks_like_headers(one, left)),
        None,
    )
    if at is None or not any(below[at].cells[column].is_number for column in cells):
        return None
    texts, is_topmost = (
        {cell.text for cell in cells.values()},
        any(looks_like_headers(one, left) for one in below[:at]),
    )
    is_whole = len(cells) >= len([column for column in below[at].filled if column > left]) and bool(
        row.cells[left]
    )
    if all(cell.is_year for column, cell in cells.items() if below[at].cells[column].is_number):
        years = [cell.whole or 0 for cell in cells.values() if cell.is_year]
        return (
            below[at] if len(years) > 1 and years in (sorted(set(years)), sorted(set(years))[::-1]) else None
        )
    return below[at] if len(texts) > 1 or is_topmost or (len(cells) == 1 and is_whole) else None


def _notes_among(lines: Sequence[Row]) -> int:
    """How many of the lines between two tables are the notes of the first. The last run is a title."""
    runs = [at for at, row in enumerate(lines) if row.follows_gap]
    start = runs[-1] if runs else 0
    return max([start, *(at + 1 for at, row in enumerate(lines[:-1]) if is_note(row.text) and not runs)])


def _side_by_side(sheet: Sheet) -> list[Sheet]:
    """The tables that empty columns set apart. Each has labels of its own, and then numbers."""
    wide = [row for row in sheet.rows if len(row.filled) > 1]
    used = sorted({column for row in wide for column in row.filled})
    cuts = [0]
    for before, column, after in zip(used, used[1:], used[2:], strict=False):
        if sheet.columns[column] > sheet.columns[before] + 1:
            cells = [[row.cells[at] for row in wide[1:]] for at in (before, column, after)]
            is_stub = 2 * sum(cell.is_words for cell in cells[1]) > sum(map(bool, cells[2]))
            if is_stub and is_mostly_numbers(cells[0]) and is_mostly_numbers(cells[2]):
                cuts.append(column)
    if len(cuts) == 1:
        return [sheet]
    return [_columns_of(sheet, start, end) for start, end in itertools.pairwise([*cuts, len(sheet.columns)])]


def _columns_of(sheet: Sheet, start: int, end: int) -> Sheet:
    rows = []
    for row in sheet.rows:
        cells = [cell if start <= at < end else BLANK for at, cell in enumerate(row.cells)]
        if filled := [at for at in row.filled if start <= at < end]:
            rows.append(dataclasses.replace(row, cells=cells, filled=filled))
    return dataclasses.replace(sheet, rows=rows, counts_fields=False)
