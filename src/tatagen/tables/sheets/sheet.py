"""The filled rows and columns of a table in any format, and messages that point into them."""

import dataclasses
import logging
from collections.abc import Iterable, Mapping, Sequence

from tatagen.errors import InputError
from tatagen.storage.limits import MAX_TABLE_CELLS, MAX_TEXT_CHARACTERS
from tatagen.tables.layout import column_letter
from tatagen.tables.sheets.entries import BLANK, SheetCell, text_entry

_log = logging.getLogger(__name__)

# Spreadsheets save empty cells that were once formatted, so many more than a table's cells are looked at.
MAX_SCANNED_CELLS = 20 * MAX_TABLE_CELLS
# Titles and notes are not part of the table, but are not yet told from it when rows are collected.
_MAX_FILLED_CELLS = MAX_TABLE_CELLS + 1000
_MAX_AREA = 4 * MAX_TABLE_CELLS
_QUOTED_CHARACTERS, _QUOTED_TEXTS = 60, 3


@dataclasses.dataclass(kw_only=True, slots=True)
class Row:
    """A row that is not empty.

    Attributes:
        number: Its line or row in the source, from 1.
        cells: Its entry in each of the sheet's columns.
        filled: The indices of the cells that are not empty.
        fields: How many cells the source gave it, empty ones included.
        follows_gap: Whether an empty row comes just before it.
        merged: For each empty cell that is part of a merged one, what that one holds.
    """

    number: int
    cells: list[SheetCell]
    filled: list[int]
    fields: int
    follows_gap: bool
    merged: dict[int, SheetCell] = dataclasses.field(default_factory=dict)

    def label(self, column: int) -> str:
        return (self.cells[column] or self.merged.get(column, BLANK)).text

    @property
    def text(self) -> str:
        return " ".join(self.cells[column].text for column in self.filled)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Sheet:
    """A table with whatever stands above and below it.

    Attributes:
        source: What messages call it.
        rows: The rows that are not empty.
        columns: Where each column that is not empty stands in the source, from 0.
        separator: What separated its fields, which hints at its decimal mark.
        counts_fields: Whether rows of unequal length are a sign of damage, as they are not in a workbook.
        header_rows: How many rows are headers, if the source says.
        label_columns: How many of the first columns are known to be labels.
    """

    source: str
    rows: Sequence[Row]
    columns: Sequence[int]
    separator: str = ""
    counts_fields: bool = True
    header_rows: int | None = None
    label_columns: int = 0
    name: str | None = None

    def letter(self, column: int) -> str:
        return column_letter(self.columns[column])

    def address(self, row: Row, column: int) -> str:
        return f"{self.letter(column)}{row.number}"

    def place(self, row: Row | None = None, column: int | None = None) -> str:
        place = f"{self.source}, row {row.number}" if row else self.source
        return place if column is None else f"{place}, column {self.letter(column)}"

    def error(self, problem: str, row: Row | None = None, column: int | None = None) -> InputError:
        return InputError(f"{self.place(row, column)}: {problem}")

    def tell(self, remark: str, row: Row | None = None, column: int | None = None) -> None:
        """Says how something was read."""
        _log.info("%s: %s", self.place(row, column), remark)

    def warn(self, doubt: str, row: Row | None = None, column: int | None = None) -> None:
        """Says that something was left out, or read in a way that the user should check."""
        _log.warning("%s: %s", self.place(row, column), doubt)


def collect(source: str, lines: Iterable[tuple[int, Sequence[str | SheetCell]]]) -> Sheet:
    """A sheet from numbered rows of cells. Stops reading as soon as they are over a limit."""
    found: list[tuple[int, Mapping[int, SheetCell], int, bool]] = []
    used: set[int] = set()
    scanned, filled, follows_gap = 0, 0, False
    for number, cells in lines:
        scanned += len(cells) or 1
        if not cells and scanned <= MAX_SCANNED_CELLS:
            follows_gap = True
            continue
        given = [(column, cell) for column, cell in enumerate(cells) if _text(cell).strip()]
        filled += len(given)
        if scanned > MAX_SCANNED_CELLS or filled > _MAX_FILLED_CELLS or len(found) * len(used) > _MAX_AREA:
            raise too_many_cells(source)
        for column, cell in given:
            if len(_text(cell)) > MAX_TEXT_CHARACTERS:
                raise too_long(f"{source}, row {number}, column {column_letter(column)}")
        read = ((column, text_entry(cell) if isinstance(cell, str) else cell) for column, cell in given)
        if entries := {column: entry for column, entry in read if entry}:
            found.append((number, entries, len(cells), follows_gap))
            used.update(entries)
        follows_gap = not entries
    if len(found) * len(used) > _MAX_AREA:
        raise too_many_cells(source)
    columns = sorted(used)
    rows = []
    for number, sparse, fields, follows_gap in found:
        dense = [sparse.get(column, BLANK) for column in columns]
        indices = [index for index, entry in enumerate(dense) if entry]
        rows.append(Row(number=number, cells=dense, filled=indices, fields=fields, follows_gap=follows_gap))
    return Sheet(source=source, rows=rows, columns=columns)


def too_many_cells(source: str) -> InputError:
    return InputError(
        f"{source} is over the limit of {MAX_TABLE_CELLS:,} cells for a table. "
        "Split it, or keep only the rows and columns to describe."
    )


def too_long(place: str) -> InputError:
    return InputError(f"{place}: a cell is over the limit of {MAX_TEXT_CHARACTERS:,} characters. Shorten it.")


def quoted(*texts: str) -> str:
    """The starts of the first few texts, for a message."""
    starts = (text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "…" for text in texts)
    shown = ", ".join(f'"{start}"' for start, _ in zip(starts, range(_QUOTED_TEXTS), strict=False))
    return shown + (f" and {len(texts) - _QUOTED_TEXTS:,} more" if len(texts) > _QUOTED_TEXTS else "")


def _text(cell: str | SheetCell) -> str:
    return cell if isinstance(cell, str) else cell.text
