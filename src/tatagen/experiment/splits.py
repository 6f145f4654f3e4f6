"""An experiment's examples, through SeqIO. TensorFlow is imported only for a split that is not cached."""

import dataclasses
import functools
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tatagen.errors import InputError
from tatagen.experiment.caches.splits import cached
from tatagen.experiment.config import Experiment, macros_of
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
    data = dataclasses.replace(data, tatagen_data=folder)
    if folder and not is_remote(folder):
        data = dataclasses.replace(data, tatagen_data=(path := str(Path(folder).expanduser().absolute())))
        if data.mixture_or_task_name.startswith("tata_"):
            # All of TaTA is slow to parse, so the cache remembers that these files do.
            cached(lambda: bool(read_folder(path)), data, "is readable")
    return dataclasses.replace(experiment, data=data)


def read_tasks(
    experiment: Experiment, split: str, vocabulary: Vocabulary, *, required: bool = True, whole: bool = True
) -> list[TaskData]:
    """The rows of each task that has this split. Unless `whole`, a very large one is a `Stream`."""
    data = experiment.data
    if data.mixture_or_task_module:
        import_module(data.mixture_or_task_module, "MIXTURE_OR_TASK_MODULE")
    name = data.mixture_or_task_name
    # The tasks are given no other settings than these, so no other can make a cached split stale.
    macros = macros_of(data, experiment.stata) | {"SPLIT": split}
    read = functools.partial(_read_with_seqio, macros, vocabulary, whole)
    is_own = not data.mixture_or_task_module and _has_only_own_tasks()
    tasks = cached(read, data, [macros, vocabulary.checksum, vocabulary.added_tokens]) if is_own else read()
    rows = [row for task in tasks for row in task.rows]
    if required and not rows:
        place = f" in {data.tatagen_data}" if data.tatagen_data else ""
        raise InputError(
            f"{name} has no examples in the split {split!r}{place}. The splits are train, validation and "
            "test, and `tatagen data inspect` shows which languages a folder has in each."
        )
    report_losses(split, rows, vocabulary)
    return tasks


def _read_with_seqio(macros: Mapping[str, Any], vocabulary: Vocabulary, whole: bool) -> list[TaskData]:
    is_first = "seqio" not in sys.modules
    from tatagen.tasks.reading import read_split, registered

    if is_first:
        _own_tasks.update(registered())
    name, split, lengths = macros["MIXTURE_OR_TASK_NAME"], macros["SPLIT"], macros["TASK_FEATURE_LENGTHS"]
    return read_split(name, split, lengths, vocabulary, macros, whole)


def _has_only_own_tasks() -> bool:
    """Whether SeqIO's registries are as tatagen filled them. The cache cannot cover other code's tasks."""
    if "seqio" not in sys.modules:
        return True
    from tatagen.tasks.reading import registered

    return registered() == _own_tasks
