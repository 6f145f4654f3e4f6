"""An experiment's examples, through SeqIO. TensorFlow is imported only for a split that is not cached."""

import dataclasses
import functools
import os
import sys
from pathlib import Path
from typing import Any

from tatagen.errors import InputError
from tatagen.experiment.caches.split_key import folder_key, split_key
from tatagen.experiment.caches.splits import cached_split
from tatagen.experiment.config import Experiment
from tatagen.experiment.gin_macros import import_module
from tatagen.files import is_remote
from tatagen.inference.inputs import report_losses
from tatagen.model.vocabulary import Vocabulary
from tatagen.tables import read_folder
from tatagen.training.task_data import TaskData

# SeqIO's registries as tatagen filled them. It stays empty if other code had SeqIO first.
_own_tasks: dict[Any, Any] = {}


def with_data_folder(experiment: Experiment) -> Experiment:
    """Settles the data folder as an absolute path, and refuses a bad one before any slow work."""
    data = experiment.data
    folder = data.tatagen_data or os.environ.get("TATAGEN_DATA")
    if folder and not is_remote(folder):
        folder = str(Path(folder).expanduser().absolute())
        if data.mixture_or_task_name.startswith("tata_"):
            cached_split(functools.partial(folder_key, folder), functools.partial(_check_folder, folder))
    return dataclasses.replace(experiment, data=dataclasses.replace(data, tatagen_data=folder))


def _check_folder(folder: str) -> list[TaskData]:
    """An empty entry in the cache records that these files parse, which for all of TaTA is slow to learn."""
    read_folder(folder)
    return []


def read_tasks(
    experiment: Experiment, split: str, vocabulary: Vocabulary, *, required: bool = True, whole: bool = True
) -> list[TaskData]:
    """Unless `whole`, a task that is too large to hold is a `Stream`, with only its first rows."""
    data = experiment.data
    if data.mixture_or_task_module:
        import_module(data.mixture_or_task_module, "MIXTURE_OR_TASK_MODULE")
    name = data.mixture_or_task_name
    read = functools.partial(_read_with_seqio, experiment, split, vocabulary, whole)
    if not data.mixture_or_task_module and _has_only_own_tasks():
        tasks = cached_split(functools.partial(split_key, experiment, split, vocabulary), read)
    else:
        tasks = read()
    rows = [row for task in tasks for row in task.rows]
    if required and not rows:
        place = f" in {data.tatagen_data}" if data.tatagen_data else ""
        raise InputError(
            f"{name} has no examples in the split {split!r}{place}. The splits are train, validation and "
            "test, and `tatagen data inspect` shows which languages a folder has in each."
        )
    report_losses(split, rows, vocabulary)
    return tasks


def _read_with_seqio(
    experiment: Experiment, split: str, vocabulary: Vocabulary, whole: bool
) -> list[TaskData]:
    is_first = "seqio" not in sys.modules
    from tatagen.tasks.reading import read_split, registered

    if is_first:
        _own_tasks.update(registered())
    data = experiment.data
    lengths = data.task_feature_lengths
    return read_split(data.mixture_or_task_name, split, lengths, vocabulary, experiment.macros, whole)


def _has_only_own_tasks() -> bool:
    """Code that has used SeqIO may have put anything under any name, and no key covers that code."""
    if "seqio" not in sys.modules:
        return True
    from tatagen.tasks.reading import registered

    return registered() == _own_tasks
