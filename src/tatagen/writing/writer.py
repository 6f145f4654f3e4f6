"""Has a model write about tables: under its constraints, to any plans that are given, and with selection."""

import contextlib
import dataclasses
import itertools
import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tatagen.blueprints import Blueprint, is_cell_blueprint, split_output
from tatagen.errors import InputError
from tatagen.grammar.table.plans import Plan
from tatagen.grammar.table.plans.planner import planner_for
from tatagen.inference.decoding import MAX_CANDIDATES, Decoding, Output
from tatagen.inference.generate import as_decoded
from tatagen.inference.inputs import PromptForm, Tokenized
from tatagen.inference.sizing import OneShape
from tatagen.metrics.learned import StataScorer
from tatagen.model.pretrained import Model
from tatagen.model.vocabulary import Tokens
from tatagen.progress import progress
from tatagen.tables import Example, Prediction
from tatagen.writing.constraints import Brief, Guidance
from tatagen.writing.drafts import Composition
from tatagen.writing.rounds import Rounds
from tatagen.writing.selection import CandidateSelector
from tatagen.writing.stepwise import PlanChoice, SentenceBrief

_log = logging.getLogger(__name__)
# A table's plans take about a megabyte, so only this many tables have theirs at once.
_GUIDED_AT_ONCE = 256
# Samples often share their blueprint.
_SAMPLES_A_PLAN = 4


class TextRequest(NamedTuple):
    """One text to write, and the plan that it must follow, if any."""

    row: Tokenized
    plan: Plan | Blueprint | None = None


def given_plan(
    kind: str,
    example: Example,
    blueprint: str | None,
    cells: Sequence[Sequence[int] | str] | None,
    steps: Collection[str] | None = None,
) -> Plan | Blueprint | None:
    """What a user asks of a model that writes this kind of blueprint. A blueprint wins over cells."""
    if blueprint is None and cells is None:
        return None
    if kind == "none":
        raise InputError(
            "This model writes no blueprint, so it cannot follow a plan. Use one that was trained on "
            "blueprints, or set BLUEPRINT_KIND if this one was."
        )
    try:
        if kind == "cells":
            planner = planner_for(example, steps)
            return planner.from_cells(cells or []) if blueprint is None else planner.from_text(blueprint)
        text = split_output(blueprint or "").blueprint or blueprint or ""
        if is_cell_blueprint(text) or not Blueprint.parse(text).pairs:
            raise InputError("This model plans in questions. Give a blueprint such as '57%. How many? |'.")
        return Blueprint.parse(text)
    except InputError as error:
        raise InputError(f"{example.id}: {error}") from None


