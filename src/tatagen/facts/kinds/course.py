"""How a series runs between two times: steadily, up and down, or past another."""

import dataclasses
import heapq
import itertools
from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from tatagen.facts.fact import Fact, excess, overlap, sign_of, size_of
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.comparison import Comparison
from tatagen.facts.kinds.ranking import Highest, Lowest
from tatagen.facts.panel import Panel
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation

# As parts of the movement in a steady change's own direction: setbacks that pass, and those that refute it.
_SMALL, _LARGE = Decimal("0.1"), Decimal("0.3")
_FEWEST_STEADY = 4
# How many times the next largest step the largest must be.
_OUTSTANDING = Decimal("1.5")


class Course(Change):
    """A claim about every step from the first value to the second."""

    cues, steps = {}, {}

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        return iter(())

    @classmethod
    def between(cls, *_: object) -> None:
        return None

    @property
    def moves(self) -> list[tuple[Observation, Observation, Decimal]]:
        """Each step's two values, and its size."""
        if not self.series:
            return []
        start, end = (self.series.places[side[0]] for side in self.sides)
        pairs = itertools.pairwise(self.series.values[start : end + 1])
        return [(one, two, size) for one, two in pairs if (size := excess(two, one)) is not None]

    def corrected(self) -> Fact:
        """The step that most goes against it."""
        if not self.moves or not self.direction:
            return Change(self.first, self.second, self.series).corrected()
        one, two, size = min(self.moves, key=lambda move: move[2] * self.direction)
        return Change((one,), (two,), self.series, sign_of(size))


class SteadyChange(Course):
    """It `is_rough` for "steadily", which allows small setbacks, and not for "every year"."""

    relation = "steady"
    steps = {1: ("climbed", "to"), -1: ("slid", "to")}
    gloss = {1: "{first} rose at each step to {second}", -1: "{first} fell at each step to {second}"}

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        values = series.values
        if len(values) >= _FEWEST_STEADY and (whole := Change.between(series, values[0], values[-1])):
            yield from [cls(whole.first, whole.second, series, whole.direction)] * abs(whole.direction)

    def test(self) -> bool | None:
        sizes = [size * self.direction for *_, size in self.moves]
        if not sizes or not self.is_rough:
            return min(sizes) > 0 if sizes else None
        forward, back = sum(size for size in sizes if size > 0), -sum(size for size in sizes if size < 0)
        if forward and back <= _SMALL * forward:
            return True
        return False if back >= _LARGE * forward else None


class Turn(Fact):
    """The first value is the peak, or the trough, between the two of the second side."""

    relation, has_ties = "turn", False
    steps = {1: ("peaked", "between"), -1: ("bottomed", "between")}
    gloss = {1: "{first} is the peak between {second}", -1: "{first} is the trough between {second}"}

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        yield from cls.within(series, series.exact[0], series.exact[-1])

    @classmethod
    def within(cls, series: Series, start: Observation, end: Observation) -> Iterator[Self]:
        """The turns of a series that lie between two of its values."""
        for kind, way in ((Highest, 1), (Lowest, -1)) if series.is_timed and series.is_distinct else ():
            if (fact := next(kind.find(series), None)) and len(fact.first) == 1:
                turn = cls(fact.first, (start, end), series, way)
                yield from [turn] * bool(turn.test())

    def derive(self) -> Decimal | None:
        """By how much it goes beyond the nearer of its ends."""
        return min(abs(excess(self.first[0], end) or Decimal(0)) for end in self.second)

    def test(self) -> bool | None:
        if not (series := self.series):
            return None
        start, turn, end = (series.places[value] for value in (self.second[0], *self.first, self.second[1]))
        return start < turn < end and self.first[0] in series.ends[self.direction]

    def simpler(self) -> tuple[Fact, ...]:
        start, end = self.second
        return (
            Change((start,), self.first, self.series, self.direction),
            Change(self.first, (end,), self.series, -self.direction),
        )


class Fluctuation(Course):
    relation, cues, is_worded = "fluctuation", {"fluctuate": 0}, False
    steps = {0: ("varied", "to")}
    gloss = {0: "{first} went up and down to {second}"}

    def test(self) -> bool | None:
        ways = [way for way, _ in itertools.groupby(sign_of(size) for *_, size in self.moves if size)]
        return len(ways) > 2 or (None if len(ways) == 2 or len(self.moves) < 2 else False)


