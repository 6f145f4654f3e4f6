"""Links each number in a text to the cell that it came from."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from decimal import Decimal

from tatagen.claims.binding import Binding, Fit
from tatagen.claims.derived import link_derived
from tatagen.claims.links import Link, LinkedSentence
from tatagen.claims.mentions import COMPARING, LabelMatch, Mention
from tatagen.claims.roles import Role, is_multiple, role_of
from tatagen.claims.support import LabelNumber, language_of_text, supports
from tatagen.claims.table_index import TableIndex, index_of
from tatagen.claims.verbatim import Quotation
from tatagen.facts.fact import size_of
from tatagen.facts.rounding import rounds_to
from tatagen.language.numbers import Number
from tatagen.language.sentences import clause_numbers, split_sentences
from tatagen.language.tokens import Token, are_joined
from tatagen.language.words import words_of
from tatagen.tables.observations import AXES, COLUMNS, ROWS, Observation
from tatagen.tables.reading import address_of
from tatagen.tables.table import Table

_FEW_CELLS = 6
# In tokens: how soon "data" or "table" comes in a frame for the title.
_FRAME = 4


def link_numbers(text: str, table: Table, language: str | None = None) -> list[Link]:
    """A link for each number in a text, in order. Without a `language`, it is guessed."""
    index = index_of(table, language_of_text(text, table, language))
    return [link for sentence in read_sentences(text, index) for link in sentence.links.values()]


def read_sentences(text: str, index: TableIndex) -> list[LinkedSentence]:
    """Each sentence of a text, with its labels found and its numbers linked."""
    tokens = index.evidence.tokens_of(text)
    quotations = list(index.verbatim.quotations(text, tokens))
    sentences, start = [], 0
    for own in split_sentences(text, tokens, [one.places for one in quotations]):
        inside = (
            one for one in quotations if start <= one.places.start < one.places.stop <= start + len(own)
        )
        shifted = [
            one._replace(places=range(one.places.start - start, one.places.stop - start)) for one in inside
        ]
        sentences.append(_linked(index, text, own, shifted))
        start += len(own)
    return sentences


def _linked(
    index: TableIndex, text: str, tokens: list[Token], quotations: Sequence[Quotation]
) -> LinkedSentence:
    numbers = {place: token.number for place, token in enumerate(tokens) if token.number}
    caption, claiming = _caption(index, text, tokens), set(_rankings(text, tokens))
    quotations = [one for one in quotations if not (caption | claiming).issuperset(one.places)]
    quoted = {place for one in quotations for place in one.places}
    echoes = index.verbatim.echoes(text, tokens)
    repeated = quoted | echoes | caption
    # A whole label says nothing of a number beside it: the 9 of "9 on 2024-01-09" is no day.
    outside = [
        Token(start=one.start, end=one.end) if at in quoted and one.number else one
        for at, one in enumerate(tokens)
    ]
    roles = {
        at: role_of(index.evidence, text, outside, at, one)
        for at, one in numbers.items()
        if at not in repeated
    }
    stated = [place for place, role in roles.items() if role is Role.VALUE]
    doubtful = {place for place, role in roles.items() if role is Role.LIKELY_LABEL}
    bare = {
        at for at in doubtful if not all(name.neighbours for name in index.evidence.names_of(numbers[at]))
    }
    mentions = [
        labels.mentions(
            tokens,
            [
                Mention(lines=frozenset(one.lines[axis]), places=tuple(one.places), strength=1.0)
                for one in quotations
            ],
            skipped={
                *stated,
                *caption,
                *(claiming - quoted),
                *(doubtful - bare if any(one.lines[axis] for one in quotations) else ()),
            },
        )
        for axis, labels in enumerate(index.labels)
    ]
    is_unsigned = any(token.cues & {"fall", "less", "loss"} for token in tokens)
    candidates = {
        place: [
            value
            for value in index.candidates(numbers[place], mentions)
            # Only in "fell by 4" does 4 stand for -4.
            if is_unsigned or not _lacks_sign(index, numbers[place], value)
        ]
        for place in stated
    }
    if index.reading.are_percentages:
        candidates |= {place: [] for place in stated if is_multiple(text, tokens, place)}
    clauses = clause_numbers(text, tokens)
    rows, columns = (
        Binding(
            axis=axis,
            labels=index.labels[axis],
            at=index.at,
            mentions=mentions[axis],
            clauses=clauses,
            bracketed={place for place in (*stated, *doubtful) if _is_bracketed(text, tokens, place, stated)},
            prepositions={
                place
                for place, token in enumerate(tokens)
                if "place" in token.cues or not (token.terms or token.cues or token.number)
            },
            numbers=candidates,
            exact=[place for place in stated if candidates[place] and not numbers[place].share],
            echoes=echoes,
        )
        for axis in AXES
    )
    unnamed = {*stated, *caption, *(claiming - quoted), *(doubtful & rows.bracketed)}
    sentence = LinkedSentence(
        text=text,
        tokens=tokens,
        clauses=clauses,
        bindings=(rows, columns),
        links={},
        matches=(
            _matches(index, ROWS, tokens, quotations, unnamed),
            _matches(index, COLUMNS, tokens, quotations, unnamed),
        ),
        repeated=repeated,
        doubtful=doubtful,
        absent=[one.places for one in quotations if not any(one.lines)],
    )
    for place, number in numbers.items():
        if place not in candidates:
            sentence.links[place] = _name_link(number, index.evidence.names_of(number), place, mentions)
        else:
            sentence.links[place] = (
                _best_link(sentence, place, number) if candidates[place] else Link(number=number)
            )
    link_derived(index, sentence)
    for place, link in sentence.links.items():
        cells = (link.cell,) if link.cell else link.operands
        sentence.links[place] = dataclasses.replace(
            link, at=tuple(address_of(index.reading.table, one) for one in cells)
        )
    return sentence


def _matches(
    index: TableIndex, axis: int, tokens: Sequence[Token], quotations: Sequence[Quotation], skipped: set[int]
) -> list[LabelMatch]:
    labels = index.labels[axis]
    exact = [
        LabelMatch(
            texts=one.texts,
            lines=one.lines[axis],
            places=tuple(one.places),
            coverage=1.0,
            mass=max(labels.masses.get(text, 0) for text in one.texts),
            is_exact=True,
        )
        for one in quotations
        if 0 < len(one.lines[axis]) < len(labels.headings)
    ]
    loose = (one for one in labels.matches(tokens, skipped) if not _is_spliced(one, tokens, quotations))
    return exact + [
        one
        for one in loose
        if not any(one.texts <= other.texts and one.places[0] in other.places for other in exact)
    ]


def _is_spliced(match: LabelMatch, tokens: Sequence[Token], quotations: Sequence[Quotation]) -> bool:
    """Whether a match only takes pieces of other labels, as "Store 10" does of the date 2024-03-10."""
    touched = [one.places for one in quotations if any(at in one.places for at in match.places)]
    quoted = {at for places in touched for at in places}
    is_scattered = len(match.places) == len(touched) == 2 and match.places[1] - match.places[0] > 1
    is_cut = not quoted.issubset(match.places) and (
        quoted.issuperset(match.places) or any(tokens[at].number for at in quoted.intersection(match.places))
    )
    return is_cut or (is_scattered and quoted == set(match.places))


def _caption(index: TableIndex, text: str, tokens: Sequence[Token]) -> set[int]:
    """The places of an opening that only gives the title and unit: before a colon, or "in the data on" it."""
    known, lexicon, end = index.title_terms | index.unit_terms, index.evidence.lexicon, 0
    for place, (token, following) in enumerate(itertools.pairwise(tokens), 1):
        if not (
            known.issuperset(token.terms)
            or lexicon.written.issuperset(words_of(text[token.start : token.end]))
        ):
            break
        if token.number and not known.issuperset(token.terms):
            break
        gap, terms = text[token.end : following.start], {term for one in tokens[:place] for term in one.terms}
        is_framed = not end and "," in gap and any(one.cues & {"data", "figure"} for one in tokens[:_FRAME])
        end = (
            place
            if ":" in gap or (is_framed and 2 * len(terms & index.title_terms) >= len(index.title_terms))
            else end
        )
    return set(range(end))


def _is_bracketed(text: str, tokens: Sequence[Token], place: int, stated: Sequence[int]) -> bool:
    """Whether a number is the only value within its brackets."""
    start = text.rfind("(", tokens[max(place - 3, 0)].start, tokens[place].start)
    end = text.find(")", start) if start >= 0 else -1
    return end >= tokens[place].end and not any(
        start < tokens[at].start < end for at in stated if at != place
    )


def _lacks_sign(index: TableIndex, number: Number, value: Observation) -> bool:
    is_negative = value.amount is not None and value.amount < 0
    return is_negative and number.readings[0] > 0 and value.column in index.positive_columns


def _best_link(sentence: LinkedSentence, place: int, number: Number) -> Link:
    numbers = sentence.bindings[ROWS].numbers
    others = [value for at, values in numbers.items() if at != place for value in values]
    lines = [{value.line(axis) for value in others} for axis in AXES]

    def merit(value: Observation) -> tuple[Fit, bool, int, float, bool, bool]:
        fits = sentence.fits(place, value)
        strength = sum(binding.strength(value) for binding in sentence.bindings)
        is_in_line = value.row in lines[ROWS] or value.column in lines[COLUMNS]
        return (
            min(fits),
            value.is_percent == number.is_percent,
            sum(fits),
            strength,
            value.amount in number.readings,
            is_in_line,
        )

    # Of many cells, those whose row and column are both named are enough to choose among.
    named = {value: sum(bool(one.naming(value)) for one in sentence.bindings) for value in numbers[place]}
    likely = [value for value, count in named.items() if count == 2] if len(named) > _FEW_CELLS else []
    return value_link(sentence, place, number, max(likely or named, key=merit))


def value_link(sentence: LinkedSentence, place: int, number: Number, value: Observation) -> Link:
    """The link of the number at a place to a value that it stands for."""
    is_exact = supports(value.cell, number) or rounds_to(size_of(value) or Decimal(0), number)
    is_approximate = bool(number.hedge or number.share) and not is_exact
    return Link(
        number=number,
        source="value",
        cell=value.position,
        value=value,
        fit=min(sentence.fits(place, value)),
        is_approximate=is_approximate,
    )


def _rankings(text: str, tokens: Sequence[Token]) -> Iterator[int]:
    """The words that make a claim though a row may have them as its label, as in "highest in the lowest"."""
    for place, (token, following) in enumerate(itertools.pairwise(tokens)):
        is_claim = token.cues & COMPARING and (
            following.cues & {"place", "than"} or not (following.terms or following.cues)
        )
        if is_claim and "than" not in token.cues and are_joined(text, token, following):
            yield place


def _name_link(
    number: Number, names: Sequence[LabelNumber], place: int, mentions: Sequence[Sequence[Mention]]
) -> Link:
    """A link to the header with a number that the words around it name, or else to the title."""

    def merit(name: LabelNumber) -> int:
        if name.cell is None:
            return 1
        named = (
            place in one.places and name.cell[axis] in one.lines for axis in AXES for one in mentions[axis]
        )
        return 2 * any(named)

    if not names:
        return Link(number=number)
    cell = max(names, key=merit).cell
    return Link(number=number, source="header" if cell else "title", cell=cell)
