"""What only a whole column can show of its cells: that "kg" is a unit, "p" a flag and "32:15" a duration."""

import collections
import dataclasses
import re
from collections.abc import Sequence

from tatagen.language.label_words import label_words
from tatagen.language.numbers import FIRST_YEAR, LAST_YEAR
from tatagen.tables.sheets.entries import BLANK, SheetCell, interval_ends, text_entry
from tatagen.tables.sheets.sheet import Row, Sheet

# Eurostat's "freq,unit,geo\TIME_PERIOD" heads a column of keys such as "A,PC,DE".
_PACKED = re.compile(r"(\w+(?:,\w+)*)\\\w+")
_FLAG, _LETTER = re.compile(r"[bcefnpruxyz]|(?!(.)\1)[bdep]{2}"), re.compile(r"[a-zA-Z]")
_HEAD, _SUPPRESSED = 12, frozenset("FfXx")
_CLOCK = re.compile(r"(\d{1,5}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")


def with_cells_settled(sheet: Sheet) -> Sheet:
    """The sheet with packed keys in columns of their own, and with the words beside its numbers read."""
    if sheet.rows and (packed := _PACKED.fullmatch(sheet.rows[0].cells[0].text)):
        sheet = _unpacked(sheet, packed[1].split(","))
    settle_columns(sheet)
    _join_intervals(sheet)
    return sheet


def settle_columns(sheet: Sheet) -> None:
    """Reads each column's units, flags and durations, in place."""
    rows = [row for row in sheet.rows if len(row.filled) > 1]
    left = min((row.filled[0] for row in rows), default=0)
    outer = [row.cells[left].text for row in rows[1:]]
    for column in range(left, len(sheet.columns) if rows else 0):
        cells = [row.cells[column] for row in rows]
        settled = _clocks(cells if column == left else _suppressed(cells), are_labels=column == left)
        if any(cell.word for cell in cells):
            # Beside labels that repeat, "5 years" and "10 years" are more labels.
            are_labels = column == left or (
                column == left + 1 < len(sheet.columns) - 1 and len(set(outer)) < len(outer)
            )
            settled = _flags(settled, is_packed=sheet.is_packed, are_labels=column == left)
            settled = settled if are_labels else _units(settled)
        for row, cell in zip(rows, settled, strict=True):
            row.cells[column] = cell


def _join_intervals(sheet: Sheet) -> None:
    """Gives each estimate the interval in the next cell, under a header such as "95% CI"."""
    for column in range(2, len(sheet.columns)):
        if not any(label_words().found("intervals", row.cells[column].text) for row in sheet.rows[:_HEAD]):
            continue
        for row in sheet.rows:
            estimate, ends = row.cells[column - 1], interval_ends(row.cells[column].text)
            if ends and estimate.is_number and not estimate.margin:
                row.cells[column - 1] = dataclasses.replace(estimate, margin=ends)


def _unpacked(sheet: Sheet, names: list[str]) -> Sheet:
    extra = len(names) - 1

    def unpacked(row: Row, keys: Sequence[str]) -> Row:
        cells = [*map(text_entry, keys), *[BLANK] * (len(names) - len(keys)), *row.cells[1:]]
        return dataclasses.replace(row, cells=cells, filled=[at for at, cell in enumerate(cells) if cell])

    rows = [
        unpacked(sheet.rows[0], names),
        *(unpacked(row, row.cells[0].text.split(",", extra)) for row in sheet.rows[1:]),
    ]
    wide = dataclasses.replace(
        sheet,
        rows=rows,
        columns=[*sheet.columns[:1]] * extra + list(sheet.columns),
        is_packed=True,
        header_rows=1,
        label_columns=len(names),
    )
    return dataclasses.replace(wide, store=sheet.store.unpacked(wide, extra)) if sheet.store else wide


def _suppressed(cells: list[SheetCell]) -> list[SheetCell]:
    """The cells with the F or x of a figure that is not published as missing, in a column of numbers."""
    marks = {at for at, cell in enumerate(cells) if at and cell.text in _SUPPRESSED}
    if not marks or sum(cell.is_number for cell in cells) < 2:
        return cells
    return [SheetCell("..") if at in marks else cell for at, cell in enumerate(cells)]


def _flags(cells: list[SheetCell], *, is_packed: bool, are_labels: bool) -> list[SheetCell]:
    """The cells with letters that are no unit as marks: those that offices use, or any among bare numbers."""
    are_mixed = 2 * sum(cell.is_number for cell in cells) > sum(bool(cell.word) for cell in cells) + 2

    def is_flag(cell: SheetCell) -> bool:
        is_year = FIRST_YEAR <= (cell.point or 0) <= LAST_YEAR
        is_letter = (are_mixed or is_year) and _LETTER.fullmatch(cell.word) and cell.text[:1] != "0"
        return bool(
            cell.word and is_year >= are_labels and (is_packed or is_letter or _FLAG.fullmatch(cell.word))
        )

    return [dataclasses.replace(cell, word="", mark=cell.word) if is_flag(cell) else cell for cell in cells]


def _units(cells: list[SheetCell]) -> list[SheetCell]:
    """The cells with "12 kg" and "15 kg" as numbers, if the column is full of them.

    "1 day" is among "days".
    """
    words = collections.Counter(
        cell.word for cell in cells if cell.word and not FIRST_YEAR <= (cell.point or 0) <= LAST_YEAR
    )
    unit = max(words, key=lambda word: (words[word], len(word)), default="")
    forms = {
        word
        for word in words
        if word == unit or (len(word) > 2 and unit.startswith(word) and len(unit) - len(word) < 3)
    }
    count = sum(words[word] for word in forms)
    if count < 2 or 2 * count < sum(cell.is_words or cell.is_number for cell in cells):
        return cells
    return [dataclasses.replace(cell, word="", sign=unit) if cell.word in forms else cell for cell in cells]


def _clocks(cells: list[SheetCell], *, are_labels: bool) -> list[SheetCell]:
    """The cells with "32:15" as a duration, and with a time of day as text."""
    clocks = {
        at: match
        for at, cell in enumerate(cells)
        if ":" in cell.text and (match := _CLOCK.fullmatch(cell.text))
    }
    if not clocks:
        return cells
    header = " ".join(cell.text for cell in cells[: min(clocks)])
    are_times = (
        are_labels or label_words().found("moments", header) or 2 * len(clocks) < sum(map(bool, cells))
    )
    settled = list(cells)
    for at, clock in clocks.items():
        amount = int(clock[1]) + int(clock[2]) / 60 + float(clock[3] or 0) / 3600
        sign = cells[at].sign or "h" * bool(clock[3])
        settled[at] = SheetCell(clock[0]) if are_times else SheetCell(clock[0], amount, amount, sign)
    return settled
