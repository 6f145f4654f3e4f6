"""Percentages that a table shows to be so, without a unit that says it."""

import collections
import dataclasses
import difflib
from collections.abc import Sequence
from decimal import Decimal

from tatagen.grammar.table.label_marks import SAMPLE_SIZE
from tatagen.grammar.table.label_words import LabelWords
from tatagen.grammar.table.periods import read_period
from tatagen.grammar.table.populations import opens_with_among
from tatagen.grammar.table.units import CURRENCY_SIGN, Unit, own_unit, split_unit
from tatagen.tables.headings import Headings
from tatagen.tables.table import Table
from tatagen.tables.values import COLUMNS, ROWS, Value, line_of, read_values, says_percent

_SPELLINGS = ("percent", "percentage", "pourcentage", "percentagem", "asilimia")
# One letter wrong, missing or added, which leaves out "recent" and "percentile".
_LIKENESS = 0.89
# The most by which rounding is taken to move a sum, as a part of it.
_ROUNDING = Decimal("0.015")
_MANY_PARTS = 5
_TENTH = Decimal("0.1")


def with_spelt_unit(table: Table) -> Table:
    """Reads "Pecent of children" as it was meant."""
    first, _, rest = table.unit.partition(" ")
    if not rest or len(first) > len(max(_SPELLINGS, key=len)) + 1 or says_percent(table.unit):
        return table
    meant = difflib.get_close_matches(first.lower(), _SPELLINGS, n=1, cutoff=_LIKENESS)
    return dataclasses.replace(table, unit=f"{meant[0].capitalize()} {rest}") if meant else table


def is_a_sample(unit: str) -> bool:
    """True of "(N=1,200)" and "Facilities (N=300)", which say who was asked and not what the numbers are."""
    return SAMPLE_SIZE.search(unit) is not None and not says_percent(unit)


def values_of(table: Table, headings: Headings, words: LabelWords) -> list[Value]:
    """The table's values. With no unit, they are percentages if they are the parts of wholes."""
    # "Among women" says who was counted, and leaves the title to say how.
    if (opens_with_among(table.unit, words) or is_a_sample(table.unit)) and not says_percent(table.unit):
        table = dataclasses.replace(table, unit="")
    values = read_values(table, headings)
    if any(value.is_percent for value in values) and (shares := _beside_counts(values, words)):
        return shares
    if split_unit(table.title, words)[1] or all(value.is_percent for value in values):
        return values
    has_unit = table.unit not in ("", table.title)
    if has_unit and not _only_describes(table.unit, words):
        return values
    for whole in (1,) if has_unit else (1, 100):
        # Urban and rural shares may stand beside a column of people, or above a row of them.
        for axis in (COLUMNS, ROWS):
            others = {
                line_of(value, axis)
                for value in values
                if value.amount is not None and not _is_a_part(value, whole, words)
            }
            parts = [v for v in values if v.amount is not None and line_of(v, axis) not in others]
            if parts and any(
                _are_wholes(parts, along, whole, table.title, words) for along in (ROWS, COLUMNS)
            ):
                return [v if line_of(v, axis) in others else _as_percentage(v, whole) for v in values]
            if not others:
                break
    return values


def _beside_counts(values: Sequence[Value], words: LabelWords) -> list[Value]:
    """Under "Percent", 0.62 and 0.38 beside the counts 31 and 19 are 62% and 38%, and the counts stay."""
    if len({value.column for value in values}) < 2 or all(value.is_scaled for value in values):
        return []
    values = [_as_stored(value) for value in values]
    columns: dict[int, list[Value]] = collections.defaultdict(list)
    for value in values:
        if value.amount is not None:
            columns[value.column].append(value)
    fractions = {
        line
        for line, own in columns.items()
        if all(v.is_percent and not isinstance(v.cell, str) for v in own)
        and all(0 <= (v.amount or 0) <= 1 for v in own)
    }
    counts = columns.keys() - fractions
    if not fractions or not counts:
        return []
    are_counts = all(
        _is_headed_as_a_count(columns[line][0], words)
        or any(
            _are_in_proportion(columns[line], columns[next_]) for next_ in fractions & {line - 1, line + 1}
        )
        for line in counts
    )
    parts = [value for line in sorted(fractions) for value in columns[line]]
    if not are_counts or not any(_are_wholes(parts, axis, 1, "", words) for axis in (ROWS, COLUMNS)):
        return []
    plain = (dataclasses.replace(value, is_percent=False) for value in values)
    return [_as_percentage(value, 1) if value.column in fractions else value for value in plain]


def _as_stored(value: Value) -> Value:
    if not value.is_scaled or not value.amount:
        return value
    return dataclasses.replace(value, amount=value.amount.scaleb(-2), is_scaled=False)


def _is_headed_as_a_count(value: Value, words: LabelWords) -> bool:
    header = " ".join(value.column_heading.labels)
    return header.lower() == "n" or bool(words.found("counts", header))


