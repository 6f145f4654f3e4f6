"""The folders that hold cached results, each private to one user and bounded in size and age."""

import contextlib
import os
import stat
import time
from pathlib import Path

from tatagen.files import local_cache_folder

_SECONDS_KEPT = 30 * 24 * 3600


def private_folder(name: str) -> Path | None:
    """This user's cache folder of that name, or None if it cannot be made or others can write in it."""
    try:
        folder = local_cache_folder().absolute() / f"{name}-{os.getuid()}"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = folder.stat()
    except (OSError, RuntimeError):
        return None
    # Loading an entry of either cache runs code, and a cache folder may be shared.
    return (
        folder if found.st_uid == os.getuid() and not found.st_mode & (stat.S_IWGRP | stat.S_IWOTH) else None
    )


def prune(folder: Path, max_bytes: int) -> None:
    """Keeps the newest files that fit, and none that is over 30 days old."""
    with contextlib.suppress(OSError):  # The folder may be read-only, or another process may be pruning it.
        files = [(path.stat(), path) for path in folder.rglob("*") if path.is_file()]
        for found, path in sorted(files, key=lambda file: -file[0].st_mtime):
            max_bytes -= found.st_size
            if max_bytes < 0 or time.time() - found.st_mtime > _SECONDS_KEPT:
                path.unlink()
