"""Which facts hold between given cells."""

import collections
import itertools
from collections.abc import Collection, Iterator, Sequence

from tatagen.facts.fact import Fact, evaluate
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.ranking import Highest
from tatagen.facts.kinds.value import Level
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation, Position, amount_of


class Relations:
    """The facts of one table, by their cells. Any pair of a series is as sayable as the one or two listed.

    Attributes:
        facts: The grammar's own.
        lone: The fact of each value that can be stated alone.
        values: Every value that is in some fact.
        paired: The values of each series whose pairs can be compared, in its order.
    """

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.facts = facts
        self.lone = {fact.cells[0]: fact for fact in facts if isinstance(fact, Level)}
        self.values = {value.position: value for fact in facts for value in fact.values}
        self.paired: dict[Series, list[Observation]] = {}
        self._kinds: dict[Series, dict[type[Fact], None]] = collections.defaultdict(dict)
        self._holding: dict[Position, list[Fact]] = collections.defaultdict(list)
        self._places: dict[Position, dict[Series, int]] = collections.defaultdict(dict)
        for fact in facts:
            for cell in fact.cells if fact.series else ():
                self._holding[cell].append(fact)
            if (series := fact.series) and not fact.is_ranking and not fact.across:
                self._kinds[series][type(fact)] = None
                if series not in self.paired:
                    self.paired[series] = list(series.exact)
                if series.total and series.total.position in fact.cells:
                    self.paired[series].append(series.total)
        for series, values in self.paired.items():
            for place, value in enumerate(values):
                self._places[value.position][series] = place
                self.values.setdefault(value.position, value)

    def pairs(self, one: Position, other: Position) -> Iterator[Fact]:
        """The facts about two cells of a series, in either order, such as a change or a comparison."""
        here, there = self._places.get(one, {}), self._places.get(other, {})
        for series in (series for series in here if series in there and one != other):
            first, second = (self.paired[series][place] for place in sorted((here[series], there[series])))
            facts = (kind.between(series, first, second) for kind in self._kinds[series])
            yield from (fact for fact in facts if fact and evaluate(fact).holds)

    def pair(self, one: Position, other: Position) -> Fact | None:
        return next(self.pairs(one, other), None)

    def alone(self, cells: Sequence[Position]) -> list[Fact] | None:
        """Each cell's value, or None if one's labels do not set it apart."""
        return [self.lone[cell] for cell in cells] if all(cell in self.lone for cell in cells) else None

    def in_pairs(self, cells: Sequence[Position]) -> list[Fact] | None:
        """Neighbours of one series as a pair. Three are two changes if in order of time, and else a list."""
        pairs = [*itertools.starmap(self.pair, itertools.pairwise(cells)), None]
        facts: list[Fact] = []
        start = 0
        while start < len(cells):
            run: list[Fact] = []
            while (pair := pairs[start + len(run)]) and (not run or pair.series is run[0].series):
                run.append(pair)
            is_chain = all(
                isinstance(earlier, Change) and earlier.second == later.first
                for earlier, later in itertools.pairwise(run)
            )
            found = run if run and is_chain else self.alone(cells[start : start + len(run) + 1])
            if found is None:
                return None
            facts += found
            start += len(run) + 1
        return facts

    def holding(self, relation: str, cells: Collection[Position]) -> list[Fact]:
        """The facts of this relation that hold all these cells, and one on each side. The widest is first."""
        found = [
            fact
            for fact in self._holding.get(next(iter(cells)), ())
            if fact.relation == relation
            and set(cells) <= set(fact.cells)
            and all(any(value.position in cells for value in side) for side in fact.sides)
        ]
        return sorted(found, key=lambda fact: -len(fact.series.values) if fact.series else 0)

    def runners_up(self, fact: Fact) -> list[Observation]:
        """What follows the highest of a series, or the lowest, in order."""
        rest = [v for v in fact.series.values if v not in fact.first] if fact.series else []
        return sorted(rest, key=amount_of, reverse=isinstance(fact, Highest))
