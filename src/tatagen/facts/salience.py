"""Which facts are worth saying: features of a fact, and the choice of several that do not repeat."""

import collections
import heapq
import math
from collections.abc import Iterator, Mapping, Sequence, Set

from tatagen.facts.clarity import FAULTY, obscurity
from tatagen.facts.fact import Fact
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.comparison import Comparison
from tatagen.facts.kinds.ranking import Ranking
from tatagen.facts.kinds.share import Share
from tatagen.tables.meaning.series import Series
from tatagen.tables.meaning.totals import is_a_group
from tatagen.tables.observations import COLUMNS, ROWS, Observation, Position, amount_of
from tatagen.tables.reading import Reading

# References are single sentences, so they cannot teach how to follow one. These costs are in log-odds.
_SAME_RELATION, _SAME_SERIES, _SAID_CELLS, _MINOR = 0.3, 0.3, 3.0, 10.0
_ARBITRARY, _WIDE, _MANY_HISTORIES = 3.0, 1.0, 15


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

        self._leaders = _leaders(reading)

    def arbitrariness(self, fact: Fact) -> float:
        """What it costs to single out one of very many rows that is neither their total nor their leader."""
        if not self._leaders:
            return 0.0
        value = fact.series.values[-1] if fact.series else fact.first[0]
        if fact.series and not fact.series.is_timed:
            is_past = value.row in self._earlier[ROWS] and value.row not in self._latest[ROWS]
            is_wide = fact.is_ranking and len(fact.series.values) > 3
            return _ARBITRARY * (is_past or not is_wide) - _WIDE * is_wide
        return _ARBITRARY * (value not in self._leaders or not fact.series)

    def features(self, fact: Fact) -> list[str]:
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


def _leaders(reading: Reading) -> set[Observation]:
    """The grand total and the highest value of each wide ranking, in a table with very many histories."""
    if not reading.layout.excerpt and sum(series.is_timed for series in reading.series) < _MANY_HISTORIES:
        return set()
    ranked = [series for series in reading.series if not series.is_timed]
    widest = max((len(series.values) for series in ranked), default=0)
    # Only those of the latest time lead.
    years = {series: series.values[0].year or 0 for series in ranked if 2 * len(series.values) > widest}
    recent = max(years.values(), default=0) - 1
    wide = [series for series, year in years.items() if year >= recent]
    return {value for series in wide for value in (*series.ends[1][:1], series.total) if value}


def _size(series: Series) -> str:
    return "of two" if len(series.values) == 2 else "of few" if len(series.values) < 6 else "of many"


def choose_facts(
    reading: Reading, facts: Sequence[Fact], weights: Mapping[str, float], *, pads: bool = True
) -> Iterator[Fact]:
    """Facts from the most salient on. Each states a new cell, and none restates all of an earlier one.

    Unless it `pads`, no fact after the first is minor, has a faulty label, or only adds a runner-up.
    """
    salience = Salience(reading)
    scores = [
        math.fsum(weights.get(name, 0.0) for name in salience.features(fact)) - salience.arbitrariness(fact)
        for fact in facts
    ]
    heap = [(-score, index) for index, score in enumerate(scores)]
    heapq.heapify(heap)
    said: dict[Position, list[set[Position]]] = {}
    relations: set[str] = set()
    covered: set[Series | None] = set()
    ranked: set[tuple[Position, int]] = set()
    while heap:
        cost, index = heapq.heappop(heap)
        fact = facts[index]
        cells = set(fact.cells)
        repeats = sum(cell in said for cell in cells) / len(cells)
        if repeats == 1 or any(earlier <= cells for cell in cells for earlier in said.get(cell, ())):
            continue
        unclear = obscurity(reading, fact)
        is_runner_up = _is_runner_up(fact, ranked)
        is_padding = bool(said) and (fact.is_minor or is_runner_up or unclear >= FAULTY)
        if is_padding and not pads:
            continue
        # Costs only grow, so a fact whose cost is up to date is the best that is left.
        current = -scores[index] + _SAID_CELLS * repeats + _SAME_RELATION * (fact.relation in relations)
        current += _SAME_SERIES * (fact.series in covered) + _MINOR * is_padding + unclear
        if current > cost:
            heapq.heappush(heap, (current, index))
            continue
        for cell in cells:
            said.setdefault(cell, []).append(cells)
        relations.add(fact.relation)
        covered.add(fact.series)
        if fact.series and isinstance(fact, Ranking) and 1 in fact.ends:
            ranked.update((cell, fact.series.axis) for cell in cells)
        yield fact


def _is_runner_up(fact: Fact, ranked: Set[tuple[Position, int]]) -> bool:
    """Whether it compares the second value with one that is already known to be the highest."""
    if not isinstance(fact, Comparison) or not fact.series or fact.second[0] is fact.series.total:
        return False
    return (fact.cells[0], fact.series.axis) in ranked
