"""Which of a table's series a reader would most want to hear about."""

import functools
import heapq
import math
from collections.abc import Iterator, Mapping

from tatagen.facts.clarity import series_obscurity
from tatagen.facts.salience import Salience
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import COLUMNS, Kind, amount_of
from tatagen.tables.reading import Reading

# In log-odds. References were written beside their reports, so they cannot teach these.
_CHANGE_OF_A_CHANGE, _ACROSS_SECTIONS, _UNRANKED, _A_WORD = 2.0, 2.0, 1.0, 0.04
_PLAIN, _FEW_WORDS = 1.3, 6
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

    def _judged(self, series: Series) -> float:
        crossing = series.values[0].heading(1 - series.axis).path
        is_a_change = any(map(self._names_a_change, crossing))
        return (
            series_obscurity(self._reading, series)
            + _CHANGE_OF_A_CHANGE * is_a_change
            + _UNRANKED * (not series.is_whole)
            + _ACROSS_SECTIONS * self._crosses_sections(series)
            + _A_WORD
            * sum(
                len(label.split()) for label in crossing if len(self._reading.headings[1 - series.axis]) > 1
            )
        )

    def _crosses_sections(self, series: Series) -> bool:
        """Whether its values stand under different headings, which may have nothing to do with each other."""
        return (
            not series.is_timed and len({value.heading(series.axis).section for value in series.values}) > 1
        )

    def _names_a_change(self, label: str) -> bool:
        return any(self._reading.words.found(kind, label) for kind in ("changes", "differences"))
