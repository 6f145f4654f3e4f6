"""One value that is higher or lower than another."""

import dataclasses
from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from tatagen.facts.fact import Fact, Shape, excess, has_direction, overlap, sign_of
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation, amount_of


class Comparison(Fact):
    """It comes to the first value less the second."""

    relation, shape = "comparison", Shape.VERSUS
    cues = {"more": 1, "less": -1, "equal": 0}
    steps = {1: ("higher", "than"), -1: ("lower", "than"), 0: ("equal", "to")}
    gloss = {
        1: "{first} is higher than {second}",
        -1: "{first} is lower than {second}",
        0: "{first} equals {second}",
    }

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        """The top two, and the top one beside an overall rate."""
        top, runner_up = series.ranked[:2]
        # Beside a group, a survey's figure would read as that group's in another year.
        are_peers = len({value.heading(series.axis).year is None for value in (top, runner_up)}) == 1
        total, least = series.total, min(map(amount_of, series.exact))
        is_rate = total and least < amount_of(total) < amount_of(top)
        for other in filter(None, (are_peers and runner_up, is_rate and total)):
            if fact := cls.between(series, top, other):  # type: ignore[arg-type]
                yield fact

    @classmethod
    def between(cls, series: Series, one: Observation, other: Observation) -> Self | None:
        """The higher is first. A sum is not compared with its parts."""
        if series.is_timed or not series.is_distinct or (other is series.total and series.is_summed):
            return None
        if overlap(one, other):
            return None
        first, second = (other, one) if amount_of(other) > amount_of(one) else (one, other)
        return cls((first,), (second,), series, sign_of(excess(first, second)))

    def derive(self) -> Decimal | None:
        return excess(self.first[0], self.second[0])

    def test(self) -> bool | None:
        return has_direction(self)

    def corrected(self) -> Fact:
        return dataclasses.replace(self, direction=sign_of(self.derive()))
