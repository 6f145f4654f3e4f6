"""The filled rows and columns of a table in any format, and messages that point into them."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from tatagen.errors import InputError
from tatagen.storage.limits import MAX_SHEET_CELLS, MAX_SHEET_COLUMNS, MAX_TEXT_CHARACTERS
from tatagen.storage.notices import notify
from tatagen.tables.layout import column_letter
from tatagen.tables.sheets.entries import BLANK, SheetCell, text_entry

if TYPE_CHECKING:
    from tatagen.tables.sheets.formats.columnar import ColumnStore

# Spreadsheets save empty cells that were once formatted, so many more than a table's cells are looked at.
MAX_SCANNED_CELLS = 4 * MAX_SHEET_CELLS
# Titles and notes are not part of the table, but are not yet told from it when rows are collected.
_MAX_FILLED_CELLS = MAX_SHEET_CELLS + 1000
_MAX_AREA = 2 * MAX_SHEET_CELLS
_MOST_ROWS_BY_CELL = 30_000
_TEXTS_REMEMBERED = 20_000
_QUOTED_CHARACTERS, _QUOTED_TEXTS = 60, 3


@dataclasses.dataclass(kw_only=True, slots=True, eq=False)
class Row:
    """A row that is not empty.

    Attributes:
        number: Its line or row in the source, from 1.
        cells: Its entry in each of the sheet's columns.
        filled: The indices of the cells that are not empty.
        fields: How many cells the source gave it, empty ones included.
        follows_gap: Whether an empty row comes just before it.
        merged: For each cell that is part of a merged one, or continues a label above, where that one stands.
    """

    number: int
    cells: list[SheetCell]
    filled: list[int]
    fields: int
    follows_gap: bool
    merged: dict[int, tuple["Row", int]] = dataclasses.field(default_factory=dict)

    def label(self, column: int) -> str:
        """What a cell shows, or else what the merged cell that covers it does."""
        row, column = self.origin(column)
        return row.cells[column].text

    def origin(self, column: int) -> tuple["Row", int]:
        return (self, column) if self.cells[column] else self.merged.get(column, (self, column))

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
        name: The name of its page, in a workbook or an archive.
        heading: What its workbook's contents or cover call it.
        banner: The title of its whole page, where several tables stand on that.
        is_packed: Whether its first columns were one, of keys such as "A,PC,DE".
        store: All of a long file's rows, if `rows` are only a sample of them.
    """

    source: str
    rows: Sequence[Row]
    columns: Sequence[int]
    separator: str = ""
    counts_fields: bool = True
    header_rows: int | None = None
    label_columns: int = 0
    name: str | None = None
    heading: str = ""
    banner: str = ""
    is_packed: bool = False
    store: "ColumnStore | None" = None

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
        notify(f"{self.place(row, column)}: {remark}", is_warning=False, sheet=self.source)

    def warn(self, doubt: str, row: Row | None = None, column: int | None = None) -> None:
        """Says that something was left out, or read in a way that the user should check."""
        notify(f"{self.place(row, column)}: {doubt}", sheet=self.source)


def collect(
    source: str, lines: Iterable[tuple[int, Sequence[str | SheetCell]]], kept: Iterable[int] = ()
) -> Sheet:
    """A sheet from numbered rows of cells, with the columns that are filled or `kept`.

    Stops reading as soon as they are over a limit.
    """
    found: list[tuple[int, Mapping[int, SheetCell], int, bool]] = []
    used, parse = set(kept), functools.lru_cache(_TEXTS_REMEMBERED)(text_entry)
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
        if len(given) > MAX_SHEET_COLUMNS:
            raise too_wide(source)
        for column, cell in given:
            if len(_text(cell)) > MAX_TEXT_CHARACTERS:
                raise too_long(f"{source}, row {number}, column {column_letter(column)}")
        read = ((column, parse(cell) if isinstance(cell, str) else cell) for column, cell in given)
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


def is_long(rows: int, cells: int) -> bool:
    """Whether a file of this size is read by column."""
    return rows > _MOST_ROWS_BY_CELL or cells > MAX_SHEET_CELLS


def too_many_cells(source: str) -> InputError:
    return InputError(
        f"{source} is over the limit of {MAX_SHEET_CELLS:,} cells for a table. "
        "Split it, or save it as CSV or Parquet with a row for each record, which may be far longer."
    )


def too_wide(source: str) -> InputError:
    return InputError(
        f"{source} is over the limit of {MAX_SHEET_COLUMNS:,} columns. Check its line ends, or split it."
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
