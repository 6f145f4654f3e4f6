"""Where the blueprints for a data file are kept, and how they join to its references."""

import shlex
from collections.abc import Iterable, Mapping, Sequence

from tatagen.blueprints.blueprint import Blueprint
from tatagen.blueprints.files import Entry, Kind
from tatagen.tables import SPLIT_FILES, Example
from tatagen.tables.ids import base_id

SPLITS = ("train", "validation")
"""The test split needs no blueprints, since only its verbalisations are scored."""


def stored_path(cache: str, checksums: Mapping[str, str], split: str, kind: str) -> str | None:
    """Named after the content of the split's file, so that no data folder reads another's by mistake."""
    (name,) = SPLIT_FILES[split]
    checksum = checksums.get(name) or checksums.get(f"{name}l")
    return checksum and f"{cache.rstrip('/')}/blueprints/{checksum[:16]}/{kind}.jsonl"


def missing_blueprints(folder: str, split: str, kind: Kind) -> str:
    """The message that gives the command to run."""
    data = f"--data {shlex.quote(folder)}"
    return (
        f"There are no {kind} blueprints for the {split} split of {folder} as it is now. Make them with "
        f"`tatagen blueprints {'build' if kind == 'english' else 'translate'} {data}`, or use the paper's "
        f"with `tatagen blueprints import FILE {data}`."
    )


class Lookup:
    """Joins by id and by the reference's text, never by position, and so needs no `#2` on a repeated id."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._found = {_key(entry.id, entry.reference): entry.blueprint for entry in entries}

    def of(self, example: Example) -> Sequence[Blueprint | None]:
        """The blueprint of each of a table's references."""
        return [self._found.get(_key(example.id, reference)) for reference in example.references]


def _key(example_id: str, reference: str) -> tuple[str, str]:
    return base_id(example_id), " ".join(reference.split())
