"""Numbers that a writer worked out from two cells."""

import itertools
from collections.abc import Iterable

from tatagen.tables.headings import Position
from tatagen.tables.numbers import Number
from tatagen.tables.support import rounds_to
from tatagen.tables.values import Value

# With many more, some pair would explain any number.
_MOST_OPERANDS = 6


def derivation(number: Number, values: Iterable[Value]) -> tuple[Position, ...]:
    """Two cells of one row or column whose difference, sum or ratio is the number, or else nothing.

    A percentage is a ratio only as a count's share of its total.
    """
    unique = list({(value.row, value.column): value for value in values}.items())[:_MOST_OPERANDS]
    for (here, first), (there, second) in itertools.combinations(unique, 2):
        if not (first.amount and second.amount and (here[0] == there[0] or here[1] == there[1])):
            continue
        low, high = sorted((first.amount, second.amount))
        results = [high - low]
        if first.year == second.year and not (first.is_total or second.is_total):
            results.append(high + low)
        if not number.is_percent:
            results.append(high / low)
        elif first.is_total != second.is_total and not first.is_percent:
            results.append(100 * low / high)
        if any(rounds_to(result, number) for result in results):
            return here, there
    return ()
