"""A true plan: facts, the text that a model writes for them, and the numbers that go with them."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.blueprints.cell_blueprint import CellBlueprint, Item, Step
from tatagen.grammar.table.facts import MOST_TIES, Fact, Relation
from tatagen.grammar.table.figures import format_share, format_value, shown_amounts
from tatagen.grammar.table.outline import path
from tatagen.grammar.table.periods import read_period
from tatagen.grammar.table.plans.relations import cell_of, direction_of
from tatagen.grammar.table.series import Reading, Series, amount_of
from tatagen.tables.headings import Position, label_text
from tatagen.tables.numbers import find_numbers
from tatagen.tables.values import Value

MOST_STEPS = 3


class Figure(NamedTuple):
    """A number: its digits as the plan or the table writes them, with no unit, and its exact size."""

    text: str
    amount: Decimal
    is_percent: bool = False


@dataclasses.dataclass(frozen=True, kw_only=True)
class Plan:
    """What a text is to say, all of it true of one table.

    Attributes:
        text: The blueprint, rendered.
        cells: Each value's (row, column) in the table's grid, from 0, once, in the plan's order.
        required: The numbers that a text must state, each once: the values, and a share.
        allowed: The other numbers that it may state: those in its cells' labels, the title and the unit.
        blueprint: The steps.
        facts: The grammar's fact for each step.
    """

    text: str
    cells: tuple[Position, ...]
    required: tuple[Figure, ...]
    allowed: tuple[Figure, ...]
    blueprint: CellBlueprint = dataclasses.field(repr=False)
    facts: tuple[Fact, ...] = dataclasses.field(repr=False, compare=False)


def labels_of(value: Value) -> tuple[str, ...]:
    """Its row's section and labels, then its column's."""
    return (*path(value.row_heading), *path(value.column_heading))


class PlanWriter:
    """Writes one table's facts as plans."""

    def __init__(self, reading: Reading, locale: str) -> None:
        self._reading, self._locale = reading, locale
        self._common: dict[Series, set[str]] = {}
        table = reading.table
        # The top-left cell may say what the rows are, as "Children under 5" does.
        has_corner = reading.at and not any(0 in headings for headings in reading.headings)
        self._captions = (table.title, table.unit, label_text(table.grid[0][0]) if has_corner else "")

    def plan(self, facts: Sequence[Fact]) -> Plan:
        steps = tuple(map(self.step, facts))
        values = [value for fact in facts for value in (*fact.first, *fact.second)]
        required = dict.fromkeys(
            figure for fact, step in zip(facts, steps, strict=True) for figure in _required(fact, step)
        )
        texts = dict.fromkeys([*(label for value in values for label in labels_of(value)), *self._captions])
        allowed = dict.fromkeys(figure for text in texts for figure in _figures(text))
        return Plan(
            text=CellBlueprint(steps).render(),
            cells=tuple(dict.fromkeys(map(cell_of, values))),
            required=tuple(required),
            allowed=tuple(figure for figure in allowed if figure not in required),
            blueprint=CellBlueprint(steps),
            facts=tuple(facts),
        )

    def step(self, fact: Fact) -> Step:
        sides = [side for side in (fact.first, fact.second) if side]
        amounts = shown_amounts([side[0] for side in sides])
        shared = self._shared(fact)
        # The grammar names no cell where too many tie.
        is_named = all(len(side) <= MOST_TIES for side in sides)
        first, second, *_ = [
            tuple(
                Item(
                    self.name(label for label in labels_of(value) if is_named and label not in shared),
                    self.written(value, amount),
                )
                for value in (side if is_named else side[:1])
            )
            for side, amount in zip(sides, amounts, strict=True)
        ] + [()]
        is_share = fact.relation is Relation.SHARE
        return Step(
            relation=str(fact.relation),
            first=first,
            second=second,
            direction=direction_of(fact),
            context=self.name(label for label in labels_of(fact.first[0]) if label in shared),
            share=f"{format_share(fact.first[0], fact.second[0], self._locale)}%" if is_share else "",
        )

    def written(self, value: Value, amount: Decimal | None = None) -> str:
        """A value with its percent or currency sign."""
        unit = self._reading.units[cell_of(value)]
        shown = shown_amounts([value])[0] if amount is None else amount
        text = format_value(value, shown, unit.sign, self._locale)
        return f"{text}%" if unit.is_percent and "%" not in text else text

    def name(self, labels: Iterable[str]) -> str:
        """A survey goes by its year, as it does in the grammar's sentences."""
        periods = ((label, read_period(label, self._reading.words)) for label in labels)
        return ", ".join(period.text if period else label for label, period in periods)

    def _shared(self, fact: Fact) -> set[str]:
        if (series := fact.series) is None:
            return set()
        if series not in self._common:
            self._common[series] = set.intersection(*(set(labels_of(value)) for value in series.values))
        values = (*fact.first, *fact.second)
        shared = self._common[series].intersection(*map(labels_of, values))
        # Where the row "Urban" meets the column "Urban", one of the two still names the cell.
        return shared - {label for v in values for label in shared if labels_of(v).count(label) > 1}


def _required(fact: Fact, step: Step) -> Iterator[Figure]:
    for side, items in ((fact.first, step.first), (fact.second, step.second)):
        if side and side[0].amount is None:
            yield from _figures(items[0].value)  # A band, such as "34% - 45%"
        elif side:
            text = items[0].value
            digits = [index for index, letter in enumerate(text) if letter.isdecimal()]
            number = "-" * ("-" in text) + text[digits[0] : digits[-1] + 1]
            yield Figure(number, amount_of(side[0]), "%" in text)
    if step.share:
        share = 100 * amount_of(fact.first[0]) / amount_of(fact.second[0])
        yield Figure(step.share.removesuffix("%"), share, is_percent=True)


@functools.lru_cache(maxsize=4096)
def _figures(text: str) -> tuple[Figure, ...]:
    # The largest reading is the 2009 of "2008-09" and the 1000 of "1,000".
    numbers = (form for number in find_numbers(text) for form in (number, *number.parts))
    return tuple(Figure(number.text, max(number.readings), number.is_percent) for number in numbers)
