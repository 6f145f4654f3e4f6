"""A true plan: facts, the text that a model writes for them, and the numbers that go with them."""

import dataclasses
import functools
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from decimal import Decimal
from typing import NamedTuple

from tatagen.blueprints.cell_blueprint import CellBlueprint, Item, Step
from tatagen.facts.fact import MOST_TIES, Fact, Worked
from tatagen.facts.figures import format_number, format_value, shown_amounts
from tatagen.facts.readable import Rounded, rounded_values, rounded_worked
from tatagen.language.languages import Language
from tatagen.language.numbers import find_numbers
from tatagen.language.time_names import time_name
from tatagen.language.times import Period
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, Observation, Position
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
        required: The numbers that a text must state, each once: the values, and what is worked out from them.
        allowed: The other numbers that it may state: counts, other values, and those of labels and captions.
        blueprint: The steps.
        facts: The grammar's fact for each step.
        readable: How the grammar rounds each required number, in its scale.
    """

    text: str
    cells: tuple[Position, ...]
    at: tuple[str, ...]
    required: tuple[Figure, ...]
    allowed: tuple[Figure, ...]
    blueprint: CellBlueprint = dataclasses.field(repr=False)
    facts: tuple[Fact, ...] = dataclasses.field(repr=False, compare=False)
    readable: Mapping[Figure, Set[Rounded]] = dataclasses.field(repr=False, compare=False)


class PlanWriter:
    """Writes one table's facts as plans."""

    def __init__(self, reading: Reading, language: Language) -> None:
        self._table, self._language, self._locale = reading.table, language, language.locale
        self._common: dict[Series, set[str]] = {}
        # The top-left cell may say what the rows are, as "Children under 5" does.
        self._captions = (reading.table.title, reading.table.unit, reading.corner)

    def plan(self, facts: Sequence[Fact]) -> Plan:
        steps = tuple(map(self.step, facts))
        values = [value for fact in facts for value in fact.values]
        required: dict[Figure, set[Rounded]] = {}
        allowed: list[Figure] = []
        for figure, rounded, is_required in (one for fact in facts for one in self._numbers(fact)):
            if is_required:
                required.setdefault(figure, set()).update(rounded)
            else:
                allowed.append(figure)
        steps_of = (step for value in values for axis in AXES for step in value.heading(axis).steps)
        labels = (text for one in steps_of for text in (one.text, *self._time_names(one.period)))
        allowed += [figure for text in dict.fromkeys([*labels, *self._captions]) for figure in _figures(text)]
        cells = tuple(dict.fromkeys(value.position for value in values))
        return Plan(
            text=CellBlueprint(steps).render(),
            cells=cells,
            at=tuple(address_of(self._table, cell) for cell in cells),
            required=tuple(required),
            allowed=tuple(figure for figure in dict.fromkeys(allowed) if figure not in required),
            blueprint=CellBlueprint(steps),
            facts=tuple(facts),
            readable=required,
        )

    def step(self, fact: Fact) -> Step:
        shared = self._shared(fact)
        # The grammar names no cell where too many tie.
        is_named = all(len(side) <= MOST_TIES for side in fact.sides)
        texts = self._texts(fact)
        first, second, *_ = [
            tuple(
                Item(name_of(value, shared, is_own=True) if is_named else "", texts[value])
                for value in (side if is_named else side[:1])
            )
            for side in fact.sides
        ] + [()]
        return Step(
            relation=str(fact.relation),
            first=first,
            second=second,
            direction=fact.direction,
            context=name_of(fact.first[0], shared, is_own=False),
            share=" / ".join(self._worked(fact, one).text + "%" * one.is_percent for one in fact.worked),
        )

    def written(self, value: Observation, amount: Decimal | None = None) -> str:
        """A value with its percent or currency sign."""
        unit = value.measure.notation
        shown = shown_amounts([value])[0] if amount is None else amount
        text = format_value(value, shown, unit.sign, self._locale)
        return f"{text}%" if unit.is_percent and "%" not in text else text

    def _texts(self, fact: Fact) -> dict[Observation, str]:
        amounts = dict(zip(fact.distinct, shown_amounts(fact.distinct), strict=True))
        return {
            value: self.written(value, amounts[side[0] if fact.has_ties else value])
            for side in fact.sides
            for value in side
        }

    def _worked(self, fact: Fact, worked: Worked) -> Figure:
        """A difference is in the table's own scale, as its values are."""
        own = (
            worked._replace(amount=worked.amount / fact.first[0].measure.scale.factor)
            if worked.kind == "difference"
            else worked
        )
        is_percent = worked.is_percent or (worked.kind == "difference" and fact.first[0].is_percent)
        return Figure(
            format_number(rounded_worked(own, self._language).size, self._locale), own.amount, is_percent
        )

    def _numbers(self, fact: Fact) -> Iterator[tuple[Figure, list[Rounded], bool]]:
        """Each of a fact's numbers, how the grammar rounds it, and whether a text must give it."""
        values, texts = fact.distinct, self._texts(fact)
        for value, rounded in zip(values, rounded_values(values, self._language), strict=True):
            text, is_spoken = texts[value], value in fact.spoken
            if value.amount is None:  # A band, such as "34% - 45%"
                yield from ((figure, [], is_spoken) for figure in _figures(text))
                continue
            digits = [index for index, letter in enumerate(text) if letter.isdecimal()]
            number = "-" * ("-" in text) + text[digits[0] : digits[-1] + 1]
            yield Figure(number, value.amount, "%" in text), [rounded], is_spoken
            yield from ((figure, [], False) for figure in _figures(value.written) if value.datum.interval)
        for worked in fact.worked:
            yield self._worked(fact, worked), [rounded_worked(worked, self._language)], worked.kind != "count"

    def _time_names(self, period: Period | None) -> list[str]:
        return [time_name(period, self._locale, order) for order in (0, 1)] if period else []

    def _shared(self, fact: Fact) -> set[str]:
        if (series := fact.series) is None:
            return set()
        for one in filter(None, (series, fact.across)):
            if one not in self._common:
                self._common[one] = set.intersection(*(set(value.labels) for value in one.values))
        values = fact.values
        shared = self._common[series].intersection(
            self._common[fact.across or series], *(value.labels for value in values)
        )
        # Where the row "Urban" meets the column "Urban", one of the two still names the cell.
        return shared - {label for v in values for label in shared if v.labels.count(label) > 1}


def name_of(value: Observation, shared: Collection[str] = (), *, is_own: bool = True) -> str:
    """A value's own labels, or those that are shared. A survey goes by its year, as it does in sentences."""
    steps = (*value.row_heading.steps, *value.column_heading.steps)
    return ", ".join(
        one.period.text if one.period else one.text for one in steps if (one.text in shared) != is_own
    )


@functools.lru_cache(maxsize=4096)
def _figures(text: str) -> tuple[Figure, ...]:
    # The largest reading is the 2009 of "2008-09" and the 1000 of "1,000".
    numbers = (form for number in find_numbers(text) for form in (number, *number.parts))
    return tuple(Figure(number.text, max(number.readings), number.is_percent) for number in numbers)
