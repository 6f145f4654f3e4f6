"""Reads and writes Orbax trees of NumPy arrays one array at a time.

Left to itself Orbax works on every array at once, and so holds the whole tree two or three times over.
"""

import contextlib
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
import orbax.checkpoint as ocp

CHUNK_BYTES = 64 * 2**20
"""A host that restores one shard of an array reads whole chunks, so they are kept small."""


class _OneAtATime(ocp.type_handlers.NumpyHandler):
    async def serialize(self, values: Sequence[Any], infos: Sequence[Any], args: Any = None) -> list[Any]:
        for value, info, arg in zip(values, infos, args, strict=True):
            for write in await super().serialize([value], [info], [arg]):
                write.result()
        return []

    async def deserialize(self, infos: Sequence[Any], args: Any = None) -> list[np.ndarray]:
        arrays = []
        for info, arg in zip(infos, args, strict=True):
            arrays += await super().deserialize([info], [arg])
        return arrays


@contextlib.contextmanager
def disk_errors() -> Iterator[None]:
    """Raises OSError for a failed write, and keeps the threads that were writing from printing it too."""

    def report_others(dropped: Any) -> None:
        if str(dropped.exc_value) != "Event loop is closed":
            report(dropped)

    for name in ("absl", "asyncio"):
        logging.getLogger(name).addFilter(_is_no_failed_write)
    report, sys.unraisablehook = sys.unraisablehook, report_others
    try:
        yield
        # After a failure the hook stays, since the writes that were under way end after their event loop.
        sys.unraisablehook = report
    except ValueError as error:  # TensorStore raises this for a full disk.
        raise OSError(str(error).partition("[")[0]) from error


def _is_no_failed_write(record: logging.LogRecord) -> bool:
    return not (record.exc_info and re.search("writing.* local file", str(record.exc_info[1])))


def write_tree(path: Path, tree: Any, item: str | None = None) -> None:
    """Makes the checkpoint `path`. With `item` the tree goes in that subfolder, as a manager puts it."""
    arrays = jax.tree.map(np.asarray, tree)
    chunked = jax.tree.map(lambda _: ocp.SaveArgs(chunk_byte_size=CHUNK_BYTES), arrays)
    handler, args = _handler(), ocp.args.PyTreeSave(arrays, save_args=chunked)
    if item:
        registry = ocp.DefaultCheckpointHandlerRegistry()
        registry.add(item, ocp.args.PyTreeSave, handler)
        handler = ocp.CompositeCheckpointHandler(handler_registry=registry)
        args = ocp.args.Composite(**{item: args})
    with disk_errors(), ocp.Checkpointer(handler) as checkpointer:
        checkpointer.save(path.absolute(), args)


def read_tree(path: Path, like: Any) -> Any:
    """The leaves that `like` has, as NumPy arrays. The rest of the checkpoint is not read."""
    as_numpy = jax.tree.map(lambda _: ocp.RestoreArgs(restore_type=np.ndarray), like)
    args = ocp.args.PyTreeRestore(like, restore_args=as_numpy, partial_restore=True)
    return _handler().restore(path.absolute(), args=args)


def describe_tree(path: Path) -> Any:
    """The stored tree, with leaves that have a `shape` and a `dtype` and no values."""
    return ocp.PyTreeCheckpointHandler().metadata(path.absolute()).tree


def _handler() -> ocp.PyTreeCheckpointHandler:
    handlers = ocp.type_handlers.create_type_handler_registry(
        (np.ndarray, _OneAtATime(deepcopy_host_arrays=False)),
        (jax.Array, ocp.type_handlers.get_type_handler(jax.Array)),  # Unused, but Orbax warns without it.
    )
    return ocp.PyTreeCheckpointHandler(use_compression=False, type_handler_registry=handlers)
