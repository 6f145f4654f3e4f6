"""A table's values, each with its row and column headings."""

import dataclasses
import functools
import re
from collections.abc import Sequence
from decimal import Decimal

from tatagen.tables.cells import cell_amount
from tatagen.tables.headings import Heading, Headings, is_blank, read_headings
from tatagen.tables.lexicon import folded_words, label_lexicon
from tatagen.tables.table import Cell, Table

ROWS, COLUMNS = 0, 1

_PERCENT_SIGN = re.compile("[%\u066a]")
_A_PERCENTAGE = re.compile(r"(?<!\d)\d{1,3}\s?(?:[%\u066a]|(?:per|pour|por)\s?cento?\b)", re.IGNORECASE)
_POINTS = re.compile(r"(?:percent(?:age)?|%)[ -]?points?\b|\bpoints? de pourcentage", re.IGNORECASE)


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Value:
    """A filled cell that is not a header.

    Attributes:
        row: Its row in the grid, from 0.
        column: Its column in the grid, from 0.
        cell: What the grid holds there.
        amount: Its size as a text would give it, so 57 for 0.57 in a table of percentages stored as
            fractions. None if it is words or a range.
        is_percent: Whether the cell, its headings, the unit or the title says that it is a percentage.
        is_scaled: Whether `amount` is a hundred times what the cell holds.
        row_heading: What its row is called.
        column_heading: What its column is called.
    """

    row: int
    column: int
    cell: Cell
    amount: Decimal | None
    is_percent: bool
    is_scaled: bool
    row_heading: Heading
    column_heading: Heading

    @property
    def is_total(self) -> bool:
        return self.row_heading.is_total or self.column_heading.is_total

    @property
    def year(self) -> int | None:
        return self.row_heading.year or self.column_heading.year


def line_of(value: Value, axis: int) -> int:
    """A value's row or column, for `ROWS` or `COLUMNS`."""
    return value.column if axis == COLUMNS else value.row


def read_values(table: Table, headings: Headings | None = None) -> list[Value]:
    """The values in a table, row by row. Section headings and cells such as "n/a" are not among them."""
    headings = headings or read_headings(table)
    cells = {
        (row, column): table.grid[row][column]
        for row in headings.rows
        for column in headings.columns
        if not is_blank(table.grid[row][column])
    }
    amounts = {place: cell_amount(cell) for place, cell in cells.items()}
    signed = {place for place, cell in cells.items() if isinstance(cell, str) and _PERCENT_SIGN.search(cell)}
    bare = [amount for place, amount in amounts.items() if amount and place not in signed]
    are_fractions = all(abs(amount) <= 1 for amount in bare) and any(abs(amount) < 1 for amount in bare)
    rows, columns = (
        {index for index, one in axis.items() if any(map(says_percent, (one.section, *one.labels)))}
        for axis in (headings.rows, headings.columns)
    )
    everywhere = says_percent(table.unit)
    if not table.unit and says_percent(table.title):
        # "Population and percent urban" heads counts too.
        everywhere = all(abs(amount) <= 100 for amount in bare) and not (signed and bare)
    has_strays = everywhere and _has_stray_fractions(bare)
    values = []
    for (row, column), amount in amounts.items():
        has_sign = (row, column) in signed
        is_percent = has_sign or everywhere or column in columns or row in rows
        is_fraction = are_fractions or (has_strays and amount is not None and abs(amount) < 1)
        is_scaled = is_percent and is_fraction and not has_sign
        values.append(
            Value(
                row=row,
                column=column,
                cell=cells[row, column],
                amount=amount.scaleb(2) if amount and is_scaled else amount,
                is_percent=is_percent,
                is_scaled=is_scaled,
                row_heading=headings.rows[row],
                column_heading=headings.columns[column],
            )
        )
    return values


def _has_stray_fractions(amounts: Sequence[Decimal]) -> bool:
    """Whole percentages, of which a spreadsheet stored some as fractions: 0.24 and 0.34 beside 46 and 49."""
    wholes = [amount for amount in amounts if amount >= 1]
    places = [amount.as_tuple().exponent for amount in amounts if amount < 1]
    return (
        places.count(-2) > 1
        and set(places) <= {-1, -2}
        and min(amounts) > 0
        and 20 <= max(wholes, default=0) <= 100
        and all(amount % 1 == 0 for amount in wholes)
    )


@functools.lru_cache(maxsize=4096)
def says_percent(text: str) -> bool:
    """Whether a title, unit or label has a percent sign, or a word for one in any of the languages.

    "Top 10%" and "with 95% confidence intervals" say nothing of the values, and percentage points are not
    percentages.
    """
    text = _POINTS.sub(" ", _A_PERCENTAGE.sub(" ", text))
    words = folded_words(text)
    entries = (label_lexicon().entry_at(words, index) for index in range(len(words)))
    return bool(_PERCENT_SIGN.search(text)) or any(entry and "percentage" in entry.cues for entry in entries)
