"""From a file's bytes to its text, whichever way an editor or spreadsheet saved it."""

import codecs
import logging
import os
import re
import sys

from tatagen.errors import InputError
from tatagen.files import PathLike, is_remote, local_path
from tatagen.inputs_guard import spare
from tatagen.storage.limits import MAX_FILE_BYTES

_log = logging.getLogger(__name__)

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
    codecs.BOM_UTF8: "UTF-8",
}
_NOT_TEXT = {
    b"\x1f\x8b": "is compressed with gzip. Unpack it first.",
    b"PK\x03\x04": "is a zip archive or an Office file, not text. Unpack or export it first.",
    b"PAR1": "is a Parquet file, not text. Export it as JSON Lines first.",
    b"version https://git-lfs": "is a Git LFS pointer, not the file itself. Run `git lfs pull`.",
}
# Accented letters come singly in Western European text, but fill whole words in Arabic or Cyrillic.
_NON_LATIN_WORD = re.compile(rb"[\xc0-\xff]{4}")
# Control sequences such as colours, strings such as a window's title, and any other escape.
_ESCAPE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\x1b")


def without_escapes(text: str) -> str:
    """Text that was captured from a terminal, or meant for one, as it would be shown."""
    return _ESCAPE.sub("", text)


def read_text(path: PathLike) -> str:
    """A local file's text, or standard input's for `-`, with every line end as a newline."""
    return decode_text(read_bytes(path), source_name(path))


def source_name(path: PathLike) -> str:
    """What messages call a file."""
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


def read_bytes(path: PathLike) -> bytes:
    """A local file's bytes, or standard input's for `-`. Never reads much past the limit on size."""
    if is_remote(path):
        raise InputError(f"{path}: this input must be a local file. Copy it here first.")
    try:
        if os.fspath(path) == "-":
            data = _standard_input()
        else:
            _check_size(local_path(path).stat().st_size, source_name(path))
            with local_path(path).open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file in it.") from None
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. Check the path and its permissions."
        ) from None
    # A pipe has no size until it has been read.
    _check_size(len(data), source_name(path))
    return data


def _standard_input() -> bytes:
    if sys.stdin is None:
        raise InputError("Standard input (-) is closed. Pipe the text in, or name a file.")
    spare(0)
    return sys.stdin.buffer.read(MAX_FILE_BYTES + 1)


def decode_text(data: bytes, source: str) -> str:
    """Decodes UTF-8, UTF-16, UTF-32 or, with a warning, Windows-1252. `source` names the file in messages."""
    _check_size(len(data), source)
    for start, complaint in _NOT_TEXT.items():
        if data.startswith(start):
            raise InputError(f"{source} {complaint}")
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "ignore").count("\n") + 1
        if encoding != "UTF-8" or not _looks_like_windows_1252(data):
            raise InputError(
                f"{source}, line {line}: the text is not valid {encoding}. Save the file as UTF-8."
            ) from None
        _log.warning("%s, line %d: not UTF-8, so the file was read as Windows-1252.", source, line)
        text = data.decode("cp1252")
    # A final Ctrl-Z is how DOS's `copy` ends a file.
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    if "\0" in text:
        raise InputError(
            f"{source} holds NUL bytes, so it is damaged or is not text. Save it again as UTF-8."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _check_size(size: int, source: str) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{source} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB. Split it into smaller files."
        )


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # UTF-16 without a mark shows in the zero half of each ASCII character.
    even, odd = data[0:1024:2].count(0), data[1:1024:2].count(0)
    if abs(even - odd) <= len(data[:1024]) // 32:  # A stray zero byte or two is only damage.
        return "UTF-8"
    return "UTF-16-BE" if even > odd else "UTF-16-LE"


def _looks_like_windows_1252(data: bytes) -> bool:
    """False for damaged UTF-8 and for other code pages, which Windows-1252 would turn into wrong letters."""
    has_utf_8 = not data.decode("utf-8", "ignore").isascii()
    return not (has_utf_8 or _NON_LATIN_WORD.search(data) or "\ufffd" in data.decode("cp1252", "replace"))
