"""Texts that are known to be true or false of their tables, from the files that `verdicts.py` measures."""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tatagen.errors import InputError
from tatagen.tables import Example
from tatagen.tables.user_tables import read_tables


class Labelled(NamedTuple):
    """A text, whether it is true, and its table, unless that was refused. `row` is its line of the file."""

    text: str
    is_true: bool
    example: Example | None
    row: dict[str, Any]


def rows_of(path: Path, held_out: bool | None = None) -> list[dict[str, Any]]:
    """A file's lines: all, every third if they are to be `held_out`, or else the others."""
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [row for number, row in enumerate(rows) if held_out in (None, number % 3 == 2)]


def example_of(row: dict[str, Any]) -> Example | None:
    """A line's table, read with no more help than its title and unit."""
    try:
        return read_tables(row["table"], title=row.get("title"), unit=row.get("unit"), language="en")[0]
    except InputError:
        return None


def marked(rows: list[dict[str, Any]]) -> Iterator[Labelled]:
    """The `texts` that people marked true or false."""
    for row in rows:
        example = example_of(row)
        yield from (Labelled(one["text"], one["true"], example, row) for one in row["texts"])


def reports(rows: list[dict[str, Any]], seed: int = 0) -> Iterator[Labelled]:
    """HiTab's sentences. One that quotes a cell comes again with another row's value in that cell's place."""
    rng = random.Random(seed)
    for row in rows:
        example = example_of(row)
        for text, cells in zip(row["references"], row["highlighted_cells"], strict=True):
            yield Labelled(text, True, example, row)
            if twin := next(_swapped(text, cells, row["table"], row["header_rows"], rng), None):
                yield Labelled(twin, False, example, row)


def _swapped(
    text: str, cells: list[list[int]], table: list[list[str]], top: int, rng: random.Random
) -> Iterator[str]:
    for row, column in cells:
        own = table[row][column] if row < len(table) and 0 < column < len(table[row]) else ""
        places = list(re.finditer(rf"(?<![\d.,]){re.escape(own)}(?![.,]?\d)", text))
        if _is_a_number(own) and len(places) == 1:
            others = [one[column] for one in table[top:] if column < len(one) and _is_a_number(one[column])]
            if others := [one for one in others if round(_size(one)) != round(_size(own))]:
                yield text[: places[0].start()] + rng.choice(others) + text[places[0].end() :]


def _is_a_number(text: str) -> bool:
    return re.fullmatch(r"\d[\d,]*(?:\.\d+)?", text) is not None


def _size(text: str) -> float:
    return float(text.replace(",", ""))
