"""What the readers of workbooks share: pages that are loaded on demand, merged cells and hidden ones."""

import bisect
import contextlib
import dataclasses
import struct
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from tatagen.errors import InputError
from tatagen.tables.sheets.entries import SheetCell
from tatagen.tables.sheets.sheet import MAX_SCANNED_CELLS, Sheet, collect

# What archives, XML parsers and the readers of workbooks raise between them for a damaged file.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, RuntimeError, SyntaxError),
    *(ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError),
)


class Page(NamedTuple):
    """A workbook's sheet, a document's table or an archive's file, with the function that reads it."""

    name: str | None
    load: Callable[[], Sheet]
    is_hidden: bool = False


class Merge(NamedTuple):
    """The numbers of the rows, from 1, and the columns, from 0, that one cell covers."""

    rows: range
    columns: range


@dataclasses.dataclass(kw_only=True)
class StoredCells:
    """A page's numbered rows, and how they are shown. A reader may add to the rest as `rows` is consumed."""

    rows: Iterable[tuple[int, Sequence[str | SheetCell]]] = ()
    merges: list[Merge] = dataclasses.field(default_factory=list)
    hidden_rows: set[int] = dataclasses.field(default_factory=set)
    hidden_columns: set[int] = dataclasses.field(default_factory=set)


def shown_sheet(source: str, name: str | None, stored: StoredCells, *, with_hidden: bool) -> Sheet:
    """The cells that a page shows.

    A notice counts the hidden rows and columns, and quotes nothing of them.
    """
    rows: set[int] = set()
    columns: set[int] = set()

    def visible() -> Iterator[tuple[int, Sequence[str | SheetCell]]]:
        for number, cells in stored.rows:
            if number in stored.hidden_rows:
                rows.update([number] * any(cells))
            elif hidden := _filled_among(cells, stored.hidden_columns):
                columns.update(hidden)
                yield number, ["" if at in hidden else cell for at, cell in enumerate(cells)]
            else:
                yield number, cells

    sheet = collect(source, stored.rows if with_hidden else visible())
    counts = [
        f"{len(lines):,} hidden {kind}{'s' * (len(lines) > 1)}"
        for kind, lines in (("row", rows), ("column", columns))
        if lines
    ]
    if counts:
        sheet.warn(f"left out {' and '.join(counts)}. --hidden reads what is hidden.")
    _fill_merged(sheet, stored.merges)
    return dataclasses.replace(sheet, counts_fields=False, name=name)


@contextlib.contextmanager
def refusing_damage(source: str, kind: str, *own: type[Exception]) -> Iterator[None]:
    """Turns a library's complaint about a file of some `kind` into an `InputError`."""
    complaints: tuple[type[Exception], ...] = (*_DAMAGE, *own)
    try:
        yield
    except InputError:
        raise
    except complaints as error:
        raise InputError(
            f"{source} is damaged, or is not {kind} ({str(error)[:200]}). Save it again as XLSX or CSV."
        ) from None


def _filled_among(cells: Sequence[str | SheetCell], columns: Collection[int]) -> set[int]:
    return {at for at, cell in enumerate(cells) if cell and at in columns} if columns else set()


def _fill_merged(sheet: Sheet, merges: Iterable[Merge]) -> None:
    numbers, visited = [row.number for row in sheet.rows], 0
    for merge in merges:
        top, bottom = (bisect.bisect_left(numbers, end) for end in (merge.rows.start, merge.rows.stop))
        left, right = (
            bisect.bisect_left(sheet.columns, end) for end in (merge.columns.start, merge.columns.stop)
        )
        visited += (bottom - top) * max(right - left, 1)
        if visited > MAX_SCANNED_CELLS:
            raise ValueError("its merged cells overlap")
        if top < bottom and left < right and numbers[top] == merge.rows.start and sheet.rows[top].cells[left]:
            for row in sheet.rows[top:bottom]:
                row.merged.update(dict.fromkeys(range(left, right), (sheet.rows[top], left)))
