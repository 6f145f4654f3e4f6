"""A system's descriptions, and the JSON Lines files that hold them."""

import dataclasses
import json
import reprlib
from collections.abc import Iterable
from typing import TypeGuard

from tatagen.files import PathLike
from tatagen.tables.records import Record, is_missing, read_records

# A line with no `version` field is version 1, so this version is written without one.
FORMAT_VERSION = 1
_GENERATORS = ("model", "grammar")
# JSON allows these unescaped, but `str.splitlines` and some editors end a line at them.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Prediction:
    """One description of one table.

    Attributes:
        id: The id of the table's `Example`.
        text: The description, without any plan that preceded it.
        blueprint: The plan, if the system wrote one.
        cells: The cells that the text states, as (row, column) in the table's grid, from 0.
        stop: Why decoding stopped.
        generator: `model` or `grammar`.
    """

    id: str
    text: str
    blueprint: str | None = None
    cells: tuple[tuple[int, int], ...] | None = None
    stop: str | None = None
    generator: str | None = None


def read_predictions(path: PathLike) -> list[Prediction]:
    """The predictions in a file, in order. Ids may repeat, and unknown fields are ignored.

    Raises:
        InputError: The file cannot be read, is malformed, or is of a newer version.
    """
    return [_prediction(record) for record in read_records(path)]


def read_plans(path: PathLike) -> list[Prediction]:
    """As `read_predictions`, for a file that asks for texts, so need not have them."""
    records = read_records(path)
    return [_prediction(dataclasses.replace(one, fields={**one.fields, "text": ""})) for one in records]


def format_predictions(predictions: Iterable[Prediction]) -> str:
    """Predictions as JSON Lines, without the fields that are None."""
    return "".join(_line(prediction) for prediction in predictions)


def _line(prediction: Prediction) -> str:
    fields = {name: value for name, value in dataclasses.asdict(prediction).items() if value is not None}
    return json.dumps(fields, ensure_ascii=False).translate(_LINE_SEPARATORS) + "\n"


def _prediction(record: Record) -> Prediction:
    # Before anything else, since a newer version may have other fields.
    _check_version(record)
    record.require("id", "text")
    if is_missing(record.fields["text"]):
        raise record.error("text", 'is null. Write "" where a system had nothing to say.')
    generator = _optional_text(record, "generator")
    if generator not in (None, *_GENERATORS):
        raise record.error("generator", f"is {reprlib.repr(generator)}. Write {' or '.join(_GENERATORS)}.")
    return Prediction(
        id=record.identifier("id"),
        text=record.text("text"),
        blueprint=_optional_text(record, "blueprint"),
        cells=_cells(record),
        stop=_optional_text(record, "stop"),
        generator=generator,
    )


def _check_version(record: Record) -> None:
    version = record.fields.get("version")
    if is_missing(version):
        return
    if not _is_count(version) or version == 0:
        raise record.error("version", f"is {reprlib.repr(version)}. Write {FORMAT_VERSION}, or leave it out.")
    if version > FORMAT_VERSION:
        raise record.error(
            "version",
            f"is {version}, but this tatagen reads only up to version {FORMAT_VERSION}. Upgrade tatagen.",
        )


def _optional_text(record: Record, field: str) -> str | None:
    return None if is_missing(record.fields.get(field)) else record.text(field)


def _cells(record: Record) -> tuple[tuple[int, int], ...] | None:
    cells = record.fields.get("cells")
    if is_missing(cells):
        return None
    if not isinstance(cells, list) or not all(map(_is_position, cells)):
        raise record.error(
            "cells", f"is {reprlib.repr(cells)}. Write a list of [row, column], counting from 0."
        )
    return tuple((int(row), int(column)) for row, column in cells)


def _is_position(value: object) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(map(_is_count, value))


def _is_count(value: object) -> TypeGuard[int | float]:
    # pandas writes whole numbers as 1.0 in any column that has a gap.
    return isinstance(value, int | float) and not isinstance(value, bool) and value >= 0 and value % 1 == 0
