"""Finds what a sentence names: cells, headers, numbers and dates, and the cues that relate them."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from tatagen.claims.links import LinkedSentence
from tatagen.claims.records.columns import STEM, CellText, RecordColumn, RecordIndex
from tatagen.claims.records.pieces import CalendarDay, Piece, RecordWords, is_year, number_key
from tatagen.language.numbers import Number
from tatagen.language.words import words_of

STRONG = frozenset(
    {"negation", "more", "less", "highest", "lowest", "same", "mean", "majority", "earlier", "later"}
    | {"earliest", "latest", "except", "difference", "rise", "fall", "range", "intricate", "every", "sole"}
)
"""The cues that change what a sentence claims, so that a reading must account for them."""
WEAK = frozenset({"sum", "both", "distinct"})
_BORROWED = STRONG | {
    "than",
    "over",
    "under",
    "about",
    "between",
    "joiner",
    "cause",
    "filler",
    "percent_after",
}
_LONGEST_PHRASE = 4


@dataclasses.dataclass(slots=True)
class Naming:
    """A run of pieces that stands for some cells.

    Attributes:
        places: The pieces.
        entries: The texts of the index that have all its words.
        day: The date that it is.
        bound: How the cells stand to it, if it is a number or date.
        upper: The other end, if it starts a range.
        is_loose: Whether it has only the stem of a cell's word.
    """

    places: range
    entries: Iterable[int] = ()
    day: CalendarDay | None = None
    bound: str = "="
    upper: "Naming | None" = None
    is_loose: bool = False


class ScannedSentence:
    """A sentence against a table of records.

    Attributes:
        pieces: Its words and numbers.
        namings: The runs that stand for cells, or are numbers or dates, in order.
        headers: The places at which each column is named.
        cues: The places of each cue outside the namings.
        idle: The places of cues that may be only part of a header, the title or a bound.
        unknown: The words that neither the table nor the language's lists account for.
    """

    def __init__(self, index: RecordIndex, sentence: LinkedSentence) -> None:
        self.index, self.text, self.offset = index, sentence.text, sentence.tokens[0].start
        self.own = sentence.text[self.offset : sentence.tokens[-1].end]
        self.pieces = pieces = _pieces(self.own, self.offset, sentence, index.words)
        self.namings: list[Naming] = []
        self._taken: set[int] = set()
        runs, spelt = list(self._runs()), list(self._spelt_headers())
        # No name starts or ends within a date, or within a header that is given in full.
        wholes = [*spelt, *(one.places for one in runs if one.day)]
        runs = [one for one in runs if one.day or not any(_cuts(one.places, whole) for whole in wholes)]
        self._take(sorted(runs, key=lambda one: (-len(one.places), not one.day)))
        self._take(Naming(places) for places in spelt)
        self.namings = [one for one in self.namings if one.entries or one.day]
        self._spelt = {at for places in spelt for at in places} - {
            at for one in self.namings for at in one.places
        }
        self._take(Naming(range(at, at + 1)) for at, one in enumerate(pieces) if one.number or one.parts)
        self.namings.sort(key=lambda one: one.places.start)
        self._taken -= self._spelt
        self.headers = self._headers()
        self.named = {at for places in self.headers.values() for at in places}
        self._bind_bounds()
        self.cues: dict[str, list[int]] = {}
        self.idle: set[int] = set()
        self.unknown: list[Piece] = []
        own_words = {
            piece.word for column in self.headers if not column.is_guessed for piece in column.header
        }
        for at, piece in enumerate(pieces):
            if at not in self._taken:
                for cue in piece.cues:
                    self.cues.setdefault(cue, []).append(at)
                is_titled = piece.key[:STEM] in index.title and bool(piece.key)
                if is_titled or piece.word in own_words:
                    self.idle.add(at)
                elif at not in self.named and (self.is_proper(at) or not self.is_ordinary(piece)):
                    self.unknown.append(piece)

    def is_ordinary(self, piece: Piece) -> bool:
        """Whether a word belongs to the language rather than to any table."""
        return bool(not piece.key or piece.cues or self.index.words.is_light(piece.word))

    def is_verb(self, piece: Piece) -> bool:
        return bool(
            self.index.words.lexicon.language.matches("participle", self.own[piece.start : piece.end])
        )

    def written(self, places: range) -> str:
        return self.own[self.pieces[places[0]].start : self.pieces[places[-1]].end]

    def gap(self, one: int, other: int) -> int:
        """How many words of substance part two places."""
        return sum(bool(piece.key) for piece in self.pieces[min(one, other) + 1 : max(one, other)])

    def is_proper(self, at: int) -> bool:
        """Whether a word has a capital that makes it a name, as "New" has in "the New Bank"."""
        piece = self.pieces[at]
        return bool(
            at and piece.key and self.own[piece.start].isupper() and not self.index.words.has_capital_nouns
        )

    def _spelt_headers(self) -> Iterator[range]:
        places = [at for at, piece in enumerate(self.pieces) if piece.key]
        keys = [self.pieces[at].key for at in places]
        for column in self.index.columns:
            size = len(column.spelling)
            for at in range(len(keys)) if size > 1 and column.spelling[0] in keys else ():
                if keys[at : at + size] == column.spelling:
                    yield range(places[at], places[at + size - 1] + 1)

    def _take(self, namings: Iterable[Naming]) -> None:
        for naming in namings:
            if self._taken.isdisjoint(naming.places):
                self.namings.append(naming)
                self._taken.update(naming.places)

    def _runs(self) -> Iterator[Naming]:
        index, pieces = self.index, self.pieces
        for places, day in index.words.dates(self.own, pieces):
            is_modal = (
                len(places) == 1 and "intricate" in pieces[places[0]].cues and pieces[places[0] - 1].key
            )
            if not is_modal and any(column.has_months for column in index.columns):
                yield Naming(places, day=day)
        for start, first in enumerate(pieces):
            entries = index.postings.get(first.key)
            if not entries and first.word.endswith(index.words.adjectival) and not self.is_ordinary(first):
                key = index.by_stem.get(first.key[:STEM], "")
                if key and first.word.startswith(key[:-1]) and self._is_name([first], index.postings[key]):
                    yield Naming(range(start, start + 1), index.postings[key], is_loose=True)
            run: list[Piece] = []
            for at in range(start, len(pieces) if entries else 0):
                if not entries or ("than" in pieces[at].cues and not pieces[at].key):
                    break
                if pieces[at].key:
                    run.append(pieces[at])
                    entries, places = (
                        entries & index.postings.get(pieces[at].key, set()),
                        range(start, at + 1),
                    )
                    if (named := self._holding(places, entries)) and self._is_name(run, named):
                        yield Naming(places, named)

    def _holding(self, places: range, entries: set[int]) -> set[int]:
        """Of the entries with a run's keys, those that it names. Only a whole text may be reordered."""
        run = self.pieces[places.start : places.stop]
        keys, links = [one.key for one in run if one.key], {one.word for one in run if not one.key}
        has_number = any(one.number or one.parts for one in run)

        def is_named(entry: CellText) -> bool:
            if len(entry.keys) == len(keys):
                is_reordered = sum(not one.word for one in run) < 2 and set(keys) == set(entry.keys)
                return is_reordered or list(entry.keys) == keys
            if has_number and f" {' '.join(keys)} " not in f" {' '.join(entry.keys)} ":
                return False
            return _is_subsequence(keys, entry.keys) and links.issubset(words_of(entry.text))

        return entries if len(run) == 1 else {at for at in entries if is_named(self.index.entries[at])}

    def _is_name(self, run: Sequence[Piece], entries: set[int]) -> bool:
        """Whether some words stand for a cell, and not for a header or for what they usually mean."""
        if len(run) == 1 and (run[0].number or run[0].parts):
            return False
        is_whole = any(len(self.index.entries[at].keys) == len(run) for at in entries)
        stems = {piece.key[:STEM] for piece in run}
        if any(stems <= one.terms and (not is_whole or stems == one.terms) for one in self.index.columns):
            return False
        if all(piece.cues & STRONG or piece.cues & WEAK for piece in run):
            return is_whole and "negation" not in run[0].cues
        return (
            is_whole or any(not self.is_ordinary(one) or "outcome" in one.cues for one in run) or len(run) > 1
        )

    def _headers(self) -> dict[RecordColumn, list[int]]:
        """Each run of a header's words goes to the columns that it names most fully."""
        runs = []
        for column in self.index.columns:
            run: list[int] = []
            for at, piece in enumerate((*self.pieces, None)):
                if piece and piece.key[:STEM] in column.terms and (at not in self._taken or piece.number):
                    run.append(at)
                elif run and (not piece or piece.key):
                    count = len({self.pieces[one].key[:STEM] for one in run})
                    is_tally = "tally" in self.pieces[run[0]].cues
                    if count > 1 or not (is_tally or (run[0] in self._taken and len(column.terms) > 1)):
                        share = 0.6 if column.is_guessed else count / len(column.terms)
                        runs.append(((min(count, 2) if column.is_guessed else count, share), column, run))
                    run = []
        found: dict[RecordColumn, list[int]] = {}
        best: dict[int, tuple[int, float]] = {}
        for fit, column, run in sorted(runs, key=lambda one: one[0], reverse=True):
            if fit in {best.setdefault(at, fit) for at in run}:
                found.setdefault(column, []).extend(run)
                if not column.is_guessed:  # The 2003 of "2003 seats" is no value.
                    self.namings = [one for one in self.namings if one.places.start not in run]
        return found

    def _bind_bounds(self) -> None:
        """Gives each number or date the "more than", "before" or "between" that goes with it."""
        pieces, last = self.pieces, None
        for naming in list(self.namings):
            start, stop = naming.places.start, naming.places.stop
            if not (naming.day or (pieces[start].number and len(naming.places) == 1)):
                continue
            before = [
                at for at in range(start - 1, max(start - 6, -1), -1) if pieces[at].key or pieces[at].cues
            ]
            before = before[: next((n for n, at in enumerate(before) if at in self._taken), len(before))]
            is_time = bool(naming.day or is_year(pieces[start].value or 0) or "ordinal" in pieces[start].cues)
            if last and start == last.places.stop + 1 and self._is_range(last, pieces[start - 1]):
                last.upper, last.bound = naming, "≥"
                self.namings.remove(naming)
            elif stop < len(pieces) and (bound := _bound_of(pieces[stop].cues & {"or_more", "or_less"})):
                naming.bound = bound
                self._taken.update(
                    at for at in (stop, stop + 1) if pieces[at:] and pieces[at].cues == pieces[stop].cues
                )
            elif before and (bound := self._leading_bound(before, is_time)):
                naming.bound = bound
            last = naming

    def _is_range(self, first: Naming, link: Piece) -> bool:
        opener = self.pieces[first.places.start - 1].cues if first.places.start else frozenset()
        return "until" in link.cues or ("between" in opener and "joiner" in link.cues)

    def _leading_bound(self, before: Sequence[int], is_time: bool) -> str:
        near = self.pieces[before[0]].cues
        timely = {"earlier", "later", "since"} if is_time or "than" in near else set()
        bound = _bound_of(near & ({"at_least", "at_most", "over", "under"} | timely))
        used = [at for at in before if self.pieces[at].cues == near]
        if not bound and "than" in near:  # "A higher score than 5"
            comparing = {"more", "less", "earlier", "later"}
            used += [at for at in before if self.pieces[at].cues & comparing][:1]
            bound = _bound_of(self.pieces[used[-1]].cues & comparing)
        if bound:
            self._taken.update(used)
        return bound


