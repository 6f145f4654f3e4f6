"""The sheets of an XLS workbook, as Excel saved them until 2007."""

import datetime
import functools
import io

import xlrd

from tatagen.errors import InputError
from tatagen.tables.sheets.entries import SheetCell
from tatagen.tables.sheets.formats.number_formats import formatted, is_duration
from tatagen.tables.sheets.formats.pages import Merge, Page, StoredCells, refusing_damage, shown_sheet
from tatagen.tables.sheets.sheet import Sheet

_KIND = "an XLS workbook"
_OWN = (xlrd.XLRDError, xlrd.compdoc.CompDocError)
# An XLSX workbook with a password is wrapped in the same container as XLS.
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read_xls(data: bytes, source: str, *, with_hidden: bool) -> list[Page]:
    """A page for each sheet of cells."""
    if _ENCRYPTED in data:
        raise InputError(f"{source} has a password. Save it again without one.")
    with refusing_damage(source, _KIND, *_OWN):
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    read = functools.partial(_read, book, source, with_hidden=with_hidden)
    return [Page(one.name, functools.partial(read, one), one.visibility != 0) for one in book.sheets()]


def _read(book: xlrd.Book, source: str, page: xlrd.sheet.Sheet, *, with_hidden: bool) -> Sheet:
    stored = StoredCells(
        rows=((index + 1, [_cell(book, cell) for cell in page.row(index)]) for index in range(page.nrows)),
        merges=[
            Merge(range(top + 1, bottom + 1), range(left, right))
            for top, bottom, left, right in page.merged_cells
        ],
        hidden_rows={index + 1 for index, row in page.rowinfo_map.items() if row.hidden},
        hidden_columns={index for index, column in page.colinfo_map.items() if column.hidden},
    )
    with refusing_damage(source, _KIND, *_OWN):
        return shown_sheet(f'{source}, sheet "{page.name}"', page.name, stored, with_hidden=with_hidden)


def _cell(book: xlrd.Book, cell: xlrd.sheet.Cell) -> str | SheetCell:
    if cell.ctype in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
        return ""
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code[cell.value])
    style, value = book.xf_list[cell.xf_index], cell.value
    number_format = (
        book.format_map[style.format_key].format_str if style.format_key in book.format_map else ""
    )
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif cell.ctype == xlrd.XL_CELL_DATE and (is_duration(number_format or "") or value < 1):
        value = datetime.timedelta(days=value)
    elif cell.ctype == xlrd.XL_CELL_DATE:
        value = xlrd.xldate_as_datetime(value, book.datemode)
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    return formatted(value, number_format, style.alignment.indent_level)
