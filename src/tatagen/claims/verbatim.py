"""Where a text repeats its table word for word: a label, or a run of its title."""

import bisect
import collections
import functools
import re
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from tatagen.claims.dates import Calendar
from tatagen.claims.support import Evidence
from tatagen.language.label_marks import tidy, without_stub
from tatagen.language.territories import other_names
from tatagen.language.time_names import time_name
from tatagen.language.times import Period
from tatagen.language.tokens import Token
from tatagen.language.unit_phrases import split_measured
from tatagen.language.units import split_unit
from tatagen.language.words import WORD, fold, words_of
from tatagen.tables.meaning.totals import total_phrase
from tatagen.tables.observations import ROWS, Heading, Headings

_QUOTED = re.compile(r'[“«"„]([^“”«»"„]{1,300})[”»"“]')
_PIECE = re.compile(rf"\d+(?:[.,]\d+)*|{WORD.pattern}|[<>≤≥+]")
# In tokens. A shorter run, such as "among married women", may be meant as a label.
_SHORTEST_ECHO = 4
# In letters.
_NEXT_WORD = 20

_Key = tuple[str, ...]


class Quotation(NamedTuple):
    """Tokens that are a label, the rows and the columns that have it, and the categories that it names."""

    places: range
    lines: tuple[set[int], set[int]]
    texts: Set[str]


