"""Counts of the different texts in a table's columns, by which their roles are told."""

import functools
from collections.abc import Sequence
from typing import Protocol

from tatagen.tables.sheets.sheet import Row


class Census(Protocol):
    """What is known of all a table's rows, however many there are."""

    size: int

    def count(self, *columns: int) -> int:
        """How many different combinations of texts these columns have."""

    def distinct(self, *columns: int) -> list[tuple[str, ...]]:
        """Those combinations, in the order in which they first come."""


class RowCensus:
    """The census of a sheet's rows."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.size = len(rows)
        self._texts = functools.cache(lambda column: [row.label(column) for row in rows])
        self.distinct = functools.cache(self._distinct)

    def count(self, *columns: int) -> int:
        return len(self.distinct(*columns))

    def _distinct(self, *columns: int) -> list[tuple[str, ...]]:
        return list(dict.fromkeys(zip(*map(self._texts, columns), strict=True)))
