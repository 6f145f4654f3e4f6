"""Describes tables with a trained model, and scores what it wrote."""

import dataclasses
import json
import logging
from collections.abc import Mapping, Sequence
from typing import Any

from tatagen.errors import InputError
from tatagen.experiment.measuring import prepare_metrics
from tatagen.experiment.prediction import (
    PREDICTIONS_FILE,
    SCORES_FILE,
    Plans,
    open_predictor,
)
from tatagen.files import PathLike, is_remote
from tatagen.inputs_guard import sparing_inputs
from tatagen.metrics import DEFAULT_METRICS, MetricModels, Resampling
from tatagen.metrics.measuring import check_needs, needs_references
from tatagen.metrics.scores import Scores, score_with
from tatagen.storage.bucket import Place, place, write_anywhere
from tatagen.tables import Example, Prediction, format_predictions
from tatagen.tables.gathering import tables_to_describe

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Evaluation:
    """A split's tables, one prediction for each in the same order, and their scores."""

    examples: list[Example]
    predictions: list[Prediction]
    scores: Scores


def infer(
    gin_files: Sequence[PathLike] = (),
    overrides: Mapping[str, Any] | None = None,
    *,
    tables: Sequence[PathLike | Example] = (),
    plans: Plans | None = None,
    gin_search_paths: Sequence[PathLike] = (),
    **table_options: Any,
) -> list[Prediction]:
    """Gives one prediction for each table, in order, and writes them under `INFER_OUTPUT_DIR` if that is set.

    The model is `CHECKPOINT_PATH`, or else the best checkpoint in `MODEL_DIR`. A run's own settings are the
    defaults, so its folder is all that must be named.

    Args:
        gin_files: Files of macros, as for `train`.
        overrides: Macros that win over the files, such as `{"MODEL_DIR": "runs/first"}`.
        tables: Files that `read_tables` reads, or examples. By default, the split `SPLIT` of the run's task.
        plans: Predictions, or a file of them, whose `blueprint` or else `cells` the model must follow. There
            is then one prediction for each of these, and their `text` is ignored.
        gin_search_paths: Where to look for gin files, after the working folder and before the package.
        **table_options: How to read those files, as for `read_tables`.
    """
    if table_options and not tables:
        raise InputError(
            f"--{next(iter(table_options)).replace('_', '-')} says how to read --tables. Give that too."
        )
    predictor = open_predictor(gin_files, overrides, gin_search_paths)
    outputs = _outputs(predictor.experiment.folders.infer_output_dir, PREDICTIONS_FILE)
    with sparing_inputs(*_local(outputs)):
        rows = (
            predictor.tokenize(tables_to_describe(tables, table_options))
            if tables
            else predictor.read_split()
        )
        predictions = predictor.predict(rows, plans)
    _write(outputs, format_predictions(predictions))
    return predictions


def evaluate(
    gin_files: Sequence[PathLike] = (),
    overrides: Mapping[str, Any] | None = None,
    *,
    metrics: Sequence[str] = DEFAULT_METRICS,
    paper: bool = False,
    models: MetricModels | None = None,
    intervals: Resampling | None = None,
    gin_search_paths: Sequence[PathLike] = (),
) -> Evaluation:
    """Decodes the split `SPLIT` as `infer` does, and scores it as `score` does.

    The predictions and scores are also written under `EVAL_OUTPUT_DIR` if that is set.
    """
    predictor = open_predictor(gin_files, overrides, gin_search_paths)
    outputs = _outputs(predictor.experiment.folders.eval_output_dir, PREDICTIONS_FILE, SCORES_FILE)
    with sparing_inputs(*_local(outputs)):
        # Before decoding, so that long work does not end in a metric that cannot be loaded.
        loaded = prepare_metrics(metrics, paper=paper, models=models)
        rows = predictor.read_split()
    examples = [row.example for row in rows]
    check_needs(loaded, examples)
    if needs_references(loaded) and not any(example.references for example in examples):
        raise InputError(
            f"No table in the split {predictor.experiment.data.split!r} has a reference. "
            "Use `tatagen infer`, or only metrics that need none, such as check."
        )
    predictions = predictor.predict(rows)
    scores = score_with(loaded, predictions, examples, intervals)
    _write(outputs, format_predictions(predictions), json.dumps(scores.to_json(), indent=2) + "\n")
    return Evaluation(examples=examples, predictions=predictions, scores=scores)


def _outputs(folder: str | None, *names: str) -> list[Place]:
    return [] if folder is None else [place(folder) / name for name in names]


def _write(paths: Sequence[Place], *contents: str) -> None:
    for path, content in zip(paths, contents, strict=False):
        write_anywhere(path, content.encode())
        _log.info("Wrote %s.", path)


def _local(paths: Sequence[Place]) -> list[Place]:
    return [path for path in paths if not is_remote(path)]
