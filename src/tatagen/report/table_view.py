"""A grid as HTML shows it: which cells are headers, and which of them span others."""

import dataclasses
from decimal import Decimal

from tatagen.tables import Cell, Table
from tatagen.tables.datasets.tata.cells import label_text
from tatagen.tables.observations import Position
from tatagen.tables.reading import address_of, reading_of


@dataclasses.dataclass(kw_only=True, slots=True)
class ShownCell:
    """A `<th>` if it has a scope (`col` or `row`), and otherwise a `<td>`."""

    position: Position
    text: str
    scope: str = ""
    is_section: bool = False
    rows: int = 1
    columns: int = 1


class TableView:
    """A table's `rows` of shown cells, of which the first `header_rows` are its head."""

    def __init__(self, table: Table) -> None:
        self._grid = grid = table.grid
        self._table, self._layout = table, reading_of(table).layout
        self._left = left = min(self._layout.columns, default=0)
        first = min(self._layout.rows, default=0)
        # A section's heading may stand between the headers and the first values.
        self.header_rows = max((row + 1 for row in range(first) if _any(grid[row][left:])), default=0)
        self._shown: dict[Position, ShownCell] = {}
        self.rows: list[list[ShownCell]] = [[] for _ in grid]
        for row, cells in enumerate(grid):
            is_section = row >= self.header_rows and left > 0 and not _any(cells[left:])
            for column in range(len(cells)):
                self._add(row, column, is_section)

    def has(self, cell: Position) -> bool:
        return (cell[0], cell[1]) in self._shown

    def shown_at(self, cell: Position) -> Position:
        """Where a cell is shown: elsewhere if it is the empty rest of a header."""
        return self._shown[cell[0], cell[1]].position

    def describe(self, cell: Position) -> str:
        """A cell in words, for someone who cannot see it lit: "North, Urban: 41 (B3)"."""
        row, column = self._layout.rows.get(cell[0]), self._layout.columns.get(cell[1])
        text = f"{self._shown[cell[0], cell[1]].text} ({address_of(self._table, self.shown_at(cell))})"
        if row is None or column is None:
            return f"Header: {text}"
        labels = ", ".join((*row.path, *column.labels))
        return f"{labels}: {text}" if labels else text

    def _add(self, row: int, column: int, is_section: bool) -> None:
        text = _text(self._grid[row][column])
        if not text and row < self.header_rows - 1 and column > self._left:
            shown = self._shown[row, column - 1]
            shown.columns += 1
        elif not text and not is_section and self._continues_outer_label(row, column):
            shown = self._shown[row - 1, column]
            shown.rows += 1
        else:
            scope = "col" if row < self.header_rows else "row" if column < self._left else ""
            shown = ShownCell(
                position=(row, column), text=text, scope=scope if text else "", is_section=is_section
            )
            self.rows[row].append(shown)
        self._shown[row, column] = shown

    def _continues_outer_label(self, row: int, column: int) -> bool:
        if row <= self.header_rows or column >= self._left - 1:
            return False
        above = self._shown[row - 1, column]
        return bool(above.text) and not above.is_section


def _text(cell: Cell) -> str:
    if isinstance(cell, float) and not cell.is_integer():
        return f"{Decimal(str(cell)):f}"  # Not 1e-05.
    return label_text(cell)


def _any(cells: tuple[Cell, ...]) -> bool:
    return any(str(cell).strip() for cell in cells)