def _bound_of(cues: frozenset[str]) -> str:
    signs = {"at_least": "≥", "or_more": "≥", "since": "≥", "at_most": "≤", "or_less": "≤"}
    signs |= {"over": ">", "later": ">", "more": ">", "under": "<", "earlier": "<", "less": "<"}
    return next((sign for cue, sign in signs.items() if cue in cues), "")


def _cuts(places: range, whole: range) -> bool:
    """Whether a run has some of another's places, and not all."""
    return 0 < len(range(max(places.start, whole.start), min(places.stop, whole.stop))) < len(whole)


def _is_subsequence(keys: Sequence[str], whole: Sequence[str]) -> bool:
    rest = iter(whole)
    return all(key in rest for key in keys)


def _pieces(text: str, offset: int, sentence: LinkedSentence, words: RecordWords) -> list[Piece]:
    """A sentence's pieces, with the cues and numbers of its tokens, and the cues of records."""
    owners = {at - offset: token for token in sentence.tokens for at in range(token.start, token.end)}
    pieces: list[Piece] = []
    for piece in words.split(text):
        token = owners.get(piece.start)
        number = token.number if token and token.number and not token.number.share else None
        if token and token.number and token.number.share and token.sense.share is None and piece.word:
            piece.cues = frozenset({"fraction"})
        if number and pieces and pieces[-1].number is number and not piece.parts:  # "4 million"
            pieces[-1].end = piece.end
            continue
        if piece.parts or not number:
            number, sense = None, piece.word and words.lexicon.sense_at((piece.word,), 0)
            count = words.ordinals.get(piece.word, sense.number if sense else None)
            value = piece.value if count is None else Decimal(count)
            if value is not None:
                number = Number(
                    text=text[piece.start : piece.end], start=offset + piece.start, readings=(value,)
                )
        if number and piece.word:
            piece.key = number_key(number.readings[0])
        piece.number = number
        piece.cues |= token.cues & _BORROWED if token else frozenset()
        piece.cues |= {"ordinal"} if piece.word in words.ordinals else frozenset()
        pieces.append(piece)
    at = 0
    while at < len(pieces):
        longest = _LONGEST_PHRASE if pieces[at].word in words.openers else 1
        phrases = (tuple(one.word for one in pieces[at : at + size]) for size in range(longest, 0, -1))
        phrase = next((one for one in phrases if one in words.phrases), ())
        for piece in pieces[at : at + len(phrase)]:
            cues = words.phrases[phrase]
            # "Earlier" is not also "less", nor is "no more than" a negation.
            is_overriding = len(phrase) > 1 or cues & {"earlier", "later"}
            piece.cues = cues | (piece.cues & {"than", "ordinal"} if is_overriding else piece.cues)
            piece.number = None if len(phrase) > 1 else piece.number
            for count, cue in enumerate(("once", "twice", "thrice"), 1):
                if cue in cues:
                    written = text[piece.start : piece.end]
                    piece.number = Number(
                        text=written, start=offset + piece.start, readings=(Decimal(count),)
                    )
        at += len(phrase) or 1
    return pieces
