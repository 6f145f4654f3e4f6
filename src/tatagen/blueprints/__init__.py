"""Blueprints of questions or of cells: their text, and the files that hold them. Imports no array library."""

from tatagen.blueprints.blueprint import Blueprint, Pair
from tatagen.blueprints.cell_blueprint import CellBlueprint, is_cell_blueprint
from tatagen.blueprints.cell_files import CellEntry, read_cell_blueprints
from tatagen.blueprints.files import BlueprintFile, Entry, Proposition, read_blueprints
from tatagen.blueprints.targets import format_target
from tatagen.tables.outputs import split_output

__all__ = [
    "Blueprint",
    "BlueprintFile",
    "CellBlueprint",
    "CellEntry",
    "Entry",
    "Pair",
    "Proposition",
    "format_target",
    "is_cell_blueprint",
    "read_blueprints",
    "read_cell_blueprints",
    "split_output",
]
