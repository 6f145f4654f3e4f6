"""A part's share of its total."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from tatagen.facts.fact import Fact, Shape, size_of
from tatagen.language.numbers import Number
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, Observation, amount_of


class Share(Fact):
    """The first value is a percentage of the second, which is a total of counts or amounts."""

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
        part, total = (size_of(value) for value in self.values)
        return 100 * part / total if part is not None and total else None

    def test(self) -> bool | None:
        part, total = self.values
        is_total = any(total.heading(axis).is_total > part.heading(axis).is_total for axis in AXES)
        return (is_total and not part.is_percent) or None

    def accepts(self, number: Number) -> bool | None:
        return super().accepts(number) if number.is_percent else None
