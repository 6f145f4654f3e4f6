"""Aligns a reference to a plan, in its own language and with no model.

A model learns to invent from any reference that says more than its plan, so a doubtful one is left out.
"""

import dataclasses
import itertools
from collections.abc import Sequence

from tatagen.claims.binding import Fit
from tatagen.claims.judging import judge_sentences
from tatagen.claims.linking import read_sentences
from tatagen.claims.links import Link, LinkedSentence
from tatagen.claims.table_index import index_of
from tatagen.facts.fact import MOST_TIES, Fact
from tatagen.facts.kinds.ranking import Range
from tatagen.facts.relations import Relations
from tatagen.facts.rounding import rounds_to
from tatagen.grammar.table.plans.plan import Plan, PlanWriter
from tatagen.grammar.table.plans.stating import Fault, UnalignedError, facts_stated
from tatagen.grammar.table.plans.trimming import trimmed
from tatagen.language.sentences import split_sentences
from tatagen.tables.observations import Observation
from tatagen.tables.table import Table

# Words that are neither in the table nor in the language's lists.
_MOST_FOREIGN_WORDS = 3
# How much of what sets a label apart a sentence must have.
_LEAST_OF_A_LABEL, _HALF = 0.45, 0.5


@dataclasses.dataclass(frozen=True, kw_only=True)
class Alignment:
    """A reference's plan, or the reason that it has none.

    Attributes:
        plan: What `text` states.
        text: The reference's first supported sentence, without its asides, and with each value in digits
            as the plan has it.
        left_out: The fault of its first sentence that has a number.
    """

    plan: Plan | None = None
    text: str = ""
    left_out: Fault | None = None


