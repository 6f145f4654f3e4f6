"""Rows such as "Fruit" that sum the rows beside them, though their names do not say so."""

import bisect
import itertools
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.tables.observations import Observation, Position, amount_of

_MOST_COLUMNS = 6
# The chance that such sums are a coincidence, below which they are believed, or else suspected.
_SURE, _SURE_IF_ALL_ARE_SUMMED, _SUSPECT = 0.001, 0.05, 0.03
# Parts that are rounded apart may miss their sum by this share of it, or by half a step each.
_ROUNDING = 0.002


class Subtotals(NamedTuple):
    """Each row that is a sum of others, with its tier. If they are not sure, no row can be ranked."""

    tiers: Mapping[int, int] = {}
    are_sure: bool = True
    is_tree: bool = False
    """Whether the row of the highest tier is the sum of all the rest."""


def find_subtotals(
    at: Mapping[Position, Observation], rows: Sequence[int], columns: Sequence[int]
) -> Subtotals:
    """The subtotals among rows that are neither times nor totals. All follow their parts, or all lead."""
    values = ([at.get((row, column)) for row in rows] for column in columns if len(rows) > 3)
    first = list(itertools.islice(filter(_can_be_summed, values), 4 * _MOST_COLUMNS))
    counts = [
        found
        for one in first
        if not any(value and value.is_percent for value in one) and (found := _steps(one))
    ]
    # Shares add up too, where it takes their subtotals out to leave a hundred.
    shares = [
        one
        for one in first
        if all(value and value.is_percent for value in one) and sum(map(_amount, one)) > 102
    ]
    usable = (counts or list(filter(None, map(_steps, shares))))[:_MOST_COLUMNS]
    if not usable:
        return Subtotals()
    readings = [
        _after_their_parts(rows[::step], [column[::step] for column in usable], is_proven=not counts)
        for step in (1, -1)
    ]
    if not counts:
        readings = [found for found in readings if all(_leaves_a_whole(found, rows, one) for one in shares)]
    return max(
        readings, key=lambda one: (bool(one.tiers) and one.are_sure, len(one.tiers)), default=Subtotals()
    )


def _leaves_a_whole(found: Subtotals, rows: Sequence[int], shares: Sequence[Observation | None]) -> bool:
    parts = (_amount(value) for row, value in zip(rows, shares, strict=True) if row not in found.tiers)
    return abs(sum(parts, Decimal(-100))) <= 1


def _amount(value: Observation | None) -> Decimal:
    return amount_of(value) if value else Decimal(0)


def _can_be_summed(values: Sequence[Observation | None]) -> bool:
    return (
        10 * sum(map(bool, values)) >= 9 * len(values)
        and any(map(_amount, values))
        and min(map(_amount, values)) >= 0
    )


def _steps(values: Sequence[Observation | None]) -> list[int]:
    """A column in its own smallest step, as round numbers add up more easily."""
    cents = [round(_amount(value) * 100) for value in values]
    step = math.gcd(*cents)
    return [cent // step for cent in cents] if step else []


def _after_their_parts(
    rows: Sequence[int], columns: Sequence[Sequence[int]], *, is_proven: bool
) -> Subtotals:
    """Takes the rows in order, and lets each sum take the place of its parts."""
    open_: list[int] = []  # The tier of each row that is in no sum yet.
    sums = [[0] for _ in columns]  # In each column, the running sum of the open rows.
    densities = [len(column) / max(sum(column), len(column)) for column in columns]
    tiers, chances = dict[int, int](), dict[int, float]()
    for index, row in enumerate(rows):
        found: dict[int, list[float]] = {}
        for column, running, density in zip(columns, sums, densities, strict=True):
            for start, miss in _starts(running, column[index]):
                found.setdefault(start, []).append(min(density * (2 * miss + 1), 1))
        # A column of prices or averages has no sums.
        start = max(found, key=lambda one: (len(found[one]), -one), default=len(open_))
        if 2 * len(found.get(start, ())) >= len(columns) and (len(open_) - start > 1 or tiers):
            chance = math.prod(found[start]) * math.comb(len(columns), len(found[start]))
            parts = open_[start:]
            # A lone part is its own sum only among other sums, and only if that is no chance.
            if len(parts) > 1 or (chance * len(rows) <= _SURE and not parts[0]):
                chances[row], tiers[row] = chance, max(parts) + 1
                open_[start:] = [tiers[row]]
                sums = [
                    [*running[: start + 1], running[start] + column[index]]
                    for column, running in zip(columns, sums, strict=True)
                ]
                continue
        open_.append(0)
        for column, running in zip(columns, sums, strict=True):
            running.append(running[-1] + column[index])
    are_all_summed = (
        len(chances) > 1 and all(open_) and math.prod(chances.values()) <= _SURE_IF_ALL_ARE_SUMMED
    )
    if is_proven or are_all_summed:
        return Subtotals(tiers, is_tree=len(open_) == 1)
    # Any row but the two at one end could have been such a sum, either way round.
    tries = 2 * (len(rows) - 2)
    likely = {row: tries * chance for row, chance in chances.items() if tries * chance <= _SUSPECT}
    return Subtotals(
        {row: tiers[row] for row in likely}, are_sure=math.prod(likely.values()) <= _SURE or not likely
    )


def _starts(running: Sequence[int], count: int) -> list[tuple[int, int]]:
    """Where the last open rows start that add up to a count, and by how much they miss it."""
    target = running[-1] - count
    near = bisect.bisect_right(running, target)
    found = [
        (at, abs(running[at] - target)) for at in (near - 1, near) if 0 <= at < len(running) - 1 and count > 0
    ]
    return [(at, miss) for at, miss in found if miss <= min((len(running) - at) // 2, count * _ROUNDING)]
