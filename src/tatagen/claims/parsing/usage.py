"""What each number of a sentence is for, and which words assert a relation, judged by the words alone."""

import dataclasses
import enum
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.claims.links import LinkedSentence
from tatagen.claims.parsing.line_counts import is_a_count
from tatagen.claims.roles import RELATING, is_multiple
from tatagen.claims.table_index import TableIndex
from tatagen.facts.rounding import is_whole
from tatagen.language.numbers import Number
from tatagen.language.tokens import are_joined
from tatagen.language.words import words_of
from tatagen.tables.observations import ROWS

_HEDGES = ("about", "over", "under")
_BESIDE_A_NUMBER = frozenset({*_HEDGES, "percent_before", "percent_after", "points"})


class Use(enum.Enum):
    """What a number gives."""

    LEVEL = enum.auto()
    """A value, or a sum, mean or share of values."""
    SIZE = enum.auto()
    """The size of a change or a difference."""
    MULTIPLE = enum.auto()
    COUNT = enum.auto()
    """How many rows or columns."""


class UsedNumber(NamedTuple):
    """A number, or a word such as "doubled", with its use and the place of a "not" that turned its bound."""

    number: Number
    use: Use
    denial: int | None = None


def figures_of(index: TableIndex, sentence: LinkedSentence) -> dict[int, UsedNumber]:
    """By place, the numbers that are no part of a label."""
    found, tokens = {}, sentence.tokens
    for place, token in enumerate(tokens):
        if (
            place in sentence.repeated
            or (token.number and token.number.text == "000")
            or (token.number and _is_in_a_label(sentence, place))
        ):
            continue
        if token.number and ordinal_at(index, sentence, place) and _is_a_placing(sentence, place):
            continue
        if token.sense.multiple and not index.terms.issuperset(token.terms):
            found[place] = UsedNumber(_multiple(sentence, place), Use.MULTIPLE)
        elif token.number and _is_a_frequency(sentence, place):
            continue
        elif token.number and is_a_count(index, sentence, place):
            found[place] = UsedNumber(token.number, Use.COUNT)
        elif token.number and (
            _is_a_length(index, sentence, place)
            or _is_a_bound(sentence, place)
            # A percentage is no rate's base: Portuguese "usado por 2%" is "used by 2%".
            or (sentence.has_cue("per", [place - 1]) and not token.number.is_percent)
        ):
            continue
        elif token.number and (place in sentence.bindings[ROWS].numbers or _is_unclaimed(sentence, place)):
            number, denial = _with_unit(index, sentence, place, token.number), _denial(sentence, place)
            if denial is not None:  # "Did not exceed 6"
                number = dataclasses.replace(number, hedge="under" if number.hedge == "over" else "over")
            found[place] = UsedNumber(number, _use(index, sentence, place), denial)
        elif hedge := _sign_of(index, sentence, place):
            zero = Number(text="0", start=token.start, readings=(Decimal("0.000000"),), hedge=hedge)
            found[place] = UsedNumber(zero, Use.LEVEL)
    return found


def ordinal_at(index: TableIndex, sentence: LinkedSentence, place: int) -> int | None:
    """The place in a ranking that a token gives, as "second" and "14th" do."""
    if not 0 <= place < len(sentence.tokens) or place in sentence.repeated:
        return None
    token, endings = (
        sentence.tokens[place],
        index.evidence.lexicon.language.records.get("ordinal_endings", ()),
    )
    ending = (
        sentence.text[one.start : one.end]
        for one in sentence.tokens[place + 1 : place + 2]
        if one.start == token.end
    )
    is_numbered = token.number and token.number.text.isdecimal() and next(ending, "") in endings
    return int(token.number.readings[0]) if token.number and is_numbered else token.sense.ordinal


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


