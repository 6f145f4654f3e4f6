"""Divides rows so that no table, in any language, is on both sides."""

import hashlib
from collections.abc import Sequence

from tatagen.errors import InputError
from tatagen.tables.ids import table_key


def fold_numbers(example_ids: Sequence[str], folds: int, *, seed: int = 0) -> list[int]:
    """A fold for each id. Tables are dealt out in a seeded order that does not depend on the rows' order."""
    keys = [table_key(name) for name in example_ids]
    tables = sorted(set(keys), key=lambda key: hashlib.sha256(f"{seed} {key}".encode()).digest())
    if len(tables) < folds:
        raise InputError(f"{folds} folds need at least {folds} tables, and there are {len(tables)}.")
    fold = {key: position % folds for position, key in enumerate(tables)}
    return [fold[key] for key in keys]
