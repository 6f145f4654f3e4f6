"""Describes tables with a trained model, and scores what it wrote."""

import dataclasses
import json
import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tatagen.blueprints import split_output
from tatagen.errors import InputError
from tatagen.files import PathLike, check_writable, is_remote, write_atomically
from tatagen.inference.generate import generate
from tatagen.inference.inputs import Tokenized, report_losses, tokenize
from tatagen.metrics import DEFAULT_METRICS, MetricModels, Resampling
from tatagen.model.pretrained import Model
from tatagen.tables import Example, Prediction, format_predictions, read_examples
from tatagen.workflows.experiment import Experiment, load_experiment
from tatagen.workflows.measuring import check_languages, needs_references, prepare_metrics
from tatagen.workflows.models import check_vocabulary, load_model, stored_macros
from tatagen.workflows.scoring import Scores, score_with
from tatagen.workflows.splits import read_tasks, with_data_folder
from tatagen.workflows.stata_folder import find_card

_log = logging.getLogger(__name__)
_PREDICTIONS_FILE, _SCORES_FILE = "predictions.jsonl", "scores.json"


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
    gin_search_paths: Sequence[PathLike] = (),
) -> list[Prediction]:
    """Gives one prediction for each table, in order, and writes them under `INFER_OUTPUT_DIR` if that is set.

    The model is `CHECKPOINT_PATH`, or else the best checkpoint in `MODEL_DIR`. A run's own settings are the
    defaults, so its folder is all that must be named.

    Args:
        gin_files: Files of macros, as for `train`.
        overrides: Macros that win over the files, such as `{"MODEL_DIR": "runs/first"}`.
        tables: Files in TaTA's format, or their rows. By default, the split `SPLIT` of the run's task.
        gin_search_paths: Where to look for gin files, after the working folder and before the package.
    """
    experiment, source = _load(gin_files, overrides, gin_search_paths)
    folder = _output_folder(experiment.folders.infer_output_dir)
    if tables:
        examples = _read_tables([tables] if isinstance(tables, str | os.PathLike) else tables)
        model = _load_model(experiment, source)
        rows = _tokenize(examples, model, experiment)
    else:
        model, rows = _load_split(experiment, source)
    predictions = _predict(model, rows, experiment)
    if folder:
        write_atomically(folder / _PREDICTIONS_FILE, format_predictions(predictions))
        _log.info("Wrote %s.", folder / _PREDICTIONS_FILE)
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
    experiment, source = _load(gin_files, overrides, gin_search_paths)
    folder = _output_folder(experiment.folders.eval_output_dir)
    # Before decoding, so that long work does not end in a metric that cannot be loaded.
    loaded = prepare_metrics(metrics, paper=paper, models=models)
    model, rows = _load_split(experiment, source)
    examples = [row.example for row in rows]
    check_languages(loaded, examples)
    if needs_references(loaded) and not any(example.references for example in examples):
        raise InputError(
            f"No table in the split {experiment.data.split!r} has a reference. "
            "Use `tatagen infer`, or only metrics that need none, such as check."
        )
    predictions = _predict(model, rows, experiment)
    scores = score_with(loaded, predictions, examples, intervals)
    if folder:
        write_atomically(folder / _PREDICTIONS_FILE, format_predictions(predictions))
        write_atomically(folder / _SCORES_FILE, json.dumps(scores.to_json(), indent=2) + "\n")
        _log.info("Wrote %s and %s in %s.", _PREDICTIONS_FILE, _SCORES_FILE, folder)
    return Evaluation(examples=examples, predictions=predictions, scores=scores)


def _load(
    gin_files: Sequence[PathLike], overrides: Mapping[str, Any] | None, search_paths: Sequence[PathLike]
) -> tuple[Experiment, PathLike]:
    given = load_experiment(gin_files, overrides, search_paths)
    # MODEL_DIR is always a folder, so as a Path it is never taken for a hub name.
    source = given.weights.checkpoint_path or (given.folders.model_dir and Path(given.folders.model_dir))
    if not source:
        raise InputError("No model is named. Give a run folder, or set MODEL_DIR or CHECKPOINT_PATH.")
    if find_card(source):
        raise InputError(
            f"{source} is a StATA model, which writes no text. Use `tatagen stata score` or `eval`."
        )
    # The run may have moved since, so the places that it names are used only if they still serve.
    places = ("TATAGEN_VOCAB", "TATAGEN_CACHE", "INFER_OUTPUT_DIR", "EVAL_OUTPUT_DIR")
    stored = {name: value for name, value in stored_macros(source).items() if name not in places}
    data = stored.get("TATAGEN_DATA")
    if os.environ.get("TATAGEN_DATA") or (data and not is_remote(data) and not Path(data).is_dir()):
        stored.pop("TATAGEN_DATA", None)
    return load_experiment(gin_files, overrides, search_paths, stored), source


def _output_folder(name: str | None) -> Path | None:
    if name is None:
        return None
    check_writable(f"{name}/{_PREDICTIONS_FILE}")
    return Path(name).expanduser()


def _load_model(experiment: Experiment, source: PathLike) -> Model:
    model = load_model(source, experiment.weights.tatagen_vocab)
    check_vocabulary(experiment.weights, model.vocabulary)
    return model


def _load_split(experiment: Experiment, source: PathLike) -> tuple[Model, list[Tokenized]]:
    experiment = with_data_folder(experiment)
    model = _load_model(experiment, source)
    _log.info(
        "Reading %s from %s.",
        experiment.data.mixture_or_task_name,
        experiment.data.tatagen_data or "its source",
    )
    # The training split repeats a table for each of its references.
    tasks = read_tasks(experiment, experiment.data.split, model.vocabulary)
    return model, list({row.example.id: row for task in tasks for row in task.rows}.values())


def _read_tables(tables: Sequence[PathLike | Example]) -> list[Example]:
    examples = [
        row for entry in tables for row in ([entry] if isinstance(entry, Example) else read_examples(entry))
    ]
    seen: set[str] = set()
    for example in examples:
        if example.id in seen:
            raise InputError(
                f"The id {example.id} is given twice. Rename one, or describe the files separately."
            )
        seen.add(example.id)
    return examples


def _tokenize(examples: Sequence[Example], model: Model, experiment: Experiment) -> list[Tokenized]:
    data = experiment.data
    options = {"between_cells": data.cut_between_cells, "tagged": data.missing_references == "tag"}
    rows = [
        tokenize(row, model.vocabulary, data.task_feature_lengths["inputs"], **options) for row in examples
    ]
    report_losses("tables", rows, model.vocabulary)
    return rows


def _predict(model: Model, rows: Sequence[Tokenized], experiment: Experiment) -> list[Prediction]:
    outputs = generate(
        model, [row.inputs for row in rows], experiment.decoding, dtype=experiment.recipe.dtype
    )
    predictions = [output.as_prediction(row.example.id) for row, (output,) in zip(rows, outputs, strict=True)]
    if textless := sum(not split_output(output.text).reached_text for (output,) in outputs):
        _log.warning(
            "%d of %d blueprints never reached their text, and stand in for it.", textless, len(rows)
        )
    if unfinished := sum(prediction.stop == "length" for prediction in predictions):
        _log.warning(
            "%d of %d outputs stopped at MAX_NEW_TOKENS, which is %d.",
            *(unfinished, len(predictions), experiment.decoding.max_new_tokens),
        )
    return predictions
