"""A text that slips into another language, or is wholly in one (section 5.2 of the paper)."""

import functools
import unicodedata

from tatagen.language.lexicon import lexicon_of
from tatagen.language.words import WORD, fold, words_of
from tatagen.metrics.failures.word_lists import word_lists
from tatagen.tables import LANGUAGES, Table

_FOREIGN_WORDS = 2


def mixes_languages(text: str, table: Table, language: str) -> bool:
    """Whether two different words are foreign: by their letters, or as frequent words of one other language.

    Names, abbreviations and whatever the table itself says are no sign of anything.
    """
    cells = (cell for row in table.grid for cell in row if isinstance(cell, str))
    quoted = set(words_of(" ".join([table.title, table.unit, *cells])))
    written = [
        word
        for index, word in enumerate(WORD.findall(text))
        if len(word) > 1 and (word[1:] if index == 0 else word) == (word[1:] if index == 0 else word).lower()
        if fold(word) not in quoted
    ]
    misspelt = {fold(word) for word in written if not _is_in_alphabet(word, language)}
    lexicon, own = lexicon_of(language), _frequent(language) | word_lists(language).shared
    unknown = {word for word in map(fold, written) if word not in own and not lexicon.sense_at((word,), 0)}
    return any(
        len(misspelt | (unknown & _frequent(other))) >= _FOREIGN_WORDS
        for other in LANGUAGES
        if other != language
    )


@functools.cache
def _frequent(language: str) -> frozenset[str]:
    return lexicon_of(language).common | word_lists(language).frequent


def _is_in_alphabet(word: str, language: str) -> bool:
    lists = word_lists(language)
    letters = unicodedata.normalize("NFKD", word.lower())
    return all(letter in lists.marks or lists.letters.match(letter) for letter in letters)
