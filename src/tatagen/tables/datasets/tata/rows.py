"""Reads tables in TaTA's format, as JSON or JSON Lines."""

import contextlib
import dataclasses
import json
import reprlib
import sys

from tatagen.files import PathLike
from tatagen.storage.limits import MAX_TABLE_CELLS
from tatagen.storage.records import Record, check_list_lengths, each_record, is_missing
from tatagen.storage.text_files import decode_text, read_bytes, source_name, without_escapes
from tatagen.tables.ids import number_repeats
from tatagen.tables.observations import Cell
from tatagen.tables.table import Example, Table

_GRID_REMEDY = 'Write a list of rows, such as [["", "2020"], ["North", 41]].'


def read_examples(path: PathLike) -> list[Example]:
    """The rows of a local file, in order. A repeated id gets `#2`, `#3`.

    Raises:
        InputError: The file cannot be read, is malformed, or is over a limit.
    """
    return parse_examples(read_bytes(path), source_name(path))


def parse_examples(data: bytes, source: str) -> list[Example]:
    """As `read_examples`, from a file's bytes. `source` names the file in messages."""
    # A table is checked, and its JSON let go, before the next is parsed.
    rows = list(map(_example, each_record(decode_text(data, source), source)))
    ids = number_repeats([row.id for row in rows])
    return [dataclasses.replace(row, id=name) for row, name in zip(rows, ids, strict=True)]


def table_of(record: Record) -> Table:
    """The table in a record that has TaTA's fields."""
    title, unit = (without_escapes(record.text(field)) for field in ("title", "unit_of_measure"))
    return Table(title=title, unit=unit, grid=_grid(record))


def _example(record: Record) -> Example:
    record.require("example_id", "title", "unit_of_measure", "table_data")
    name = record.identifier("example_id")
    record = Record(fields=record.fields, place=f"{record.place} ({name})")
    return Example(
        id=name,
        table=table_of(record),
        references=_references(record),
        was_translated=_was_translated(record),
        chart_type=record.text("chart_type"),
    )


def _grid(record: Record) -> tuple[tuple[Cell, ...], ...]:
    rows = record.fields["table_data"]
    if isinstance(rows, str):
        check_list_lengths(rows, f"{record.place}, table_data")
        try:
            # A cell's line break loses its escape when someone pastes a grid between quotes.
            rows = json.loads(rows, strict=False)
        except (ValueError, RecursionError) as error:
            raise record.error("table_data", f"is not valid JSON ({error}). {_GRID_REMEDY}") from None
    if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
        raise record.error("table_data", f"is not a grid: {reprlib.repr(rows)}. {_GRID_REMEDY}")
    # Short rows count in full, since they will be filled.
    size = len(rows) * max([1, *map(len, rows)])
    if size > MAX_TABLE_CELLS:
        raise record.error(
            "table_data", f"has {size:,} cells, over the limit of {MAX_TABLE_CELLS:,}. Split the table."
        )
    return tuple(
        tuple(_cell(value, record, f"table_data[{row}][{column}]") for column, value in enumerate(values))
        for row, values in enumerate(rows)
    )


def _cell(value: object, record: Record, field: str) -> Cell:
    if isinstance(value, bool):
        return str(value)
    if isinstance(value, int | float) and not is_missing(value):
        if abs(value) > sys.float_info.max:
            raise record.error(field, "is infinite or too large a number. Write it as a string.")
        return value
    if isinstance(value, list | dict):
        raise record.error(field, f"must be text or a number, not {reprlib.repr(value)}. {_GRID_REMEDY}")
    return without_escapes(record.as_text(value, field))


def _references(record: Record) -> tuple[str, ...]:
    value = record.fields.get("table_text")
    if isinstance(value, str) and value.lstrip().startswith("["):
        check_list_lengths(value, f"{record.place}, table_text")
        # A list stored in a string, as table_data is. Any other string is a single reference.
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)
    entries = value if isinstance(value, list) else [value]
    texts = (record.as_text(entry, f"table_text[{index}]") for index, entry in enumerate(entries))
    return tuple(text for text in texts if text.strip())


def _was_translated(record: Record) -> bool:
    value = record.fields.get("was_translated")
    word = "" if is_missing(value) else str(value).strip().lower()
    if word not in ("true", "1", "false", "0", ""):
        raise record.error("was_translated", f"is {reprlib.repr(value)}. Write true or false.")
    return word in ("true", "1")
