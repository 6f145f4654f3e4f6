"""Analyses the blueprints in a blueprint file, one of the paper's released files, or predictions."""

import collections
import dataclasses
import logging
import os
from collections.abc import Collection, Iterable, Sequence

from tatagen.blueprints import Blueprint, split_output
from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.metrics.blueprint_analysis import BlueprintAnalysis, Planned, analyse
from tatagen.preprocess.released import read_any_blueprints
from tatagen.tables import Example, Prediction, read_examples, read_predictions
from tatagen.tables.ids import base_id, language_of

_log = logging.getLogger(__name__)


def analyse_blueprints(
    path: PathLike, *, tables: Sequence[PathLike] = (), gold: PathLike | None = None, paper: bool = True
) -> BlueprintAnalysis:
    """The paper's Tables 5 and 6, the pairs in a blueprint, and how far the table supports their answers.

    Args:
        path: A blueprint file or a released file; or, with `tables`, predictions that have blueprints.
        tables: The files in TaTA's format that the predictions were made from.
        gold: A blueprint file or a released file to compare with. All of a table's blueprints count.
        paper: Use the published metric settings. False uses those of `score`.
    """
    tables = [tables] if isinstance(tables, str | os.PathLike) else tables
    items = _from_predictions(path, tables) if tables else planned_entries(path)
    if not any(Blueprint.parse(one.blueprint).pairs and one.text and one.text.strip() for one in items):
        raise InputError(
            f"{path} has no blueprint with a text. Give a finished build, or a blueprint model's output."
        )
    items = with_gold(items, gold) if gold else items
    if gold and (unmatched := sum(not item.gold for item in items)):
        if unmatched == len(items):
            raise InputError(f"{gold} has no blueprint for any table in {path}. Use the same split for both.")
        _log.warning("%d of %d blueprints have no gold one to compare with.", unmatched, len(items))
    return analyse(items, paper=paper)


def planned_entries(path: PathLike, languages: Collection[str] | None = None) -> list[Planned]:
    """Those of a blueprint file or a released file: by default, in every language."""
    return [
        Planned(id=entry.id, table=entry.table, blueprint=entry.blueprint.render(), text=entry.reference)
        for entry in read_any_blueprints(path).entries
        if entry.blueprint is not None and (languages is None or language_of(entry.id) in languages)
    ]


def planned_outputs(outputs: Iterable[tuple[Example, Prediction]]) -> list[Planned]:
    # A blueprint that stands in for its own text would seem to have been followed perfectly.
    # The grammar's plan, where it stood in, is no QA blueprint.
    return [
        Planned(
            id=example.id,
            table=example.table,
            blueprint="" if prediction.generator == "grammar" else prediction.blueprint or "",
            text=prediction.text if split_output(prediction.text).reached_text else None,
        )
        for example, prediction in outputs
    ]


def with_gold(items: Sequence[Planned], path: PathLike) -> list[Planned]:
    golden = collections.defaultdict(list)
    for entry in planned_entries(path):
        if entry.blueprint:
            golden[base_id(entry.id), entry.table].append(entry.blueprint)
    return [dataclasses.replace(one, gold=golden.get((base_id(one.id), one.table), ())) for one in items]


def _from_predictions(path: PathLike, files: Sequence[PathLike]) -> list[Planned]:
    examples = {example.id: example for file in files for example in read_examples(file)}
    predictions = read_predictions(path)
    if unknown := next((one for one in predictions if one.id not in examples), None):
        raise InputError(f"{path}: the id {unknown.id} names no table. Give its file with --tables.")
    return planned_outputs((examples[one.id], one) for one in predictions)
