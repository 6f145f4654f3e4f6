"""The parts of a story."""

from collections.abc import Iterable
from typing import NamedTuple

from tatagen.facts.fact import Fact, evaluate

LEAD, STRONG, FAIR, WEAK = 1.0, 0.8, 0.5, 0.25
"""What a point is worth. A weak one is made only if more sentences are asked for."""


class StoryPoint(NamedTuple):
    """One fact, or two that share a sentence, and how much a reader would miss them."""

    facts: tuple[Fact, ...]
    worth: float


def point(worth: float, *facts: Fact | None) -> list[StoryPoint]:
    """The point of those of some facts that hold, or none."""
    held = tuple(fact for fact in facts if fact and evaluate(fact).holds)
    return [StoryPoint(held, worth)] if held else []


def first(*found: Iterable[Fact]) -> Fact | None:
    """The first fact that holds, of several searches."""
    return next((fact for facts in found for fact in facts if evaluate(fact).holds), None)
