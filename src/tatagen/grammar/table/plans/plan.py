"""A true plan: facts, the text that a model writes for them, and the numbers that go with them."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.blueprints.cell_blueprint import CellBlueprint
from tatagen.facts.fact import Fact
from tatagen.facts.kinds.coverage import Topic
from tatagen.language.numbers import Number
from tatagen.tables.observations import Observation, Position

MOST_STEPS = 4
"""In a sentence."""


class Figure(NamedTuple):
    """A number: as the plan or the table writes it, with its scale word and no unit, and its exact size."""

    text: str
    amount: Decimal
    is_percent: bool = False


@dataclasses.dataclass(frozen=True, eq=False)
class Statement:
    """A fact, and how a text gives its numbers where that is not as they stand.

    Attributes:
        fact: What is so.
        values: For a value, the rough number that stands for it, such as "over 40", or None if none does.
        worked: The rough number that stands for what it works out.
    """

    fact: Fact
    values: Mapping[Observation, Number | None] = dataclasses.field(default_factory=dict)
    worked: Number | None = None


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
        facts: The fact of each step.
        parts: The plan of each of its sentences, if it has several.
    """

    text: str
    cells: tuple[Position, ...]
    at: tuple[str, ...]
    required: tuple[Figure, ...]
    allowed: tuple[Figure, ...]
    blueprint: CellBlueprint = dataclasses.field(repr=False)
    facts: tuple[Fact, ...] = dataclasses.field(repr=False, compare=False)
    parts: tuple["Plan", ...] = dataclasses.field(default=(), repr=False, compare=False)

    @property
    def sentences(self) -> tuple["Plan", ...]:
        """The plan of each sentence."""
        return self.parts or (self,)

    @property
    def has_topic(self) -> bool:
        """Whether it says what the table is about."""
        return any(isinstance(fact, Topic) for fact in self.facts)


def paragraph_of(plans: Sequence[Plan]) -> Plan:
    """The plan that has the sentences of some plans, one after another."""
    parts = tuple(one for plan in plans for one in plan.sentences)
    if len(parts) == 1:
        return parts[0]
    blueprint = CellBlueprint.of_sentences([one.blueprint.steps for one in parts])
    at = {cell: address for one in parts for cell, address in zip(one.cells, one.at, strict=True)}
    required = dict.fromkeys(itertools.chain(*(one.required for one in parts)))
    allowed = dict.fromkeys(itertools.chain(*(one.allowed for one in parts)))
    return Plan(
        text=blueprint.render(),
        cells=tuple(at),
        at=tuple(at.values()),
        required=tuple(required),
        allowed=tuple(figure for figure in allowed if figure not in required),
        blueprint=blueprint,
        facts=tuple(fact for one in parts for fact in one.facts),
        parts=parts,
    )
