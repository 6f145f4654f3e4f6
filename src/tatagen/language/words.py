"""Words as they are compared: without case, accents or tones."""

import functools
import re
import unicodedata

# Python's \w leaves out combining marks, which Yorùbá and Arabic have inside words.
WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u064b-\u065f\u0670])*")
_PLAIN_LETTERS = str.maketrans("ɓɗƙƴةى", "bdkyهي", "\u0640")
_STEM_LETTERS = 5


@functools.lru_cache(maxsize=50_000)
def fold(word: str) -> str:
    """A word without case, accents, tones or vowel marks, which writers use unevenly."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(c for c in letters if not unicodedata.combining(c)).translate(_PLAIN_LETTERS)


@functools.lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """A text's words, folded, without its numbers and punctuation."""
    return tuple(map(fold, WORD.findall(text)))


def is_within(text: str, other: str) -> bool:
    """Whether another text has all of this one's longer words and numbers."""
    own = _stems(text)
    has_stems = ({stem for stem in own if len(stem) > 2} or own) <= _stems(other)
    return has_stems and all(number in other for number in re.findall(r"\d+", text))


@functools.lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s")[:_STEM_LETTERS] for word in words_of(text))


def has_words(text: str, label: str) -> bool:
    """Whether a text has every word of a label, in the singular or the plural."""
    own, words = ({word.removesuffix("s") for word in words_of(part)} for part in (label, text))
    return bool(own) and own <= words


def has_digit(text: object) -> bool:
    return any(map(str.isdecimal, str(text)))
