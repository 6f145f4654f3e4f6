"""A text in the making: the sentences that have passed, and what becomes of the next."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import NamedTuple

from tatagen.blueprints import split_output
from tatagen.errors import InputError
from tatagen.grammar.table import Sentence
from tatagen.grammar.table.plans import Plan
from tatagen.inference.decoding import Output
from tatagen.tables import Prediction, link_numbers
from tatagen.writing.constraints import Brief

Part = str | Sentence
"""A model's sentence, or the grammar's."""


class Composition(NamedTuple):
    """A finished text, and its sentences. One that was not judged is a single part."""

    prediction: Prediction
    parts: tuple[Part, ...]

    @classmethod
    def whole(cls, prediction: Prediction) -> "Composition":
        return cls(prediction, (prediction.text,))


class Attempt(NamedTuple):
    """What one output adds to a draft.

    Attributes:
        output: All that the model wrote, from its blueprint on.
        plan: The true plan of cells that it wrote, if it wrote one.
        passed: Its new sentences, up to the first that fails.
        rest: The text from that one on.
        is_complete: Whether nothing is left to write.
        score: What ranks it among its equals.
    """

    output: Output
    plan: Plan | None
    passed: tuple[str, ...]
    rest: str
    is_complete: bool
    score: float = 0.0

    @property
    def merit(self) -> tuple[bool, int, float]:
        return self.is_complete, 0 if self.is_complete else len(self.passed), self.score


class Draft:
    """One text, which grows by the sentences that pass.

    Attributes:
        brief: What the next output must begin with, and keep to.
        parts: The sentences so far.
        draws: How often the next sentence has been drawn.
        is_done: Whether it is finished.
    """

    def __init__(self, brief: Brief) -> None:
        self.brief, self.parts, self.draws, self.is_done = brief, list[Part](), 0, False
        self._best: Attempt
        self._is_cut_short = False

    @property
    def text(self) -> str:
        return " ".join(filter(None, (one if isinstance(one, str) else one.text for one in self.parts)))

    def take(self, attempts: Sequence[Attempt]) -> None:
        """Adds the sentences of the best of some attempts. Among equals, that is the first."""
        earlier = [self._best._replace(passed=())] if self.draws else []
        self._best = best = max([*earlier, *attempts], key=lambda one: one.merit)
        # An output that goes on beyond what passed has been a draw of the next sentence too.
        self.draws = int(not self.brief.is_stepwise) if best.passed else self.draws + 1
        self._add(best.passed, is_done=best.is_complete)

    def leave_to_the_grammar(self) -> None:
        """Has the grammar write the next sentence. With no plan, that is the last."""
        best, planner, self.draws = self._best, self.brief.planner, 0
        if best.plan:
            sentences = planner.sentences(best.plan)
            self._add([sentences[len(self.parts)]], is_done=len(self.parts) + 1 == len(sentences))
        else:
            plan = self._plan_of_numbers
            self._add([planner.say(plan)] if plan else [], is_done=True)

    def keep_as_it_is(self) -> None:
        """Takes the best that the model wrote, though it fails."""
        best, self.draws = self._best, 0
        self._is_cut_short |= best.output.stop == "length"
        has_more = self.brief.is_stepwise and best.plan and len(self.parts) + 1 < len(best.plan.sentences)
        self._add([best.rest], is_done=not has_more)

    def composition(self) -> Composition:
        best = self._best
        generators = tuple("model" if isinstance(one, str) else "grammar" for one in self.parts)
        found = dataclasses.replace(self.brief.prediction(best.output), text=self.text)
        if "grammar" not in generators and (self.parts or best.is_complete):
            # What ran on beyond the plan has been cut off.
            is_whole = best.plan and not self._is_cut_short
            return Composition(
                dataclasses.replace(found, stop="eos") if is_whole else found, tuple(self.parts)
            )
        if not best.plan:
            plan = None if "model" in generators else self._plan_of_numbers
            own = {"blueprint": plan.text, "cells": plan.cells, "at": plan.at} if plan else {}
            found = Prediction(id=found.id, text=found.text, **own)  # type: ignore[arg-type]
        mixed = generators if "model" in generators else None
        return Composition(
            dataclasses.replace(found, stop=None, generators=mixed, generator="grammar"), tuple(self.parts)
        )

    def _add(self, parts: Sequence[Part], *, is_done: bool) -> None:
        self.parts += parts
        self.is_done = is_done
        if parts and not is_done:
            self.brief = self.brief.going_on(self._best.output, self._best.plan, self.text)

    @functools.cached_property
    def _plan_of_numbers(self) -> Plan | None:
        """For an output with no true plan, that of the cells in its blueprint, or else the table's best."""
        brief, planner = self.brief, self.brief.planner

        def cells(text: str) -> list[tuple[int, int]]:
            return [
                one.cell
                for one in link_numbers(text, brief.example.table, brief.language)
                if one.value and one.cell
            ]

        said = set(cells(self.text))
        try:
            plans = [planner.from_cells(cells(split_output(self._best.output.text).blueprint or ""))]
        except InputError:
            plans = planner.leading(1)
        return next((plan for plan in plans if not said.issuperset(plan.cells)), None)
