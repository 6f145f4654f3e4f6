"""A sheet from an XLSX workbook."""

import bisect
import dataclasses
import io
import logging
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree import ElementTree

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import range_boundaries

from tatagen.errors import InputError
from tatagen.storage.limits import MAX_FILE_BYTES
from tatagen.tables.sheets.cell_formats import formatted
from tatagen.tables.sheets.entries import SheetCell
from tatagen.tables.sheets.sheet import MAX_SCANNED_CELLS, Sheet, collect, quoted, too_many_cells

_log = logging.getLogger(__name__)

# A cell takes up to ten tags with its formula and its shared text. Tags are counted far faster than parsed.
_MAX_TAGS = MAX_SCANNED_CELLS
_NEVER_PARSED = re.compile(r"xl/(?:pivotCache/|calcChain|media/)")
# What zipfile, the XML parsers and openpyxl raise between them for a damaged file.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
)


def read_workbook(data: bytes, source: str, wanted: str | int | None) -> Sheet:
    """The sheet with this name or number, or else the first visible one that has a table of numbers."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            # These are about what openpyxl would lose if it saved the file again.
            warnings.filterwarnings("ignore", module="openpyxl")
            _check_archive(archive, source)
            book = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            book.read()
            if wanted is None:
                return _first_table(book, source)
            return _read(book, _named(book.wb.worksheets, str(wanted), source), source)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{source} is damaged, or is not an XLSX workbook ({str(error)[:200]}). "
            "Save it again as XLSX or CSV."
        ) from None


def _check_archive(archive: zipfile.ZipFile, source: str) -> None:
    if not any(re.fullmatch(r"xl/workbook\d*\.xml", name) for name in archive.namelist()):
        raise InputError(
            f"{source} is a zip archive, but not an XLSX workbook. Save the table as XLSX or CSV."
        )
    too_large = InputError(
        f"{source} is over the limit for a workbook once unpacked ({MAX_FILE_BYTES // 10**6} MB, or "
        f"{_MAX_TAGS:,} XML tags). Copy the table into a workbook of its own."
    )
    # zipfile never unpacks more than the size that an entry declares.
    if sum(part.file_size for part in archive.infolist()) > MAX_FILE_BYTES:
        raise too_large
    tags = 0
    for part in archive.infolist():
        with archive.open(part) as file:
            chunk = file.read(2**16)
            if b"<!DOCTYPE" in chunk and part.filename.endswith((".xml", ".rels")):
                raise ValueError("it declares XML entities")
            # Of a sheet that states its size, only the start is parsed until it is chosen.
            if _NEVER_PARSED.match(part.filename) or (b"<worksheet" in chunk and b"<dimension " in chunk):
                continue
            while chunk:
                tags += chunk.count(b"<")
                if tags > _MAX_TAGS:
                    raise too_large
                chunk = file.read(2**20)


def _named(sheets: list[Any], wanted: str, source: str) -> Any:
    named = [sheet for sheet in sheets if sheet.title.strip().casefold() == wanted.strip().casefold()]
    numbered = [sheet for number, sheet in enumerate(sheets, 1) if str(number) == wanted]
    if not named and not numbered:
        names = ", ".join(f'"{sheet.title}"' for sheet in sheets)
        raise InputError(
            f"{source} has no sheet {quoted(wanted)}. Give --sheet one of {names}, or its number from 1."
        )
    return (named or numbered)[0]


def _first_table(book: ExcelReader, source: str) -> Sheet:
    visible = [sheet for sheet in book.wb.worksheets if sheet.sheet_state == "visible"] or book.wb.worksheets
    best, most = None, -1
    for candidate in visible:
        sheet = _read(book, candidate, source)
        wide = [row for row in sheet.rows if len(row.filled) > 1]
        counted = sum(any(cell.is_number for cell in row.cells) for row in wide)
        if (merit := bool(wide) + min(counted, 2)) > most:
            best, most = sheet, merit
        if counted > 1:
            break
    if best is None:
        raise InputError(f"{source} has no sheet of cells. Save the table as XLSX or CSV.")
    if others := [sheet.title for sheet in visible if sheet.title != best.name]:
        _log.warning(
            '%s: read the sheet "%s". --sheet chooses another: %s.', source, best.name, quoted(*others)
        )
    return best


def _read(book: ExcelReader, worksheet: Any, source: str) -> Sheet:
    source = f'{source}, sheet "{worksheet.title}"'
    # Read-only mode keeps memory small, but tells of neither merged cells nor formulas. The XML does.
    path = next(part.target for sheet, part in book.parser.find_sheets() if sheet.name == worksheet.title)
    with book.archive.open(path) as file:
        if sum(chunk.count(b"<") for chunk in iter(lambda: file.read(2**20), b"")) > _MAX_TAGS:
            raise too_many_cells(source)
    # Some programs write a wrong size, which would cut the table short.
    worksheet.reset_dimensions()
    rows = enumerate(map(_cells, worksheet.iter_rows()), 1)
    sheet = dataclasses.replace(collect(source, rows), counts_fields=False, name=worksheet.title)
    with book.archive.open(path) as file:
        _fill_merged(sheet, list(_merged_ranges(file, source)))
    return sheet


def _cells(row: Iterable[Any]) -> list[str | SheetCell]:
    return ["" if cell.value is None else formatted(cell.value, cell.number_format) for cell in row]


def _merged_ranges(file: Any, source: str) -> Iterator[str]:
    """The ranges of a sheet's merged cells. Refuses a formula that has no stored result."""
    for _, element in ElementTree.iterparse(file):
        if element.tag.endswith("}mergeCell"):
            yield element.attrib["ref"]
        elif element.tag.endswith("}c") and len(element) and element[0].tag.endswith("}f"):
            if element.get("t") not in ("str", "inlineStr") and not element.findtext("{*}v"):
                raise InputError(
                    f"{source}, cell {element.get('r')}: its formula has no stored result. "
                    "Open the workbook in a spreadsheet program and save it again."
                )
        elif element.tag.endswith("}row"):
            element.clear()


def _fill_merged(sheet: Sheet, ranges: list[str]) -> None:
    numbers, visited = [row.number for row in sheet.rows], 0
    for left, top, right, bottom in map(range_boundaries, ranges):
        if not (left and top and right and bottom):
            continue
        rows = sheet.rows[bisect.bisect_left(numbers, top) : bisect.bisect_right(numbers, bottom)]
        columns = range(bisect.bisect_left(sheet.columns, left - 1), bisect.bisect_left(sheet.columns, right))
        visited += len(rows) * max(len(columns), 1)
        if visited > MAX_SCANNED_CELLS:
            raise ValueError("its merged cells overlap")
        if rows and columns and rows[0].number == top and (entry := rows[0].cells[columns[0]]):
            for row in rows:
                row.merged.update(dict.fromkeys(columns, entry))
