"""Tells the heading of a section from a row whose values are missing. In a grid, the two look alike."""

import dataclasses
import itertools
from collections.abc import Sequence

from tatagen.tables.linearization import JOINT
from tatagen.tables.observations import Cell
from tatagen.tables.sheets.labels import Path
from tatagen.tables.sheets.sheet import Row, Sheet, quoted


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Line:
    """A row of the body: its cells as the grid shows them, and its `labels` as the source has them."""

    row: Row
    path: Path
    labels: Path
    values: list[Cell]

    @property
    def has_values(self) -> bool:
        return any(value != "" for value in self.values)


def without_empty_rows(sheet: Sheet, lines: Sequence[Line]) -> list[Line]:
    """The rows that have values, and the headings of sections."""
    # A label alone on its row may already be the outer label of the rows under it.
    lines = [
        line
        for line, following in itertools.zip_longest(lines, lines[1:])
        if line.has_values
        or not (following and len(line.path) == 1 < len(following.path) and following.path[0] == line.path[0])
    ]
    alone = [
        index
        for index, (line, following) in enumerate(itertools.pairwise(lines))
        if not line.has_values and line.path and len(line.row.filled) == 1 and len(following.row.filled) > 1
    ]
    headings = set(alone) if _are_headings(lines, alone) else set()
    if headings:
        texts = quoted(*(lines[index].row.text for index in alone))
        sheet.tell(f"took {texts} as the headings of sections.", lines[alone[0]].row)
    if empty := [line for index, line in enumerate(lines) if not line.has_values and index not in headings]:
        texts = quoted(*(JOINT.join(line.path) for line in empty))
        sheet.warn(f"left out, for having no values: {texts}.", empty[0].row)
    return [line for index, line in enumerate(lines) if line.has_values or index in headings]


def _are_headings(lines: Sequence[Line], alone: Sequence[int]) -> bool:
    """Whether lone labels divide the whole table, but for a total on top, mostly into several rows each."""
    if not alone:
        return False
    paths = [line.path for line in lines if line.has_values]
    if len(set(paths)) < len(paths):
        return True
    sizes = [end - start - 1 for start, end in itertools.pairwise([*alone, len(lines)])]
    return len(alone) > 1 and alone[0] <= 1 and 2 * sum(size > 1 for size in sizes) > len(sizes)
