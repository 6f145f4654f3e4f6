"""Which rows and columns of a grid are headers, judged by what they hold.

`layout.py` follows TaTA's rules, under which a filled top-left cell hides the headers. These do not.
"""

import dataclasses
import functools
import itertools
import re
from collections.abc import Iterable, Sequence

from tatagen.tables.cells import cell_amount, mangled_range
from tatagen.tables.layout import JOINT, carried_forward
from tatagen.tables.lexicon import folded_words, label_lexicon
from tatagen.tables.serials import counted_on
from tatagen.tables.table import Cell, Table

Position = tuple[int, int]
_Grid = Sequence[Sequence[Cell]]

_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?!\d)")
_MISSING = re.compile(r"[\s*.\u2010-\u2015-]*|\s*n[/.]?[ad]\.?\s*", re.IGNORECASE)
_BAND = re.compile(r"[<>] ?\d{1,3}|\d{1,3} ?(?:\+|[-\u2013] ?\d{1,3})")
_PERCENT_BAND = re.compile(r"[^A-Za-z]*\d\s?[%\u066a][^A-Za-z]*")


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Heading:
    """What a row or a column of values is called.

    Attributes:
        labels: Its headers, outermost first. A range that a spreadsheet made a date is a range again.
        section: The heading that it stands under, such as "Residence" for the row "Urban".
        is_total: Whether it sums up other rows or columns, so is not ranked among them.
        year: The first year in its labels.
    """

    labels: tuple[str, ...] = ()
    section: str = ""
    is_total: bool = False
    year: int | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Headings:
    """The heading of each row and column that holds values, by its index in the grid."""

    rows: dict[int, Heading]
    columns: dict[int, Heading]


def read_headings(table: Table) -> Headings:
    grid = table.grid
    if not grid or not grid[0]:
        return Headings(rows={}, columns={})
    start = int(_has_caption(grid))
    left = _header_columns(grid[start:])
    top = start + _header_rows(grid[start:], left)
    # With more such rows below it, the last header is only the first section's.
    if top > start and _is_banner(grid, top - 1, left):
        top -= any(_is_banner(grid, index, left) for index in range(top, len(grid)))
    levels = [list(map(label_text, row[left:])) for row in grid[start:top]]
    # Only an outer header spans columns. A blank innermost one leaves its column unnamed.
    levels[:-1] = [list(carried_forward(level)) for level in levels[:-1]]
    columns = {
        column: _heading(level[column - left] for level in levels)
        for column in range(left, len(grid[0]))
        if not all(is_blank(row[column]) for row in grid[top:])
    }
    rows = _row_headings(grid, top, left)
    return Headings(rows=_with_totals(_in_full(rows)), columns=_with_totals(_in_full(columns)))


def label_text(cell: Cell) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return mangled_range(cell) or str(cell).removesuffix(" 00:00:00").strip()


def is_blank(cell: Cell) -> bool:
    """Whether a cell is empty, or has only a dash or "n/a"."""
    return isinstance(cell, str) and _MISSING.fullmatch(cell) is not None


def _is_data(cell: Cell) -> bool:
    if not isinstance(cell, str):
        return True
    return cell_amount(cell) is not None or _PERCENT_BAND.fullmatch(cell) is not None


def _is_label(cell: Cell) -> bool:
    return not _is_data(cell) or _YEAR.fullmatch(label_text(cell)) is not None


def _filled(cells: Iterable[Cell]) -> list[Cell]:
    return [cell for cell in cells if not is_blank(cell)]


def _completed(cells: Sequence[Cell]) -> list[Cell]:
    """With the 2 that follows "Polio 1" as the label that it is."""
    texts = list(map(str, cells))
    full = counted_on(texts)
    return [cell if new == old else new for cell, old, new in zip(cells, texts, full, strict=True)]


def _in_full(headings: dict[int, Heading]) -> dict[int, Heading]:
    """After "Polio 1", a 2 is its peer "Polio 2", even if it is indented under it."""
    lasts = ["".join(heading.labels[-1:]) for heading in headings.values()]
    full, first = dict(headings), ""
    for (line, heading), last, label in zip(headings.items(), lasts, counted_on(lasts), strict=True):
        if label == last:
            first = label or first
        else:
            outer = (step for step in heading.labels[:-1] if step != first)
            full[line] = dataclasses.replace(heading, labels=(*outer, label))
    return full


def _mostly_labels(cells: Sequence[Cell]) -> bool:
    return 2 * sum(map(_is_label, cells)) > len(cells)


