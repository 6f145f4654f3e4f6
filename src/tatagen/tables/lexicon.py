"""The words of each language that carry numbers and claims, from the JSON files in `lexicons/`."""

import dataclasses
import fnmatch
import functools
import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from tatagen.tables.ids import LANGUAGES

# Python's \w leaves out combining marks, which Yorùbá and Arabic have inside words.
WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u064b-\u065f\u0670])*")
_PLAIN_LETTERS = str.maketrans("ɓɗƙƴةى", "bdkyهي", "\u0640")
_SHORTEST_STEM, _STEM_LETTERS = 3, 5
_WORDS_REMEMBERED = 50_000


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Entry:
    """What a word or phrase means: a number, a share of a whole, or cues such as `rise` and `figure`."""

    length: int = 1
    number: int | None = None
    share: Fraction | None = None
    cues: frozenset[str] = frozenset()


@functools.lru_cache(maxsize=_WORDS_REMEMBERED)
def fold(word: str) -> str:
    """A word without case, accents, tones or vowel marks, which writers use unevenly."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(c for c in letters if not unicodedata.combining(c)).translate(_PLAIN_LETTERS)


def folded_words(text: str) -> list[str]:
    return [fold(word) for word in WORD.findall(text)]


class Lexicon:
    """One language's word lists. In a cue of one word, `*` stands for any letters."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.units_first: bool = stored.get("units_first", False)
        self.common = frozenset(map(fold, stored["common"]))
        self._prefixes: tuple[str, ...] = tuple(stored.get("prefixes", []))
        self._suffixes = [fold(suffix) for suffix in stored.get("suffixes", [])]
        self._synonyms = {fold(word): fold(usual) for word, usual in stored.get("synonyms", {}).items()}
        entries: dict[tuple[str, ...], Entry] = {}

        def add(phrase: str, cue: str | None = None, **meaning: Any) -> None:
            key = tuple(folded_words(phrase))
            old = entries.get(key, Entry(length=len(key)))
            entries[key] = dataclasses.replace(old, cues=old.cues | {cue} if cue else old.cues, **meaning)

        for phrase, number in stored["numbers"].items():
            add(phrase, number=number)
        for phrase, share in stored["shares"].items():
            add(phrase, share=Fraction(share))
        self._patterns: dict[str, re.Pattern[str]] = {}
        for cue, phrases in stored["cues"].items():
            if patterns := [fnmatch.translate(fold(phrase)) for phrase in phrases if "*" in phrase]:
                self._patterns[cue] = re.compile("|".join(patterns))
            for phrase in phrases:
                if "*" not in phrase:
                    add(phrase, cue)
        self._phrases: dict[str, list[tuple[list[str], Entry]]] = {}
        for key in sorted(entries, key=len, reverse=True):
            self._phrases.setdefault(key[0], []).append((list(key[1:]), entries[key]))
        self._starting_with = functools.lru_cache(_WORDS_REMEMBERED)(self._starting_with_word)
        self.term = functools.lru_cache(_WORDS_REMEMBERED)(self._term)

    def entry_at(self, words: Sequence[str], index: int) -> Entry | None:
        """The longest phrase that starts at this place in a list of folded words."""
        for rest, entry in self._starting_with(words[index]):
            if not rest or words[index + 1 : index + entry.length] == rest:
                return entry
        return None

    def _starting_with_word(self, word: str) -> list[tuple[list[str], Entry]]:
        for form in self._forms(word):
            found = self._phrases.get(form, [])
            if cues := frozenset(cue for cue, pattern in self._patterns.items() if pattern.match(form)):
                found = [*found, ([], Entry(cues=cues))]
            if found:
                return found
        return []

    def _forms(self, word: str) -> list[str]:
        """A word, then the same without each clitic that it may start with, shortest clitic first."""
        if not word.startswith(self._prefixes):
            return [word]
        bare = (word[len(prefix) :] for prefix in reversed(self._prefixes) if word.startswith(prefix))
        return [word, *(form for form in bare if len(form) >= _SHORTEST_STEM)]

    def _term(self, word: str) -> str:
        """What a word is matched to labels by: its first letters, or nothing if it is a common word."""
        if word in self.common:
            return ""
        bare = self._forms(self._synonyms.get(word, word))[-1]
        stems = (bare.removesuffix(suffix) for suffix in self._suffixes if bare.endswith(suffix))
        stem = next((stem for stem in stems if len(stem) >= _SHORTEST_STEM), bare)
        # Without this "unimproved" and "uninformed" would be told apart by three letters.
        return stem[: _STEM_LETTERS + 2 * stem.startswith(("un", "in", "non"))]


@functools.cache
def lexicon_of(language: str) -> Lexicon:
    """The lists for one of `LANGUAGES`."""
    return Lexicon(_stored(language))


@functools.cache
def label_lexicon() -> Lexicon:
    """The words that mark totals and percentages in any language, so that a table needs none to be read."""
    stored = [_stored(language) for language in LANGUAGES]
    cues = {
        cue: [phrase for lists in stored for phrase in lists["cues"].get(cue, [])]
        for cue in ("total", "summary", "any", "percentage")
    }
    prefixes = [prefix for lists in stored for prefix in lists.get("prefixes", [])]
    return Lexicon({"common": [], "numbers": {}, "shares": {}, "prefixes": prefixes, "cues": cues})


@functools.cache
def _stored(language: str) -> dict[str, Any]:
    return json.loads((Path(__file__).with_name("lexicons") / f"{language}.json").read_bytes())


def known_language(language: str | None, *texts: str) -> str:
    """`language` if it is one of the nine, or else the one whose words the texts use most, or English."""
    if language in LANGUAGES:
        return language
    words = [word for text in texts for word in folded_words(text[:1000])]

    def evidence(code: str) -> tuple[float, bool]:
        lexicon = lexicon_of(code)
        # Words of one or two letters are common in several of the languages at once.
        common = sum(min(len(word), 3) for word in set(words) & lexicon.common)
        listed = sum(lexicon.entry_at(words, index) is not None for index in range(len(words)))
        return common + listed, code == "en"

    return max(LANGUAGES, key=evidence)
