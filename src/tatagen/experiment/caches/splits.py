"""Keeps what is read from a data folder between runs, so that a repeated command needs no TensorFlow."""

import contextlib
import functools
import gzip
import hashlib
import logging
import logging.handlers
import os
import pickle
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import tatagen
from tatagen.blueprints.store import SPLITS, stored_path
from tatagen.errors import InputError, TatagenError
from tatagen.experiment.caches.folders import private_folder, prune
from tatagen.experiment.config import Data
from tatagen.experiment.gin_macros import config_root
from tatagen.files import cache_folder, is_remote, local_path, write_atomically
from tatagen.storage.limits import MAX_FILE_BYTES
from tatagen.tables.datasets.annotations import annotations_in
from tatagen.tables.datasets.folder import open_data_set

_T = TypeVar("_T")
_MAX_BYTES = 2**28
# Unpickled, each token takes five times its usual memory.
_MOST_DATA_BYTES = 2**26


def cached(read: Callable[[], _T], data: Data, arguments: object) -> _T:
    """What `read` returns, with the warnings that it logs, from the cache if its inputs are unchanged.

    Args:
        read: Depends only on the installed code, the data folder, its stored blueprints and `arguments`.
        data: Names the data folder, and the cache folder that holds its blueprints.
        arguments: Plain values, which are compared by their `repr`.
    """
    is_on = os.environ.get("TATAGEN_SPLIT_CACHE", "").lower() not in ("0", "false", "no", "off")
    if not (is_on and (key := _key(data, arguments)) and (folder := private_folder("splits"))):
        return read()
    path = folder / f"{key}.pickle.gz"
    with contextlib.suppress(OSError, EOFError, zlib.error):  # There is no entry, or gzip finds it damaged.
        found: _T
        found, warnings = pickle.loads(gzip.decompress(path.read_bytes()))
        for name, level, message in warnings:
            logging.getLogger(name).log(level, "%s", message)
        return found

    with _noting_warnings() as records:
        found = read()
    # A file that changed meanwhile may have been read either way. A silenced logger makes no records to keep.
    if key == _key(data, arguments) and logging.getLogger("tatagen.tasks").isEnabledFor(logging.WARNING):
        warnings = [(record.name, record.levelno, record.getMessage()) for record in records]
        with contextlib.suppress(TatagenError):
            write_atomically(path, gzip.compress(pickle.dumps((found, warnings)), compresslevel=1))
        prune(folder, _MAX_BYTES)
    return found


def _key(data: Data, arguments: object) -> str | None:
    """A checksum of the code, the files and the arguments, or None if they cannot be checked quickly."""
    cache = data.tatagen_cache or cache_folder()
    if not data.tatagen_data or any(map(is_remote, (cache, *data.folders))) or not _installed_code():
        return None
    files: dict[Any, Any] = {}
    try:
        for folder in data.folders:
            if (opened := open_data_set(folder)).size > _MOST_DATA_BYTES:
                return None
            files |= {folder: opened.checksums} | _checksums(
                filter(Path.exists, [Path(str(annotations_in(folder)))])
            )
            stored = filter(
                None, (stored_path(cache, opened.checksums, split, "english") for split in SPLITS)
            )
            files |= _checksums(path for one in stored for path in local_path(one).parent.rglob("[!.]*"))
    except (OSError, InputError):
        return None  # Reading the folder will say what is wrong.
    return hashlib.sha256(repr([_installed_code(), files, arguments]).encode()).hexdigest()


@functools.cache
def _installed_code() -> str | None:
    """tatagen's checksums and the libraries' versions, or None if a file is newer than the process."""
    roots = (Path(tatagen.__file__).parent, config_root() / "tasks")
    files = [path for root in roots for path in root.rglob("[!.]*.*") if path.suffix != ".pyc"]
    # Python may hold the code from before an edit, whose results must not be stored as the new code's.
    started = time.time() - logging.makeLogRecord({}).relativeCreated / 1000
    if any(started < path.stat().st_mtime <= time.time() for path in files):
        return None
    libraries = sorted({path.name for folder in sys.path for path in Path(folder).glob("*.*-info")})
    return repr([_checksums(files), libraries])


def _checksums(paths: Iterable[Path]) -> dict[Path, str]:
    """Each file's SHA-256, or its size if it is too large to be data. A broken link raises OSError."""
    sizes = {path: path.stat().st_size for path in sorted(paths) if path.is_file() or not path.exists()}
    return {
        path: str(size) if size > MAX_FILE_BYTES else hashlib.sha256(path.read_bytes()).hexdigest()
        for path, size in sizes.items()
    }


@contextlib.contextmanager
def _noting_warnings() -> Iterator[list[logging.LogRecord]]:
    logger, noted = logging.getLogger("tatagen"), logging.handlers.BufferingHandler(sys.maxsize)
    noted.setLevel(logging.WARNING)
    logger.addHandler(noted)
    try:
        yield noted.buffer
    finally:
        logger.removeHandler(noted)
        # Python prints the warnings of a program that has no handler, but it has just had this one.
        for record in () if logger.hasHandlers() else noted.buffer:
            logger.handle(record)
