"""Aligns a reference to a plan with `check`, sentence by sentence, in its own language and with no model.

A model learns to invent from any sentence that says more than its plan, so a doubtful one is left out.
"""

import dataclasses
import re
from collections.abc import Sequence

from tatagen.claims.linking import read_sentences
from tatagen.claims.table_index import index_of
from tatagen.claims.texts import judge_text
from tatagen.claims.verdicts import JudgedSentence
from tatagen.facts.fact import size_of
from tatagen.facts.kinds.value import Level
from tatagen.facts.rounding import agrees
from tatagen.grammar.table.plans.fidelity import foreign_words
from tatagen.grammar.table.plans.plan import Plan, paragraph_of
from tatagen.grammar.table.plans.rendering import PlanWriter
from tatagen.grammar.table.plans.stating import Fault, UnalignedError, is_rough, lacks_a_label, statements_of
from tatagen.grammar.table.plans.trimming import trimmed
from tatagen.language.languages import load_language
from tatagen.language.words import words_of
from tatagen.tables.outputs import MOST_SENTENCES
from tatagen.tables.table import Table

# Words that are neither in the table nor in the language's lists.
_MOST_FOREIGN_WORDS = 3
# A word such as "this" or "however" points back if it is among a sentence's first few.
_OPENING_WORDS = 3


@dataclasses.dataclass(frozen=True, kw_only=True)
class Alignment:
    """A reference's plan, or the reason that it has none.

    Attributes:
        plan: What `text` states, with a sentence for each of its own.
        sentences: The reference's supported sentences, without their asides, and with each exact value in
            digits.
        left_out: If none is kept, the fault of the sentence that came nearest.
    """

    plan: Plan | None = None
    sentences: tuple[str, ...] = ()
    left_out: Fault | None = None

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


