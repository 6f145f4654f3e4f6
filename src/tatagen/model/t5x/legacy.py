"""T5X's older format, which mT5 is published in: a msgpack file, and a zarr folder for each large array."""

import math
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import tensorstore
from flax import serialization, traverse_util

from tatagen.model.architecture import Params
from tatagen.model.flax_files import read_flax_file
from tatagen.model.orbax_trees import CHUNK_BYTES, disk_errors

INDEX_FILE = "checkpoint"
_VERSION = 3


def is_read_with_weights(name: str) -> bool:
    """Whether a checkpoint's file is other than the optimiser's state, whose folders are named `state.*`."""
    return not name.startswith("state.")


def open_arrays(checkpoint: Path) -> dict[str, Any]:
    """Each weight by its path: an array, or a store with a `shape` that is read when made an array."""
    stored = read_flax_file(checkpoint / INDEX_FILE)
    leaves = traverse_util.flatten_dict(
        stored["optimizer"]["target"], is_leaf=lambda _, node: "kvstore" in node, sep="/"
    )
    return {
        path: _open(checkpoint, leaf) if isinstance(leaf, dict) else leaf for path, leaf in leaves.items()
    }


def write_checkpoint(checkpoint: Path, params: Params) -> None:
    """Writes the weights with a folder for each array, so that a host reads only its own shards."""
    checkpoint.mkdir()
    specs = {}
    for path, value in traverse_util.flatten_dict(params).items():
        name = ".".join(["target", *path])
        metadata = {"shape": list(value.shape), "chunks": _chunks(value), "compressor": None}
        specs[path] = {**_zarr(name), "dtype": "float32", "metadata": metadata}
        placed = {
            **specs[path],
            **_zarr(checkpoint.absolute() / name),
            "store_data_equal_to_fill_value": True,
        }
        with disk_errors():
            tensorstore.open(placed, create=True).result().write(np.asarray(value)).result()
    optimizer = {"target": traverse_util.unflatten_dict(specs), "state": {"step": np.zeros((), np.int32)}}
    index = serialization.msgpack_serialize({"version": _VERSION, "optimizer": optimizer})
    (checkpoint / INDEX_FILE).write_bytes(index)


def _zarr(folder: Path | str) -> dict[str, Any]:
    return {"driver": "zarr", "kvstore": {"driver": "file", "path": str(folder)}}


def _open(checkpoint: Path, spec: dict[str, Any]) -> Any:
    # A spec also names the bucket or disk that it was saved to. Only the folder's own name still holds.
    name = PurePosixPath(spec["kvstore"].get("path") or spec["path"]).name
    # By default a chunk that was never copied would read as zeros.
    strict = {**_zarr(checkpoint.absolute() / name), "fill_missing_data_reads": False}
    return tensorstore.open(strict, read=True).result()


def _chunks(value: np.ndarray) -> list[int]:
    """Halves the longest axis, which is the one that T5X shards, until a chunk is small enough."""
    chunks = list(value.shape)
    while math.prod(chunks) * value.dtype.itemsize > CHUNK_BYTES:
        longest = chunks.index(max(chunks))
        chunks[longest] = math.ceil(chunks[longest] / 2)
    return chunks
