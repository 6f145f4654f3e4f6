"""Which columns of a table label its rows, and which hold its values."""

import itertools
import re
from collections.abc import Sequence

from tatagen.language.label_words import label_words
from tatagen.language.words import words_of
from tatagen.tables.sheets.entries import SheetCell
from tatagen.tables.sheets.frame import Frame, is_mostly_numbers
from tatagen.tables.sheets.sheet import Sheet, quoted

_SERIAL = re.compile(r"|#|№|n[o°º]\.?|s/?n|index", re.IGNORECASE)


def split_columns(sheet: Sheet, frame: Frame, label_columns: int | None) -> tuple[list[int], list[int]]:
    """The columns of labels, outermost first, and those of values."""
    columns = list(frame.columns)
    if label_columns is not None:
        if label_columns >= len(columns):
            raise sheet.error(
                f"--label-columns {label_columns} leaves no values. Give a number below {len(columns)}."
            )
        return columns[:label_columns], columns[label_columns:]
    rows = [row for row in frame.body if len(row.filled) > 1] or frame.body
    cells = {column: [row.cells[column] for row in rows] for column in columns}
    names = {
        column: " ".join(filter(None, (row.label(column) for row in frame.header))) for column in columns
    }
    # The first column may hold nothing but the headings of sections.
    worded = {
        column
        for column in columns
        if not is_mostly_numbers(cells[column])
        and (column == columns[0] or any(cell.is_words for cell in cells[column]))
    }
    if len(columns) > 2 and columns[1] in worded and _is_serial(names[columns[0]], cells[columns[0]]):
        sheet.tell("left out this column, which only numbers the rows.", column=columns.pop(0))
    named = {column for column in columns if _is_named_as_labels(names[column], cells[column])}
    first = columns[0]
    if sheet.label_columns or _labels_by_itself(cells[first]) or (frame.header and not names[first]):
        named.update(columns[: sheet.label_columns or 1])
    if not frame.header and len(columns) == 2:
        named.add(first)
    labels = list(itertools.takewhile(lambda column: column in worded or column in named, columns))
    if len(labels) == len(columns):
        return columns[:1], columns[1:]
    _check_not_side_by_side(sheet, columns[len(labels) :], worded)
    if not labels:
        labels = [column for column in columns if column in worded and all(cells[column])][:1]
    labels += sorted(named - set(labels))
    values = sorted(set(columns) - set(labels))
    if not values:
        return columns[:1], columns[1:]
    if not labels and len(rows) > 1:
        raise sheet.error(
            "it holds numbers, which could be labels or values. "
            "Give --label-columns 1 if they name the rows, or --label-columns 0 if they are values.",
            column=first,
        )
    for column in labels:
        if (
            frame.header
            and names[column]
            and any(cell.is_number and not cell.is_year for cell in cells[column])
        ):
            sheet.tell(f"took the numbers under {quoted(names[column])} as labels.", column=column)
    return labels, values


def _is_serial(name: str, cells: Sequence[SheetCell]) -> bool:
    return (
        _SERIAL.fullmatch(name) is not None
        and all(cell.whole is not None and not cell.is_year for cell in cells if cell)
        and any(cells)
    )


def _is_named_as_labels(name: str, cells: Sequence[SheetCell]) -> bool:
    """True of years under "Year", and of codes: whole numbers under "Code", or with zeros in front."""
    numbers, words, lists = [cell for cell in cells if cell.is_number], words_of(name), label_words()
    if not all(cell.whole is not None for cell in numbers):
        return False
    if any(re.fullmatch(r"0\d+", cell.text) for cell in cells):
        return len({len(cell.text) for cell in cells if cell.text.isdecimal()}) == 1
    if not numbers or not words or len(words) > 3:
        return False
    if lists.found("codes", name):
        # Codes are all as long as each other, unlike the counts of people "With ID".
        lengths = {len(cell.text) for cell in numbers}
        return len(words) == 1 or (len(words) == 2 and len(lengths) == 1 and min(lengths) > 2)
    is_dated = words[0] in lists.of("years") or (words[-1] in lists.of("years") and len(words) == 2)
    return is_dated and all(cell.is_year for cell in numbers)


def _labels_by_itself(cells: Sequence[SheetCell]) -> bool:
    """Whether a first column of numbers holds years, or counts in even steps as ages do."""
    numbers = [cell for cell in cells if cell.is_number]
    if not numbers or any(cell.whole is None for cell in numbers):
        return False
    steps = {(high.whole or 0) - (low.whole or 0) for low, high in itertools.pairwise(numbers)}
    is_long = len(numbers) > 3 or (steps == {1} and numbers[0].whole in (0, 1))
    is_counted = is_long and len(steps) == 1 and steps != {0}
    return is_counted or all(cell.is_year for cell in numbers) or any(cell.is_words for cell in cells)


def _check_not_side_by_side(sheet: Sheet, columns: Sequence[int], worded: set[int]) -> None:
    for before, column, after in zip(columns, columns[1:], columns[2:], strict=False):
        if column in worded and after not in worded and sheet.columns[column] > sheet.columns[before] + 1:
            raise sheet.error(
                "a second table starts here. Put each table in a file or sheet of its own.", column=column
            )
