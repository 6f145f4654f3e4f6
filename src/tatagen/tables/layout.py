"""Which headers belong to which value, by the rules behind TaTA's `linearized_input`."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from tatagen.tables.table import Cell, Table

JOINT = " - "
"""Between the levels of a label. Readers use it too, so a model reads the same whichever joined them."""
_Grid = Sequence[Sequence[Cell]]


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Item:
    """A filled cell, its place in the grid, and its labels: column then row header, one label, or none."""

    labels: tuple[str, ...]
    value: Cell
    row: int
    column: int


def items(table: Table) -> list[Item]:
    """The table's filled cells that are not headers, row by row."""
    grid = _with_one_number_type(table.grid)
    if not grid or not grid[0]:
        return []
    if grid[0][0] == "":
        found = _under_row_and_column_headers(grid)
    elif len(grid[0]) == 2:
        found = _beside_labels(grid)
    else:
        found = _unlabelled(grid)
    return [item for item in found if item.value != ""]


def _with_one_number_type(grid: _Grid) -> _Grid:
    """TaTA's grids went through NumPy, which makes every number a float if one is and there is no text."""
    types = {type(cell) for row in grid for cell in row}
    return [[float(cell) for cell in row] for row in grid] if types == {int, float} else grid


def _under_row_and_column_headers(grid: _Grid) -> Iterator[Item]:
    header_rows = 2 if len(grid) > 1 and grid[1][0] == "" else 1
    header_columns = 2 if len(grid[0]) > 1 and grid[0][1] == "" else 1
    body = grid[header_rows:]
    above = _headers(row[header_columns:] for row in grid[:header_rows])
    beside = _headers([row[level] for row in body] for level in range(header_columns))
    for row, row_header in enumerate(beside, header_rows):
        for column, column_header in enumerate(above, header_columns):
            yield Item(labels=(column_header, row_header), value=grid[row][column], row=row, column=column)


def _beside_labels(grid: _Grid) -> Iterator[Item]:
    for row, label in enumerate(carried_forward(cells[0] for cells in grid)):
        yield Item(labels=(label,), value=grid[row][1], row=row, column=1)


def _unlabelled(grid: _Grid) -> Iterator[Item]:
    for row, cells in enumerate(grid):
        for column, cell in enumerate(cells):
            yield Item(labels=(), value=cell, row=row, column=column)


def _headers(levels: Iterable[Sequence[Cell]]) -> list[str]:
    return [JOINT.join(names) for names in zip(*map(carried_forward, levels), strict=True)]


def carried_forward(cells: Iterable[Cell]) -> Iterator[str]:
    """A blank header is the rest of a merged cell, so it repeats the one before it."""
    header = ""
    for cell in cells:
        header = str(cell) or header
        yield header