def is_an_end(sentence: LinkedSentence, place: int) -> bool:
    """Whether words or brackets make a number a value, as in "from 4 to 5", so that it is no size."""
    binding, before = sentence.bindings[ROWS], [lead_in(sentence, place)]
    is_a_start = sentence.has_cue("start", (before[0] - 1, *before)) and len(binding.numbers) > 1
    return is_a_start or sentence.has_cue("end", before) or place in binding.bracketed


def _denial(sentence: LinkedSentence, place: int) -> int | None:
    """The place of a negation just before a number's "over" or "under". "Never" says more than that."""
    number, before = sentence.tokens[place].number, lead_in(sentence, place)
    is_bound = number and number.hedge in ("over", "under") and not sentence.has_cue("never", [before])
    return before if is_bound and sentence.has_cue("negation", [before]) else None


def _sign_of(index: TableIndex, sentence: LinkedSentence, place: int) -> str:
    """The bound that a word such as "negative" sets, in a table that has both signs and not that word."""
    hedges = (
        hedge
        for cue, hedge in (("negative", "under"), ("positive", "over"))
        if sentence.has_cue(cue, [place])
    )
    hedge = next(hedges, "")
    return (
        hedge
        if hedge and index.has_negatives and index.terms.isdisjoint(sentence.tokens[place].terms)
        else ""
    )


def _use(index: TableIndex, sentence: LinkedSentence, place: int) -> Use:
    has, tokens, before = sentence.has_cue, sentence.tokens, lead_in(sentence, place)
    following = list(lead_out(sentence, place))
    if is_multiple(sentence.text, tokens, place):
        return Use.MULTIPLE
    if (number := tokens[place].number) and number.share and has("as", following[:1]):
        return Use.MULTIPLE  # "Half as many"
    is_in_points = has("points", [place + 1]) and not any(
        place + 1 in one.places for found in sentence.matches for one in found if one.coverage > 0.9
    )
    if is_in_points and any(has(cue, range(len(tokens))) for cue in (*RELATING, "than")):
        return Use.SIZE
    # "220 more orders", and "5 million tonnes less"
    for at in following[:3]:
        if any(has(cue, [at]) for cue in RELATING) and not hedges_a_number(sentence, at):
            is_a_verb = at != following[0] and not tokens[at].cues & {"more", "less"}
            is_led = (has("start", [before]) or has("end", [before])) and not tokens[at].cues & {
                "more",
                "less",
            }
            return Use.LEVEL if is_a_verb or is_led else Use.SIZE
        if not tokens[at].terms:
            break
    is_related = any(has(cue, range(place)) for cue in RELATING)
    # In French, "de" starts a change if an end follows, and otherwise gives its size.
    has_end = has("start", [before]) and any(
        token.number and not token.number.is_year and has("end", [lead_in(sentence, at)])
        for at, token in enumerate(tokens[place + 1 :], place + 1)
    )
    is_only_by = (
        not tokens[before].cues & {"start", "of", "place"}
        and not (number and number.is_year)
        and index.has_times
    )
    # Arabic has one word for "by" and "at". In brackets, and with no change, it gives a value.
    is_at = has("at", [before]) and place in sentence.bindings[ROWS].bracketed
    is_at &= not any(has(cue, range(place)) for cue in ("rise", "fall"))
    if has("by", [before]) and not (has_end or is_at) and (is_related or is_only_by):
        return Use.SIZE
    if _follows_a_gap(sentence, place) and not _is_one_of_two_sides(sentence, place):
        return Use.SIZE
    # "Rose 5%", and "a rise of 5%"
    word = before - bool(has("of", [before]))
    is_direct = (
        not has_end
        and any(has(cue, [word]) for cue in ("rise", "fall", "difference"))
        and not has("start", [word])
    )
    return Use.SIZE if is_direct and _are_joined_or_signed(sentence, word) else Use.LEVEL


