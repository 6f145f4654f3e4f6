"""Whether the numbers in a text come from a table."""

import bisect
import functools
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal

from tatagen.tables.cells import cell_values, is_number_in_text
from tatagen.tables.layout import Item, items
from tatagen.tables.numbers import Number, find_numbers, is_year
from tatagen.tables.table import Cell, Table


def supports(value: Cell, number: Number) -> bool:
    """Whether a cell's value could be written as `number`.

    It could if it rounds to the number at the precision written (13.2 as 13), is a fraction whose
    percentage does (0.57 as 57), or is negative and its size does (-4 in "fell by 4").
    """
    return _Values([value]).state(number)


def shares_value(text: str, table: Table) -> bool:
    """Whether a text states any of a table's values. Numbers in its headers and title do not count."""
    values = _values_of(table)
    return any(values.state(number) for number in find_numbers(text))


def unsupported_numbers(text: str, table: Table) -> list[Number]:
    """The numbers in a text that no value supports and that are not in the table's headers, title or unit."""
    values, named = _values_of(table), _numbers_anywhere_in(table)

    def is_found(reading: Decimal) -> bool:
        # Headers are names, so they match exactly: an age of 14.6 in a header does not support "15".
        return reading in named or values.round_to(reading)

    return [number for number in find_numbers(text) if not _accounted_for(number, is_found)]


def value_cells(table: Table) -> list[Cell]:
    """The filled cells that hold data rather than headers."""
    return [item.value for item in items(table) if item.labels or not _is_unmarked_header(item)]


# A table is usually checked against several texts in a row.
@functools.lru_cache(maxsize=4)
def _values_of(table: Table) -> "_Values":
    return _Values(value_cells(table))


@functools.lru_cache(maxsize=4)
def _numbers_anywhere_in(table: Table) -> frozenset[Decimal]:
    cells = {table.title, table.unit, *(cell for row in table.grid for cell in row)}
    return frozenset(value for cell in cells for value in cell_values(cell))


def _is_unmarked_header(item: Item) -> bool:
    """With its top-left cell filled a grid marks no headers, so words and years on its edges count."""
    if item.row > 0 and item.column > 0:
        return False
    is_number = not isinstance(item.value, str) or is_number_in_text(item.value)
    return not is_number or any(map(is_year, cell_values(item.value)))


def _accounted_for(number: Number, is_found: Callable[[Decimal], bool]) -> bool:
    if any(map(is_found, number.readings)):
        return True
    return bool(number.parts) and all(_accounted_for(part, is_found) for part in number.parts)


class _Values:
    """Cells' values in order, so that a long text is checked against a large table by bisection."""

    def __init__(self, cells: Iterable[Cell]) -> None:
        self._sorted = sorted(
            {form for cell in cells for value in cell_values(cell) for form in _forms(value)}
        )

    def state(self, number: Number) -> bool:
        return any(self.round_to(reading) for form in (number, *number.parts) for reading in form.readings)

    def round_to(self, reading: Decimal) -> bool:
        # Both ends count, since writers round a half either way.
        half = Decimal((0, (5,), int(reading.as_tuple().exponent) - 1))
        index = bisect.bisect_left(self._sorted, reading - half)
        return index < len(self._sorted) and self._sorted[index] <= reading + half


def _forms(value: Decimal) -> Iterator[Decimal]:
    for signed in (value, abs(value)):
        yield signed
        if abs(value) <= 1:
            yield signed * 100
