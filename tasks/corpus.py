"""A task that is too large to hold in memory, read a few files at a time."""

import dataclasses
import logging
import math
from collections.abc import Iterator, Mapping
from typing import Any

import seqio
import tensorflow as tf

from tatagen.errors import InputError
from tatagen.model.vocabulary import EOS_ID, Tokens
from tatagen.tasks import settings
from tatagen.training.task_data import TaskData

_log = logging.getLogger(__name__)

# SeqIO interleaves a part's files. More of them mix the corpus better, and are more to pass over on resuming.
_FILES_IN_A_PART = 8
_MOST_COUNTED = 1_000_000


@dataclasses.dataclass(frozen=True, kw_only=True)
class Corpus(TaskData):
    """A task that is read in parts. `rows` holds only its first examples."""

    task: seqio.Task
    split: str
    lengths: Mapping[str, int]
    macros: Mapping[str, Any]

    def num_parts(self) -> int:
        return math.ceil(len(self.task.source.list_shards(self.split)) / _FILES_IN_A_PART) or 1

    def read(self, part: int, skip: int, seed: int) -> Iterator[tuple[Tokens, Tokens]]:
        """The inputs and targets of one part, after its first `skip` examples."""
        parts, cut = self.num_parts(), Cutter(self.lengths)
        dataset = self._tokens(seed, seqio.ShardInfo(part, parts) if parts > 1 else None)
        return (cut(record) for record in dataset.skip(skip).as_numpy_iterator())

    def count(self) -> int:
        """The number of examples. Preprocessors may change it, so only a huge source's is trusted."""
        if (declared := self.task.num_input_examples(self.split) or 0) > _MOST_COUNTED:
            return int(declared)
        dataset = self._tokens(0, None)
        if dataset.cardinality() == tf.data.INFINITE_CARDINALITY:
            raise InputError(f"The task {self.name} never ends, so it has no epochs. Set FINETUNE_STEPS.")
        _log.warning("Counting the examples of %s, to size an epoch. FINETUNE_STEPS spares that.", self.name)
        # In pieces, so that Ctrl-C is heard.
        ones = dataset.map(tf.autograph.experimental.do_not_convert(lambda _: True)).batch(4096)
        return sum(map(len, ones.as_numpy_iterator()))

    def _tokens(self, seed: int, shard: seqio.ShardInfo | None) -> tf.data.Dataset:
        def tokens(record: Mapping[str, tf.Tensor]) -> dict[str, tf.Tensor]:
            return {name: record[name] for name in self.lengths}

        with settings.using(self.macros):
            dataset = task_dataset(self.task, self.split, self.lengths, seed, shard)
        return dataset.map(tf.autograph.experimental.do_not_convert(tokens))


class Cutter:
    """Gives a record's inputs and targets. Left to SeqIO, a cut would drop the end token and say nothing."""

    def __init__(self, lengths: Mapping[str, int]) -> None:
        self._lengths = lengths
        self._shared: dict[int, int] = {}  # One object for each id makes a token 8 bytes, and not 40.

    def __call__(self, record: Mapping[str, Any]) -> tuple[Tokens, Tokens]:
        return self._cut(record, "inputs"), self._cut(record, "targets")

    def loses_tokens(self, record: Mapping[str, Any]) -> bool:
        return any(len(record[name]) > n or record.get(f"{name}_cut") for name, n in self._lengths.items())

    def _cut(self, record: Mapping[str, Any], name: str) -> Tokens:
        length = self._lengths[name]
        ids = record[name][:length].tolist()
        if len(record[name]) > length:
            ids[-1] = EOS_ID
        return tuple(map(self._shared.setdefault, ids, ids))


def task_dataset(
    task: seqio.Task,
    split: str,
    lengths: Mapping[str, int],
    seed: int = 0,
    shard: seqio.ShardInfo | None = None,
) -> tf.data.Dataset:
    """A split in file order and seeded, so that a random preprocessor repeats itself on resuming."""
    options = dict.fromkeys(("shuffle", "try_in_mem_cache", "trim_output_features"), False)
    try:
        return task.get_dataset(dict(lengths), split, seed=seed, shard_info=shard, **options)
    except ValueError as error:
        # SeqIO refuses a seed when the task's source function does not take one, but preprocessors need it.
        if "'seed'" not in str(error):
            raise

    def unseeded(split: str, shuffle_files: bool, seed: int | None = None) -> tf.data.Dataset:
        return task.source.get_dataset(split, shuffle=shuffle_files)

    seeded = task.replace(source=seqio.FunctionDataSource(unseeded, [split]))
    return seeded.get_dataset(dict(lengths), split, seed=seed, shard_info=shard, **options)
