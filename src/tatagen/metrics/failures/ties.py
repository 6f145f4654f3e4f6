"""A change or a contrast between two equal numbers: "from 15 to 15" (section 5.1.1 of the paper)."""

import itertools
from collections.abc import Sequence

from tatagen.language.numbers import Number, is_range
from tatagen.language.tokens import Token
from tatagen.language.words import words_of
from tatagen.metrics.failures.word_lists import word_lists
from tatagen.tables import Table, find_numbers

# As in "compared with only about 19".
_REACH = 4
_BASES = (100, 1000, 10_000, 100_000)


def contrasts_equal_numbers(text: str, tokens: Sequence[Token], table: Table, language: str) -> bool:
    """Whether a sentence has an amount, then "to" or "compared with", then that amount again."""
    if any("same" in token.cues for token in tokens):
        return False
    for (first, a), (second, b) in itertools.pairwise(amounts(text, tokens, table).items()):
        if a.readings[0] != b.readings[0]:
            continue
        lead = tokens[max(first + 1, second - _REACH) : second]
        if any("than" in token.cues for token in lead):
            return True
        words = [word for token in lead for word in words_of(text[token.start : token.end])]
        is_change = any(token.cues & {"start", "rise", "fall", "range"} for token in tokens[:first])
        if is_change and any(map(word_lists(language).to.fullmatch, words)):
            return True
    return False


def amounts(text: str, tokens: Sequence[Token], table: Table) -> dict[int, Number]:
    """By token, the numbers that measure something: no year, age, span, base or part of the title."""
    numbers = {index: token.number for index, token in enumerate(tokens) if token.number}
    captioned = {number.readings[0] for number in find_numbers(f"{table.title} {table.unit}")}
    spans = {
        index
        for (first, low), (second, high) in itertools.pairwise(numbers.items())
        if is_range(text, low, high)
        for index in (first, second)
    }

    def is_label(index: int, number: Number) -> bool:
        value = number.readings[0]
        is_age = any("duration" in token.cues for token in tokens[max(index - 1, 0) : index + 2])
        return is_age or index in spans or number.is_year or value in _BASES or value in captioned

    return {
        index: number for index, number in numbers.items() if number.is_percent or not is_label(index, number)
    }
