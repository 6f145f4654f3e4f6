"""Percentages that a table shows to be so, without a unit that says it."""

import collections
import dataclasses
from collections.abc import Sequence
from decimal import Decimal

from tatagen.language.label_words import LabelWords
from tatagen.language.units import CURRENCY_SIGN, Unit, says_percent, split_unit
from tatagen.tables.observations import AXES, COLUMNS, ROWS, Heading, Observation, Position, amount_of

# The most by which rounding is taken to move a sum, as a part of it.
_ROUNDING = Decimal("0.015")
_MANY_PARTS, _FAR_OVER = 5, 500
_TENTH = Decimal("0.1")


def percentages_by_sums(
    values: Sequence[Observation], title: str, unit: str, words: LabelWords
) -> dict[Position, int]:
    """The values that are parts of wholes, each with its whole, 1 or 100. A count beside such parts has 0."""
    if any(value.is_percent for value in values) and (shares := _beside_counts(values, words)):
        return shares
    numbers = [value for value in values if value.amount is not None]
    if numbers and all(
        one.is_percent and not (one.is_scaled or one.datum.sign) and 0 <= amount_of(one) <= 1
        for one in numbers
    ):
        # Percentages that add up to 1 were stored as fractions.
        is_whole = any(_are_wholes(numbers, axis, 1, title, words) for axis in AXES)
        return {value.position: 1 for value in numbers if is_whole}
    if split_unit(title, words)[1] or all(value.is_percent for value in values):
        return {}
    has_unit = unit not in ("", title)
    if has_unit and not _only_describes(unit, words):
        return {}
    for whole in (1,) if has_unit else (1, 100):
        # Urban and rural shares may stand beside a column of people, or above a row of them.
        for axis in (COLUMNS, ROWS):
            others = {v.line(axis) for v in values if v.amount is not None and not _is_a_part(v, whole)}
            parts = [v for v in values if v.amount is not None and v.line(axis) not in others]
            if parts and any(_are_wholes(parts, along, whole, title, words) for along in AXES):
                return {value.position: whole for value in parts if not value.is_percent}
            if not others:
                break
    return {}


def _beside_counts(values: Sequence[Observation], words: LabelWords) -> dict[Position, int]:
    """The wholes of fractions that stand beside their counts, as 0.62 and 0.38 do beside 31 and 19."""
    if len({value.column for value in values}) < 2 or all(
        value.is_scaled or not value.amount for value in values
    ):
        return {}
    columns: dict[int, list[Observation]] = collections.defaultdict(list)
    for value in values:
        if value.amount is not None:
            stored = dataclasses.replace(value, amount=value.amount.scaleb(-2)) if value.is_scaled else value
            columns[value.column].append(stored)
    fractions = {
        line
        for line, own in columns.items()
        if all(value.is_percent and "%" not in value.written and 0 <= amount_of(value) <= 1 for value in own)
    }
    counts = columns.keys() - fractions
    if not fractions or not counts:
        return {}
    are_counts = all(
        is_headed_as_a_count(columns[line][0].column_heading, words)
        or any(
            _are_in_proportion(columns[line], columns[next_]) for next_ in fractions & {line - 1, line + 1}
        )
        for line in counts
    )
    parts = [value for line in sorted(fractions) for value in columns[line]]
    if not are_counts or not any(_are_wholes(parts, axis, 1, "", words) for axis in AXES):
        return {}
    return {value.position: int(value.column in fractions) for value in values}


def counts_among(values: Sequence[Observation], words: LabelWords) -> tuple[set[int], set[int]]:
    """The rows, then the columns, of counts in a table whose caption says percent, such as "Homes surveyed".

    Their numbers are whole and over 100 where the rest are not: far over, unless they are named as counts.
    """
    found: tuple[set[int], set[int]] = (set(), set())
    large = [
        value for value in values if value.is_percent and not value.datum.sign and abs(amount_of(value)) > 100
    ]
    for axis in AXES if large else ():
        lines = {value.line(axis) for value in large}
        own = [value for value in values if value.line(axis) in lines and value.amount]
        names = {" ".join(value.heading(axis).path) for value in own}
        is_named = all(
            is_headed_as_a_count(one.heading(axis), words) or words.found("bases", one.heading(axis).name)
            for one in own
        )
        are_counts = all(
            amount_of(one) == int(amount_of(one)) and amount_of(one) > (0 if is_named else _FAR_OVER)
            for one in own
        )
        if are_counts and len(own) < len(values) and not any(map(says_percent, names)):
            found[axis].update(lines)
            break
    return found


def is_headed_as_a_count(heading: Heading, words: LabelWords) -> bool:
    return heading.name.lower() == "n" or bool(words.found("counts", heading.name))


def _are_in_proportion(counts: Sequence[Observation], fractions: Sequence[Observation]) -> bool:
    total = sum((value.amount or Decimal(0) for value in counts if not value.is_total), Decimal(0))
    return len(counts) == len(fractions) and all(
        abs((count.amount or 0) - (fraction.amount or 0) * total) <= total * _ROUNDING
        for count, fraction in zip(counts, fractions, strict=True)
    )


def could_be_a_share(value: Observation) -> bool:
    return value.amount is not None and 0 <= value.amount <= 100 and value.measure.notation == Unit()


def _only_describes(unit: str, words: LabelWords) -> bool:
    """Whether a unit only says who was counted, as "Women age 15-49" does, unlike "Births per woman"."""
    is_measure = any(words.found(name, unit) for name in ("quantities", "tallies", "scales", "units"))
    return len(unit.split()) > 2 and not is_measure and not CURRENCY_SIGN.search(unit)


def _is_a_part(value: Observation, whole: int) -> bool:
    return _is_slight(value) or (could_be_a_share(value) and amount_of(value) <= whole)


def _is_slight(value: Observation) -> bool:
    """Whether a value is "<1%", which a spreadsheet leaves as text among fractions."""
    return value.bound == "<" and value.is_percent and value.amount == 1


def _are_wholes(values: Sequence[Observation], axis: int, whole: int, title: str, words: LabelWords) -> bool:
    """Whether the values along an axis add up to the whole, and too often to be by chance."""
    runs: dict[tuple[int, str, tuple[str, ...]], list[Decimal]] = collections.defaultdict(list)
    is_measured = False
    for value in values:
        along, across = (value.row_heading, value.column_heading)[:: 1 if axis == ROWS else -1]
        # Years are not the parts of anything, and 60 and 40 under "Sales" are sales.
        if along.period:
            return False
        nouns = words.found("nouns", across.name)
        is_measured |= not value.is_percent and bool(nouns - words.of("shares") - words.of("rates"))
        if not along.is_total and not _is_slight(value):
            runs[value.line(1 - axis), along.section, along.labels[:-1]].append(value.amount or Decimal(0))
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
    """Whether most runs add up to 1, or all do together, or each lists several wholes end to end."""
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
