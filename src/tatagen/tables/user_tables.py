"""Reads a user's own tables into the form that TaTA's have."""

import csv
import os
from pathlib import Path
from typing import Any

from tatagen.tables.examples import read_examples
from tatagen.tables.table import Cell, Example, Table
from tatagen.tables.text_files import read_text

TableSource = Any


def read_tables(
    source: TableSource,
    *,
    title: str | None = None,
    unit: str | None = None,
    language: str | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
) -> list[Example]:
    """The tables in a file, a list of rows or a DataFrame."""
    name = "table"
    if isinstance(source, str | os.PathLike):
        if Path(source).suffix in (".json", ".jsonl"):
            return read_examples(source)
        name, source = Path(source).stem, list(csv.reader(read_text(source).splitlines()))
    grid = [[_cell(cell) for cell in row] for row in source]
    grid[0][0] = ""
    table = Table(title=title or "", unit=unit or "", grid=tuple(map(tuple, grid)))
    return [Example(id=name, language=language or "", table=table)]


def _cell(value: Any) -> Cell:
    try:
        return int(value) if str(value).isdecimal() else float(value)
    except ValueError:
        return value