class Writer:
    """A model, with the constraints and the selector that its decoding settings ask for.

    Args:
        model: The generator.
        decoding: How it decodes, and how its candidates are chosen among.
        kind: The blueprints that it writes: `cells`, `english`, `translated` or `none`.
        dtype: What it computes in.
        stata: Scores the candidates in place of `check`.
        steps: The kinds of step that it was taught, if not all.
        shape: Makes every call use the same compiled code.
        prompts: The form of its input for one sentence, if it was taught to word a plan in that way.
    """

    def __init__(
        self,
        model: Model,
        decoding: Decoding,
        kind: str,
        dtype: str = "float32",
        stata: StataScorer | None = None,
        steps: Collection[str] | None = None,
        shape: OneShape | None = None,
        prompts: PromptForm | None = None,
    ) -> None:
        decoding = decoding.for_kind(kind)
        self._vocabulary, self._decoding = model.vocabulary, decoding
        self._guidance = Guidance(model.vocabulary, model.architecture.vocab_size, decoding, kind, steps)
        self._prompts = prompts if self._guidance.constrains_plan else None
        self._rounds = Rounds(as_decoded(model, decoding), self._guidance, dtype, shape)
        self._selector = CandidateSelector(decoding, stata) if decoding.selects else None

    def write(self, requests: Sequence[TextRequest], *, quietly: bool = False) -> list[Prediction]:
        """A prediction for each request, in order. `quietly` shows no progress, and counts no faults."""
        return [one.prediction for one in self.compose(requests, quietly=quietly)]

    def compose(self, requests: Sequence[TextRequest], *, quietly: bool = False) -> list[Composition]:
        """As `write`, with the sentences of each text."""
        needs_tables = self._selector or self._guidance.has_guides
        if needs_tables and not all(request.row.example.has_table for request in requests):
            raise InputError(
                "Constraints and selection read each example's table, and this task gives none. "
                "Give it the fields title, unit_of_measure and table_data, or switch them off."
            )
        if self._selector:
            self._selector.check_held_out([request.row.example for request in requests])
        texts: list[Composition] = []
        step = _GUIDED_AT_ONCE if self._guidance.has_guides or self._selector else max(len(requests), 1)
        with (
            contextlib.nullcontext(lambda: None)
            if quietly
            else progress("Decoding", len(requests)) as advance
        ):
            for start in range(0, len(requests), step):
                part = requests[start : start + step]
                briefs = [Brief(self._guidance, row.example, plan) for row, plan in part]
                inputs = [row.inputs for row, _ in part]
                if self._prompts:
                    texts += self._by_sentence(briefs, inputs, self._prompts, advance)
                else:
                    texts += self._at_once(briefs, inputs, advance)
        if not quietly:
            self._report([one.prediction for one in texts])
        return texts

    def different_plans(self, row: Tokenized, count: int) -> list[Plan] | list[Blueprint]:
        """Up to `count`: the grammar's choice of cells that do not repeat, or blueprints that are sampled."""
        brief = Brief(self._guidance, row.example)
        if self._guidance.kind == "cells":
            return brief.planner.leading(count)
        sampling = dataclasses.replace(
            self._decoding,
            decode_method="greedy",
            num_candidates=min(_SAMPLES_A_PLAN * count, MAX_CANDIDATES),
        )
        ((_, outputs),) = self._rounds.first([brief], [row.inputs], sampling)
        parts = (split_output(output.text) for output in outputs)
        found = dict.fromkeys(Blueprint.parse(one.blueprint or "") for one in parts if one.reached_text)
        return [blueprint for blueprint in found if blueprint.pairs][:count]

    def _at_once(
        self, briefs: Sequence[Brief], inputs: Sequence[Tokens], advance: Callable[[], None]
    ) -> list[Composition]:
        """The texts of a model that writes any blueprint and all its text as one output."""

        def drawn() -> Iterator[tuple[int, list[list[Output]]]]:
            for index, found in self._rounds.first(briefs, inputs):
                advance()
                yield index, [found]

        if self._selector:
            return self._rounds.settle(self._selector, briefs, drawn(), lambda at, _: inputs[at])
        outputs = {index: one for index, ((one,),) in drawn()}
        return [Composition.whole(brief.prediction(outputs[at])) for at, brief in enumerate(briefs)]

    def _by_sentence(
        self,
        briefs: Sequence[Brief],
        inputs: Sequence[Tokens],
        prompts: PromptForm,
        advance: Callable[[], None],
    ) -> list[Composition]:
        """The texts of a model that chooses a plan, and then words all its sentences side by side."""

        choices = list(map(PlanChoice, briefs))
        written = self._rounds.choose(choices, inputs)
        plans = {at: plan for at, one in enumerate(choices) if (plan := one.chosen(written.get(at)))}
        texts = self._worded(briefs, plans, prompts, advance)
        # It may have chosen a plan that it cannot word. The best is the one that it has been taught most.
        others = {
            at: best
            for at, text in texts.items()
            if text.prediction.generator != "model" and (best := choices[at].best) and best != plans[at]
        }
        again = self._worded(briefs, others, prompts, lambda: None) if others else {}
        texts |= {at: text for at, text in again.items() if text.prediction.generator == "model"}
        # A table with no values has no plan, and so nothing to say.
        blanks = (Prediction(id=one.example.id, text="", generator="grammar") for one in briefs)
        return [texts.get(at) or Composition(blank, ()) for at, blank in enumerate(blanks)]

    def _worded(
        self,
        briefs: Sequence[Brief],
        plans: Mapping[int, Plan],
        prompts: PromptForm,
        advance: Callable[[], None],
    ) -> dict[int, Composition]:
        """The text of each plan, by the place of its brief."""

        def input_of(_: int, brief: Any) -> Tokens:
            return prompts.tokens(brief.prompt, self._vocabulary)

        openings = [SentenceBrief(briefs[at], plan) for at, plan in plans.items()]
        asked = [
            (at, one.at(place)) for at, one in enumerate(openings) for place in range(len(one.plan.sentences))
        ]

        def drawn() -> Iterator[tuple[int, list[list[Output]]]]:
            """Each text's candidates, once all its sentences have them."""
            outputs: list[list[list[Output]]] = [[[] for _ in one.plan.sentences] for one in openings]
            for index, found in self._rounds.first(
                [one for _, one in asked], list(itertools.starmap(input_of, asked))
            ):
                at, brief = asked[index]
                outputs[at][brief.place] = found
                if all(outputs[at]):
                    advance()
                    yield at, outputs[at]

        if self._selector:
            texts = self._rounds.settle(self._selector, openings, drawn(), input_of)
        else:
            each = dict(drawn())
            texts = [one.joined([output for (output,) in each[at]]) for at, one in enumerate(openings)]
        return dict(zip(plans, texts, strict=True))

    def _report(self, predictions: Sequence[Prediction]) -> None:
        total = len(predictions)
        if textless := sum(not split_output(one.text).reached_text for one in predictions):
            _log.warning(
                "%d of %d blueprints never reached their text, and stand in for it.", textless, total
            )
        if empty := sum(not one.text.strip() for one in predictions):
            _log.warning("%d of %d outputs are empty.", empty, total)
        if unfinished := sum(one.stop == "length" for one in predictions):
            _log.warning(
                "%d of %d outputs stopped at MAX_NEW_TOKENS, which is %d.",
                *(unfinished, total, self._decoding.max_new_tokens),
            )
        if replaced := sum(one.generator == "grammar" for one in predictions):
            _log.info("In %d of %d texts the grammar wrote what the model could not.", replaced, total)