def _has_caption(grid: _Grid) -> bool:
    """A line of text in the first cell, above a header row."""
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
    """As a column of ages does."""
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


def _is_banner(grid: _Grid, index: int, left: int) -> bool:
    """A section's heading that is written over its values, and not beside them."""
    row = grid[index]
    if not left or row[0] != "" or len(filled := _filled(row)) != 1 or is_blank(row[left]):
        return False
    has_values = index + 1 < len(grid) and any(map(_is_data, grid[index + 1][left:]))
    return has_values and len(str(filled[0]).split()) > 2 and not _is_data(filled[0])


def _is_a_gap(grid: _Grid, index: int, left: int) -> bool:
    """An empty "15-19" before "20-24", or 2010 before 2011, lacks its values and heads nothing."""
    labels = [label_text(row[0]) for row in grid[index : index + 2]] if left else []
    return len(labels) == 2 and any(all(map(kind.fullmatch, labels)) for kind in (_BAND, _YEAR))


def _row_headings(grid: _Grid, top: int, left: int) -> dict[int, Heading]:
    rows, section, outer = {}, "", ""
    for index in range(top, len(grid)):
        labels = [label_text(cell) for cell in grid[index][:left]]
        if all(map(is_blank, grid[index][left:])):
            # A row of dashes is a row whose values are missing, and not the start of a section.
            if not any(str(cell).strip() for cell in grid[index][left:]) and not _is_a_gap(grid, index, left):
                section, outer = " ".join(filter(None, labels)), ""
            continue
        if _is_banner(grid, index, left):
            section, outer = label_text(grid[index][left]), ""
            continue
        # Words in capitals, like the section's heading and unlike the row before, start afresh.
        is_peer = left == 1 and section.isupper() and labels[0].isupper() and len(labels[0].split()) > 2
        if is_peer and not label_text(grid[index - 1][0]).isupper():
            section = ""
        if left == 2 and labels[0] and not labels[1]:
            section = outer = ""
        elif left:
            labels[0] = outer = labels[0] or outer
        rows[index] = _heading(labels, section)
    if len(rows) > 1 and any(row.section for row in rows.values()):
        # A country's row often stands alone above the sections that divide it.
        first, second = list(rows)[:2]
        if not rows[first].section and rows[second].section:
            rows[first] = dataclasses.replace(rows[first], is_total=True)
        # A last total is the whole table's, unless other sections have their own.
        last = next(reversed(rows))
        is_plain = len(" ".join(rows[last].labels).split()) <= 2
        if is_plain and [index for index, row in rows.items() if row.is_total and row.section] == [last]:
            rows[last] = dataclasses.replace(rows[last], section="")
    return rows


def _heading(labels: Iterable[str], section: str = "") -> Heading:
    kept = tuple(filter(None, labels))
    year = _YEAR.search(" ".join(kept)) or _YEAR.search(section)
    # Uneven levels are joined into one label, as in "Travel - Subtotal".
    is_total = any(names_a_total(label) or _ends_in_a_total(label) for label in kept)
    return Heading(labels=kept, section=section, is_total=is_total, year=int(year[0]) if year else None)


def _ends_in_a_total(label: str) -> bool:
    _, joint, last = label.rpartition(JOINT)
    return bool(joint) and names_a_total(last)


@functools.lru_cache(maxsize=4096)
def names_a_total(label: str) -> bool:
    """True of "Mainland total", "Any method" and "Average", not "Total fertility rate" or "Not at all"."""
    words = folded_words(label)
    if len(words) > 4:
        return False
    for index in range(len(words)):
        if entry := label_lexicon().entry_at(words, index):
            is_last = index + entry.length == len(words) and index <= 1
            if "summary" in entry.cues and entry.length == len(words):
                return True
            if "total" in entry.cues and len(words) == 2 and names_a_total(words[1 - index]):
                return True  # "National average"
            # "Took any drug" is one answer among others, but Swahili's "Njia yoyote ya kisasa" is a total.
            others = len(words) - entry.length
            is_any = "any" in entry.cues and (index in (0, others) if others <= 2 else index == 1)
            if is_any or ("total" in entry.cues and is_last and len(words) <= 3):
                return True
    return False


def _with_totals(headings: dict[int, Heading]) -> dict[int, Heading]:
    """A total needs parts."""
    if all(heading.is_total for heading in headings.values()):
        return {index: dataclasses.replace(heading, is_total=False) for index, heading in headings.items()}
    return headings
