"""What most of a table's rows or columns do, and the one that does not."""

import collections
from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from tatagen.facts.fact import Fact, Worked, excess, overlap, sign_of
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.comparison import Comparison
from tatagen.facts.kinds.quantified import Quantified
from tatagen.facts.kinds.sized import size_of_change
from tatagen.facts.panel import Panel
from tatagen.tables.observations import Observation

# The part of the cases that makes a pattern.
_MOST = 2 / 3
_MOST_COMPARED = 60


class Pattern(Quantified):
    """So many of its cases hold. Its sides are those of one that does."""

    @classmethod
    def of_cases(cls, panel: Panel, cases: tuple[Fact, ...]) -> Iterator[Self]:
        """The pattern of some cases that all go one way, if most of them hold and none is in doubt."""
        held = [case for case in cases if case.test()]
        if len(held) >= _MOST * len(cases) > 4 / 3 and not any(overlap(*case.values) for case in cases):
            one, counts = held[0], range(len(held), len(held) + 1)
            yield cls(
                one.first,
                one.second,
                one.series,
                one.direction,
                across=panel.peers,
                cases=cases,
                counts=counts,
            )

    @property
    def worked(self) -> tuple[Worked, ...]:
        counts = dict.fromkeys((self.counts.start, len(self.cases)))
        return tuple(Worked(Decimal(count), "count") for count in counts)

    @property
    def spoken(self) -> tuple[Observation, ...]:
        return ()


class Trend(Pattern):
    relation = "trend"
    steps = {1: ("upward", "to"), -1: ("downward", "to")}
    gloss = {1: "it rose in {counts} of {size} cases", -1: "it fell in {counts} of {size} cases"}

    @classmethod
    def find_across(cls, panel: Panel) -> Iterator[Self]:
        for way in (1, -1) if panel.is_timed and panel.peers.is_whole else ():
            cases = (Change((start,), (end,), panel.series[end], way) for start, end in panel.pairs)
            yield from cls.of_cases(panel, tuple(cases))


class Dominance(Pattern):
    """One of two groups is the higher in so many cases."""

    relation = "dominance"
    steps = {1: ("ahead", "of")}
    gloss = {1: "it is higher in {counts} of {size} cases"}

    @classmethod
    def find_across(cls, panel: Panel) -> Iterator[Self]:
        if (
            panel.is_timed
            or not panel.peers.is_whole
            or len(panel.pairs) > _MOST_COMPARED
            or any(len(one.values) > 2 for one in panel.series.values())
        ):
            return
        for way in (1, -1):
            sides = ((pair[::way], panel.series[pair[1]]) for pair in panel.pairs)
            cases = (Comparison((one,), (other,), series, 1) for (one, other), series in sides)
            yield from cls.of_cases(panel, tuple(cases))


class LoneChange(Change):
    """The exception: of all its peers, this one alone goes its way."""

    relation, cues = "exception", {}
    steps = {1: ("exception", "up"), -1: ("exception", "down")}

    @classmethod
    def find(cls, *_: object) -> Iterator[Self]:
        return iter(())

    @classmethod
    def between(cls, *_: object) -> None:
        return None

    @classmethod
    def find_across(cls, panel: Panel) -> Iterator[Self]:
        if not next(Trend.find_across(panel), None):
            return
        ways = {pair: sign_of(excess(pair[1], pair[0])) for pair in panel.pairs}
        counts = collections.Counter(ways.values())
        for (start, end), way in ways.items() if counts.keys() == {1, -1} else ():
            if counts[way] == 1:
                yield cls((start,), (end,), panel.series[end], way, across=panel.peers)

    @property
    def worked(self) -> tuple[Worked, ...]:
        return size_of_change(self.first[0], self.second[0])

    @property
    def spoken(self) -> tuple[Observation, ...]:
        return self.second if self.worked else self.values

    def simpler(self) -> tuple[Fact, ...]:
        return (Change(self.first, self.second, self.series, self.direction),)
