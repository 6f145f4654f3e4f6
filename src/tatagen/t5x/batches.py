"""The built-in engine's packed batches, cut into one part for each of T5X's hosts."""

from collections.abc import Iterator, Sequence

import numpy as np
from clu.data import dataset_iterator

from tatagen.t5x.model import UPDATE_TOKENS
from tatagen.training.packing import Batch, RowShape, make_batch

HostBatch = dict[str, np.ndarray]


def host_part(batch: Batch, rows: int, shard: int = 0, shards: int = 1) -> HostBatch:
    """One host's rows of a batch, which is first filled up to `rows` so that it divides over the devices."""
    features = {name: np.pad(ids, ((0, rows - len(ids)), (0, 0))) for name, ids in batch._asdict().items()}
    features[UPDATE_TOKENS] = np.full(rows, np.count_nonzero(batch.decoder_segment_ids), np.int32)
    return {name: np.split(values, shards)[shard] for name, values in features.items()}


def empty_part(shape: RowShape, rows: int) -> HostBatch:
    return host_part(make_batch([], shape, rows), rows)


class TrainingBatches(dataset_iterator.DatasetIterator):
    """The batches that a run has left. They begin where its step says, so there is no position to save."""

    def __init__(self, batches: Iterator[HostBatch], like: HostBatch) -> None:
        self._batches, self._like = batches, like

    def __next__(self) -> HostBatch:
        # T5X looks at a batch even when the run is already finished.
        return next(self._batches, self._like)

    def reset(self) -> None:
        raise NotImplementedError("Training batches are read once.")

    @property
    def element_spec(self) -> dict[str, dataset_iterator.ArraySpec]:
        return {name: dataset_iterator.ArraySpec(ids.dtype, ids.shape) for name, ids in self._like.items()}


class DevBatches(TrainingBatches):
    """Every dev example once, each time that it is read."""

    def __init__(self, batches: Sequence[HostBatch]) -> None:
        super().__init__(iter(batches), batches[0])
        self._all = batches

    def __iter__(self) -> Iterator[HostBatch]:
        return iter(self._all)
