"""Files of cell blueprints: version 3 of the blueprint file. See docs/cell_blueprints.md."""

import collections
import dataclasses
import hashlib
import json
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from tatagen.blueprints.cell_blueprint import CellBlueprint
from tatagen.blueprints.files import (
    CELLS,
    QA_FORMAT,
    check_whole,
    format_lines,
    identity_fields,
    language_of_line,
)
from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.storage.records import parse_records
from tatagen.storage.text_files import decode_text, read_bytes, source_name
from tatagen.tables import Record, Table, language_of
from tatagen.tables.datasets.tata.rows import table_of
from tatagen.tables.observations import Position
from tatagen.tables.reading import address_of

_FORMAT = dataclasses.replace(QA_FORMAT, version=3, older=(2,))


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
        language: The reference's tag. Taken from the id when not given.
        addresses: Where cells stand in the source, if that was read from a file and so is not in `table`.
    """

    id: str
    table: Table
    reference: str
    blueprint: CellBlueprint | None = None
    text: str = ""
    step_cells: tuple[tuple[Position, ...], ...] = ()
    left_out: str = ""
    language: str = ""
    addresses: Mapping[Position, str] = dataclasses.field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "language", self.language or language_of(self.id))

    @property
    def highlighted_cells(self) -> tuple[Position, ...]:
        return tuple(dict.fromkeys(cell for cells in self.step_cells for cell in cells))


class Provenance(NamedTuple):
    """The version of the rules that aligned a file, and the languages whose lines have changed since."""

    rules: object
    edited: frozenset[str]


def format_cell_blueprints(entries: Iterable[CellEntry], rules: int | None = None) -> str:
    """A file's text. With the version of the `rules` that gave just these entries, later edits will show."""
    lines = list(map(_fields, entries))
    history = [] if rules is None else [{"step": "align", "rules": rules, "checksums": _checksums(lines)}]
    return format_lines(_FORMAT, CELLS, history, lines)


def read_cell_blueprints(path: PathLike) -> list[CellEntry]:
    """Reads a file that `tatagen blueprints align` wrote."""
    return parse_cell_blueprints(read_bytes(path), source_name(path))


def parse_cell_blueprints(data: bytes, source: str) -> list[CellEntry]:
    return list(map(_entry, _records(data, source)[1:]))


def provenance(data: bytes, source: str) -> Provenance:
    """How a file was made. One that records no checksums counts as edited throughout."""
    header, *rows = _records(data, source)
    found = _checksums(row.fields for row in rows)
    match header.fields.get("history"):
        case [{"rules": rules, "checksums": dict(made)}]:
            return Provenance(rules, frozenset(x for x in found | made if found.get(x) != made.get(x)))
    return Provenance(None, frozenset(found))


def _records(data: bytes, source: str) -> list[Record]:
    header, *rows = records = parse_records(decode_text(data, source), source)
    if header.fields.get("format") == _FORMAT.name and (kind := header.fields.get("kind")) != CELLS:
        raise header.error("kind", f"is {reprlib.repr(kind)}. Give a file that `blueprints align` wrote.")
    _FORMAT.check(header.fields, header.place)
    check_whole(header, rows)
    return records


def _checksums(lines: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """A checksum of each language's lines, whatever their spacing and the order of their fields."""
    digests: dict[str, Any] = collections.defaultdict(hashlib.sha256)
    for line in lines:
        language = str(line.get("language") or language_of(str(line.get("example_id"))))
        digests[language].update(json.dumps(line, sort_keys=True).encode())
    return {language: digest.hexdigest()[:12] for language, digest in digests.items()}


def _fields(entry: CellEntry) -> dict[str, Any]:
    found: dict[str, Any] = {"left_out": entry.left_out}
    if entry.blueprint:
        steps = zip(entry.blueprint.steps, entry.step_cells, strict=True)
        found = {
            "blueprint": entry.blueprint.render(),
            "text": entry.text,
            "highlighted_cells": entry.highlighted_cells,
            "at": [
                entry.addresses.get(cell) or address_of(entry.table, cell) for cell in entry.highlighted_cells
            ],
            "steps": [{"relation": step.relation, "cells": cells} for step, cells in steps],
        }
    table = {"title": entry.table.title, "unit_of_measure": entry.table.unit, "table_data": entry.table.grid}
    return {**identity_fields(entry.id, entry.language), "reference": entry.reference, **found, **table}


def _entry(record: Record) -> CellEntry:
    record.require("example_id", "reference", "table_data")
    table = table_of(record)
    entry = CellEntry(
        id=record.identifier("example_id"),
        table=table,
        reference=record.text("reference"),
        language=language_of_line(record),
    )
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
    return dataclasses.replace(
        entry, blueprint=blueprint, text=record.text("text"), step_cells=cells, addresses=_addresses(record)
    )


def _addresses(record: Record) -> dict[Position, str]:
    """The line's `at` for each of its highlighted cells, unless an edit has left the two out of step."""
    match record.fields.get("highlighted_cells"), record.fields.get("at"):
        case list(cells), list(at) if len(cells) == len(at):
            pairs = zip(cells, map(str, at), strict=True)
            return {(cell[0], cell[1]): address for cell, address in pairs if _is_pair(cell)}
    return {}


def _is_pair(cell: Any) -> bool:
    return isinstance(cell, list) and len(cell) == 2 and all(isinstance(one, int | float) for one in cell)


def _cells(step: Any, record: Record, table: Table) -> tuple[Position, ...]:
    def is_cell(cell: Any) -> bool:
        return _is_pair(cell) and cell[0] in range(len(table.grid)) and cell[1] in range(len(table.grid[0]))

    cells = step.get("cells") if isinstance(step, dict) else None
    if not isinstance(cells, list) or not all(map(is_cell, cells)):
        raise record.error("steps", "must each have cells: a list of [row, column] in the table, from 0.")
    return tuple((int(row), int(column)) for row, column in cells)
