"""Divides a text's tokens into sentences, and a sentence into clauses."""

import itertools
import re
from collections.abc import Iterator, Sequence

from tatagen.tables.tokens import Token

_SENTENCE_END = re.compile(r"[.!?\u061f][\"'”»)\]]*\s")
_CLAUSE_END = re.compile(r"[,;:\u060c\u061b]")
# Longer than any sentence meant for reading. The cut keeps the work on a runaway text linear.
_MOST_TOKENS = 120


def split_sentences(text: str, tokens: list[Token]) -> Iterator[list[Token]]:
    first = 0
    for index in range(1, len(tokens)):
        before, token = tokens[index - 1], tokens[index]
        # After "vs." the sentence goes on.
        is_abbreviated = before.end - before.start <= 2 and not before.number
        has_ended = _SENTENCE_END.search(text, before.end, token.start) and not is_abbreviated
        if (has_ended and not text[token.start].islower()) or index - first >= _MOST_TOKENS:
            yield tokens[first:index]
            first = index
    if tokens:
        yield tokens[first:]


def clause_numbers(text: str, tokens: Sequence[Token]) -> list[int]:
    """The clause that each token is in. Commas and words such as "and", "to" and "than" start a new one."""
    numbers = [0]
    for before, token in itertools.pairwise(tokens):
        is_hedge = bool(token.cues & {"over", "under"})
        is_new = ("clause" in token.cues and not is_hedge) or _CLAUSE_END.search(
            text, before.end, token.start
        )
        numbers.append(numbers[-1] + bool(is_new))
    return numbers
