"""A sentence that breaks off, or is only the first half of one (section 5.1.1 of the paper)."""

import re
from collections.abc import Sequence

from tatagen.language.lexicon import lexicon_of
from tatagen.language.tokens import Token
from tatagen.language.words import words_of
from tatagen.metrics.attribution.fluency import lacks_ending
from tatagen.metrics.failures.ties import amounts
from tatagen.metrics.failures.word_lists import word_lists
from tatagen.tables import Table

_CLAIMS = frozenset(("rise", "fall", "highest", "lowest", "more", "less", "than", "same", "range"))
_PAUSE = re.compile(r"[,;:\u060c\u061b](?!\d)")
_OPEN_END = re.compile(r"(?:[,\u060c]|\([^()]*)\s*\Z")


def is_unfinished(text: str, sentences: Sequence[Sequence[Token]], table: Table, language: str) -> bool:
    """A missing full stop is not enough, since references often lack one."""
    if not sentences:
        return True
    last, lists = sentences[-1][-1], word_lists(language)
    if lacks_ending(text) and _OPEN_END.search(text):
        return True
    word = text[last.start : last.end]
    # A capital is a label, as in "vitamin A".
    if word == word.lower() and lists.dangling.fullmatch(" ".join(words_of(word))):
        return not _ends_in_a_unit(text, sentences[-1], language)
    return any(_is_half(text, tokens, table, language) for tokens in sentences)


def _ends_in_a_unit(text: str, tokens: Sequence[Token], language: str) -> bool:
    """Whether a percent word belongs to the number before it, as in "pointi 4 za asilimia"."""
    if len(tokens) < 3 or not tokens[-3].number or "percentage" not in tokens[-1].cues:
        return False
    return text[tokens[-2].start : tokens[-2].end] in lexicon_of(language).language.of("links")


def _is_half(text: str, tokens: Sequence[Token], table: Table, language: str) -> bool:
    """Whether it is "Although ..." with no second clause, or "The proportion of ..." with no predicate."""
    lists, written = word_lists(language), text[tokens[0].start : tokens[-1].end]
    words = words_of(written)
    onwards = [" ".join(words[index : index + 4]) for index in range(len(words))]
    if onwards and lists.although.match(onwards[0]):
        return not _PAUSE.search(written)
    if not onwards or not lists.amount.match(onwards[0]):
        return False
    if amounts(text, tokens, table) or any(token.cues & _CLAIMS for token in tokens):
        return False
    waiting = False
    for rest in onwards[1:]:
        if lists.relatives.match(rest):
            waiting = True
        elif lists.verbs.match(rest):
            if not waiting:
                return False
            waiting = False
    return True
