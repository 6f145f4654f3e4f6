"""Slips in the titles and units that were typed from TaTA's charts."""

import difflib
import itertools
import re

from tatagen.language.faulty_text import stands_in
from tatagen.language.label_words import LabelWords
from tatagen.language.units import says_percent
from tatagen.language.words import words_of
from tatagen.tables.meaning.populations import opens_with_among, opens_with_percent

_SPELLINGS = ("percent", "percentage", "pourcentage", "percentagem", "asilimia")
# One letter wrong, missing or added, which leaves out "recent" and "percentile".
_LIKENESS = 0.89
_STRAY_SIGN = re.compile(r"(?<=[^\W\d]) %(?=,? ?\d{4}$)")


def repaired(title: str, unit: str, words: LabelWords) -> tuple[str, str]:
    """A title and unit as they were meant. The sign of "Literacy %, 2002" is the unit."""
    if _STRAY_SIGN.search(title) and unit in ("", title):
        return _STRAY_SIGN.sub("", title), "%"
    return _usable_title(title, unit := _spelt_unit(unit), words), unit


def _spelt_unit(unit: str) -> str:
    """A unit with its first word put right, if that is a misspelling such as "Pecent"."""
    first, _, rest = unit.partition(" ")
    if not rest or len(first) > len(max(_SPELLINGS, key=len)) + 1 or says_percent(unit):
        return unit
    meant = difflib.get_close_matches(first.lower(), _SPELLINGS, n=1, cutoff=_LIKENESS)
    return f"{meant[0].capitalize()} {rest}" if meant else unit


def _usable_title(title: str, unit: str, words: LabelWords) -> str:
    """A title without a "Percentage of" that its unit belies. A garbled one gives way to a full unit."""
    start = " ".join(words_of(unit)[:3])
    is_other = not says_percent(unit) and (words.found("nouns", start) or words.found("per", start))
    if opens_with_percent(title) and is_other and not opens_with_among(unit, words):
        _, *rest = title.split()
        return " ".join(rest[1:] if rest and words.is_only("links", rest[0]) else rest)
    is_garbled = _joins_two_words(title, unit) or _ends_within_a_word(title, unit, words)
    return "" if is_garbled and stands_in(unit, title, words, is_garbled=True) else title


def _ends_within_a_word(title: str, unit: str, words: LabelWords) -> bool:
    """Whether a title breaks off in a word that the unit has whole."""
    last, others = "".join(words_of(title)[-1:]), words_of(unit)
    is_start = any(word.startswith(last) and len(word) > len(last) + 3 for word in others)
    is_known = any(last in words.of(name) for name in ("dimensions", "modifiers", "nouns", "indicators"))
    return len(last) > 2 and last not in others and is_start and not is_known


def _joins_two_words(title: str, unit: str) -> bool:
    """Whether a title runs together two words that the unit has apart."""
    others = words_of(unit)
    joined = {one + two for one, two in itertools.pairwise(others) if min(len(one), len(two)) > 2}
    return not joined.difference(others).isdisjoint(words_of(title))
