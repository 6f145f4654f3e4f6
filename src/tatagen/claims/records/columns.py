"""A reading as records: every label and value under its column, indexed by its words."""

import collections
import functools
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.claims.records.labels import label_levels
from tatagen.claims.records.pieces import CalendarDay, Piece, RecordWords, is_year
from tatagen.language.territories import country_name
from tatagen.tables.observations import ROWS, Kind, Observation
from tatagen.tables.reading import Reading

Rows = frozenset[int]
STEM = 5


class RecordColumn:
    """One attribute of the records.

    Attributes:
        name: Its header.
        cells: Its cell in each row that has one.
        is_label: Whether it helps to name the rows.
        is_guessed: Whether the reading has lost its header, so that `terms` are those it may have had.
        terms: The stems of its header.
        spelling: The keys of its header, in order, if that is known.
        texts: The rows that have each text.
        cues: The lists that the words of its header are in.
    """

    def __init__(
        self,
        name: str,
        cells: dict[int, Observation],
        words: RecordWords,
        guesses: str = "",
        is_label: bool = False,
    ) -> None:
        self.name, self.cells, self.words = name, cells, words
        self.is_label, self.is_guessed = is_label, bool(guesses)
        self.header = words.of_cell(guesses or name)
        self.terms = frozenset(piece.key[:STEM] for piece in self.header if piece.key)
        self.cues = {cue for piece in self.header for cue in words.phrases.get((piece.word,), ())}
        self.spelling = [piece.key for piece in self.header if piece.key and not guesses]
        self.texts: dict[str, list[int]] = {}
        for row, cell in cells.items():
            self.texts.setdefault(cell.written, []).append(row)
        self.is_plain = 2 * sum(cell.amount is not None for cell in cells.values()) > len(cells)

    @functools.cached_property
    def dates(self) -> dict[int, CalendarDay]:
        """Each row's date, if it is a column of dates or years, or of days under a month."""
        month = self.words.months.get(self.header[0].word, 0) if len(self.header) == 1 else 0
        found: dict[int, CalendarDay] = {}
        misses = 0
        for text, rows in self.texts.items():
            pieces = self.words.of_cell(text)
            day = next((day for _, day in self.words.dates(text, pieces)), None)
            first = next(iter(pieces[0].parts or [pieces[0].value or 0])) if pieces else 0
            if not day and (is_year(first) or (month and 0 < first <= 31)) and not self._has_name(pieces):
                day = CalendarDay(int(first), 0, 0) if is_year(first) else CalendarDay(0, month, int(first))
            if day:
                found |= dict.fromkeys(rows, day)
            elif 3 * (misses := misses + len(rows)) > len(self.cells):
                return {}
        return found

    @functools.cached_property
    def sizes(self) -> dict[int, Decimal]:
        """What each row is ordered by: its date, or the number in its cell. Empty for a column of words."""
        if self.dates and not (self.is_plain and not self.has_months):
            return self._days()
        found: dict[int, Decimal] = {}
        for text, rows in self.texts.items():
            amount = self.cells[rows[0]].amount
            if amount is None or ":" in text:
                amount = _number_in(text, self.words.of_cell(text))
            if amount is not None:
                found |= dict.fromkeys(rows, amount)
        return found if 2 * len(found) > len(self.cells) else {}

    @functools.cached_property
    def has_months(self) -> bool:
        return any(day.month for day in self.dates.values())

    @functools.cached_property
    def form(self) -> str:
        """What its cells are: `date`, `rank`, `number`, `score`, `mixed` words and numbers, or `text`."""
        if not self.sizes or self.dates:
            return "date" if self.dates else "text"
        if "placing" in self.cues and not (self.is_guessed and not self.is_plain and len(self.terms) > 2):
            return "rank"
        pieces = self.words.of_cell(self.cells[next(iter(self.sizes))].written)
        is_score = any(piece.parts and piece.value is None for piece in pieces)
        return "number" if self.is_plain else "score" if is_score else "mixed"

    @functools.cached_property
    def is_identifier(self) -> bool:
        """Whether its numbers only name things, so are neither high nor low."""
        kind = next(iter(self.cells.values())).measure.kind
        return not self.dates and (kind is Kind.IDENTIFIER or (self.is_label and "identifier" in self.cues))

    @functools.cached_property
    def is_quantity(self) -> bool:
        """Whether its numbers can be added up."""
        return self.is_plain and not (self.is_label or self.is_identifier) and self.form == "number"

    def _has_name(self, pieces: Sequence[Piece]) -> bool:
        return sum(bool(piece.word) for piece in pieces) > 1

    def _days(self) -> dict[int, Decimal]:
        """Dates with no year are taken to run on into the next one."""
        found, year, last = {}, 0, 0
        for row, day in sorted(self.dates.items()):
            year, last = year + (last - day.month > 6), day.month
            found[row] = Decimal((day.year or year) * 10_000 + day.month * 100 + day.day)
        return found


