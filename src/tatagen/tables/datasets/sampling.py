"""Seeded draws of tables, in which a table's id decides its place.

So translations are drawn together, and a larger sample holds a smaller one.
"""

import hashlib
from collections.abc import Iterable, Sequence

from tatagen.language.tags import canonical_tag, is_among
from tatagen.tables.ids import table_key
from tatagen.tables.table import Example


def in_drawn_order(rows: Iterable[Example], seed: int = 0) -> list[Example]:
    return sorted(rows, key=lambda row: hashlib.sha256(f"{seed} {table_key(row.id)}".encode()).digest())


def rows_in(rows: Iterable[Example], languages: Sequence[str] | str) -> list[Example]:
    """The rows in some languages, or all if none is named. `pt` has `pt-BR`, and commas may part tags."""
    named = languages.split(",") if isinstance(languages, str) else languages
    tags = [canonical_tag(one) or one for one in map(str.strip, named) if one]
    return [row for row in rows if not tags or is_among(row.language, tags)]


def sampled(rows: Sequence[Example], count: int | None, seed: int) -> list[Example]:
    """Up to `count` tables with references in each language, in their order. None keeps every row."""
    if count is None:
        return list(rows)
    drawn: dict[str, set[str]] = {}
    for row in in_drawn_order((row for row in rows if row.references), seed):
        if len(keys := drawn.setdefault(row.language, set())) < count:
            keys.add(table_key(row.id))
    return [row for row in rows if table_key(row.id) in drawn.get(row.language, ())]
