"""Reads numbers with the words around them: "forty-two percent", "nearly a third", "3 in 10", "Figure 2"."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from tatagen.language.lexicon import Lexicon, known_language, lexicon_of
from tatagen.language.list_markers import list_markers
from tatagen.language.numbers import CURRENCY, Number, is_range
from tatagen.language.tokens import NO_SENSE, Token, are_joined, number_token, split_tokens
from tatagen.language.words import fold

_HEDGES = ("about", "over", "under")
_MULTIPLIERS = (100, 1000, 10**5, 10**6, 10**7, 10**9, 10**12)
_DENOMINATORS = frozenset([*range(2, 11), 20])
# As in "une jeune femme sur trois".
_WORDS_INSIDE_A_RATIO = 2
_ROUND_THOUSANDS = re.compile(r"\d+(?:,\d00|\.000)")
_MINUS_GAP = re.compile(rf"[\s-]*(?:(?:{CURRENCY})\s?)?")
_BEFORE_FIGURE_NUMBER = re.compile(r"[\s(]*")


def read_numbers(text: str, language: str | None = None) -> list[Number]:
    """The numbers that a text states in digits or words, in order.

    The number of a figure, table or list item is left out, as is a "one" that may be an article or a pronoun.
    Without a `language`, it is guessed from the text.
    """
    tokens = read_prose(text, lexicon_of(known_language(language, text)))
    return [token.number for token in tokens if token.number]


def read_prose(text: str, lexicon: Lexicon) -> list[Token]:
    """A text's tokens without the markers of a list, which in a header would be part of the label."""
    markers = list_markers(text)
    return [token for token in read_tokens(text, lexicon) if token.start not in markers]


def read_tokens(text: str, lexicon: Lexicon) -> list[Token]:
    """A text's tokens, in which each number is one token however many words it has."""
    tokens = split_tokens(text, lexicon)
    for token in tokens:
        # Nobody writes 12 as 12,000, or 61.3 as 61,300.
        if token.number and _ROUND_THOUSANDS.fullmatch(token.number.text):
            token.number = dataclasses.replace(token.number, readings=token.number.readings[:1])
    # Most labels and many sentences need none of these passes.
    senses = [token.sense for token in tokens if token.sense is not NO_SENSE]
    if any(sense.scale > 1 for sense in senses):
        tokens = _with_scales(text, tokens, lexicon)
    if any(sense.number is not None or sense.share or sense.ordinal for sense in senses):
        tokens = list(_with_spelt_numbers(text, tokens, lexicon))
    if any(sense.scale > 1 for sense in senses):
        tokens = _with_scales(text, tokens, lexicon)
    if any(sense.number is not None for sense in senses):
        tokens = _without_glosses(text, tokens)
    if any("minus" in sense.cues for sense in senses):
        tokens = _with_minus_words(text, tokens)
    if any("figure" in sense.cues for sense in senses):
        tokens = list(_without_figure_numbers(text, tokens))
    if any("ratio" in sense.cues for sense in senses):
        tokens = list(_with_ratios(text, tokens, lexicon))
    for index, token in enumerate(tokens):
        if token.number and senses:
            token.number = _in_context(text, tokens, index, token.number)
    return tokens


def _with_scales(text: str, tokens: Sequence[Token], lexicon: Lexicon) -> list[Token]:
    """Makes one token of "4 million" and, where a language puts the word first, of "milioni 4"."""
    joined: list[Token] = []
    for token in tokens:
        if joined and text[joined[-1].end : token.start] in (" ", "\u00a0", "\u202f", ""):
            last = joined[-1]
            number, word = (last.number, token) if last.number else (token.number, last)
            is_in_order = word is token or lexicon.language.scale_first
            if number and not number.is_percent and word.sense.scale > 1 and is_in_order:
                joined[-1] = number_token(number.scaled(text, last.start, token.end, word.sense.scale))
                continue
        joined.append(token)
    return joined


def _without_glosses(text: str, tokens: Sequence[Token]) -> list[Token]:
    """Makes one token of "twelve (12)"."""
    joined: list[Token] = []
    for token in tokens:
        last = joined[-1].number if joined else None
        if (
            last
            and token.number
            and last.is_spelt
            and last.readings == token.number.readings
            and text[last.end : token.end + 1].lstrip() == f"({token.number.text})"
        ):
            token = number_token(dataclasses.replace(last, text=text[joined.pop().start : token.end + 1]))
        joined.append(token)
    return joined


