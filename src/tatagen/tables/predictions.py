"""A system's descriptions, and the files that hold them: JSON Lines, or plain text with a line a table."""

import dataclasses
import json
import re
import reprlib
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from tatagen.errors import InputError
from tatagen.files import PathLike, is_remote, local_path
from tatagen.storage.records import Record, is_count, is_missing, parse_records, read_records
from tatagen.storage.text_files import read_text, source_name, without_escapes
from tatagen.storage.versions import StoredFormat
from tatagen.tables.outputs import split_output

# A line with no `version` field is version 1, so this version is written without one.
_FORMAT = StoredFormat(key="version", version=1, remedy="Mend the version, or leave it out.")
_GENERATORS = ("model", "grammar")
# JSON allows these unescaped, but `str.splitlines` and some editors end a line at them.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
# A line of these is never a whole output.
_STRUCTURED = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_FIELD = r"""[\s\ufeff\[,]*+\{\s*+["'“]?(%s)["'”]?\s*:"""
_ANY_FIELD, _OUR_FIELD = re.compile(_FIELD % r"[\w -]+"), re.compile(_FIELD % "id|text|inputs")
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
        generators: Who wrote each sentence, if a model wrote only some.
        generator: `model` if a model wrote all of it, and otherwise `grammar`.
    """

    id: str
    text: str
    blueprint: str | None = None
    cells: tuple[tuple[int, int], ...] | None = None
    at: tuple[str, ...] | None = dataclasses.field(default=None, compare=False)
    stop: str | None = None
    generators: tuple[str, ...] | None = None
    generator: str | None = None


@dataclasses.dataclass(frozen=True)
class OutputLines:
    """A file of plain text, whose lines name no tables. `source` is what messages call it."""

    source: str
    texts: list[str]

    def paired_with(self, ids: Sequence[str]) -> list[Prediction]:
        """A prediction for each of the tables' ids, in order. Refuses any other number of lines."""
        if len(self.texts) < len(ids) or any(self.texts[len(ids) :]):
            raise InputError(
                f"{self.source} has {_counted(len(self.texts), 'line')}, for {_counted(len(ids), 'table')}. "
                "Plain text needs a line for each table, in the tables' order, with an empty one where the "
                "system said nothing. Or give JSON Lines with id and text."
            )
        return [Prediction(id=name, text=text) for name, text in zip(ids, self.texts, strict=False)]


def read_outputs(path: PathLike) -> list[Prediction] | OutputLines:
    """What `read_predictions` gives or, if the file is plain text, its lines."""
    if _is_folder(path) or PurePath(path).suffix.lower() in _STRUCTURED:
        return read_predictions(path)
    text, source = read_text(path), source_name(path)
    # Not `splitlines`, which also ends a line at a form feed or U+2028.
    lines = [line.lstrip("\ufeff").strip() for line in without_escapes(text).split("\n")]
    if not text or text.endswith("\n"):
        lines.pop()
    if _is_json(text, lines):
        return [_prediction(_from_t5x(record)) for record in parse_records(text, source)]
    records = (Record(fields={"text": x}, place=f"{source}, line {n}") for n, x in enumerate(lines, 1))
    return OutputLines(source, [record.text("text") for record in records])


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


def _is_json(text: str, lines: Sequence[str]) -> bool:
    """Whether a text is meant as JSON, valid or not. One output among others may well look like it."""
    if text.strip() == "[]":
        return True
    filled = [line for line in lines if line]
    objects = sum(bool(_ANY_FIELD.match(line)) for line in filled)
    is_indented = bool(_ANY_FIELD.match(text)) and not _ANY_FIELD.match(filled[0])
    return is_indented or 2 * objects > len(filled) or any(map(_OUR_FIELD.match, filled))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _is_folder(path: PathLike) -> bool:
    return path != "-" and not is_remote(path) and local_path(path).is_dir()


def _records(path: PathLike) -> list[Record]:
    files: list[PathLike] = [path]
    if _is_folder(path):
        named = ((file, T5X_TASK_FILE.fullmatch(file.name)) for file in sorted(local_path(path).iterdir()))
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
        generators=tuple(map(str, each))
        if isinstance(each := record.fields.get("generators"), list)
        else None,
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
    return isinstance(value, list) and len(value) == 2 and all(map(is_count, value))
