"""Names a tokenised split after everything that it could depend on."""

import dataclasses
import functools
import hashlib
import importlib.metadata
import json
import logging
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import tatagen
from tatagen.blueprints.store import SPLITS, stored_path
from tatagen.experiment.config import Experiment
from tatagen.experiment.diagnosis import library_versions
from tatagen.experiment.gin_macros import config_root
from tatagen.files import cache_folder, is_remote
from tatagen.model.vocabulary import Vocabulary
from tatagen.storage.limits import MAX_FILE_BYTES

_DATA_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv")
# A macro of any other part counts, and so does one of these that the tasks' source names.
_PARTS_AFTER_READING = ("weights", "folders", "recipe", "decoding")
# The key holds what these come to.
_SETTLED = ("SPLIT", "TATAGEN_VOCAB", "TATAGEN_DATA", "TATAGEN_CACHE")


class _Package(NamedTuple):
    checksums: dict[str, str]
    tasks_source: str
    libraries: dict[str, str]
    is_as_imported: bool


def split_key(experiment: Experiment, split: str, vocabulary: Vocabulary) -> str | None:
    """A line for each stored blueprint file, after one for all the rest.

    None if the split depends on something that cannot be checked quickly, such as a remote folder.
    """
    data = experiment.data.tatagen_data or os.environ.get("TATAGEN_DATA")
    cache = experiment.data.tatagen_cache or cache_folder()
    if not data or is_remote(data) or is_remote(cache):
        return None
    try:
        package = _package()
        settings = _settings(experiment, package.tasks_source)
        if not package.is_as_imported or any(map(_names_a_place, _texts(settings))):
            return None
        files = _data_checksums(data)
        parts = {
            "split": split,
            "settings": settings,
            "named files": _checksums(Path(text).expanduser() for text in _texts(settings)),
            "data": files,
            "vocabulary": {name: hashlib.sha256(x).hexdigest() for name, x in vocabulary.files().items()},
            "package": package.checksums,
            "libraries": package.libraries,
        }
        stored = sorted(_checksums(_stored_for(files, cache)).items())
        return "\n".join(map(_digest, [parts, *stored]))
    except (OSError, RuntimeError, TypeError, ValueError):
        return None  # Reading the split will say what is wrong, if anything is.


def folder_key(data: str) -> str | None:
    """Of what decides whether a local data folder can be read."""
    try:
        package = _package()
        return _digest([_data_checksums(data), package.checksums]) if package.is_as_imported else None
    except (OSError, RuntimeError, ValueError):
        return None


def _digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _data_checksums(data: str) -> dict[str, str]:
    """Every file that could be data, whichever task reads it. A broken link counts, because it is refused."""
    paths = [path for path in Path(data).expanduser().iterdir() if path.suffix in _DATA_SUFFIXES]
    return dict.fromkeys(map(str, paths), "") | _checksums(paths)


def _settings(experiment: Experiment, tasks_source: str) -> dict[str, Any]:
    parts = (getattr(experiment, name) for name in _PARTS_AFTER_READING)
    later = {field.name.upper() for part in parts for field in dataclasses.fields(part)}
    macros = {
        name: value
        for name, value in experiment.macros.items()
        if name not in _SETTLED and (name not in later or f'"{name}"' in tasks_source)
    }
    # A task's setting may fall back on the environment variable of its name.
    return {name: [value, os.environ.get(name)] for name, value in macros.items()}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _names_a_place(text: str) -> bool:
    """Such as a model's folder or hub name, whose content is not in the key as a file's is."""
    return "/" in text and not Path(text).expanduser().is_file()


def _stored_for(files: Mapping[str, str], cache: str) -> Iterator[Path]:
    """Whatever is kept beside the blueprints of these data files, of any kind."""
    by_name = {Path(path).name: checksum for path, checksum in files.items()}
    for split in SPLITS:
        if path := stored_path(cache, by_name, split, "english"):
            yield from Path(path).expanduser().parent.rglob("[!.]*")


def _checksums(paths: Iterable[Path]) -> dict[str, str]:
    """A file that is too large for any task to read is known by its size."""
    return {
        str(path): str(size) if (size := path.stat().st_size) > MAX_FILE_BYTES else _checksum(path)
        for path in paths
        if path.is_file()
    }


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def _package() -> _Package:
    """In a checkout the package's folders lie apart. In an installation the first holds the others."""
    roots = [Path(tatagen.__file__).parent, config_root() / "tasks", config_root() / "preprocess"]
    files = {
        path: f"{root.name}/{path.relative_to(root)}"
        for root in roots
        for path in root.rglob("[!.]*")
        if "__pycache__" not in path.parts and path.is_file()
    }
    # Python may hold the code from before an edit, whose results must not be stored as the new code's.
    started = time.time() - logging.makeLogRecord({}).relativeCreated / 1000
    return _Package(
        checksums={name: _checksum(path) for path, name in files.items()},
        tasks_source="".join(path.read_text(encoding="utf-8") for path in roots[1].rglob("[!.]*.py")),
        libraries={**library_versions(), "babel": importlib.metadata.version("babel")},
        is_as_imported=not any(started < path.stat().st_mtime <= time.time() for path in files),
    )
