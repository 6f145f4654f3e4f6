"""What a sentence says beyond its claims: names, causes and other words that the table does not have."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tatagen.claims.links import LinkedSentence
from tatagen.claims.table_index import TableIndex
from tatagen.facts.fact import Fact
from tatagen.language.tokens import Token
from tatagen.language.words import words_of
from tatagen.tables.observations import ROWS

# With more unknown words, a sentence may well be about something that the table does not measure.
_MOST_UNKNOWN = 1
_WHOLE = 0.9


class Leftovers(NamedTuple):
    """The parts of a sentence that no fact accounts for.

    Attributes:
        words: The words that are neither the table's nor in the language's lists.
        has_name: Whether one of those is a name, or a year is not the table's.
        is_qualified: Whether a word such as "second", "steadily" or a stray "not" changes what is claimed.
        has_cause: Whether it says why.
    """

    words: list[Token]
    has_name: bool
    is_qualified: bool
    has_cause: bool

    @property
    def is_off_topic(self) -> bool:
        """Whether the sentence may mean something other than its claims, which then cannot refute it."""
        return self.has_name or self.is_qualified or len(self.words) > _MOST_UNKNOWN


def leftovers(index: TableIndex, sentence: LinkedSentence, negated: set[int]) -> Leftovers:
    """`negated` are the places of the negations that a claim has taken account of."""
    text, lexicon = sentence.text, index.evidence.lexicon
    named = {at for binding in sentence.bindings for one in binding.clear for at in one.places}
    own = {
        at: token
        for at, token in enumerate(sentence.tokens)
        if at not in sentence.repeated and at not in named
    }
    # The language's own rules may use any of their words, in a remark such as "no unit given".
    foreign = {
        at: token
        for at, token in own.items()
        if not token.number
        and not (lexicon.written | index.words).issuperset(words_of(text[token.start : token.end]))
    }
    unknown = {
        at: one for at, one in foreign.items() if not one.cues and not index.terms.issuperset(one.terms)
    }
    unknown = {at: one for at, one in unknown.items() if one.sense.scale == 1}
    has_capitals = not lexicon.language.capitalises_nouns
    has_name = any(has_capitals and at and text[token.start].isupper() for at, token in unknown.items())
    has_name |= any(link.number.is_year and not link.source for link in sentence.links.values())
    rest = " ".join(
        text[token.start : token.end] if at in own else "_" for at, token in enumerate(sentence.tokens)
    )
    patterns = "|".join(
        filter(None, (lexicon.language.patterns.get(name) for name in ("qualifier", "judgement")))
    )
    qualifiers = re.findall(rf"\b(?:{patterns})\b", rest, re.IGNORECASE) if patterns else []
    is_negated = any(
        "negation" in token.cues and token.terms
        for at, token in own.items()
        if at not in negated and not _is_a_remark(index, sentence, at)
    )
    is_worked_out = sentence.has_cue("arithmetic", foreign) and not sentence.derived
    return Leftovers(
        words=list(unknown.values()),
        has_name=has_name,
        is_qualified=bool(qualifiers) or is_worked_out or (is_negated and not index.has_negation),
        has_cause=any("cause" in token.cues for token in foreign.values()),
    )


def unused_labels(sentence: LinkedSentence, facts: Sequence[Fact]) -> bool:
    """Whether a sentence names a row or column that none of its facts is about, or half names one that is.

    "North and South were 90" says more than that South was, and "130 in Q4 2024" is not about Q1 2024.
    """
    values = [value for fact in facts for value in fact.values]
    used = {at for one in sentence.bindings for v in values for m in one.naming(v) for at in m.places}
    used |= sentence.bindings[ROWS].echoes
    terms = {term for token in sentence.tokens for term in token.terms}
    for binding in sentence.bindings:
        if any(one.strength > _WHOLE and not used.issuperset(one.places) for one in binding.mentions):
            return True
        for value in values:
            period = value.heading(binding.axis).period
            if (
                period
                and not period.is_annual
                and binding.naming(value)
                and binding.labels.terms_of(period.text) - terms
            ):
                return True
    return False


def _is_a_remark(index: TableIndex, sentence: LinkedSentence, place: int) -> bool:
    """Whether a token is part of the language's remark that a table has no unit."""
    token, remark = sentence.tokens[place], index.evidence.lexicon.language.generic.get("unitless", "\0")
    return remark in sentence.text[max(token.start - len(remark), 0) : token.end + len(remark)]
