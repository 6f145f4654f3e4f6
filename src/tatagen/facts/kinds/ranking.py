"""The highest and lowest values of a series, alone, together or as a range."""

import dataclasses
import itertools
from collections.abc import Iterator
from decimal import Decimal
from typing import ClassVar, Self

from tatagen.facts.fact import MOST_TIES, Fact, Shape, Worked, overlap
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import COLUMNS, Observation, amount_of

_MOST_FOLLOWERS = 2


class Ranking(Fact):
    """Each side is at one end of its series."""

    ends: ClassVar[tuple[int, ...]]
    """For each side, 1 if it is the highest and -1 if it is the lowest."""
    is_ranking = True

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        is_named = series.values[0].heading(series.axis).labels and len(series.values) > 2
        if (
            is_named
            and _can_be_ranked(series)
            and all(0 < len(series.ends[end]) <= MOST_TIES and stands_out(series, end) for end in cls.ends)
        ):
            yield cls.of(series)

    @classmethod
    def of(cls, series: Series) -> Self:
        first, second, *_ = *(series.ends[end] for end in cls.ends), ()
        return cls(first, second, series)

    def test(self) -> bool | None:
        if not (series := self.series):
            return None
        found = [_is_at_end(side, series, end) for side, end in zip(self.sides, self.ends, strict=True)]
        return False if False in found else all(found) or None

    def corrected(self) -> Fact:
        is_known = self.series and all(self.series.ends[end] for end in self.ends)
        return self.of(self.series) if self.series and is_known else dataclasses.replace(self, stated=None)


class Highest(Ranking):
    relation, claim, shape, ends = "highest", "extreme", Shape.AMONG, (1,)
    cues = {"highest": 0, "ranked": 0}
    steps = {0: ("highest", "")}
    gloss = {0: "{first} is the highest"}


class Lowest(Ranking):
    relation, claim, shape, ends = "lowest", "extreme", Shape.AMONG, (-1,)
    cues = {"lowest": 0}
    steps = {0: ("lowest", "")}
    gloss = {0: "{first} is the lowest"}


class Extremes(Ranking):
    relation, ends = "extremes", (1, -1)
    steps = {0: ("highest", "lowest")}
    gloss = {0: "{first} is the highest, and {second} the lowest"}


class Range(Ranking):
    """The values run from the lowest to the highest. Ends with no labels or too many ties go unnamed."""

    relation, shape, ends = "range", Shape.ENDS, (-1, 1)
    cues = {"range": 0}
    steps = {0: ("range", "to")}
    gloss = {0: "{first} is the lowest, and {second} the highest"}

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        fact = cls.of(series)
        if not (fact.first and fact.second and _can_be_ranked(series)) or overlap(
            fact.first[0], fact.second[0]
        ):
            return
        # Over time, "from 3 in May to 9 in March" would read as a change.
        is_dated = series.is_timed or all(side[0].heading(series.axis).year for side in fact.sides)
        is_plain = len(fact.values) == 2 and not is_dated
        is_sayable = len(series.values) > 2 and (is_plain or min(map(len, fact.sides)) > MOST_TIES)
        if is_sayable or not fact.first[0].heading(series.axis).labels:
            yield fact


class Leaders(Fact):
    """The first value is the highest, and the second side follows it in order."""

    relation, is_ranking, has_ties = "leaders", True, False
    steps = {0: ("leading", "then")}
    gloss = {0: "{first} is the highest, followed by {second}"}

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        """With up to two followers, if those are clear of the rest."""
        if series.is_timed or not series.is_distinct or any(value.bound for value in series.values):
            return
        top = series.ranked[: _MOST_FOLLOWERS + 2]
        sizes = list(map(amount_of, top))
        are_clear = [not overlap(one, two) for one, two in itertools.pairwise(top)]
        for count in range(min(len(top), _MOST_FOLLOWERS + 1), 1, -1):
            is_cut_cleanly = sizes[0] > sizes[1] and sizes[count - 1] not in sizes[count:]
            if is_cut_cleanly and all(are_clear[:count]) and next(Highest.find(series), None):
                yield cls((top[0],), tuple(top[1:count]), series)
                return

    def test(self) -> bool | None:
        return list(self.values) == self.series.ranked[: len(self.values)] if self.series else None

    def simpler(self) -> tuple[Fact, ...]:
        return (Highest(self.first, (), self.series),)


@dataclasses.dataclass(frozen=True, eq=False)
class Placing(Fact):
    """Values take the places from `place` on, counted from the top if its direction is 1, in any order."""

    place: int = 1

    relation, claim, is_worded, has_ties = "placing", "extreme", False, False
    steps = {1: ("ranked", ""), -1: ("trailing", "")}
    gloss = {1: "{first} is number {place} from the top", -1: "{first} is number {place} from the bottom"}

    @property
    def slots(self) -> dict[str, object]:
        return {"place": self.place}

    @property
    def worked(self) -> tuple[Worked, ...]:
        return (Worked(Decimal(self.place), "count"),)

    def test(self) -> bool | None:
        if not self.series or self.series.has_rival or any(value.bound for value in self.series.values):
            return None
        expected = self._ranked()[self.place - 1 :][: len(self.first)]
        return sorted(map(amount_of, expected)) == sorted(map(amount_of, self.first))

    def corrected(self) -> Fact:
        expected = self._ranked()[self.place - 1 :][: len(self.first)]
        return dataclasses.replace(self, first=tuple(expected) or self.first)

    def _ranked(self) -> list[Observation]:
        return sorted(self.series.values if self.series else (), key=amount_of, reverse=self.direction > 0)


def stands_out(series: Series, end: int) -> bool:
    """Whether the values at one end of a series are clear of the intervals of all the rest."""
    own = series.ends[end]
    return not any(overlap(own[0], value) for value in series.exact if value not in own)


def _can_be_ranked(series: Series) -> bool:
    """Whether a series is whole and varies. Rows may be records that share a label, but columns may not."""
    is_distinct = series.is_distinct or series.axis != COLUMNS or not series.values[0].column_heading.labels
    return series.is_whole and is_distinct and len(set(map(amount_of, series.exact))) > 1


def _is_at_end(side: tuple[Observation, ...], series: Series, end: int) -> bool | None:
    """Whether values tie at an end. None if they only lead the rest, or a bound may lie beyond them."""
    if set(side) <= set(series.ends[end]):
        return None if series.has_rival else True
    if series.total in side:
        return False
    last = min(end * amount_of(value) for value in side)
    is_beaten = any(end * amount_of(value) > last and value not in side for value in series.exact)
    return False if is_beaten and not any(value.bound for value in side) else None
