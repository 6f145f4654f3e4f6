"""The annotations in a data folder, local or remote."""

import dataclasses
import functools

from tatagen.errors import InputError
from tatagen.storage.limits import MAX_FILE_BYTES
from tatagen.storage.text_files import decode_text
from tatagen.tables.datasets.annotations import ANNOTATIONS_FILE, Annotation, parse_annotations
from tatagen.tables.datasets.data_files import any_path, checksums_of, find_data_files
from tatagen.tables.datasets.splits import read_splits


@dataclasses.dataclass(frozen=True)
class AnnotatedFolder:
    annotations: tuple[Annotation, ...]
    checksums: dict[str, str]


def read_annotated_folder(folder: str) -> AnnotatedFolder:
    """The same files are parsed only once."""
    tables, path = find_data_files(folder), any_path(folder) / ANNOTATIONS_FILE
    if not path.exists() or (stat := path.stat()).is_directory or stat.length > MAX_FILE_BYTES:
        raise InputError(
            f"{folder} has no {ANNOTATIONS_FILE} of at most {MAX_FILE_BYTES:,} bytes, and StATA learns from "
            "that file. `tatagen data download FOLDER` fetches it."
        )
    return _parse(folder, tuple((file.name, file.read_bytes()) for file in (*tables, path)))


@functools.lru_cache(maxsize=1)
def _parse(folder: str, contents: tuple[tuple[str, bytes], ...]) -> AnnotatedFolder:
    files, source = dict(contents), f"{folder.rstrip('/')}/{ANNOTATIONS_FILE}"
    examples = [example for split in read_splits(files, folder).values() for example in split]
    annotations = parse_annotations(decode_text(files[ANNOTATIONS_FILE], source), source, examples)
    return AnnotatedFolder(tuple(annotations), checksums_of(files))
