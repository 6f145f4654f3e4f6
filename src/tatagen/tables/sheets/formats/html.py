"""The tables of a web page."""

import contextlib
import functools
import re
from collections.abc import Iterator

import cssselect
import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from tatagen.tables.sheets.formats.pages import Merge, Page, StoredCells, refusing_damage, shown_sheet
from tatagen.tables.sheets.sheet import MAX_SCANNED_CELLS, Sheet, too_many_cells

_KIND = "a web page"
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)", re.IGNORECASE)
_RULE = re.compile(r"(?<![^}])([^{}]++)\{([^{}]*+)\}")
_CONDITIONAL = re.compile(r"/\*.*?\*/|@[^{};]*+(?:;|\{(?:[^{}]++|\{[^{}]*+\})*+\})", re.DOTALL)
_BREAKS = frozenset({"br", "p", "div", "li"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "title"})
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_COLUMNS, _MOST_ROWS = 1000, 65534  # The largest spans that HTML allows.


def read_html(text: str, source: str, *, with_hidden: bool) -> list[Page]:
    """A page for each table that holds no other. Its rows are counted from 1, and its caption is row 0."""
    if text.count("<") > 2 * MAX_SCANNED_CELLS:
        raise too_many_cells(source)
    with refusing_damage(source, _KIND, lxml.etree.LxmlError):
        root = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    _apply_styles(root)
    pages, heading = list[Page](), ""
    for element in root.iter("table", *_HEADINGS):
        is_hidden = any(map(_is_hidden, (element, *element.iterancestors())))
        if element.tag != "table":
            heading = heading if is_hidden else _text(element, with_hidden)
        elif element.find(".//table") is None:
            place = f"{source}, table {len(pages) + 1}" if pages else source
            pages.append(
                Page(None, functools.partial(_read, element, place, heading, with_hidden), is_hidden)
            )
    return pages


def _apply_styles(root: HtmlElement) -> None:
    """Marks as hidden whatever the page's own style sheets always hide."""
    for style in root.iter("style"):
        for selectors, rules in _RULE.findall(_CONDITIONAL.sub("", style.text or "")):
            for selector in selectors.split(",") if _UNSEEN.search(rules) else ():
                with contextlib.suppress(cssselect.SelectorError):  # Such as "::before"
                    for element in root.cssselect(selector):
                        element.set("hidden", "")


def _read(table: HtmlElement, place: str, heading: str, with_hidden: bool) -> Sheet:
    stored, caption = StoredCells(), table.find("caption")
    title = heading if caption is None else _text(caption, with_hidden)
    stored.rows = _rows(table, title, stored, with_hidden)
    with refusing_damage(place, _KIND):
        return shown_sheet(place, None, stored, with_hidden=with_hidden)


def _rows(
    table: HtmlElement, title: str, stored: StoredCells, with_hidden: bool
) -> Iterator[tuple[int, list[str]]]:
    yield 0, [title]
    covered: dict[int, int] = {}  # The last row that a cell above takes up, by column.
    # A footer may be written before the body, and is shown after it.
    rows = sorted(table.iter("tr"), key=lambda row: next(row.iterancestors("tfoot"), None) is not None)
    for number, row in enumerate(rows, 1):
        cells: list[str] = []
        for cell in row.iterchildren("td", "th"):
            while covered.get(len(cells), 0) >= number:
                cells.append("")
            down, across = _span(cell, "rowspan", _MOST_ROWS), _span(cell, "colspan", _MOST_COLUMNS)
            columns = range(len(cells), len(cells) + across)
            if columns.stop > MAX_SCANNED_CELLS:
                raise ValueError("a row is too long")
            covered |= dict.fromkeys(columns if down > 1 else (), number + down - 1)
            stored.merges += [Merge(range(number, number + down), columns)] * (down * across > 1)
            cells += [_text(cell, with_hidden), *[""] * (across - 1)]
        stored.hidden_rows.update(
            [number] * any(map(_is_hidden, (row, *row.iterancestors("thead", "tbody", "tfoot"))))
        )
        yield number, cells


def _span(cell: HtmlElement, name: str, most: int) -> int:
    given = (cell.get(name) or "").strip()
    return min(max(int(given[:9]), 1), most) if given.isdecimal() else 1


def _is_hidden(element: HtmlElement) -> bool:
    return "hidden" in element.attrib or _UNSEEN.search(element.get("style") or "") is not None


def _text(element: HtmlElement, with_hidden: bool) -> str:
    """What a browser shows, on one line. No-break spaces stay, since they may be an indent."""
    return re.sub(r"[ \t\r\n]+", " ", "".join(_pieces(element, with_hidden))).strip(" ")


def _pieces(element: HtmlElement, with_hidden: bool) -> Iterator[str]:
    if (
        not isinstance(element.tag, str)
        or element.tag in ("script", "style")
        or (_is_hidden(element) and not with_hidden)
    ):
        return
    if element.tag == "sup":  # The 1 of "120<sup>1</sup>" is no digit of 120.
        mark = element.text_content().strip()
        yield mark.translate(_RAISED) if mark.isdecimal() else f" {mark}" if len(mark) == 1 else mark
        return
    yield " " * (element.tag in _BREAKS) + (element.text or "")
    for child in element:
        yield from _pieces(child, with_hidden)
        yield child.tail or ""
