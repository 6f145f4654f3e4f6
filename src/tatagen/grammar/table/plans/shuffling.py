"""A copy of a table with its values under other labels."""

import collections
import dataclasses
import random

from tatagen.grammar.table.label_words import label_words
from tatagen.grammar.table.outline import path
from tatagen.grammar.table.series import Reading, heading_of
from tatagen.grammar.table.wording import Wording
from tatagen.tables.table import Table
from tatagen.tables.values import COLUMNS, ROWS, line_of


def shuffled(table: Table, wording: Wording, rng: random.Random) -> Table:
    """Whole rows trade their values, and then whole columns, so every sum and share still adds up.

    Only rows or columns of one series and one section trade, and a total stays where it is.
    """
    reading = Reading(table, label_words(wording))
    grid = [list(row) for row in table.grid]
    for axis in (ROWS, COLUMNS):
        groups: dict[tuple[str, ...], set[int]] = collections.defaultdict(set)
        for value in (value for one in reading.series if one.axis == axis for value in one.values):
            groups[path(heading_of(value, axis))[:-1]].add(line_of(value, axis))
        for lines in map(sorted, groups.values()):
            order = rng.sample(lines, len(lines))
            for crossing in reading.headings[1 - axis]:
                cells = [grid[line][crossing] if axis == ROWS else grid[crossing][line] for line in order]
                for line, cell in zip(lines, cells, strict=True):
                    row, column = (line, crossing) if axis == ROWS else (crossing, line)
                    grid[row][column] = cell
    return dataclasses.replace(table, grid=tuple(map(tuple, grid)))
