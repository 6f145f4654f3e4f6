"""The words by which a table's labels are understood, pooled from every language's wordings.

A table is read in the same way whichever language describes it.
"""

import functools
import re
from collections.abc import Iterable

from tatagen.grammar.table.wording import Wording, languages, load_wording
from tatagen.tables.lexicon import folded_words

# In letters.
_STEM = 5


@functools.lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    return tuple(folded_words(text))


def is_within(text: str, other: str) -> bool:
    """Whether another text has all of this one's longer words and numbers."""
    stems, own = ({word.removesuffix("s")[:_STEM] for word in words_of(part)} for part in (other, text))
    has_numbers = all(number in other for number in re.findall(r"\d+", text))
    return has_numbers and ({stem for stem in own if len(stem) > 2} or own) <= stems


def has_words(text: str, label: str) -> bool:
    own, words = ({word.removesuffix("s") for word in words_of(part)} for part in (label, text))
    return bool(own) and own <= words


class LabelWords:
    """Word lists by name, the nouns that name a measure, and the months and weekdays by number."""

    def __init__(self, wordings: Iterable[Wording]) -> None:
        self._lists: dict[str, frozenset[str]] = {}
        self.groups: set[tuple[str, ...]] = set()
        self.quintiles: set[tuple[str, ...]] = set()
        self.months: dict[tuple[str, ...], int] = {}
        self.weekdays: dict[tuple[str, ...], int] = {}
        for wording in wordings:
            for name, words in {**wording.words, "nouns": frozenset(wording.nouns)}.items():
                self._lists[name] = self.of(name) | words
            self.groups.update(wording.phrases)
            self.quintiles.update(wording.quintiles)
            for name, numbers in (("months", self.months), ("weekdays", self.weekdays)):
                for number, spellings in enumerate(wording.calendar.get(name, []), 1):
                    for spelling in spellings.split("|"):
                        numbers.setdefault(words_of(spelling), number)
        self._lists["measures"] = self.of("measures") | self.of("nouns")

    def of(self, name: str) -> frozenset[str]:
        return self._lists.get(name, frozenset())

    def found(self, name: str, text: str) -> frozenset[str]:
        """The words of a text that are in a list."""
        return self.of(name).intersection(words_of(text))

    def is_only(self, name: str, text: str) -> bool:
        """Whether a text has words, and all are in a list."""
        return bool(words := words_of(text)) and self.of(name).issuperset(words)


@functools.lru_cache(maxsize=16)
def label_words(wording: Wording) -> LabelWords:
    """The shipped languages' words, and those of this wording if it is a user's own."""
    shipped = _shipped()
    return _pooled(shipped if wording in shipped else (wording, *shipped))


@functools.cache
def _shipped() -> tuple[Wording, ...]:
    # English first, since its "Mar" and "Sun" are the likeliest in a table of any language.
    return tuple(map(load_wording, sorted(languages(), key=lambda code: code != "en")))


@functools.lru_cache(maxsize=4)
def _pooled(wordings: tuple[Wording, ...]) -> LabelWords:
    return LabelWords(wordings)