class Overtaking(Fact):
    """The first side's earlier value is no higher than the second's, and its later one is higher."""

    relation, claim, has_ties = "overtaking", "comparison", False
    steps = {0: ("overtook", "against")}
    gloss = {0: "{first} passed {second}"}

    @classmethod
    def find_across(cls, panel: Panel) -> Iterator[Self]:
        """The one step at which the latest leader passed its runner-up, if the lead changed only once."""
        top = panel.peers.ranked[:2]
        if not panel.is_timed or not (both := panel.side_by_side(*top)):
            return
        ahead = [sign_of(excess(*pair)) for pair in both]
        if (
            len(runs := [len(list(run)) for _, run in itertools.groupby(ahead)]) == 2
            and ahead[0] < 0 < ahead[-1]
        ):
            before, after = both[runs[0] - 1 : runs[0] + 1]
            first, second = zip(before, after, strict=True)
            series = panel.series[top[0]]
            # Across a gap, the table cannot say when it happened.
            if not overlap(*before) and not overlap(*after) and _are_next(series, *first):
                yield cls(first, second, series, across=panel.peers)

    @property
    def spoken(self) -> tuple[Observation, ...]:
        return ()

    def derive(self) -> Decimal | None:
        return excess(self.first[1], self.second[1])

    def test(self) -> bool | None:
        before, after = excess(self.first[0], self.second[0]), self.derive()
        return None if before is None or after is None else before <= 0 < after

    def corrected(self) -> Fact:
        at = int(sign_of(self.derive()) <= 0)
        return Comparison(self.first[at : at + 1], self.second[at : at + 1]).corrected()


@dataclasses.dataclass(frozen=True, eq=False)
class GreaterChange(Fact):
    """The first side's two values move further in its direction than the second's.

    They must in proportion if it `is_relative`, and otherwise it is open where size and proportion disagree.
    """

    is_relative: bool = False

    relation, claim = "greater change", "comparison"
    gloss = {1: "{first} is a larger rise than {second}", -1: "{first} is a larger fall than {second}"}

    def derive(self) -> Decimal | None:
        return excess(self.first[1], self.first[0])

    def test(self) -> bool | None:
        own, other = (_sizes(self.direction, *side) for side in self.sides)
        found = {one > two for one, two in list(zip(own, other, strict=True))[self.is_relative :]}
        return found.pop() if len(found) == 1 else None

    def corrected(self) -> Fact:
        return dataclasses.replace(self, first=self.second, second=self.first)


@dataclasses.dataclass(frozen=True, eq=False)
class LargestChange(Fact):
    """No rival pair changes more in its direction, either in size or in proportion."""

    rivals: tuple[tuple[Observation, Observation], ...] = ()

    relation, claim = "leap", "extreme"
    steps = {1: ("jumped", "to"), -1: ("plunged", "to")}
    gloss = {1: "{first} to {second} is the largest rise", -1: "{first} to {second} is the largest fall"}

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        """The step that is far larger than any other, between times that are evenly spaced."""
        if (
            len(series.values) < _FEWEST_STEADY
            or not is_regular(series)
            or len(series.exact) < len(series.values)
        ):
            return
        pairs = tuple(itertools.pairwise(series.values))
        top, following = heapq.nlargest(2, pairs, key=_length)
        change = Change.between(series, *top)
        if change and change.direction and _length(top) > _OUTSTANDING * _length(following):
            yield cls(change.first, change.second, series, change.direction, rivals=pairs)

    @classmethod
    def find_across(cls, panel: Panel) -> Iterator[Self]:
        """The largest of several rises, and of several falls."""
        pairs = tuple(panel.pairs) if panel.is_timed and panel.peers.is_whole else ()
        for way in (1, -1) if len(pairs) > 2 else ():
            top, following = heapq.nlargest(2, pairs, key=lambda pair, way=way: _sizes(way, *pair)[0])  # type: ignore[misc]
            if _sizes(way, *top)[0] > _sizes(way, *following)[0] > 0 and not overlap(*top):
                yield cls(top[:1], top[1:], panel.series[top[1]], way, across=panel.peers, rivals=pairs)

    def derive(self) -> Decimal | None:
        return excess(self.second[0], self.first[0])

    def simpler(self) -> tuple[Fact, ...]:
        return (Change(self.first, self.second, self.series, self.direction),)

    def test(self) -> bool | None:
        own = _sizes(self.direction, self.first[0], self.second[0])
        others = [_sizes(self.direction, *pair) for pair in self.rivals]
        if len(others) < 2:
            return None
        return any(0 < size >= max(rest) for size, rest in zip(own, zip(*others, strict=True), strict=True))

    def corrected(self) -> Fact:
        one, two = max(self.rivals, key=lambda pair: _sizes(self.direction, *pair))
        return dataclasses.replace(self, first=(one,), second=(two,))


def is_regular(series: Series) -> bool:
    """Whether a series is over time, with no gap wider than its others."""
    periods = [series.period_of(value) for value in series.values] if series.is_timed else []
    places = [place for period in periods if period and (place := period.place) is not None]
    return (
        len(places) == len(periods) > 1 and len({two - one for one, two in itertools.pairwise(places)}) == 1
    )


def _are_next(series: Series, one: Observation, other: Observation) -> bool:
    start, end = (period.place if (period := series.period_of(value)) else None for value in (one, other))
    return start is not None and end == start + 1


def _length(pair: tuple[Observation, Observation]) -> Decimal:
    return abs(excess(*pair) or Decimal(0))


def _sizes(direction: int, one: Observation, two: Observation) -> tuple[Decimal, Decimal]:
    """How far a value moves in a direction, and what part that is of its start."""
    size, start = (excess(two, one) or Decimal(0)) * direction, size_of(one)
    return size, size / abs(start) if start else Decimal(0)
