"""What each number of a sentence is for, and which words assert a relation, judged by the words alone."""

import dataclasses
import enum
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.claims.links import LinkedSentence
from tatagen.claims.roles import is_multiple
from tatagen.claims.table_index import TableIndex
from tatagen.language.numbers import Number
from tatagen.language.tokens import Token, are_joined
from tatagen.language.words import words_of
from tatagen.tables.observations import ROWS

RELATING = frozenset({"rise", "fall", "more", "less", "difference"})
_HEDGES = ("about", "over", "under")
_BESIDE_A_NUMBER = frozenset({*_HEDGES, "percent_before", "percent_after", "points"})
_MOST_COUNTED = 1000


class Use(enum.Enum):
    """What a number gives."""

    LEVEL = enum.auto()
    """A value, or a sum, mean or share of values."""
    SIZE = enum.auto()
    """The size of a change or a difference."""
    MULTIPLE = enum.auto()
    COUNT = enum.auto()
    """How many rows or columns."""


class Figure(NamedTuple):
    """A number, or a word such as "doubled", with its use."""

    number: Number
    use: Use


def figures_of(index: TableIndex, sentence: LinkedSentence) -> dict[int, Figure]:
    """By place, the numbers that are no part of a label."""
    found, tokens = {}, sentence.tokens
    for place, token in enumerate(tokens):
        if place in sentence.repeated:
            continue
        if token.sense.multiple and not index.terms.issuperset(token.terms):
            found[place] = Figure(_multiple(sentence, place), Use.MULTIPLE)
        elif token.number and _is_a_count(index, sentence, place):
            found[place] = Figure(token.number, Use.COUNT)
        elif token.number and _is_a_length(index, sentence, place):
            continue
        elif token.number and (place in sentence.bindings[ROWS].numbers or _is_unclaimed(sentence, place)):
            found[place] = Figure(_with_unit(index, sentence, place, token.number), _use(sentence, place))
    return found


def lead_in(sentence: LinkedSentence, place: int) -> int:
    """The place of the word before a number and its hedge, such as the "by" of "by about 5"."""
    at = place - 1
    while at >= 0 and sentence.tokens[at].cues & _BESIDE_A_NUMBER and at > place - 3:
        is_hedge = (
            (number := sentence.tokens[place].number) is None
            or number.hedge
            or "percent_before" in sentence.tokens[at].cues
        )
        if not is_hedge:
            break
        at -= 1
    return at


def lead_out(sentence: LinkedSentence, place: int) -> Iterator[int]:
    """The places of the words that follow a number and its percent word, up to any punctuation."""
    text, tokens = sentence.text, sentence.tokens
    for at in range(place + 1, len(tokens)):
        if tokens[at].number or text[tokens[at - 1].end : tokens[at].start].strip(" \u00a0\u202f%\u066a-€'’"):
            return
        if not tokens[at].cues & {"percent_after", "points"}:
            yield at


def _use(sentence: LinkedSentence, place: int) -> Use:
    has, tokens, before = sentence.has_cue, sentence.tokens, lead_in(sentence, place)
    following = list(lead_out(sentence, place))
    if is_multiple(sentence.text, tokens, place):
        return Use.MULTIPLE
    if tokens[place].number and tokens[place].number.share and has("as", following[:1]):  # type: ignore[union-attr]
        return Use.MULTIPLE  # "Half as many"
    if has("points", [place + 1]) and any(has(cue, range(len(tokens))) for cue in (*RELATING, "than")):
        return Use.SIZE
    # "220 more orders", and "5 million tonnes less"
    for at in following[:3]:
        if any(has(cue, [at]) for cue in RELATING) and not _is_a_hedge(sentence, at):
            is_a_verb = at != following[0] and not tokens[at].cues & {"more", "less"}
            return Use.LEVEL if is_a_verb or has("start", [before]) or has("end", [before]) else Use.SIZE
        if not tokens[at].terms:
            break
    is_related = any(has(cue, range(place)) for cue in RELATING)
    # In French, "de" starts a change if an end follows, and otherwise gives its size.
    has_end = has("start", [before]) and any(
        token.number and not token.number.is_year and has("end", [lead_in(sentence, at)])
        for at, token in enumerate(tokens[place + 1 :], place + 1)
    )
    if is_related and has("by", [before]) and not has_end:
        return Use.SIZE
    # "Rose 5%", and "a rise of 5%"
    word = before - bool(has("of", [before]))
    is_direct = any(has(cue, [word]) for cue in ("rise", "fall", "difference")) and not has("start", [word])
    return Use.SIZE if is_direct and are_joined_or_signed(sentence, word) else Use.LEVEL


