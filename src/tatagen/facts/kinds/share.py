"""A part's share of its total."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from tatagen.facts.fact import Fact, Shape, Worked, sum_of
from tatagen.language.numbers import Number
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation, amount_of

_MOST_TOGETHER = 3
# In percentage points.
_ROUNDED = Decimal("0.5")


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


class Concentration(Fact):
    """The few highest parts together are a percentage of their whole."""

    relation, shape, derives_percent, has_ties = "concentration", Shape.DERIVED, True, False
    steps = {0: ("together", "")}
    gloss = {0: "{first} together are {number} of the whole"}

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        """The top two or three, if they are over half of the whole and under half of its parts."""
        values = series.ranked
        if series.is_timed or not (series.is_whole and series.is_distinct and _is_divided(series)):
            return
        for count in range(min(_MOST_TOGETHER, (len(values) - 1) // 2), 1, -1):
            fact = cls(tuple(values[:count]), (), series)
            if amount_of(values[count - 1]) > amount_of(values[count]) and 50 < (fact.derive() or 0) < 99:
                yield fact
                return

    def derive(self) -> Decimal | None:
        part, total = sum_of(self.first), self.series and self.series.total
        if self.first[0].is_percent or part is None:
            return part
        return 100 * part / whole if total and (whole := sum_of([total])) else None

    @property
    def worked(self) -> tuple[Worked, ...]:
        return (*super().worked, Worked(Decimal(len(self.first)), "count"))

    @property
    def spoken(self) -> tuple[Observation, ...]:
        return ()


def _is_divided(series: Series) -> bool:
    """Whether a series' parts make a whole: their total, or 100%."""
    if not series.values[0].is_percent:
        return series.is_summed
    return (
        amount_of(series.ranked[-1]) >= 0
        and abs(sum(map(amount_of, series.values), Decimal(-100))) <= _ROUNDED
    )
