"""How many of a TaTA grid's first rows and columns are headers, judged by what they hold.

Linearisation follows fixed rules, under which a filled top-left cell hides the headers. These do not.
"""

import itertools
import re
from collections.abc import Iterable, Sequence

from tatagen.language.cell_numbers import is_blank
from tatagen.language.serials import counted_on
from tatagen.language.times import YEARS
from tatagen.tables.datasets.tata.cells import label_text
from tatagen.tables.layout import datum_of
from tatagen.tables.observations import Cell

_Grid = Sequence[Sequence[Cell]]
_PERCENT_BAND = re.compile(r"[^A-Za-z]*\d\s?[%\u066a][^A-Za-z]*")


def find_headers(grid: _Grid) -> tuple[range, int]:
    """The rows of headers, and the number of columns of labels."""
    start = int(_has_caption(grid))
    left = _header_columns(grid[start:])
    top = start + _header_rows(grid[start:], left)
    # With more such rows below it, the last header is only the first section's.
    if top > start and is_banner(grid, top - 1, left):
        top -= any(is_banner(grid, index, left) for index in range(top, len(grid)))
    return range(start, top), left


def _is_data(cell: Cell) -> bool:
    if not isinstance(cell, str):
        return True
    return datum_of(cell).amount is not None or _PERCENT_BAND.fullmatch(cell) is not None


def _is_label(cell: Cell) -> bool:
    return not _is_data(cell) or (len(text := label_text(cell)) == 4 and YEARS.fullmatch(text) is not None)


def _filled(cells: Iterable[Cell]) -> list[Cell]:
    return [cell for cell in cells if not is_blank(cell)]


def _completed(cells: Sequence[Cell]) -> list[Cell]:
    """The cells, with a number that counts on from a label, as 2 does from "Dose 1", as that label."""
    texts = list(map(str, cells))
    full = counted_on(texts)
    return [cell if new == old else new for cell, old, new in zip(cells, texts, full, strict=True)]


def _mostly_labels(cells: Sequence[Cell]) -> bool:
    return 2 * sum(map(_is_label, cells)) > len(cells)


def _has_caption(grid: _Grid) -> bool:
    """Whether the first cell holds a line of text, above a row of headers."""
    if len(grid) < 3 or _filled([*grid[0][1:], grid[1][0]]):
        return False
    return not is_blank(grid[1][-1]) and all(map(_is_label, grid[1][1:]))


def _header_columns(grid: _Grid) -> int:
    width, body = len(grid[0]), grid[1:] or grid
    first = _completed(_filled(row[0] for row in body))
    if width == 1 or not (width == 2 or grid[0][0] == "" or _mostly_labels(first) or _counts_up(first)):
        return 0
    if width == 2 or not any(_is_data(cell) for row in body for cell in row[2:]):
        return 1
    second = _filled(row[1] for row in body)
    # Doses 1, 2 and 3 under "Polio" are numbers, but they stand only where the first column is empty.
    is_indented = all(is_blank(row[0]) or is_blank(row[1]) for row in body)
    # A header of its own, under a blank top-left cell, makes it a column of values.
    is_headed = grid[0][0] == "" and grid[0][1] != "" and all(map(_is_data, second))
    is_indented &= not is_headed
    # Counts such as 1950 look like years, but rows with names of their own need no years to tell them apart.
    if grid[0][0] == "" and grid[0][1] != "" and _are_named_rows(body[body[0][0] == "" :]):
        return 1
    are_doses = _is_data(grid[0][2]) and any(is_blank(row[0]) and row[1] == 2 for row in body)
    return 2 if grid[0][:2] == ("", "") or _mostly_labels(second) or is_indented or are_doses else 1


def _are_named_rows(rows: _Grid) -> bool:
    """Whether each row has a first label of its own, and no words beside it."""
    names = [row[0] for row in rows if _filled(row)]
    return len(set(_filled(names))) == len(names) and all(map(_is_data, _filled(row[1] for row in rows)))


def _counts_up(cells: Sequence[Cell]) -> bool:
    """Whether a column counts up in ones, as ages do."""
    # The last may be open, as "6+" is.
    steps = itertools.pairwise(cells[:-1])
    return len(cells) > 3 and all(isinstance(low, int) and high == low + 1 for low, high in steps)


def _header_rows(grid: _Grid, left: int) -> int:
    def is_header(index: int) -> bool:
        cells = _completed(_filled(grid[index][left:]))
        if left and not _filled(grid[index][:left]):
            return index == 0 or all(map(_is_label, cells))
        if index and left and grid[0][0] == "" and len(cells) > 1:
            # "Age, Women, Men", under a header that spans them.
            has_numbers = any(map(_is_data, grid[-1][left:]))
            return has_numbers and is_blank(grid[0][-1]) and not any(map(_is_data, cells))
        if index or not cells:
            return False
        # A lone 2014 beside a label is as likely a count, and a column of words has no header to tell.
        if len(cells) == 1 and len(grid[0]) - left == 1:
            return not _is_data(cells[0]) and any(_is_data(row[-1]) for row in grid[1:])
        return all(map(_is_label, cells))

    most = min(2, len(grid) - 1)
    return next((index for index in range(most) if not is_header(index)), most)


def is_banner(grid: _Grid, index: int, left: int) -> bool:
    """Whether a row is a section's heading that is written over its values, and not beside them."""
    row = grid[index]
    if not left or row[0] != "" or len(filled := _filled(row)) != 1 or is_blank(row[left]):
        return False
    has_values = index + 1 < len(grid) and any(map(_is_data, grid[index + 1][left:]))
    return has_values and len(str(filled[0]).split()) > 2 and not _is_data(filled[0])
