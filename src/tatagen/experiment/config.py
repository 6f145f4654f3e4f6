"""An experiment: gin files and overrides, checked and turned into typed settings."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from tatagen.errors import InputError, require
from tatagen.experiment.settings import load_settings
from tatagen.facts.kinds import PLAIN_RELATIONS, taught_steps
from tatagen.facts.kinds.coverage import Topic
from tatagen.files import PathLike
from tatagen.inference.decoding import UNSELECTED, Decoding
from tatagen.inference.inputs import PromptForm
from tatagen.metrics import METRICS
from tatagen.metrics.stata.splits import Selection
from tatagen.model.architecture import Architecture
from tatagen.tables.datasets.mixing import language_tags, mixed_rates
from tatagen.tables.table import InputForm
from tatagen.training.recipe import LOSS, Recipe

_LENGTHS = range(8, 8193)
_KINDS_BY_TASK = {
    "cell_(blueprint|taught|teacher)": "cells",
    "english_blueprint": "english",
    "translated_blueprint": "translated",
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Data:
    mixture_or_task_name: str
    mixture_or_task_module: str | None
    mixed_data: list | dict | str | None
    mixing_temperature: float
    data_languages: list | str | None
    input_form: InputForm | None
    task_feature_lengths: dict
    row_lengths: dict | None
    missing_references: Literal["skip", "tag"]
    require_shared_value: bool
    teacher_examples: int
    teacher_rate: float
    teacher_seed: int
    sentence_share: float
    plan_steps: list | None
    cut_between_cells: bool
    split: str
    tatagen_data: str | None
    tatagen_cache: str | None

    @property
    def row_room(self) -> dict:
        """The most tokens of inputs, and of targets, in a packed row."""
        return self.task_feature_lengths if self.row_lengths is None else self.row_lengths

    @property
    def folders(self) -> list[str]:
        """The data folder, if one is set, and then those that are mixed in."""
        return [*filter(None, [self.tatagen_data]), *mixed_rates(self.mixed_data)]

    @property
    def usual_steps(self) -> list[str]:
        """The `plan_steps` that it would have by default."""
        return self._steps(None)

    @property
    def is_stepwise(self) -> bool:
        """Whether its model was taught to word a plan a sentence at a time."""
        return self.sentence_share > 0 and self._has_teacher and Topic.relation in (self.plan_steps or ())

    @property
    def _has_teacher(self) -> bool:
        return self.teacher_rate > 0 and bool(re.search("_cell_(taught|teacher)", self.mixture_or_task_name))

    def _steps(self, asked: list | None) -> list[str]:
        return taught_steps(asked, has_teacher=self._has_teacher)

    def __post_init__(self) -> None:
        # A run stores the list, since a later release may have more kinds.
        object.__setattr__(self, "plan_steps", self._steps(self.plan_steps))
        for name, lengths in (
            ("TASK_FEATURE_LENGTHS", self.task_feature_lengths),
            ("ROW_LENGTHS", self.row_room),
        ):
            require(
                set(lengths) == {"inputs", "targets"}
                and all(type(n) is int and n in _LENGTHS for n in lengths.values()),
                *(name, lengths),
                f"like {{'inputs': 512, 'targets': 512}}, with lengths from {_LENGTHS[0]} to {_LENGTHS[-1]}",
            )
        holds_one = all(self.row_room[name] >= length for name, length in self.task_feature_lengths.items())
        require(holds_one, "ROW_LENGTHS", self.row_lengths, "at least TASK_FEATURE_LENGTHS")
        require(self.mixing_temperature >= 1, "MIXING_TEMPERATURE", self.mixing_temperature, "1 or more")
        mixed_rates(self.mixed_data)
        object.__setattr__(self, "data_languages", language_tags(self.data_languages) or None)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Weights:
    initial_checkpoint_path: str | None
    architecture: dict | None
    tatagen_vocab: str | None
    checkpoint_path: str | None

    def named_architecture(self) -> Architecture:
        if self.architecture is None:
            raise InputError(
                "Neither INITIAL_CHECKPOINT_PATH nor ARCHITECTURE is set. Use a file in gin/models/."
            )
        try:
            return Architecture(**self.architecture)
        except (TypeError, ValueError) as error:
            raise InputError(f"ARCHITECTURE is not valid: {error}. gin/models/ has examples.") from error

    def check_architecture(self, own: Architecture, name: str) -> None:
        """Refuses an ARCHITECTURE that is not that of the weights."""
        named = vars(own if self.architecture is None else self.named_architecture())
        if differing := [
            f"{key} is {value}, not {named[key]}" for key, value in vars(own).items() if value != named[key]
        ]:
            raise InputError(
                f"{name} does not have the ARCHITECTURE that is set: its {'; '.join(differing)}. "
                "Use the model's own file in gin/models/, or none."
            )


@dataclasses.dataclass(frozen=True, kw_only=True)
class Folders:
    model_dir: str | None
    infer_output_dir: str | None
    eval_output_dir: str | None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Metrics:
    """The metrics of dev texts in training, and of SeqIO's evaluator. A run does not store them."""

    eval_metrics: list | str | None
    check_model: str | None
    stata_scorer: str | None
    bertscore_model: str | None
    bertscore_layer: int | None
    factkb_model: str | None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Experiment:
    """Every setting of a run. Each field of each part is the gin macro of the same name in capitals."""

    data: Data
    weights: Weights
    folders: Folders
    recipe: Recipe
    decoding: Decoding
    stata: Selection
    metrics: Metrics

    def __post_init__(self) -> None:
        names, best = (LOSS, *METRICS), self.recipe.best_metric
        require(best in names, "BEST_METRIC", best, f"one of {', '.join(names)}")

    @property
    def macros(self) -> dict[str, Any]:
        """The settings that a run stores, by their names in gin."""
        return macros_of(self.data, self.weights, self.folders, self.recipe, self.decoding, self.stata)

    @property
    def portable_macros(self) -> dict[str, Any]:
        """The macros without MODEL_DIR, so that a moved or copied run never leads back to the original."""
        return {name: value for name, value in self.macros.items() if name != "MODEL_DIR"}

    @property
    def blueprint_kind(self) -> str:
        """What the model writes before its text: `cells`, `english`, `translated` or `none`."""
        task = self.data.mixture_or_task_name
        kinds = (
            kind
            for end, kind in _KINDS_BY_TASK.items()
            if re.search(f"_{end}(_[a-z]{{2,3}}(_[A-Z0-9]\\w*)?)?$", task)
        )
        return self.decoding.blueprint_kind or next(kinds, "none")

    @property
    def prompt_form(self) -> PromptForm | None:
        """How the input for one sentence is cut and tagged, if its model reads those."""
        data = self.data
        form = PromptForm(data.task_feature_lengths["inputs"], data.missing_references == "tag")
        return form if data.is_stepwise else None

    @property
    def selects_by_stata(self) -> bool:
        return self.decoding.for_kind(self.blueprint_kind).selects and self.decoding.selector == "stata"


def macros_of(*parts: Any) -> dict[str, Any]:
    """The fields of these parts of an experiment, by their names in gin."""
    return {name.upper(): value for part in parts for name, value in dataclasses.asdict(part).items()}


def load_experiment(
    gin_files: Sequence[PathLike] = (),
    overrides: Mapping[str, Any] | None = None,
    search_paths: Sequence[PathLike] = (),
    stored: Mapping[str, Any] | None = None,
) -> Experiment:
    # Runs stored no steps and no form while these were all that there were.
    stored = {"PLAN_STEPS": list(PLAIN_RELATIONS), "INPUT_FORM": "tata", **stored} if stored else None
    # Selection and exactness are given up only by whoever decodes, and never by what a run happened to store.
    unheeded = (*UNSELECTED.items(), ("INT8_PRODUCTS", True), ("TRIM_OUTPUT_LAYER", True))
    stored = stored and {name: value for name, value in stored.items() if (name, value) not in unheeded}
    return load_settings(Experiment, "gin/defaults.gin", gin_files, overrides, search_paths, stored)
