"""The sheets of an XLSX workbook, in the usual form or in Strict OOXML."""

import dataclasses
import functools
import io
import re
import warnings
import zipfile
from collections.abc import Iterable
from typing import IO, Any

from lxml import etree
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.escape import unescape

from tatagen.tables.sheets.entries import SheetCell
from tatagen.tables.sheets.formats.archives import MAX_TAGS, check_archive, count_tags
from tatagen.tables.sheets.formats.number_formats import formatted, uncalculated
from tatagen.tables.sheets.formats.pages import Merge, Page, StoredCells, refusing_damage, shown_sheet
from tatagen.tables.sheets.sheet import Sheet, too_many_cells

_KIND = "an XLSX workbook"
_LAST_COLUMN = 16_384
# Strict OOXML differs from the usual form, as far as cells go, only in its namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"


@dataclasses.dataclass(kw_only=True)
class _Markup(StoredCells):
    """What openpyxl's read-only mode does not tell. `results` has each formula's stored one, by its cell."""

    results: dict[tuple[int, int], str | None] = dataclasses.field(default_factory=dict)


def read_xlsx(archive: zipfile.ZipFile, data: bytes, source: str, *, with_hidden: bool) -> list[Page]:
    """A page for each sheet of cells."""
    with refusing_damage(source, _KIND), warnings.catch_warnings():
        # These are about what openpyxl would lose if it saved the file again.
        warnings.filterwarnings("ignore", module="openpyxl")
        check_archive(archive, source)
        workbook = archive.read(next(name for name in archive.namelist() if name.startswith("xl/workbook")))
        file = _in_usual_namespaces(archive) if _STRICT.search(workbook) else io.BytesIO(data)
        book = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
        book.read()
    is_stale = re.search(rb'fullCalcOnLoad="(?:1|true)"', workbook) is not None
    read = functools.partial(_read, book, source, is_stale=is_stale, with_hidden=with_hidden)
    return [
        Page(one.title, functools.partial(read, one), one.sheet_state != "visible")
        for one in book.wb.worksheets
    ]


def _in_usual_namespaces(archive: zipfile.ZipFile) -> io.BytesIO:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, _STRICT.sub(_USUAL, archive.read(name)))
    return file


def _read(book: ExcelReader, source: str, worksheet: Any, *, is_stale: bool, with_hidden: bool) -> Sheet:
    place = f'{source}, sheet "{worksheet.title}"'
    with refusing_damage(source, _KIND), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")
        path = next(part.target for sheet, part in book.parser.find_sheets() if sheet.name == worksheet.title)
        with book.archive.open(path) as file:
            if count_tags(file) > MAX_TAGS:
                raise too_many_cells(place)
        with book.archive.open(path) as file:
            markup = _markup(file)
        # A program that cannot calculate writes 0 for every formula, and asks the next one to.
        are_placeholders = is_stale and not any(one not in (None, "0") for one in markup.results.values())
        unknown = {cell for cell, result in markup.results.items() if result is None or are_placeholders}
        # Some programs write a wrong size, which would cut the table short.
        worksheet.reset_dimensions()
        markup.rows = (
            (number, _cells(row, number, unknown)) for number, row in enumerate(worksheet.iter_rows(), 1)
        )
        return shown_sheet(place, worksheet.title, markup, with_hidden=with_hidden)


def _cells(row: Iterable[Any], number: int, unknown: set[tuple[int, int]]) -> list[str | SheetCell]:
    return [uncalculated() if (number, column) in unknown else _cell(cell) for column, cell in enumerate(row)]


def _cell(cell: Any) -> str | SheetCell:
    if cell.value is None:
        return ""
    if isinstance(cell.value, str):
        return formatted(unescape(cell.value), cell.number_format, int(cell.alignment.indent))
    return formatted(cell.value, cell.number_format)


def _markup(file: IO[bytes]) -> _Markup:
    found, number = _Markup(), 0
    tags = ("{*}row", "{*}col", "{*}mergeCell")
    for _, element in etree.iterparse(file, tag=tags, resolve_entities=False):
        tag = etree.QName(element).localname
        if tag == "row":
            number = int(element.get("r") or number + 1)
            found.hidden_rows.update([number] * _is_hidden(element, "ht"))
            found.results.update(_results(element, number) if element.find("{*}c/{*}f") is not None else {})
            element.clear()
        elif tag == "col" and _is_hidden(element, "width"):
            found.hidden_columns.update(
                range(int(element.attrib["min"]) - 1, min(int(element.attrib["max"]), _LAST_COLUMN))
            )
        elif tag == "mergeCell":
            left, top, right, bottom = range_boundaries(element.attrib["ref"])
            if left and top and right and bottom:
                found.merges.append(Merge(range(top, bottom + 1), range(left - 1, right)))
    return found


def _is_hidden(line: etree._Element, size: str) -> bool:
    return line.get("hidden") in ("1", "true") or float(line.get(size, 1)) == 0


def _results(row: etree._Element, number: int) -> dict[tuple[int, int], str | None]:
    found = {}
    for place, cell in enumerate(row):
        if len(cell) and str(cell[0].tag).endswith("}f") and cell.get("t") not in ("str", "inlineStr"):
            letters = cell.get("r", "").rstrip("0123456789")
            found[number, column_index_from_string(letters) - 1 if letters else place] = (
                cell.findtext("{*}v") or None
            )
    return found
