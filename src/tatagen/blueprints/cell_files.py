"""Files of cell blueprints: version 2 of the blueprint file. See docs/cell_blueprints.md."""

import dataclasses
import reprlib
from typing import Any

from tatagen.blueprints.cell_blueprint import CellBlueprint
from tatagen.blueprints.files import CELLS, FORMAT, check_header, check_whole, format_lines
from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.storage.records import parse_records
from tatagen.storage.text_files import decode_text, read_bytes, source_name
from tatagen.tables import Record, Table, language_of
from tatagen.tables.datasets.examples import table_of
from tatagen.tables.headings import Position

FORMAT_VERSION = 2


@dataclasses.dataclass(frozen=True, kw_only=True)
class CellEntry:
    """One reference.

    Attributes:
        id: Its table's id.
        table: Its table.
        reference: The text as the data has it.
        blueprint: What it states, or None if it is left out.
        text: What a model is trained to write for the blueprint.
        step_cells: For each step, the (row, column) of its values.
        left_out: Why it has no blueprint.
    """

    id: str
    table: Table
    reference: str
    blueprint: CellBlueprint | None = None
    text: str = ""
    step_cells: tuple[tuple[Position, ...], ...] = ()
    left_out: str = ""

    @property
    def language(self) -> str:
        return language_of(self.id)

    @property
    def highlighted_cells(self) -> tuple[Position, ...]:
        return tuple(dict.fromkeys(cell for cells in self.step_cells for cell in cells))


def format_cell_blueprints(entries: list[CellEntry], rules: str) -> str:
    """`rules` names the code that aligned them."""
    history = [{"step": "align", "rules": rules}]
    return format_lines(FORMAT_VERSION, CELLS, history, list(map(_fields, entries)))


def read_cell_blueprints(path: PathLike) -> list[CellEntry]:
    """Reads a file that `tatagen blueprints align` wrote."""
    return parse_cell_blueprints(read_bytes(path), source_name(path))


def parse_cell_blueprints(data: bytes, source: str) -> list[CellEntry]:
    header, *rows = parse_records(decode_text(data, source), source)
    if header.fields.get("format") == FORMAT and (kind := header.fields.get("kind")) != CELLS:
        raise header.error("kind", f"is {reprlib.repr(kind)}. Give a file that `blueprints align` wrote.")
    check_header(header, FORMAT_VERSION)
    check_whole(header, rows)
    return list(map(_entry, rows))


def _fields(entry: CellEntry) -> dict[str, Any]:
    found: dict[str, Any] = {"left_out": entry.left_out}
    if entry.blueprint:
        steps = zip(entry.blueprint.steps, entry.step_cells, strict=True)
        found = {
            "blueprint": entry.blueprint.render(),
            "text": entry.text,
            "highlighted_cells": entry.highlighted_cells,
            "steps": [{"relation": step.relation, "cells": cells} for step, cells in steps],
        }
    table = {"title": entry.table.title, "unit_of_measure": entry.table.unit, "table_data": entry.table.grid}
    return {"example_id": entry.id, "reference": entry.reference, **found, **table}


def _entry(record: Record) -> CellEntry:
    record.require("example_id", "reference", "table_data")
    table = table_of(record)
    entry = CellEntry(id=record.identifier("example_id"), table=table, reference=record.text("reference"))
    if not (written := record.text("blueprint")):
        return dataclasses.replace(entry, left_out=record.text("left_out"))
    record.require("text", "steps")
    if not record.text("text").strip():
        raise record.error("text", "is empty. Write the sentence for this blueprint, or remove the line.")
    try:
        blueprint = CellBlueprint.parse(written)
    except InputError as error:
        raise record.error("blueprint", f"cannot be read. {error}") from None
    steps = record.fields["steps"]
    if not isinstance(steps, list) or len(steps) != len(blueprint.steps):
        raise record.error("steps", "must be a list with an object for each step of the blueprint.")
    cells = tuple(_cells(step, record, table) for step in steps)
    return dataclasses.replace(entry, blueprint=blueprint, text=record.text("text"), step_cells=cells)


def _cells(step: Any, record: Record, table: Table) -> tuple[Position, ...]:
    def is_cell(cell: Any) -> bool:
        is_pair = isinstance(cell, list) and len(cell) == 2
        return is_pair and cell[0] in range(len(table.grid)) and cell[1] in range(len(table.grid[0]))

    cells = step.get("cells") if isinstance(step, dict) else None
    if not isinstance(cells, list) or not all(map(is_cell, cells)):
        raise record.error("steps", "must each have cells: a list of [row, column] in the table, from 0.")
    return tuple((int(row), int(column)) for row, column in cells)
