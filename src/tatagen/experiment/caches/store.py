"""A bounded folder of results that can be made again. Whatever goes wrong with it is only a miss."""

import contextlib
import hashlib
import logging
import os
import stat
import time
from pathlib import Path

from tatagen.errors import TatagenError
from tatagen.files import local_cache_folder, write_atomically

_log = logging.getLogger(__name__)

_HEADER = b"tatagen cache entry 1\n"
_DIGEST_BYTES = 32
_SUFFIX = ".entry"
_ENTRY_SECONDS = 30 * 24 * 3600
_DRAFT_SECONDS = 3600


def store_folder(name: str) -> Path | None:
    """Each user has their own, since a cache folder may be shared and an entry may be machine code."""
    try:
        return local_cache_folder().absolute() / f"{name}-{os.getuid()}"
    except (OSError, RuntimeError):  # There is no such home, or no working folder.
        return None


class CacheStore:
    """Bytes by key. An entry appears whole or not at all, so any number of processes need no lock.

    A file holds a header, the SHA-256 of its key and value, and the value. Its time is that of its last use.
    """

    def __init__(self, folder: Path, max_bytes: float) -> None:
        self._path, self._max_bytes = folder, max_bytes
        self._room = 0.0  # What can be added before the folder must be measured again.

    def get(self, key: str) -> bytes | None:
        if not self._max_bytes:
            return None
        path = self._entry(key)
        try:
            self._check_private()
            content = path.read_bytes()
        except OSError:
            return None
        value = content[len(_HEADER) + _DIGEST_BYTES :]
        if not content.startswith(_seal(key, value)):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return value

    def put(self, key: str, value: bytes) -> None:
        """Replaces any entry of this key, so that a damaged one is mended."""
        content = _seal(key, value) + value
        if len(content) > self._max_bytes:
            return
        try:
            self._path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._check_private()
            if len(content) > self._room:
                self._make_room(len(content))
            self._room -= len(content)
            write_atomically(self._entry(key), content)
        except (OSError, TatagenError) as error:
            _log.debug("Nothing was kept in %s: %s", self._path, error)

    def _entry(self, key: str) -> Path:
        return self._path / (hashlib.sha256(key.encode()).hexdigest()[:40] + _SUFFIX)

    def _check_private(self) -> None:
        found = self._path.stat()
        if found.st_uid != os.getuid() or found.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            raise PermissionError("other users can write there")

    def _make_room(self, needed: int) -> None:
        """Removes what killed writers left, what has long been unused, and then the least recently used."""
        now, entries = time.time(), []
        for path in self._path.iterdir():
            with contextlib.suppress(OSError):  # Another process may be doing the same.
                found = path.stat()
                if path.suffix == _SUFFIX:
                    entries.append((found.st_mtime, found.st_size, path))
                elif path.suffix == ".partial" and now - found.st_mtime > _DRAFT_SECONDS:
                    path.unlink()
        self._room = self._max_bytes - sum(size for _, size, _ in entries)
        for used, size, path in sorted(entries):
            if self._room >= needed and now - used < _ENTRY_SECONDS:
                break
            path.unlink(missing_ok=True)
            self._room += size


def _seal(key: str, value: bytes) -> bytes:
    digest = hashlib.sha256(key.encode() + b"\0")
    digest.update(value)
    return _HEADER + digest.digest()
