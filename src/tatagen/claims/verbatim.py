"""Where a text repeats its table word for word: a label, or a run of its title."""

import bisect
import collections
import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tatagen.claims.support import Evidence
from tatagen.language.label_marks import tidy
from tatagen.language.tokens import Token
from tatagen.language.units import split_unit
from tatagen.language.words import WORD, fold, words_of
from tatagen.tables.observations import ROWS, Heading, Headings

_QUOTED = re.compile(r'[“«"„]([^“”«»"„]{1,300})[”»"“]')
_PIECE = re.compile(rf"\d+(?:[.,]\d+)*|{WORD.pattern}|[<>≤≥+]")
# In tokens. A shorter run, such as "among married women", may be meant as a label.
_SHORTEST_ECHO = 4

_Key = tuple[str, ...]


class Quotation(NamedTuple):
    """Tokens that are a label, and the rows and the columns that have it."""

    places: range
    lines: tuple[set[int], set[int]]


class Verbatim:
    """One table's labels and captions, as runs of words."""

    def __init__(self, evidence: Evidence, headings: Sequence[Headings]) -> None:
        self._evidence, self._reading = evidence, evidence.reading
        self._owners: dict[_Key, tuple[set[int], set[int]]] = collections.defaultdict(lambda: (set(), set()))
        self._exact: set[str] = set()
        for axis, lines in enumerate(headings):
            for line, heading in lines.items():
                for name in self._names(heading, axis):
                    self._owners[label_key(name)][axis].add(line)
                    self._exact.add(name)
        self._lengths = sorted({len(key) for key in self._owners} - {0}, reverse=True)
        self._openers = {key[0] for key in self._owners if key}

    def quotations(self, text: str, tokens: Sequence[Token]) -> Iterator[Quotation]:
        """The labels in a text, in order. Of two that start together, the longer counts."""
        pieces = list(_PIECE.finditer(text))
        keys = tuple(fold(piece[0]) for piece in pieces)
        starts, ends = [token.start for token in tokens], [token.end for token in tokens]
        quoted = {label_key(inside) for inside in _QUOTED.findall(text)}
        at = 0
        while at < len(keys):
            for length in self._lengths if keys[at] in self._openers else ():
                if at + length > len(keys) or (key := keys[at : at + length]) not in self._owners:
                    continue
                start, end = pieces[at].start(), pieces[at + length - 1].end()
                places = range(bisect.bisect_right(ends, start), bisect.bisect_left(starts, end))
                inside = tokens[places.start : places.stop]
                is_quoted = key in quoted and any(mark in text[max(start - 3, 0) : start] for mark in '“«"„')
                if inside and (is_quoted or self._is_label(text, start, end, inside)):
                    yield Quotation(places, self._owners[key])
                    at += length - 1
                    break
            at += 1

    def echoes(self, text: str, tokens: Sequence[Token]) -> set[int]:
        """The places of tokens that repeat the whole title or unit, or a long run of one."""
        words = _words(text, tokens)
        return {
            at + step
            for length, runs in self._caption_runs.items()
            for at in range(len(words) - length + 1)
            if words[at : at + length] in runs
            for step in range(length)
        }

    def _is_label(self, text: str, start: int, end: int, tokens: Sequence[Token]) -> bool:
        """Whether words outside quotation marks are the label that they spell, and not a value or a claim."""
        if any(token.number and (token.start < start or token.end > end) for token in tokens):
            return False
        if len(tokens) > 1:
            return any(token.terms for token in tokens)
        (token,) = tokens
        if token.number:
            return token.number.is_year or (
                token.number.is_spelt and text[start:end] in self._exact and start > 0
            )
        is_capitalised = start > 0 and text[start].isupper() and text[start:end] in self._exact
        return is_capitalised or bool(token.terms and not token.cues)

    def _names(self, heading: Heading, axis: int) -> set[str]:
        """The ways to name a line: by one label or by all, without a unit, as a time, or by a phrase."""
        language = self._evidence.lexicon.language
        bare = [split_unit(label, self._reading.words)[0] for label in heading.path]
        names = {*heading.path, *bare, " ".join(bare), " ".join(bare[-len(heading.labels) :])}
        names.update(one.text for one in heading.asides)
        periods = [step.period for step in heading.steps if step.period]
        names.update(period.text for period in periods)
        names.update(str(period.year) for period in periods if period.year and period.is_annual)
        if axis == ROWS and (corner := tidy(self._reading.corner)):
            names.add(f"{corner} {heading.name}")
        phrases = (
            one.get(words_of(label)) for label in bare for one in (language.phrase_for, language.quintile_for)
        )
        return names.union(filter(None, phrases))

    @functools.cached_property
    def _caption_runs(self) -> dict[int, set[_Key]]:
        runs: dict[int, set[_Key]] = collections.defaultdict(set)
        for text in (self._reading.table.title, self._reading.table.unit):
            words = _words(text, self._evidence.tokens_of_label(text))
            length = min(len(words), _SHORTEST_ECHO)
            runs[length].update(words[at : at + length] for at in range(len(words) - length + 1))
        return runs


def quoted_keys(text: str) -> set[_Key]:
    """The `label_key` of each quotation in a text."""
    return set(map(label_key, _QUOTED.findall(text)))


@functools.lru_cache(maxsize=4096)
def label_key(text: str) -> _Key:
    """A key that is the same for two spellings that differ only in case, accents or punctuation."""
    return tuple(map(fold, _PIECE.findall(text)))


def _words(text: str, tokens: Sequence[Token]) -> _Key:
    return tuple(text[token.start : token.end].lower() for token in tokens)
