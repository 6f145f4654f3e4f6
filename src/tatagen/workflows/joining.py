"""Finds the table of each prediction, where ids may repeat and need not cover the tables."""

import os
from collections.abc import Collection, Sequence

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.tables import MAX_TEXT_CHARACTERS, Example, Prediction, read_examples, read_predictions
from tatagen.tables.text_files import source_name

Tables = PathLike | Sequence[PathLike] | Sequence[Example]


def join_to_tables(
    predictions: PathLike | Sequence[Prediction], tables: Tables
) -> tuple[list[str], list[Example]]:
    """Each prediction's text and example, in order."""
    if isinstance(predictions, str | os.PathLike):
        source, predictions = source_name(predictions), read_predictions(predictions)
    else:
        source = "The list of predictions"
    examples = _examples_named({prediction.id for prediction in predictions}, tables)
    for number, prediction in enumerate(predictions, 1):
        if prediction.id not in examples:
            raise InputError(
                f"{source}, prediction {number}: id is {prediction.id}, which names no table. "
                "Check the id, and give every file of tables that the predictions were made from."
            )
        if len(prediction.text) > MAX_TEXT_CHARACTERS:
            raise InputError(
                f"{source}, prediction {number}: text has {len(prediction.text):,} characters, "
                f"over the limit of {MAX_TEXT_CHARACTERS:,}. Shorten it."
            )
    return [row.text for row in predictions], [examples[row.id] for row in predictions]


def _examples_named(
    ids: Collection[str], tables: PathLike | Sequence[PathLike] | Sequence[Example]
) -> dict[str, Example]:
    """Only the tables asked about must be unambiguous, and their references may differ."""
    examples: dict[str, Example] = {}
    for entry in [tables] if isinstance(tables, str | os.PathLike) else tables:
        for example in [entry] if isinstance(entry, Example) else read_examples(entry):
            if example.id in ids and examples.setdefault(example.id, example).table != example.table:
                source = "The list of tables" if isinstance(entry, Example) else source_name(entry)
                raise InputError(
                    f"{source}: the id {example.id} already names a different table. "
                    "Rename one of them, or check them separately."
                )
    return examples
