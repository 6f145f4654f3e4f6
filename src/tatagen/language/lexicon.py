"""What the words of a sentence mean in one language: numbers, shares, and the cues of claims."""

import dataclasses
import fnmatch
import functools
import re
import unicodedata
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import Any

from tatagen.language.languages import Language, file_language, languages, load_language
from tatagen.language.words import fold, words_of

_SHORTEST_STEM, _STEM_LETTERS = 3, 5
_WORDS_REMEMBERED = 50_000
_NEGATION = "<not>"
_RULE_MARKUP = re.compile(r"\[[^\]]*\]|<[^>]*>|\{[^}]*\}")


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Sense:
    """What a phrase of `length` words means: a number, a scale, a share, or cues such as `rise`."""

    length: int = 1
    number: int | None = None
    scale: int = 1
    share: Fraction | None = None
    multiple: float | None = None
    ordinal: int | None = None
    cues: frozenset[str] = frozenset()


class Lexicon:
    """One language's words for reading. In a cue of one word, `*` stands for any letters."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.common = frozenset(map(fold, language.common))
        self._suffixes = list(map(fold, language.suffixes))
        self._affixes = re.compile(language.patterns["affix"]) if "affix" in language.patterns else None
        self._synonyms = {fold(word): fold(usual) for word, usual in language.synonyms.items()}
        senses: dict[tuple[str, ...], Sense] = {}

        def add(phrase: str, cue: str | None = None, **meaning: Any) -> None:
            if key := words_of(phrase):
                old = senses.get(key, Sense(length=len(key)))
                senses[key] = dataclasses.replace(old, cues=old.cues | {cue} if cue else old.cues, **meaning)

        for phrase, number in language.numbers.items():
            add(phrase, number=number)
        for phrase, scale in language.scales.items():
            add(phrase, scale=scale)
        for phrase, share in language.shares.items():
            add(phrase, share=Fraction(share))
        for phrase, multiple in language.multiples.items():
            add(phrase, multiple=multiple)
        for phrase, ordinal in language.ordinals.items():
            add(phrase, ordinal=ordinal)
        self._patterns: dict[str, re.Pattern[str]] = {}
        for cue, phrases in language.cues.items():
            if patterns := [fnmatch.translate(fold(phrase)) for phrase in phrases if "*" in phrase]:
                self._patterns[cue] = re.compile("|".join(patterns))
            for phrase in phrases:
                if "*" not in phrase:
                    add(phrase, cue)
        self._phrases: dict[str, list[tuple[tuple[str, ...], Sense]]] = {}
        for key in sorted(senses, key=len, reverse=True):
            self._phrases.setdefault(key[0], []).append((key[1:], senses[key]))
        self._starting_with = functools.lru_cache(_WORDS_REMEMBERED)(self._starting_with_word)
        self.term = functools.lru_cache(_WORDS_REMEMBERED)(self._term)

    @functools.cached_property
    def written(self) -> frozenset[str]:
        """The words that the language's own rules can put into a sentence."""
        language = self.language
        rules = (_RULE_MARKUP.sub(" ", rule) for rules in language.rules.values() for rule in rules)
        texts = (*rules, *language.generic.values())
        return frozenset(word for text in texts for word in words_of(text))

    @functools.cached_property
    def neutral(self) -> frozenset[str]:
        """The terms of the words that any report of figures may use, and that claim nothing."""
        return frozenset(self.term(fold(word)) for word in self.language.neutral)

    @functools.cached_property
    def units(self) -> dict[str, str]:
        """For each folded name or sign of a unit, the first that the language gives for the same unit."""
        return {fold(name): names.split()[0] for names in self.language.units for name in names.split()}

    def sense_at(self, words: tuple[str, ...], index: int) -> Sense | None:
        """The longest phrase that starts at this place among folded words."""
        for rest, sense in self._starting_with(words[index]):
            if not rest or words[index + 1 : index + sense.length] == rest:
                return sense
        return None

    def terms_of(self, words: tuple[str, ...], sense: Sense) -> tuple[str, ...]:
        """What the folded words of a phrase with some sense are matched to labels by.

        Where a verb is negated by one word and a noun by another, all negations share a term, so that
        "não têm poço" names the label "Sem poço". A verb that has its negation as an affix keeps its stem.
        """
        terms = tuple(filter(None, map(self.term, words)))
        if not (self.language.negations_match and "negation" in sense.cues):
            return terms
        return (
            (_NEGATION,)
            if any(one in self._phrases for one in self._forms(words[0]))
            else (_NEGATION, *terms)
        )

    def is_homograph(self, written: str) -> bool:
        """Whether only accents tell a word from a cue, as with Yorùbá "tọ́jú" (treat) and "tóju" (over)."""
        return self.language.matches("homograph", unicodedata.normalize("NFC", written))

    def has_cue(self, text: str, cue: str) -> bool:
        """Whether any word or phrase of a text is such a cue."""
        words = words_of(text)
        return any((one := self.sense_at(words, at)) and cue in one.cues for at in range(len(words)))

    def _starting_with_word(self, word: str) -> list[tuple[tuple[str, ...], Sense]]:
        for form in self._forms(word):
            found = self._phrases.get(form, [])
            if cues := frozenset(cue for cue, pattern in self._patterns.items() if pattern.match(form)):
                found = [*found, ((), Sense(cues=cues))]
            if found:
                return found
        return []

    def _forms(self, word: str) -> list[str]:
        """A word, then the same without each clitic that it may start with, shortest clitic first."""
        prefixes = self.language.prefixes
        if not word.startswith(prefixes):
            return [word]
        # An article of two letters is seldom part of the word, so it may leave a shorter one.
        found = (one for one in reversed(prefixes) if word.startswith(one))
        return [
            word,
            *(word[len(one) :] for one in found if len(word) - len(one) >= _SHORTEST_STEM - (len(one) > 1)),
        ]

    def _term(self, word: str) -> str:
        """What a word is matched to labels by: its first letters, or nothing if it is a common word."""
        if word in self.common or any(
            word.removeprefix(one) in self.common for one in self.language.prefixes
        ):
            return ""
        bare = self._forms(next(filter(None, map(self._synonyms.get, self._forms(word))), word))[-1]
        # A word's own first letter may look like a clitic, and must go whether or not a clitic precedes it.
        while (shorter := self._forms(bare)[-1]) != bare:
            bare = shorter
        # An alphabet without some letters respells foreign names, but not in every text.
        for foreign, own in self.language.respellings.items():
            bare = bare.replace(foreign, own)
        if self._affixes and len(core := self._affixes.sub("", bare)) >= _SHORTEST_STEM:
            bare = core
        stems = (bare.removesuffix(suffix) for suffix in self._suffixes if bare.endswith(suffix))
        stem = next((stem for stem in stems if len(stem) >= _SHORTEST_STEM), bare)
        # Without this "unimproved" and "uninformed" would be told apart by three letters.
        return stem[: _STEM_LETTERS + 2 * stem.startswith(("un", "in", "non"))]


@functools.cache
def lexicon_of(language: str) -> Lexicon:
    """The lexicon of one of `languages()`."""
    return Lexicon(load_language(language))


def known_language(language: str | None, *texts: str, ignored: Collection[str] = ()) -> str:
    """The code of the file for `language`, or else of the one whose words the texts use most, or English.

    Folded words that are `ignored`, such as those that a text quotes from its table, only break a tie.
    """
    if code := file_language(language):
        return code
    words = tuple(word for text in texts for word in words_of(text[:1000]))
    own = tuple(word for word in words if word not in ignored)

    def evidence(code: str, words: Sequence[str]) -> int:
        lexicon = lexicon_of(code)
        # Words of one or two letters are common in several of the languages at once.
        known = sum(min(len(word), 3) for word in set(words) & (lexicon.common | lexicon.written))
        return known + sum(lexicon.sense_at(tuple(words), at) is not None for at in range(len(words)))

    return max(languages(), key=lambda code: (evidence(code, own), evidence(code, words), code == "en"))
