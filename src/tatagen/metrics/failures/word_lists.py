"""The words that the rules need beyond the lexicon's, from the `failures` of a language's file."""

import dataclasses
import functools
import re
from typing import Any

from tatagen.language.languages import load_language
from tatagen.language.words import fold


@dataclasses.dataclass(frozen=True, kw_only=True)
class WordLists:
    """Each pattern matches at the start of folded words that are joined by spaces.

    Attributes:
        letters: The letters that it writes with, in lower case and without their marks.
        marks: The combining marks that it puts on them.
        frequent: Words of its own, beside the lexicon's common ones.
        shared: Words that another language lists, but that occur in this one too.
        to: What leads to the end of a change or a range.
        dangling: Words that no sentence ends in.
        although: What opens a clause that needs another.
        amount: Nouns such as "the proportion", which open a subject that needs a predicate.
        verbs: Verbs that such a subject takes, beside the lexicon's words for claims.
        relatives: Words that give the next verb to a relative clause.
    """

    letters: re.Pattern[str]
    marks: str
    frequent: frozenset[str]
    shared: frozenset[str]
    to: re.Pattern[str]
    dangling: re.Pattern[str]
    although: re.Pattern[str]
    amount: re.Pattern[str]
    verbs: re.Pattern[str]
    relatives: re.Pattern[str]


@functools.cache
def word_lists(language: str) -> WordLists:
    stored = dict(load_language(language).failures)
    letters, marks = stored.pop("letters"), stored.pop("marks")
    sets: dict[str, Any] = {
        name: frozenset(fold(stored.pop(name)).split()) for name in ("frequent", "shared")
    }
    patterns: dict[str, Any] = {name: _any_of(phrases) for name, phrases in stored.items()}
    return WordLists(letters=re.compile(f"[{letters}]"), marks=marks, **sets, **patterns)


def _any_of(phrases: str) -> re.Pattern[str]:
    """A pattern for any of some phrases, which commas part and in which `*` stands for any letters."""
    choices = (re.escape(fold(phrase.strip())).replace(r"\*", r"\w*") for phrase in phrases.split(","))
    return re.compile(rf"(?:{'|'.join(choices)})\b")
