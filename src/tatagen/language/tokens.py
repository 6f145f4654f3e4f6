"""A text as words and numbers, each with its place and its meaning in the language's word lists."""

import dataclasses
import operator
import re
from collections.abc import Iterator

from tatagen.language.lexicon import Lexicon, Sense
from tatagen.language.numbers import Number, find_numbers
from tatagen.language.words import WORD, fold

NO_SENSE = Sense()
_PHRASE_GAP = re.compile(r"[\s'’ʼ\u2010\u2011-]*")


@dataclasses.dataclass(kw_only=True, slots=True)
class Token:
    """A word, a phrase from the word lists, or a number.

    Attributes:
        start: Where it starts in the text.
        end: Where it ends.
        terms: What it is matched to labels by: the stems of its less common words, or its number.
        sense: Its meaning in the word lists.
        cues: The sense's cues.
        number: The number that it is, if any.
    """

    start: int
    end: int
    terms: tuple[str, ...] = ()
    sense: Sense = NO_SENSE
    cues: frozenset[str] = frozenset()
    number: Number | None = None


def number_token(number: Number) -> Token:
    """The token for a number, whose term is its value."""
    # The largest reading is the 2009 of `2008-09` and the 1000 of `1,000`.
    return Token(
        start=number.start, end=number.end, terms=(str(max(number.readings).normalize()),), number=number
    )


def split_tokens(text: str, lexicon: Lexicon) -> list[Token]:
    """Words, phrases and numbers in digits, in order."""
    tokens = list(_words(text, lexicon))
    if numbers := find_numbers(text):
        # The letters of "2.5M" and "-KSh5" belong to their numbers.
        inside = {at for number in numbers for at in range(number.start, number.end)}
        tokens = [token for token in tokens if token.start not in inside]
        tokens += map(number_token, numbers)
        tokens.sort(key=operator.attrgetter("start"))
    return tokens


def are_joined(text: str, first: Token, second: Token) -> bool:
    """Whether nothing but spaces, hyphens or an apostrophe parts two tokens."""
    return _PHRASE_GAP.fullmatch(text, first.end, second.start) is not None


def _words(text: str, lexicon: Lexicon) -> Iterator[Token]:
    matches = list(WORD.finditer(text))
    words = tuple(fold(match[0]) for match in matches)
    index = 0
    while index < len(words):
        sense = lexicon.sense_at(words, index)
        if not sense or lexicon.is_homograph(matches[index][0]):
            start, end = matches[index].span()
            term = lexicon.term(words[index])
            yield Token(start=start, end=end, terms=(term,) if term else ())
            index += 1
            continue
        for last in range(index, index + sense.length - 1):
            if not _PHRASE_GAP.fullmatch(text, matches[last].end(), matches[last + 1].start()):
                # No phrase runs across punctuation or a number.
                sense = lexicon.sense_at(words[index : last + 1], 0) or NO_SENSE
                break
        stop = index + sense.length
        terms = lexicon.terms_of(words[index:stop], sense)
        start, end = matches[index].start(), matches[stop - 1].end()
        yield Token(start=start, end=end, terms=terms, sense=sense, cues=sense.cues)
        index = stop
