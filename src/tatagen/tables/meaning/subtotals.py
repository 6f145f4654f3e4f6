"""Rows such as "Fruit" that sum the rows beside them, though their names do not say so."""

import collections
import itertools
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.tables.observations import Observation, Position

_MOST_COLUMNS = 6
# The chance that such sums are a coincidence, below which they are believed, or else suspected.
_SURE, _SURE_IF_ALL_ARE_SUMMED, _SUSPECT = 0.001, 0.05, 0.03


class Subtotals(NamedTuple):
    """Rows that are sums of others. If that is not sure, neither they nor the others can be ranked."""

    rows: frozenset[int] = frozenset()
    are_sure: bool = True


def find_subtotals(
    at: Mapping[Position, Observation], rows: Sequence[int], columns: Sequence[int]
) -> Subtotals:
    """The subtotals among rows that are neither times nor totals. All follow their parts, or all lead."""
    counts = (found for column in columns if (found := _counts([at.get((row, column)) for row in rows])))
    usable = list(itertools.islice(counts, _MOST_COLUMNS)) if len(rows) > 3 else []
    if not usable:
        return Subtotals()
    readings = [_after_their_parts(rows[::step], [column[::step] for column in usable]) for step in (1, -1)]
    return max(readings, key=lambda one: (bool(one.rows) and one.are_sure, len(one.rows)))


def _counts(values: Sequence[Observation | None]) -> list[int]:
    """A column in its own smallest step, as round numbers add up more easily. Empty if it has no sums."""
    amounts = [value.amount or Decimal(0) for value in values if value and not value.is_percent]
    if len(amounts) < len(values) or not any(amounts) or min(amounts) < 0:
        return []
    cents = [int(amount * 100) for amount in amounts]
    step = math.gcd(*cents)
    return [cent // step for cent in cents] if step else []


def _after_their_parts(rows: Sequence[int], columns: Sequence[Sequence[int]]) -> Subtotals:
    # For each run of rows and the row after it, the chance in each column where that row is their sum.
    sums: dict[tuple[int, int], list[float]] = collections.defaultdict(list)
    for column in columns:
        chance = len(column) / max(sum(column), len(column))
        starts: dict[int, int] = {}
        for index, (before, count) in enumerate(
            zip(itertools.accumulate([0, *column]), column, strict=False)
        ):
            start = starts.get(before - count)
            if start is not None and count > column[start] and index - start > 1:
                sums[index, start].append(chance)
            starts[before] = index
    chances: dict[int, float] = {}
    end, summed = -1, 0
    for (index, start), found in sorted(sums.items()):
        # A column of prices or averages has no sums.
        if start > end and 2 * len(found) >= len(columns):
            chances[rows[index]] = math.prod(found) * math.comb(len(columns), len(found))
            end, summed = index, summed + index - start + 1
    if len(chances) > 1 and summed == len(rows) and math.prod(chances.values()) <= _SURE_IF_ALL_ARE_SUMMED:
        return Subtotals(frozenset(chances))
    # Any row but the two at one end could have been such a sum, either way round.
    tries = 2 * (len(rows) - 2)
    likely = {row: tries * chance for row, chance in chances.items() if tries * chance <= _SUSPECT}
    return Subtotals(frozenset(likely), are_sure=math.prod(likely.values()) <= _SURE or not likely)
