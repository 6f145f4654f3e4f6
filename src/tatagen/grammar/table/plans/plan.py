"""A true plan: facts, the text that a model writes for them, and the numbers that go with them."""

import dataclasses
import functools
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.blueprints.cell_blueprint import CellBlueprint, Item, Step
from tatagen.facts.fact import MOST_TIES, Fact, evaluate
from tatagen.facts.figures import format_derived, format_value, shown_amounts
from tatagen.language.numbers import find_numbers
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation, Position, amount_of
from tatagen.tables.reading import Reading, address_of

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
        at: The address of each of those cells in the table's source.
        required: The numbers that a text must state, each once: the values, and a share.
        allowed: The other numbers that it may state: those in its cells' labels, the title and the unit.
        blueprint: The steps.
        facts: The grammar's fact for each step.
    """

    text: str
    cells: tuple[Position, ...]
    at: tuple[str, ...]
    required: tuple[Figure, ...]
    allowed: tuple[Figure, ...]
    blueprint: CellBlueprint = dataclasses.field(repr=False)
    facts: tuple[Fact, ...] = dataclasses.field(repr=False, compare=False)


class PlanWriter:
    """Writes one table's facts as plans."""

    def __init__(self, reading: Reading, locale: str) -> None:
        self._table, self._locale = reading.table, locale
        self._common: dict[Series, set[str]] = {}
        # The top-left cell may say what the rows are, as "Children under 5" does.
        self._captions = (reading.table.title, reading.table.unit, reading.corner)

    def plan(self, facts: Sequence[Fact]) -> Plan:
        steps = tuple(map(self.step, facts))
        values = [value for fact in facts for value in fact.values]
        required = dict.fromkeys(
            figure for fact, step in zip(facts, steps, strict=True) for figure in _required(fact, step)
        )
        texts = dict.fromkeys([*(label for value in values for label in value.labels), *self._captions])
        allowed = dict.fromkeys(figure for text in texts for figure in _figures(text))
        cells = tuple(dict.fromkeys(value.position for value in values))
        return Plan(
            text=CellBlueprint(steps).render(),
            cells=cells,
            at=tuple(address_of(self._table, cell) for cell in cells),
            required=tuple(required),
            allowed=tuple(figure for figure in allowed if figure not in required),
            blueprint=CellBlueprint(steps),
            facts=tuple(facts),
        )

    def step(self, fact: Fact) -> Step:
        sides = fact.sides
        amounts = shown_amounts([side[0] for side in sides])
        shared = self._shared(fact)
        # The grammar names no cell where too many tie.
        is_named = all(len(side) <= MOST_TIES for side in sides)
        first, second, *_ = [
            tuple(
                Item(
                    name_of(value, shared, is_own=True) if is_named else "",
                    self.written(value, amount),
                )
                for value in (side if is_named else side[:1])
            )
            for side, amount in zip(sides, amounts, strict=True)
        ] + [()]
        derived = format_derived(fact, self._locale)
        return Step(
            relation=str(fact.relation),
            first=first,
            second=second,
            direction=fact.direction,
            context=name_of(fact.first[0], shared, is_own=False),
            share=derived + "%" * fact.derives_percent,
        )

    def written(self, value: Observation, amount: Decimal | None = None) -> str:
        """A value with its percent or currency sign."""
        unit = value.measure.notation
        shown = shown_amounts([value])[0] if amount is None else amount
        text = format_value(value, shown, unit.sign, self._locale)
        return f"{text}%" if unit.is_percent and "%" not in text else text

    def _shared(self, fact: Fact) -> set[str]:
        if (series := fact.series) is None:
            return set()
        if series not in self._common:
            self._common[series] = set.intersection(*(set(value.labels) for value in series.values))
        values = fact.values
        shared = self._common[series].intersection(*(value.labels for value in values))
        # Where the row "Urban" meets the column "Urban", one of the two still names the cell.
        return shared - {label for v in values for label in shared if v.labels.count(label) > 1}


def name_of(value: Observation, shared: Collection[str] = (), *, is_own: bool = True) -> str:
    """A value's own labels, or those that are shared. A survey goes by its year, as it does in sentences."""
    steps = (*value.row_heading.steps, *value.column_heading.steps)
    return ", ".join(
        one.period.text if one.period else one.text for one in steps if (one.text in shared) != is_own
    )


def _required(fact: Fact, step: Step) -> Iterator[Figure]:
    for side, items in ((fact.first, step.first), (fact.second, step.second)):
        if side and side[0].amount is None:
            yield from _figures(items[0].value)  # A band, such as "34% - 45%"
        elif side:
            text = items[0].value
            digits = [index for index, letter in enumerate(text) if letter.isdecimal()]
            number = "-" * ("-" in text) + text[digits[0] : digits[-1] + 1]
            yield Figure(number, amount_of(side[0]), "%" in text)
    if step.share and (derived := evaluate(fact).value) is not None:
        scale = 1 if fact.derives_percent else fact.first[0].measure.scale.factor
        yield Figure(step.share.removesuffix("%"), derived / scale, fact.derives_percent)


@functools.lru_cache(maxsize=4096)
def _figures(text: str) -> tuple[Figure, ...]:
    # The largest reading is the 2009 of "2008-09" and the 1000 of "1,000".
    numbers = (form for number in find_numbers(text) for form in (number, *number.parts))
    return tuple(Figure(number.text, max(number.readings), number.is_percent) for number in numbers)