def _with_minus_words(text: str, tokens: Sequence[Token]) -> list[Token]:
    """Makes one token of "minus ten", unless a number comes before it, as in "ten minus four"."""
    joined: list[Token] = []
    for token in tokens:
        is_signed = (
            joined and "minus" in joined[-1].cues and _MINUS_GAP.fullmatch(text, joined[-1].end, token.start)
        )
        if token.number and is_signed and not any(before.number for before in joined[-2:]):
            token = number_token(token.number.negated(text, joined.pop().start))
        joined.append(token)
    return joined


def _with_spelt_numbers(text: str, tokens: Sequence[Token], lexicon: Lexicon) -> Iterator[Token]:
    index = 0
    while index < len(tokens):
        token, stop = tokens[index], index + 1
        if token.sense.share:
            token = _share(text, token.start, token.end, token.sense.share, is_spelt=True)
        elif part := _ordinal_share(text, tokens, index):
            token, stop = _share(text, token.start, tokens[stop].end, part, is_spelt=True), stop + 1
        elif token.sense.number is not None:
            whole, stop = _whole_number(text, tokens, index, lexicon)
            value, stop = _with_decimals(text, tokens, stop, whole)
            written = text[token.start : tokens[stop - 1].end]
            token = number_token(Number(text=written, start=token.start, readings=(value,), is_spelt=True))
            if stop > index + 1 and token.number and (scale := tokens[stop - 1].sense.scale) > 1:
                # "Four million" is as finely rounded as "4 million".
                token.number = dataclasses.replace(token.number, readings=(value / scale,))
                token = number_token(token.number.scaled(text, token.start, token.end, scale))
        yield token
        index = stop


def _ordinal_share(text: str, tokens: Sequence[Token], index: int) -> Fraction | None:
    """The share of "by a third" and "nearly a fifth". Elsewhere "a third" may be the next in order."""
    if (
        not index
        or "indefinite" not in tokens[index].cues
        or tokens[index - 1].cues.isdisjoint((*_HEDGES, "by"))
    ):
        return None
    following = _next(text, tokens, index)
    is_a_part = following and following.sense.length == 1 and (following.sense.ordinal or 0) > 2
    return Fraction(1, following.sense.ordinal or 1) if following and is_a_part else None


def _whole_number(text: str, tokens: Sequence[Token], index: int, lexicon: Lexicon) -> tuple[int, int]:
    """The longest run of words that makes one number, and the index after it."""
    total, stop = tokens[index].sense.number or 0, index + 1
    while following := _next(text, tokens, stop - 1):
        has_joiner = "joiner" in following.cues
        word = _next(text, tokens, stop) if has_joiner else following
        value = word.sense.number if word else None
        if not value or not total:
            break
        # What "hundred" or "thousand" would multiply: the 2 of 1,002, but not 1,002 itself.
        count = total % (1000 if value == 100 else value * 1000)
        if value in _MULTIPLIERS and not has_joiner and 0 < count < min(value, 1000):
            total += count * (value - 1)
        elif value < _room_in(total) or (
            lexicon.language.units_first and total < 10 and value in range(20, 100, 10)
        ):
            total += value
        else:
            break
        stop += 1 + has_joiner
    return total, stop


def _room_in(total: int) -> int:
    """What a number's trailing zeros leave room for: anything under 10 after 40, or under 100 after 300."""
    return 10 ** (len(str(total)) - len(str(total).rstrip("0")))


def _with_decimals(text: str, tokens: Sequence[Token], stop: int, whole: int) -> tuple[Decimal, int]:
    following = _next(text, tokens, stop - 1)
    if following and "and_a_half" in following.cues:
        return Decimal(f"{whole}.5"), stop + 1
    digits = ""
    if following and "point" in following.cues:
        while (word := _next(text, tokens, stop + len(digits))) and word.sense.number in range(10):
            digits += str(word.sense.number)
    return Decimal(f"{whole}.{digits}"), stop + len(digits) + bool(digits)


def _without_figure_numbers(text: str, tokens: Sequence[Token]) -> Iterator[Token]:
    dropped: Number | None = None
    for index, token in enumerate(tokens):
        number = token.number
        if number and index and not number.is_percent and not _has_cue(text, tokens, index, "percent_after"):
            before = tokens[index - 1]
            # A full stop ends the sentence, unless the word is as short as "Fig."
            gap = text[before.end : number.start].removeprefix("." if before.end - before.start <= 4 else "")
            is_named = "figure" in before.cues and _BEFORE_FIGURE_NUMBER.fullmatch(gap) and not number.share
            if is_named or (dropped and _continues_figures(text, tokens, index, dropped, number)):
                dropped = number
                continue
        yield token


def _continues_figures(text: str, tokens: Sequence[Token], index: int, last: Number, number: Number) -> bool:
    """Whether a number goes on from a figure's, as in "Figure 5-2" and "Figures 2.1 and 2.2"."""
    before = tokens[index - 1]
    if before.number is last:
        return is_range(text, last, number)
    is_listed = "joiner" in before.cues and tokens[index - 2].number is last
    return is_listed and 0 < min(number.readings) - min(last.readings) <= 1


