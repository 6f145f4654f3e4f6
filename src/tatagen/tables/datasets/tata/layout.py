"""The layout of a grid in TaTA's form, and the conventions by which its rows are read."""

import dataclasses
import functools
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal

from tatagen.language.cell_numbers import is_blank
from tatagen.language.label_marks import BAND
from tatagen.language.label_words import LabelWords, label_words
from tatagen.language.serials import counted_on
from tatagen.language.times import YEARS, read_period
from tatagen.language.words import words_of
from tatagen.tables.datasets.tata.captions import repaired
from tatagen.tables.datasets.tata.cells import label_text
from tatagen.tables.datasets.tata.headers import find_headers, is_banner
from tatagen.tables.layout import Layout, are_fractions, datum_of
from tatagen.tables.linearization import JOINT
from tatagen.tables.meaning.hierarchy import QUINTILES
from tatagen.tables.observations import Category, Cell, Heading, Headings, Position

_Grid = tuple[tuple[Cell, ...], ...]
# The terms of the Demographic and Health Surveys that name a percentage, or hint at one.
_JARGON = {
    "proportions": "seroprevalence readiness stunting wasting polygyny consanguinity iptp fgm fgc unmet",
    "indicators": "itn itns llin llins net nets anc iycf sti stis tb pmtct art mii",
}
# As in "KDHS 2014" and "EDSB-V 2017". Such names change from survey to survey.
_SURVEY = re.compile(r"\b[A-Z]*(?:DH|DS|EIPM|IS|MS|[A-Z]{2}S)[A-Z]*(?:-[IVX]+)?\b")
_NO_CATEGORY = Category("")


class TataLayout(Layout):
    """A layout that is read with TaTA's jargon, slips and fractions in mind."""

    def words(self, general: LabelWords) -> LabelWords:
        return _with_jargon(general)

    def captions(self, title: str, unit: str, words: LabelWords) -> tuple[str, str]:
        return repaired(title, unit, words)

    def fractions(self, bare: Mapping[Position, Decimal], *, is_captioned: bool) -> Collection[Position]:
        """Spreadsheets made fractions of many percentages, and at times of only some: 0.24 beside 46."""
        if are_fractions(bare.values()):
            return bare
        wholes = [amount for amount in bare.values() if amount >= 1]
        small = {cell: amount.as_tuple().exponent for cell, amount in bare.items() if amount < 1}
        are_hundredths = list(small.values()).count(-2) > 1 and set(small.values()) <= {-1, -2}
        are_whole = 20 <= max(wholes, default=0) <= 100 and all(amount % 1 == 0 for amount in wholes)
        return small if is_captioned and are_hundredths and are_whole and min(bare.values()) > 0 else ()


def tata_layout(grid: _Grid) -> Layout:
    """Finds a grid's headers, sections and values."""
    if not grid or not grid[0]:
        return TataLayout(grid=grid, rows={}, columns={}, data={}, headers={})
    head, left = find_headers(grid)
    across = range(left, len(grid[0]))
    levels = [[_category(grid, row, column) for column in across] for row in head]
    # Only an outer header spans columns. A blank innermost one leaves its column unnamed.
    levels[:-1] = map(_spanning, levels[:-1])
    columns = {
        column: Heading.of(level[column - left] for level in levels)
        for column in across
        if not all(is_blank(row[column]) for row in grid[head.stop :])
    }
    rows, columns = (
        _without_glosses(_unjoined(_in_full(_row_headings(grid, head.stop, left)))),
        _in_full(columns),
    )
    cells = {(row, column): cell for row, cells in enumerate(grid) for column, cell in enumerate(cells)}
    inside = {(row, column): cells.pop((row, column)) for row in rows for column in columns}
    headers = {place: label_text(cell) for place, cell in cells.items() if cell != ""}
    headers |= {
        one.cell: one.text for line in (*rows.values(), *columns.values()) for one in line.headers if one.cell
    }
    data = {
        place: datum_of(label_text(cell) if isinstance(cell, str) else cell)
        for place, cell in inside.items()
        if not is_blank(cell)
    }
    return TataLayout(grid=grid, rows=rows, columns=columns, data=data, headers=headers)


