"""Finds the table of each prediction, where ids may repeat and need not cover the tables."""

import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.metrics.scored_tables import Predictions, Tables, named_predictions
from tatagen.storage.text_files import source_name
from tatagen.tables import MAX_TEXT_CHARACTERS, Example
from tatagen.tables.user_tables import read_tables

_IDS_LISTED = 3


def join_to_tables(
    predictions: Predictions, tables: Tables, options: Mapping[str, Any] | None = None
) -> tuple[list[str], list[Example]]:
    """Each prediction's text and example, in order. `options` are those of `read_tables`."""
    entries = [tables] if isinstance(tables, str | os.PathLike) else tables
    paths = [os.fspath(path) for path in (predictions, *entries) if isinstance(path, str | os.PathLike)]
    if paths.count("-") > 1:
        raise InputError("Standard input (-) is named twice, but can be read only once. Use a file for one.")
    source, predictions = named_predictions(predictions)
    examples = _examples_named({prediction.id for prediction in predictions}, entries, options or {})
    for number, prediction in enumerate(predictions, 1):
        if prediction.id not in examples:
            known = ", ".join([*examples][:_IDS_LISTED]) + (", ..." if len(examples) > _IDS_LISTED else "")
            raise InputError(
                f"{source}, prediction {number}: id is {prediction.id}, which names no table. "
                f"Use one of the tables' ids ({known}), and give every file of tables "
                "that the predictions were made from."
            )
        if len(prediction.text) > MAX_TEXT_CHARACTERS:
            raise InputError(
                f"{source}, prediction {number}: text has {len(prediction.text):,} characters, "
                f"over the limit of {MAX_TEXT_CHARACTERS:,}. Shorten it."
            )
    return [row.text for row in predictions], [examples[row.id] for row in predictions]


def _examples_named(
    ids: Collection[str], entries: Sequence[PathLike | Example], options: Mapping[str, Any]
) -> dict[str, Example]:
    """Only the tables asked about must be unambiguous, and their references may differ."""
    examples: dict[str, Example] = {}
    for entry in entries:
        for example in [entry] if isinstance(entry, Example) else read_tables(entry, **options):
            first = examples.setdefault(example.id, example)
            if example.id in ids and first.table != example.table:
                source = "The list of tables" if isinstance(entry, Example) else source_name(entry)
                raise InputError(
                    f"{source}: the id {example.id} already names a different table. "
                    "Rename one of them, or check them separately."
                )
    return examples
