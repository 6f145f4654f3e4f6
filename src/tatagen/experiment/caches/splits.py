"""Keeps tokenised splits between runs, so that a repeated command does not wait for TensorFlow."""

import contextlib
import logging
import os
import threading
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from tatagen.experiment.caches import typed_json
from tatagen.experiment.caches.store import CacheStore, store_folder
from tatagen.training.task_data import TaskData

_log = logging.getLogger(__name__)

_FORMAT_VERSION = 1
_MAX_BYTES = 2**28
_Warning = tuple[str, int, str]


def cached_split(make_key: Callable[[], str | None], read: Callable[[], list[TaskData]]) -> list[TaskData]:
    """What `read` gave when the key was last the same, with the warnings that it logged then.

    Reading may add lines to the key, as a task does that stores its own blueprints on first use.
    """
    is_on = os.environ.get("TATAGEN_SPLIT_CACHE", "").lower() not in ("0", "false", "no", "off")
    if not (is_on and (folder := store_folder("splits")) and (key := make_key())):
        return read()
    store = CacheStore(folder, _MAX_BYTES)
    if found := _parse(store.get(f"{_FORMAT_VERSION} {key}")):
        tasks, warnings = found
        for logger, level, message in warnings:
            logging.getLogger(logger).log(level, "%s", message)
        return tasks

    with _noting_warnings() as warnings:
        tasks = read()
    # A file that changed meanwhile may have been read either way. A silenced logger makes no records to keep.
    key_now = make_key() or ""
    is_settled = set(key.splitlines()) <= set(key_now.splitlines())
    if is_settled and logging.getLogger("tatagen.tasks").isEnabledFor(logging.WARNING):
        try:
            entry = zlib.compress(typed_json.dumps((tasks, warnings)).encode(), level=1)
            store.put(f"{_FORMAT_VERSION} {key_now}", entry)
        except TypeError as error:
            _log.debug("The split is not kept: %s", error)
    return tasks


def _parse(entry: bytes | None) -> tuple[list[TaskData], list[_Warning]] | None:
    if entry is None:
        return None
    try:
        tasks, warnings = typed_json.loads(zlib.decompress(entry))
    except (zlib.error, ValueError, TypeError) as error:
        _log.debug("The kept split is not used: %s", error)
        return None
    return tasks, warnings


@contextlib.contextmanager
def _noting_warnings() -> Iterator[list[_Warning]]:
    """A handler would stop Python from printing the warnings of a caller who has set none up."""
    noted: list[_Warning] = []
    make_record, thread = logging.getLogRecordFactory(), threading.get_ident()

    def note(*arguments: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*arguments, **options)
        is_ours = str(record.name).startswith("tatagen.") and threading.get_ident() == thread
        if is_ours and record.levelno >= logging.WARNING:
            noted.append((record.name, record.levelno, record.getMessage()))
        return record

    logging.setLogRecordFactory(note)
    try:
        yield noted
    finally:
        logging.setLogRecordFactory(make_record)