@functools.lru_cache(maxsize=16)
def _with_jargon(general: LabelWords) -> LabelWords:
    return LabelWords(general.pooled, _JARGON, _SURVEY)


def _category(grid: _Grid, row: int, column: int) -> Category:
    return Category(label_text(grid[row][column]), (row, column))


def _spanning(level: Iterable[Category]) -> list[Category]:
    """Each header, or the one before it if it is the blank rest of a merged cell."""
    filled = [_NO_CATEGORY]
    for header in level:
        filled.append(header if header.text else filled[-1])
    return filled[1:]


def _row_headings(grid: _Grid, top: int, left: int) -> Headings:
    rows, section, outer = {}, _NO_CATEGORY, _NO_CATEGORY
    for index in range(top, len(grid)):
        labels = [_category(grid, index, column) for column in range(left)]
        texts = [label.text for label in labels]
        if all(map(is_blank, grid[index][left:])):
            # A row of dashes is a row whose values are missing, and not the start of a section.
            if not any(str(cell).strip() for cell in grid[index][left:]) and not _is_a_gap(
                grid[index : index + 2], left
            ):
                first = next((label for label in labels if label.text), _NO_CATEGORY)
                section, outer = first._replace(text=" ".join(filter(None, texts))), _NO_CATEGORY
            continue
        if is_banner(grid, index, left):
            section, outer = _category(grid, index, left), _NO_CATEGORY
            continue
        # Words in capitals, like the section's heading and unlike the row before, start afresh.
        is_peer = left == 1 and section.text.isupper() and texts[0].isupper() and len(texts[0].split()) > 2
        if is_peer and not label_text(grid[index - 1][0]).isupper():
            section = _NO_CATEGORY
        if left == 2 and texts[0] and not texts[1]:
            section = outer = _NO_CATEGORY
        elif left:
            labels[0] = outer = labels[0] if texts[0] else outer
        rows[index] = Heading.of(labels, section)
    return rows


def _is_a_gap(pair: Sequence[Sequence[Cell]], left: int) -> bool:
    """Whether an empty row only lacks its values, as "15-19" before "20-24" does, and so heads nothing."""
    labels = [label_text(row[0]) for row in pair] if left else []
    return len(labels) == 2 and any(all(map(kind.fullmatch, labels)) for kind in (BAND, YEARS))


def _in_full(headings: Headings) -> Headings:
    """The headings with the 2 after "Polio 1" as its peer "Polio 2", even if it is indented under it."""
    lasts = ["".join(heading.labels[-1:]) for heading in headings.values()]
    full, first = dict(headings), ""
    for (line, heading), last, label in zip(headings.items(), lasts, counted_on(lasts), strict=True):
        if label == last:
            first = label or first
        else:
            outer = (step for step in heading.headers[:-1] if step.text != first)
            full[line] = dataclasses.replace(
                heading, headers=(*outer, heading.headers[-1]._replace(text=label))
            )
    return full


def _unjoined(rows: Headings) -> Headings:
    """The rows with an outer label such as "Kenya - 2010" as its two levels, if all have such a label."""
    if not all(len(row.labels) == 2 and JOINT in row.labels[0] for row in rows.values()):
        return rows
    steps = {
        line: [*(row.headers[0]._replace(text=text) for text in row.labels[0].split(JOINT)), row.headers[1]]
        for line, row in rows.items()
    }
    # "2010 - 2014" is one time.
    timed = [
        all(read_period(step.text, label_words()) for step in level)
        for level in zip(*steps.values(), strict=False)
    ]
    if len(set(map(len, steps.values()))) != 1 or sum(timed) != 1:
        return rows
    return {line: dataclasses.replace(row, headers=tuple(steps[line])) for line, row in rows.items()}


def _without_glosses(rows: Headings) -> Headings:
    """Five quintiles without the "Poorest" and "Richest" beside them, which only mark the ends."""
    labels = [row.labels for row in rows.values()]
    are_quintiles = len(rows) == QUINTILES and all(
        len(pair) == 2 and words_of(pair[1]) in label_words().quintiles for pair in labels
    )
    if not are_quintiles or len({pair[0] for pair in labels}) != 2:
        return rows
    return {line: dataclasses.replace(row, headers=row.headers[1:]) for line, row in rows.items()}