def _follows_a_gap(sentence: LinkedSentence, place: int) -> bool:
    """Whether a number is the first after words such as "the gap between"."""
    has, numbers = sentence.has_cue, sentence.bindings[ROWS].numbers
    start = max((at for at in numbers if at < place), default=-1) + 1
    return any(has("difference", [at]) and has("between", range(at, place)) for at in range(start, place))


def _is_one_of_two_sides(sentence: LinkedSentence, place: int) -> bool:
    """Whether a number is the first of "the gap between A (12%) and B (87%)"."""
    bracketed = sentence.bindings[ROWS].bracketed
    return (
        place in bracketed and sentence.has_cue("joiner", [place + 1, place + 2]) and max(bracketed) > place
    )


def _are_joined_or_signed(sentence: LinkedSentence, place: int) -> bool:
    """Whether no punctuation but a currency's sign follows a token."""
    first, second = sentence.tokens[place : place + 2]
    return not any(mark in sentence.text[first.end : second.start] for mark in ",;:(")


def hedges_a_number(sentence: LinkedSentence, place: int) -> bool:
    """Whether a word such as "more than" is the hedge of the number after it."""
    return any(token.number and token.number.hedge for token in sentence.tokens[place + 1 : place + 2])


def _is_a_bound(sentence: LinkedSentence, place: int) -> bool:
    """Whether a number is an end of "between 10 and 30", which no value need equal unless they "range" so."""
    has, tokens = sentence.has_cue, sentence.tokens
    before = lead_in(sentence, place)
    first = next((at for at in range(before - 1, max(before - 4, -1), -1) if tokens[at].number), None)
    if first is not None and has("joiner", [before]):
        before = lead_in(sentence, first)
    elif not any(
        has("joiner", [at]) and tokens[at + 1].number
        for at in range(place + 1, min(place + 3, len(tokens) - 1))
    ):
        return False
    return has("between", [before]) and not has("range", range(before))


def _is_a_frequency(sentence: LinkedSentence, place: int) -> bool:
    """True of "every five years", but not of "all five age groups"."""
    has = sentence.has_cue
    return has("every", [place - 1]) and has("duration", [place + 1]) and not has("age", [place + 1])


def _is_a_placing(sentence: LinkedSentence, place: int) -> bool:
    """Whether an ordinal is that of "ranked 14th" or "14th highest"."""
    return sentence.has_cue("ranked", [place - 1]) or any(
        sentence.has_cue(cue, [place + 2]) for cue in ("highest", "lowest")
    )


def _is_in_a_label(sentence: LinkedSentence, place: int) -> bool:
    """Whether a number that is no value stands with other words of its label, as in "three months ended"."""
    matches = (one for found in sentence.matches for one in found)
    return place not in sentence.bindings[ROWS].numbers and any(
        place in one.places and len(one.places) > 1 and one.coverage > 0.5 for one in matches
    )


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
    if not number or number.is_percent or number.unit or not is_whole(number.readings[0]) or number.scale > 1:
        return False
    # The other end of a range stands between it and its word.
    first, last = _other_end(sentence, place, -1), _other_end(sentence, place, 1)
    before, after = lead_in(sentence, first), list(lead_out(sentence, last))[:1]
    # A language that says "million 5" also says "years 5". But "year 1998 to 70" ends in a value.
    start = tokens[first].number
    is_dated = bool(start and start.is_year)
    is_led = index.evidence.lexicon.language.scale_first and index.reading.are_percentages
    leading = set() if is_dated else {"age", "duration"} if is_led else {"age"}
    words = [
        at
        for at in (before, before - 1)
        if at >= 0
        and tokens[at].cues & leading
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


def _other_end(sentence: LinkedSentence, place: int, step: int) -> int:
    """The place of the other end of a range such as "15 to 29", or else a number's own."""
    is_joined = any(sentence.has_cue(cue, [place + step]) for cue in ("end", "alternative"))
    at = place + step * (1 + is_joined)
    return at if 0 <= at < len(sentence.tokens) and sentence.tokens[at].number else place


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
