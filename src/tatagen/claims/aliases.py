"""Words that a table has in all but their spelling: "Indian" for India, "GDP" for what that stands for."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tatagen.language.label_words import LabelWords
from tatagen.language.languages import Language
from tatagen.language.lexicon import Lexicon
from tatagen.language.territories import other_names
from tatagen.language.words import WORD, fold, words_of

# In words. Two letters are the initials of something in most titles.
_SHORTEST, _LONGEST = 3, 6
_LONGEST_COUNTRY = 3
_ACRONYM = re.compile(rf"([A-Z]{{{_SHORTEST},{_LONGEST}}})s?")


def country_words(captions: Iterable[str], language: Language, words: LabelWords) -> frozenset[str]:
    """The other names and the adjectives of the countries in some captions, folded."""
    names = {
        form
        for caption in captions
        for name in _names(WORD.findall(caption), words)
        for other in other_names(name, language.locale, words)
        for form in language.inflected(other)
    }
    return frozenset(word for name in names for word in words_of(name))


def countries_in(text: str, language: Language, words: LabelWords) -> Iterator[str]:
    """The countries and regions that a text names."""
    return (name for name in _names(WORD.findall(text), words) if other_names(name, language.locale, words))


def acronym_of(word: str) -> str:
    """The folded letters of a word such as "GDP" or "NGOs", or nothing if it is no acronym."""
    return fold(found[1]) if (found := _ACRONYM.fullmatch(word)) else ""


def initials_in(words: Sequence[str], lexicon: Lexicon) -> Iterator[tuple[range, str]]:
    """Each run of some folded words that could be abbreviated, and its initials with and without any "of"."""
    for start in (at for at, word in enumerate(words) if word and word not in lexicon.common):
        for stop in range(start + _SHORTEST, min(start + _LONGEST, len(words)) + 1):
            run = words[start:stop]
            if all(run) and run[-1] not in lexicon.common:
                yield range(start, stop), "".join(word[0] for word in run)
                yield range(start, stop), "".join(word[0] for word in run if word not in lexicon.common)


def _names(found: Sequence[str], words: LabelWords) -> Iterator[str]:
    """Each few words that start and end with a capital, but not the "U.S." of "U.S. dollars"."""
    for size in range(1, _LONGEST_COUNTRY + 1):
        for at in range(len(found) - size + 1):
            run, following = found[at : at + size], "".join(found[at + size : at + size + 1])
            if run[0][0].isupper() and run[-1][0].isupper() and not words.found("currencies", following):
                yield " ".join(run)
