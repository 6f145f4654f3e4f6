"""Divides a text's tokens into sentences, and a sentence into clauses."""

import itertools
import re
from collections.abc import Iterator, Sequence

from tatagen.language.tokens import Token

_SENTENCE_END = re.compile(r"[.!?\u061f][\"'”»)\]]*\s")
_CLAUSE_END = re.compile(r"[,;:\u060c\u061b]")
# Longer than any sentence meant for reading. The cut keeps the work on a runaway text linear.
_MOST_TOKENS = 120


def split_sentences(text: str, tokens: list[Token], names: Sequence[range] = ()) -> Iterator[list[Token]]:
    """Each sentence's tokens. No sentence ends within `names`, runs of tokens such as "St. Louis"."""
    inside = {index for name in names for index in name[1:]}
    starts, ends = {name.start for name in names}, {name.stop for name in names}
    first = 0
    for index in range(1, len(tokens)):
        before, token = tokens[index - 1], tokens[index]
        word = text[before.start : before.end]
        is_short = len(word) <= 2 and text[before.end] == "." and not before.number and index not in ends
        # After "vs." or an initial the sentence goes on.
        is_abbreviated = is_short and (word[0].isupper() or len(word) == 1 or "clause" in before.cues)
        is_abbreviated |= "abbreviation" in before.cues
        # So it does after the "Mio." of "3 Mio. Euro".
        is_abbreviated |= bool(
            before.number
            and before.number.scale > 1
            and len(word.split()[-1]) <= 3
            and " " in word
            and text[before.end] == "."
            and token.terms
        )
        has_ended = _SENTENCE_END.search(text, before.end, token.start) and not is_abbreviated
        # A name may end in a full stop of its own: "Acme Ltd. (3%)", "“Not sure.” and".
        gap = text[before.end : token.start].strip()
        is_own_stop = index in ends and gap.rstrip("-$€£").endswith(("(", "”", "»", ","))
        has_begun = (
            not is_own_stop and index not in inside and (index in starts or not text[token.start].islower())
        )
        if (has_ended and has_begun) or index - first >= _MOST_TOKENS:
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
