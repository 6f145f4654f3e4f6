"""A copy of a table with its values under other labels."""

import collections
import dataclasses
import random

from tatagen.grammar.table.wording import Wording
from tatagen.language.label_words import label_words
from tatagen.tables.observations import COLUMNS, ROWS
from tatagen.tables.reading import reading_of
from tatagen.tables.table import Table


def shuffled(table: Table, wording: Wording, rng: random.Random) -> Table:
    """Whole rows trade their values, and then whole columns, so every sum and share still adds up.

    Only rows or columns of one series and one section trade, and a total stays where it is.
    """
    reading = reading_of(table, label_words(wording.file))
    grid = [list(row) for row in table.grid]
    for axis in (ROWS, COLUMNS):
        groups: dict[tuple[str, ...], set[int]] = collections.defaultdict(set)
        for value in (value for one in reading.series if one.axis == axis for value in one.values):
            groups[value.heading(axis).path[:-1]].add(value.line(axis))
        for lines in map(sorted, groups.values()):
            order = rng.sample(lines, len(lines))
            for crossing in reading.headings[1 - axis]:
                cells = [grid[line][crossing] if axis == ROWS else grid[crossing][line] for line in order]
                for line, cell in zip(lines, cells, strict=True):
                    row, column = (line, crossing) if axis == ROWS else (crossing, line)
                    grid[row][column] = cell
    return dataclasses.replace(table, grid=tuple(map(tuple, grid)))
