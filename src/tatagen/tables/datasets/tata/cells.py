"""TaTA's cells, many of which a spreadsheet changed on their way in."""

import re
from decimal import Decimal

from tatagen.language.numbers import find_numbers
from tatagen.tables.layout import datum_of
from tatagen.tables.observations import Cell

_MIDNIGHT = re.compile(r"(\d{4})-(\d\d)-(\d\d) 00:00:00")
# A spreadsheet completes "2-3" with the current year, and this is the one in all such cells of TaTA.
_YEAR_OF_TRANSCRIPTION = 2021


def label_text(cell: Cell) -> str:
    """A cell as it was typed: 2010 for 2010.0, and a range for the date that was made of it."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return mangled_range(cell) or str(cell).removesuffix(" 00:00:00").strip()


def cell_values(cell: Cell) -> list[Decimal]:
    """Every reading of every number in a cell: one for `13.2` or `"13,2 %"`, two for `"15-49"`."""
    if not isinstance(cell, str):
        return [amount] if (amount := datum_of(cell).amount) is not None else []
    numbers = find_numbers(label_text(cell))
    return [reading for number in numbers for form in (number, *number.parts) for reading in form.readings]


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
