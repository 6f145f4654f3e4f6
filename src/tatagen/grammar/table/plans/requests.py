"""The facts that a user asks for, by naming cells or by editing a plan's text."""

import collections
import dataclasses
import itertools
import re
import reprlib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from tatagen.blueprints.cell_blueprint import Item, Step
from tatagen.errors import InputError
from tatagen.facts.fact import Fact, evaluate
from tatagen.facts.kinds import PLAIN_RELATIONS
from tatagen.facts.kinds.comparison import Comparison
from tatagen.facts.relations import Relations
from tatagen.facts.rounding import rounds_to
from tatagen.grammar.table.plans.plan import MOST_STEPS, PlanWriter, name_of
from tatagen.language.numbers import find_numbers
from tatagen.tables.observations import Observation, Position
from tatagen.tables.reading import address_of
from tatagen.tables.table import Table

# Of the cells that fit an item equally well, only this many are tried.
_MOST_FITS = 32
_RANKINGS = ("range", "extremes", "lowest", "highest")
_Words = collections.Counter[str]


def facts_of_cells(relations: Relations, table: Table, named: Sequence[Sequence[int] | str]) -> list[Fact]:
    """A ranking if the cells are just those of one, and otherwise changes, comparisons and values."""
    if not isinstance(named, list | tuple) or not named:
        raise InputError(f"The cells are {reprlib.repr(named)}. Write a list of [row, column], from 0.")
    is_addressed = any(isinstance(cell, str) for cell in named)
    places = {address_of(table, cell): cell for cell in relations.values} if is_addressed else {}
    cells = list(
        dict.fromkeys(
            _at(places, one) if isinstance(one, str) else _checked(relations, table, one) for one in named
        )
    )
    for fact in (fact for relation in _RANKINGS for fact in relations.holding(relation, cells)):
        if len(fact.cells) == len(cells) and not (fact.series and fact.series.is_timed):
            return [fact]
    pair = relations.pair(*cells[:2]) if len(cells) > 1 else None
    if pair and pair.series and pair.series.is_timed:
        order = [cell for cell in (value.position for value in pair.series.values) if cell in cells]
        cells = order if len(order) == len(cells) else cells
    facts = relations.in_pairs(cells)
    if facts is None:
        raise InputError(
            f"Of the cells {reprlib.repr(named)}, one has the same labels as another row or column, "
            "so a sentence could not tell them apart. Give each row and column a label of its own."
        )
    check_length(len(facts))
    return facts


def check_length(steps: int) -> None:
    if steps > MOST_STEPS:
        raise InputError(
            f"This plan has {steps} steps, and a plan has at most {MOST_STEPS}. Make several plans of it."
        )


def _at(places: Mapping[str, Position], address: str) -> Position:
    if address.upper() not in places:
        example = f" Name one such as {next(iter(places))}." if places else ""
        raise InputError(f"The cell {reprlib.repr(address)} is not a value with labels of its own.{example}")
    return places[address.upper()]


def _checked(relations: Relations, table: Table, cell: Sequence[int]) -> Position:
    if not isinstance(cell, list | tuple) or len(cell) != 2 or not all(type(n) is int for n in cell):
        raise InputError(
            f"The cell {reprlib.repr(cell)} is not [row, column]. Give two whole numbers, from 0."
        )
    row, column = cell
    example = f" Name one such as {list(min(relations.values))}." if relations.values else ""
    if row not in range(len(table.grid)) or column not in range(len(table.grid[0])):
        size = f"{len(table.grid)} rows and {len(table.grid[0]) if table.grid else 0} columns"
        raise InputError(
            f"The cell [{row}, {column}] is outside the table, whose {size} count from 0, headers included."
            + example
        )
    if (row, column) not in relations.values:
        raise InputError(
            f"The cell [{row}, {column}] holds {reprlib.repr(table.grid[row][column])}, which is not a value "
            f"with labels of its own. Rows and columns count from 0, headers included.{example}"
        )
    return row, column


