"""What a sentence says beyond its claims: names, causes and other words that the table does not have."""

import itertools
import re
from typing import NamedTuple

from tatagen.claims.parsing.parser import Parser
from tatagen.claims.parsing.usage import lead_out
from tatagen.facts.kinds.arithmetic import Complement
from tatagen.facts.kinds.quantified import Quantified
from tatagen.language.words import words_of
from tatagen.tables.observations import AXES, Observation

_BREAK = re.compile(r"[,;:(\u060c\u061b\u2014]| [-\u2013] ")
_WHOLE = 0.9


class Leftovers(NamedTuple):
    """Why a sentence's claims may not be all that it says. Each is a phrase for the user, or is empty.

    Attributes:
        doubt: Why it may mean something other than its claims, which then neither show nor refute it.
        surplus: What it says besides them, so that they can refute it but cannot show it.
        has_words: Whether it has any word that is not the table's.
    """

    doubt: str = ""
    surplus: str = ""
    has_words: bool = False


class Rest:
    def __init__(self, parser: Parser) -> None:
        self.parser, self.grounding = parser, parser.grounding
        self.sentence, self.index = parser.grounding.sentence, parser.grounding.index
        self.lexicon, tokens = self.index.evidence.lexicon, self.sentence.tokens
        self.values = _values(parser)
        self.used = {
            at
            for value in self.values
            for axis, one in self.grounding.used(value)
            if one in self.grounding.matches[axis]
            for at in one.places
        }
        named = {at for found in self.grounding.clear for one in found for at in one.places}
        taken = self.sentence.repeated | named | self.used | parser.spent | parser.claims.keys()
        self.own = [at for at in range(len(tokens)) if at not in taken]
        # The language's own rules may use any of their words, in a remark such as "no unit given".
        known = self.lexicon.written | self.index.words
        self.foreign = [
            at for at in self.own if not tokens[at].number and not known.issuperset(words_of(self.word(at)))
        ]
        self.strange = [
            at
            for at in self.foreign
            if not (
                tokens[at].cues
                or tokens[at].sense.scale > 1
                or tokens[at].sense.ordinal
                or self.index.terms.issuperset(tokens[at].terms)
            )
        ]
        self.unknown = [
            at
            for at in self.strange
            if not self.lexicon.neutral.issuperset(tokens[at].terms) and len(self.word(at)) > 2
        ]
        self.familiar = [
            at
            for at, token in enumerate(tokens)
            if not token.number and not self.index.terms.isdisjoint(token.terms)
        ]

    def word(self, place: int) -> str:
        token = self.sentence.tokens[place]
        return self.sentence.text[token.start : token.end]

    def name(self) -> str:
        """A name or a year that the table lacks."""
        has_capitals = not self.lexicon.language.capitalises_nouns
        names = [
            at for at in self.unknown if has_capitals and self.word(at)[0].isupper() and (at or not self.used)
        ]
        years = [
            at
            for at, link in self.sentence.links.items()
            if link.number.is_year and not link.source and at in self.own
        ]
        return next((f"the table has no “{self.word(at)}”" for at in sorted((*names, *years))), "")

    def qualifier(self) -> str:
        """A word such as "excluding" or a stray "not", which changes what is claimed."""
        tokens = self.sentence.tokens
        pattern = self.lexicon.language.patterns.get("qualifier")
        rest = " ".join(
            self.word(at)
            if at in self.own and not (tokens[at].terms and self.index.terms.issuperset(tokens[at].terms))
            else "_"
            for at in range(len(tokens))
        )
        found = re.findall(rf"\b(?:{pattern})\b", rest, re.IGNORECASE) if pattern else []
        facts = [one.fact for one in self.parser.claims.values()]
        is_explained = self.index.has_negation or any(isinstance(fact, Complement) for fact in facts)
        found += [
            self.word(at)
            for at in self.own
            if "negation" in tokens[at].cues
            and tokens[at].terms
            and not is_explained
            and not self._is_a_remark(at)
        ]
        found += [self.word(at) for at in self.foreign if "except" in tokens[at].cues]
        return next((f"“{word}” was not understood" for word in found), "")

    def topic(self) -> str:
        """Words that show the sentence to be about something that the table does not measure."""
        measured = [
            at
            for at in self.familiar
            if not self.index.measure_terms.isdisjoint(self.sentence.tokens[at].terms)
            or not self.index.caption_terms.isdisjoint(self.sentence.tokens[at].terms)
        ]
        counted = [
            at
            for place in self.parser.figures
            for at in list(lead_out(self.sentence, place))[:1]
            if at in self.unknown
        ]
        if (
            counted
            and not measured
            and not self.lexicon.language.matches("participle", self.word(counted[0]))
            and len(self.familiar) < 3
        ):
            return f"the table does not count “{self.word(counted[0])}”"
        if len(self.unknown) > max(len(self.familiar), 1):
            return f"the table has no {', '.join(f'“{self.word(at)}”' for at in self.unknown[:3])}"
        return ""

    def cause(self) -> str:
        found = (
            at
            for at in self.foreign
            if "cause" in self.sentence.tokens[at].cues
            and not self.index.terms.issuperset(self.sentence.tokens[at].terms)
        )
        return next((f"the table does not say why (“{self.word(at)}”)" for at in found), "")

    def number(self) -> str:
        found = (at for at, link in self.sentence.links.items() if not link.source and at in self.own)
        return next((f"the table has no {self.word(at)}" for at in found), "")

    def aside(self) -> str:
        """A clause that has words of its own, and nothing of the table."""
        tokens, text = self.sentence.tokens, self.sentence.text
        starts = [
            at
            for at in range(1, len(tokens))
            if _BREAK.search(text, tokens[at - 1].end, tokens[at].start)
            or "contrast" in tokens[at].cues
            or ("joiner" in tokens[at].cues and at in self.own)
        ]
        for part in itertools.starmap(range, itertools.pairwise([0, *starts, len(tokens)])):
            unknown = [at for at in self.unknown if at in part]
            is_anchored = any(at in part for at in (*self.familiar, *self.parser.claims))
            if not is_anchored and len(unknown) > (
                "joiner" in tokens[part.start].cues and part.stop < len(tokens)
            ):
                return f"the table does not show “{text[tokens[part.start].start : tokens[part[-1]].end]}”"
        pattern = self.lexicon.language.patterns.get("opinion")
        found = (at for at in self.strange if pattern and re.fullmatch(pattern, self.word(at), re.IGNORECASE))
        return next((f"“{self.word(at)}” is a judgement" for at in found), "")

    def label(self) -> str:
        """A row or column that is named beside one that a claim is about, and is in no claim itself."""
        for axis in AXES:
            lines = {value.line(axis) for value in self.values}
            for match in self.grounding.clear[axis]:
                terms = {term for at in match.places for term in self.sentence.tokens[at].terms}
                is_whole = match.coverage > _WHOLE and not terms <= self.index.caption_terms
                if (
                    is_whole
                    and lines
                    and lines.isdisjoint(match.lines)
                    and not self.used.issuperset(match.places)
                ):
                    return f"nothing was checked of “{self.sentence.text[self.sentence.tokens[match.places[0]].start : self.sentence.tokens[match.places[-1]].end]}”"
        return ""

    def _is_a_remark(self, place: int) -> bool:
        """Whether a token is part of the language's remark that a table has no unit."""
        token, remark = self.sentence.tokens[place], self.lexicon.language.generic.get("unitless", "\0")
        return remark in self.sentence.text[max(token.start - len(remark), 0) : token.end + len(remark)]


def leftovers(rest: Rest) -> Leftovers:
    parser = rest.parser
    label = rest.label()
    # "After the South, the North is highest" ranks only some of the series.
    is_ranked = all(one.fact.is_ranking for one in parser.claims.values() if one.fact and one.holds is False)
    doubt = rest.name() or rest.qualifier() or rest.topic() or (label if is_ranked else "")
    return Leftovers(doubt, rest.cause() or rest.number() or rest.aside() or label, bool(rest.strange))


def _values(parser: Parser) -> list[Observation]:
    facts = [one.fact for one in parser.claims.values() if one.fact]
    facts += [case for fact in facts if isinstance(fact, Quantified) for case in fact.cases[:50]]
    return list(
        dict.fromkeys(
            value for fact in facts for value in (*fact.first[:25], *fact.first[-25:], *fact.second[:2])
        )
    )
