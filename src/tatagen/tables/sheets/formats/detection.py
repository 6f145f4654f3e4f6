"""Tells a file's format by its contents, and gives its pages.

Each format's library is imported only for it.
"""

import dataclasses
import functools
import io
import re
import zipfile
from typing import NamedTuple

from tatagen.errors import InputError
from tatagen.storage.limits import MAX_TABLE_FILE_BYTES
from tatagen.storage.text_files import decode_text, without_escapes
from tatagen.tables.sheets.formats.archives import gunzipped, table_members
from tatagen.tables.sheets.formats.markdown import is_markdown, read_markdown
from tatagen.tables.sheets.formats.pages import Page, refusing_damage
from tatagen.tables.sheets.formats.separated import read_separated
from tatagen.tables.sheets.sheet import Sheet

_GZIP, _ZIP, _OLD_OFFICE, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_JSON_START = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+[\[\]{])')
_HTML_START, _HTML_TABLE = re.compile(r"\s*+<[!?\w]"), re.compile(r"<table[\s>]", re.IGNORECASE)
_SNIFFED_CHARACTERS = 1_000_000


class FileContents(NamedTuple):
    """A file's pages, or else its text if it is JSON. A workbook's pages are sheets, with names."""

    pages: list[Page]
    is_workbook: bool = False
    json: str = ""


def open_file(
    data: bytes, source: str, *, encoding: str | None, with_hidden: bool, is_json: bool
) -> FileContents:
    """What a file holds, once it is unpacked."""
    data = gunzipped(data, source) if data.startswith(_GZIP) else data
    if not data.startswith(_ZIP):
        return _unpacked(data, source, encoding, with_hidden, is_json)
    with refusing_damage(source, "an XLSX workbook or a zip archive"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        if pages := _zipped_workbook(archive, data, source, with_hidden):
            return FileContents(pages, is_workbook=True)
        members = [(one.filename, archive.read(one)) for one in table_members(archive, source)]
    found = [
        (name, _member(content, f"{source}, {name}", encoding, with_hidden)) for name, content in members
    ]
    if len(found) == 1:
        return found[0][1]
    named = [
        Page(page.name or name, functools.partial(_named, page, name), page.is_hidden)
        for name, one in found
        for page in one.pages
    ]
    return FileContents(named, is_workbook=True)


def _zipped_workbook(archive: zipfile.ZipFile, data: bytes, source: str, with_hidden: bool) -> list[Page]:
    names = archive.namelist()
    if any(re.fullmatch(r"xl/workbook\d*\.xml", name) for name in names):
        from tatagen.tables.sheets.formats.xlsx import read_xlsx

        return read_xlsx(archive, data, source, with_hidden=with_hidden)
    if "content.xml" in names and "mimetype" in names:
        from tatagen.tables.sheets.formats.ods import read_ods

        return read_ods(archive, data, source, with_hidden=with_hidden)
    return []


def _member(data: bytes, source: str, encoding: str | None, with_hidden: bool) -> FileContents:
    if not data.startswith(_ZIP):
        return _unpacked(data, source, encoding, with_hidden, is_json=False)
    with refusing_damage(source, "an XLSX workbook"):
        return FileContents(
            _zipped_workbook(zipfile.ZipFile(io.BytesIO(data)), data, source, with_hidden), is_workbook=True
        )


def _named(page: Page, name: str) -> Sheet:
    return dataclasses.replace(page.load(), name=page.name or name)


def _unpacked(
    data: bytes, source: str, encoding: str | None, with_hidden: bool, is_json: bool
) -> FileContents:
    if data.startswith(_OLD_OFFICE):
        from tatagen.tables.sheets.formats.xls import read_xls

        return FileContents(read_xls(data, source, with_hidden=with_hidden), is_workbook=True)
    if data.startswith(_PARQUET):
        from tatagen.tables.sheets.formats.columnar import read_parquet

        return FileContents([Page(None, functools.partial(read_parquet, data, source))])
    text = decode_text(data, source, encoding, MAX_TABLE_FILE_BYTES)
    if is_json or _JSON_START.match(text):
        return FileContents([], json=text or " ")
    text = without_escapes(text) if "\x1b" in text or "\x9b" in text else text
    if _HTML_START.match(text) and _HTML_TABLE.search(text):
        from tatagen.tables.sheets.formats.html import read_html

        return FileContents(read_html(text, source, with_hidden=with_hidden))
    if _HTML_START.match(text) and text.rstrip().endswith(">") and not is_markdown(text):
        raise InputError(f"{source} is a web page or XML, with no HTML table. Save the table as XLSX or CSV.")
    sheets = read_markdown(text, source) if is_markdown(text[:_SNIFFED_CHARACTERS]) else []
    pages = [Page(None, functools.partial(dataclasses.replace, sheet)) for sheet in sheets]
    return FileContents(pages or [Page(None, functools.partial(read_separated, text, source))])
