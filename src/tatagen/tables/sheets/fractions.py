"""Whether 0.4 in a user's table of percentages is 40% or 0.4%."""

import dataclasses

from tatagen.language.units import says_percent
from tatagen.tables.reading import read_values
from tatagen.tables.sheets.entries import PERCENT, with_sign
from tatagen.tables.sheets.sheet import Sheet
from tatagen.tables.table import Table


def settle_fractions(sheet: Sheet, table: Table) -> Table:
    """Says how small percentages were read, and gives them their signs where the grid would mislead.

    A grid alone is read as TaTA's are, whose percentages were often stored as fractions.
    """
    if not table.layout or not any(
        isinstance(cell, float) and 0 < abs(cell) < 1 for row in table.grid for cell in row
    ):
        return table
    values = read_values(table)
    in_grid = read_values(dataclasses.replace(table, layout=None))
    scaled, misread = (
        [value for value in one if value.is_scaled and value.amount] for one in (values, in_grid)
    )
    if scaled and (says_percent(table.unit) or says_percent(table.title)):
        sheet.warn(
            f"read fractions as percentages, so {scaled[0].cell} is {scaled[0].amount:f}%. "
            f"If it is {scaled[0].cell}%, write the cells with their percent signs."
        )
    if scaled or not misread:
        return table
    if all(value.is_scaled or not value.amount for value in in_grid if value.is_percent):
        sheet.warn(
            f"read {misread[0].cell} as {misread[0].cell}%. If it is a fraction of 1, give --unit Percent."
        )
    cells = [list(row) for row in table.grid]
    for value in values:
        if value.is_percent and not isinstance(value.cell, str):
            cells[value.row][value.column] = with_sign(value.cell, PERCENT)
    grid = tuple(map(tuple, cells))
    return dataclasses.replace(table, grid=grid, layout=dataclasses.replace(table.layout, grid=grid))
