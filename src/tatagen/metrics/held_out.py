"""Keeps a learned scorer off the tables that it was trained on, or else marks its scores."""

import dataclasses
import logging
from collections.abc import Sequence

from tatagen.errors import InputError
from tatagen.tables import Example
from tatagen.tables.datasets.folds import table_keys

_log = logging.getLogger(__name__)
PUBLISHED_STATA_NOTE = "Not held out: the published StATA was trained on TaTA's dev and test tables."


@dataclasses.dataclass(frozen=True)
class Exposure:
    """What a scorer has seen.

    Attributes:
        tables: The `table_keys` of the tables that it could score only with weights trained on them.
            None if they are not known.
        is_allowed: Whether the user has asked, by name, for it to score those too.
    """

    tables: frozenset[str] | None = frozenset()
    is_allowed: bool = False

    def has_seen(self, example: Example) -> bool:
        return bool(self.tables and self.tables & table_keys(example))

    def withholds(self, example: Example) -> bool:
        return not self.is_allowed and self.has_seen(example)

    def note(self, examples: Sequence[Example]) -> str | None:
        """What must stand beside a score of these tables, if anything."""
        if self.tables is None:
            return f"{PUBLISHED_STATA_NOTE} These weights are those, or do not record their tables."
        ids = {example.id: self.has_seen(example) for example in examples}
        if not (seen := sum(ids.values())):
            return None
        if self.is_allowed:
            return f"Not held out: it was trained on {seen} of these {len(ids)} tables or their translations."
        return f"Of only {len(ids) - seen} of the {len(ids)} tables: it was trained on the other {seen}."


def check_held_out(name: str, exposure: Exposure, examples: Sequence[Example]) -> str | None:
    """Refuses tables that a scorer was trained on, or else returns any note that its scores need."""
    if seen := list(dict.fromkeys(example.id for example in examples if exposure.withholds(example))):
        raise InputError(
            f"{name} was trained on judgements of {len(seen)} of these tables or their translations, such as "
            f"{seen[0]}, so its scores there would not be held out. Leave those tables out, or train it "
            "again: `train-check` writes weights that can score any table, and StATA's default split holds "
            "out TaTA's test tables."
        )
    if note := exposure.note(examples):
        _log.warning("%s: %s", name, note)
    return note
