"""The claims of a text, and whether the table supports or contradicts each sentence."""

import dataclasses
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, Literal

from tatagen.claims.links import Link, LinkedSentence
from tatagen.claims.mentions import Match
from tatagen.claims.parsing.grounding import Grounding, shipped_weights
from tatagen.claims.parsing.leftovers import Rest, leftovers
from tatagen.claims.parsing.parser import Parsed, Parser
from tatagen.claims.parsing.refutation import is_refuted
from tatagen.claims.table_index import TableIndex
from tatagen.facts.fact import MOST_TIES, Fact, Shape, evaluate
from tatagen.facts.figures import in_words
from tatagen.language.words import words_of
from tatagen.tables.observations import AXES, as_json_number
from tatagen.tables.reading import address_of

_MOST_CELLS = 100
Status = Literal["supported", "contradicted", "unverified"]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Claim:
    """A number, or a word such as "fell", and the fact that it asserts.

    Attributes:
        text: The number or word.
        start: Where it starts in the text.
        end: Where it ends.
        kind: The kind of fact, such as `value`, `trend` or `extreme`.
        holds: Whether the table bears it out. None if it is unclear which cells are meant, or they differ.
        fact: The fact in English, if it is clear which cells are meant.
        at: The addresses of those cells in the table's source.
        expected: If it is false, the number that the table has: the value, the change, or the true extreme.
        correction: If it is false, the fact that the table has, in English.
        facts: The fact for each series that could be meant.
    """

    text: str
    start: int
    end: int
    kind: str
    holds: bool | None
    fact: str | None = None
    at: tuple[str, ...] = ()
    expected: Decimal | None = None
    correction: str | None = None
    facts: tuple[Fact, ...] = dataclasses.field(default=(), repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        fields = {
            name: getattr(self, name) for name in ("text", "start", "end", "kind", "holds", "fact", "at")
        }
        if self.holds is False:
            fields |= {"expected": as_json_number(self.expected), "correction": self.correction}
        return fields


@dataclasses.dataclass(frozen=True, kw_only=True)
class JudgedSentence:
    """A sentence's span in its text, its verdict and its claims.

    Attributes:
        text: The sentence.
        start: Where it starts.
        end: Where it ends.
        verdict: `supported` if the table shows all of it to be true, `contradicted` if the table shows it to
            be false, and otherwise `unverified`.
        values: The claims of its numbers.
        relations: The claims of its words.
        asserts: Whether it says anything, as a bare title does not.
        links: Each of its numbers, with the cell that supports it.
        reason: Why it is unverified, in a short English phrase, if that is known.
    """

    text: str
    start: int
    end: int
    verdict: Status
    values: tuple[Claim, ...]
    relations: tuple[Claim, ...]
    asserts: bool
    links: tuple[Link, ...]
    reason: str = ""

    @property
    def claims(self) -> list[Claim]:
        return sorted((*self.values, *self.relations), key=lambda claim: claim.start)

    def to_json(self) -> dict[str, Any]:
        span = {"text": self.text, "start": self.start, "end": self.end}
        return {**span, "verdict": self.verdict, "claims": [claim.to_json() for claim in self.claims]}


def judge_sentences(
    text: str, sentences: Sequence[LinkedSentence], index: TableIndex
) -> list[JudgedSentence]:
    """A text's sentences, from `read_sentences`, each judged against the table."""
    # A sentence takes the marks that touch its first word, and all that follow its last.
    starts = [len(text[: one.tokens[0].start].rstrip('“«"„([$£€¿¡')) for one in sentences]
    ends = (len(text[:following].rstrip()) for following in (*starts[1:], len(text)))
    judged: list[JudgedSentence] = []
    carried: Sequence[Sequence[Match]] = ((), ())
    for sentence, start, end in zip(sentences, starts, ends, strict=False):
        parser = Parser(Grounding(index, sentence, shipped_weights()))
        found = _judged(parser, start, end)
        if any(carried) and (
            found.verdict != "supported" or sentence.has_cue("anaphor", range(len(sentence.tokens)))
        ):
            parser = Parser(Grounding(index, sentence, shipped_weights(), carried))
            found = _judged(parser, start, end)
        judged.append(found)
        carried = _carried(parser)
    return judged


def verdict_of(sentences: Iterable[JudgedSentence]) -> Status:
    """A text's verdict: contradicted if any sentence is, and supported if all that assert something are."""
    verdicts = {sentence.verdict for sentence in sentences if sentence.asserts}
    return (
        "contradicted"
        if "contradicted" in verdicts
        else "supported"
        if verdicts == {"supported"}
        else "unverified"
    )


def _carried(parser: Parser) -> list[list[Match]]:
    """The labels that a sentence leaves for the next: those that it names of the last value that it is about."""
    facts = [one.fact for one in parser.claims.values() if one.fact]
    used = [
        pair
        for fact in facts[-1:]
        for pair in parser.grounding.used(fact.values[-(fact.shape is Shape.OVER_TIME)])
    ]
    return [[match for own, match in used if own == axis and match.coverage > 0.6] for axis in AXES]


def _judged(parser: Parser, start: int, end: int) -> JudgedSentence:
    sentence, index = parser.grounding.sentence, parser.grounding.index
    words = Rest(parser)
    parsed = {
        at: Parsed(one.kind) if one.holds is False and not is_refuted(words, one) else one
        for at, one in parser.claims.items()
    }
    claims = {at: _claim(index, sentence, at, one) for at, one in parsed.items()}
    # A word of the table's own that relates no cells is only part of what is measured, as is a label's number.
    claims = {
        at: claim
        for at, claim in claims.items()
        if claim.holds is not None
        or not (
            at in sentence.doubtful
            or (at not in parser.figures and index.words.issuperset(words_of(claim.text)))
        )
    }
    rest = leftovers(words)
    unclear = next(
        (
            f"it is not clear which cells “{one.text}” is about"
            for one in claims.values()
            if one.holds is None
        ),
        "",
    )
    reason = (
        rest.doubt
        or rest.surplus
        or unclear
        or ("" if claims else "it makes no claim about the table's values")
    )
    is_false = not rest.doubt and any(claim.holds is False for claim in claims.values())
    return JudgedSentence(
        text=sentence.text[start:end],
        start=start,
        end=end,
        verdict="contradicted" if is_false else "unverified" if reason else "supported",
        values=tuple(claim for at, claim in claims.items() if sentence.tokens[at].number),
        relations=tuple(claim for at, claim in claims.items() if not sentence.tokens[at].number),
        asserts=bool(claims or rest.has_words or rest.doubt or rest.surplus),
        links=tuple(sentence.links.values()),
        reason="" if is_false else reason,
    )


def _claim(index: TableIndex, sentence: LinkedSentence, place: int, parsed: Parsed) -> Claim:
    token, fact = sentence.tokens[place], parsed.fact
    claim = Claim(
        text=sentence.text[token.start : token.end],
        start=token.start,
        end=token.end,
        kind=parsed.kind.claim or str(parsed.kind.relation),
        holds=parsed.holds,
        correction="its own numbers go the other way" if parsed.is_self_refuting else None,
    )
    if not fact:
        return claim
    cells = list(fact.cells[:_MOST_CELLS])
    if claim.holds is False and not parsed.is_self_refuting:
        truth = fact.corrected()
        cells += truth.cells[:MOST_TIES]
        claim = dataclasses.replace(claim, expected=evaluate(truth).value, correction=in_words(truth))
    at = tuple(address_of(index.reading.table, cell) for cell in dict.fromkeys(cells))
    return dataclasses.replace(
        claim, fact="it is not so that " * parsed.is_negated + in_words(fact), at=at, facts=(fact,)
    )
