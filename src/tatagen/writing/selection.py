"""Judges what a model wrote by the verdict of each sentence, and ranks the candidates that do as well."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from tatagen.claims.texts import judge_after
from tatagen.claims.verdicts import JudgedSentence
from tatagen.grammar.table.plans import Plan
from tatagen.inference.decoding import Decoding, Output
from tatagen.language.languages import lacks_file, require_file
from tatagen.metrics.attribution import Checker
from tatagen.metrics.attribution.checker import DEV_WEIGHTS
from tatagen.metrics.failures import find_failures
from tatagen.metrics.held_out import check_held_out
from tatagen.metrics.learned import StataScorer, exposure_of
from tatagen.tables import Example
from tatagen.writing.constraints import Brief
from tatagen.writing.drafts import Attempt, Composition, Draft
from tatagen.writing.faults import sentence_fault

_T = TypeVar("_T")


class CandidateSelector:
    """Judges candidates with `check`, and scores them with that or, if it is given, with StATA."""

    def __init__(self, decoding: Decoding, stata: StataScorer | None = None) -> None:
        self._decoding, self._stata = decoding, stata
        self._scores = decoding.num_candidates > 1 or decoding.min_score > 0

    @functools.cached_property
    def _checker(self) -> Checker:
        return Checker.load(self._decoding.selector_path or DEV_WEIGHTS)

    def check_held_out(self, examples: Sequence[Example]) -> None:
        """Refuses tables that it was trained on, or whose language it cannot read."""
        for example in () if self._decoding.keep_unverified and not self._scores else examples:
            remedy = "Or set NUM_CANDIDATES = 1, NUM_ROUNDS = 1 and GRAMMAR_FALLBACK = False."
            require_file(example.language, example.id, "choosing among candidates", remedy)
        if self._scores:
            exposure = exposure_of(self._stata) if self._stata else self._checker.exposure
            check_held_out("The selector", exposure, examples)

    def batches(self, arriving: Iterable[_T]) -> Iterable[list[_T]]:
        """What to judge together. `check` takes each as it comes, while the rest are being decoded."""
        return filter(None, [list(arriving)]) if self._stata else ([one] for one in arriving)

    def advance(self, drafts: Sequence[Draft], outputs: Sequence[Sequence[Output]]) -> None:
        """Gives each draft the best of its outputs. A sentence whose draws are used up is then settled."""
        distinct = [list({output.text: output for output in group}.values()) for group in outputs]
        pairs = [(draft, output) for draft, group in zip(drafts, distinct, strict=True) for output in group]
        attempts = (
            self._attempt(*pair, score) for pair, score in zip(pairs, self._score(pairs), strict=True)
        )
        for draft, group in zip(drafts, distinct, strict=True):
            draft.take([next(attempts) for _ in group])
            if not draft.is_done and draft.draws >= (self._decoding.num_rounds or 1):
                (draft.leave_to_the_grammar if self._decoding.grammar_fallback else draft.keep_as_it_is)()

    def settle(self, brief: Brief, output: Output) -> Composition:
        """The text of an output that cannot be drawn again. From its first fault on, the grammar writes."""
        draft = Draft(brief)
        self.advance([draft], [[output]])
        while not draft.is_done:
            draft.leave_to_the_grammar()
        return draft.composition()

    def _score(self, pairs: Sequence[tuple[Draft, Output]]) -> list[float]:
        if not self._scores:
            return [0.0] * len(pairs)
        examples = [draft.brief.example for draft, _ in pairs]
        texts = [output.as_prediction("").text for _, output in pairs]
        if self._stata:
            results = self._stata.score(texts, examples)
            return [one.score if one.probability is None else one.probability for one in results]
        return [self._checker.check(text, row).score for text, row in zip(texts, examples, strict=True)]

    def _attempt(self, draft: Draft, output: Output, score: float) -> Attempt:
        brief = draft.brief
        text, plan = brief.new_text(output), brief.plan_of(output)
        if lacks_file(brief.example.language):  # Nothing can be held against it.
            return Attempt(output, plan, (text,), "", is_complete=True)
        judged = (
            judge_after(draft.text, text, brief.planner.index) if score >= self._decoding.min_score else []
        )
        if plan and (brief.is_stepwise or not self._decoding.keep_unverified):
            groups = list(itertools.islice(_planned(draft, plan, judged), 1 if brief.is_stepwise else None))
            is_complete = len(draft.parts) + len(groups) == len(plan.sentences)
            passed = [" ".join(one.text for one in group) for group in groups]
            count = sum(map(len, groups))
        else:
            plan, count = (
                None,
                next((at for at, one in enumerate(judged) if not self._passes(one, brief)), len(judged)),
            )
            is_complete = count == len(judged) and score >= self._decoding.min_score
            if not self._decoding.keep_unverified:
                is_complete &= not find_failures(output.as_prediction(""), brief.example)
                count = min(count, len(judged) - (not is_complete))
            passed = [text] if is_complete else [one.text for one in judged[:count]]
        rest = " ".join(one.text for one in judged[count:]) if count > 0 else text
        return Attempt(output, plan, tuple(passed), rest, is_complete, score)

    def _passes(self, sentence: JudgedSentence, brief: Brief) -> bool:
        if self._decoding.keep_unverified:
            return sentence.verdict != "contradicted"
        return not sentence_fault(sentence, brief.example)


def _planned(draft: Draft, plan: Plan, judged: Sequence[JudgedSentence]) -> Iterator[list[JudgedSentence]]:
    """The sentences that word each of a plan's next, for as long as they do. A step may have its own."""
    brief, said, sentences = draft.brief, draft.text, iter(judged)
    for each in brief.planner.wordings(plan)[len(draft.parts) :]:
        wordings, group = each.after(said), []
        for sentence in sentences:
            group.append(sentence)
            if len(group) > len(wordings.plan.facts) or sentence_fault(sentence, brief.example):
                return
            if not wordings.fault(group):
                break
        else:
            return
        said = " ".join([said, *(one.text for one in group)])
        yield group
