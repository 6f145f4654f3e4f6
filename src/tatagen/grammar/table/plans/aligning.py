"""Aligns a reference to a plan, in its own language and with no model.

A model learns to invent from any reference that says more than its plan, so a doubtful one is left out.
"""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

from tatagen.grammar.table.facts import MOST_TIES, Fact, Relation
from tatagen.grammar.table.plans.plan import Plan, PlanWriter, labels_of
from tatagen.grammar.table.plans.relations import Relations
from tatagen.grammar.table.plans.stating import CLAIMS, Fault, Stated, UnalignedError, Word, facts_stated
from tatagen.grammar.table.plans.trimming import is_judgement, trimmed
from tatagen.tables.binding import Fit
from tatagen.tables.lexicon import folded_words
from tatagen.tables.links import Link, Sentence, read_sentences
from tatagen.tables.sentences import split_sentences
from tatagen.tables.support import rounds_to
from tatagen.tables.table import Table
from tatagen.tables.table_index import index_of
from tatagen.tables.values import Value, line_of

# Words that are neither in the table nor in the language's lists.
_MOST_FOREIGN_WORDS = 3
# How much of what sets a label apart a sentence must have.
_LEAST_OF_A_LABEL = 0.45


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
        self._captions = [f" {' '.join(folded_words(text))} " for text in (table.title, table.unit)]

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
        if len(sentences) != 1:
            raise UnalignedError(Fault.BEYOND_THE_PLAN if sentences else Fault.NO_VALUE)
        (sentence,) = sentences
        stated = self._stated(sentence)
        values = [self._relations.values[one.cell] for one in stated]
        facts = facts_stated(self._relations, stated, list(self._claims(text, sentence, values)))
        plan = self._writer.plan(facts)
        self._check_labels(sentence, facts, values)
        self._check_numbers(sentence, plan)
        self._check_words(text, sentence, values)
        for one, value in zip(reversed(stated), reversed(values), strict=True):
            number = sentence.links[one.place].number
            written = next(figure.text for figure in plan.required if figure.amount == value.amount)
            text = text[: number.start] + written + text[number.end :]
        return Alignment(plan=plan, text=trimmed(text, self._language))

    def _stated(self, sentence: Sentence) -> list[Stated]:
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
        stated = [Stated(link.cell, at, sentence.clauses[at]) for at, link in values.items() if link.cell]
        if len({one.cell for one in stated}) < len(stated):
            raise UnalignedError(Fault.BEYOND_THE_PLAN)
        return stated

    def _is_exact(self, link: Link) -> bool:
        """A small model cannot learn to work out "a third", "over 40" or a difference, and would guess."""
        value = self._relations.values.get(link.cell) if link.value and link.cell else None
        if value is None or value.amount is None or link.number.share or link.number.hedge:
            return False
        return rounds_to(value.amount, link.number) and not set("<>").intersection(str(value.cell))

    def _claims(self, text: str, sentence: Sentence, values: Sequence[Value]) -> Iterator[Word]:
        """The words that make a claim, unlike the "lowest" of "lowest quintile"."""
        labels = {
            place
            for binding in sentence.bindings
            for mention in binding.mentions
            if any(line_of(value, binding.axis) in mention.lines for value in values)
            for place in mention.places
        }
        names = (f" {' '.join(folded_words(label))} " for value in values for label in labels_of(value))
        sources, tokens = [*self._captions, *names], sentence.tokens
        for place, token in enumerate(tokens):
            cue = next((cue for cue in CLAIMS if cue in token.cues), None)
            if cue is None or place in labels:
                continue
            # With the word before it, or the word after it, it may be quoted from the table.
            pairs = itertools.pairwise(tokens[max(place - 1, 0) : place + 2])
            phrases = (folded_words(text[a.start : b.end]) for a, b in pairs if a.terms and b.terms)
            quotations = [f" {' '.join(phrase)} " for phrase in phrases if len(phrase) > 1]
            # A title that asks whether a thing varies does not make "varies from" a quotation.
            if cue == "range" or not any(one in source for one in quotations for source in sources):
                yield Word(cue, place, sentence.clauses[place])

    def _check_labels(self, sentence: Sentence, facts: Sequence[Fact], stated: Sequence[Value]) -> None:
        """The sentence names each of the plan's cells, and no other row or column."""
        planned = [value for fact in facts for value in (*fact.first, *fact.second)]
        is_unnamed = any(len(f.cells) > 2 * MOST_TIES and f.relation is Relation.RANGE for f in facts)
        own = self._caption_terms | self._terms(stated)
        for binding in sentence.bindings:
            headings = binding.labels.headings
            for value in stated if is_unnamed else planned:
                heading = headings.get(line_of(value, binding.axis))
                if heading and not heading.is_total and binding.strength(value) < _LEAST_OF_A_LABEL:
                    raise UnalignedError(Fault.MISSING_LABEL)
            lines = {line_of(value, binding.axis) for value in planned}
            for mention in binding.mentions:
                terms = {term for place in mention.places for term in sentence.tokens[place].terms}
                if mention.is_clear and lines.isdisjoint(mention.lines) and not terms <= own:
                    raise UnalignedError(Fault.BEYOND_THE_PLAN)

    def _check_numbers(self, sentence: Sentence, plan: Plan) -> None:
        """A text that is constrained to its plan could not have written any other."""
        allowed = {figure.amount for figure in plan.allowed}
        for link in sentence.links.values():
            is_name = link.source != "value" and not link.number.is_spelt
            if is_name and allowed.isdisjoint(link.number.readings):
                raise UnalignedError(Fault.BEYOND_THE_PLAN)

    def _check_words(self, text: str, sentence: Sentence, values: Sequence[Value]) -> None:
        words = [token for token in sentence.tokens if not token.number]
        if any("context" in token.cues for token in sentence.tokens[:2]):
            raise UnalignedError(Fault.NEEDS_CONTEXT)
        if text.count("(") != text.count(")") or any("figure" in token.cues for token in words[:2]):
            raise UnalignedError(Fault.NEEDS_CONTEXT)
        if self._caption_terms and not any(self._caption_terms.intersection(t.terms) for t in words):
            raise UnalignedError(Fault.NEEDS_CONTEXT)
        unknown = [token for token in words if token.terms and self._index.terms.isdisjoint(token.terms)]
        foreign = [token for token in unknown if not token.cues]
        has_name = any(token.start and text[token.start].isupper() for token in foreign)
        has_negation = any("negation" in token.cues for token in words) and not self._index.has_negation
        judges = any(is_judgement(text[token.start : token.end], self._language) for token in foreign)
        if (
            has_name
            or has_negation
            or judges
            or len({token.terms for token in foreign}) > _MOST_FOREIGN_WORDS
        ):
            raise UnalignedError(Fault.BEYOND_THE_PLAN)

    def _terms(self, values: Sequence[Value]) -> set[str]:
        labels = (label for value in values for label in labels_of(value))
        tokens = (token for label in labels for token in self._index.evidence.tokens_of_label(label))
        return {term for token in tokens for term in token.terms}
