"""How a series runs between two times: steadily, up and down, or past another."""

import dataclasses
import itertools
from decimal import Decimal

from tatagen.facts.fact import Fact, excess, sign_of, size_of
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.comparison import Comparison
from tatagen.tables.observations import Observation

# As parts of the movement in a steady change's own direction: setbacks that pass, and those that refute it.
_SMALL, _LARGE = Decimal("0.1"), Decimal("0.3")


class Course(Change):
    """A claim about every step from the first value to the second."""

    cues, steps = {}, {}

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

    relation = "steady change"
    gloss = {1: "{first} rose at each step to {second}", -1: "{first} fell at each step to {second}"}

    def test(self) -> bool | None:
        sizes = [size * self.direction for *_, size in self.moves]
        if not sizes or not self.is_rough:
            return min(sizes) > 0 if sizes else None
        forward, back = sum(size for size in sizes if size > 0), -sum(size for size in sizes if size < 0)
        if forward and back <= _SMALL * forward:
            return True
        return False if back >= _LARGE * forward else None


class Fluctuation(Course):
    relation, cues = "fluctuation", {"fluctuate": 0}
    gloss = {0: "{first} went up and down to {second}"}

    def test(self) -> bool | None:
        ways = [way for way, _ in itertools.groupby(sign_of(size) for *_, size in self.moves if size)]
        return len(ways) > 2 or (None if len(ways) == 2 or len(self.moves) < 2 else False)


class Overtaking(Fact):
    """The first side's earlier value is no higher than the second's, and its later one is higher."""

    relation, claim = "overtaking", "comparison"
    gloss = {0: "{first} passed {second}"}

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

    relation, claim, is_ranking = "largest change", "extreme", False
    gloss = {1: "{first} to {second} is the largest rise", -1: "{first} to {second} is the largest fall"}

    def derive(self) -> Decimal | None:
        return excess(self.second[0], self.first[0])

    def test(self) -> bool | None:
        own = _sizes(self.direction, self.first[0], self.second[0])
        others = [_sizes(self.direction, *pair) for pair in self.rivals]
        if len(others) < 2:
            return None
        return any(0 < size >= max(rest) for size, rest in zip(own, zip(*others, strict=True), strict=True))

    def corrected(self) -> Fact:
        one, two = max(self.rivals, key=lambda pair: _sizes(self.direction, *pair))
        return dataclasses.replace(self, first=(one,), second=(two,))


def _sizes(direction: int, one: Observation, two: Observation) -> tuple[Decimal, Decimal]:
    """How far a value moves in a direction, and what part that is of its start."""
    size, start = (excess(two, one) or Decimal(0)) * direction, size_of(one)
    return size, size / abs(start) if start else Decimal(0)
