"""Compressed files, and the limits on what they unpack to."""

import gzip
import io
import re
import zipfile
from pathlib import PurePosixPath
from typing import IO

from tatagen.errors import InputError
from tatagen.storage.limits import MAX_FILE_BYTES, MAX_TABLE_FILE_BYTES
from tatagen.tables.sheets.formats.pages import refusing_damage

# A cell takes up to ten tags with its formula and its shared text. Tags are counted far faster than parsed.
MAX_TAGS = 4_000_000
_NEVER_PARSED = re.compile(r"xl/(?:pivotCache/|calcChain|media/)|Pictures/|Thumbnails/")
_SUFFIXES = frozenset(
    {".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".html", ".htm", ".md", ".parquet"}
)
_MOST_MEMBERS = 100


def gunzipped(data: bytes, source: str) -> bytes:
    """What a gzip file holds. No more than the limit is ever unpacked."""
    with refusing_damage(source, "a gzip file"), gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
        unpacked = file.read(MAX_TABLE_FILE_BYTES + 1)
    if len(unpacked) > MAX_TABLE_FILE_BYTES:
        raise _too_large(source)
    return unpacked


def table_members(archive: zipfile.ZipFile, source: str) -> list[zipfile.ZipInfo]:
    """An archive's files that may hold tables, the largest first, since the rest tend to describe it."""
    paths = ((one, PurePosixPath(one.filename)) for one in archive.infolist())
    found = [one for one, path in paths if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")]
    if not found:
        raise InputError(f"{source} is a zip archive, but holds no table. Save the table as XLSX or CSV.")
    # zipfile never unpacks more than the size that an entry declares.
    if sum(one.file_size for one in found) > MAX_TABLE_FILE_BYTES or len(found) > _MOST_MEMBERS:
        raise _too_large(source)
    return sorted(found, key=lambda one: -one.file_size)


def check_archive(archive: zipfile.ZipFile, source: str) -> None:
    """Refuses a workbook whose XML would take long to parse, or declares entities."""
    too_large = InputError(
        f"{source} is over the limit for a workbook once unpacked ({MAX_FILE_BYTES // 10**6} MB, or "
        f"{MAX_TAGS:,} XML tags). Copy the table into a workbook of its own, or save it as CSV."
    )
    if sum(part.file_size for part in archive.infolist()) > MAX_FILE_BYTES:
        raise too_large
    tags = 0
    for part in archive.infolist():
        with archive.open(part) as file:
            start = file.read(2**16)
            if (
                b"<!DOCTYPE" in start
                and part.filename.endswith((".xml", ".rels"))
                and "META-INF" not in part.filename
            ):
                raise ValueError("it declares XML entities")
            # Of a sheet that states its size, only the start is parsed until it is chosen.
            if not (
                _NEVER_PARSED.match(part.filename) or (b"<worksheet" in start and b"<dimension " in start)
            ):
                tags += start.count(b"<") + count_tags(file)
        if tags > MAX_TAGS:
            raise too_large


def count_tags(file: IO[bytes]) -> int:
    return sum(chunk.count(b"<") for chunk in iter(lambda: file.read(2**20), b""))


def _too_large(source: str) -> InputError:
    return InputError(
        f"{source} unpacks to over {MAX_TABLE_FILE_BYTES // 10**6} MB, or over {_MOST_MEMBERS} files. "
        "Unpack it, and name one smaller file."
    )
