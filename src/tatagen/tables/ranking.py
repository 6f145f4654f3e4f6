"""Where a value ranks among the values that it can be compared with."""

import bisect
from collections.abc import Hashable, Iterable
from decimal import Decimal

from tatagen.tables.values import COLUMNS, ROWS, Value, line_of


class Ranking:
    """A value's peers on an axis share its section and any outer header. Totals are left out."""

    def __init__(self, values: Iterable[Value]) -> None:
        self._peers: dict[Hashable, list[Decimal]] = {}
        for value in values:
            for axis in (ROWS, COLUMNS):
                if value.amount is not None and (group := _group(value, axis)):
                    self._peers.setdefault(group, []).append(value.amount)
        for amounts in self._peers.values():
            amounts.sort()

    def rank(self, value: Value, axis: int, direction: int) -> int | None:
        """How many peers in other rows (or columns) are higher (1) or lower (-1). None if it has no peer."""
        peers = self._peers.get(_group(value, axis), [])
        if value.amount is None or len(peers) < 2:
            return None
        if direction > 0:
            return len(peers) - bisect.bisect_right(peers, value.amount)
        return bisect.bisect_left(peers, value.amount)


def _group(value: Value, axis: int) -> Hashable:
    heading = value.row_heading if axis == ROWS else value.column_heading
    return (
        None if heading.is_total else (axis, line_of(value, 1 - axis), heading.section, heading.labels[:-1])
    )
