"""Whether the numbers in a text come from a table."""

import bisect
import dataclasses
import functools
from collections.abc import Iterator
from decimal import Decimal

from tatagen.tables.cells import cell_values
from tatagen.tables.headings import Position, label_text, read_headings
from tatagen.tables.lexicon import known_language, lexicon_of
from tatagen.tables.number_words import read_prose, read_tokens
from tatagen.tables.numbers import Number
from tatagen.tables.table import Cell, Table
from tatagen.tables.tokens import Token, number_token
from tatagen.tables.values import Value, read_values

_Interval = tuple[Decimal, Decimal]

# In percentage points: "a third" is 30 to 36, and "7 in 10" is 65 to 75.
_SHARE_MARGIN, _TENTHS_MARGIN = Decimal("3.5"), Decimal(5)
# As parts of the number: "about 40" is 38 to 42, and "over 40" is up to 50.
_ABOUT, _BEYOND = Decimal("0.05"), Decimal("0.25")
# Enough to find the header that a text means, however many headers hold the same number.
_MOST_NAMES = 32


def supports(value: Cell, number: Number) -> bool:
    """Whether a cell's value could be written as `number`.

    It could if it rounds to the number at the precision written (13.2 as 13), is a fraction whose
    percentage does (0.57 as 57), or is negative and its size does (-4 in "fell by 4").
    """
    forms = [form for amount in cell_values(value) for form in _forms(amount, abs(amount) <= 1)]
    return any(rounds_to(form, part) for form in forms for part in (number, *number.parts))


def rounds_to(amount: Decimal, number: Number) -> bool:
    return any(low <= amount <= high for low, high in _intervals(number, loosely=False))


def is_within_bound(value: Value, number: Number) -> bool:
    """Whether a value is on the right side of "more than half" or "under 40", however far."""
    if value.amount is None or number.hedge not in ("over", "under") or number.is_percent > value.is_percent:
        return False
    return value.amount > number.readings[0] if number.hedge == "over" else value.amount < number.readings[0]


def shares_value(text: str, table: Table, language: str | None = None) -> bool:
    """Whether a text states any of a table's values. Numbers in its headers and title do not count."""
    evidence = evidence_of(table, known_language(language, text, table.title))
    return any(evidence.has_value(token.number) for token in evidence.tokens_of(text) if token.number)


def unsupported_numbers(text: str, table: Table, language: str | None = None) -> list[Number]:
    """The numbers in a text that no value supports and that are not in the table's headers, title or unit.

    Number words count and the numbers of figures and list items do not. Without a `language`, it is guessed.
    """
    evidence = evidence_of(table, known_language(language, text, table.title))
    numbers = (token.number for token in evidence.tokens_of(text) if token.number)
    return [number for number in numbers if not evidence.accounts_for(number)]


def value_cells(table: Table) -> list[Cell]:
    """The filled cells that hold data rather than headers."""
    return [value.cell for value in read_values(table)]


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Name:
    """A number in a header, or (with no `cell`) in the title or unit, and the terms on either side of it."""

    cell: Position | None
    is_percent: bool
    neighbours: frozenset[str]