class StepReader:
    """Finds the fact that a step names. Case, the order of labels and a percent sign do not matter."""

    def __init__(self, relations: Relations, writer: PlanWriter) -> None:
        self._relations, self._writer = relations, writer
        self._names = [
            (value, _words(name_of(value)), _words(" ".join(value.labels)))
            for value in relations.values.values()
        ]

    def fact(self, step: Step) -> Fact:
        given = step.render()
        if (step.relation, step.direction) == ("comparison", -1):
            step = dataclasses.replace(step, first=step.second, second=step.first, direction=1)
        sides = [[self._cells(step, item, given) for item in side] for side in (step.first, step.second)]
        facts = [fact for fact in self._nearby(step, sides) if self._fits(fact, step, sides)]
        exact = [fact for fact in facts if self._writer.step(fact).render() == step.render()]
        if not exact and len({frozenset(fact.cells) for fact in facts}) > 1:
            options = " or ".join(repr(self._writer.step(fact).render()) for fact in facts[:2])
            raise InputError(f"The plan's step {given!r} could mean {options}. Add the missing label.")
        if facts:
            return (exact or facts)[0]
        cells = list(dict.fromkeys(fits[0] for side in sides for fits in side))
        true = " | ".join(self._writer.step(fact).render() for fact in self._relations.in_pairs(cells) or ())
        remedy = f"Of these cells it can say {true!r}." if true else "Choose other cells."
        raise InputError(f"The plan's step {given!r} does not hold in the table. {remedy}")

    def _cells(self, step: Step, item: Item, given: str) -> list[Position]:
        """The cells with these labels, or else with these among others, that have the value."""
        words = _words(f"{step.context} {item.label}")
        named = [value for value, *names in self._names if words in names and item.label]
        named = named or [value for value, *names in self._names if any(words <= name for name in names)]
        if fits := [value.position for value in named if self._has(value, item.value)]:
            return fits[:_MOST_FITS]
        label = ", ".join(filter(None, (step.context, item.label)))
        if not named:
            example = f", such as {name_of(self._names[0][0])!r}" if self._names else ""
            problem = f"names {label!r}, and no value has those labels. Use the table's own{example}."
        else:
            real = " or ".join(dict.fromkeys(map(self._writer.written, named[:4])))
            problem = f"gives {label!r} the value {item.value}, but the table has {real}. Write that."
        raise InputError(f"The plan's step {given!r} {problem}")

    def _has(self, value: Observation, written: str) -> bool:
        if _words(written.replace("%", "")) == _words(self._writer.written(value).replace("%", "")):
            return True
        numbers = find_numbers(written)
        is_bound = value.bound or set("<>").intersection(written)
        if value.amount is None or is_bound or len(numbers) != 1:
            return False
        return rounds_to(value.amount, numbers[0])

    def _nearby(self, step: Step, sides: list[list[list[Position]]]) -> Iterator[Fact]:
        for cells in itertools.product(*(side[0] for side in sides if side)):
            facts = self._relations.pairs(*cells) if len(cells) == 2 else self._relations.alone(cells)
            found = [fact for fact in facts or () if fact.relation == step.relation]
            yield from found or self._relations.holding(step.relation, cells)

    def _fits(self, fact: Fact, step: Step, sides: list[list[list[Position]]]) -> bool:
        own = [{value.position for value in side} for side in (fact.first, fact.second)]
        if isinstance(fact, Comparison) and not step.direction:
            own = [set(fact.cells)] * 2
        if step.share and _sizes(step.share) != _sizes(self._writer.step(fact).share):
            return False
        # Those who follow a leader do so in their order.
        followers = zip(fact.second, sides[1], strict=False) if fact.is_ranking and not fact.has_ties else ()
        if any(value.position not in fits for value, fits in followers):
            return False
        are_placed = all(
            cells.intersection(fits) for cells, side in zip(own, sides, strict=True) for fits in side
        )
        if fact.relation not in PLAIN_RELATIONS and fact.direction != step.direction:
            return False
        return are_placed and bool(evaluate(dataclasses.replace(fact, direction=step.direction)).holds)


def _sizes(text: str) -> list[_Words]:
    return [_words(size) for size in text.replace("%", "").split("/")]


def _words(text: str) -> _Words:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return collections.Counter(filter(None, re.split(r",?(?:\s+|$)", plain)))
