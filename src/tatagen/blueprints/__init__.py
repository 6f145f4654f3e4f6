"""Question-answer blueprints: their text, and the files that hold them. Imports no array library."""

from tatagen.blueprints.blueprint import Blueprint, Pair
from tatagen.blueprints.files import BlueprintFile, Entry, Proposition, read_blueprints
from tatagen.blueprints.targets import format_target, split_output

__all__ = [
    "Blueprint",
    "BlueprintFile",
    "Entry",
    "Pair",
    "Proposition",
    "format_target",
    "read_blueprints",
    "split_output",
]
