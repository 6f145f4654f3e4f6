"""Keeps a grid from showing 0.4% as a bare 0.4, which in TaTA's rows would be 40%."""

import dataclasses

from tatagen.tables.reading import read_values
from tatagen.tables.sheets.entries import PERCENT, with_sign
from tatagen.tables.table import Table


def with_small_percentages_signed(table: Table) -> Table:
    """The table with a percent sign in each cell of its grid that could pass for a fraction of 1."""
    if not table.layout or not any(
        isinstance(cell, float) and 0 < abs(cell) < 1 for row in table.grid for cell in row
    ):
        return table
    bare = {
        one.position: one.cell
        for one in read_values(table)
        if one.is_percent and not one.is_scaled and not isinstance(one.cell, str)
    }
    if not any(0 < abs(cell) < 1 for cell in bare.values()) or any(
        abs(cell) > 1 and cell % 1 for cell in bare.values()
    ):
        return table
    cells = [list(row) for row in table.grid]
    for (row, column), cell in bare.items():
        cells[row][column] = with_sign(cell, PERCENT) if abs(cell) <= 1 else cell
    grid = tuple(map(tuple, cells))
    return dataclasses.replace(table, grid=grid, layout=dataclasses.replace(table.layout, grid=grid))
