"""Finds the fact that a step of a plan's text names, and refuses one that is not true."""

import collections
import dataclasses
import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal

from tatagen.blueprints.cell_blueprint import UNSTATED, Item, Step
from tatagen.claims.table_index import TableIndex
from tatagen.errors import InputError
from tatagen.facts.fact import Fact, Shape, evaluate, size_of
from tatagen.facts.kinds import PLAIN_RELATIONS, PLANNED
from tatagen.facts.kinds.comparison import Comparison
from tatagen.facts.kinds.coverage import Topic
from tatagen.facts.kinds.ranking import Placing
from tatagen.facts.kinds.value import Level
from tatagen.facts.relations import Relations
from tatagen.facts.rounding import agrees, rounds_to
from tatagen.grammar.table.plans.plan import Plan, Statement
from tatagen.grammar.table.plans.rendering import POINTS, PlanWriter, name_of
from tatagen.grammar.table.plans.stating import is_rough
from tatagen.language.numbers import Number
from tatagen.tables.observations import Observation, Position

# Of the cells that fit an item equally well, only this many are tried.
_MOST_FITS = 32
_HEDGE = re.compile(r"(about|over|under) ", re.IGNORECASE)
_Words = collections.Counter[str]
_Sides = list[list[list[Position]]]
"""For each item of each side, the cells that it may be."""


class StepReader:
    """Finds the fact that a step names. Case, the order of labels and a percent sign do not matter."""

    def __init__(
        self, relations: Relations, writer: PlanWriter, index: TableIndex, opening: Sequence[Plan]
    ) -> None:
        self._relations, self._writer, self._index, self._opening = relations, writer, index, opening
        self._names = [
            (value, _words(name_of(value)), _words(" ".join(value.labels)))
            for value in relations.values.values()
        ]

    def read(self, step: Step) -> Statement:
        given = step.render()
        if step.relation == Topic.relation:
            if not self._opening:
                raise InputError(
                    f"The plan's step {given!r} needs a title that is not a question. "
                    "Give --title, or leave the step out."
                )
            return Statement(self._opening[0].facts[0])
        if (step.relation, step.direction) == ("comparison", -1):
            step = dataclasses.replace(step, first=step.second, second=step.first, direction=1)
        sides = [[self._cells(step, item, given) for item in side] for side in (step.first, step.second)]
        found = [
            self._statement(one, step, sides)
            for one in self._nearby(step, sides)
            if self._fits(one, step, sides)
        ]
        exact = [one for one in found if self._writer.step(one).render() == step.render()]
        if not exact and len({frozenset(one.fact.cells) for one in found}) > 1:
            options = " or ".join(repr(self._writer.step(one).render()) for one in found[:2])
            raise InputError(f"The plan's step {given!r} could mean {options}. Add the missing label.")
        if found:
            return (exact or found)[0]
        cells = list(dict.fromkeys(fits[0] for side in sides for fits in side))
        true = self._writer.plan(self._relations.in_pairs(cells) or ()).text
        remedy = f"Of these cells it can say {true!r}." if true else "Choose other cells."
        raise InputError(f"The plan's step {given!r} does not hold in the table. {remedy}")

    def _statement(self, fact: Fact, step: Step, sides: _Sides) -> Statement:
        """A fact with the numbers that its step gives roughly, or not at all."""
        values: dict[Observation, Number | None] = {}
        for item, fits in zip((*step.first, *step.second), itertools.chain(*sides), strict=True):
            number = number_in(item.value, self._index)
            for value in (one for one in fact.values if one.position in fits):
                if item.value == UNSTATED or (number and is_rough(number) and not value.bound):
                    values[value] = number
        worked = number_in(step.share, self._index)
        return Statement(fact, values, worked if worked and is_rough(worked) else None)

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
        if written == UNSTATED or _words(written.replace("%", "")) == _words(
            self._writer.written(value).replace("%", "")
        ):
            return True
        number, size = number_in(written, self._index), size_of(value)
        if (
            size is None
            or value.amount is None
            or not number
            or value.bound
            or set("<>").intersection(written)
        ):
            return False
        return _stands_for(number, size, value)

    def _nearby(self, step: Step, sides: _Sides) -> Iterator[Fact]:
        kind = PLANNED[step.relation]
        if not kind.is_worded or (kind is Level and len(sides[0]) > 1):
            yield from self._built(kind, step, sides)
            return
        for cells in itertools.product(*(side[0] for side in sides if side)):
            facts = self._relations.pairs(*cells) if len(cells) == 2 else self._relations.alone(cells)
            found = [fact for fact in facts or () if fact.relation == step.relation]
            yield from found or self._relations.holding(step.relation, cells)

    def _built(self, kind: type[Fact], step: Step, sides: _Sides) -> Iterator[Fact]:
        """The facts of a kind that is never offered, which any cells of one series may be the values of."""
        for cells in itertools.islice(itertools.product(*itertools.chain(*sides)), _MOST_FITS):
            values = tuple(self._relations.values[cell] for cell in cells)
            holding = [one for one in self._relations.paired if all(value in one.places for value in values)]
            needs_series = kind.shape not in (Shape.DERIVED, Shape.ONE)
            for series in holding if holding or needs_series else (None,):
                fact = kind(values[: len(sides[0])], values[len(sides[0]) :], series, step.direction)
                if isinstance(fact, Placing):
                    fact = dataclasses.replace(fact, place=int(step.share) if step.share.isdecimal() else 0)
                    yield from [fact] * bool(fact.place)
                elif kind is Level:
                    yield from [fact] * (len(set(map(size_of, values))) == 1)
                elif len(set(cells)) == len(cells) and fact.derive() is not None:
                    yield fact

    def _fits(self, fact: Fact, step: Step, sides: _Sides) -> bool:
        own = [{value.position for value in side} for side in (fact.first, fact.second)]
        if isinstance(fact, Comparison) and not step.direction:
            own = [set(fact.cells)] * 2
        if step.share and not self._works_out(fact, step.share):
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

    def _works_out(self, fact: Fact, written: str) -> bool:
        numbers = [number_in(one.strip(), self._index) for one in written.split(" / ")]
        return len(numbers) == len(fact.worked) and all(
            number and _stands_for(number, worked.amount, fact.first[0])
            for number, worked in zip(numbers, fact.worked, strict=True)
        )


def number_in(written: str, index: TableIndex) -> Number | None:
    """The one number in part of a step, which may be in the language's words. Its hedge is in English."""
    hedge = _HEDGE.match(written)
    rest = written[hedge.end() if hedge else 0 :].removesuffix(POINTS)
    numbers = [one.number for one in index.evidence.tokens_of(rest) if one.number]
    if len(numbers) != 1:
        return None
    return dataclasses.replace(numbers[0], hedge=hedge[1].lower()) if hedge else numbers[0]


def _stands_for(number: Number, size: Decimal, value: Observation) -> bool:
    """Whether a number is a size, or that in the scale of a value's table, or roughly it as it says."""
    if is_rough(number):
        return bool(agrees(number, size))
    return rounds_to(size, number) or (
        number.scale == 1 and rounds_to(size / value.measure.scale.factor, number)
    )


def _words(text: str) -> _Words:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return collections.Counter(filter(None, re.split(r",?(?:\s+|$)", plain)))
