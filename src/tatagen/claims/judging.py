"""Gives each sentence of a text its verdict, from its claims about measures or about records."""

import dataclasses
from collections.abc import Iterator, Sequence

from tatagen.claims.binding import Fit
from tatagen.claims.linking import value_link
from tatagen.claims.links import Link, LinkedSentence
from tatagen.claims.parsing.carrying import Carried, left_for_the_next, shifted
from tatagen.claims.parsing.grounding import Grounding, shipped_weights
from tatagen.claims.parsing.leftovers import doubt, surplus
from tatagen.claims.parsing.parser import Parsed, Parser, parse
from tatagen.claims.parsing.refutation import is_refuted
from tatagen.claims.parsing.remainder import Remainder
from tatagen.claims.records import parse_records
from tatagen.claims.table_index import TableIndex
from tatagen.claims.verdicts import Claim, JudgedSentence
from tatagen.facts.fact import MOST_TIES, Shape, evaluate
from tatagen.facts.figures import in_words, to_precision
from tatagen.language.words import words_of
from tatagen.tables.reading import address_of

_MOST_CELLS = 100
# How sure a reading as records must be, in a table of measures.
_SURE_OF_RECORDS = 0.85
# The probability at which the parse of a number outranks the rules that linked it.
_SURE = 0.95


def judge_sentences(
    text: str, sentences: Sequence[LinkedSentence], index: TableIndex
) -> list[JudgedSentence]:
    """A text's sentences, from `read_sentences`, each judged against the table."""
    # A sentence takes the marks that touch its first word, and all that follow its last.
    starts = [_start(text[: one.tokens[0].start]) for one in sentences]
    ends = (len(text[:following].rstrip()) for following in (*starts[1:], len(text)))
    judged: list[JudgedSentence] = []
    carried = Carried()
    for sentence, start, end in zip(sentences, starts, ends, strict=False):
        rest, found = _as_measures(index, sentence, shifted(index, sentence, carried), start, end)
        values = found.values
        is_unread = not any(one.fact for one in rest.parser.claims.values())
        is_unread &= not any(one.number.is_percent for one in rest.parser.figures.values())
        if index.has_records or (is_unread and not doubt(rest)):
            is_named = all(map(rest.grounding.is_named_in_full, rest.stated))
            found = _as_records(index, sentence, found, is_named=is_named)
        sentence.links.update(_links_of(index, rest.parser) if found.values == values else {})
        judged.append(dataclasses.replace(found, links=tuple(sentence.links.values())))
        carried = left_for_the_next(rest.parser)
    return judged


def _start(before: str) -> int:
    """Where a sentence starts, given all that is before its first word. French has a space after its «."""
    return len((before.rstrip() if before.rstrip().endswith("«") else before).rstrip('“«"„([$£€¿¡'))


def _as_measures(
    index: TableIndex, sentence: LinkedSentence, carried: Carried, start: int, end: int
) -> tuple[Remainder, JudgedSentence]:
    """A sentence's verdict by its own words if those bear it out, and otherwise with the labels before it."""
    leans = any(carried.labels) and any("anaphor" in token.cues for token in sentence.tokens)
    rest = Remainder(parse(Grounding(index, sentence, shipped_weights(), *(carried if leans else Carried()))))
    found = _judged(rest, start, end)
    # "In 2020, A had 4. B had 5." is about 2020, though B had 5 in another year.
    is_open = found.verdict != "supported" or not all(map(rest.grounding.is_dated, rest.stated))
    if is_open and (any(carried.labels) or carried.ranked) and not leans:
        rest = Remainder(parse(Grounding(index, sentence, shipped_weights(), *carried)))
        found = _judged(rest, start, end)
    return rest, found


def _links_of(index: TableIndex, parser: Parser) -> Iterator[tuple[int, Link]]:
    """The links of the numbers that the parse shows to be true, to the cells that it chose."""
    for place, link in parser.grounding.sentence.links.items():
        if not ((claim := parser.claims.get(place)) and claim.fact and claim.fact.stated and claim.holds):
            continue
        cells = claim.fact.cells[:_MOST_CELLS]
        at = tuple(address_of(index.reading.table, cell) for cell in cells)
        if claim.fact.shape is Shape.DERIVED:
            yield place, Link(number=link.number, source="derived", operands=cells, at=at)
        else:
            found = value_link(parser.grounding.sentence, place, link.number, claim.fact.first[0])
            # The parse has weighed every label, so outranks a rule for one of them.
            fit = Fit.RIGHT if claim.true > _SURE and found.fit is Fit.WRONG else found.fit
            yield place, dataclasses.replace(found, fit=fit, at=at[:1])


