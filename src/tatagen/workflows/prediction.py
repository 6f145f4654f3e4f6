"""Describes tables with a trained model, and scores what it wrote."""

import dataclasses
import json
import logging
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from tatagen.errors import InputError
from tatagen.experiment.config import Experiment
from tatagen.experiment.measuring import needs_references, prepare_metrics
from tatagen.experiment.splits import read_tasks, with_data_folder
from tatagen.experiment.trained_model import load_settings_of_run, open_model, tokenize_tables
from tatagen.files import PathLike, is_remote
from tatagen.grammar.table.plans import Plan
from tatagen.inference.inputs import Tokenized
from tatagen.inputs_guard import openings_of_outputs, sparing_inputs
from tatagen.metrics import DEFAULT_METRICS, MetricModels, Resampling
from tatagen.metrics.needs import check_needs
from tatagen.model.pretrained import Model
from tatagen.storage.bucket import Place, place, write_anywhere
from tatagen.storage.text_files import source_name
from tatagen.tables import Example, Prediction, format_predictions, read_examples
from tatagen.tables.ids import number_repeats
from tatagen.tables.predictions import read_plans
from tatagen.workflows.scoring import Scores, score_with
from tatagen.writing.constraints import blueprint_kind
from tatagen.writing.writer import Request, Writer, given_plan

_log = logging.getLogger(__name__)
_PREDICTIONS_FILE, _SCORES_FILE = "predictions.jsonl", "scores.json"
Plans = PathLike | Sequence[Prediction]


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
) -> list[Prediction]:
    """Gives one prediction for each table, in order, and writes them under `INFER_OUTPUT_DIR` if that is set.

    The model is `CHECKPOINT_PATH`, or else the best checkpoint in `MODEL_DIR`. A run's own settings are the
    defaults, so its folder is all that must be named.

    Args:
        gin_files: Files of macros, as for `train`.
        overrides: Macros that win over the files, such as `{"MODEL_DIR": "runs/first"}`.
        tables: Files in TaTA's format, or their rows. By default, the split `SPLIT` of the run's task.
        plans: Predictions, or a file of them, whose `blueprint` or else `cells` the model must follow. There
            is then one prediction for each of these, and their `text` is ignored.
        gin_search_paths: Where to look for gin files, after the working folder and before the package.
    """
    experiment, source = load_settings_of_run(gin_files, overrides, gin_search_paths)
    outputs = _outputs(experiment.folders.infer_output_dir, _PREDICTIONS_FILE)
    with sparing_inputs(*_local(outputs)):
        predictions = _infer(experiment, source, tables, plans)
    for path in outputs:
        write_anywhere(path, format_predictions(predictions).encode())
        _log.info("Wrote %s.", path)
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
    experiment, source = load_settings_of_run(gin_files, overrides, gin_search_paths)
    outputs = _outputs(experiment.folders.eval_output_dir, _PREDICTIONS_FILE, _SCORES_FILE)
    with sparing_inputs(*_local(outputs)):
        # Before decoding, so that long work does not end in a metric that cannot be loaded.
        loaded = prepare_metrics(metrics, paper=paper, models=models)
        model, rows = _load_split(experiment, source)
    examples = [row.example for row in rows]
    check_needs(loaded, examples)
    if needs_references(loaded) and not any(example.references for example in examples):
        raise InputError(
            f"No table in the split {experiment.data.split!r} has a reference. "
            "Use `tatagen infer`, or only metrics that need none, such as check."
        )
    predictions = Writer(model, experiment).write([Request(row) for row in rows])
    scores = score_with(loaded, predictions, examples, intervals)
    contents = (format_predictions(predictions), json.dumps(scores.to_json(), indent=2) + "\n")
    for path, content in zip(outputs, contents, strict=False):
        write_anywhere(path, content.encode())
        _log.info("Wrote %s.", path)
    return Evaluation(examples=examples, predictions=predictions, scores=scores)


def _infer(
    experiment: Experiment, source: PathLike, tables: Sequence[PathLike | Example], plans: Plans | None
) -> list[Prediction]:
    if tables:
        examples = _read_tables([tables] if isinstance(tables, str | os.PathLike) else tables)
        model = open_model(experiment, source)
        rows = tokenize_tables(examples, model, experiment)
    else:
        model, rows = _load_split(experiment, source)
    return Writer(model, experiment).write(_requests(rows, plans, experiment))


def _outputs(folder: str | None, *names: str) -> list[Place]:
    return [] if folder is None else [place(folder) / name for name in names]


def _local(paths: Sequence[Place]) -> list[Place]:
    return [path for path in paths if not is_remote(path)]


def _load_split(experiment: Experiment, source: PathLike) -> tuple[Model, list[Tokenized]]:
    experiment = with_data_folder(experiment)
    if not experiment.data.mixture_or_task_name.startswith("tata_"):
        _check_earlier_outputs()
    model = open_model(experiment, source)
    _log.info(
        "Reading %s from %s.",
        experiment.data.mixture_or_task_name,
        experiment.data.tatagen_data or "its source",
    )
    tasks = read_tasks(experiment, experiment.data.split, model.vocabulary)
    return model, _distinct([row for task in tasks for row in task.rows])


def _check_earlier_outputs() -> None:
    """TensorFlow may read any file for another project's task, so only a model's own output is replaced."""
    for path, line in openings_of_outputs().items():
        if line and path.name != _SCORES_FILE and not re.match(rb'\{"id": .*"generator": "\w+"\}$', line):
            raise InputError(
                f"{path} holds no predictions, and may be an input of the task. Choose another output path."
            )


def _distinct(rows: Sequence[Tokenized]) -> list[Tokenized]:
    """One row for each input, with all its references. An id that names several inputs gets `#2`, `#3`."""
    groups: dict[tuple[str, tuple[int, ...]], list[Tokenized]] = {}
    for row in rows:
        groups.setdefault((row.example.id, row.inputs), []).append(row)
    merged = []
    for name, group in zip(number_repeats([name for name, _ in groups]), groups.values(), strict=True):
        # A task may repeat an input for each reference, and give either that one or them all each time.
        lists = dict.fromkeys(row.example.references for row in group)
        references = tuple(text for texts in lists for text in texts)
        example = dataclasses.replace(group[0].example, id=name, references=references)
        merged.append(dataclasses.replace(group[0], example=example))
    return merged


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


def _requests(rows: Sequence[Tokenized], plans: Plans | None, experiment: Experiment) -> list[Request]:
    if plans is None:
        return [Request(row) for row in rows]
    if isinstance(plans, str | os.PathLike):
        source, asked = source_name(plans), read_plans(plans)
    else:
        source, asked = "The list of plans", list(plans)
    by_id, kind, requests = {row.example.id: row for row in rows}, blueprint_kind(experiment), []
    for one in asked:
        if one.id not in by_id:
            raise InputError(f"{source}: the id {one.id} names no table. Check it, and --tables or --split.")
        try:
            plan = given_plan(kind, by_id[one.id].example, one.blueprint or None, one.cells or None)
        except InputError as error:
            raise InputError(f"{source}, {error}") from None
        if isinstance(plan, Plan) and one.cells and set(one.cells) != set(plan.cells):
            _log.warning("%s: the blueprint and the cells differ, and the blueprint is followed.", one.id)
        requests.append(Request(by_id[one.id], plan))
    return requests
