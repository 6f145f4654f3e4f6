"""Whether 0.4 in a user's table of percentages is 40% or 0.4%."""

import dataclasses

from tatagen.tables.sheets.entries import PERCENT, with_sign
from tatagen.tables.sheets.sheet import Sheet
from tatagen.tables.table import Table
from tatagen.tables.values import read_values, says_percent


def settle_fractions(sheet: Sheet, table: Table) -> Table:
    """Numbers are fractions only if all are, under a percent unit or title. Otherwise they get their sign.

    `read_values` is bolder, since spreadsheets made fractions of many of TaTA's percentages.
    """
    if not any(isinstance(cell, float) and 0 < abs(cell) < 1 for row in table.grid for cell in row):
        return table
    values = read_values(table)
    scaled = [value for value in values if value.is_scaled and value.amount]
    if not scaled:
        return table
    small = scaled[0].cell
    are_all = not any(value.amount and not value.is_scaled and value.is_percent for value in values)
    if are_all and (says_percent(table.unit) or says_percent(table.title)):
        sheet.warn(
            f"read fractions as percentages, so {small} is {scaled[0].amount:f}%. "
            f"If it is {small}%, write the cells with their percent signs."
        )
        return table
    if are_all:
        sheet.warn(f"read {small} as {small}%. If it is a fraction of 1, give --unit Percent.")
    grid = [list(row) for row in table.grid]
    for value in values:
        if value.is_percent and not isinstance(value.cell, str):
            grid[value.row][value.column] = with_sign(value.cell, PERCENT)
    return dataclasses.replace(table, grid=tuple(map(tuple, grid)))
