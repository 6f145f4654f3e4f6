"""Chooses the training examples that a large model is shown."""

import functools
import hashlib
import logging
from collections.abc import Sequence

from tatagen.errors import InputError, require
from tatagen.language.tags import base_language, language_name
from tatagen.tables import Example
from tatagen.tables.datasets.rows import format_examples
from tatagen.tables.datasets.sampling import in_drawn_order
from tatagen.tables.ids import table_key
from tatagen.tables.input_forms import as_written

_log = logging.getLogger(__name__)


class Shots:
    """`count` training examples, which are the same for every table of a language."""

    def __init__(self, training: Sequence[Example], count: int) -> None:
        require(count >= 0, "--shots", count, "0 or more")
        self.count = count
        rows = (row for row in training if row.references and row.has_table) if count else ()
        self._drawn = in_drawn_order(rows)
        self._by_language: dict[str, list[Example]] = {}
        if len(self._drawn) < count:
            raise InputError(
                f"--shots is {count}, and the training split has {len(self._drawn)} tables with references. "
                "Name a data set that has enough with --data, or ask for fewer."
            )

    @functools.cached_property
    def checksum(self) -> str:
        """Of the rows that they are drawn from."""
        return hashlib.sha256(format_examples(self._drawn).encode()).hexdigest()

    def of(self, example: Example) -> list[Example]:
        """Those for one table, among which is neither that table nor a translation of it."""
        if not self.count:
            return []
        own, cells = table_key(example.id), as_written(example).rows
        shots = []
        for row in self._candidates(example.language):
            if table_key(row.id) != own and as_written(row).rows != cells:
                shots.append(row)
            if len(shots) == self.count:
                break
        return shots

    def _candidates(self, language: str) -> list[Example]:
        if language not in self._by_language:
            base = base_language(language)
            self._by_language[language] = sorted(self._drawn, key=lambda x: base_language(x.language) != base)
            if base_language(self._by_language[language][self.count - 1].language) != base:
                _log.warning(
                    "Too few training tables are in %s, so others are shown.", language_name(language)
                )
        return self._by_language[language]