class Verbatim:
    """One table's labels and captions, as runs of words."""

    def __init__(self, evidence: Evidence, headings: Sequence[Headings]) -> None:
        self._evidence, self._reading = evidence, evidence.reading
        self._corner = tidy(self._reading.corner)
        self._owners: dict[_Key, tuple[set[int], set[int]]] = collections.defaultdict(lambda: (set(), set()))
        self._texts: dict[_Key, set[str]] = collections.defaultdict(set)
        self._exact: set[str] = set()
        self._times = {
            one.text
            for lines in headings
            for heading in lines.values()
            for one in heading.steps
            if one.period or one.text[:1] in "'’"
        }
        self._calendar = Calendar(headings, evidence.reading.words)
        sections = {heading.section for lines in headings for heading in lines.values()}
        self._is_by_wealth = any(
            self._reading.words.found(kind, one)
            for kind in ("wealth", "riches")
            for one in (self._reading.title, self._corner, *sections)
        )
        names_of = functools.cache(self._names_of)
        for axis, lines in enumerate(headings):
            for line, heading in lines.items():
                named = [
                    (name, (one.text,))
                    for one in heading.categories
                    for name in names_of(one.text, one.period)
                ]
                for name, texts in (*named, *self._joint_names(heading, axis)):
                    self._owners[key := label_key(name)][axis].add(line)
                    self._texts[key].update(texts)
                    self._exact.add(name)
        self._lengths = sorted({len(key) for key in self._owners} - {0}, reverse=True)
        self._openers = {key[0] for key in self._owners if key}

    def quotations(self, text: str, tokens: Sequence[Token]) -> Iterator[Quotation]:
        """The labels and the dates in a text, in order."""
        dates = list(self._calendar.dates(text, tokens))
        dated = {place for places, *_ in dates for place in places}
        labels = list(self._labels(text, tokens))
        # A label such as "Kenya 2014" says more than its year, and "4 May 2014" more than a label "2014".
        longer = {place for one in labels if not dated.issuperset(one.places) for place in one.places}
        longer |= {
            place for one in labels if any(one.places == date[0] for date in dates) for place in one.places
        }
        dates = [date for date in dates if longer.isdisjoint(date[0])]
        dated = {place for places, *_ in dates for place in places}
        found = [*(one for one in labels if dated.isdisjoint(one.places)), *map(Quotation._make, dates)]
        return iter(sorted(found, key=lambda one: one.places.start))

    def _labels(self, text: str, tokens: Sequence[Token]) -> Iterator[Quotation]:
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
                if inside and (
                    is_quoted
                    or (self._is_label(text, start, end, inside) and not self._is_bounded(key, inside[0]))
                ):
                    yield Quotation(places, self._owners[key], self._texts[key])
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

    def _is_bounded(self, key: _Key, first: Token) -> bool:
        """Whether the "2 years" of "less than 2 years" is rather the label "<2 years"."""
        sign = {"under": "<", "over": ">"}.get(first.number.hedge or "") if first.number else None
        return bool(sign) and (sign, *key) in self._owners

    def _is_label(self, text: str, start: int, end: int, tokens: Sequence[Token]) -> bool:
        """Whether words outside quotation marks are the label that they spell, and not a value or a claim."""
        if any(token.number and (token.start < start or token.end > end) for token in tokens):
            return False
        if len(tokens) > 1:
            return any(token.terms for token in tokens)
        (token,) = tokens
        if token.number:
            # A time may be written '09, or be as old as 1765.
            is_a_time = text[max(start - 1, 0) : end] in self._times or (
                end - start == 4 and text[start:end] in self._times
            )
            return (
                token.number.is_year
                or (is_a_time and not (token.number.is_percent or token.number.unit))
                or (token.number.is_spelt and text[start:end] in self._exact and start > 0)
            )
        is_capitalised = start > 0 and text[start].isupper() and text[start:end] in self._exact
        # "The lowest wealth quintile" ranks nothing.
        following = words_of(text[end : end + _NEXT_WORD])[:1] if text[end : end + 1] == " " else ()
        is_a_quintile = self._is_by_wealth and not self._reading.words.of("wealth").isdisjoint(following)
        return is_capitalised or is_a_quintile or bool(token.terms and not token.cues)

    def _names_of(self, label: str, period: Period | None) -> set[str]:
        """The ways to name a category: without its unit, as a time, by a phrase, or in another language."""
        language, words = self._evidence.lexicon.language, self._reading.words
        bare = split_unit(label, words)[0]
        # A quintile among runners-up has no preposition.
        first, _, quintile = language.quintile_for.get(words_of(bare), "").partition(" ")
        names = {
            quintile if first in language.of("prepositions") else "",
            label,
            bare,
            split_measured(label, words).name,
            *(one.get(words_of(bare), "") for one in (language.phrase_for, language.quintile_for)),
            total_phrase(bare, language) or "",
        }
        if self._is_by_wealth:
            ends = language.wealth_ends.items()
            names.update(name for name, labels in ends if words_of(bare) in map(words_of, labels))
        band = without_stub(label, self._reading.layout.stub)
        names |= (
            {band, language.as_an_age(band)} if band != label or language.matches("band", band) else set()
        )
        if period:
            names |= {
                period.text,
                time_name(period, language.locale),
                str(period.year) if period.year and period.is_annual else "",
            }
        else:
            names.add(language.name_of_code.get(bare, ""))
            names.update(
                form for one in other_names(bare, language.locale, words) for form in language.inflected(one)
            )
        return names - {""}

    def _joint_names(self, heading: Heading, axis: int) -> Iterator[tuple[str, Sequence[str]]]:
        """A line's labels together, and after the top-left cell, each with the categories that it names."""
        if len(heading.path) > 1:
            bare = [split_unit(label, self._reading.words)[0] for label in heading.path]
            yield " ".join(bare), heading.path
            yield " ".join(bare[-len(heading.labels) :]), heading.labels
        if axis == ROWS and self._corner:
            yield f"{self._corner} {heading.name}", heading.labels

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


def without_quotations(text: str, keys: set[_Key]) -> str:
    """A text less its quotations that have these keys."""
    return _QUOTED.sub(lambda found: " " if label_key(found[1]) in keys else found[0], text)


@functools.lru_cache(maxsize=4096)
def label_key(text: str) -> _Key:
    """A key that is the same for two spellings that differ only in case, accents or punctuation."""
    return tuple(map(fold, _PIECE.findall(text)))


def _words(text: str, tokens: Sequence[Token]) -> _Key:
    return tuple(text[token.start : token.end].lower() for token in tokens)
