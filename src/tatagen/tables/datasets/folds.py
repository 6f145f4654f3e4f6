"""Divides rows so that no table, in any language, is on both sides."""

import functools
import hashlib
from collections.abc import Sequence

from tatagen.errors import InputError
from tatagen.tables.ids import table_key
from tatagen.tables.reading import read_values
from tatagen.tables.table import Example, Table

_VALUES = "values:"
# Unrelated tables may share fewer different values by chance.
_FEWEST_VALUES = 4


def fold_numbers(example_ids: Sequence[str], folds: int, *, seed: int = 0) -> list[int]:
    """A fold for each id. Tables are dealt out in a seeded order that does not depend on the rows' order."""
    keys = [table_key(name) for name in example_ids]
    tables = sorted(set(keys), key=lambda key: hashlib.sha256(f"{seed} {key}".encode()).digest())
    if len(tables) < folds:
        raise InputError(f"{folds} folds need at least {folds} tables, and there are {len(tables)}.")
    fold = {key: position % folds for position, key in enumerate(tables)}
    return [fold[key] for key in keys]


def table_keys(example: Example) -> set[str]:
    """What a table is known by: its id without the language and, under any id, its values."""
    return {table_key(example.id), *filter(None, [_values_key(example.table)])}


def linked_ids(examples: Sequence[Example]) -> list[str]:
    """For each example, one key that it shares with all that are the same table, by id or by values."""
    groups: dict[str, set[str]] = {}
    for keys in map(table_keys, dict.fromkeys(examples)):
        merged = keys.union(*(groups.get(key, ()) for key in keys))
        groups |= dict.fromkeys(merged, merged)
    names = {key: min(one for one in group if not one.startswith(_VALUES)) for key, group in groups.items()}
    return [names[table_key(example.id)] for example in examples]


@functools.lru_cache(maxsize=1024)
def _values_key(table: Table) -> str | None:
    amounts = sorted(value.amount.normalize() for value in read_values(table) if value.amount is not None)
    if len(set(amounts)) < _FEWEST_VALUES:
        return None
    return _VALUES + hashlib.sha256(" ".join(map(str, amounts)).encode()).hexdigest()[:12]
