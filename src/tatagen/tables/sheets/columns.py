"""Which columns of a table label its rows, and which hold its values."""

import itertools
import re
from collections.abc import Mapping, Sequence

from tatagen.language.label_marks import spaced
from tatagen.language.label_words import label_words
from tatagen.language.numbers import FIRST_YEAR, LAST_YEAR
from tatagen.language.words import words_of
from tatagen.tables.sheets.entries import SheetCell
from tatagen.tables.sheets.frame import Frame
from tatagen.tables.sheets.rows import is_mostly_numbers
from tatagen.tables.sheets.sheet import Sheet, quoted

# Long series of population and climate start this early.
_FIRST_YEAR = -10_000
_SERIAL = re.compile(r"|#|№|n[o°º]\.?|s/?n|index", re.IGNORECASE)


def split_columns(
    sheet: Sheet, frame: Frame, label_columns: int | None, dates: Sequence[int]
) -> tuple[list[int], list[int], list[int]]:
    """The columns of labels, outermost first; those of values; and those of the values that are codes.

    `dates` are the columns that hold the parts of a date. Codes come last, since no sentence states them.
    """
    columns = list(frame.columns)
    if label_columns is not None:
        if label_columns >= len(columns):
            raise sheet.error(
                f"--label-columns {label_columns} leaves no values. Give a number below {len(columns)}."
            )
        return columns[:label_columns], columns[label_columns:], []
    rows = [row for row in frame.body if len(row.filled) > 1] or frame.body
    cells = {column: [row.cells[column] for row in rows] for column in columns}
    names = {column: frame.name(column) for column in columns}
    # The first column may hold nothing but the headings of sections.
    worded = {
        column
        for column in columns
        if not is_mostly_numbers(cells[column])
        and (column == columns[0] or any(cell.is_words for cell in cells[column]))
    }
    if (
        len(columns) > 2
        and (columns[1] in worded or dates)
        and _is_serial(names[columns[0]], cells[columns[0]])
    ):
        sheet.tell("left out this column, which only numbers the rows.", column=columns.pop(0))
    named = {column for column in columns if _is_named_as_labels(names[column], cells[column])}
    first, named = columns[0], named.union(dates)
    if sheet.label_columns:
        named.update(column for column in columns if column < sheet.label_columns)
    elif _labels_by_itself(cells[first]) or (frame.header and not names[first]):
        named.add(first)
    if not frame.header and len(columns) == 2:
        named.add(first)
    if not dates and (name := _name_after_codes(columns, names, cells)):
        return (
            [name],
            [at for at in columns if at != name],
            [at for at in columns if at < name and not label_words().found("ranks", names[at])],
        )
    labels = list(itertools.takewhile(lambda column: column in worded or column in named, columns))
    if len(labels) == len(columns) and not named.difference(dates, [first]):
        return columns[:1], columns[1:], []
    if not labels:
        labels = [column for column in columns if column in worded and all(cells[column])][:1]
    labels += sorted(named - set(labels))
    # Beside a name or a date, a code is no label.
    codes = [
        at
        for at in labels
        if at in named
        and (at != first or dates)
        and at not in dates
        and not _is_dated(names[at], cells[at])
        and at >= sheet.label_columns
        and any(cell.text.removesuffix(".0").isdecimal() for cell in cells[at])
    ]
    codes = codes if len(codes) < len(labels) else []
    labels = [column for column in labels if column not in codes]
    values = [column for column in columns if column not in labels and column not in codes]
    if not values or (
        len(labels) > 1 and all(cell.is_missing or not cell for at in values for cell in cells[at])
    ):
        return columns[:1], columns[1:], [at for at in codes if at != first]
    if not labels and len(rows) > 1:
        raise sheet.error(
            "it holds numbers, which could be labels or values. "
            "Give --label-columns 1 if they name the rows, or --label-columns 0 if they are values.",
            column=first,
        )
    for column in labels:
        if (
            column not in dates
            and names[column]
            and any(cell.is_number and not cell.is_year for cell in cells[column])
        ):
            sheet.tell(f"took the numbers under {quoted(names[column])} as labels.", column=column)
    return labels, values + codes, codes


def _name_after_codes(
    columns: Sequence[int], names: Mapping[int, str], cells: Mapping[int, Sequence[SheetCell]]
) -> int | None:
    """The column of names, where several of ranks and codes come before it."""
    words = label_words()
    leading = list(
        itertools.takewhile(
            lambda at: all(not cell.is_words or cell.text.isdecimal() for cell in cells[at]), columns
        )
    )
    if not 1 < len(leading) < len(columns):
        return None
    name = columns[len(leading)]
    are_keys = all(words.found("ranks", names[at]) or words.found("codes", names[at]) for at in leading)
    has_zeros = any(cell.is_words for at in leading for cell in cells[at])
    return name if are_keys or (has_zeros and words.is_only("stubs", names[name])) else None


def _is_serial(name: str, cells: Sequence[SheetCell]) -> bool:
    return (
        _SERIAL.fullmatch(name) is not None
        and all(cell.whole is not None and not cell.is_year for cell in cells if cell)
        and any(cells)
    )


def _is_named_as_labels(name: str, cells: Sequence[SheetCell]) -> bool:
    """True of years under "Year", and of codes: whole numbers under "Code", or with zeros in front."""
    numbers, words, lists = [cell for cell in cells if cell.is_number], words_of(spaced(name)), label_words()
    if not all(cell.whole is not None for cell in numbers):
        return False
    if any(re.fullmatch(r"0\d+", cell.text) for cell in cells):
        return len({len(cell.text) for cell in cells if cell.text.isdecimal()}) == 1
    if not numbers or not words or len(words) > 3:
        return False
    if lists.found("codes", spaced(name)):
        # Codes are all as long as each other, unlike the counts of people "With ID".
        lengths = {len(cell.text) for cell in numbers}
        return (
            len(words) == 1
            or words[-1] == "code"
            or (len(words) == 2 and len(lengths) == 1 and min(lengths) > 2)
        )
    return _is_dated(name, cells)


def _is_dated(name: str, cells: Sequence[SheetCell]) -> bool:
    """Whether a column is headed as one of years, and has them, however old."""
    words, years = words_of(name), label_words().of("years")
    is_named = bool(words) and (words[0] in years or (words[-1] in years and len(words) == 2))
    is_named |= label_words().heads("time", name)
    lowest = _FIRST_YEAR if label_words().heads("year", name) else FIRST_YEAR
    return is_named and all(
        cell.whole is not None and lowest <= cell.whole <= LAST_YEAR for cell in cells if cell.is_number
    )


def _labels_by_itself(cells: Sequence[SheetCell]) -> bool:
    """Whether a first column of numbers holds years, or counts in even steps as ages do."""
    numbers = [cell for cell in cells if cell.is_number]
    if not numbers or any(cell.whole is None for cell in numbers):
        return False
    steps = {(high.whole or 0) - (low.whole or 0) for low, high in itertools.pairwise(numbers)}
    is_long = len(numbers) > 3 or (steps == {1} and numbers[0].whole in (0, 1))
    is_counted = is_long and len(steps) == 1 and steps != {0}
    return is_counted or all(cell.is_year for cell in numbers) or any(cell.is_words for cell in cells)
