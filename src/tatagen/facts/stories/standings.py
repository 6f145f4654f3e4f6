"""The story of some peers at one time: their total, who leads, by how far, and who trails."""

import dataclasses
import itertools

from tatagen.facts.fact import MOST_TIES, Fact, overlap
from tatagen.facts.kinds.comparison import Comparison
from tatagen.facts.kinds.ranking import Extremes, Highest, Leaders, Lowest, Range
from tatagen.facts.kinds.share import Concentration, Share
from tatagen.facts.kinds.sized import Margin, Outlier
from tatagen.facts.kinds.value import Level
from tatagen.facts.rankable import is_a_peer, is_nested, is_the_odd_one
from tatagen.facts.stories.points import FAIR, LEAD, STRONG, WEAK, StoryPoint, first, point
from tatagen.tables.meaning.series import Series, are_commensurable
from tatagen.tables.meaning.totals import is_plain_total
from tatagen.tables.observations import ROWS, Observation, amount_of
from tatagen.tables.reading import Reading

_FEW = 4


def standing(reading: Reading, series: Series) -> list[StoryPoint]:
    total = series.total or _overall(reading, series)
    is_telling = total is not None and not (total.is_percent and 99 <= (total.amount or 0) <= 101)
    overall = Level((total,), series=series) if total and is_telling else None
    spread = first(Range.find(series))
    is_a_mean = total and amount_of(series.ranked[-1]) <= amount_of(total) <= amount_of(series.ranked[0])
    if overall and is_a_mean and not series.is_summed and spread and _is_plain(reading, spread):
        return point(LEAD, overall, spread)
    if overall and is_nested(series):
        return point(LEAD, overall) + point(WEAK, *leaders(reading, series))
    lead = leaders(reading, series)
    points = point(LEAD, overall) + point(STRONG + 0.1 if overall else LEAD, *lead)
    if not lead[0].is_ranking:
        return points
    told = {value for fact in lead for value in fact.values}
    parts = first(Concentration.find(series), Share.find(series))
    outlier, last = first(Outlier.find(series)), first(Lowest.find(series))
    points += point(STRONG, parts) if parts and told.issuperset(parts.first) else []
    points += (
        point(FAIR + 0.1, outlier)
        if outlier and told.issuperset(outlier.values) and not series.values[0].is_percent
        else []
    )
    is_new = last and told.isdisjoint(last.first) and len(last.first) < 3 and _is_plain(reading, last)
    return points + (point(FAIR, last) if is_new else [])


def leaders(reading: Reading, series: Series) -> tuple[Fact, ...]:
    """The best that can be said of the top of a series. "Other" neither leads nor follows."""
    named = [value for value in series.ranked[: 3 * _FEW] if is_a_peer(reading, series, value)]
    if len(named) < 2 and any(is_the_odd_one(reading, series, value) for value in series.ranked[:_FEW]):
        return tuple(Level((value,), series=series) for value in series.exact[:2])
    named = named if len(named) > 1 else series.ranked
    if named[0] is series.ranked[0] and len(series.values) > 2 and not is_nested(series):
        if fact := first(Leaders.find(series)):
            followers = tuple(itertools.takewhile(named.__contains__, fact.second))
            if followers:
                return (dataclasses.replace(fact, second=followers),)
        for fact in filter(
            None, map(first, (Extremes.find(series), Highest.find(series), Range.find(series)))
        ):
            if _is_plain(reading, fact):
                return (fact,)
    # Which is the higher of two would say little of so many, and nothing if one holds the other.
    if len(series.values) > _FEW or is_nested(series):
        named = [*(one for one in series.values if one.bound == ">"), *named]
        return Level((named[0],), series=series), Level((named[1],), series=series)
    if len(named) > 2 and amount_of(named[0]) == amount_of(named[-1]):
        return tuple(Level((value,), series=series) for value in named)
    return pair(series, named[0], named[-1])


def pair(series: Series, one: Observation, other: Observation) -> tuple[Fact, ...]:
    """Two peers compared, or side by side if their intervals overlap."""
    if series.is_distinct and not overlap(one, other):
        margin = Margin.between(series, one, other) if one.is_percent else None
        if fact := margin or Comparison.between(series, one, other):
            return (fact,)
    return Level((one,), series=series), Level((other,), series=series)


def _overall(reading: Reading, series: Series) -> Observation | None:
    """The rate for everyone, in a table whose sections each divide the same people."""
    rows, value = reading.headings[ROWS], series.values[0]
    section = value.row_heading.section
    if series.axis != ROWS or not reading.words.found("dimensions", section) or series.level != 1:
        return None
    totals = [line for line, row in rows.items() if row.is_total and not row.section and is_plain_total(row)]
    total = reading.at.get((totals[0], value.column)) if len(totals) == 1 else None
    return (
        total
        if total and total.amount is not None and not total.bound and are_commensurable(total, value)
        else None
    )


def _is_plain(reading: Reading, fact: Fact) -> bool:
    """Whether a fact names few values, and none that is only the remainder."""
    are_unnamed = isinstance(fact, Range) and len(fact.values) > MOST_TIES
    return are_unnamed or not fact.series or all(is_a_peer(reading, fact.series, one) for one in fact.values)
