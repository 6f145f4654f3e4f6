"""A data folder: which of TaTA's files make which split."""

import os
from collections.abc import Mapping
from pathlib import Path

from tatagen.errors import InputError
from tatagen.files import PathLike, is_remote, local_path
from tatagen.storage.text_files import read_bytes
from tatagen.tables.datasets.tata.rows import parse_examples
from tatagen.tables.table import Example

_RUSSIAN_FILE = "ru.json"
SPLIT_FILES: dict[str, tuple[str, ...]] = {
    "train": ("train.json",),
    "validation": ("dev.json",),
    "test": ("test.json", _RUSSIAN_FILE),
}
DATA_FILE_NAMES: tuple[str, ...] = tuple(
    spelling for names in SPLIT_FILES.values() for name in names for spelling in (name, f"{name}l")
)


def read_folder(folder: PathLike) -> dict[str, list[Example]]:
    """The splits that a local data folder holds, by name: `train`, `validation` and `test`."""
    path = local_path(folder)
    if is_remote(folder):
        raise InputError(f"{folder}: this data folder must be local. Copy it here first.")
    if not path.exists():
        raise InputError(f"{folder} does not exist. Check the path, or run `tatagen data download {folder}`.")
    if not path.is_dir():
        raise InputError(f"{folder} is a file. Name the folder that holds train.json, dev.json or test.json.")
    files = {name: read_bytes(path / name) for name in _data_files_in(path)}
    if not files and _data_files_in(path / "tata"):
        raise InputError(
            f"{folder} holds no data files, but {path / 'tata'} does. "
            "Name that folder, or fetch TaTA with `tatagen data download`."
        )
    return read_splits(files, os.fspath(folder))


def read_splits(files: Mapping[str, bytes], folder: str) -> dict[str, list[Example]]:
    """The splits in a data folder's files, given as name to bytes. `folder` names it in messages.

    A split with no rows is left out, and a folder with no split is refused.
    """
    splits = {}
    for split, names in SPLIT_FILES.items():
        examples: dict[str, Example] = {}
        for name in names:
            for example in _read_file(files, name, folder):
                if examples.setdefault(example.id, example) != example:
                    raise InputError(
                        f"{folder}: {' and '.join(names)} give the id {example.id} to different rows. "
                        "Rename or remove one."
                    )
        if examples:
            splits[split] = list(examples.values())
    if not splits:
        raise InputError(
            f"{folder} holds no train.json, dev.json, test.json or Russian rows in ru.json (nor as .jsonl). "
            f"Name another folder, or fetch TaTA with `tatagen data download {folder}`."
        )
    return splits


def _data_files_in(folder: Path) -> list[str]:
    # A broken link counts, so that it is reported rather than taken for an absent split.
    return [name for name in DATA_FILE_NAMES if os.path.lexists(folder / name)]


def _read_file(files: Mapping[str, bytes], name: str, folder: str) -> list[Example]:
    present = [spelling for spelling in (name, f"{name}l") if spelling in files]
    if not present:
        return []
    if len(present) > 1:
        raise InputError(f"{folder} holds both {' and '.join(present)}. Remove one.")
    examples = parse_examples(files[present[0]], f"{folder.rstrip('/')}/{present[0]}")
    # Half of the Russian file is the English twins of its rows, which are no part of the English test set.
    return [example for example in examples if name != _RUSSIAN_FILE or example.language == "ru"]
