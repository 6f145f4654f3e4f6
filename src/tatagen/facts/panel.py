"""Peers that each have a series of their own, as districts have their years."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence

from tatagen.tables.meaning.outlook import Standing
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, Observation
from tatagen.tables.reading import Reading

Pair = tuple[Observation, Observation]
# The part of the fullest time's values that a time needs, to stand for the latest.
_FULL_ENOUGH, _MOST_TIMES = 0.8, 12


@dataclasses.dataclass(frozen=True, eq=False)
class Panel:
    """Some `peers`, with the `series` that crosses each of them, and the `total` that crosses their total."""

    peers: Series
    series: Mapping[Observation, Series]
    total: Series | None

    @property
    def is_timed(self) -> bool:
        return self.series[self.peers.values[0]].is_timed

    @functools.cached_property
    def pairs(self) -> list[Pair]:
        """For each peer, its value at the first time or label that all share, and then its own.

        Without such a label there are none.
        """
        first, own = self.series[self.peers.values[0]], self.peers.values[0]
        earlier = first.values[: first.places[own]] if first.is_timed else first.values
        labels = (first.label_of(value) for value in earlier if value is not own)
        shared = (one for one in labels if all(one in series.labelled for series in self.series.values()))
        if (label := next(shared, None)) is None:
            return []
        pairs = [(series.labelled[label], value) for value, series in self.series.items()]
        return [] if any(value.bound for pair in pairs for value in pair) else pairs

    @functools.cached_property
    def total_pair(self) -> Pair | None:
        """The same two values of the total."""
        if not (self.pairs and self.total and self.peers.total):
            return None
        start = self.total.labelled.get(self.series[self.pairs[0][1]].label_of(self.pairs[0][0]))
        return (start, self.peers.total) if start else None

    def side_by_side(self, one: Observation, other: Observation) -> list[Pair]:
        """Two peers' values at each time up to their own, or nothing unless they have the same times."""
        first, second = (self.series[value] for value in (one, other))
        if list(first.labelled) != list(second.labelled):
            return []
        return list(zip(first.values, second.values, strict=True))[: first.places[one] + 1]


def crossing(reading: Reading, series: Series, value: Observation) -> Iterator[Series]:
    """The other series that have a value among their parts, those over time first."""
    found = (one for axis in AXES for one in reading.series_through(value, axis))
    others = [
        one
        for one in found
        if (one.axis != series.axis or (one.level != series.level and None not in (one.level, series.level)))
        and value in one.places
        and one.is_distinct
        and len(one.exact) > 1
        and reading.is_sure(one)
    ]
    return iter(sorted(others, key=lambda one: (not one.is_timed, one.level is None)))


def panel_of(reading: Reading, peers: Series) -> Panel | None:
    """The panel of some peers, if each has a series of the same sort."""
    first = next(crossing(reading, peers, peers.values[0]), None)
    # What most of an excerpt's rows do says nothing of its file.
    if peers.is_timed or not (peers.is_distinct and first) or reading.layout.excerpt:
        return None

    def own(value: Observation) -> Series | None:
        found = crossing(reading, peers, value)
        return next((one for one in found if (one.axis, one.level) == (first.axis, first.level)), None)

    found = {value: series for value in peers.values if (series := own(value))}
    return (
        Panel(peers, found, own(peers.total) if peers.total else None)
        if len(found) == len(peers.values)
        else None
    )


def _peers_of(reading: Reading, series: Series, value: Observation) -> Series | None:
    """The peers of one value of a series, or its parts if it is a total."""
    found = [
        one
        for axis in AXES
        for one in reading.series_through(value, axis)
        if not one.is_timed
        and one is not series
        and reading.is_sure(one)
        and one.level is not None
        and len(one.exact) > 1
    ]
    return max(found, key=lambda one: (one.total is value, one.is_whole, len(one.values)), default=None)


def panel_around(reading: Reading, series: Series) -> Panel | None:
    """The panel that a series is in, at its last observed time for which most of its peers have a value."""
    values = observed(reading, series)[0] if series.is_timed else series.values
    found = [one for value in values[-_MOST_TIMES:] if (one := _peers_of(reading, series, value))]
    most = max((len(one.values) for one in found), default=0)
    peers = next((one for one in reversed(found) if len(one.values) >= _FULL_ENOUGH * most), None)
    return panel_of(reading, peers) if peers else None


def observed(reading: Reading, series: Series) -> tuple[Sequence[Observation], Sequence[Observation]]:
    """A series' values up to the last that was observed, and those after it. The first has two or more."""
    values = series.exact
    tail = itertools.takewhile(lambda one: reading.outlook.of(one) is not Standing.OBSERVED, reversed(values))
    count = len(values) - len(list(tail))
    # One star more often marks a remark than an estimate.
    is_remark = count == len(values) - 1 and reading.outlook.of(values[-1]) is Standing.STARRED
    return (values, ()) if count < 2 or is_remark else (values[:count], values[count:])
