"""A change or a comparison, with its size."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from tatagen.facts.fact import Fact, Worked, overlap
from tatagen.facts.kinds.arithmetic import PercentChange, Ratio
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.comparison import Comparison
from tatagen.language.label_words import label_words
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation, amount_of

# The part of a percentage change that may be due to the rounding of its cells.
_MOST_DOUBT = Decimal("0.2")
# Beyond these, a percentage tells a reader less than the two values do.
_LEAST_PERCENT, _MOST_PERCENT = Decimal("0.05"), 999
_FEWEST_PEERS, _FAR_AHEAD = 4, 2


class Growth(Change):
    """A change, in points if its values are percentages, and otherwise in percent."""

    relation, cues = "growth", {}
    steps = {1: ("grew", "to"), -1: ("shrank", "to")}

    @classmethod
    def between(cls, series: Series, one: Observation, other: Observation) -> Self | None:
        fact = super().between(series, one, other)
        return fact if fact and fact.direction and fact.worked else None

    @property
    def worked(self) -> tuple[Worked, ...]:
        return size_of_change(self.first[0], self.second[0])

    def simpler(self) -> tuple[Fact, ...]:
        return (Change(self.first, self.second, self.series, self.direction),)


class Margin(Comparison):
    """A comparison, with the difference."""

    relation, cues = "margin", {}
    steps = {1: ("exceeds", "over")}

    @classmethod
    def between(cls, series: Series, one: Observation, other: Observation) -> Self | None:
        fact = super().between(series, one, other)
        return fact if fact and fact.direction and ":" not in one.written else None

    @property
    def worked(self) -> tuple[Worked, ...]:
        return (Worked(self.derive() or Decimal(0), "difference"),)

    def simpler(self) -> tuple[Fact, ...]:
        return (Comparison(self.first, self.second, self.series, self.direction),)


class Outlier(Ratio):
    """The highest value is so many times the next."""

    relation, is_worded = "outlier", True
    steps = {0: ("outlier", "over")}

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        if (
            series.is_timed
            or not (series.is_whole and series.is_distinct)
            or len(series.exact) < _FEWEST_PEERS
        ):
            return
        top, following = series.ranked[:2]
        fact = cls((top,), (following,), series)
        ratio = fact.derive() if has_a_zero(top) and amount_of(series.ranked[-1]) >= 0 else None
        if (
            ratio
            and ratio >= _FAR_AHEAD
            and fact.slack() < _MOST_DOUBT * ratio
            and not overlap(top, following)
        ):
            yield fact

    @property
    def spoken(self) -> tuple[Observation, ...]:
        return ()


def size_of_change(start: Observation, end: Observation) -> tuple[Worked, ...]:
    """The size that a text gives for a change, if there is one to give."""
    difference = abs(Change((start,), (end,)).derive() or Decimal(0))
    if start.is_percent:
        return (Worked(difference, "difference"),)
    change = PercentChange((end,), (start,))
    percent = change.derive() if amount_of(start) > 0 < amount_of(end) and has_a_zero(start) else None
    is_telling = (
        percent and _LEAST_PERCENT <= percent <= _MOST_PERCENT and change.slack() < _MOST_DOUBT * percent
    )
    return (Worked(percent, "percent"),) if percent and is_telling else ()


def has_a_zero(value: Observation) -> bool:
    """Whether twice a value is twice as much, which is not so of a temperature, a rank or a time of day."""
    said = f"{value.measure.name} {value.measure.unit}"
    return not (label_words().found("arbitrary", said) or "°" in said or ":" in value.written)
