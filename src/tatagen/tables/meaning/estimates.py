"""The columns that say how sure another is: the ends of its interval, its margin of error and its p-value."""

import dataclasses
import itertools
from collections.abc import Mapping

from tatagen.language.label_words import LabelWords
from tatagen.language.words import words_of
from tatagen.tables.layout import Layout
from tatagen.tables.meaning.totals import names_a_total
from tatagen.tables.observations import Heading, Headings, Kind, Observation, Position, amount_of

# Published ends are rounded, and some are simply wrong.
_MOSTLY = 0.9
# How many columns before its interval an estimate may stand.
_REACH = 7


def uncertainty_columns(
    layout: Layout, columns: Headings, words: LabelWords
) -> tuple[dict[int, Kind], dict[int, int]]:
    """The kind of each such column, and the column of the estimate that each one with an interval is for."""
    kinds: dict[int, Kind] = {}
    owners: dict[int, int] = {}
    for before, (line, heading) in zip(columns, list(columns.items())[1:], strict=False):
        cells = [datum.written for row in layout.rows if (datum := layout.data.get((row, line)))]
        is_half_width = _is_headed("half_width", heading, words) or all(
            text[0] == "±" for text in cells or " "
        )
        if is_half_width or (_is_headed("margin", heading, words) and not _is_a_code(heading, columns)):
            kinds[line] = Kind.MARGIN
            owners |= {line: before} if is_half_width and before not in kinds else {}
        elif words.heads("significance", "".join(heading.labels[-1:])) and _are_chances(layout, line):
            kinds[line] = Kind.P_VALUE
    for low, high in itertools.pairwise(columns):
        nearest = (line for line in range(low - 1, low - _REACH, -1) if line in columns and line not in kinds)
        around = (
            line
            for line in nearest
            if _are_ends(columns, line, low, high, words) and _lies_between(layout, line, low, high)
        )
        if low not in kinds and (estimate := next(around, None)) is not None:
            kinds |= {low: Kind.LOWER, high: Kind.UPPER}
            owners[low] = estimate
    return kinds, owners


def with_intervals(
    at: Mapping[Position, Observation], layout: Layout, owners: Mapping[int, int], kinds: Mapping[int, Kind]
) -> dict[Position, Observation]:
    """The observations, each with the interval that the columns beside it give."""
    found = dict(at)
    for (line, estimate), row in itertools.product(owners.items(), layout.rows):
        first, second = (
            datum and datum.amount for datum in map(layout.data.get, ((row, line), (row, line + 1)))
        )
        value = at.get((row, estimate))
        if not value or value.interval or value.amount is None or first is None:
            continue
        if kinds[line] == Kind.MARGIN:
            # Beside 0.6 for 60%, a margin of 0.02 is two points.
            is_a_fraction = value.is_scaled and first < 1 and layout.data[row, line].sign != "%"
            margin = first.scaleb(2) if is_a_fraction else first
            found[row, estimate] = dataclasses.replace(
                value, interval=(value.amount - margin, value.amount + margin)
            )
        elif second is not None:
            found[row, estimate] = dataclasses.replace(value, interval=(first, second))
    return found | {cell: _in_percent(value) for cell, value in found.items() if value.is_scaled}


def _in_percent(value: Observation) -> Observation:
    """A percentage that is stored as a fraction, with its interval in percent too."""
    if not value.interval or max(value.interval) >= amount_of(value):
        return value
    low, high = value.interval
    return dataclasses.replace(value, interval=(low.scaleb(2), high.scaleb(2)))


def _is_headed(role: str, heading: Heading, words: LabelWords) -> bool:
    return any(words.heads(role, label) for label in heading.labels)


def _is_a_code(heading: Heading, columns: Headings) -> bool:
    """Whether "SE" stands among the likes of "NO" and "NE", as Sweden or the south-east."""
    return (
        len(heading.name) == 2
        and sum(
            len(one.name) <= 2 and one.name.isupper() for one in columns.values() if one.name != heading.name
        )
        > 1
    )


def _are_chances(layout: Layout, column: int) -> bool:
    return all(
        0 <= (datum.amount or 0) <= 1 for row in layout.rows if (datum := layout.data.get((row, column)))
    )


def _are_ends(columns: Headings, estimate: int, low: int, high: int, words: LabelWords) -> bool:
    """Whether two headers name an interval's ends.

    After "Total" or "Close", "Low" and "High" may be groups.
    """
    first, second, own = columns[low], columns[high], columns[estimate]
    is_explicit = all(words.found("intervals", one.name) for one in (first, second))
    are_named = all(
        any(words.heads(role, word) for word in words_of(one.name))
        for role, one in (("low", first), ("high", second))
    )
    are_bare = all(
        words.heads(role, "".join(one.labels[-1:])) for role, one in (("low", first), ("high", second))
    )
    is_sure = words.heads("value", own.name) or (
        not words.is_only("extremes", "".join(first.labels[-1:])) and not names_a_total(own.name)
    )
    return (is_explicit and (are_named or first.labels[:1] == second.labels[:1])) or (are_bare and is_sure)


def _lies_between(layout: Layout, column: int, low: int, high: int) -> bool:
    rows = (
        [
            datum.amount
            for line in (low, column, high)
            if (datum := layout.data.get((row, line))) and datum.amount is not None
        ]
        for row in layout.rows
    )
    found = [amounts == sorted(amounts) for amounts in rows if len(amounts) == 3]
    return bool(found) and sum(found) >= _MOSTLY * len(found)
