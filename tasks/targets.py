"""The text that a task asks a model to write for each reference."""

from collections.abc import Mapping
from typing import Literal

from tatagen.blueprints import format_target, split_output
from tatagen.blueprints.cell_files import parse_cell_blueprints
from tatagen.blueprints.files import CELLS, Kind, parse_blueprints
from tatagen.blueprints.store import Lookup
from tatagen.tables import LANGUAGES, Example, Table

TargetKind = Kind | Literal["cells"]


class Targets:
    """The references themselves or, with a kind of blueprint, each after its blueprint."""

    def __init__(self, kind: TargetKind | None, files: Mapping[str, tuple[str, bytes]]) -> None:
        """`files` holds the name and content of each split's blueprint file."""
        self._kind, self._files = kind, files
        self._lookups: dict[str, Lookup] = {}
        self._aligned: dict[str, dict[tuple[str, Table, str], str]] = {}

    def is_unplanned(self, target: str) -> bool:
        """Whether a target's blueprint has no pair."""
        return self._kind is not None and split_output(target).blueprint == ""

    def of(self, example: Example, split: str) -> list[str]:
        """Each reference's target, empty if it lacks its blueprint. With no file, it is the reference."""
        if split not in self._files or example.language not in LANGUAGES:
            return list(example.references)
        if self._kind == CELLS:
            return self._with_cells(example, split)
        if split not in self._lookups:
            name, content = self._files[split]
            self._lookups[split] = Lookup(parse_blueprints(content, name).entries)
        tag = example.language if self._kind == "english" else None
        pairs = zip(self._lookups[split].of(example), example.references, strict=True)
        return [format_target(blueprint, text, tag) if blueprint else "" for blueprint, text in pairs]

    def _with_cells(self, example: Example, split: str) -> list[str]:
        if split not in self._aligned:
            name, content = self._files[split]
            self._aligned[split] = {
                (entry.id, entry.table, entry.reference): format_target(entry.blueprint, entry.text)
                for entry in parse_cell_blueprints(content, name)
                if entry.blueprint
            }
        found = self._aligned[split]
        return [found.get((example.id, example.table, reference), "") for reference in example.references]
