"""The prose of a Word document, as it would stand with its tracked changes accepted."""

import dataclasses
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import docx
from docx.exceptions import PythonDocxError
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn

from tatagen.documents.document import Passage
from tatagen.documents.formats.lines import UNMARKED_LEVEL
from tatagen.errors import InputError
from tatagen.storage.limits import MAX_FILE_BYTES
from tatagen.tables.sheets.formats.archives import MAX_TAGS, count_tags

# What the archive, the XML parser and python-docx raise between them.
_DAMAGE = (
    *(
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        SyntaxError,
        OpcError,
        PythonDocxError,
    ),
    *(AttributeError, LookupError, TypeError, ValueError),
)
_VALUE = qn("w:val")
# Text boxes, like tables, stand outside the run of the text.
_UNREAD = frozenset(map(qn, ("w:tbl", "w:del", "w:moveFrom", "w:txbxContent")))
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_NOTES = {qn("w:footnoteReference"): qn("w:footnote"), qn("w:endnoteReference"): qn("w:endnote")}
# Word stores the names of its own styles in English, whatever its language.
_UNREAD_STYLE = re.compile(r"toc .*|table of figures|bibliography|html preformatted|macro|.*\bcode\b.*")
_HEADING_STYLE = re.compile(r"heading (\d)|(title)|subtitle|caption")


def word_blocks(data: bytes, source: str) -> tuple[str, list[Passage]]:
    """A document's text, with a line for each paragraph and its notes, and the blocks of prose in it."""
    try:
        _check_size(zipfile.ZipFile(io.BytesIO(data)), source)
        return _blocks(docx.Document(io.BytesIO(data)))
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            f"{source} is damaged, has a password, or is not a Word document. Save it again as DOCX."
        ) from None


def _blocks(document: Any) -> tuple[str, list[Passage]]:
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    notes = dict(_notes(document))
    pieces, blocks, at, runs_on = [], list[Passage](), 0, False
    for paragraph in _within(document.element.body, "w:p"):
        style = styles.get(_setting(paragraph, "w:pPr/w:pStyle") or "", "")
        runs = [] if _UNREAD_STYLE.fullmatch(style) else list(_runs(paragraph))
        text = _text(runs)
        block = _styled(Passage(text=text, offsets=range(at, at + len(text))), paragraph, style)
        if runs_on and blocks[-1].text:
            first = blocks.pop()
            block = dataclasses.replace(
                first, text=first.text + text, offsets=[*first.offsets, *block.offsets]
            )
        blocks.append(block)
        marks = [(_NOTES[one.tag], one.get(qn("w:id"))) for run in runs for one in run if one.tag in _NOTES]
        for note in filter(None, map(notes.get, marks)):
            start, text = at + len(text) + 1, f"{text}\t{note}"
            blocks.append(Passage(text=note, offsets=range(start, start + len(note)), role="footnote"))
        # Deleting a paragraph's mark joins it to the next.
        runs_on = not marks and paragraph.find("w:pPr/w:rPr/w:del", nsmap) is not None
        pieces.append(text.replace("\n", " "))
        at += len(text) + 1
    return "\n".join(pieces), blocks


def _check_size(archive: zipfile.ZipFile, source: str) -> None:
    parts = archive.infolist()
    if (
        sum(part.file_size for part in parts) > MAX_FILE_BYTES
        or sum(count_tags(archive.open(part)) for part in parts if part.filename.endswith(".xml")) > MAX_TAGS
    ):
        raise InputError(
            f"{source} is over the limit for a document once unpacked ({MAX_FILE_BYTES // 10**6} MB, or "
            f"{MAX_TAGS:,} XML tags). Split it into smaller files."
        )


def _notes(document: Any) -> Iterator[tuple[tuple[str, str], str]]:
    """The text of each footnote and endnote, by its tag and id."""
    for relation in document.part.rels.values():
        if relation.reltype.endswith(("/footnotes", "/endnotes")):
            for note in parse_xml(relation.target_part.blob):
                text = " ".join(_text(list(_runs(one))) for one in _within(note, "w:p"))
                yield (str(note.tag), note.get(qn("w:id"), "")), text


def _within(element: Any, name: str) -> Iterator[Any]:
    """The outermost elements of a name, even inside links, insertions and content controls."""
    for child in element:
        if child.tag == qn(name):
            yield child
        elif child.tag not in _UNREAD:
            yield from _within(child, name)


def _runs(paragraph: Any) -> Iterator[Any]:
    """The runs that are neither hidden nor struck through."""
    for run in _within(paragraph, "w:r"):
        if not any(_is_on(run, f"w:rPr/w:{name}") for name in ("vanish", "strike", "dstrike")):
            yield run


def _text(runs: list[Any]) -> str:
    pieces: list[str] = []
    for run in runs:
        text = "".join(
            one.text or "" if one.tag == qn("w:t") else _CHARACTERS.get(one.tag, "") for one in run
        )
        if _setting(run, "w:rPr/w:vertAlign") == "superscript" and re.fullmatch(r"[\d,– ]+", text):
            # A raised number is a citation, unless it is the power of a unit such as km².
            is_power = pieces and re.search(r"(?<![^\W\d_])[kc]?m\Z", pieces[-1])
            text = text.translate(str.maketrans("23", "²³")) if is_power else " " * text.endswith(" ")
        pieces.append(text)
    return "".join(pieces)


def _styled(passage: Passage, paragraph: Any, style: str) -> Passage:
    if heading := _HEADING_STYLE.fullmatch(style):
        return passage.as_heading(int(heading[1] or 0) + 1 if heading.lastindex else UNMARKED_LEVEL)
    is_item = style.startswith("list") or _setting(paragraph, "w:pPr/w:numPr/w:numId") not in (None, "0")
    return dataclasses.replace(passage, role="item") if is_item else passage


def _setting(element: Any, path: str) -> str | None:
    found = element.find(path, nsmap)
    return None if found is None else found.get(_VALUE, "")


def _is_on(element: Any, path: str) -> bool:
    return _setting(element, path) not in (None, "0", "false", "off")
