"""An experiment's examples, through SeqIO. TensorFlow is imported only when they are asked for."""

import dataclasses
import os
from pathlib import Path
from typing import TYPE_CHECKING

from tatagen.errors import InputError
from tatagen.files import is_remote
from tatagen.inference.inputs import report_losses
from tatagen.model.vocabulary import Vocabulary
from tatagen.tables import read_folder
from tatagen.workflows.experiment import Experiment
from tatagen.workflows.gin_macros import import_module

if TYPE_CHECKING:
    from tatagen.tasks.reading import TaskData


def with_data_folder(experiment: Experiment) -> Experiment:
    """Settles the data folder as an absolute path, and refuses a bad one before any slow work."""
    data = experiment.data
    folder = data.tatagen_data or os.environ.get("TATAGEN_DATA")
    if folder and not is_remote(folder):
        folder = str(Path(folder).expanduser().absolute())
        if data.mixture_or_task_name.startswith("tata_"):
            read_folder(folder)
    return dataclasses.replace(experiment, data=dataclasses.replace(data, tatagen_data=folder))


def read_tasks(
    experiment: Experiment, split: str, vocabulary: Vocabulary, *, required: bool = True
) -> "list[TaskData]":
    from tatagen.tasks.reading import read_split

    data = experiment.data
    if data.mixture_or_task_module:
        import_module(data.mixture_or_task_module, "MIXTURE_OR_TASK_MODULE")
    name = data.mixture_or_task_name
    tasks = read_split(name, split, data.task_feature_lengths, vocabulary, experiment.macros)
    rows = [row for task in tasks for row in task.rows]
    if required and not rows:
        place = f" in {data.tatagen_data}" if data.tatagen_data else ""
        raise InputError(
            f"{name} has no examples in the split {split!r}{place}. The splits are train, validation and "
            "test, and `tatagen data inspect` shows which languages a folder has in each."
        )
    report_losses(split, rows, vocabulary)
    return tasks