def _judged(rest: Remainder, start: int, end: int) -> JudgedSentence:
    sentence, claims, doubts = rest.sentence, {}, [doubt(rest)]
    for place, parsed in rest.parser.claims.items():
        token = sentence.tokens[place]
        # A label's number, or a word of the table's, that relates no cells only says what is measured.
        is_the_tables = (place in sentence.doubtful and parsed.false < _SURE) or (
            not token.number and rest.index.words.issuperset(words_of(rest.word(place)))
        )
        if parsed.holds is False:
            doubts.append(doubt(rest, place))
            parsed = Parsed(parsed.kind) if doubts[-1] or not is_refuted(rest, parsed) else parsed
        if parsed.holds is not None or not is_the_tables:
            claims[place] = _claim(rest.index, sentence.text, token.start, token.end, parsed)
    unclear = [
        f"it is not clear which cells “{one.text}” is about" for one in claims.values() if one.holds is None
    ]
    reasons = [one for one in (*doubts, surplus(rest), *unclear) if one]
    is_false = any(claim.holds is False for claim in claims.values())
    return JudgedSentence(
        text=sentence.text[start:end],
        start=start,
        end=end,
        verdict="contradicted" if is_false else "supported" if claims and not reasons else "unverified",
        values=tuple(claim for at, claim in claims.items() if sentence.tokens[at].number),
        relations=tuple(claim for at, claim in claims.items() if not sentence.tokens[at].number),
        asserts=bool(claims or rest.strange or reasons),
        links=tuple(sentence.links.values()),
        reason=""
        if is_false
        else next(iter(reasons), "" if claims else "no claim about the table's values was recognised"),
    )


def _as_records(
    index: TableIndex, sentence: LinkedSentence, found: JudgedSentence, *, is_named: bool
) -> JudgedSentence:
    """A sentence's verdict as one about records, where that is surer than the one `found` about measures.

    That one `is_named` if the sentence has the labels of each value that it states.
    """
    records = parse_records(index, sentence)
    if not records or (found.verdict != "unverified" and not records.needs_records and not index.has_records):
        return found
    if records.verdict == "unverified":
        is_missed = (
            index.has_records
            and found.verdict != "unverified"
            and (records.needs_records or found.verdict == "contradicted")
        )
        reason = "it is not clear which records it is about"
        return (
            dataclasses.replace(found, verdict="unverified", values=(), relations=(), reason=reason)
            if is_missed
            else found
        )
    is_shown = found.verdict == "supported" and len(found.values) > 1 and is_named
    if (is_shown and records.verdict == "contradicted") or (
        not index.has_records and records.confidence < _SURE_OF_RECORDS
    ):
        return found
    claims = (
        _claim(index, sentence.text, start, end, Parsed(type(fact), fact, is_negated))
        for start, end, fact, is_negated in records.claims
    )
    return dataclasses.replace(
        found, verdict=records.verdict, values=tuple(claims), relations=(), asserts=True, reason=""
    )


def _claim(index: TableIndex, text: str, start: int, end: int, parsed: Parsed) -> Claim:
    claim = Claim(
        text=text[start:end],
        start=start,
        end=end,
        kind=parsed.kind.claim or str(parsed.kind.relation),
        holds=parsed.holds,
        correction="its own numbers go the other way" if parsed.is_self_refuting else None,
    )
    if not (fact := parsed.fact):
        return claim
    cells = list(fact.cells[:_MOST_CELLS])
    if claim.holds is False and not parsed.is_self_refuting:
        truth = fact.corrected()
        cells += truth.cells[:MOST_TIES]
        claim = dataclasses.replace(
            claim, expected=to_precision(evaluate(truth).value), correction=in_words(truth, with_values=True)
        )
    at = tuple(address_of(index.reading.table, cell) for cell in dict.fromkeys(cells))
    said = "it is not so that " * parsed.is_negated + in_words(fact)
    return dataclasses.replace(claim, fact=said, at=at, facts=(fact,))