class Evidence:
    """A table's numbers in order, so that a long text is checked against a large table by bisection."""

    def __init__(self, table: Table, language: str) -> None:
        self.lexicon = lexicon_of(language)
        self.headings = read_headings(table)
        self.values = read_values(table, self.headings)
        self.tokens_of_label = functools.cache(functools.partial(_label_tokens, language))
        amounts = (value.amount for value in self.values if value.amount and abs(value.amount) > 1)
        has_decimals = any(amount != amount.to_integral_value() for amount in amounts)
        forms = [(form, value) for value in self.values for form in _forms_of(value, has_decimals)]
        forms.sort(key=lambda pair: pair[0])
        self._forms, self._owners = [form for form, _ in forms], [value for _, value in forms]
        self._has_fractions = any(value.is_scaled for value in self.values)
        self.has_only_percentages = all(value.is_percent for value in self.values)
        self._names: dict[Decimal, list[Name]] = {}
        for label, cell in self._labels(table):
            self._add_names(self.tokens_of_label(label), cell)

    def tokens_of(self, text: str) -> list[Token]:
        """A text's tokens. `15 200` is two numbers where the table has both of them, and not 15200."""
        tokens: list[Token] = []
        for token in read_prose(text, self.lexicon):
            parts = token.number.parts if token.number else ()
            if token.number and parts and not self.accounts_for(token.number):
                last = dataclasses.replace(parts[-1], is_percent=token.number.is_percent)
                if all(map(self.accounts_for, (*parts[:-1], last))):
                    tokens += map(number_token, (*parts[:-1], last))
                    continue
            tokens.append(token)
        return tokens

    def accounts_for(self, number: Number) -> bool:
        return bool(self.names_of(number)) or self.has_value(number, loosely=True)

    def has_value(self, number: Number, *, loosely: bool = False) -> bool:
        return any(self.stretches(number, loosely=loosely))

    def stretches(self, number: Number, *, loosely: bool = False) -> tuple[range, ...]:
        """Where the values that round to a number lie, for `values_in`. Loosely, a hedge widens it."""
        intervals = list(_intervals(number, loosely=loosely))
        if (
            self._has_fractions
            and not number.is_percent
            and not number.text.isdecimal()
            and not number.is_spelt
        ):
            # A percentage may be quoted as it is stored, but 0.57 is never "1%".
            intervals += [(low * 100, high * 100) for low, high in intervals if abs(high) <= 1]
        return tuple(
            range(bisect.bisect_left(self._forms, low), bisect.bisect_right(self._forms, high))
            for low, high in intervals
        )

    def values_in(self, stretch: range) -> list[Value]:
        return self._owners[stretch.start : stretch.stop]

    def names_of(self, number: Number) -> list[Name]:
        """Headers are names, so they match exactly: "15-49" supports neither 15.2 nor 15%."""
        names = next((self._names[reading] for reading in number.readings if reading in self._names), [])
        return [name for name in names if name.is_percent] if number.is_percent else names

    def _labels(self, table: Table) -> Iterator[tuple[str, Position | None]]:
        for row, cells in enumerate(table.grid):
            for column, cell in enumerate(cells):
                if cell != "" and (row not in self.headings.rows or column not in self.headings.columns):
                    yield self._in_full(label_text(cell), row, column), (row, column)
        yield table.title, None
        yield table.unit, None

    def _in_full(self, label: str, row: int, column: int) -> str:
        """The cell 2, after "Polio 1", says "Polio 2"."""
        heading = self.headings.rows.get(row) or self.headings.columns.get(column)
        if heading and heading.labels and label[:1].isdecimal() and heading.labels[-1].endswith(label):
            return heading.labels[-1]
        return label

    def _add_names(self, tokens: list[Token], cell: Position | None) -> None:
        for index, token in enumerate(tokens):
            if not token.number:
                continue
            name = Name(cell=cell, is_percent=token.number.is_percent, neighbours=neighbours(tokens, index))
            for reading in {
                reading for form in (token.number, *token.number.parts) for reading in form.readings
            }:
                names = self._names.setdefault(reading, [])
                if len(names) < _MOST_NAMES or cell is None:
                    names.append(name)


def neighbours(tokens: list[Token], index: int) -> frozenset[str]:
    """The terms of the tokens just before and after one."""
    return frozenset(
        term
        for token in (*tokens[max(index - 1, 0) : index], *tokens[index + 1 : index + 2])
        for term in token.terms
    )


# Tables share labels such as "Urban" and "2014".
@functools.lru_cache(maxsize=1024)
def _label_tokens(language: str, label: str) -> list[Token]:
    return read_tokens(label, lexicon_of(language))


# A table is usually checked against several texts in a row.
@functools.lru_cache(maxsize=8)
def evidence_of(table: Table, language: str) -> Evidence:
    return Evidence(table, language)


def _forms_of(value: Value, has_decimals: bool) -> set[Decimal]:
    if value.amount and (value.is_scaled or (abs(value.amount) >= 1 and not isinstance(value.cell, str))):
        return {value.amount, abs(value.amount)}
    # A whole 1 among other percentages is not 100%, and nor is 0.5 beside 6.5 a half.
    is_plain = has_decimals and value.amount is not None and value.amount.as_tuple().exponent == -1
    amounts = cell_values(value.cell)
    return {form for amount in amounts for form in _forms(amount, abs(amount) < 1 and not is_plain)}


def _forms(value: Decimal, is_fraction: bool) -> Iterator[Decimal]:
    for signed in (value, abs(value)):
        yield signed
        if is_fraction:
            yield signed * 100


def _intervals(number: Number, *, loosely: bool) -> Iterator[_Interval]:
    if number.share and not loosely:
        return
    for reading in number.readings:
        # Both ends count, since writers round a half either way.
        below = above = Decimal((0, (5,), int(reading.as_tuple().exponent) - 1))
        if number.share and number.share.denominator in (5, 10):
            below = above = _TENTHS_MARGIN
        elif number.share:
            below = above = min(_SHARE_MARGIN, max(above, reading / 7))
        if loosely and number.hedge and (number.share or _is_round(reading)):
            beyond = max(reading * _BEYOND, above)
            near = max(reading * _ABOUT, above)
            # A bound excludes the far side of the number: 48 is not "over half".
            below, above = {
                "about": (near, near),
                "over": (Decimal(0), beyond),
                "under": (beyond, Decimal(0)),
            }[number.hedge]
        elif loosely and number.hedge in ("over", "under"):
            below, above = (Decimal(0), above) if number.hedge == "over" else (below, Decimal(0))
        yield reading - below, reading + above


def _is_round(reading: Decimal) -> bool:
    return 0 < reading < 10**12 and reading % (1 if reading < 10 else 5) == 0
