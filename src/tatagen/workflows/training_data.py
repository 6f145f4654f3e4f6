"""An experiment's training and dev examples, as both engines take them."""

import dataclasses
import hashlib
import json
import logging
from collections.abc import Iterable

from tatagen.errors import InputError
from tatagen.inference.inputs import Tokenized
from tatagen.metrics.stata.card import Card
from tatagen.model.vocabulary import EOS_ID, Vocabulary
from tatagen.training.packing import Group, group_by_input
from tatagen.training.schedule import Source
from tatagen.workflows.experiment import Experiment
from tatagen.workflows.splits import read_tasks

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Examples:
    training: list[Source]
    dev: list[Group]
    files_sha256: dict[str, str]
    card: Card | None
    """Set if the targets are StATA's labels."""

    @property
    def sha256(self) -> str:
        training = [(source.rate, [vars(group) for group in source.groups]) for source in self.training]
        return hashlib.sha256(
            json.dumps([training, [vars(group) for group in self.dev]]).encode()
        ).hexdigest()


def read_training_examples(experiment: Experiment, vocabulary: Vocabulary) -> Examples:
    def groups(rows: Iterable[Tokenized]) -> list[Group]:
        return group_by_input((row.inputs, row.targets) for row in rows)

    training = read_tasks(experiment, "train", vocabulary)
    if not any(task.rate > 0 and task.rows for task in training):
        raise InputError(f"Every task of {experiment.data.mixture_or_task_name} has a rate of 0. Raise one.")
    if len(training) > 1 and any(task.card for task in training):
        raise InputError(
            "A StATA task has a loss of its own, so it cannot be mixed with others. Name it alone."
        )
    dev_tasks = read_tasks(experiment, "validation", vocabulary, required=False)
    trained = {task.name for task in training if task.rate > 0}
    if untrained := [task.name for task in dev_tasks if task.name not in trained]:
        _log.warning("Left out of the dev loss, because they are not trained on: %s.", ", ".join(untrained))
    # An end token alone is the target of a table that has no reference.
    dev = groups(
        row
        for task in dev_tasks
        for row in task.rows
        if task.name in trained and (task.card or row.targets != (EOS_ID,))
    )
    if not dev:
        _log.warning("There are no dev references, so the latest checkpoint stands in for the best.")
    checksums = {name: value for task in training for name, value in task.checksums.items()}
    sources = [Source(groups(task.rows), task.rate) for task in training]
    return Examples(sources, dev, checksums, training[0].card)
