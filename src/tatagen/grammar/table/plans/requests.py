"""The facts that a user asks for by naming cells."""

import reprlib
from collections.abc import Mapping, Sequence

from tatagen.errors import InputError
from tatagen.facts.fact import Fact
from tatagen.facts.relations import Relations
from tatagen.grammar.table.plans.plan import MOST_STEPS
from tatagen.tables.observations import Position
from tatagen.tables.outputs import MOST_SENTENCES
from tatagen.tables.reading import address_of
from tatagen.tables.table import Table

_RANKINGS = ("range", "extremes", "lowest", "highest")


def facts_of_cells(relations: Relations, table: Table, named: Sequence[Sequence[int] | str]) -> list[Fact]:
    """A ranking if the cells are just those of one, and otherwise changes, comparisons and values."""
    if not isinstance(named, list | tuple) or not named:
        raise InputError(f"The cells are {reprlib.repr(named)}. Write a list of [row, column], from 0.")
    is_addressed = any(isinstance(cell, str) for cell in named)
    places = {address_of(table, cell): cell for cell in relations.values} if is_addressed else {}
    cells = list(
        dict.fromkeys(
            _at(places, one) if isinstance(one, str) else _checked(relations, table, one) for one in named
        )
    )
    for fact in (fact for relation in _RANKINGS for fact in relations.holding(relation, cells)):
        if len(fact.cells) == len(cells) and not (fact.series and fact.series.is_timed):
            return [fact]
    pair = relations.pair(*cells[:2]) if len(cells) > 1 else None
    if pair and pair.series and pair.series.is_timed:
        order = [cell for cell in (value.position for value in pair.series.values) if cell in cells]
        cells = order if len(order) == len(cells) else cells
    facts = relations.in_pairs(cells)
    if facts is None:
        raise InputError(
            f"Of the cells {reprlib.repr(named)}, one has the same labels as another row or column, "
            "so a sentence could not tell them apart. Give each row and column a label of its own."
        )
    check_length(len(facts))
    return facts


def check_length(steps: int, sentences: int = 1) -> None:
    if steps > MOST_STEPS:
        raise InputError(
            f"This plan has {steps} steps in a sentence, which has at most {MOST_STEPS}. "
            "Make several plans of it, or put ' || ' between its sentences."
        )
    if sentences > MOST_SENTENCES:
        raise InputError(
            f"This plan has {sentences} sentences, and a plan has at most {MOST_SENTENCES}. "
            "Make several plans of it."
        )


def _at(places: Mapping[str, Position], address: str) -> Position:
    if address.upper() not in places:
        example = f" Name one such as {next(iter(places))}." if places else ""
        raise InputError(f"The cell {reprlib.repr(address)} is not a value with labels of its own.{example}")
    return places[address.upper()]


def _checked(relations: Relations, table: Table, cell: Sequence[int]) -> Position:
    if not isinstance(cell, list | tuple) or len(cell) != 2 or not all(type(n) is int for n in cell):
        raise InputError(
            f"The cell {reprlib.repr(cell)} is not [row, column]. Give two whole numbers, from 0."
        )
    row, column = cell
    example = f" Name one such as {list(min(relations.values))}." if relations.values else ""
    if row not in range(len(table.grid)) or column not in range(len(table.grid[0])):
        size = f"{len(table.grid)} rows and {len(table.grid[0]) if table.grid else 0} columns"
        raise InputError(
            f"The cell [{row}, {column}] is outside the table, whose {size} count from 0, headers included."
            + example
        )
    if (row, column) not in relations.values:
        raise InputError(
            f"The cell [{row}, {column}] holds {reprlib.repr(table.grid[row][column])}, which is not a value "
            f"with labels of its own. Rows and columns count from 0, headers included.{example}"
        )
    return row, column
