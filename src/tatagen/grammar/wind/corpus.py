"""Reads and writes files of vectors, of statements, and of both."""

import csv
import io
import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.grammar.wind.chunks import normalise
from tatagen.grammar.wind.vectors import Vector, format_vector, parse_vector
from tatagen.storage.limits import MAX_TEXT_CHARACTERS
from tatagen.storage.text_files import read_text, source_name

_log = logging.getLogger(__name__)

SAMPLE = Path(__file__).with_name("sample")
MAX_WORDS = 100
_DELIMITERS = "\t,;|"
# From a vector's first bracket to its last, so that its commas are not taken for delimiters.
_VECTOR = re.compile(r"\[.*\]")
_MASK = "\0"
_FORMULA = re.compile(r"\A(?=[=+@-])")
_ESCAPED_FORMULA = re.compile(r"\A'(?=[=+@-])")


class WindExample(NamedTuple):
    """An input, and the statement that a forecaster wrote for it."""

    vector: Vector
    text: str


def or_sample(path: PathLike, kind: str) -> PathLike:
    """The bundled sample of this kind for the name `sample`, unless a file has that name."""
    if os.fspath(path) != "sample" or Path(path).is_file():
        return path
    _log.info("Reading the sample's %s: model-written, and not real forecasts.", kind)
    return SAMPLE / f"{kind}.tsv"


def read_corpus(path: PathLike) -> list[WindExample]:
    """The rows of a file with the columns `vector` and `text`, each statement in its normal form."""
    return [
        WindExample(parse_vector(row["vector"], place), check_statement(row["text"], place))
        for place, row in read_rows(path, ("vector", "text"))
    ]


def read_vectors(path: PathLike) -> list[Vector]:
    """The vectors in a file that has one on each line, or in a corpus."""
    vectors = []
    for place, row in read_rows(path, ("vector",), ("text",)):
        vectors.append(parse_vector(row["vector"], place))
        if re.match(r"\[\s*\[", row["text"]):
            raise InputError(f"{place}: it has a second vector. Put each on a line of its own.")
    return vectors


def format_corpus(examples: Iterable[WindExample]) -> str:
    """A corpus as tab-separated text, with an apostrophe before what a spreadsheet takes for a formula."""
    rows = [(format_vector(vector), _FORMULA.sub("'", text)) for vector, text in examples]
    file = io.StringIO()
    csv.writer(file, delimiter="\t", lineterminator="\n").writerows([("vector", "text"), *rows])
    return file.getvalue()


def check_statement(statement: str, place: str) -> str:
    """A statement in its normal form, unless it is empty or too long."""
    text = normalise(_ESCAPED_FORMULA.sub("", statement))
    if not text:
        raise InputError(
            f"{place}: text is empty. Give the statement, in a column of its own, or drop the line."
        )
    if len(text.split()) > MAX_WORDS:
        raise InputError(
            f"{place}: text has {len(text.split())} words, over the limit of {MAX_WORDS}. "
            "Give one wind statement on each line."
        )
    return text


def numbered_lines(path: PathLike) -> Iterator[tuple[str, str]]:
    """Each line after its place, such as `wind.tsv, line 3`. Skips comments and lines of only delimiters."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        place = f"{source_name(path)}, line {number}"
        if len(line) > MAX_TEXT_CHARACTERS:
            raise InputError(
                f"{place}: it has {len(line):,} characters, over the limit of {MAX_TEXT_CHARACTERS:,}. "
                "Put each row on a line of its own."
            )
        line = line.replace("\ufeff", "").replace("\u200b", "")
        if re.search(rf'[^\s"{_DELIMITERS}]', line) and not line.lstrip().startswith(("#", "```")):
            yield place, line


def read_rows(
    path: PathLike, needed: tuple[str, ...], optional: tuple[str, ...] = ()
) -> list[tuple[str, dict[str, str]]]:
    """Each row's place and cells.

    A header gives the delimiter and the order of the columns, and any title above it is skipped. With no
    header, the columns are in the order given here.
    """
    lines, names = list(_unwrapped(numbered_lines(path))), [*needed, *optional]
    header, delimiter = names, None
    for index, (_, line) in enumerate(lines):
        if found := _header(line, names):
            (header, delimiter), lines = found, lines[index + 1 :]
            break
        if re.search(r"\[\s*\[|[0-9]-[0-9]+ ", line):
            break
    rows = []
    for name in needed:
        if header.count(name) != 1:
            raise InputError(
                f"{source_name(path)}: the header has {header.count(name)} columns named {name}. "
                f"It needs one each of {' and '.join(needed)}."
            )
    for place, line in lines:
        # Files joined end to end repeat their header.
        if _header(line, names):
            continue
        cells = _cells(line, delimiter or _delimiter_after_vector(line))
        if any(cells[len(header) :]):
            raise InputError(
                f"{place}: it has {len(cells)} columns, not {len(header)}. "
                "Name every column in a header, and put quotes round a text that holds the delimiter."
            )
        rows.append((place, dict.fromkeys(names, "") | dict(zip(header, cells, strict=False))))
    if not rows:
        raise InputError(f"{source_name(path)} has no rows. Put a {' and a '.join(needed)} on each line.")
    return rows


def _unwrapped(lines: Iterator[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Joins the lines of a quoted cell, which is how a spreadsheet saves a statement with line breaks."""
    for place, line in lines:
        while line.count('"') % 2:
            _, more = next(lines, ("", None))
            if more is None or "[" in more or len(line) > MAX_TEXT_CHARACTERS:
                raise InputError(f"{place}: a double quote is never closed. Close it, or remove it.")
            line += f" {more}"
        yield place, line


def _header(line: str, names: list[str]) -> tuple[list[str], str] | None:
    for delimiter in _DELIMITERS if "[" not in line else "":
        cells = [cell.lower() for cell in _cells(line, delimiter)]
        if set(cells) & set(names):
            return cells, delimiter
    return None


def _delimiter_after_vector(line: str) -> str:
    found = re.search(r'\]\s*\]"? *([,;|])', line)
    return found[1] if found and "\t" not in line else "\t"


def _cells(line: str, delimiter: str) -> list[str]:
    masked = _VECTOR.sub(lambda vector: vector[0].replace(",", _MASK), line)
    cells = next(csv.reader([masked], delimiter=delimiter, skipinitialspace=True))
    return [cell.replace(_MASK, ",").strip() for cell in cells]
