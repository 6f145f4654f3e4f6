"""Reads a split of any SeqIO task or mixture into plain Python values, for the built-in engine."""

import difflib
import hashlib
import logging
from collections.abc import Mapping
from typing import Any

import seqio
import tensorflow as tf

from tatagen.errors import InputError
from tatagen.inference.inputs import Tokenized
from tatagen.model.vocabulary import EOS_ID, Vocabulary
from tatagen.tables import Example, Table
from tatagen.task_data import TaskData
from tatagen.tasks import settings
from tatagen.tasks.builder import example_of
from tatagen.tasks.source import TataSource
from tatagen.tasks.stata import AnnotationSource

_log = logging.getLogger(__name__)


def read_split(
    name: str, split: str, lengths: Mapping[str, int], vocabulary: Vocabulary, macros: Mapping[str, Any]
) -> list[TaskData]:
    """The tasks that have this split, each in file order. `macros` take the place of gin's."""
    keep_off_accelerators()
    provider = _find(name)
    with settings.using({**macros, "TATAGEN_VOCAB": str(vocabulary.path)}):
        tasks = seqio.get_subtasks(provider)
        present = [task for task in tasks if split in task.splits]
        # The teacher writes training examples alone.
        lacking = (task.name for task in tasks if task not in present)
        absent = ", ".join(one for one in lacking if split == "train" or "_cell_teacher_" not in one)
        if present and absent:
            _log.warning("Left out of %s, because they have no %s examples: %s.", name, split, absent)
        for task in present:
            _check_vocabulary(task, vocabulary)
        return [
            TaskData(
                name=task.name,
                rate=1.0 if task is provider else provider.get_rate(task),
                rows=_rows(task, split, lengths),
                checksums=_checksums(task.source),
                card=task.source.card(lengths["inputs"])
                if isinstance(task.source, AnnotationSource)
                else None,
            )
            for task in present
        ]


def registered() -> dict[tuple[bool, str], Any]:
    """Every task and mixture as it is now, by whether it is a mixture and by name."""
    return {
        (registry is seqio.MixtureRegistry, name): registry.get(name)
        for registry in (seqio.TaskRegistry, seqio.MixtureRegistry)
        for name in registry.names()
    }


def is_stata_task(name: str) -> bool:
    return isinstance(getattr(_find(name), "source", None), AnnotationSource)


def tasks_with_split(name: str, split: str) -> str:
    """The name of a task, or of what is left of a mixture without the tasks that lack this split."""
    tasks = seqio.get_subtasks(_find(name))
    present = [task.name for task in tasks if split in task.splits]
    if not present:
        raise InputError(f"{name} has no examples in the split {split!r}. Set SPLIT to one that it has.")
    if len(present) == len(tasks):
        return name
    seqio.MixtureRegistry.remove(rest := f"{name}_with_{split}")
    return str(seqio.MixtureRegistry.add(rest, present, default_rate=1.0).name)


def examples_checksum(name: str, split: str, lengths: Mapping[str, int]) -> str:
    """Of what a model would be given."""
    digest = hashlib.sha256()
    for task in seqio.get_subtasks(_find(name)):
        for record in _dataset(task, split, lengths).as_numpy_iterator():
            digest.update(record.get("id", b"") + record["inputs"].tobytes())
    return digest.hexdigest()


def keep_off_accelerators() -> None:
    """TensorFlow would otherwise take all of a GPU's memory, only to read data."""
    try:
        for kind in ("GPU", "TPU"):
            tf.config.set_visible_devices([], kind)
    except RuntimeError:
        _log.warning("TensorFlow has already claimed an accelerator, so JAX may find little memory there.")


def _checksums(source: seqio.DataSource) -> dict[str, str]:
    if isinstance(source, AnnotationSource):
        return source.folder.checksums
    return source.prepared.checksums if isinstance(source, TataSource) else {}


def _find(name: str) -> seqio.Task | seqio.Mixture:
    names = sorted({*seqio.TaskRegistry.names(), *seqio.MixtureRegistry.names()})
    if name not in names:
        nearest = difflib.get_close_matches(name, names, n=4, cutoff=0)
        raise InputError(
            f"MIXTURE_OR_TASK_NAME is {name!r}, which is not registered. Nearest: {', '.join(nearest)}. "
            "For a task of your own, name its module in MIXTURE_OR_TASK_MODULE."
        )
    return seqio.get_mixture_or_task(name)


def _check_vocabulary(task: seqio.Task, vocabulary: Vocabulary) -> None:
    for name in ("inputs", "targets"):
        if name not in task.output_features:
            raise InputError(f"The task {task.name} has no {name!r} feature. Use a text-to-text task.")
        theirs = task.output_features[name].vocabulary
        # SeqIO's `extra_ids` appends sentinels to the model, so the pieces are compared and not the bytes.
        if not isinstance(theirs, seqio.SentencePieceVocabulary) or not vocabulary.begins(theirs.tokenizer):
            raise InputError(
                f"The task {task.name} has the vocabulary {theirs}, but the model's is {vocabulary}. "
                "Register the task with the model's vocabulary, or with none."
            )


def _dataset(task: seqio.Task, split: str, lengths: Mapping[str, int]) -> tf.data.Dataset:
    """Seeded, so that a random preprocessor gives a resumed run the same examples."""
    options = {"shuffle": False, "try_in_mem_cache": False, "trim_output_features": False}
    try:
        return task.get_dataset(dict(lengths), split, seed=0, **options)
    except ValueError as error:
        # SeqIO refuses a seed when the task's source function does not take one.
        if "'seed'" not in str(error):
            raise
        return task.get_dataset(dict(lengths), split, **options)


def _rows(task: seqio.Task, split: str, lengths: Mapping[str, int]) -> list[Tokenized]:
    """Another project's task may leave cutting to SeqIO, which would drop the end token and say nothing."""
    rows = []
    for index, record in enumerate(_dataset(task, split, lengths).as_numpy_iterator()):
        tokens, was_cut = {}, False
        for name, length in lengths.items():
            ids = record[name].tolist()
            tokens[name] = (*ids[: length - 1], EOS_ID) if len(ids) > length else tuple(ids)
            was_cut |= len(ids) > length or bool(record.get(f"{name}_cut"))
        example = _example(record, f"{task.name}-{index}")
        if isinstance(task.source, AnnotationSource):
            example = Example(id=record["id"].decode(), table=example.table)
            tokens["targets"] = (int(record["label"]),)
        rows.append(
            Tokenized(example=example, inputs=tokens["inputs"], targets=tokens["targets"], was_cut=was_cut)
        )
    return rows


def _example(record: Mapping[str, Any], fallback_id: str) -> Example:
    """Another project's task has no table, and its one target is its reference."""
    if "table_data" not in record:
        target = record.get("targets_pretokenized", b"").decode()
        return Example(id=fallback_id, table=Table(grid=()), references=(target,) if target else ())
    return example_of(record)