class Aligner:
    """Aligns the references of one table, in a language that has a file."""

    def __init__(self, table: Table, language: str) -> None:
        self._language, self._index = language, index_of(table, language)
        self._writer = PlanWriter(self._index.reading, load_language(language))

    def align(self, reference: str) -> Alignment:
        judged = judge_text(reference, self._index)
        texts = [trimmed(one.text, self._language) for one in judged]
        places, faults = [at for at, text in enumerate(texts) if text], set[Fault]()
        # A sentence may have leant on one that is dropped, so the rest are judged again until all hold.
        while places:
            wanted = [texts[at] for at in places]
            if wanted != [one.text for one in judged]:
                judged = self._judged(wanted)
            kept: dict[int, tuple[Plan, str]] = {}
            for at, sentence in zip(places, judged, strict=True):
                try:
                    said = " ".join(text for _, text in kept.values())
                    kept[at] = self._aligned(sentence, said, follows_on=at - 1 in kept)
                except UnalignedError as error:
                    faults.add(error.fault)
            if len(kept) == len(places):
                plans, sentences = zip(*list(kept.values())[:MOST_SENTENCES], strict=True)
                return Alignment(plan=paragraph_of(plans), sentences=sentences)
            places = list(kept)
        return Alignment(left_out=max(faults, key=list(Fault).index, default=Fault.UNVERIFIED))

    def _judged(self, texts: Sequence[str]) -> list[JudgedSentence]:
        """Each sentence as it reads after the others, or by itself where they run together."""
        judged = judge_text(" ".join(texts), self._index)
        if [one.text for one in judged] == list(texts):
            return judged
        alone = (judge_text(text, self._index) for text in texts)
        return [
            found[0] if len(found) == 1 else _unread(text) for text, found in zip(texts, alone, strict=True)
        ]

    def _aligned(self, sentence: JudgedSentence, said: str, *, follows_on: bool) -> tuple[Plan, str]:
        """A sentence's plan and text. It comes after what has been `said`."""
        if sentence.verdict != "supported":
            raise UnalignedError(Fault(sentence.verdict))
        statements, text = statements_of(sentence, self._index.reading), sentence.text
        opening = [token.cues for token in self._index.evidence.tokens_of(text)[:_OPENING_WORDS]]
        points_back = any(cues & {"context", "anaphor"} for cues in opening[:-1])
        points_back &= not any(cues & {"data", "figure"} for cues in opening)  # "This chart"
        points_back &= not self._index.evidence.lexicon.language.matches("existential", text)
        if (points_back and not follows_on) or text.count("(") != text.count(")"):
            raise UnalignedError(Fault.NEEDS_CONTEXT)
        if lacks_a_label(statements, read_sentences(f"{said} {text}", self._index), self._index.reading):
            raise UnalignedError(Fault.MISSING_LABEL)
        plan = self._writer.plan(statements)
        claimed = {value for one in statements for value in one.fact.values}
        given = {link.value for link in sentence.links if link.value and not link.is_approximate}
        sizes = {figure.amount for figure in (*plan.required, *plan.allowed)}
        if any(
            size_of(value) not in sizes
            for value in given
            if value.amount is not None and value not in claimed
        ):
            raise UnalignedError(Fault.BEYOND_THE_PLAN)
        # With no number to bear it out, other words may well make it a claim about other cells.
        if len(foreign_words(text, self._index)) > (_MOST_FOREIGN_WORDS if plan.required else 1):
            raise UnalignedError(Fault.BEYOND_THE_PLAN)
        if (
            self._passes_judgement(sentence)
            or self._has_another_percentage(text, plan)
            or (self._ranks(text) and not any(fact.is_ranking for fact in plan.facts))
        ):
            raise UnalignedError(Fault.BEYOND_THE_PLAN)
        return plan, self._in_digits(sentence)

    def _passes_judgement(self, sentence: JudgedSentence) -> bool:
        """Whether it has a word such as "significant", which is neither the table's nor part of a claim."""
        claimed = {word for claim in sentence.claims for word in words_of(claim.text)}
        pattern = self._index.evidence.lexicon.language.patterns.get("judgement")
        found = re.findall(rf"\b(?:{pattern})\b", sentence.text, re.IGNORECASE) if pattern else ()
        return not all((claimed | self._index.words).issuperset(words_of(one)) for one in found)

    def _ranks(self, text: str) -> bool:
        """Whether a text has "followed by", or singles something out as "the most", in any words."""
        evidence = self._index.evidence
        return any(
            "followed" in one.cues
            or (
                one.cues & {"highest", "lowest"}
                and evidence.lexicon.language.matches("singled_out", text[: one.start])
            )
            for one in evidence.tokens_of(text)
        )

    def _has_another_percentage(self, text: str, plan: Plan) -> bool:
        """Whether a text has one that its plan lacks, as "fluctuated between 2% and 5%" does."""
        numbers = (one.number for one in self._index.evidence.tokens_of(text) if one.number)
        sizes = [size for one in (*plan.required, *plan.allowed) for size in (one.amount, -one.amount)]
        return any(
            one.is_percent and not one.share and not any(agrees(one, size) for size in sizes)
            for one in numbers
        )

    def _in_digits(self, sentence: JudgedSentence) -> str:
        """A sentence with "Seventy-seven percent" as "77 percent", which constraints can follow."""
        text = sentence.text
        for claim in reversed(sentence.values):
            fact = claim.facts[0]
            if type(fact) is Level and fact.stated and fact.stated.is_spelt and not is_rough(fact.stated):
                figure, *_ = self._writer.plan([Level(fact.first[:1])]).required
                start = fact.stated.start - sentence.start
                text = text[:start] + figure.text + text[start + len(fact.stated.text) :]
        return text


def _unread(text: str) -> JudgedSentence:
    return JudgedSentence(
        text=text,
        start=0,
        end=len(text),
        verdict="unverified",
        values=(),
        relations=(),
        asserts=True,
        links=(),
    )
