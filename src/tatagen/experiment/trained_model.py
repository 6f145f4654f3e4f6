"""Opens a trained model to write with, under the settings of its run."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tatagen.errors import InputError
from tatagen.experiment.config import Experiment, load_experiment
from tatagen.experiment.engines import note_for_builtin_decoding
from tatagen.experiment.models import check_vocabulary, load_model, stored_macros
from tatagen.experiment.needed_models import check_models
from tatagen.experiment.stata_folder import RELEASED_STATA, find_card
from tatagen.files import PathLike, is_remote
from tatagen.inference.inputs import Tokenized, report_losses, tokenize
from tatagen.model.pretrained import Model
from tatagen.tables import Example


def load_settings_of_run(
    gin_files: Sequence[PathLike], overrides: Mapping[str, Any] | None, search_paths: Sequence[PathLike]
) -> tuple[Experiment, PathLike]:
    given = load_experiment(gin_files, overrides, search_paths)
    note_for_builtin_decoding(given)
    folder = given.folders.model_dir
    # MODEL_DIR is always a folder, so as a Path it is never taken for a hub name.
    source = given.weights.checkpoint_path or (Path(folder) if folder and not is_remote(folder) else folder)
    if not source:
        raise InputError("No model is named. Give a run folder, or set MODEL_DIR or CHECKPOINT_PATH.")
    if find_card(source):
        raise InputError(
            f"{source} is a StATA model, which writes no text. Use `tatagen stata score` or `eval`."
        )
    # The run may have moved, so of its places only the data folder is kept, if that still serves.
    places = ("TATAGEN_VOCAB", "TATAGEN_CACHE", "INFER_OUTPUT_DIR", "EVAL_OUTPUT_DIR")
    stored = {name: value for name, value in stored_macros(source).items() if name not in places}
    data = stored.get("TATAGEN_DATA")
    if os.environ.get("TATAGEN_DATA") or (data and not is_remote(data) and not Path(data).is_dir()):
        stored.pop("TATAGEN_DATA", None)
    return load_experiment(gin_files, overrides, search_paths, stored), source


def open_model(experiment: Experiment, source: PathLike) -> Model:
    if experiment.decoding.selects and experiment.decoding.selector == "stata":
        check_models([experiment.decoding.selector_path or RELEASED_STATA])
    model = load_model(source, experiment.weights.tatagen_vocab)
    check_vocabulary(experiment.weights, model.vocabulary)
    return model


def tokenize_tables(examples: Sequence[Example], model: Model, experiment: Experiment) -> list[Tokenized]:
    data = experiment.data
    options = {"between_cells": data.cut_between_cells, "tagged": data.missing_references == "tag"}
    rows = [
        tokenize(row, model.vocabulary, data.task_feature_lengths["inputs"], **options) for row in examples
    ]
    report_losses("tables", rows, model.vocabulary)
    return rows
