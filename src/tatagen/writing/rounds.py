"""Decodes the outputs that briefs ask for, and draws again until every text is settled."""

import dataclasses
import itertools
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from tatagen.inference.blocks import power_of_two
from tatagen.inference.decoding import Decoding, Output
from tatagen.inference.generate import generate_as_finished
from tatagen.inference.guides import Constraints, Guide, Rules
from tatagen.inference.lanes import cpu_lanes
from tatagen.inference.sizing import OneShape
from tatagen.inference.slots import pages_for
from tatagen.model.pretrained import Model
from tatagen.model.vocabulary import Tokens
from tatagen.writing.constraints import Brief, Guidance
from tatagen.writing.drafts import Composition, Draft
from tatagen.writing.selection import CandidateSelector
from tatagen.writing.stepwise import PlanChoice

_log = logging.getLogger(__name__)
_SEEDS = 2**32
# Later rounds are many and small, so they share their sizes, which are compiled once.
_SLOTS_FOR_REDRAWS, _SHORTEST_INPUT, _PAGES_A_SLOT = 8, 128, 6
_LONGEST_CHOICE = 128


class Rounds:
    """One model's decoding.

    Args:
        model: The generator.
        guidance: Its constraints, and how it decodes.
        dtype: What it computes in.
        shape: Makes every call use the same compiled code.
    """

    def __init__(self, model: Model, guidance: Guidance, dtype: str, shape: OneShape | None) -> None:
        self._model, self._guidance, self._dtype = model, guidance, dtype
        self._shape, self._choice_shape = shape, shape and OneShape(shape.length)
        self._redraw_shape = shape or OneShape(_SHORTEST_INPUT, shrinks=True)

    def first(
        self, briefs: Sequence[Brief], inputs: Sequence[Tokens], decoding: Decoding | None = None
    ) -> Iterator[tuple[int, list[Output]]]:
        """The index and the candidates of each brief, as they finish."""
        return self._decode(briefs, inputs, decoding or self._guidance.decoding.first_draw, self._shape)

    def choose(self, choices: Sequence[PlanChoice], inputs: Sequence[Tokens]) -> dict[int, Output]:
        """What the model writes for each table that has plans to choose among."""
        open_ = [at for at, one in enumerate(choices) if len(one.plans) > 1]
        decoding = dataclasses.replace(
            self._guidance.decoding, num_candidates=1, max_new_tokens=_LONGEST_CHOICE, repetition_penalty=1.0
        )
        constraints = Constraints(Rules(), [choices[at].guide() for at in open_])
        found = generate_as_finished(
            self._model,
            [inputs[at] for at in open_],
            decoding,
            constraints=constraints,
            dtype=self._dtype,
            shape=self._choice_shape,
        )
        return {open_[place]: output for place, (output,) in found}

    def settle(
        self,
        selector: CandidateSelector,
        briefs: Sequence[Brief],
        drawn: Iterable[tuple[int, Sequence[list[Output]]]],
        input_of: Callable[[int, Brief], Tokens],
    ) -> list[Composition]:
        """Each brief's text. `drawn` gives its place, and the first candidates of it or of each sentence."""
        drafts = list(map(Draft, briefs))
        waiting: list[list[list[Output]]] = [[] for _ in briefs]

        def judge_waiting() -> None:
            while ready := [at for at, one in enumerate(drafts) if waiting[at] and not one.draws]:
                selector.advance([drafts[at] for at in ready], [waiting[at].pop(0) for at in ready])

        for batch in selector.batches(drawn):
            for at, candidates in batch:
                waiting[at] += candidates
            judge_waiting()
        for number in itertools.count(1):
            judge_waiting()
            if not (left := [at for at, one in enumerate(drafts) if not one.is_done]):
                break
            if number == 1:
                _log.info("Drawing a sentence again for %d of %d.", len(left), len(drafts))
            searched = [at for at in left if self._is_searched(drafts[at])]
            for group, method in ((searched, "beam"), ([at for at in left if at not in searched], "sample")):
                again = [drafts[at].brief for at in group]
                found = self._again(again, list(map(input_of, group, again)), method, number) if group else ()
                for some in selector.batches(found):
                    selector.advance([drafts[group[place]] for place, _ in some], [one for _, one in some])
        return [draft.composition() for draft in drafts]

    def _is_searched(self, draft: Draft) -> bool:
        """Whether its next draw is a beam search, since samples mostly repeat a greedy sentence."""
        return (
            draft.brief.is_stepwise and draft.draws == 1 and self._guidance.decoding.decode_method == "greedy"
        )

    def _again(
        self, briefs: Sequence[Brief], inputs: Sequence[Tokens], method: Any, number: int
    ) -> Iterator[tuple[int, list[Output]]]:
        own, shape = self._guidance.decoding, self._redraw_shape
        if not self._shape:
            shape.length = max(shape.length, power_of_two(max(map(len, inputs))))
            shape.pages = min(pages_for(shape.length), _PAGES_A_SLOT)
        count = own.num_beams if method == "beam" else own.num_candidates
        slots = _SLOTS_FOR_REDRAWS * cpu_lanes(2 * _SLOTS_FOR_REDRAWS, count)
        decoding = dataclasses.replace(
            own,
            decode_method=method,
            num_candidates=count,
            decode_seed=(own.decode_seed + number) % _SEEDS,
            decode_batch_size=min(own.decode_batch_size, slots),
        )
        return self._decode(briefs, inputs, decoding, shape)

    def _decode(
        self, briefs: Sequence[Brief], inputs: Sequence[Tokens], decoding: Decoding, shape: OneShape | None
    ) -> Iterator[tuple[int, list[Output]]]:
        guidance, count = self._guidance, decoding.num_candidates
        is_stepwise = any(brief.is_stepwise for brief in briefs)
        has_guides = guidance.constrains_numbers if is_stepwise else guidance.has_guides
        guides: list[Guide] = [brief.guide() for brief in briefs] if has_guides else []
        # A sentence has no blueprint before it, and so needs only the half of the room that is for text.
        rules = guidance.rules._replace(marker=None) if is_stepwise else guidance.rules
        room = max(decoding.max_new_tokens // 2, 1) if is_stepwise else decoding.max_new_tokens
        # Candidates fill a batch as inputs do, but share their input's keys and values.
        slots = max(min(decoding.decode_batch_size, 4 * decoding.decode_batch_size // count), 1)
        return generate_as_finished(
            self._model,
            inputs,
            dataclasses.replace(decoding, decode_batch_size=slots, max_new_tokens=room),
            num_outputs=count,
            prefixes=[brief.prefix for brief in briefs],
            constraints=Constraints(rules, guides) if guides or rules.marker is not None else None,
            dtype=self._dtype,
            shape=shape,
        )
