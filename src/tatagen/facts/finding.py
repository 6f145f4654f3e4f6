"""Finds the facts that can truly be said of a reading."""

import itertools
from collections.abc import Iterator, Sequence

from tatagen.facts.fact import Fact, evaluate
from tatagen.facts.kinds import KINDS
from tatagen.facts.kinds.value import Level
from tatagen.facts.panel import Panel, panel_around
from tatagen.language.words import has_digit
from tatagen.tables.meaning.series import Series
from tatagen.tables.meaning.totals import is_a_group
from tatagen.tables.observations import COLUMNS, ROWS, Observation
from tatagen.tables.reading import Reading

_LONGEST_QUOTED_CELL = 30


def find_facts(reading: Reading) -> list[Fact]:
    """A few facts for each series and one for each value, so their number is linear in the table's size."""
    usable = [series for series in reading.series if len(series.exact) > 1]
    offered = itertools.chain(
        (fact for series in usable for kind in KINDS.values() for fact in kind.find(series)),
        (
            fact
            for panel in _panels(reading, usable)
            for kind in KINDS.values()
            for fact in kind.find_across(panel)
        ),
    )
    return [*(fact for fact in offered if evaluate(fact).holds), *levels(reading)] or first_of_each_name(
        reading
    )


def _panels(reading: Reading, usable: Sequence[Series]) -> Iterator[Panel]:
    """A panel for each set of series that stand side by side."""
    covered: set[Series] = set()
    for series in (one for one in usable if one.is_timed or len(one.values) == 2):
        if series not in covered and (panel := panel_around(reading, series)):
            covered.update(panel.series.values(), [panel.total or series])
            yield panel


def levels(reading: Reading) -> list[Fact]:
    """Each value with labels of its own. Part of a series, a total of 100% or a repeated band is minor."""
    parts = {value.position for series in reading.series for value in series.values}
    facts, bands = list[Fact](), set[str]()
    for cell, value in reading.at.items():
        is_named = value.row not in reading.repeated[ROWS] and value.column not in reading.repeated[COLUMNS]
        has_label = value.row_heading.labels or value.column_heading.labels or reading.title
        if is_named and has_label and (value.amount is not None or _is_band(value)):
            is_minor = (value.is_percent and value.amount == 100) if value.is_total else cell in parts
            # Of the world and its many regions, only the first stands for the whole table.
            is_minor |= is_a_group(value.row_heading)
            if value.amount is None:
                is_minor = value.written in bands
                bands.add(value.written)
            facts.append(Level((value,), is_minor=is_minor))
    return facts


def first_of_each_name(reading: Reading) -> list[Fact]:
    """A value for each pair of labels. Where all rows share their labels, it is still true of one of them."""
    facts: dict[tuple[tuple[str, ...], ...], Fact] = {}
    for value in reading.at.values():
        name = (value.row_heading.path, value.column_heading.path)
        if value.amount is not None and all(name):
            facts.setdefault(name, Level((value,), is_minor=True))
    return list(facts.values())


def _is_band(value: Observation) -> bool:
    """Whether a cell is short and has only numbers and signs, as "34% - 45%" has."""
    text = value.written
    return has_digit(text) and len(text) <= _LONGEST_QUOTED_CELL and not any(map(str.isalpha, text))
