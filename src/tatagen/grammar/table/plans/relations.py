"""Which relations hold between given cells. Only what the grammar has judged comparable is compared."""

import collections
import dataclasses
import itertools
from collections.abc import Collection, Sequence

from tatagen.grammar.table.facts import RANKINGS, Fact, Relation
from tatagen.grammar.table.series import Series, amount_of, bound_of
from tatagen.tables.headings import Position
from tatagen.tables.values import Value


def cell_of(value: Value) -> Position:
    return value.row, value.column


def direction_of(fact: Fact) -> int:
    """1 for a rise or a higher first value, -1 for a fall, and otherwise 0."""
    if fact.relation not in (Relation.CHANGE, Relation.COMPARISON):
        return 0
    first, second = amount_of(fact.first[0]), amount_of(fact.second[0])
    return ((first < second) - (first > second)) * (1 if fact.relation is Relation.CHANGE else -1)


class Relations:
    """The grammar lists one or two pairs of each series. Any other pair of it is as true, and as sayable.

    Attributes:
        facts: The grammar's own.
        lone: The fact of each value that can be stated alone.
        values: Every value that is in some fact.
        paired: The values of each series whose pairs can be compared, in its order.
    """

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.facts = facts
        self.lone = {fact.cells[0]: fact for fact in facts if fact.relation is Relation.VALUE}
        self.values = {cell_of(value): value for fact in facts for value in (*fact.first, *fact.second)}
        self.paired: dict[Series, list[Value]] = {}
        self._patterns: dict[tuple[Series, Relation], Fact] = {}
        self._rankings: dict[Position, list[Fact]] = collections.defaultdict(list)
        self._places: dict[Position, dict[Series, int]] = collections.defaultdict(dict)
        for fact in facts:
            if fact.relation in RANKINGS:
                for cell in fact.cells:
                    self._rankings[cell].append(fact)
            elif series := fact.series:
                self._patterns.setdefault((series, fact.relation), fact)
                if series not in self.paired:
                    self.paired[series] = [value for value in series.values if not bound_of(value)]
                if series.total and cell_of(series.total) in fact.cells:
                    self.paired[series].append(series.total)
        for series, values in self.paired.items():
            for place, value in enumerate(values):
                self._places[cell_of(value)][series] = place
                self.values.setdefault(cell_of(value), value)

    def pair(self, one: Position, other: Position) -> Fact | None:
        """Two cells of a series, in either order, as a change, a comparison or a share of its total."""
        here, there = self._places.get(one, {}), self._places.get(other, {})
        for series in (series for series in here if series in there and one != other):
            first, second = (self.paired[series][place] for place in sorted((here[series], there[series])))
            relation = Relation.CHANGE if series.is_timed else Relation.COMPARISON
            if second is series.total and (series, Relation.SHARE) in self._patterns:
                relation = Relation.SHARE
                if not 0 < amount_of(first) < amount_of(second):
                    continue
            elif relation is Relation.COMPARISON and amount_of(second) > amount_of(first):
                first, second = second, first
            if pattern := self._patterns.get((series, relation)):
                return dataclasses.replace(pattern, first=(first,), second=(second,))
        return None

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
                earlier.relation is Relation.CHANGE and earlier.second == later.first
                for earlier, later in itertools.pairwise(run)
            )
            found = run if run and is_chain else self.alone(cells[start : start + len(run) + 1])
            if found is None:
                return None
            facts += found
            start += len(run) + 1
        return facts

    def rankings(self, relation: Relation, cells: Collection[Position]) -> list[Fact]:
        """The facts of this relation that hold all these cells, and one on each side. The widest is first."""
        found = [
            fact
            for fact in self._rankings.get(next(iter(cells)), ())
            if fact.relation is relation
            and set(cells) <= set(fact.cells)
            and all(
                any(cell_of(value) in cells for value in side) for side in (fact.first, fact.second) if side
            )
        ]
        return sorted(found, key=lambda fact: -len(fact.series.values) if fact.series else 0)

    def ranking(self, cells: Collection[Position], *relations: Relation) -> Fact | None:
        return next((fact for relation in relations for fact in self.rankings(relation, cells)), None)

    def runners_up(self, fact: Fact) -> list[Value]:
        """What follows the highest of a series, or the lowest, in order."""
        rest = [v for v in fact.series.values if v not in fact.first] if fact.series else []
        return sorted(rest, key=amount_of, reverse=fact.relation is Relation.HIGHEST)
