"""What a number is doing in its sentence: giving a value, saying who or when, or comparing."""

import itertools

from tatagen.tables.numbers import is_range, is_year
from tatagen.tables.support import Evidence, neighbours
from tatagen.tables.tokens import Token, are_joined


def is_label(evidence: Evidence, text: str, tokens: list[Token], place: int) -> bool:
    """Whether a number says who or when, rightly or not. It is then no value, even if one equals it."""
    number = tokens[place].number
    if number is None:
        return False
    names, is_value = evidence.names_of(number), evidence.has_value(number)
    if is_multiple(text, tokens, place):
        return any(name.neighbours & neighbours(tokens, place) for name in names)
    if is_year(max(number.readings)) and not number.is_percent:
        return bool(names) or not is_value
    if names and (not is_value or (number.is_spelt and not number.is_percent)):
        return True
    beside = [token.number for token in tokens[max(place - 1, 0) : place + 2] if token.number]
    is_in_range = any(is_range(text, low, high) for low, high in itertools.pairwise(beside))
    # Two away, for the other end of "15 to 49".
    ends = (tokens[at] for at in (place - 2, place + 2) if 0 <= at < len(tokens))
    near = neighbours(tokens, place).union(*(token.terms for token in ends if token.number))
    if names and (is_in_range or any(name.neighbours & near for name in names)):
        return True
    if number.is_percent or not evidence.has_only_percentages:
        return False
    # No percentage is "two doses", "age 25" or "12 derniers mois".
    if number.is_spelt and number.readings[0] <= 10:
        return True
    is_timed = any("duration" in token.cues for token in tokens[max(place - 1, 0) : place + 3])
    return (number.is_spelt or number.text.isdecimal()) and (is_in_range or is_timed)


def is_multiple(text: str, tokens: list[Token], place: int) -> bool:
    """As in "three times higher", which is a ratio of two cells and not a cell."""
    pairs = itertools.pairwise(tokens[max(place - 1, 0) : place + 2])
    number = tokens[place].number
    if number is None or number.is_percent or is_year(number.readings[0]):
        return False
    return any(
        "times" in first.cues | second.cues and are_joined(text, first, second) for first, second in pairs
    )