def _with_ratios(text: str, tokens: Sequence[Token], lexicon: Lexicon) -> Iterator[Token]:
    index = 0
    while index < len(tokens):
        token, stop = tokens[index], index + 1
        if token.number and (ratio := _ratio_at(text, tokens, index, lexicon)):
            share, stop = ratio
            yield _share(text, token.start, tokens[stop - 1].end, share, is_spelt=token.number.is_spelt)
            # Any words inside it may be labels.
            yield from (one for one in tokens[index + 1 : stop - 1] if "ratio" not in one.cues)
        else:
            yield token
        index = stop


def _ratio_at(
    text: str, tokens: Sequence[Token], index: int, lexicon: Lexicon
) -> tuple[Fraction, int] | None:
    part = _count(tokens[index].number)
    if not part:
        return None
    # With words between, digits are more often a value, as in "5 children in 10 regions".
    inside = _WORDS_INSIDE_A_RATIO if part == 1 or text[tokens[index].start].isalpha() else 1
    for link in range(index + 1, index + 2 + inside):
        word = _next(text, tokens, link - 1)
        if not word or word.number:
            return None
        last = _after_its_noun(text, tokens, link) if lexicon.language.scale_first else link
        after = _next(text, tokens, last)
        if "ratio" in word.cues and after and part < (whole := _count(after.number)):
            is_compound = text[after.end : after.end + 1] in ("-", "–", "+") or text[after.start - 1] in "'’"
            # Beside a word such as "countries", some languages' "4 in 5" counts them.
            beside = (*tokens[max(index - 1, 0) : index], *tokens[link + 1 : last + 4])
            is_usual = (part == 1 or whole in _DENOMINATORS) and not any(
                "cases" in one.cues for one in beside
            )
            return (Fraction(part, whole), last + 2) if is_usual and not is_compound else None
    return None


def _after_its_noun(text: str, tokens: Sequence[Token], link: int) -> int:
    """The place of the last word of what is counted, where that comes first: "3 kati ya kaya 10"."""
    last = link
    while last < link + _WORDS_INSIDE_A_RATIO and (word := _next(text, tokens, last)):
        if word.number or word.cues & {"duration", "age", "percent_before"}:
            break
        last += 1
    return last


def _count(number: Number | None) -> int:
    if not number or number.is_percent or len(number.readings) > 1 or not 0 < number.readings[0] <= 100:
        return 0
    return int(number.readings[0]) if number.readings[0].as_tuple().exponent == 0 else 0


def _share(text: str, start: int, end: int, share: Fraction, *, is_spelt: bool) -> Token:
    percentage = Decimal(round(share * 100))
    number = Number(
        text=text[start:end],
        start=start,
        readings=(percentage,),
        is_percent=True,
        is_spelt=is_spelt,
        share=share,
    )
    return Token(start=start, end=end, number=number)


def _in_context(text: str, tokens: Sequence[Token], index: int, number: Number) -> Number | None:
    """The number with the percent word and hedge beside it, or None for a "one" that is only a word."""
    first = index - _has_cue(text, tokens, index, "percent_before", step=-1)
    is_percent = number.is_percent or first < index or _has_cue(text, tokens, index, "percent_after")
    if number.is_spelt and number.readings == (1,) and not is_percent:
        tokens[index].terms = (fold(number.text),)
        return None
    # Some languages say "under years 5".
    first -= _has_cue(text, tokens, first, "duration", step=-1) and not is_percent
    hedge = next((cue for cue in _HEDGES if _has_cue(text, tokens, first, cue, step=-1)), number.hedge)
    if number.is_year:
        hedge = None
    if (is_percent, hedge) == (number.is_percent, number.hedge):
        return number
    return dataclasses.replace(number, is_percent=is_percent, hedge=hedge)


def _next(text: str, tokens: Sequence[Token], index: int) -> Token | None:
    """The token after this one, unless punctuation parts them."""
    if index + 1 < len(tokens) and are_joined(text, tokens[index], tokens[index + 1]):
        return tokens[index + 1]
    return None


def _has_cue(text: str, tokens: Sequence[Token], index: int, cue: str, *, step: int = 1) -> bool:
    other = index + step
    if not 0 <= other < len(tokens) or cue not in tokens[other].cues:
        return False
    first, second = tokens[min(index, other)], tokens[max(index, other)]
    # A currency's sign stands between a hedge and its number: "over $5".
    is_signed = (
        second.number and second.number.unit and text[first.end : second.start].strip() == second.number.unit
    )
    return bool(is_signed) or are_joined(text, first, second)
