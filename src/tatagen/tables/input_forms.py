"""What a model reads of a table, in pieces that say which to keep if not all of them fit.

The form `tata` is TaTA's own. The form `headed` keeps every cell as it is written, under its headers:

    Wells | Percent | District | Kitomo: 2015 = 35; 2020 = [[41]]; | Orla: 2015 = 12; 2020 = 19;

A header that all the cells share is said once, after the stub. Highlighted cells are in double brackets.
"""

import itertools
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from tatagen.errors import InputError
from tatagen.tables.datasets.tata.layout import tata_layout
from tatagen.tables.layout import datum_of, source_position
from tatagen.tables.linearization import JOINT, placed_parts
from tatagen.tables.observations import Position
from tatagen.tables.table import Example, InputForm, Table
from tatagen.tables.transcript import Caption, HeadedCell, LabelledRow, Transcript, layout_transcript


class ModelInput(NamedTuple):
    """Pieces that spaces join, each with a rank. A cut keeps the lowest ranks, and never part of a rank."""

    parts: Sequence[str]
    ranks: Sequence[int]

    @property
    def text(self) -> str:
        return " ".join(self.parts)

    def within(self, room: int, size_of: Callable[[str], int]) -> list[int]:
        """The places of the parts of the lowest ranks that fit, in order."""
        kept: list[int] = []
        order = sorted(range(len(self.parts)), key=self.ranks.__getitem__)
        for _, group in itertools.groupby(order, key=self.ranks.__getitem__):
            places = list(group)
            if (room := room - sum(size_of(self.parts[place]) for place in places)) < 0:
                break
            kept += places
        return sorted(kept)


def model_input(
    example: Example, form: InputForm, *, reference: int = 0, planned: Collection[Position] = ()
) -> ModelInput:
    """A table as a model reads it.

    Args:
        example: The table.
        form: How to write it.
        reference: Whose highlighted cells to mark, and to keep in a cut.
        planned: Other cells to keep in a cut, as (row, column) in the table's grid.
    """
    marked = set(example.highlights[reference]) if reference < len(example.highlights) else set()
    needed = marked | {source_position(example.table.layout, cell) for cell in planned}
    if form == "tata":
        return _tata(example.table, needed)
    written = as_written(example)
    if marked and example.given and example.given.form == "file":
        _check_within(written, marked, example.given.place)
    return _headed(written, marked, needed)


def as_written(example: Example) -> Transcript:
    """An example's cells as they were written, without reading a table that a data set gave."""
    return example.given.transcript() if example.given else transcript_of(example.table)


def transcript_of(table: Table) -> Transcript:
    """A table as its source has it, if that was kept, or else as its layout does."""
    return table.transcript or layout_transcript(
        table.title, table.unit, table.layout or tata_layout(table.grid)
    )


def _check_within(table: Transcript, marked: Collection[Position], place: str) -> None:
    """Refuses a highlight beyond a file's table, whose size is not known until it is read."""
    cells: list[Caption | HeadedCell] = [*table.stub]
    for row in table.rows:
        cells += [*row.labels, *row.cells]
    last = [max((one.at[axis] for one in cells if one.at), default=0) for axis in (0, 1)]
    if outside := [list(cell) for cell in marked if cell[0] > last[0] or cell[1] > last[1]]:
        raise InputError(
            f"{place}: highlighted_cells has {outside[0]}, which is outside the table. "
            "Count the file's rows and columns from 0, titles included."
        )


def _tata(table: Table, needed: Collection[Position]) -> ModelInput:
    """Ranks the title, then the cells that are needed, and then the rest in order."""
    parts, cells = placed_parts(table)
    late = len(parts) if needed else 0
    return ModelInput(
        parts,
        [
            index + late * bool(late and cell and source_position(table.layout, cell) not in needed)
            for index, cell in enumerate(cells)
        ],
    )


def _headed(table: Transcript, marked: Collection[Position], needed: Collection[Position]) -> ModelInput:
    def shown(one: Caption | HeadedCell) -> str:
        text = " ".join(one.text.split())
        return f"[[{text}]]" if one.at in marked else text

    def joined(captions: Sequence[Caption]) -> str:
        return JOINT.join(map(shown, captions))

    headers = {above: joined(above) for above in {cell.headers for row in table.rows for cell in row.cells}}
    is_shared = len(headers) == 1 and all(len(row.cells) <= 1 for row in table.rows)
    names = ": ".join(filter(None, [joined(table.stub), *(headers.values() if is_shared else ())]))
    head = " | ".join(filter(None, (" ".join(text.split()) for text in (table.title, table.unit, names))))
    parts, ranks, order = [head] if head else [], [0] if head else [], _cell_order(table.rows, needed)
    for index, row in enumerate(table.rows):
        opening = f"| {joined(row.labels)}{':' * bool(row.cells)}" if row.labels else "|"
        own = [order[index, place] for place in range(len(row.cells) or 1)]
        if is_shared or not row.cells:
            parts.append(" ".join([opening, *map(shown, row.cells)]))
            ranks += own
        else:
            texts = ((headers[cell.headers], shown(cell)) for cell in row.cells)
            parts += [opening, *(f"{name} = {text};" if name else f"{text};" for name, text in texts)]
            ranks += [min(own), *own]
    return ModelInput(parts, ranks)


def _cell_order(rows: Sequence[LabelledRow], needed: Collection[Position]) -> dict[tuple[int, int], int]:
    """A rank from 1 for each cell, by its row and its place in that. A row with no cells counts as one.

    First come the cells that are needed and the rest of their rows. Texts most often give a table's ends
    and extremes, so next are its first and last rows and each column's highest and lowest.
    """

    def whole(indices: Collection[int]) -> Iterator[tuple[int, int]]:
        return ((index, place) for index in indices for place in range(len(rows[index].cells) or 1))

    every = range(len(rows))
    wanted = [
        (index, place)
        for index in (every if needed else ())
        for place, cell in enumerate(rows[index].cells)
        if cell.at in needed
    ]
    having = dict.fromkeys(index for index, _ in wanted)
    named = [
        index
        for index in (every if needed else ())
        if index not in having and any(label.at in needed for label in rows[index].labels)
    ]
    filled = [index for index in every if rows[index].cells]
    ends = [*filled[:1], *filled[-1:]]
    order = itertools.chain(
        wanted,
        ((index, 0) for index in named),
        whole([*having, *named, *ends]),
        _extremes(rows),
        whole(every),
    )
    return {cell: rank for rank, cell in enumerate(dict.fromkeys(order), 1)}


def _extremes(rows: Sequence[LabelledRow]) -> list[tuple[int, int]]:
    columns: dict[tuple[Caption, ...], dict[tuple[int, int], float]] = {}
    for index, row in enumerate(rows):
        for place, cell in enumerate(row.cells):
            if math.isfinite(size := _size(cell.text)):
                columns.setdefault(cell.headers, {})[index, place] = size
    return [pick(sizes, key=sizes.__getitem__) for pick in (max, min) for sizes in columns.values()]


def _size(text: str) -> float:
    """A cell's number, or NaN. Most are plain, and Python reads those many times faster."""
    try:
        return float(text.removesuffix("%"))
    except ValueError:
        amount = datum_of(text).amount if any(map(str.isdecimal, text[:5])) else None
        return math.nan if amount is None else float(amount)
