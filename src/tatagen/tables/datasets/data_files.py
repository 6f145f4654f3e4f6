"""A data folder's files and annotations, whether the folder is local or in a bucket."""

import dataclasses
import functools
import hashlib
from collections.abc import Mapping

from tatagen.errors import InputError
from tatagen.files import is_remote
from tatagen.storage.bucket import Place, place, size_and_time
from tatagen.storage.limits import MAX_FILE_BYTES
from tatagen.storage.text_files import decode_text
from tatagen.tables.datasets.annotations import ANNOTATIONS_FILE, Annotation, parse_annotations
from tatagen.tables.datasets.splits import DATA_FILE_NAMES, read_folder, read_splits


@dataclasses.dataclass(frozen=True)
class AnnotatedFolder:
    """A data folder's annotations, and the checksum of each file that they were read from."""

    annotations: tuple[Annotation, ...]
    checksums: dict[str, str]


def find_data_files(folder: str) -> list[Place]:
    """The files of tables in a data folder."""
    root = place(folder).resolve()
    found: list[Place] = [root / name for name in DATA_FILE_NAMES if (root / name).exists()]
    if not found and not is_remote(folder):
        read_folder(root)  # Raises the error that says what is wrong with the folder.
    for path in found:
        if not _is_within_limit(path):
            raise InputError(f"{path} must be a file of at most {MAX_FILE_BYTES:,} bytes.")
    return found


def checksums_of(files: Mapping[str, bytes]) -> dict[str, str]:
    """The SHA-256 of each file's content, by its name."""
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def read_annotated_folder(folder: str) -> AnnotatedFolder:
    """The annotations in a data folder. The same files are parsed only once."""
    tables, path = find_data_files(folder), place(folder) / ANNOTATIONS_FILE
    if not _is_within_limit(path):
        raise InputError(
            f"{folder} has no {ANNOTATIONS_FILE} of at most {MAX_FILE_BYTES:,} bytes, and StATA learns from "
            "that file. `tatagen data download FOLDER` fetches it."
        )
    return _parse(folder, tuple((file.name, file.read_bytes()) for file in (*tables, path)))


def _is_within_limit(path: Place) -> bool:
    return path.is_file() and size_and_time(path)[0] <= MAX_FILE_BYTES


@functools.lru_cache(maxsize=1)
def _parse(folder: str, contents: tuple[tuple[str, bytes], ...]) -> AnnotatedFolder:
    files, source = dict(contents), f"{folder.rstrip('/')}/{ANNOTATIONS_FILE}"
    examples = [example for split in read_splits(files, folder).values() for example in split]
    annotations = parse_annotations(decode_text(files[ANNOTATIONS_FILE], source), source, examples)
    return AnnotatedFolder(tuple(annotations), checksums_of(files))
