"""Which of a table's series a reader would most want to hear about."""

import functools
import heapq
import math
from collections.abc import Iterator, Mapping

from tatagen.facts.clarity import series_obscurity
from tatagen.facts.rankable import is_nested, is_the_odd_one, sums_other_measures
from tatagen.facts.salience import Salience
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import COLUMNS, Kind, amount_of
from tatagen.tables.reading import Reading

# In log-odds. References were written beside their reports, so they cannot teach these.
_CHANGE_OF_A_CHANGE, _ACROSS_SECTIONS, _UNRANKED, _A_WORD = 2.0, 2.0, 1.0, 0.04
_UNLIKE, _OUTDATED, _PLAIN = 2.5, 1.0, 1.3
_FEW_WORDS, _JUDGED = 6, 12
# The most that a series' range is of its largest value, if it is flat and if it is moderate.
_FLAT, _MODERATE = 0.1, 0.5


class Topics:
    """The features of one table's series. They do not depend on the language."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self.salience = reading, Salience(reading)
        self.series = [series for series in reading.series if len(series.exact) > 1]
        self._awkwardness = functools.cache(self._judged)
        self._first = {one.axis: one.values[0].line(one.axis) for one in reversed(self.series)}

    def features(self, series: Series) -> list[str]:
        value = series.values[0]
        high, low = amount_of(series.ranked[0]), amount_of(series.ranked[-1])
        spread = (high - low) / (max(abs(high), abs(low)) or 1)
        found = [
            *self.salience.traits(series),
            "over time" if series.is_timed else "peers",
            "flat" if spread < _FLAT else "moderate" if spread < _MODERATE else "wide",
            *["with a total"] * bool(series.total),
            *["opening"] * (value.line(series.axis) == self._first[series.axis]),
            *["detail"] * (value.row in self._reading.layout.parents),
            *["percentages"] * value.is_percent,
            *["rates"] * (value.measure.kind is Kind.RATE),
        ]
        return found + ["over time across"] * (series.is_timed and series.axis == COLUMNS)

    def ranked(self, weights: Mapping[str, float]) -> Iterator[Series]:
        """From the likeliest topic on. Of two that are as likely, the earlier in the table is first."""
        costs = (-math.fsum(weights.get(name, 0.0) for name in self.features(one)) for one in self.series)
        heap = [(round(cost, 6), index, False) for index, cost in enumerate(costs)]
        heapq.heapify(heap)
        while heap:
            cost, index, is_judged = heapq.heappop(heap)
            # Judging labels is slow and can only add to a cost, so is done for the best alone.
            if is_judged or not (more := self._awkwardness(self.series[index])):
                yield self.series[index]
            else:
                heapq.heappush(heap, (cost + more, index, True))

    def is_plain(self, series: Series) -> bool:
        """Whether a series could follow another in a paragraph with no effort from its reader."""
        crossing = series.values[0].heading(1 - series.axis).path * (
            len(self._reading.headings[1 - series.axis]) > 1
        )
        return self._awkwardness(series) < _PLAIN and len(" ".join(crossing).split()) <= _FEW_WORDS

    def are_alike(self, series: Series) -> bool:
        """Whether all its values are cases of one thing, so that they can be counted."""
        reading = self._reading
        return series.is_timed or not (
            is_nested(series)
            or sums_other_measures(reading, series)
            or any(is_the_odd_one(reading, series, value) for value in series.ranked[:_JUDGED])
        )

    def _judged(self, series: Series) -> float:
        crossing = series.values[0].heading(1 - series.axis).path
        is_a_change = any(map(self._names_a_change, crossing))
        return (
            series_obscurity(self._reading, series)
            + _CHANGE_OF_A_CHANGE * is_a_change
            + _UNLIKE * (not self.are_alike(series))
            + _OUTDATED * self._is_outdated(series)
            + _UNRANKED * (not series.is_whole)
            + _ACROSS_SECTIONS * self._crosses_sections(series)
            + _A_WORD
            * sum(
                len(label.split()) for label in crossing if len(self._reading.headings[1 - series.axis]) > 1
            )
        )

    def _is_outdated(self, series: Series) -> bool:
        """Whether the table has a later year than the one that a series lies in."""
        across = 1 - series.axis
        year = series.values[0].heading(across).year
        return year is not None and year < self._latest[across]

    @functools.cached_property
    def _latest(self) -> list[int]:
        return [max((one.year or 0 for one in axis.values()), default=0) for axis in self._reading.headings]

    def _crosses_sections(self, series: Series) -> bool:
        """Whether its values stand under different headings, which may have nothing to do with each other."""
        return (
            not series.is_timed and len({value.heading(series.axis).section for value in series.values}) > 1
        )

    def _names_a_change(self, label: str) -> bool:
        return any(self._reading.words.found(kind, label) for kind in ("changes", "differences"))