def are_joined_or_signed(sentence: LinkedSentence, place: int) -> bool:
    """Whether no punctuation but a currency's sign follows a token."""
    first, second = sentence.tokens[place : place + 2]
    return not any(mark in sentence.text[first.end : second.start] for mark in ",;:(")


def _is_a_hedge(sentence: LinkedSentence, place: int) -> bool:
    return any(token.number and token.number.hedge for token in sentence.tokens[place + 1 : place + 2])


def _is_unclaimed(sentence: LinkedSentence, place: int) -> bool:
    """Whether a number that some label has stands with none of that label's other words."""
    if place not in sentence.doubtful:
        return False
    own = (one for found in sentence.matches for one in found if place in one.places)
    return place in sentence.bindings[ROWS].bracketed or not any(
        len(one.places) > 1 or one.is_exact for one in own
    )


def _is_a_length(index: TableIndex, sentence: LinkedSentence, place: int) -> bool:
    """Whether a whole number is an age or a span of time that says who or when, as in "aged 15 to 29"."""
    tokens, number = sentence.tokens, sentence.tokens[place].number
    if not number or number.is_percent or number.unit or number.readings[0] % 1 or number.scale > 1:
        return False
    # The other end of a range stands between it and its word.
    first = (
        place - 2
        if place > 1 and tokens[place - 2].number
        else place - 1
        if place and tokens[place - 1].number
        else place
    )
    last = next((at for at in (place + 1, place + 2) if at < len(tokens) and tokens[at].number), place)
    before, after = lead_in(sentence, first), list(lead_out(sentence, last))[:1]
    words = [
        at
        for at in (before, before - 1)
        if at >= 0
        and "age" in tokens[at].cues
        and are_joined(sentence.text, tokens[at], tokens[at + 1])
        and (at == before or not tokens[before].terms)
    ]
    words += [
        at
        for at in after
        if "duration" in tokens[at].cues
        and index.measure_terms.isdisjoint(tokens[at].terms)
        and index.caption_terms.isdisjoint(tokens[at].terms)
    ]
    return bool(words) and index.measure_terms.isdisjoint(term for at in words for term in tokens[at].terms)


def _is_a_count(index: TableIndex, sentence: LinkedSentence, place: int) -> bool:
    """Whether a number counts the table's own rows or columns, as in "two of the three countries"."""
    tokens, number = sentence.tokens, sentence.tokens[place].number
    if (
        not number
        or number.unit
        or number.is_year
        or number.scale > 1
        or (number.is_percent and not number.share)
    ):
        return False
    if number.readings[0] % 1 or not 0 <= number.readings[0] <= _MOST_COUNTED:
        return False
    if number.share and not any(token.cues & RELATING for token in tokens):
        return False
    others = 0
    for at in range(place + 1, min(place + 6, len(tokens))):
        if sentence.text[tokens[at - 1].end : tokens[at].start].strip():
            break
        if names_the_lines(index, sentence.text, tokens[at]):
            return True
        # One word may come between, as in "12 reporting provinces".
        others += bool(tokens[at].terms and not tokens[at].number)
        is_another = tokens[at].number and not sentence.has_cue("of", [place + 1])
        if (
            others > 1
            or is_another
            or "place" in tokens[at].cues
            or not index.terms.isdisjoint(() if tokens[at].number else tokens[at].terms)
        ):
            break
    return False


def names_the_lines(index: TableIndex, text: str, token: Token) -> bool:
    """Whether a word says what the rows or columns are, as "countries" does, and not what their values count."""
    if token.number or not token.terms or not index.measure_terms.isdisjoint(token.terms):
        return False
    return index.kind_terms.issuperset(token.terms) and words_of(text[token.start : token.end]) != ()


def _multiple(sentence: LinkedSentence, place: int) -> Number:
    token = sentence.tokens[place]
    hedge = next((cue for cue in _HEDGES if sentence.has_cue(cue, [place - 1])), None)
    reading = Decimal(str(token.sense.multiple)).normalize()
    return Number(
        text=sentence.text[token.start : token.end],
        start=token.start,
        readings=(reading,),
        hedge=hedge,
        is_spelt=True,
    )


def _with_unit(index: TableIndex, sentence: LinkedSentence, place: int, number: Number) -> Number:
    """A number with the unit that follows it in words, if the language knows that one."""
    following: Sequence[int] = list(lead_out(sentence, place))[:1]
    names = (
        " ".join(words_of(sentence.text[sentence.tokens[at].start : sentence.tokens[at].end]))
        for at in following
    )
    unit = index.evidence.lexicon.units.get(next(names, ""))
    return (
        dataclasses.replace(number, unit=unit) if unit and not (number.unit or number.is_percent) else number
    )
