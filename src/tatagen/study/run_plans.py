"""Works out the run behind each cell: its settings, what it learns from, and where it starts."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tatagen.errors import InputError
from tatagen.experiment.config import Experiment, load_experiment, macros_of
from tatagen.experiment.gin_macros import config_root
from tatagen.files import PathLike, is_remote, local_path, required_data_folder
from tatagen.inference.decoding import DECODING_MACROS
from tatagen.language.languages import languages as shipped_languages
from tatagen.study.data import FolderTraining, StudyData
from tatagen.study.folder import UNTRAINED
from tatagen.study.jobs import RunPlan
from tatagen.study.languages import all_languages, check_language_files, named_languages
from tatagen.study.own_task import OwnTask
from tatagen.study.setups import Setup, Study
from tatagen.tables.datasets.mixing import mixed_rates

# For each kind, its file in gin/mixtures/, the mixture that it trains on, and the one that it is tested on.
MIXTURES = {
    "vanilla": ("vanilla", "tata_vanilla", "tata_vanilla"),
    "english": ("english_blueprint", "tata_english_blueprint", "tata_english_blueprint"),
    "translated": ("translated_blueprint", "tata_translated_blueprint", "tata_translated_blueprint"),
    "cells": ("cell_blueprint", "tata_cell_taught", "tata_cell_blueprint"),
}
PLACES = (
    *("MODEL_DIR", "CHECKPOINT_PATH", "INFER_OUTPUT_DIR", "EVAL_OUTPUT_DIR", "SPLIT"),
    *("TATAGEN_DATA", "TATAGEN_CACHE"),
)
_TASK, _LANGUAGES = "MIXTURE_OR_TASK_NAME", "DATA_LANGUAGES"


class RunPlanner:
    """A study's runs and the data that they read, each data set of which is opened once."""

    def __init__(
        self, study: Study, setups: Mapping[str, Setup], data: PathLike | None, paths: Sequence[PathLike]
    ) -> None:
        self._study, self._setups, self._folder, self._paths = study, setups, data, paths
        self._opened = functools.cache(StudyData)
        self._tasks: dict[str, OwnTask] = {}
        self._experiments: dict[str, Experiment] = {}

    @property
    def data(self) -> StudyData:
        """The study's own data, which a study of a user's tasks alone need not have."""
        return self._own_data(None)

    def is_left_out(self, setup: Setup) -> bool:
        """Whether it is optional, and lacks its data folder or the set-up that it starts from."""
        is_missing = bool(setup.data) and not local_path(setup.data or "").is_dir()
        return setup.optional and (is_missing or self.lacks_start(setup))

    def lacks_start(self, setup: Setup) -> bool:
        return bool(setup.start_from) and self.is_left_out(self._setups[setup.start_from or ""])

    def own_task(self, setup: Setup, size: str) -> OwnTask | None:
        """The user's task, if the set-up's macros name one, or its files one that is not tatagen's."""
        overrides = self._study.macros | setup.macros
        return self._own_task(setup, self._files(setup, size, ()), overrides)

    def languages(self, entry: Any, task: OwnTask | None) -> tuple[str, ...]:
        """What an entry of `LANGUAGES` stands for."""
        if entry != "all":
            return named_languages(entry, "An entry of LANGUAGES", task or self.data)
        if task and not task.languages():
            raise InputError(f"{task.name} has no validation or test split to score. Give it one.")
        return task.languages() if task else self._all_languages

    def plan(
        self, setup: Setup, size: str, languages: tuple[str, ...], seed: int, variant: Mapping[str, Any]
    ) -> RunPlan:
        """The run of one cell. `languages` choose among the rows of the study's own data only."""
        swept = {macro: value for macro, value in variant.items() if macro not in DECODING_MACROS}
        overrides = self._study.macros | setup.macros | swept
        fixed = (*PLACES, "RANDOM_SEED", *["INITIAL_CHECKPOINT_PATH"] * bool(setup.start_from))
        for macro in (macro for macro in (*setup.macros, *variant) if macro in fixed):
            raise InputError(f"It sets {macro}, which the study sets. Remove it.")
        for macro in (macro for macro in self._study.macros if macro in (*PLACES, "RANDOM_SEED")):
            raise InputError(f"MACROS has {macro}, which the study sets. Remove it.")
        files = self._files(setup, size, ())
        training: FolderTraining | OwnTask | None = self._own_task(setup, files, overrides)
        if training is None:
            given = self.load(files, overrides)
            training = self._folder_training(setup, given, languages)
            files = self._files(setup, size, training.languages)
            overrides |= ({_LANGUAGES: None} if given.data.data_languages else {}) | _task_macros(training)
        overrides |= {"RANDOM_SEED": seed}
        start = None if self.lacks_start(setup) else setup.start_from
        return RunPlan(
            kind=setup.kind,
            files=files,
            overrides=overrides,
            experiment=self.load(files, overrides),
            training=training,
            start=self._start(start, size, languages, seed) if start else None,
        )

    def load(self, files: Sequence[str], overrides: Mapping[str, Any]) -> Experiment:
        if (key := repr([files, overrides])) not in self._experiments:
            self._experiments[key] = load_experiment(files, overrides, self._paths)
        return self._experiments[key]

    @functools.cached_property
    def _all_languages(self) -> tuple[str, ...]:
        trains = any(one.kind not in UNTRAINED and not one.data for one in self._setups.values())
        return all_languages(self.data, trains=trains)

    def _own_data(self, train_tables: int | None) -> StudyData:
        folder = _local(required_data_folder(self._folder))
        folds = self._study.dev_folds if self._study.train_on_dev else None
        return self._opened(folder, dev_folds=folds, train_tables=train_tables)

    def _files(self, setup: Setup, size: str, languages: tuple[str, ...]) -> tuple[str, ...]:
        stem = f"gin/mixtures/{MIXTURES[setup.kind][0]}"
        stem += "_en" * (languages == ("en",) and (config_root() / f"{stem}_en.gin").exists())
        return self._study.sizes[size], f"{stem}.gin", *self._study.files, *setup.files

    def _own_task(self, setup: Setup, files: Sequence[str], overrides: Mapping[str, Any]) -> OwnTask | None:
        experiment = self.load(files, overrides)
        data = experiment.data
        is_ours = data.mixture_or_task_name.startswith("tata_")
        if is_ours and _TASK not in overrides:
            return None
        if not (is_ours or data.mixture_or_task_module):
            raise InputError(
                f"{_TASK} is {data.mixture_or_task_name!r}, and each run is a process of its own. "
                "Name the module that registers it in MIXTURE_OR_TASK_MODULE."
            )
        folder = setup.data or self._folder
        data = dataclasses.replace(data, tatagen_data=_local(folder) if folder else None)
        if (key := repr(macros_of(data, experiment.weights))) not in self._tasks:
            self._tasks[key] = OwnTask(dataclasses.replace(experiment, data=data))
        return self._tasks[key]

    def _folder_training(self, setup: Setup, given: Experiment, languages: tuple[str, ...]) -> FolderTraining:
        most, asked = setup.train_tables, given.data.data_languages
        data = self._opened(_local(setup.data), train_tables=most) if setup.data else self._own_data(most)
        if setup.data:
            languages = named_languages(asked, _LANGUAGES, data) if asked else data.languages("train")
        elif asked:
            raise InputError("DATA_LANGUAGES is set, which the study sets. Use LANGUAGES, or `languages`.")
        mixed = tuple(map(self._opened, mixed_rates(given.data.mixed_data)))
        for one in (*mixed, *[data] * bool(setup.data)):
            if not one.languages("train"):
                raise InputError(f"{one.source} has no train file. Name a data set that has one.")
            if one is not data and local_path(one.source).resolve() == Path(data.source).resolve():
                raise InputError(f"MIXED_DATA has the data folder itself, {one.source}. Name only others.")
        check_language_files(setup.kind, languages)
        # A task of one language would leave out the other languages of the mixed data too.
        is_narrowed = len(languages) == 1 and not mixed
        return FolderTraining(
            data=data, kind=setup.kind, languages=languages, mixed=mixed, is_narrowed=is_narrowed
        )

    def _start(self, name: str, size: str, languages: tuple[str, ...], seed: int) -> RunPlan:
        """That set-up's run at the same size, with the same languages and seed or else its only ones."""
        setup = self._setups[name]
        if swept := [macro for macro in setup.sweep if macro not in DECODING_MACROS]:
            raise InputError(f"It starts from {name}, which sweeps {swept[0]}. Give that one value.")
        if size not in setup.sizes:
            raise InputError(f"It starts from {name}, which lacks the size {size}. Add that to its sizes.")
        if not (setup.data or self.own_task(setup, size)):
            groups = [self.languages(entry, None) for entry in setup.languages]
            languages = _matching(name, "languages", languages, groups)
        return self.plan(setup, size, languages, _matching(name, "seeds", seed, setup.seeds), {})


def decoding_of(macros: Mapping[str, Any]) -> dict[str, Any]:
    """Those of these macros that only decoding reads."""
    return {name: value for name, value in macros.items() if name in DECODING_MACROS}


def _matching(setup: str, field: str, wanted: Any, values: Sequence[Any]) -> Any:
    if wanted not in values and len(values) != 1:
        raise InputError(f"It starts from {setup}, whose {field} lack {wanted}. Add that, or give just one.")
    return wanted if wanted in values else values[0]


def _task_macros(training: FolderTraining) -> dict[str, Any]:
    """The macros that name tatagen's own task for these rows."""
    task, tag = MIXTURES[training.kind][1], training.languages[0]
    if not training.is_narrowed:
        return {_TASK: task}
    return {_TASK: f"{task}_{tag}"} if tag in shipped_languages() else {_TASK: task, _LANGUAGES: [tag]}


def _local(folder: PathLike) -> str:
    if is_remote(folder):
        raise InputError(f"{folder}: this data folder must be local. Copy it here first.")
    return str(local_path(folder))
