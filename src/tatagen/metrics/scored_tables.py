"""Decides which tables are scored, and finds each system's one text for each, by id."""

import collections
import dataclasses
import logging
import os
from collections.abc import Collection, Sequence

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.storage.text_files import source_name
from tatagen.tables import Example, Prediction, read_examples, read_predictions

Predictions = PathLike | Sequence[Prediction]
Tables = PathLike | Sequence[PathLike] | Sequence[Example]

_log = logging.getLogger(__name__)
_IDS_SHOWN = 5


@dataclasses.dataclass(frozen=True, kw_only=True)
class Joined:
    """The tables to score, and for each system its text for each of them."""

    examples: list[Example]
    texts: list[list[str]]
    without_references: int
    languages_left_out: tuple[str, ...]


def join(systems: Sequence[Predictions], tables: Tables, *, needs_references: bool) -> Joined:
    """Keeps the languages that every system wrote in, and refuses a system that skips a table in them."""
    read = [(source, _texts_by_id(rows, source)) for source, rows in map(named_predictions, systems)]
    examples = _examples_by_id(tables, {name for _, texts in read for name in texts})
    for source, texts in read:
        if unknown := [name for name in texts if name not in examples]:
            raise InputError(
                f"{source} has ids that name no table: {_some(unknown)}. "
                "Check the ids, and give every file of tables that the predictions were made from."
            )

    sources = " and ".join(source for source, _ in read)
    languages = set.intersection(*({examples[name].language for name in texts} for _, texts in read))
    if not languages:
        raise InputError(f"{sources} have no language in common. Give predictions for the same tables.")
    wanted = [example for example in examples.values() if example.language in languages]
    scored = [example for example in wanted if example.references or not needs_references]
    for source, texts in read:
        if missing := [example.id for example in scored if example.id not in texts]:
            raise InputError(
                f"{source} is missing {len(missing)} of the {len(scored)} tables in its languages: "
                f"{_some(missing)}. "
                'Add a prediction for each, with the text "" where the system had nothing to say.'
            )
    if not scored:
        raise InputError(
            f"{sources}: none of its tables has a reference. "
            "Use tables with table_text, or only metrics that need none, such as check."
        )

    left_out = sorted({example.language for example in examples.values()} - languages)
    if left_out:
        where = " in one file or both" if len(read) > 1 else ""
        _log.info("Left out the languages that have no predictions%s: %s.", where, ", ".join(left_out))
    if len(scored) < len(wanted):
        _log.info(
            "Left out %d of %d tables, which have no reference.", len(wanted) - len(scored), len(wanted)
        )
    return Joined(
        examples=scored,
        texts=[[texts[example.id] for example in scored] for _, texts in read],
        without_references=len(wanted) - len(scored),
        languages_left_out=tuple(left_out),
    )


def named_predictions(predictions: Predictions) -> tuple[str, Sequence[Prediction]]:
    """What messages call these predictions, and the predictions themselves."""
    if isinstance(predictions, str | os.PathLike):
        return source_name(predictions), read_predictions(predictions)
    return "The list of predictions", predictions


def _texts_by_id(predictions: Sequence[Prediction], source: str) -> dict[str, str]:
    if not predictions:
        raise InputError(f"{source} is empty, so there is nothing to score.")
    counts = collections.Counter(prediction.id for prediction in predictions)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise InputError(
            f"{source} repeats ids: {_some(repeated)}. Keep one prediction for each table. "
            f"Where a file of tables itself repeats an id, its second table is {repeated[0]}#2."
        )
    return {prediction.id: prediction.text for prediction in predictions}


def _examples_by_id(tables: Tables, predicted: Collection[str]) -> dict[str, Example]:
    examples: dict[str, Example] = {}
    for entry in [tables] if isinstance(tables, str | os.PathLike) else tables:
        if isinstance(entry, Example):
            source, rows = "The list of tables", [entry]
        else:
            source = source_name(entry)
            rows = _without_unpredicted_twins(read_examples(entry), predicted, source)
        for example in rows:
            if examples.setdefault(example.id, example) != example:
                raise InputError(
                    f"{source}: the id {example.id} already names a different table. "
                    "Rename one of them, or score them separately."
                )
    return examples


def _without_unpredicted_twins(rows: list[Example], predicted: Collection[str], source: str) -> list[Example]:
    """Half of TaTA's Russian file is English twins, which a system tested on English is not asked for."""
    english = [row for row in rows if row.language == "en"]
    if {row.language for row in rows} != {"en", "ru"} or any(row.id in predicted for row in english):
        return rows
    _log.info("Left out the English twins in %s, which have no predictions.", source)
    return [row for row in rows if row.language == "ru"]


def _some(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _IDS_SHOWN} more" if len(ids) > _IDS_SHOWN else ""
    return ", ".join(ids[:_IDS_SHOWN]) + more
