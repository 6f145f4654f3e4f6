"""The words by which a table's labels are understood, pooled from every language.

A table is read in the same way whichever language describes it.
"""

import dataclasses
import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from tatagen.language.label_marks import spaced
from tatagen.language.languages import Language, languages, load_language
from tatagen.language.lexicon import Lexicon
from tatagen.language.locales import locale_of
from tatagen.language.words import fold, words_of

_LABEL_CUES = ("total", "summary", "any", "percentage")
_REMEMBERED = 4096
_NUMBER_CUES = ("minus", "percent_after", "percent_before")


class LabelWords:
    """Word lists by name, and the labels that the languages have phrases for.

    Args:
        pooled: The languages. Where two give one word different meanings, the first counts.
        jargon: A data set's own additions to the lists.
        survey: A pattern for a data set's names of surveys, which go by their years.
    """

    def __init__(
        self,
        pooled: Sequence[Language],
        jargon: Mapping[str, str] | None = None,
        survey: re.Pattern[str] | None = None,
    ) -> None:
        self.pooled, self.survey = pooled, survey
        self._lists: dict[str, frozenset[str]] = {}
        for one in pooled:
            scales = " ".join(word for word in one.scales if " " not in word)
            named = (*one.words.items(), ("scales", scales), ("nouns", " ".join(one.noun_flags)))
            for name, words in (*named, *(jargon or {}).items()):
                self._lists[name] = self.of(name).union(map(fold, words.split()))
        self._lists["measures"] = self.of("measures") | self.of("nouns")
        self.groups = {label for one in pooled for label in one.phrase_for}
        self.quintiles = {label for one in pooled for label in one.quintile_for}

    def of(self, name: str) -> frozenset[str]:
        return self._lists.get(name, frozenset())

    def found(self, name: str, text: str) -> frozenset[str]:
        """The words of a text that are in a list."""
        return self.of(name).intersection(words_of(text))

    def is_only(self, name: str, text: str) -> bool:
        """Whether a text has words, and all are in a list."""
        return bool(words := words_of(text)) and self.of(name).issuperset(words)

    def matches(self, name: str, text: str) -> bool:
        """Whether some language's pattern of this name matches a whole text."""
        return self._matches(name, text)

    @functools.cached_property
    def _matches(self) -> Callable[[str, str], bool]:
        return functools.lru_cache(_REMEMBERED)(
            lambda name, text: any(one.matches(name, text) for one in self.pooled)
        )

    def heads(self, role: str, header: str) -> bool:
        """Whether a header names a column with this role, as "OBS_VALUE" does `value`.

        A word such as "code" or "name" may come with it.
        """
        name = " ".join(words_of(spaced(header)))
        bare = self._columns["suffix"].sub("", name).strip()
        return any(self._columns[role].fullmatch(one) for one in (name, bare))

    @functools.cached_property
    def _columns(self) -> dict[str, re.Pattern[str]]:
        roles = {role for one in self.pooled for role in one.columns}
        found = {
            role: "|".join(one.columns[role] for one in self.pooled if role in one.columns) for role in roles
        }
        found["suffix"] = rf"\b(?:{found['suffix']})\b"
        return {role: re.compile(pattern) for role, pattern in found.items()}

    def language_of(self, text: str) -> Language | None:
        """The language that has more of a text's words than any other. Units and scales are no evidence."""
        words = {word for word in words_of(text) if len(word) > 2} - self.of("units") - self.of("scales")
        counts = {one: len(words & one.vocabulary) for one in self.pooled}
        first, second, *_ = (*sorted(counts.values(), reverse=True), 0)
        found = max(counts, key=counts.__getitem__)
        # Names from other languages stand in many English tables.
        english = max(
            (count for one, count in counts.items() if one.language == "en" and one is not found), default=0
        )
        return found if first > max(second, 2 * english) else None

    @functools.cached_property
    def calendar(self) -> dict[tuple[str, ...], tuple[int, int]]:
        """By its words, each month as (12, its number) and each weekday as (7, its number)."""
        found: dict[tuple[str, ...], tuple[int, int]] = {}
        for one in self.pooled:
            for name, cycle, number in _calendar(one):
                found.setdefault(words_of(name), (cycle, number))
        return found


@functools.lru_cache(maxsize=16)
def label_words(language: Language | None = None) -> LabelWords:
    """The shipped languages' words, after those of this language if it is a user's own."""
    # English is first, since its "Mar" and "Sun" are the likeliest in a table of any language.
    shipped = [load_language(code) for code in sorted(languages(), key=lambda code: code != "en")]
    if language is None:
        return LabelWords(shipped)
    return label_words() if language in shipped else LabelWords([language, *shipped])


@functools.cache
def label_lexicon() -> Lexicon:
    """Every language's words for totals and percentages."""
    return _pooled_lexicon(_LABEL_CUES)


@functools.lru_cache(maxsize=16)
def cell_lexicon(language: Language | None = None) -> Lexicon:
    """Every language's words that belong to a number in a cell: "minus", "million" and "percent".

    A `language` settles the words that differ, such as German "Billion" and Spanish "miles".
    """
    return _pooled_lexicon(_NUMBER_CUES, language)


def _pooled_lexicon(cues: Sequence[str], language: Language | None = None) -> Lexicon:
    pooled, units = label_words().pooled, label_words().of("units")
    scales = {fold(word): scale for one in reversed(pooled) for word, scale in one.scales.items()}
    scales = {word: scale for word, scale in scales.items() if word not in units}
    return Lexicon(
        dataclasses.replace(
            pooled[0],
            numbers={},
            shares={},
            scale_first=True,
            scales=scales | (language.scales if language else {}),
            prefixes=tuple(prefix for one in pooled for prefix in one.prefixes),
            cues={cue: [phrase for one in pooled for phrase in one.cues.get(cue, ())] for cue in cues},
        )
    )


def _calendar(language: Language) -> Iterator[tuple[str, int, int]]:
    """CLDR's names for months and weekdays, after any further spellings that the language's file has."""
    locale = locale_of(language.locale)
    for kind, cycle, names, first in (("months", 12, locale.months, 1), ("weekdays", 7, locale.days, 0)):
        for number, spellings in enumerate(language.calendar.get(kind, []), 1):
            yield from ((spelling, cycle, number) for spelling in spellings.split("|"))
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                yield from ((name, cycle, at + 1 - first) for at, name in names[context][width].items())
