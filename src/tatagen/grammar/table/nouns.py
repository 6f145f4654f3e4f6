"""Noun phrases in one language: their heads, what agrees with them, and their capitals."""

import functools
import itertools
import re

from tatagen.language.languages import Language, rewritten
from tatagen.language.units import says_percent
from tatagen.language.words import WORD, fold, words_of

BRACKETS_AND_YEARS = re.compile(r"\([^()]*\)|\b(?:19|20)\d\d(?:[-\u2013/]\d+)?\b")
_LONGEST_ACRONYM = 5
_POSSESSIVE = re.compile(r"\w['’]s?(?= )")
_COMMON = (
    "modifiers",
    "dimensions",
    "prepositions",
    "counted",
    "ordinary",
    "people",
    "divisions",
    "topics",
    "qualifiers",
)


class Nouns:
    """`small` are words that a table has without a capital, and so are no names."""

    def __init__(self, language: Language, small: frozenset[str] = frozenset()) -> None:
        self._language, self._small = language, small

    def head(self, phrase: str) -> str:
        """The first word, or in a language like English the last before anything that narrows it."""
        return "".join(words_of("".join(_core(phrase, self._language)[-1:]))[-1:])

    def flags(self, phrase: str) -> frozenset[str] | None:
        """None unless the phrase's head is a noun that the language can make a subject."""
        found = self._language.subject_flags.get(self.head(phrase))
        core = " ".join(_core(phrase, self._language))
        # "Acme's share" has no room for an article.
        is_determined = _POSSESSIVE.search(core) or self._language.matches("determined", phrase)
        return found - {"article"} if found and is_determined else found

    def is_plural(self, phrase: str) -> bool:
        head = self.head(phrase)
        return head in self._language.of("people") or self._language.matches("plural", head)

    def is_joint(self, phrase: str) -> bool:
        """Whether a phrase names two measures, as "Sales and profit of shops" does."""
        core = [
            word for part in _core(phrase, self._language) for word in (*words_of(part), *"," * ("," in part))
        ]
        joins = self._language.of("and") | {","}
        return any(
            one in self._language.subject_flags and other in joins for one, other in itertools.pairwise(core)
        )

    def plural(self, noun: str) -> str:
        """The plural of a short noun for a kind of thing, or nothing if the language cannot form it."""
        language, words = self._language, words_of(noun)
        is_fit = 0 < len(words) <= 2 and noun.replace(" ", "").isalpha() and language.plural_rewrites
        if (
            not is_fit
            or not language.of("uncounted").isdisjoint(words)
            or words[-1] in language.of("periods")
        ):
            return ""
        kinds = ("places", "divisions", "stubs", "people", "ordinary", "counted")
        if not any(form in language.of(name) for name in kinds for form in (words[-1], words[-1][:-1])):
            return ""
        noun = noun.lower() if noun[1:].islower() or noun.istitle() else noun
        return noun if self.is_plural(noun) else rewritten(noun, language.plural_rewrites)

    def in_sentence(self, phrase: str) -> str:
        """Without the capitals of a heading, where it is sure that they are not those of names."""
        if self._language.capitalises_nouns:
            return phrase
        if all(map(self._is_common, words_of(phrase))):
            return (
                phrase.lower()
                if phrase.isupper() and " " in phrase
                else " ".join(map(uncapitalised, phrase.split()))
            )
        first, second, *_ = [*phrase.split(), "", ""]
        own = words_of(first)[:1]
        is_common = all(map(self._is_common, own)) and not _POSSESSIVE.search(f"{first} ")
        is_a_name = second.istitle() and self._language.of("qualifiers").isdisjoint(own)
        return uncapitalised(phrase) if is_common and not is_a_name else phrase

    def as_a_name(self, text: str) -> str:
        """With capitals, if it has none or nothing else."""
        if not (text.islower() or (text.isupper() and len(text) > _LONGEST_ACRONYM)):
            return text
        small = self._language.of("prepositions") | self._language.of("and") | {"s", "the"}
        return WORD.sub(
            lambda word: (
                word[0].lower() if word[0].lower() in small and word.start() else word[0].capitalize()
            ),
            text,
        )

    def quietly(self, text: str) -> str:
        """A heading In Capitals, in small letters but for its acronyms."""

        def lowered(word: re.Match[str]) -> str:
            is_known = self._is_common(fold(word[0])) or fold(word[0]) in self._language.common
            is_short = (
                word[0].isupper() and len(word[0]) <= _LONGEST_ACRONYM and (len(word[0]) == 1 or not is_known)
            )
            return word[0] if is_short or not (text.isupper() or word[0][1:].islower()) else word[0].lower()

        return WORD.sub(lowered, text)

    def is_a_heading(self, text: str) -> bool:
        """Whether every longer word has a capital, even some that are surely no names."""
        words = [
            word for word in WORD.findall(text) if len(word) > 3 and fold(word) not in self._language.common
        ]
        common = sum(self._is_common(fold(word)) for word in words)
        return len(words) > 1 and all(word[0].isupper() for word in words) and 2 * common > len(words)

    def _is_common(self, word: str) -> bool:
        lists = [self._language.of(name) for name in _COMMON]
        forms = (word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word))
        is_listed = any(form in words for words in (self._language.subject_flags, *lists) for form in forms)
        return is_listed or word in self._small or self._language.matches("common", word)


@functools.lru_cache(maxsize=4096)
def _core(phrase: str, language: Language) -> list[str]:
    """A phrase's words up to its head."""
    parts = BRACKETS_AND_YEARS.sub(" ", phrase).lower().split()
    if language.head == "first" or (parts and is_percent_word(parts[0])):
        return parts[:1]
    stops = language.of("prepositions") | language.of("narrowing")
    core = parts[:1] + list(itertools.takewhile(lambda part: part not in stops, parts[1:]))
    # "Tickets opened" are tickets, and so are "People living".
    for at, (one, following) in enumerate(itertools.pairwise(core), 1):
        is_plural = one in language.of("people") or language.matches("plural", one)
        if language.matches("participle", following) and (
            at + 1 == len(core) or (is_plural and one not in language.subject_flags)
        ):
            return core[:at]
        if is_plural and language.matches("gerund", following) and following not in language.subject_flags:
            return core[:at]
    return core


def is_percent_word(word: str) -> bool:
    return word.isalpha() and says_percent(word)


def uncapitalised(text: str) -> str:
    """With its first word in small letters, unless that is an acronym."""
    first, space, rest = text.partition(" ")
    parts = (
        part[0].lower() + part[1:] if part[1:2].islower() and part[1:].islower() else part
        for part in first.split("-")
    )
    return "-".join(parts) + space + rest