class CellText(NamedTuple):
    """One text of a column, with its keys and the rows that have it."""

    column: RecordColumn
    text: str
    keys: tuple[str, ...]
    rows: list[int]


class RecordIndex:
    """A table's records, without its totals.

    Attributes:
        rows: The rows that are records.
        columns: Their attributes, labels first.
        entries: Each different text of each column.
        postings: The entries that have each key.
        title: The stems of the title and unit.
    """

    def __init__(self, reading: Reading, words: RecordWords) -> None:
        self.words = words
        headings = {
            row: one for row, one in reading.headings[ROWS].items() if one.is_subtotal or not one.is_total
        }
        self.rows = frozenset(headings)
        values: dict[int, dict[int, Observation]] = collections.defaultdict(dict)
        for value in reading.observations:
            if value.row in headings:
                values[value.column][value.row] = value
        self.columns = [
            RecordColumn(one.name, one.cells, words, one.guesses, is_label=True)
            for one in label_levels(reading, headings, words)
        ]
        for cells in values.values():
            self.columns.append(RecordColumn(next(iter(cells.values())).column_heading.name, cells, words))
        self.title = {one.key[:STEM] for one in words.split(f"{reading.title}; {reading.unit}")}
        self.title |= {number for key in self.title for number in key.split("-")}
        self.entries: list[CellText] = []
        self.postings: dict[str, set[int]] = collections.defaultdict(set)
        for column in self.columns:
            for text, rows in column.texts.items():
                if column.cells[rows[0]].amount is None or ":" in text:
                    self._add(column, text, rows)
                    if text.isupper() and len(text) <= 3:
                        for name in (
                            words.codes.get(text),
                            country_name(text, words.lexicon.language.locale),
                        ):
                            self._add(column, name or "", rows)

    @functools.cached_property
    def by_stem(self) -> dict[str, str]:
        """A key for each stem, so that "Canadian" finds Canada."""
        return {key[:STEM]: key for key in self.postings if len(key) >= STEM and key.isalpha()}

    def lists(self, noun: str) -> bool:
        """Whether the title or a header shows that the records are what a noun's key names."""
        hints = {one[:STEM] for one in self.words.hints.get(noun, ())}
        return any(
            not hints.isdisjoint(terms) for terms in (self.title, *(one.terms for one in self.columns))
        )

    def _add(self, column: RecordColumn, text: str, rows: list[int]) -> None:
        pieces = self.words.of_cell(text)
        keys = tuple(piece.key for piece in pieces if piece.key)
        for key in keys:
            self.postings[key].add(len(self.entries))
        self.entries.append(CellText(column, text, keys, rows))


def _number_in(text: str, pieces: Sequence[Piece]) -> Decimal | None:
    """The number that a text comes to: its first, or the result of a sum."""
    numbers = [piece for piece in pieces if not piece.word]
    if not numbers or len(pieces) > 6:
        return None
    piece = numbers[-1 if "=" in text else 0]
    value = piece.parts[0] if piece.value is None else piece.value
    return -value if text[: piece.start].strip() in ("-", "−") else value
