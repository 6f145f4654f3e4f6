"""Where the values of some series stand along one axis of time."""

import calendar
import itertools
from collections.abc import Sequence

from tatagen.language.times import PARTS_OF_A_YEAR, Period
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation

_PARTS_OF_A_YEAR = {"week": 53, **PARTS_OF_A_YEAR}


def places_in_time(group: Sequence[Series]) -> list[list[float]] | None:
    """Each value's place: its real time where that is known, and otherwise its turn in the longest series.

    None if the series have no times in common by which to line them up.
    """
    periods = [[period_of(series, value) for value in series.values] for series in group]
    real = [places for own in periods if (places := _real_places(own))]
    if len(real) == len(group) and len({len(_key(own[0])) == 1 for own in periods}) == 1:
        return real
    longest = max(periods, key=len)
    turns = {period.keys: float(turn) for turn, period in enumerate(longest)}
    if any(period.keys not in turns for own in periods for period in own):
        return None
    return [[turns[period.keys] for period in own] for own in periods]


def period_of(series: Series, value: Observation) -> Period:
    """The time of a value in a series over time."""
    period = series.period_of(value)
    assert period
    return period


def _real_places(periods: Sequence[Period]) -> list[float]:
    """The times by the first reading of their dates that keeps them in order, if any does."""
    for reading in (0, 1):
        places = [_place(period, key) for period in periods if (key := period.keys[reading])]
        if len(places) == len(periods) and all(a < b for a, b in itertools.pairwise(places)):
            return places
    return []


def _place(period: Period, key: Sequence[int]) -> float:
    """In years, or in its own steps for a time such as "Week 3". A span stands at its start."""
    if period.is_day and len(key) >= 3:
        year, month, day, *clock = key
        lengths = [31, 28 + calendar.isleap(year), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
        hours = sum(part / 60**power for power, part in enumerate(clock))
        return year + (sum(lengths[: month - 1]) + day - 1 + hours / 24) / sum(lengths)
    return key[0] + ((key[1] - 1) / _PARTS_OF_A_YEAR[period.part] if period.part else 0)


def _key(period: Period) -> Sequence[int]:
    return period.keys[0] or period.keys[1] or ()
