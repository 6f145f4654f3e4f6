"""A table's values, each with its row and column headings."""

import dataclasses
import re
from decimal import Decimal

from tatagen.tables.cells import cell_amount
from tatagen.tables.headings import Heading, Headings, is_blank, read_headings
from tatagen.tables.lexicon import folded_words, label_lexicon
from tatagen.tables.table import Cell, Table

ROWS, COLUMNS = 0, 1

_PERCENT_SIGN = re.compile("[%\u066a]")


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
    everywhere = _says_percent(table.unit) or (not table.unit and _says_percent(table.title))
    rows, columns = (
        {index for index, heading in axis.items() if everywhere or any(map(_says_percent, heading.labels))}
        for axis in (headings.rows, headings.columns)
    )
    values = []
    for (row, column), amount in amounts.items():
        has_sign = (row, column) in signed
        is_percent = has_sign or column in columns or row in rows
        is_scaled = is_percent and are_fractions and not has_sign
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


def _says_percent(text: str) -> bool:
    words = folded_words(text)
    entries = (label_lexicon().entry_at(words, index) for index in range(len(words)))
    return bool(_PERCENT_SIGN.search(text)) or any(entry and "percentage" in entry.cues for entry in entries)
