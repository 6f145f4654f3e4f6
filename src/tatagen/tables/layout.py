"""Where a table's headers and values stand, as a reader of its source found them."""

import dataclasses
import string
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import NamedTuple

from tatagen.language.cell_numbers import read_cell
from tatagen.language.label_words import LabelWords
from tatagen.language.numbers import POINT
from tatagen.tables.observations import Cell, Headings, Position


class Datum(NamedTuple):
    """A cell among the values: its text, the number that it is, if any, and that number's sign and bound."""

    written: str
    amount: Decimal | None = None
    sign: str = ""
    bound: str = ""


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Layout:
    """A table before anything is decided about totals, times or measures.

    Attributes:
        grid: The view of it in which positions are counted.
        rows: The heading of each row of values.
        columns: The heading of each column of values.
        data: The values that are not missing, row by row.
        headers: The text of each of the grid's other cells that is not empty.
        stub: What the source calls its rows, such as "District", if the grid does not show that.
        addresses: Where each cell stands in the source, unless that is where it stands in the grid.
        sheet: The name of its sheet, in a workbook.
    """

    grid: tuple[tuple[Cell, ...], ...]
    rows: Headings
    columns: Headings
    data: Mapping[Position, Datum]
    headers: Mapping[Position, str]
    stub: str = ""
    addresses: Mapping[Position, str] = dataclasses.field(default_factory=dict)
    sheet: str | None = None

    def words(self, general: LabelWords) -> LabelWords:
        """The words by which its labels are understood."""
        return general

    def captions(self, title: str, unit: str, words: LabelWords) -> tuple[str, str]:
        """Its title and unit, as they were meant."""
        return title, unit

    def fractions(self, bare: Mapping[Position, Decimal], *, is_captioned: bool) -> Collection[Position]:
        """Which numbers without a percent sign are fractions of one, if they are percentages at all.

        They are if all of them could be, under a title or unit that says "percent".
        """
        return bare if is_captioned and are_fractions(bare.values()) else ()


def are_fractions(amounts: Collection[Decimal]) -> bool:
    """Whether none of some numbers, which are not zero, is over 1, and one is under."""
    return all(abs(amount) <= 1 for amount in amounts) and any(abs(amount) < 1 for amount in amounts)


def datum_of(cell: Cell) -> Datum:
    """A cell whose notation nothing else settles. Of two readings it has the English one."""
    if not isinstance(cell, str):
        # Through its shortest text, so that 0.57 is not 0.569999...
        amount = Decimal(str(cell))
        return Datum(str(cell), amount if amount.is_finite() else None)
    found = read_cell(cell)
    if not found or found.word:
        return Datum(cell, sign="%" * any(sign in cell for sign in "%\u066a"))
    english = found.number.under(POINT)
    bound = found.bound.translate(str.maketrans("≤≥", "<>", "~"))
    return Datum(cell, found.number.readings[0] if english is None else english, found.sign, bound)


def column_letter(index: int) -> str:
    """A for 0 and AA for 26, as in a spreadsheet."""
    return (column_letter(index // 26 - 1) if index >= 26 else "") + string.ascii_uppercase[index % 26]
