"""A data folder's files as bytes, whether the folder is local or remote."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from etils import epath

from tatagen.errors import InputError
from tatagen.files import PathLike, is_remote, local_cache_folder, write_atomically
from tatagen.storage.bucket import BucketPath
from tatagen.storage.limits import MAX_FILE_BYTES
from tatagen.tables.datasets.splits import DATA_FILE_NAMES, read_folder


def any_path(name: PathLike) -> epath.Path:
    """A local path is made absolute, so that `.` has a name and a parent."""
    if os.fspath(name).startswith("gs://"):
        return BucketPath(name)
    return epath.Path(name) if is_remote(name) else epath.Path(name).expanduser().resolve()


def local_copies(files: Sequence[epath.Path]) -> Path:
    """A folder in the cache that holds these small files."""
    contents = {file.name: file.read_bytes() for file in files}
    folder = local_cache_folder() / "copies" / hashlib.sha256(b"".join(contents.values())).hexdigest()[:24]
    for name, content in contents.items():
        write_atomically(folder / name, content)
    return folder


def find_data_files(folder: str) -> list[epath.Path]:
    root = any_path(folder)
    found = [root / name for name in DATA_FILE_NAMES if (root / name).exists()]
    if not found and not is_remote(folder):
        read_folder(root)  # Raises the error that says what is wrong with the folder.
    for path in found:
        if (stat := path.stat()).is_directory or stat.length > MAX_FILE_BYTES:
            raise InputError(f"{path} must be a file of at most {MAX_FILE_BYTES:,} bytes.")
    return found


def checksums_of(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
