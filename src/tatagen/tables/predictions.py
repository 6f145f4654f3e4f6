"""A system's descriptions, and the JSON Lines files that hold them."""

import dataclasses
import json
import re
import reprlib
from collections.abc import Iterable

from tatagen.errors import InputError
from tatagen.files import PathLike, is_remote, local_path
from tatagen.storage.records import Record, is_missing, read_records
from tatagen.storage.versions import StoredFormat
from tatagen.tables.outputs import split_output

# A line with no `version` field is version 1, so this version is written without one.
_FORMAT = StoredFormat(key="version", version=1, remedy="Mend the version, or leave it out.")
_GENERATORS = ("model", "grammar")
# JSON allows these unescaped, but `str.splitlines` and some editors end a line at them.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
T5X_TASK_FILE = re.compile(r".+-(?P<mode>predict|predict_with_aux|score)\.jsonl-\d+-of-\d+")
"""The name of a file that `t5x.infer` writes for one shard of one task."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Prediction:
    """One description of one table.

    Attributes:
        id: The id of the table's `Example`.
        text: The description, without any plan that preceded it.
        blueprint: The plan, if the system wrote one.
        cells: The cells that the text states, as (row, column) in the table's grid, from 0.
        at: The address of each of those cells in the table's source, such as `C3`.
        stop: Why decoding stopped.
        generator: `model` or `grammar`.
    """

    id: str
    text: str
    blueprint: str | None = None
    cells: tuple[tuple[int, int], ...] | None = None
    at: tuple[str, ...] | None = dataclasses.field(default=None, compare=False)
    stop: str | None = None
    generator: str | None = None


def read_predictions(path: PathLike) -> list[Prediction]:
    """The predictions in a file, in order. Ids may repeat, and unknown fields are ignored.

    The file may also be one that T5X's own `infer.gin` wrote for tatagen's tasks, or their whole folder.

    Raises:
        InputError: The file cannot be read, is malformed, or is of a newer version.
    """
    return [_prediction(record) for record in _records(path)]


def read_plans(path: PathLike) -> list[Prediction]:
    """The predictions in a file that asks for texts, and so need not have them."""
    records = _records(path)
    return [_prediction(dataclasses.replace(one, fields={**one.fields, "text": ""})) for one in records]


def format_predictions(predictions: Iterable[Prediction]) -> str:
    """Predictions as JSON Lines, without the fields that are None."""
    return "".join(_line(prediction) for prediction in predictions)


def _records(path: PathLike) -> list[Record]:
    files: list[PathLike] = [path]
    if path != "-" and not is_remote(path) and (folder := local_path(path)).is_dir():
        named = ((file, T5X_TASK_FILE.fullmatch(file.name)) for file in sorted(folder.iterdir()))
        files = [file for file, match in named if match and match["mode"] != "score"]
        if not files:
            raise InputError(f"{path} is a folder, and `t5x.infer` wrote no predictions in it. Name a file.")
    return [_from_t5x(record) for file in files for record in read_records(file)]


def _from_t5x(record: Record) -> Record:
    """A line of T5X's as one of ours. Any other line is left as it is."""
    # T5X writes the model's whole output, and those fields of its example that end in `_pretokenized`.
    example = record.fields.get("inputs")
    if "text" in record.fields or "prediction" not in record.fields or not isinstance(example, dict):
        return record
    name = example.get("id_pretokenized", example.get("id"))
    if name is None:
        raise record.error(
            "inputs",
            "has no id. Give the task an `id_pretokenized` field, as tatagen's have, and infer again.",
        )
    blueprint, text, _ = split_output(record.text("prediction"))
    fields = {"id": name, "text": text, "blueprint": blueprint, "generator": "model"}
    return dataclasses.replace(record, fields=fields)


def _line(prediction: Prediction) -> str:
    fields = {name: value for name, value in dataclasses.asdict(prediction).items() if value is not None}
    return json.dumps(fields, ensure_ascii=False).translate(_LINE_SEPARATORS) + "\n"


def _prediction(record: Record) -> Prediction:
    # Before anything else, since a newer version may have other fields.
    if not is_missing(record.fields.get("version")):
        _FORMAT.check(record.fields, record.place)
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
        at=tuple(map(str, at)) if isinstance(at := record.fields.get("at"), list) else None,
        stop=_optional_text(record, "stop"),
        generator=generator,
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


def _is_count(value: object) -> bool:
    # pandas writes whole numbers as 1.0 in any column that has a gap.
    return isinstance(value, int | float) and not isinstance(value, bool) and value >= 0 and value % 1 == 0
