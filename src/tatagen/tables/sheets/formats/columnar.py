"""Parquet files, and text files too long to read cell by cell, held by column in Polars."""

import dataclasses
import io
from collections.abc import Iterable

import polars as pl

from tatagen.errors import InputError
from tatagen.storage.limits import MAX_LONG_CELLS, MAX_LONG_ROWS
from tatagen.tables.sheets.entries import SheetCell
from tatagen.tables.sheets.formats.objects import cell_of
from tatagen.tables.sheets.formats.pages import refusing_damage
from tatagen.tables.sheets.sheet import Sheet, collect, is_long

NUMBER = "number"
# Its start, its end, and rows from all through it, in numbers that show what each column holds.
_HEAD, _TAIL, _SPREAD = 200, 40, 800


@dataclasses.dataclass(frozen=True)
class ColumnStore:
    """All of a file's rows. The frame has each row's `NUMBER`, and the file's columns, named "0", "1".

    Attributes:
        blank: The file's sheet, without rows.
        frame: The rows. Those of a text file are text.
        header: The names of the columns, where the frame has no row for them.
    """

    blank: Sheet
    frame: pl.DataFrame
    header: tuple[str, ...] = ()

    def sheet_of(self, rows: pl.DataFrame) -> Sheet:
        """A sheet of some of the rows, with every column."""
        lines: Iterable[tuple[int, list[str | SheetCell]]]
        lines = (
            (number, list(map(cell_of, cells)))
            for number, *cells in rows.select(self.frame.columns).iter_rows()
        )
        read = collect(
            self.blank.source,
            [(1, list(self.header))] * bool(self.header) + list(lines),
            range(len(self.blank.columns)),
        )
        return dataclasses.replace(self.blank, rows=read.rows)

    def unpacked(self, sheet: Sheet, extra: int) -> "ColumnStore":
        """The store of a sheet whose first column of keys has been split, which made `extra` more."""
        keys = pl.col("0").str.splitn(",", extra + 1)
        columns = [*(keys.struct[at] for at in range(extra + 1)), *map(pl.col, self.frame.columns[2:])]
        frame = self.frame.select(NUMBER, *(column.alias(str(at)) for at, column in enumerate(columns)))
        return ColumnStore(dataclasses.replace(sheet, rows=(), store=None), frame)

    def sample(self) -> Sheet:
        """The whole file's sheet if it is short. Otherwise that of a sample, with this as its `store`."""
        rows = self.frame
        if not is_long(rows.height, rows.height * rows.width):
            return self.sheet_of(rows)
        parts = (rows.head(_HEAD), rows.sample(_SPREAD, seed=0, with_replacement=True), rows.tail(_TAIL))
        return dataclasses.replace(self.sheet_of(pl.concat(parts).unique(NUMBER).sort(NUMBER)), store=self)


def read_parquet(data: bytes, source: str) -> Sheet:
    """A Parquet file's sheet. The names of its columns are row 1."""
    with refusing_damage(source, "a Parquet file", pl.exceptions.PolarsError):
        lazy = pl.scan_parquet(io.BytesIO(data))
        schema = lazy.collect_schema()
        check_size(source, lazy.select(pl.len()).collect().item(), len(schema))
        # pandas stores its own numbering of the rows under such a name.
        names = ["" if name.startswith("__index_level_") else name for name in schema]
        columns = (_plain(pl.nth(at), kind).alias(str(at)) for at, kind in enumerate(schema.values()))
        frame = lazy.select(columns).with_row_index(NUMBER, offset=2).collect()
    blank = Sheet(
        source=source, rows=(), columns=range(len(names)), separator=",", counts_fields=False, header_rows=1
    )
    return ColumnStore(blank, frame, tuple(names)).sample()


def read_long_text(text: str, source: str, separator: str, width: int) -> Sheet:
    """The sheet of a long text, none of whose records has more than `width` fields."""
    check_size(source, text.count("\n"), width)
    try:
        # A first record of full width lets those of a title be shorter.
        data = (separator * (width - 1) + "\n" + text).encode()
        schema = dict.fromkeys(map(str, range(width)), pl.String)
        frame = pl.read_csv(data, has_header=False, separator=separator, schema=schema)
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"{source}: a row has more cells than the first rows, or a quoted cell does not end "
            f"({str(error).splitlines()[0][:100]}). Put quotes round any cell that holds a separator."
        ) from None
    blank = Sheet(source=source, rows=(), columns=range(width), separator=separator, counts_fields=False)
    return ColumnStore(blank, frame.with_row_index(NUMBER).slice(1)).sample()


def check_size(source: str, rows: int, width: int) -> None:
    if rows > MAX_LONG_ROWS or rows * width > MAX_LONG_CELLS:
        raise InputError(
            f"{source} is over the limit of {MAX_LONG_ROWS:,} rows or {MAX_LONG_CELLS:,} cells. "
            "Split it, or keep only the rows and columns to describe."
        )


def _plain(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    """A column as text or numbers. A float32 goes through its text, since 0.1 would be 0.10000000149."""
    if kind.is_nested() or kind in (pl.Binary, pl.Object):
        return pl.when(column.is_null()).then(pl.lit(None, pl.String))
    if kind == pl.Float32:
        return column.cast(pl.String).cast(pl.Float64)
    if kind == pl.Datetime:
        return column.dt.to_string("%F %T").str.strip_suffix(" 00:00:00")
    return column if kind.is_numeric() or kind == pl.Duration else column.cast(pl.String)
