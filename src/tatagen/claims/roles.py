"""What a number is doing in its sentence: giving a value, saying who or when, or comparing."""

import enum
import itertools
from collections.abc import Sequence

from tatagen.claims.support import Evidence, neighbours
from tatagen.language.numbers import Number, is_range
from tatagen.language.tokens import Token, are_joined

RELATING = frozenset({"rise", "fall", "more", "less", "difference"})
"""The cues of the words that relate one value to another."""


class Role(enum.Enum):
    """What a number does in its sentence."""

    VALUE = enum.auto()
    LABEL = enum.auto()
    """It says who or when, rightly or not. It is then no value, even if one equals it."""
    LIKELY_LABEL = enum.auto()
    """A label has it and no value does, but nothing around it shows which is meant."""


def role_of(evidence: Evidence, text: str, tokens: list[Token], place: int, number: Number) -> Role:
    """The role of the number at a place among a sentence's tokens."""
    names, is_value = evidence.names_of(number), evidence.has_value(number)
    if is_multiple(text, tokens, place):
        is_label = any(name.neighbours & neighbours(tokens, place) for name in names)
    elif number.unit and not any(one.neighbours & neighbours(tokens, place) for one in names):
        is_label = False  # "$10" is not the 10 of "Store 10".
    elif number.is_year:
        is_label = bool(names) or not is_value
    elif (
        not (is_label := _is_placed_as_a_label(evidence, text, tokens, place, number))
        and names
        and not is_value
    ):
        return Role.LIKELY_LABEL
    return Role.LABEL if is_label else Role.VALUE


def _is_placed_as_a_label(
    evidence: Evidence, text: str, tokens: list[Token], place: int, number: Number
) -> bool:
    names = evidence.names_of(number)
    if names and number.is_spelt and not number.is_percent:
        return True
    beside = [token.number for token in tokens[max(place - 1, 0) : place + 2] if token.number]
    is_in_range = any(is_range(text, low, high) for low, high in itertools.pairwise(beside))
    # Two away, for the other end of "15 to 49".
    ends = (tokens[at] for at in (place - 2, place + 2) if 0 <= at < len(tokens))
    near = neighbours(tokens, place).union(*(token.terms for token in ends if token.number))
    before = [token for token in tokens[max(place - 2, 0) : place] if token.terms or token.number][-1:]
    is_an_age = any("age" in one.cues for one in before) and number.text.isdecimal() and not number.is_percent
    if names and (is_in_range or is_an_age or any(name.neighbours & near for name in names)):
        return True
    if number.is_percent or not evidence.reading.are_percentages:
        return False
    # No percentage is "two doses", "age 25" or "12 derniers mois".
    if number.is_spelt and number.readings[0] <= 10:
        return True
    is_timed = any("duration" in token.cues for token in tokens[max(place - 1, 0) : place + 3])
    return (number.is_spelt or number.text.isdecimal()) and (is_in_range or is_timed)


def is_multiple(text: str, tokens: Sequence[Token], place: int) -> bool:
    """Whether a number is a ratio of two cells and not a cell, as in "three times higher"."""
    pairs = itertools.pairwise(tokens[max(place - 1, 0) : place + 2])
    number = tokens[place].number
    if number is None or number.is_percent or number.is_year:
        return False
    return any(
        "times" in first.cues | second.cues and are_joined(text, first, second) for first, second in pairs
    )
