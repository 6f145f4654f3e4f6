"""The numbers that a cell holds, however a spreadsheet stored them."""

import re
from decimal import Decimal

from tatagen.tables.numbers import find_numbers
from tatagen.tables.table import Cell

_MIDNIGHT = re.compile(r"(\d{4})-(\d\d)-(\d\d) 00:00:00")
# A spreadsheet completes "2-3" with the current year, and this is the one in all such cells of TaTA.
_YEAR_OF_TRANSCRIPTION = 2021
_AROUND_AN_AMOUNT = " \t\n\u00a0\u202f%\u066a<>()*~$€£"
# No float is longer. A longer run of digits is a code, and so is text.
_LONGEST_AMOUNT = 309


def cell_values(cell: Cell) -> list[Decimal]:
    """Every reading of every number in a cell: one for `13.2` or `"13,2 %"`, two for `"15-49"`."""
    if not isinstance(cell, str):
        # Through its shortest text, so that 0.57 is not 0.569999...
        value = Decimal(str(cell))
        return [value] if value.is_finite() else []
    numbers = find_numbers(mangled_range(cell) or cell.removesuffix(" 00:00:00"))
    return [reading for number in numbers for form in (number, *number.parts) for reading in form.readings]


def cell_amount(cell: Cell) -> Decimal | None:
    """The one number that a cell is, as `13.2`, `"13,2 %"`, `"(13.2)"` and `"<1%"` are, or else None."""
    if not isinstance(cell, str):
        return next(iter(cell_values(cell)), None)
    bare = cell.strip(_AROUND_AN_AMOUNT)
    if not bare[-1:].isdecimal() or len(bare) > _LONGEST_AMOUNT:
        return None
    numbers = find_numbers(bare)
    if [number.text for number in numbers] != [bare]:
        return None
    # Of two readings, the English one: 1,234 has thousands and 1.234 has decimals.
    return numbers[0].readings[-1 if "." in bare else 0]


def mangled_range(cell: Cell) -> str | None:
    """The range that a spreadsheet turned into this date, if it was one.

    `2021-02-03 00:00:00` was `2-3`, and `2008-09-01 00:00:00` was `2008-09`.
    """
    match = _MIDNIGHT.fullmatch(str(cell))
    if not match:
        return None
    year, month, day = map(int, match.groups())
    if year == _YEAR_OF_TRANSCRIPTION and month < day:
        return f"{month}-{day}"
    if day == 1 and year % 100 < month:
        return f"{year}-{month:02}"
    return None


def is_number_in_text(cell: Cell) -> bool:
    """Whether a cell is one number stored as a string, such as `"13,2"` or `"41%"`."""
    if not isinstance(cell, str):
        return False
    bare = cell.strip().strip("%\u066a").strip()
    return [number.text for number in find_numbers(bare)] == [bare]