class Aligner:
    def __init__(self, table: Table, language: str, relations: Relations, writer: PlanWriter) -> None:
        self._language, self._relations, self._writer = language, relations, writer
        self._index = index_of(table, language)
        self._caption_terms = self._index.title_terms | self._index.unit_terms

    def align(self, reference: str) -> Alignment:
        sentences = list(split_sentences(reference, self._index.evidence.tokens_of(reference)))
        starts = [0, *(tokens[0].start for tokens in sentences[1:]), len(reference)]
        faults = []
        for tokens, (start, end) in zip(sentences, itertools.pairwise(starts), strict=False):
            try:
                if any(token.number for token in tokens):
                    return self._aligned(trimmed(reference[start:end], self._language))
            except UnalignedError as error:
                faults.append(error.fault)
        return Alignment(left_out=next((f for f in faults if f is not Fault.NO_VALUE), Fault.NO_VALUE))

    def _aligned(self, text: str) -> Alignment:
        sentences = read_sentences(text, self._index)
        judged = judge_sentences(text, sentences, self._index)
        if len(judged) != 1:
            raise UnalignedError(Fault.BEYOND_THE_PLAN if judged else Fault.NO_VALUE)
        sentence = sentences[0]
        stated = self._stated(sentence)
        values = list(stated.values())
        facts = facts_stated(self._relations, [value.position for value in values], judged[0].relations)
        plan = self._writer.plan(facts)
        self._check_labels(sentence, facts, values)
        self._check_numbers(sentence, plan)
        self._check_words(text, sentence, values)
        for place, value in reversed(stated.items()):
            number = sentence.links[place].number
            written = next(figure.text for figure in plan.required if figure.amount == value.amount)
            text = text[: number.start] + written + text[number.end :]
        return Alignment(plan=plan, text=trimmed(text, self._language))

    def _stated(self, sentence: LinkedSentence) -> dict[int, Observation]:
        """The value of each of its numbers, by place."""
        links = sentence.links
        if not all(link.source for link in links.values()):
            raise UnalignedError(Fault.FOREIGN_NUMBER)
        values = {place: link for place, link in links.items() if link.source in ("value", "derived")}
        if not values:
            raise UnalignedError(Fault.NO_VALUE)
        if any(link.fit is Fit.WRONG for link in values.values()):
            raise UnalignedError(Fault.WRONG_LABEL)
        if not all(map(self._is_exact, values.values())):
            raise UnalignedError(Fault.INEXACT_NUMBER)
        if any(link.fit is Fit.MISSING for link in values.values()):
            raise UnalignedError(Fault.MISSING_LABEL)
        stated = {at: link.value for at, link in values.items() if link.value}
        if len(set(stated.values())) < len(stated):
            raise UnalignedError(Fault.BEYOND_THE_PLAN)
        return stated

    def _is_exact(self, link: Link) -> bool:
        """Whether a number is its cell's own. A small model would only guess at "a third" or a difference."""
        value = self._relations.values.get(link.cell) if link.value and link.cell else None
        if value is None or value.amount is None or link.number.share or link.number.hedge:
            return False
        return rounds_to(value.amount, link.number) and not value.bound

    def _check_labels(
        self, sentence: LinkedSentence, facts: Sequence[Fact], stated: Sequence[Observation]
    ) -> None:
        """Refuses a sentence that does not name each of the plan's cells, or names another row or column."""
        planned = [value for fact in facts for value in fact.values]
        is_unnamed = any(len(f.cells) > 2 * MOST_TIES and isinstance(f, Range) for f in facts)
        own = self._caption_terms | self._terms(stated)
        for binding in sentence.bindings:
            headings = binding.labels.headings
            for value in stated if is_unnamed else planned:
                heading = headings.get(value.line(binding.axis))
                if heading and not heading.is_total and binding.strength(value) < _LEAST_OF_A_LABEL:
                    raise UnalignedError(Fault.MISSING_LABEL)
            lines = {value.line(binding.axis) for value in planned}
            for mention in binding.mentions:
                terms = {term for place in mention.places for term in sentence.tokens[place].terms}
                # "Households" is half of the section "Household size", and names none of its rows.
                is_named = mention.is_clear and (len(mention.lines) == 1 or mention.strength > _HALF)
                if is_named and lines.isdisjoint(mention.lines) and not terms <= own:
                    raise UnalignedError(Fault.BEYOND_THE_PLAN)

    def _check_numbers(self, sentence: LinkedSentence, plan: Plan) -> None:
        """Refuses a number that a text which is constrained to the plan could not have written."""
        allowed = {figure.amount for figure in plan.allowed}
        for link in sentence.links.values():
            is_name = link.source != "value" and not link.number.is_spelt
            if is_name and allowed.isdisjoint(link.number.readings):
                raise UnalignedError(Fault.BEYOND_THE_PLAN)

    def _check_words(self, text: str, sentence: LinkedSentence, values: Sequence[Observation]) -> None:
        words = [token for token in sentence.tokens if not token.number]
        language = self._index.evidence.lexicon.language
        if any("context" in token.cues for token in sentence.tokens[:2]):
            raise UnalignedError(Fault.NEEDS_CONTEXT)
        if text.count("(") != text.count(")") or any("figure" in token.cues for token in words[:2]):
            raise UnalignedError(Fault.NEEDS_CONTEXT)
        if self._caption_terms and not any(self._caption_terms.intersection(t.terms) for t in words):
            raise UnalignedError(Fault.NEEDS_CONTEXT)
        unknown = [token for token in words if token.terms and self._index.terms.isdisjoint(token.terms)]
        foreign = [token for token in unknown if not token.cues]
        has_name = (
            any(token.start and text[token.start].isupper() for token in foreign)
            and not language.capitalises_nouns
        )
        has_negation = any("negation" in token.cues for token in words) and not self._index.has_negation
        judges = any(language.matches("judgement", text[token.start : token.end]) for token in foreign)
        if (
            has_name
            or has_negation
            or judges
            or len({token.terms for token in foreign}) > _MOST_FOREIGN_WORDS
        ):
            raise UnalignedError(Fault.BEYOND_THE_PLAN)

    def _terms(self, values: Sequence[Observation]) -> set[str]:
        labels = (label for value in values for label in value.labels)
        tokens = (token for label in labels for token in self._index.evidence.tokens_of_label(label))
        return {term for token in tokens for term in token.terms}
