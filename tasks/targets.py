"""The text that a task asks a model to write for each reference."""

from collections.abc import Mapping

from tatagen.blueprints import format_target, split_output
from tatagen.blueprints.files import Kind, parse_blueprints
from tatagen.blueprints.store import Lookup
from tatagen.tables import LANGUAGES, Example


class Targets:
    """The references themselves or, with a kind of blueprint, each after its blueprint."""

    def __init__(self, kind: Kind | None, files: Mapping[str, tuple[str, bytes]]) -> None:
        """`files` holds the name and content of each split's blueprint file."""
        self._kind, self._files = kind, files
        self._lookups: dict[str, Lookup] = {}

    def is_unplanned(self, target: str) -> bool:
        """Whether a target's blueprint has no pair."""
        return self._kind is not None and split_output(target).blueprint == ""

    def of(self, example: Example, split: str) -> list[str]:
        """Empty text for a reference that lacks its blueprint. A split with no file has plain references."""
        if split not in self._files or example.language not in LANGUAGES:
            return list(example.references)
        if split not in self._lookups:
            name, content = self._files[split]
            self._lookups[split] = Lookup(parse_blueprints(content, name).entries)
        tag = example.language if self._kind == "english" else None
        pairs = zip(self._lookups[split].of(example), example.references, strict=True)
        return [format_target(blueprint, text, tag) if blueprint else "" for blueprint, text in pairs]
