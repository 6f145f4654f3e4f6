"""The features by which a fact is judged worth saying."""

import collections
from collections.abc import Iterator

from tatagen.facts.fact import Fact
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.comparison import Comparison
from tatagen.facts.kinds.share import Share
from tatagen.tables.meaning.series import Series
from tatagen.tables.meaning.totals import is_a_group
from tatagen.tables.observations import COLUMNS, ROWS, Observation, Position, amount_of
from tatagen.tables.reading import Reading


class Salience:
    """The features of one table's facts. They do not depend on the language."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._marks: dict[Position, set[str]] = collections.defaultdict(set)
        self._traits: dict[Series, list[str]] = {}
        self._latest: tuple[set[int], set[int]] = (set(), set())
        self._earlier: tuple[set[int], set[int]] = (set(), set())
        spreads = {}
        for series in reading.series:
            high, low = max(series.values, key=amount_of), min(series.values, key=amount_of)
            spreads[series] = amount_of(high) - amount_of(low)
            if series.is_timed:
                *earlier, latest = (value.line(series.axis) for value in series.values)
                self._earlier[series.axis].update(earlier)
                self._latest[series.axis].add(latest)
            else:
                self._marks[high.position].add("top")
                self._marks[low.position].add("bottom")
        for axis in (ROWS, COLUMNS):
            rivals = [series for series in reading.series if series.axis == axis]
            widest = max(rivals, key=spreads.__getitem__, default=None)
            for series in rivals:
                traits = [_size(series), *self._line_traits(series.values[0], 1 - axis)]
                traits += ["across"] * (axis == COLUMNS) + ["widest"] * (series is widest)
                self._traits[series] = traits + ["whole"] * (series.level is None)

    def traits(self, series: Series) -> list[str]:
        """Its size, and then what sets it apart from the other series of its table."""
        return self._traits[series]

    def features(self, fact: Fact) -> list[str]:
        fact = next(iter(fact.simpler()), fact)
        if (series := fact.series) is None:
            return ["value", *(f"value {trait}" for trait in sorted(set(self._value_traits(fact.first[0]))))]
        name = f"{fact.relation} over time" if series.is_timed else str(fact.relation)
        size, *traits = self._traits[series]
        # TaTA has almost no counts with totals, so a share is as salient as the total that it gives.
        features = ["value", "value total"] if isinstance(fact, Share) else [name, f"{name} {size}"]
        features += [f"series {trait}" for trait in traits]
        if isinstance(fact, Change) and fact.first[0] is series.values[0]:
            features.append("change from the start")
        if isinstance(fact, Comparison) and fact.second[0] is series.total:
            features.append("comparison with the total")
        if fact.second and fact.first[0].amount == fact.second[0].amount:
            features.append("no difference")
        if len(fact.first) > 1 or len(fact.second) > 1:
            features.append("tie")
        return features

    def _value_traits(self, value: Observation) -> Iterator[str]:
        yield from self._marks.get(value.position, ())
        for axis in (ROWS, COLUMNS):
            yield from self._line_traits(value, axis)
        if value.is_percent and value.is_total and value.amount == 100:
            yield "bottom"

    def _line_traits(self, value: Observation, axis: int) -> Iterator[str]:
        line, lines = value.line(axis), self._reading.headings[axis]
        if len(lines) == 1:
            yield "alone"
        elif value.heading(axis).is_total:
            yield from () if is_a_group(value.heading(axis)) else ("total",)
        elif line in self._earlier[axis]:
            yield "earlier"
        elif line in self._latest[axis]:
            yield "latest"
        elif line == next(iter(lines)):
            yield "first"


def _size(series: Series) -> str:
    return "of two" if len(series.values) == 2 else "of few" if len(series.values) < 6 else "of many"
