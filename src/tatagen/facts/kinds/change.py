"""A rise or a fall from one value to a later one."""

import dataclasses
from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from tatagen.facts.fact import Fact, Shape, excess, has_direction, overlap, sign_of
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation


class Change(Fact):
    """The first value comes before the second, and it comes to the second less the first."""

    relation, claim, shape = "change", "trend", Shape.OVER_TIME
    cues = {"rise": 1, "fall": -1, "same": 0}
    steps = {1: ("rose", "to"), -1: ("fell", "to"), 0: ("unchanged", "to")}
    gloss = {1: "{first} rose to {second}", -1: "{first} fell to {second}", 0: "{first} is as {second}"}

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        """From the first time to the last, and over the last step."""
        *earlier, latest = series.exact
        for start in dict.fromkeys((earlier[0], earlier[-1])):
            if fact := cls.between(series, start, latest):
                yield fact

    @classmethod
    def between(cls, series: Series, one: Observation, other: Observation) -> Self | None:
        if not (series.is_timed and series.is_distinct) or other is series.total or overlap(one, other):
            return None
        return cls((one,), (other,), series, sign_of(excess(other, one)))

    def derive(self) -> Decimal | None:
        return excess(self.second[0], self.first[0])

    def test(self) -> bool | None:
        return False if self.direction and self._is_backwards() else has_direction(self)

    def corrected(self) -> Fact:
        first, second = self.sides[:: -1 if self._is_backwards() else 1]
        return dataclasses.replace(
            self, first=first, second=second, direction=sign_of(excess(second[0], first[0]))
        )

    def _is_backwards(self) -> bool:
        (start,), (end,) = self.first, self.second
        if self.series and self.series.is_timed and self.series.total not in (start, end):
            return self.series.places[start] > self.series.places[end]
        return bool(start.year and end.year and start.year > end.year)
