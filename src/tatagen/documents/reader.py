"""Reads a document from a file, standard input or a string, and tells one from a file of predictions."""

import json
import re
from collections.abc import Iterable
from pathlib import PurePath

from tatagen.documents.document import Document, Passage
from tatagen.documents.formats.lines import typed_passages
from tatagen.errors import InputError
from tatagen.files import PathLike, local_path
from tatagen.storage.limits import MAX_DOCUMENT_CHARACTERS
from tatagen.storage.text_files import decode_text, read_bytes, source_name

_MARKDOWN = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
_TEXT = ("", ".txt", ".text", *_MARKDOWN)
_UNREAD = (".doc", ".odt", ".pdf", ".rtf", ".pages", ".html", ".htm", ".tex", ".csv", ".tsv", ".xlsx")
_JSON_START = re.compile(r"""[\s\ufeff\[\]]*+\{\s*+["'“}]""")
_ZIP = b"PK\x03\x04"
_SNIFFED_BYTES = 65_536


def is_document(path: PathLike) -> bool:
    """Whether a file is a document, rather than predictions: JSON is predictions under any name."""
    if local_path(path).is_dir() and str(path) != "-":
        return False
    start = read_bytes(path)[:_SNIFFED_BYTES]
    is_json = _JSON_START.match(start.decode(json.detect_encoding(start), "ignore"))
    return not is_json and _suffix(path) in (*_TEXT, ".docx", *_UNREAD)


def read_document(path: PathLike) -> Document:
    """A Word, Markdown or plain text file, or standard input for `-`.

    Raises:
        InputError: The file cannot be read, is of another format, is over the limit or has no prose.
    """
    data, name, suffix = read_bytes(path), source_name(path), _suffix(path)
    if suffix in _UNREAD or data.startswith((b"%PDF-", b"{\\rtf")):
        raise InputError(
            f"{name} is not in a format that can be checked. Save a document as DOCX, "
            "Markdown or plain text, "
            "or predictions as JSON Lines. A table goes after --tables."
        )
    if suffix == ".docx" or data.startswith(_ZIP):
        from tatagen.documents.formats.word import word_blocks

        text, blocks = word_blocks(data, name)
        _check_length(text, name)
        return Document(name=name, text=text, passages=_passages(blocks, name), unit="paragraph")
    text = decode_text(data, name)
    return Document(name=name, text=text, passages=_parsed(text, name, is_plain=suffix not in _MARKDOWN))


def document_of(text: str, name: str = "text") -> Document:
    """A string as a document, read as plain text is."""
    # Line ends become newlines without moving any other character.
    text = text.replace("\r\n", " \n").replace("\r", "\n")
    return Document(name=name, text=text, passages=_parsed(text, name, is_plain=True), unit="")


def _parsed(text: str, name: str, *, is_plain: bool) -> list[Passage]:
    from tatagen.documents.formats.markdown import markdown_blocks

    _check_length(text, name)
    return _passages(markdown_blocks(text, is_plain=is_plain), name)


def _passages(blocks: Iterable[Passage], name: str) -> list[Passage]:
    filled = [block for block in blocks if block.text.strip()]
    passages = [one for block in filled for one in typed_passages(block, is_last=block is filled[-1])]
    if not passages:
        raise InputError(f"{name} has no sentences to check. Give some prose, outside any table or code.")
    return passages


def _check_length(text: str, name: str) -> None:
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"{name} has {len(text):,} characters, over the limit of {MAX_DOCUMENT_CHARACTERS:,} for a "
            "document. Split it into smaller files."
        )


def _suffix(path: PathLike) -> str:
    return PurePath(path).suffix.lower()
