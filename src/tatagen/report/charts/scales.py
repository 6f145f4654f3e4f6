"""From amounts to places in a chart. Amounts stay exact, since a float cannot hold every cell."""

import math
from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

from tatagen.tables.observations import Interval, Observation, amount_of

_MOST_STEPS = 5


class LinearScale(NamedTuple):
    """Puts `low` at `start` and `high` at `end`."""

    low: Decimal
    high: Decimal
    start: float
    end: float

    def __call__(self, amount: Decimal) -> float:
        share = (amount - self.low) / (self.high - self.low) if self.high > self.low else 0
        return self.start + float(share) * (self.end - self.start)


def interval_of(value: Observation) -> Interval | None:
    """A value's interval, if it has one that holds it."""
    if value.interval and min(value.interval) <= amount_of(value) <= max(value.interval):
        return min(value.interval), max(value.interval)
    return None


def extent_of(values: Collection[Observation]) -> Interval:
    """The least and the most that some values and their intervals reach."""
    amounts = [end for value in values for end in interval_of(value) or (amount_of(value),)]
    return min(amounts), max(amounts)


def ticks_over(low: Decimal, high: Decimal) -> list[Decimal]:
    """A few round amounts that take in a range, and zero too if it is near."""
    if 0 <= 2 * low <= high or low == high:
        low = min(low, Decimal(0))
    if low <= 2 * high <= 0:
        high = Decimal(0)
    span = high - low or Decimal(1)
    steps = (Decimal(size).scaleb(span.adjusted() - 1) for size in (2, 5, 10, 20))
    step = next(step for step in steps if span <= _MOST_STEPS * step)
    first = math.floor(low / step)
    return [step * count for count in range(first, max(math.ceil(high / step), first + 1) + 1)]
