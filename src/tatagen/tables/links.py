"""Links each number in a text to the cell that it came from."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

from tatagen.tables.binding import Binding, Fit
from tatagen.tables.derived import derivation
from tatagen.tables.headings import Position
from tatagen.tables.lexicon import known_language
from tatagen.tables.mentions import Labels, Mention
from tatagen.tables.numbers import Number, is_range, is_year
from tatagen.tables.ranking import Ranking
from tatagen.tables.sentences import clause_numbers, split_sentences
from tatagen.tables.support import Name, evidence_of, neighbours, supports
from tatagen.tables.table import Table
from tatagen.tables.tokens import Token, are_joined
from tatagen.tables.values import COLUMNS, ROWS, Value, line_of

Source = Literal["value", "header", "title", "derived"]

# Of the cells that hold the same number, only this many are weighed, those of named rows and columns first.
_MOST_CANDIDATES = 12


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Link:
    """A number in a text, and what in the table supports it.

    Attributes:
        number: The number, with its span in the text.
        source: A `value`, a `header`, the `title` or unit, or `derived`: the sum, difference or ratio of two
            values that the sentence names. None if nothing supports it.
        cell: The value's or header's (row, column) in the grid, from 0.
        value: The value in that cell, with its headings.
        fit: For a value, whether the sentence gives it its own row and column labels.
        is_approximate: Whether it is only near the value, as "a third" and "over 40" are.
        operands: The two cells behind a derived number.
    """

    number: Number
    source: Source | None = None
    cell: Position | None = None
    value: Value | None = None
    fit: Fit | None = None
    is_approximate: bool = False
    operands: tuple[Position, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """An entry of `numbers` in the output of `tatagen check`."""
        fields = {
            "text": self.number.text,
            "start": self.number.start,
            "end": self.number.end,
            "source": self.source,
            "cell": list(self.cell) if self.cell else None,
        }
        if self.fit is not None:
            fields |= {"labels": self.fit.name.lower(), "approximate": self.is_approximate}
        return fields | {"operands": [list(cell) for cell in self.operands]} if self.operands else fields


@dataclasses.dataclass(frozen=True, kw_only=True)
class Sentence:
    """A sentence read against a table.

    Attributes:
        tokens: Its words and numbers.
        clauses: The clause of each token.
        bindings: The rows that it names, then the columns.
        links: Each number's link, by the index of its token, in order.
    """

    tokens: Sequence[Token]
    clauses: Sequence[int]
    bindings: tuple[Binding, Binding]
    links: Mapping[int, Link]


def link_numbers(text: str, table: Table, language: str | None = None) -> list[Link]:
    """A link for each number in a text, in order. Without a `language`, it is guessed."""
    reader = reader_of(table, known_language(language, text, table.title))
    return [link for sentence in reader.read(text) for link in sentence.links.values()]


@functools.lru_cache(maxsize=8)
def reader_of(table: Table, language: str) -> "Reader":
    return Reader(table, language)


class Reader:
    """Reads texts against one table.

    Attributes:
        evidence: The table's values and numbers.
        at: The value at each (row, column).
        title_terms: The terms of the title.
        unit_terms: The terms of the unit.
        terms: The terms of the whole table.
        has_negation: Whether any of its words is one like "not".
        labels: The headings of the rows, then of the columns.
    """

    def __init__(self, table: Table, language: str) -> None:
        self.evidence = evidence = evidence_of(table, language)
        self.at = {(value.row, value.column): value for value in evidence.values}
        self.title_terms, self.unit_terms = self._terms_of([table.title]), self._terms_of([table.unit])
        headings = (*evidence.headings.rows.values(), *evidence.headings.columns.values())
        labels = {label for heading in headings for label in (*heading.labels, heading.section)}
        words = {
            value.cell for value in evidence.values if isinstance(value.cell, str) and value.amount is None
        }
        corner = {str(cell) for row in table.grid[:1] for cell in row}
        texts = {table.title, table.unit, *labels, *words, *corner}
        self.terms = self._terms_of(texts)
        self.has_negation = any(
            "negation" in t.cues for text in texts for t in evidence.tokens_of_label(text)
        )
        self.labels = tuple(
            Labels(headings, evidence.tokens_of_label, self.title_terms | self.unit_terms)
            for headings in (evidence.headings.rows, evidence.headings.columns)
        )
        self._has_only_percentages = all(value.is_percent for value in evidence.values)
        self._holders = functools.lru_cache(maxsize=256)(self._holders_of)

    @functools.cached_property
    def years(self) -> tuple[dict[int, list[int]], ...]:
        """The rows of each year, then the columns of each year."""
        found: tuple[dict[int, list[int]], ...] = ({}, {})
        for axis, labels in enumerate(self.labels):
            for line, heading in labels.headings.items():
                if heading.year:
                    found[axis].setdefault(heading.year, []).append(line)
        return found

    @functools.cached_property
    def main_lines(self) -> tuple[list[int], ...]:
        """The rows, then the columns, that a sentence means if it names none: the totals, or else all."""
        return tuple(
            [line for line, heading in labels.headings.items() if heading.is_total] or list(labels.headings)
            for labels in self.labels
        )

    @functools.cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.evidence.values)

    def read(self, text: str) -> list[Sentence]:
        return [
            self._sentence(text, tokens) for tokens in split_sentences(text, self.evidence.tokens_of(text))
        ]

    def _terms_of(self, labels: Iterable[str]) -> frozenset[str]:
        return frozenset(
            term for label in labels for token in self.evidence.tokens_of_label(label) for term in token.terms
        )

    def _sentence(self, text: str, tokens: list[Token]) -> Sentence:
        numbers = {place: token.number for place, token in enumerate(tokens) if token.number}
        quoted = {place for place in numbers if self._is_label(text, tokens, place, numbers[place])}
        stated = [place for place in numbers if place not in quoted]
        mentions = [labels.mentions(tokens, skipped={*stated, *_rankings(tokens)}) for labels in self.labels]
        candidates = {place: self._candidates(numbers[place], mentions) for place in stated}
        exact = [place for place in stated if candidates[place] and not numbers[place].share]
        clauses = clause_numbers(text, tokens)
        rows, columns = (
            Binding(
                axis=axis,
                labels=self.labels[axis],
                mentions=mentions[axis],
                clauses=clauses,
                numbers=candidates,
                exact=exact,
            )
            for axis in (ROWS, COLUMNS)
        )
        links = {}
        for place, number in numbers.items():
            if place in quoted:
                links[place] = _name_link(number, self.evidence.names_of(number), place, mentions)
            elif candidates.get(place):
                links[place] = self._value_link(number, place, (rows, columns))
            else:
                links[place] = Link(number=number)
        return Sentence(
            tokens=tokens,
            clauses=clauses,
            bindings=(rows, columns),
            links=self._with_derived(links, stated, mentions),
        )

    def _is_label(self, text: str, tokens: list[Token], place: int, number: Number) -> bool:
        """Whether a number says who or when, rightly or not. It is then no value, even if one equals it."""
        names = self.evidence.names_of(number)
        is_value = self.evidence.has_value(number)
        if is_year(max(number.readings)) and not number.is_percent:
            return bool(names) or not is_value
        if names and (not is_value or (number.is_spelt and not number.is_percent)):
            return True
        beside = tokens[max(place - 1, 0) : place + 2]
        numbers = [token.number for token in beside if token.number]
        is_in_range = any(is_range(text, low, high) for low, high in itertools.pairwise(numbers))
        # Two away, for the other end of "15 to 49".
        ends = (t.terms for t in tokens[max(place - 2, 0) : place + 3] if t.number and t is not tokens[place])
        near = neighbours(tokens, place).union(*ends)
        if names and (is_in_range or any(name.neighbours & near for name in names)):
            return True
        if (
            number.is_percent
            or not self._has_only_percentages
            or not (number.is_spelt or number.text.isdecimal())
        ):
            return False
        # No percentage is "20 years" or "two doses".
        is_timed = any(
            "duration" in token.cues
            and are_joined(text, *sorted((token, tokens[place]), key=lambda t: t.start))
            for token in beside
        )
        return is_in_range or is_timed or (number.is_spelt and number.readings[0] <= 10)

    def _holders_of(self, stretches: tuple[range, ...]) -> tuple[dict[int, list[Value]], ...]:
        """The values in these stretches, by row and by column."""
        grouped: tuple[dict[int, list[Value]], ...] = ({}, {})
        found = {
            (value.row, value.column): value for part in stretches for value in self.evidence.values_in(part)
        }
        for value in found.values():
            grouped[ROWS].setdefault(value.row, []).append(value)
            grouped[COLUMNS].setdefault(value.column, []).append(value)
        return grouped

    def _candidates(self, number: Number, mentions: Sequence[Sequence[Mention]]) -> list[Value]:
        stretches = self.evidence.stretches(number)
        if number.hedge or number.share:
            stretches += self.evidence.stretches(number, loosely=True)
        holders = self._holders(stretches)
        rows, columns = ({line for mention in found for line in mention.lines} for found in mentions)
        ordered = itertools.chain(
            (
                value
                for row in sorted(rows)
                for value in holders[ROWS].get(row, ())
                if value.column in columns
            ),
            (value for row in sorted(rows) for value in holders[ROWS].get(row, ())),
            (value for column in sorted(columns) for value in holders[COLUMNS].get(column, ())),
            itertools.chain.from_iterable(holders[ROWS].values()),
        )
        unique = {
            (value.row, value.column): value for value in itertools.islice(ordered, 4 * _MOST_CANDIDATES)
        }
        return list(unique.values())[:_MOST_CANDIDATES]

    def _value_link(self, number: Number, place: int, bindings: tuple[Binding, Binding]) -> Link:
        others = [value for at, values in bindings[ROWS].numbers.items() if at != place for value in values]
        lines = [{line_of(value, axis) for value in others} for axis in (ROWS, COLUMNS)]

        def merit(value: Value) -> tuple[Fit, int, float, bool, bool]:
            fits = [binding.fit(place, value) for binding in bindings]
            strength = sum(binding.strength(value) for binding in bindings)
            is_in_line = value.row in lines[ROWS] or value.column in lines[COLUMNS]
            return min(fits), sum(fits), strength, value.amount in number.readings, is_in_line

        merits = [(merit(value), value) for value in bindings[ROWS].numbers[place]]
        (fit, *_), value = max(merits, key=lambda pair: pair[0])
        is_approximate = bool(number.hedge or number.share) and not supports(value.cell, number)
        cell = (value.row, value.column)
        return Link(
            number=number, source="value", cell=cell, value=value, fit=fit, is_approximate=is_approximate
        )

    def _with_derived(
        self, links: dict[int, Link], places: Sequence[int], mentions: Sequence[Sequence[Mention]]
    ) -> dict[int, Link]:
        """Any number is some sum or difference of cells, so only those that the sentence names are tried."""
        stated = [link.value for link in links.values() if link.value and link.fit is not Fit.WRONG]
        for place in places:
            link = links[place]
            if link.source is None:
                operands = derivation(link.number, [*stated, *self.named_values(mentions, count=2)])
            elif link.fit is not Fit.RIGHT:
                # A difference may happen to equal some other cell, which then seems to be mislabelled.
                operands = derivation(link.number, [value for value in stated if value is not link.value])
            else:
                continue
            if operands:
                links[place] = Link(number=link.number, source="derived", operands=operands)
                stated = [value for value in stated if value is not link.value]
        return links

    def named_values(self, mentions: Sequence[Sequence[Mention]], *, count: int) -> list[Value]:
        """The cells whose row and column are both named, if there are just `count` of them."""
        rows, columns = (
            labels.headings
            if len(labels.headings) == 1
            else {line for m in found if m.is_clear for line in m.lines}
            for labels, found in zip(self.labels, mentions, strict=True)
        )
        if len(rows) * len(columns) != count:
            return []
        return [self.at[cell] for cell in itertools.product(sorted(rows), sorted(columns)) if cell in self.at]


def _rankings(tokens: Sequence[Token]) -> Iterator[int]:
    """In "highest in the lowest quintile", the first word is a claim though a row has it as a label."""
    for place, (token, following) in enumerate(itertools.pairwise(tokens)):
        if token.cues & {"highest", "lowest", "more", "less"} and following.cues & {"place", "than"}:
            yield place


def _name_link(
    number: Number, names: Sequence[Name], place: int, mentions: Sequence[Sequence[Mention]]
) -> Link:
    """Of the headers that hold a number, the one that the words around it name, or else the title."""

    def merit(name: Name) -> int:
        if name.cell is None:
            return 1
        named = (
            place in mention.places and name.cell[axis] in mention.lines
            for axis in (ROWS, COLUMNS)
            for mention in mentions[axis]
        )
        return 2 * any(named)

    if not names:
        return Link(number=number)
    cell = max(names, key=merit).cell
    return Link(number=number, source="header" if cell else "title", cell=cell)
