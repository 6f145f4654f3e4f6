"""Percentages that a table shows to be so, without a unit that says it."""

import collections
import dataclasses
import difflib
from collections.abc import Sequence
from decimal import Decimal

from tatagen.grammar.table.label_words import LabelWords, words_of
from tatagen.grammar.table.periods import read_period
from tatagen.grammar.table.units import Unit, own_unit, split_unit
from tatagen.tables.headings import Headings
from tatagen.tables.table import Table
from tatagen.tables.values import COLUMNS, ROWS, Value, line_of, read_values, says_percent

_SPELLINGS = ("percent", "percentage", "pourcentage", "percentagem", "asilimia")
# One letter wrong, missing or added, which leaves out "recent" and "percentile".
_LIKENESS = 0.89
# The most by which rounding is taken to move a sum, as a part of it.
_ROUNDING = Decimal("0.015")


def with_spelt_unit(table: Table) -> Table:
    """Reads "Pecent of children" as it was meant."""
    first, _, rest = table.unit.partition(" ")
    if not rest or len(first) > len(max(_SPELLINGS, key=len)) + 1 or says_percent(table.unit):
        return table
    meant = difflib.get_close_matches(first.lower(), _SPELLINGS, n=1, cutoff=_LIKENESS)
    return dataclasses.replace(table, unit=f"{meant[0].capitalize()} {rest}") if meant else table


def opens_with_percent(text: str) -> bool:
    return says_percent(text.partition(" ")[0])


def values_of(table: Table, headings: Headings, words: LabelWords) -> list[Value]:
    """The table's values. With no unit, they are percentages if they are the parts of wholes."""
    # "Among women" says who was counted, and leaves the title to say how.
    if not words.of("among").isdisjoint(words_of(table.unit)[:1]) and not says_percent(table.unit):
        table = dataclasses.replace(table, unit="")
    values = read_values(table, headings)
    has_unit = (table.unit and table.unit != table.title) or split_unit(table.title, words)[1]
    if has_unit:
        return values
    # Urban and rural shares may stand beside a column of people.
    others = {value.column for value in values if not _could_be_a_share(value, words)}
    parts = [value for value in values if value.column not in others]
    whole = 1 if all((value.amount or 0) <= 1 for value in parts) else 100
    axes = (COLUMNS,) if others else (ROWS, COLUMNS)
    if not parts or not any(_are_wholes(parts, axis, whole, table.title, words) for axis in axes):
        return values
    return [
        value
        if value.column in others
        else dataclasses.replace(
            value,
            is_percent=True,
            is_scaled=whole == 1,
            amount=value.amount.scaleb(2) if value.amount and whole == 1 else value.amount,
        )
        for value in values
    ]


def _could_be_a_share(value: Value, words: LabelWords) -> bool:
    return value.amount is not None and 0 <= value.amount <= 100 and own_unit(value, words) == Unit()


def _are_wholes(values: Sequence[Value], axis: int, whole: int, title: str, words: LabelWords) -> bool:
    """Whether the values along an axis add up to the whole everywhere, and too often to be by chance."""
    runs: dict[tuple[int, str], list[Decimal]] = collections.defaultdict(list)
    for value in values:
        along, across = (value.row_heading, value.column_heading)[:: 1 if axis == ROWS else -1]
        # 60 and 40 under "Sales" are sales, and years are not the parts of anything.
        if words.found("nouns", " ".join(across.labels)) - words.of("shares"):
            return False
        if read_period(" ".join(along.labels), words):
            return False
        if not along.is_total:
            runs[line_of(value, 1 - axis), value.row_heading.section].append(value.amount or Decimal(0))
    amounts = [amount for run in runs.values() for amount in run]
    step = Decimal(1).scaleb(min([0, *(int(amount.normalize().as_tuple().exponent) for amount in amounts)]))
    for run in runs.values():
        if len(run) < 2 or abs(sum(run, Decimal(0)) - whole) > min(len(run) * step / 2, whole * _ROUNDING):
            return False
    if not runs or (whole == 1 and step == 1):
        return False
    if len({tuple(sorted(run)) for run in runs.values()}) > 1 and len(amounts) > 4:
        return True
    if words.found("distributions", title) and sum(amounts) == whole * len(runs):
        return True
    # A hundred people may have been asked, but counts have no decimals.
    return step < 1 and step * 100 <= whole and len(amounts) > 3
