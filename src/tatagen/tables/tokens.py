"""A text as words and numbers, each with its place and its meaning in the language's word lists."""

import dataclasses
import operator
import re
from collections.abc import Iterator
from decimal import Decimal

from tatagen.tables.lexicon import WORD, Entry, Lexicon, fold
from tatagen.tables.numbers import Number, find_numbers

NO_ENTRY = Entry()
_PHRASE_GAP = re.compile(r"[\s'’ʼ\u2010\u2011-]*")


@dataclasses.dataclass(kw_only=True, slots=True)
class Token:
    """A word, a phrase from the word lists, or a number.

    Attributes:
        start: Where it starts in the text.
        end: Where it ends.
        terms: What it is matched to labels by: the stems of its less common words, or its number.
        entry: Its meaning in the word lists.
        cues: The entry's cues.
        number: The number that it is, if any.
    """

    start: int
    end: int
    terms: tuple[str, ...] = ()
    entry: Entry = NO_ENTRY
    cues: frozenset[str] = frozenset()
    number: Number | None = None


def number_token(number: Number) -> Token:
    # The largest reading is the 2009 of `2008-09` and the 1000 of `1,000`.
    return Token(
        start=number.start, end=number.end, terms=(number_term(max(number.readings)),), number=number
    )


def number_term(value: Decimal | int) -> str:
    return str(Decimal(value).normalize())


def split_tokens(text: str, lexicon: Lexicon) -> list[Token]:
    """Words, phrases and numbers in digits, in order."""
    tokens = list(_words(text, lexicon))
    if numbers := find_numbers(text):
        tokens += map(number_token, numbers)
        tokens.sort(key=operator.attrgetter("start"))
    return tokens


def are_joined(text: str, first: Token, second: Token) -> bool:
    """Whether nothing but spaces, hyphens or an apostrophe parts two tokens."""
    return _PHRASE_GAP.fullmatch(text, first.end, second.start) is not None


def _words(text: str, lexicon: Lexicon) -> Iterator[Token]:
    matches = list(WORD.finditer(text))
    words = [fold(match[0]) for match in matches]
    index = 0
    while index < len(words):
        if not (entry := lexicon.entry_at(words, index)):
            start, end = matches[index].span()
            term = lexicon.term(words[index])
            yield Token(start=start, end=end, terms=(term,) if term else ())
            index += 1
            continue
        for last in range(index, index + entry.length - 1):
            if not _PHRASE_GAP.fullmatch(text, matches[last].end(), matches[last + 1].start()):
                # No phrase runs across punctuation or a number.
                entry = lexicon.entry_at(words[index : last + 1], 0) or NO_ENTRY
                break
        stop = index + entry.length
        terms = tuple(filter(None, map(lexicon.term, words[index:stop])))
        start, end = matches[index].start(), matches[stop - 1].end()
        yield Token(start=start, end=end, terms=terms, entry=entry, cues=entry.cues)
        index = stop
