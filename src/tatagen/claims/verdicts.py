"""The claims of a text, and whether the table supports or contradicts each sentence."""

import dataclasses
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, Literal

from tatagen.claims.leftovers import Leftovers, leftovers, unused_labels
from tatagen.claims.links import Link, LinkedSentence
from tatagen.claims.relations import FINDERS
from tatagen.claims.relations.assertions import assertions
from tatagen.claims.relations.context import SentenceContext
from tatagen.claims.relations.pairs import contradicts_itself
from tatagen.claims.table_index import TableIndex
from tatagen.claims.values import level, number_facts
from tatagen.facts.fact import MOST_TIES, Fact, evaluate
from tatagen.facts.figures import in_words
from tatagen.facts.kinds.value import Level
from tatagen.language.words import words_of
from tatagen.tables.observations import ROWS, as_json_number
from tatagen.tables.reading import address_of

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
    """

    text: str
    start: int
    end: int
    verdict: Status
    values: tuple[Claim, ...]
    relations: tuple[Claim, ...]
    asserts: bool
    links: tuple[Link, ...]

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
    return [_judged(index, one, start, end) for one, start, end in zip(sentences, starts, ends, strict=False)]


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


def _judged(index: TableIndex, sentence: LinkedSentence, start: int, end: int) -> JudgedSentence:
    numbers = number_facts(index, sentence)
    context, relations, negated = SentenceContext(index, sentence, numbers), [], set()
    for said in assertions(index, sentence):
        negations = {at for at in (said.place - 2, said.place - 1) if sentence.has_cue("negation", [at])}
        facts = FINDERS[said.kind.shape](context, said)
        claim = _claim(index, sentence, said.place, said.kind, facts, is_negated=bool(negations))
        if claim.holds is not False and not negations and contradicts_itself(context, said):
            claim = dataclasses.replace(claim, holds=False, correction="its own numbers go the other way")
        # A word of the table's own that relates no cells is only part of what is measured.
        if claim.holds is not None or not index.words.issuperset(words_of(claim.text)):
            relations.append(claim)
            negated |= negations
    numbers |= {place: level(index, sentence, place, value) for place, value in context.implied.items()}
    values = []
    for place in sorted({*sentence.bindings[ROWS].numbers, *numbers}):
        facts = [numbers[place]] if place in numbers else []
        claim = _claim(index, sentence, place, type(facts[0]) if facts else Level, facts)
        if place not in sentence.doubtful or claim.holds is not None:
            values.append(claim)
    rest = leftovers(index, sentence, negated)
    has_strays = any(not link.source and place not in numbers for place, link in sentence.links.items())
    claims = [*values, *relations]
    return JudgedSentence(
        text=sentence.text[start:end],
        start=start,
        end=end,
        verdict=_verdict(index, sentence, claims, rest, has_strays=has_strays),
        values=tuple(values),
        relations=tuple(relations),
        asserts=bool(claims or rest.words or rest.is_qualified or has_strays),
        links=tuple(sentence.links.values()),
    )


def _verdict(
    index: TableIndex, sentence: LinkedSentence, claims: Sequence[Claim], rest: Leftovers, *, has_strays: bool
) -> Status:
    if rest.is_off_topic:
        return "unverified"
    says_more = unused_labels(sentence, [fact for claim in claims for fact in claim.facts])
    if false := [claim for claim in claims if claim.holds is False]:
        # "After the South, the North is highest" ranks only some of the series.
        are_rankings = all(fact.is_ranking for claim in false for fact in claim.facts)
        return "unverified" if says_more and are_rankings else "contradicted"
    # One verb may stand for the measure: "Aldar emitted 90 tonnes".
    language = index.evidence.lexicon.language
    words = [sentence.text[token.start : token.end] for token in rest.words]
    is_understood = len(words) < 2 and all(language.matches("participle", word) for word in words)
    is_shown = claims and all(claim.holds for claim in claims)
    return (
        "supported"
        if is_shown and is_understood and not (rest.has_cause or has_strays or says_more)
        else "unverified"
    )


def _claim(
    index: TableIndex,
    sentence: LinkedSentence,
    place: int,
    kind: type[Fact],
    facts: Sequence[Fact],
    *,
    is_negated: bool = False,
) -> Claim:
    """The claim of one token. It holds, or fails, only if all the facts that it could mean do."""
    token = sentence.tokens[place]
    results = {evaluate(fact).holds for fact in facts}
    holds = results.pop() if len(results) == 1 else None
    claim = Claim(
        text=sentence.text[token.start : token.end],
        start=token.start,
        end=token.end,
        kind=kind.claim or str(kind.relation),
        holds=None if holds is None else holds != is_negated,
        facts=tuple(facts),
    )
    if not facts:
        return claim
    cells = [cell for fact in facts for cell in fact.cells]
    if claim.holds is False:
        truth = facts[0].corrected()
        cells += truth.cells[:MOST_TIES]
        claim = dataclasses.replace(claim, expected=evaluate(truth).value, correction=in_words(truth))
    at = tuple(address_of(index.reading.table, cell) for cell in dict.fromkeys(cells))
    return dataclasses.replace(claim, fact="it is not so that " * is_negated + in_words(facts[0]), at=at)
