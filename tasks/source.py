"""One language of a data folder, as a SeqIO data source."""

import abc
import logging
from collections.abc import Sequence
from typing import Any

import seqio
import tensorflow as tf
import tensorflow_datasets as tfds

from tatagen.blueprints.files import CELLS
from tatagen.blueprints.store import missing_blueprints
from tatagen.errors import InputError
from tatagen.tables import LANGUAGES, SPLIT_FILES
from tatagen.tasks.builder import tfds_split
from tatagen.tasks.preparation import PreparedData, prepare
from tatagen.tasks.settings import Settings
from tatagen.tasks.targets import TargetKind

_log = logging.getLogger(__name__)
Record = dict[str, tf.Tensor]


class HeldSource(seqio.DataSource):
    """A source that is small enough to shard and shuffle in memory."""

    @abc.abstractmethod
    def examples(self, split: str) -> tf.data.Dataset:
        """All of a split, in order."""

    @property
    def supports_arbitrary_sharding(self) -> bool:
        return True

    def list_shards(self, split: str) -> Sequence[str]:
        return [split]

    def get_dataset(
        self,
        split: str = "train",
        shuffle: bool = True,
        seed: int | None = None,
        shard_info: seqio.ShardInfo | None = None,
        **_: Any,
    ) -> tf.data.Dataset:
        examples = self.examples(split)
        if shard_info:
            examples = examples.shard(shard_info.num_shards, shard_info.index)
        return examples.shuffle(self.num_input_examples(split), seed=seed) if shuffle else examples


class TataSource(HeldSource):
    """One language's examples: one for each reference in training, and otherwise one for each table.

    `seqio.TfdsDataSource` is not used, because it fixes its folder at registration and asks Google Cloud
    Storage for every data set that it loads.
    """

    def __init__(self, language: str, kind: TargetKind | None, settings: Settings) -> None:
        super().__init__(splits=(), caching_permitted=False)
        self.language, self._kind, self._settings = language, kind, settings

    @property
    def prepared(self) -> PreparedData:
        return prepare(self._settings.data_folder, self._settings.cache_folder, self._kind)

    @property
    def splits(self) -> Sequence[str]:
        return tuple(split for split in SPLIT_FILES if self.num_input_examples(split))

    def num_input_examples(self, split: str) -> int:
        counts = self.prepared.builder.info.metadata.get(tfds_split(split, self.language))
        if counts is None:
            return 0
        if split != "train":
            return int(counts["tables"])
        kept = counts["references_sharing_a_value" if self._settings.require_shared_value else "references"]
        return int(kept + (counts["unreferenced_tables"] if self._settings.tagged else 0))

    def examples(self, split: str) -> tf.data.Dataset:
        tables = self.prepared.builder.as_dataset(
            split=self._tfds_split(split),
            read_config=tfds.ReadConfig(skip_prefetch=True, try_autocache=False),
        )
        examples = tables.flat_map(self._each_reference) if split == "train" else tables.map(_first_reference)
        counts = self.prepared.builder.info.metadata[tfds_split(split, self.language)]
        if split == "train" and (lacking := counts["references_without_blueprint"]):
            reason = "do not align with their table" if self._kind == CELLS else "have no blueprint"
            _log.warning("Left out %d %s references that %s.", lacking, LANGUAGES[self.language], reason)
        if split == "train" and (empty := counts["empty_blueprints"]):
            _log.warning(
                "%d %s references are trained with an empty blueprint.", empty, LANGUAGES[self.language]
            )
        return examples

    def _tfds_split(self, split: str) -> str:
        if not self.num_input_examples(split):
            raise InputError(
                f"{self._settings.data_folder} has no {LANGUAGES[self.language]} examples in the split "
                f"{split!r}. For this language it has: {', '.join(self.splits) or 'none'}."
            )
        if self._kind and self._kind != CELLS and split in self.prepared.lacks_blueprints:
            raise InputError(missing_blueprints(self._settings.data_folder, split, self._kind))
        return tfds_split(split, self.language)

    def _each_reference(self, table: Record) -> tf.data.Dataset:
        targets = table["targets"]
        unreferenced = tf.equal(tf.size(table["references"]), 0)
        if self._settings.require_shared_value:
            targets = tf.boolean_mask(targets, table["shares_value"])
        if self._settings.tagged:
            targets = tf.concat([targets, tf.fill([tf.cast(unreferenced, tf.int32)], "")], axis=0)
        return tf.data.Dataset.from_tensor_slices(targets).map(
            lambda target: {**table, "targets": target, "say_nothing": unreferenced}
        )


def _first_reference(table: Record) -> Record:
    return {**table, "targets": tf.concat([table["targets"], [""]], axis=0)[0], "say_nothing": False}
