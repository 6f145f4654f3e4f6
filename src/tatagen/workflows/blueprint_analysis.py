"""Analyses the blueprints in a blueprint file, one of the paper's released files, or predictions."""

import collections
import logging
import os
from collections.abc import Sequence

from tatagen.blueprints import Blueprint, Entry, split_output
from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.metrics.blueprint_analysis import BlueprintAnalysis, Planned, analyse
from tatagen.preprocess.released import read_any_blueprints
from tatagen.tables import Table, read_examples, read_predictions
from tatagen.tables.ids import base_id

_log = logging.getLogger(__name__)
_Row = tuple[str, Table, str, str | None]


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
    rows = _from_predictions(path, tables) if tables else _from_entries(read_any_blueprints(path).entries)
    if not any(Blueprint.parse(blueprint).pairs and text and text.strip() for _, _, blueprint, text in rows):
        raise InputError(
            f"{path} has no blueprint with a text. Give a finished build, or a blueprint model's output."
        )

    golden = collections.defaultdict(list)
    for name, table, blueprint, _ in _from_entries(read_any_blueprints(gold).entries) if gold else ():
        if blueprint:
            golden[base_id(name), table].append(blueprint)
    items = [
        Planned(table=table, blueprint=blueprint, text=text, gold=golden.get((base_id(name), table), ()))
        for name, table, blueprint, text in rows
    ]
    if gold and (unmatched := sum(not item.gold for item in items)):
        if unmatched == len(items):
            raise InputError(f"{gold} has no blueprint for any table in {path}. Use the same split for both.")
        _log.warning("%d of %d blueprints have no gold one to compare with.", unmatched, len(items))
    return analyse(items, paper=paper)


def _from_entries(entries: Sequence[Entry]) -> list[_Row]:
    return [(e.id, e.table, e.blueprint.render(), e.reference) for e in entries if e.blueprint is not None]


def _from_predictions(path: PathLike, files: Sequence[PathLike]) -> list[_Row]:
    tables = {example.id: example.table for file in files for example in read_examples(file)}
    rows: list[_Row] = []
    for prediction in read_predictions(path):
        if prediction.id not in tables:
            raise InputError(f"{path}: the id {prediction.id} names no table. Give its file with --tables.")
        # A blueprint that stands in for its own text would seem to have been followed perfectly.
        text = prediction.text if split_output(prediction.text).reached_text else None
        rows.append((prediction.id, tables[prediction.id], prediction.blueprint or "", text))
    return rows
