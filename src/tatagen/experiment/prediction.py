"""Opens a trained model under the settings of its run, and has it write about tables."""

import dataclasses
import functools
import logging
import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import jax

from tatagen.blueprints import Blueprint
from tatagen.errors import InputError
from tatagen.experiment.config import Experiment, load_experiment
from tatagen.experiment.engines import note_for_builtin_decoding
from tatagen.experiment.models import check_models, check_vocabulary, find_run, load_model, stored_macros
from tatagen.experiment.splits import one_for_each_table, read_tasks, with_data_folder
from tatagen.experiment.stata import RELEASED_STATA, find_card, load_stata
from tatagen.files import PathLike, is_remote
from tatagen.grammar.table.plans import Plan
from tatagen.inference.inputs import Tokenized, report_losses, tokenize
from tatagen.inference.sizing import OneShape
from tatagen.inputs_guard import openings_of_outputs
from tatagen.model.pretrained import Model
from tatagen.storage.text_files import source_name
from tatagen.tables import Example, Prediction
from tatagen.tables.observations import Position
from tatagen.tables.predictions import read_plans
from tatagen.writing.writer import TextRequest, Writer, given_plan

_log = logging.getLogger(__name__)
PREDICTIONS_FILE, SCORES_FILE = "predictions.jsonl", "scores.json"
Plans = PathLike | Sequence[Prediction]


@dataclasses.dataclass(frozen=True)
class Predictor:
    """A model that writes text, and the settings that it writes with. Its weights are read on first use."""

    experiment: Experiment
    source: PathLike
    in_one_shape: bool = False
    """Whether every call is to use the same compiled code, at some cost in speed."""

    @functools.cached_property
    def model(self) -> Model:
        decoding, weights = self.experiment.decoding, self.experiment.weights
        if self.experiment.selects_by_stata:
            check_models([decoding.selector_path or RELEASED_STATA])
        model = load_model(self.source, weights.tatagen_vocab)
        check_vocabulary(weights, model.vocabulary)
        if not decoding.trim_output_layer:
            return model
        run = find_run(self.source)
        if (rows := run.trained_rows() if run else None) is None:
            _log.warning("TRIM_OUTPUT_LAYER does nothing: %s has no trained_rows.json.", self.source)
        return dataclasses.replace(model, trained_rows=rows)

    @functools.cached_property
    def writer(self) -> Writer:
        experiment, model = self.experiment, self.model
        if self.in_one_shape:
            model = dataclasses.replace(model, params=jax.device_put(model.params))
        stata = load_stata(experiment.decoding.selector_path) if experiment.selects_by_stata else None
        return Writer(
            model,
            experiment.decoding,
            experiment.blueprint_kind,
            experiment.recipe.dtype,
            stata,
            experiment.data.plan_steps,
            OneShape(experiment.data.task_feature_lengths["inputs"]) if self.in_one_shape else None,
            experiment.prompt_form,
        )

    def read_split(self) -> list[Tokenized]:
        """A row for each table in the split `SPLIT` of the experiment's task."""
        experiment = with_data_folder(self.experiment)
        data = experiment.data
        if not data.mixture_or_task_name.startswith("tata_"):
            _check_earlier_outputs()
        vocabulary = self.model.vocabulary
        _log.info("Reading %s from %s.", data.mixture_or_task_name, data.tatagen_data or "its source")
        return one_for_each_table(
            [row for task in read_tasks(experiment, data.split, vocabulary) for row in task.rows]
        )

    def tokenize(self, examples: Sequence[Example]) -> list[Tokenized]:
        """A row for each of these tables, cut and tagged as the model's training inputs were."""
        rows = list(map(self._tokenize, examples))
        report_losses("tables", rows, self.model.vocabulary)
        return rows

    def request(self, row: Tokenized, plan: Plan | Blueprint | None = None) -> TextRequest:
        """What to ask for one text. A table that was too long is cut again, to what its plan needs."""
        if row.was_cut and isinstance(plan, Plan):
            row = self._tokenize(row.example, plan.cells)
        return TextRequest(row, plan)

    def predict(self, rows: Sequence[Tokenized], plans: Plans | None = None) -> list[Prediction]:
        """A prediction for each row or, if plans are given, for each of those."""
        return self.writer.write([self.request(*one) for one in _requests(rows, plans, self.experiment)])

    def _tokenize(self, example: Example, planned: Collection[Position] = ()) -> Tokenized:
        data = self.experiment.data
        return tokenize(
            example,
            self.model.vocabulary,
            data.task_feature_lengths["inputs"],
            between_cells=data.cut_between_cells,
            tagged=data.missing_references == "tag",
            form=data.input_form or example.input_form,
            planned=planned,
        )


def open_predictor(
    gin_files: Sequence[PathLike] = (),
    overrides: Mapping[str, Any] | None = None,
    search_paths: Sequence[PathLike] = (),
    *,
    in_one_shape: bool = False,
) -> Predictor:
    """The model that `CHECKPOINT_PATH` or else `MODEL_DIR` names, with its run's settings as the defaults."""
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
    places = ("MIXED_DATA", "TATAGEN_VOCAB", "TATAGEN_CACHE", "INFER_OUTPUT_DIR", "EVAL_OUTPUT_DIR")
    stored = {name: value for name, value in stored_macros(source).items() if name not in places}
    data = stored.get("TATAGEN_DATA")
    if os.environ.get("TATAGEN_DATA") or (data and not is_remote(data) and not Path(data).is_dir()):
        stored.pop("TATAGEN_DATA", None)
    experiment = load_experiment(gin_files, overrides, search_paths, stored)
    if experiment.data.mixture_or_task_name != stored.get("MIXTURE_OR_TASK_NAME") and stored.pop(
        "DATA_LANGUAGES", None
    ):
        experiment = load_experiment(gin_files, overrides, search_paths, stored)  # Another task has its own.
    return Predictor(experiment, source, in_one_shape)


def _check_earlier_outputs() -> None:
    """Refuses to replace a file that is not a model's output, which a user's task may be reading."""
    for path, line in openings_of_outputs().items():
        if line and path.name != SCORES_FILE and not re.match(rb'\{"id": .*"generator": "\w+"\}$', line):
            raise InputError(
                f"{path} holds no predictions, and may be an input of the task. Choose another output path."
            )


def _requests(rows: Sequence[Tokenized], plans: Plans | None, experiment: Experiment) -> list[TextRequest]:
    if plans is None:
        return [TextRequest(row) for row in rows]
    if isinstance(plans, str | os.PathLike):
        source, asked = source_name(plans), read_plans(plans)
    else:
        source, asked = "The list of plans", list(plans)
    by_id, requests = {row.example.id: row for row in rows}, []
    for one in asked:
        if one.id not in by_id:
            raise InputError(f"{source}: the id {one.id} names no table. Check it, and --tables or --split.")
        try:
            plan = given_plan(
                experiment.blueprint_kind,
                by_id[one.id].example,
                one.blueprint or None,
                one.cells or None,
                experiment.data.plan_steps,
            )
        except InputError as error:
            raise InputError(f"{source}, {error}") from None
        if isinstance(plan, Plan) and one.cells and set(one.cells) != set(plan.cells):
            _log.warning("%s: the blueprint and the cells differ, and the blueprint is followed.", one.id)
        requests.append(TextRequest(by_id[one.id], plan))
    return requests
