"""Noun phrases in one language: their heads, what agrees with them, and their capitals."""

import itertools
import re

from tatagen.language.languages import Language
from tatagen.language.units import says_percent
from tatagen.language.words import words_of

BRACKETS_AND_YEARS = re.compile(r"\([^()]*\)|\b(?:19|20)\d\d(?:[-\u2013/]\d+)?\b")
_COMMON = ("modifiers", "dimensions", "prepositions", "counted")


class Nouns:
    def __init__(self, language: Language) -> None:
        self._language = language

    def head(self, phrase: str) -> str:
        """The first word, or in a language like English the last before any preposition."""
        parts = BRACKETS_AND_YEARS.sub(" ", phrase).lower().split()
        is_first = self._language.head == "first" or (bool(parts) and is_percent_word(parts[0]))
        # "Tickets opened" are tickets.
        if len(parts) == 2 and self._language.matches("participle", parts[1]):
            is_first = True
        stops = self._language.of("prepositions")
        head = (
            parts[:1] if is_first else list(itertools.takewhile(lambda part: part not in stops, parts))[-1:]
        )
        return "".join(words_of("".join(head))[-1:])

    def flags(self, phrase: str) -> frozenset[str] | None:
        """None unless the phrase's head is a noun that the language can make a subject."""
        return self._language.noun_flags.get(self.head(phrase))

    def in_sentence(self, phrase: str) -> str:
        """Without the capitals of a heading, where it is sure that they are not those of names."""
        if self._language.capitalises_nouns:
            return phrase
        if all(map(self._is_common, words_of(phrase))):
            return " ".join(map(uncapitalised, phrase.split()))
        first, second, *_ = [*phrase.split(), "", ""]
        is_common = all(map(self._is_common, words_of(first)[:1]))
        return uncapitalised(phrase) if is_common and not second.istitle() else phrase

    def _is_common(self, word: str) -> bool:
        lists = (self._language.of(name) for name in _COMMON)
        is_listed = word in self._language.noun_flags or any(word in words for words in lists)
        return is_listed or self._language.matches("common", word)


def is_percent_word(word: str) -> bool:
    return word.isalpha() and says_percent(word)


def uncapitalised(text: str) -> str:
    """With its first word in small letters, unless that is an acronym."""
    first, space, rest = text.partition(" ")
    parts = (part[0].lower() + part[1:] if part[1:2].islower() else part for part in first.split("-"))
    return "-".join(parts) + space + rest
