"""Writes a report's files into a folder, replacing only what an earlier report wrote there."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from tatagen.errors import InputError
from tatagen.files import check_writable, write_atomically
from tatagen.report.markup import figure_names, format_latex, format_markdown
from tatagen.report.page import Section, render_page
from tatagen.report.parts import Part, Plot
from tatagen.storage.versions import StoredFormat

PAGE, MARKDOWN, LATEX = "report.html", "report.md", "report.tex"
_RECORD_FILE = ".tatagen-report.json"
_FORMAT = StoredFormat(version=1, remedy="Choose another --out.")


def report_files(parts: Sequence[Part], sections: Sequence[Section]) -> dict[str, bytes]:
    """The contents of a report's files, by name."""
    texts = {MARKDOWN: format_markdown(parts), LATEX: format_latex(parts), PAGE: render_page(sections, parts)}
    files = {name: text.encode() for name, text in texts.items()}
    for part, name in figure_names(parts):
        if isinstance(part, Plot):
            files |= {f"{name}.svg": part.svg, f"{name}.pdf": part.pdf}
    return files


def check_replaceable(folder: Path, names: Iterable[str]) -> None:
    """Refuses a file of one of these names unless it is as a report left it."""
    written = _written(folder)
    for path in (folder / name for name in names):
        check_writable(path)
        if path.exists() and not _is_among(path, written):
            raise InputError(
                f"{path} was not written by a report, or has been edited since, and would be replaced. "
                "Choose another --out, or move or delete that file."
            )


def write_report(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Writes the files, and removes an earlier report's other figures unless they were edited."""
    check_replaceable(folder, files)
    contents = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
    before, now = _written(folder), {(name, _checksum(data)) for name, data in contents.items()}
    # With both on record, a report that is killed part way leaves no file that the next would refuse.
    _record(folder, before | now)
    for name, data in contents.items():
        write_atomically(folder / name, data)
    for path in folder.glob("figure-*"):
        if path.name not in contents and _is_among(path, before):
            path.unlink()
    _record(folder, now)


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _is_among(path: Path, written: set[tuple[str, str]]) -> bool:
    return path.is_file() and (path.name, _checksum(path.read_bytes())) in written


def _written(folder: Path) -> set[tuple[str, str]]:
    if not (path := folder / _RECORD_FILE).is_file():
        return set()
    return _FORMAT.parse(path.read_bytes(), path, lambda files: set(map(tuple, files)))


def _record(folder: Path, files: set[tuple[str, str]]) -> None:
    write_atomically(folder / _RECORD_FILE, json.dumps(_FORMAT.stamp(files=sorted(files))) + "\n")
