"""The month or quarter in which a long series is highest, year after year."""

import collections
from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from tatagen.facts.fact import Fact, Worked
from tatagen.language.times import PARTS_OF_A_YEAR
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation, amount_of

_FEWEST_YEARS, _MOST = 3, 0.7


class Season(Fact):
    """The first value's part of the year is the highest of so many whole years."""

    relation, claim = "season", "extreme"
    steps = {0: ("seasonal", "")}
    gloss = {0: "the time of year of {first} is the highest in {count} of {size} whole years"}

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        if len(years := whole_years(series)) < _FEWEST_YEARS:
            return
        ((place, count),) = collections.Counter(map(_peak, years)).most_common(1)
        if place is None or count < _MOST * len(years):
            return
        # A series that only grows is highest at the end of each year, and one that shrinks at the start.
        beside = {0: -1, len(years[0]) - 1: 1}.get(place)
        places = (series.places[year[place]] for year in years)
        pairs = [(at, at + beside) for at in places if beside and 0 <= at + beside < len(series.values)]
        drops = sum(amount_of(series.values[at]) > amount_of(series.values[other]) for at, other in pairs)
        if drops >= _MOST * len(pairs):
            yield cls((next(year for year in reversed(years) if _peak(year) == place)[place],), (), series)

    def derive(self) -> Decimal:
        years = whole_years(self.series) if self.series else []
        period = self.series and self.series.period_of(self.first[0])
        place = period.keys[-1][1] - 1 if period and period.keys[-1] else -1
        return Decimal(sum(_peak(year) == place for year in years))

    @property
    def worked(self) -> tuple[Worked, ...]:
        counts = dict.fromkeys((self.derive(), Decimal(len(whole_years(self.series) if self.series else ()))))
        return tuple(Worked(count, "count") for count in counts)

    @property
    def spoken(self) -> tuple[Observation, ...]:
        return ()

    @property
    def slots(self) -> dict[str, object]:
        return {"count": self.worked[0].amount, "size": self.worked[-1].amount}


def whole_years(series: Series) -> list[list[Observation]]:
    """The values of each year for which a series has every month, or every quarter."""
    period = series.period_of(series.values[0]) if series.is_timed else None
    if not period or period.part not in ("month", "quarter"):
        return []
    years: dict[int | None, list[Observation]] = collections.defaultdict(list)
    for value in series.exact:
        years[(own := series.period_of(value)) and own.year].append(value)
    return [year for year in years.values() if len(year) == PARTS_OF_A_YEAR[period.part]]


def _peak(year: list[Observation]) -> int | None:
    """The place of a year's highest value, unless that is tied."""
    amounts = list(map(amount_of, year))
    return amounts.index(top) if amounts.count(top := max(amounts)) == 1 else None
