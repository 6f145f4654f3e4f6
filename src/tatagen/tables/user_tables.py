"""Reads a user's own tables, as they were saved."""

import dataclasses
import os
import pathlib
import re
from collections.abc import Iterable
from typing import Any

from tatagen.errors import InputError, require
from tatagen.files import PathLike
from tatagen.language.languages import languages
from tatagen.storage.limits import MAX_TEXT_CHARACTERS
from tatagen.storage.text_files import decode_text, read_bytes, source_name, without_escapes
from tatagen.tables.datasets.tata.rows import parse_examples
from tatagen.tables.ids import UNKNOWN_LANGUAGE
from tatagen.tables.sheets.fractions import settle_fractions
from tatagen.tables.sheets.markdown import is_markdown, read_markdown
from tatagen.tables.sheets.objects import read_object
from tatagen.tables.sheets.parts import Options, tidy
from tatagen.tables.sheets.separated import read_separated
from tatagen.tables.sheets.sheet import Sheet
from tatagen.tables.table import Example

# A DataFrame is iterable too.
TableSource = PathLike | Iterable[Any]

_DECIMAL_MARKS = {None: None, "point": "point", ".": "point", "comma": "comma", ",": "comma"}
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+[\[\]{])')
_MOST_LEVELS = 10
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNNAMED = "table"


def read_tables(
    source: TableSource,
    *,
    title: str | None = None,
    unit: str | None = None,
    language: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    brackets: str | None = None,
    header_rows: int | None = None,
    label_columns: int | None = None,
) -> list[Example]:
    """The tables in a source, with each value under its headers. Logs what it takes as a title or leaves out.

    A table's id is its file's name without the extension, or `table` if it has no file. Later tables of a
    Markdown file add `#2`, `#3`. TaTA's JSON keeps its ids and grids.

    Args:
        source: A file of CSV, TSV, XLSX, Markdown or TaTA's JSON; `-` for standard input; a list of rows or
            of dicts; or a pandas DataFrame.
        title: Replaces any title in the source.
        unit: What the values measure, such as `Percent`. Replaces any unit in the source.
        language: The language of tables whose id names none.
        sheet: A workbook's sheet, by name or by number from 1, or a Markdown file's table by number.
        encoding: A text file's encoding, where it is not Unicode and is not recognised.
        decimal: The decimal mark, `point` or `comma`, where the cells do not show what 1,234 means.
        brackets: Whether (12) is `negative` or `positive`.
        header_rows: How many rows of headers stand under the title, where that is not clear.
        label_columns: How many of the first columns name the rows, where that is not clear.

    Raises:
        InputError: The source cannot be read, is ambiguous or over a limit, or an option cannot be used.
    """
    require(decimal in _DECIMAL_MARKS, "--decimal", decimal, "point or comma")
    require(brackets in (None, "negative", "positive"), "--brackets", brackets, "negative or positive")
    require(
        language in (None, UNKNOWN_LANGUAGE, *languages()),
        "language",
        language,
        f"one of {', '.join(languages())}",
    )
    for name, count in (("--header-rows", header_rows), ("--label-columns", label_columns)):
        is_count = isinstance(count, int) and 0 <= count <= _MOST_LEVELS
        require(count is None or is_count, name, count, f"a whole number from 0 to {_MOST_LEVELS}")
    options = Options(
        title=title,
        unit=unit,
        language=language,
        decimal=_DECIMAL_MARKS[decimal],
        brackets=brackets,
        header_rows=header_rows,
        label_columns=label_columns,
    )
    _check_captions("The options", title or "", unit or "")
    if not isinstance(source, str | os.PathLike):
        require(sheet is None, "sheet", sheet, "left out, as only files have sheets")
        return [_example(_UNNAMED, read_object(source), options)]
    return _read_file(source, sheet, encoding, options)


def _read_file(
    path: PathLike, wanted: str | int | None, encoding: str | None, options: Options
) -> list[Example]:
    data, source, file = read_bytes(path), source_name(path), pathlib.Path(path)
    name = _UNNAMED if os.fspath(path) == "-" else file.stem.strip().encode(errors="replace").decode()
    if data.startswith(_OLD_OFFICE):
        raise InputError(
            f"{source} is an XLS workbook, or has a password. Save it as XLSX or CSV, without one."
        )
    if data.startswith(_ZIP):
        # Importing openpyxl takes longer than describing a CSV file does.
        from tatagen.tables.sheets.workbook import read_workbook

        return [_example(name, read_workbook(data, source, wanted), options)]
    text = decode_text(data, source, encoding)
    if file.suffix.lower() in _JSON_SUFFIXES or _JSON_START.match(text):
        return [_with_options(example, options) for example in parse_examples(text.encode(), source)]
    text = without_escapes(text)
    sheets = (read_markdown(text, source) if is_markdown(text) else []) or [read_separated(text, source)]
    chosen = [
        (number, sheet) for number, sheet in enumerate(sheets, 1) if wanted in (None, number, str(number))
    ]
    if not chosen:
        raise InputError(
            f"{source} is not a workbook, so has no sheet {wanted!r}. "
            f"Leave out --sheet, or give a table's number, up to {len(sheets)}."
        )
    return [_example(name if number == 1 else f"{name}#{number}", sheet, options) for number, sheet in chosen]


def _example(name: str, sheet: Sheet, options: Options) -> Example:
    table = tidy(sheet, options)
    _check_captions(sheet.source, table.title, table.unit)
    table = settle_fractions(sheet, table)
    return Example(id=name, language=options.language or "", table=table)


def _with_options(example: Example, options: Options) -> Example:
    table = example.table
    title = table.title if options.title is None else options.title
    unit = table.unit if options.unit is None else options.unit
    language = (
        options.language if options.language and example.language == UNKNOWN_LANGUAGE else example.language
    )
    return dataclasses.replace(
        example, language=language, table=dataclasses.replace(table, title=title, unit=unit)
    )


def _check_captions(source: str, title: str, unit: str) -> None:
    for name, text in (("title", title), ("unit", unit)):
        if len(text) > MAX_TEXT_CHARACTERS:
            raise InputError(
                f"{source}: the {name} is over the limit of {MAX_TEXT_CHARACTERS:,} characters. "
                f"Give a shorter --{name}."
            )
