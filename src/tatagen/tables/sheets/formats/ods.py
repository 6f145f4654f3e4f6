"""The sheets of an OpenDocument spreadsheet."""

import functools
import io
import re
import zipfile
from collections.abc import Iterator

import odfdo

from tatagen.language.numbers import CURRENCY
from tatagen.tables.sheets.entries import SheetCell
from tatagen.tables.sheets.formats.archives import check_archive
from tatagen.tables.sheets.formats.number_formats import formatted, uncalculated
from tatagen.tables.sheets.formats.pages import Merge, Page, StoredCells, refusing_damage, shown_sheet
from tatagen.tables.sheets.sheet import MAX_SCANNED_CELLS, Sheet, too_many_cells

_KIND = "an ODS workbook"
_LAST_COLUMN = 16_384
# The margin of one level of indent, in each unit.
_INDENT = {"cm": 0.353, "mm": 3.53, "in": 0.139, "pt": 10.0}


def read_ods(archive: zipfile.ZipFile, data: bytes, source: str, *, with_hidden: bool) -> list[Page]:
    """A page for each sheet of cells."""
    with refusing_damage(source, _KIND):
        check_archive(archive, source)
        document = odfdo.Document(io.BytesIO(data))
        styles = _Styles(document)
        read = functools.partial(_read, styles, source, with_hidden=with_hidden)
        return [
            Page(table.name, functools.partial(read, table), styles.is_hidden(table.style))
            for table in document.body.tables
            if not table.get_element("table:table-source")  # A copy of another file's sheet.
        ]


class _Styles:
    """What a document's styles say of how its sheets and cells are shown."""

    def __init__(self, document: odfdo.Document) -> None:
        parts = (document.styles.root, document.content.root)
        named = (one for part in parts for one in part.get_elements("*/*[@style:name]"))
        self._named = {one.get_attribute_string("style:name"): one for one in named}
        self.of_cell = functools.cache(self._of_cell)

    def is_hidden(self, name: str | None) -> bool:
        return self._find(name, "*/@table:display") == "false"

    def _of_cell(self, name: str | None) -> tuple[str, int]:
        """A cell's number format, in Excel's codes, and its indent."""
        margin = re.fullmatch(r"([\d.]+)(cm|mm|in|pt)", self._find(name, "*/@fo:margin-left"))
        indent = round(float(margin[1]) / _INDENT[margin[2]]) if margin else 0
        shown = self._find(name, "@style:data-style-name")
        # A style with a colour for negative numbers names another for the rest.
        shown = self._find(shown, "style:map/@style:apply-style-name") or shown
        if self._find(shown, "number:year"):
            return "y" + "".join(
                code for code, part in (("m", "month"), ("d", "day")) if self._find(shown, f"number:{part}")
            ), indent
        if not (places := self._find(shown, "number:number/@number:decimal-places")):
            return "General", indent
        digits = "0" * min(int(self._find(shown, "number:number/@number:min-integer-digits") or 1), 20) or "0"
        factor = self._find(shown, "number:number/@number:display-factor")
        sign = re.search(CURRENCY, self._find(shown, "*/text()"))
        codes = f"{digits}.{'0' * min(int(places), 20)}".rstrip(".") + "," * (factor.count("0") // 3)
        return f'"{sign[0]}"{codes}' if sign else codes, indent

    def _find(self, name: str | None, path: str) -> str:
        """The first result of an XPath in a style, or else in its parent."""
        style = self._named.get(name)
        parent = (
            self._named.get(style.get_attribute_string("style:parent-style-name"))
            if style is not None
            else None
        )
        found = (
            text if isinstance(text, str) else text.tag
            for one in (style, parent)
            if one is not None
            for text in one.xpath(path)
        )
        return next(filter(None, found), "")


def _read(styles: _Styles, source: str, table: odfdo.Table, *, with_hidden: bool) -> Sheet:
    place, stored = f'{source}, sheet "{table.name}"', StoredCells()
    defaults: list[str | None] = []
    with refusing_damage(source, _KIND):
        for column in table.get_elements(".//table:table-column"):
            count = min(_repeats(column, "columns-repeated"), _LAST_COLUMN - len(defaults))
            stored.hidden_columns.update(range(len(defaults), len(defaults) + count * _is_hidden(column)))
            defaults += [column.get_attribute_string("table:default-cell-style-name")] * count
        stored.rows = _rows(styles, table, defaults, stored, place)
        return shown_sheet(place, table.name, stored, with_hidden=with_hidden)


def _rows(
    styles: _Styles, table: odfdo.Table, defaults: list[str | None], stored: StoredCells, place: str
) -> Iterator[tuple[int, list[str | SheetCell]]]:
    """Each row, once for each time that it is repeated, unless it is empty."""
    number = 1
    for row in table.get_elements(".//table:table-row"):
        cells: list[str | SheetCell] = []
        column = 0
        for cell in row.get_elements("table:table-cell|table:covered-table-cell"):
            count = _repeats(cell, "columns-repeated")
            style = cell.get_attribute_string("table:style-name") or "".join(
                filter(None, defaults[column : column + 1])
            )
            if (
                isinstance(cell, odfdo.Cell)
                and not cell.is_covered()
                and (shown := _cell(cell, *styles.of_cell(style)))
            ):
                if column + count > MAX_SCANNED_CELLS:
                    raise too_many_cells(place)
                cells += [""] * (column - len(cells)) + [shown] * count
                down, across = _repeats(cell, "rows-spanned"), _repeats(cell, "columns-spanned")
                stored.merges += [Merge(range(number, number + down), range(column, column + across))] * (
                    down * across > 1
                )
            column += count
        count = _repeats(row, "rows-repeated")
        for copy in range(number, number + (count if cells else 1)):
            stored.hidden_rows.update([copy] * _is_hidden(row))
            yield copy, cells
        number += count


def _cell(cell: odfdo.Cell, number_format: str, indent: int) -> str | SheetCell:
    if cell.type in (None, "string"):
        text = "\n".join(line.inner_text for line in cell.get_elements("text:p"))
        return (
            uncalculated()
            if cell.formula and not (text or cell.type)
            else text and formatted(text, None, indent)
        )
    value = cell.value
    if cell.type in ("float", "percentage", "currency") and not isinstance(value, int):
        value = float(str(value))
    sign = {"percentage": "%", "currency": f'"{cell.currency or ""}"'}.get(cell.type or "", "")
    return formatted(value, "[h]:mm" if cell.type == "time" else number_format + sign)


def _repeats(element: odfdo.Element, what: str) -> int:
    return max(element.get_attribute_integer(f"table:number-{what}") or 1, 1)


def _is_hidden(line: odfdo.Element) -> bool:
    return line.get_attribute_string("table:visibility") in ("collapse", "filter")
