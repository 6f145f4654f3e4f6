"""The tables that a caller names, in any of the forms that a model takes."""

import os
from collections.abc import Mapping
from typing import Any

from tatagen.errors import InputError
from tatagen.tables.table import Example
from tatagen.tables.user_tables import read_examples


def tables_to_describe(tables: Any, options: Mapping[str, Any]) -> list[Example]:
    """The examples of a file, an example or a list of those, or of one table's rows. No id may repeat."""
    kinds = str | os.PathLike | Example
    is_many = isinstance(tables, list | tuple) and all(isinstance(one, kinds) for one in tables)
    examples: dict[str, Example] = {}
    for entry in tables if is_many else [tables]:
        for example in [entry] if isinstance(entry, Example) else read_examples(entry, **options):
            if example.id in examples:
                raise InputError(
                    f"The id {example.id} is given twice. Rename one, or describe the files separately."
                )
            examples[example.id] = example
    return list(examples.values())
