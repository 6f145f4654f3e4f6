"""A part's share of its total."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from tatagen.facts.fact import Fact, Shape, sum_of
from tatagen.language.numbers import Number
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation, amount_of


class Share(Fact):
    """The first values together are a percentage of the second, such as their total."""

    relation, shape, derives_percent = "share", Shape.DERIVED, True
    cues = {"total": 0}
    steps = {0: ("share", "of")}
    gloss = {0: "{first} is {number} of {second}"}

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        if series.total and (fact := cls.between(series, max(series.exact, key=amount_of), series.total)):
            yield fact

    @classmethod
    def between(cls, series: Series, one: Observation, other: Observation) -> Self | None:
        is_part = other is series.total and series.is_summed and 0 < amount_of(one) < amount_of(other)
        return (
            cls((one,), (other,), series) if is_part and series.is_distinct and not series.is_timed else None
        )

    def derive(self) -> Decimal | None:
        part, total = map(sum_of, self.sides)
        return 100 * part / total if part is not None and total else None

    def test(self) -> bool | None:
        return self.first[0].measure.notation == self.second[0].measure.notation or None

    def accepts(self, number: Number) -> bool | None:
        return super().accepts(number) if number.is_percent else None