def _are_in_proportion(counts: Sequence[Value], fractions: Sequence[Value]) -> bool:
    total = sum((value.amount or Decimal(0) for value in counts if not value.is_total), Decimal(0))
    return len(counts) == len(fractions) and all(
        abs((count.amount or 0) - (fraction.amount or 0) * total) <= total * _ROUNDING
        for count, fraction in zip(counts, fractions, strict=True)
    )


def could_be_a_share(value: Value, words: LabelWords) -> bool:
    return value.amount is not None and 0 <= value.amount <= 100 and own_unit(value, words) == Unit()


def _only_describes(unit: str, words: LabelWords) -> bool:
    """As "Women age 15-49" does, unlike "litres" and "Births per woman"."""
    is_measure = any(words.found(name, unit) for name in ("quantities", "tallies", "scales", "units"))
    return len(unit.split()) > 2 and not is_measure and not CURRENCY_SIGN.search(unit)


def _is_a_part(value: Value, whole: int, words: LabelWords) -> bool:
    """Among fractions, a spreadsheet leaves "<1%" as text."""
    return _is_slight(value) or (could_be_a_share(value, words) and (value.amount or 0) <= whole)


def _is_slight(value: Value) -> bool:
    return isinstance(value.cell, str) and "<" in value.cell and value.is_percent and value.amount == 1


def _as_percentage(value: Value, whole: int) -> Value:
    if value.is_percent or value.amount is None:
        return value
    amount = value.amount.scaleb(2) if value.amount and whole == 1 else value.amount
    return dataclasses.replace(value, is_percent=True, is_scaled=whole == 1, amount=amount)


def _are_wholes(values: Sequence[Value], axis: int, whole: int, title: str, words: LabelWords) -> bool:
    """Whether the values along an axis add up to the whole, and too often to be by chance."""
    runs: dict[tuple[int, str, tuple[str, ...]], list[Decimal]] = collections.defaultdict(list)
    is_measured = False
    for value in values:
        along, across = (value.row_heading, value.column_heading)[:: 1 if axis == ROWS else -1]
        # Years are not the parts of anything, and 60 and 40 under "Sales" are sales.
        if read_period(" ".join(along.labels[-1:]), words):
            return False
        nouns = words.found("nouns", " ".join(across.labels))
        is_measured |= not value.is_percent and bool(nouns - words.of("shares") - words.of("rates"))
        if not along.is_total and not _is_slight(value):
            runs[line_of(value, 1 - axis), along.section, along.labels[:-1]].append(
                value.amount or Decimal(0)
            )
    amounts = [amount for run in runs.values() for amount in run]
    step = Decimal(1).scaleb(min([0, *(int(amount.normalize().as_tuple().exponent) for amount in amounts)]))
    if whole == 1:
        return step < 1 and _are_fractions_of_wholes(list(runs.values()), step, is_measured=is_measured)
    if is_measured or not runs or not all(_is_whole(run, whole, step) for run in runs.values()):
        return False
    if len({tuple(sorted(run)) for run in runs.values()}) > 1 and len(amounts) > 4:
        return True
    if words.found("distributions", title) and sum(amounts) == whole * len(runs):
        return True
    # A hundred people may have been asked, but counts have no decimals.
    return step < 1 and len(amounts) > 3


def _are_fractions_of_wholes(runs: Sequence[Sequence[Decimal]], step: Decimal, *, is_measured: bool) -> bool:
    """One series may lack a part, if most have all theirs. Pie charts may also be listed end to end."""
    wholes = [run for run in runs if _is_whole(run, 1, step)]
    if len(wholes) > 1 and 2 * len(wholes) > len(runs):
        return not is_measured or len({tuple(sorted(run)) for run in wholes}) > 1
    if is_measured:
        return False
    if len(runs) == len(wholes) == 1:
        # 0.6 and 0.4 may be anything.
        return len(runs[0]) > 2 or (sum(runs[0]) == 1 and step < _TENTH)
    amounts = [amount for run in runs for amount in run]
    # The sections, or the two sexes, may make one whole between them.
    if len(amounts) > 3 and step < _TENTH and _is_whole(amounts, 1, step):
        return True
    return bool(runs) and all(_are_end_to_end(run, step) for run in runs)


def _are_end_to_end(amounts: Sequence[Decimal], step: Decimal) -> bool:
    count, total, wholes = 0, Decimal(0), 0
    slack = step if step < _TENTH else 0
    for amount in amounts:
        count, total = count + 1, total + amount
        if count > 1 and abs(total - 1) <= slack:
            count, total, wholes = 0, Decimal(0), wholes + 1
    return wholes > 1 and total <= slack


def _is_whole(run: Sequence[Decimal], whole: int, step: Decimal) -> bool:
    # Many small parts, each rounded, stray further.
    most = whole * (_ROUNDING if len(run) < _MANY_PARTS or whole != 1 else 2 * _ROUNDING)
    return len(run) > 1 and abs(sum(run, Decimal(0)) - whole) <= min(len(run) * step / 2, most)
