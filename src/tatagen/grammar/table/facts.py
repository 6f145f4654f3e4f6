"""What can truly be said about a table. A fact is built only if its relation holds for its cells."""

import dataclasses
import enum
import heapq
from collections.abc import Iterator

from tatagen.grammar.table.outline import path
from tatagen.grammar.table.series import Reading, Series, amount_of, bound_of, has_digit, heading_of
from tatagen.tables.headings import Position
from tatagen.tables.values import COLUMNS, ROWS, Value

MOST_TIES = 4
_LONGEST_QUOTED_CELL = 30


class Relation(enum.StrEnum):
    """What a fact says, and what its `first` and `second` values are."""

    VALUE = "value"  # one value
    HIGHEST = "highest"  # all that tie for highest
    LOWEST = "lowest"  # all that tie for lowest
    EXTREMES = "extremes"  # the highest, and the lowest
    RANGE = "range"  # the lowest, and the highest
    COMPARISON = "comparison"  # one value, and one that is no higher
    CHANGE = "change"  # one value, and a later one
    SHARE = "share"  # a part, and the total that the parts add up to


RANKINGS = (Relation.HIGHEST, Relation.LOWEST, Relation.EXTREMES, Relation.RANGE)


@dataclasses.dataclass(frozen=True, eq=False, slots=True)
class Fact:
    """A relation between values. All but a lone value come from a series.

    A minor fact is one value of a series, with nothing to set it apart, a total of 100%, or a band again.
    """

    relation: Relation
    first: tuple[Value, ...]
    second: tuple[Value, ...] = ()
    series: Series | None = None
    is_minor: bool = False

    @property
    def cells(self) -> tuple[Position, ...]:
        """Each value's (row, column) in the table's grid."""
        return tuple((value.row, value.column) for value in (*self.first, *self.second))


def find_facts(reading: Reading) -> list[Fact]:
    """A few facts for each series and one for each value, so their number is linear in the table's size."""
    facts = [fact for series in reading.series for fact in _facts_of(series)]
    rows, columns = reading.repeated[ROWS], reading.repeated[COLUMNS]
    parts = {(value.row, value.column) for series in reading.series for value in series.values}
    bands: set[str] = set()
    for cell, value in reading.at.items():
        is_named = value.row not in rows and value.column not in columns
        has_label = value.row_heading.labels or value.column_heading.labels or reading.table.title
        if is_named and has_label and (value.amount is not None or _is_band(value)):
            is_minor = (value.is_percent and value.amount == 100) if value.is_total else cell in parts
            if value.amount is None:
                is_minor = str(value.cell) in bands
                bands.add(str(value.cell))
            facts.append(Fact(Relation.VALUE, (value,), is_minor=is_minor))
    return facts or _first_of_each_name(reading)


def _first_of_each_name(reading: Reading) -> list[Fact]:
    """Where every row shares its label with another, a value is still true of one such row."""
    facts: dict[tuple[tuple[str, ...], ...], Fact] = {}
    for value in reading.at.values():
        name = (path(value.row_heading), path(value.column_heading))
        if value.amount is not None and all(name):
            facts.setdefault(name, Fact(Relation.VALUE, (value,), is_minor=True))
    return list(facts.values())


def comparison(series: Series, one: Value, other: Value) -> Fact:
    """Two exact values of a series, the higher first."""
    first, second = (other, one) if amount_of(other) > amount_of(one) else (one, other)
    return Fact(Relation.COMPARISON, (first,), (second,), series)


def _is_band(value: Value) -> bool:
    """As "34% - 45%" is."""
    text = str(value.cell)
    return has_digit(text) and len(text) <= _LONGEST_QUOTED_CELL and not any(map(str.isalpha, text))


def _facts_of(series: Series) -> Iterator[Fact]:
    exact = [value for value in series.values if not bound_of(value)]
    if len(exact) < 2:
        return
    highest, lowest = _ends(series, exact)
    if not heading_of(exact[0], series.axis).labels:
        if series.is_whole and highest and lowest:
            yield Fact(Relation.RANGE, lowest, highest, series)
        return
    # Rows may be records that share a label, but columns that share one cannot be told apart.
    if series.axis == COLUMNS and not series.is_distinct:
        return
    if series.is_whole and len(series.values) > 2:
        yield from _rankings(series, highest, lowest)
    if not series.is_distinct:
        return
    if series.is_timed:
        for earlier in (exact[0], exact[-2])[: len(exact) - 1]:
            yield Fact(Relation.CHANGE, (earlier,), (exact[-1],), series)
        return
    top, runner_up = heapq.nlargest(2, exact, key=amount_of)
    # Beside a group, a survey's figure would read as that group's in another year.
    if len({heading_of(value, series.axis).year is None for value in (top, runner_up)}) == 1:
        yield comparison(series, top, runner_up)
    if not series.total:
        return
    if series.adds_up and not top.is_percent:
        yield Fact(Relation.SHARE, (top,), (series.total,), series)
    elif min(map(amount_of, exact)) < amount_of(series.total) < amount_of(top):
        yield comparison(series, top, series.total)


def _ends(series: Series, exact: list[Value]) -> tuple[tuple[Value, ...], tuple[Value, ...]]:
    """The values that tie at each end. An end is empty if a cell such as "<1" may lie beyond it."""
    high, low = max(map(amount_of, exact)), min(map(amount_of, exact))
    bounds = [(bound_of(value), amount_of(value)) for value in series.values if bound_of(value)]
    has_top = high > low and all(sign == "<" and amount <= high for sign, amount in bounds)
    has_bottom = high > low and all(sign == ">" and amount >= low for sign, amount in bounds)
    return (
        tuple(value for value in exact if has_top and amount_of(value) == high),
        tuple(value for value in exact if has_bottom and amount_of(value) == low),
    )


def _rankings(series: Series, highest: tuple[Value, ...], lowest: tuple[Value, ...]) -> Iterator[Fact]:
    names_top, names_bottom = (0 < len(end) <= MOST_TIES for end in (highest, lowest))
    if names_top:
        yield Fact(Relation.HIGHEST, highest, (), series)
    if names_bottom:
        yield Fact(Relation.LOWEST, lowest, (), series)
    if names_top and names_bottom:
        yield Fact(Relation.EXTREMES, highest, lowest, series)
    # Over time, "from 3 in May to 9 in March" would read as a change. Ends with too many ties go unnamed.
    is_dated = series.is_timed or all(
        heading_of(end[0], series.axis).year for end in (highest, lowest) if end
    )
    is_plain = len(highest) == len(lowest) == 1 and not is_dated
    if is_plain or min(len(highest), len(lowest)) > MOST_TIES:
        yield Fact(Relation.RANGE, lowest, highest, series)
