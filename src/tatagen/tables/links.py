"""Links each number in a text to the cell that it came from."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from tatagen.tables.binding import Binding, Fit
from tatagen.tables.derived import derivation
from tatagen.tables.headings import Position
from tatagen.tables.lexicon import known_language
from tatagen.tables.mentions import Mention
from tatagen.tables.numbers import Number
from tatagen.tables.roles import is_label, is_multiple
from tatagen.tables.sentences import clause_numbers, split_sentences
from tatagen.tables.support import Name, supports
from tatagen.tables.table import Table
from tatagen.tables.table_index import TableIndex, index_of
from tatagen.tables.tokens import Token
from tatagen.tables.values import COLUMNS, ROWS, Value, line_of
from tatagen.tables.verbatim import Quotation

Source = Literal["value", "header", "title", "derived"]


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
    index = index_of(table, known_language(language, text, table.title))
    return [link for sentence in read_sentences(text, index) for link in sentence.links.values()]


def read_sentences(text: str, index: TableIndex) -> list[Sentence]:
    return [
        _sentence(index, text, tokens) for tokens in split_sentences(text, index.evidence.tokens_of(text))
    ]


def _sentence(index: TableIndex, text: str, tokens: list[Token]) -> Sentence:
    numbers = {place: token.number for place, token in enumerate(tokens) if token.number}
    quoted = {place for place in numbers if is_label(index.evidence, text, tokens, place)}
    quotations = list(index.verbatim.quotations(text, tokens))
    quoted.update(place for one in quotations for place in one.places if place in numbers)
    stated = [place for place in numbers if place not in quoted]
    mentions = [
        _with_quotations(labels.mentions(tokens, skipped={*stated, *_rankings(tokens)}), quotations, axis)
        for axis, labels in enumerate(index.labels)
    ]
    echoes = index.verbatim.echoes(text, tokens).difference(*(one.places for one in quotations))
    ratios = {
        place for place in stated if index.evidence.has_only_percentages and is_multiple(text, tokens, place)
    }
    candidates = {
        place: [] if place in ratios else index.candidates(numbers[place], mentions) for place in stated
    }
    if not any(token.cues & {"fall", "less"} for token in tokens):
        # Only in "fell by 4" does 4 stand for -4.
        for place, values in candidates.items():
            candidates[place] = [value for value in values if not _lacks_sign(index, numbers[place], value)]
    exact = [place for place in stated if candidates[place] and not numbers[place].share]
    clauses = clause_numbers(text, tokens)
    rows, columns = (
        Binding(
            axis=axis,
            labels=index.labels[axis],
            mentions=mentions[axis],
            clauses=clauses,
            numbers=candidates,
            exact=exact,
            echoes=echoes,
        )
        for axis in (ROWS, COLUMNS)
    )
    links = {}
    for place, number in numbers.items():
        if place in quoted:
            links[place] = _name_link(number, index.evidence.names_of(number), place, mentions)
        elif candidates.get(place):
            links[place] = _value_link(number, place, (rows, columns))
        else:
            links[place] = Link(number=number)
    return Sentence(
        tokens=tokens,
        clauses=clauses,
        bindings=(rows, columns),
        links=_with_derived(index, links, stated, mentions),
    )


def _with_quotations(mentions: list[Mention], quotations: Sequence[Quotation], axis: int) -> list[Mention]:
    """A quoted label names its own row or column, and the "Total" of “Total wanted” names no other."""
    inside = {place for one in quotations for place in one.places}
    kept = [mention for mention in mentions if not inside.issuperset(mention.places)]
    kept += (
        Mention(lines=frozenset({one.line}), places=one.places, strength=1.0)
        for one in quotations
        if one.axis == axis
    )
    return sorted(kept, key=lambda mention: mention.places)


def _lacks_sign(index: TableIndex, number: Number, value: Value) -> bool:
    is_negative = value.amount is not None and value.amount < 0
    return is_negative and number.readings[0] > 0 and value.column in index.positive_columns


def _value_link(number: Number, place: int, bindings: tuple[Binding, Binding]) -> Link:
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
    return Link(number=number, source="value", cell=cell, value=value, fit=fit, is_approximate=is_approximate)


def _with_derived(
    index: TableIndex, links: dict[int, Link], places: Sequence[int], mentions: Sequence[Sequence[Mention]]
) -> dict[int, Link]:
    """Any number is some sum or difference of cells, so only those that the sentence names are tried."""
    stated = [link.value for link in links.values() if link.value and link.fit is not Fit.WRONG]
    for place in places:
        link = links[place]
        if link.source is None:
            operands = derivation(link.number, [*stated, *index.named_values(mentions, count=2)])
        elif link.fit is not Fit.RIGHT:
            # A difference may happen to equal some other cell, which then seems to be mislabelled.
            operands = derivation(link.number, [value for value in stated if value is not link.value])
        else:
            continue
        if operands:
            links[place] = Link(number=link.number, source="derived", operands=operands)
            stated = [value for value in stated if value is not link.value]
    return links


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
