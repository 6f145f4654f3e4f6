"""From a file's bytes to its text, whichever way an editor or spreadsheet saved it."""

import contextlib
import contextvars
import json
import os
import re
import sys
from collections.abc import Iterator

from tatagen.errors import InputError
from tatagen.files import PathLike, is_remote, local_path
from tatagen.inputs_guard import spare
from tatagen.storage.limits import MAX_FILE_BYTES
from tatagen.storage.notices import notify

_REMEDY = "Save the file as UTF-8."
_NOT_TEXT = {
    b"\x1f\x8b": "is compressed with gzip. Unpack it first.",
    b"PK\x03\x04": "is a zip archive or an Office file, not text. Unpack or export it first.",
    b"PAR1": "is a Parquet file, not text. Export it as JSON Lines first.",
    b"version https://git-lfs": "is a Git LFS pointer, not the file itself. Run `git lfs pull`.",
}
# The detector cannot be told to leave these out, and takes Windows-1252's "12 µg" and "12 €" for them.
_MISTAKEN = {"Big5": "windows-1252", "IBM866": "windows-1252"}
# Control sequences such as colours, strings such as a window's title, and any other escape.
_ESCAPE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\x1b")


_held: contextvars.ContextVar[tuple[str, bytes] | None] = contextvars.ContextVar("held", default=None)


def without_escapes(text: str) -> str:
    """Text that was captured from a terminal, or meant for one, as it would be shown."""
    return _ESCAPE.sub("", text)


def read_text(path: PathLike) -> str:
    """A local file's text, or standard input's for `-`, with every line end as a newline."""
    return decode_text(read_bytes(path), source_name(path))


def source_name(path: PathLike) -> str:
    """What messages call a file."""
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


@contextlib.contextmanager
def rereading(path: PathLike) -> Iterator[None]:
    """Within the block, standard input or a pipe can be read again, as a file can."""
    is_folder = os.fspath(path) != "-" and local_path(path).is_dir()
    token = _held.set(None if is_folder else (os.fspath(path), read_bytes(path)))
    try:
        yield
    finally:
        _held.reset(token)


def read_bytes(path: PathLike, limit: int = MAX_FILE_BYTES) -> bytes:
    """A local file's bytes, or standard input's for `-`. Never reads much past the limit on size."""
    if is_remote(path):
        raise InputError(f"{path}: this input must be a local file. Copy it here first.")
    if (held := _held.get()) and held[0] == os.fspath(path):
        return held[1]
    try:
        if os.fspath(path) == "-":
            data = _standard_input(limit)
        else:
            _check_size(local_path(path).stat().st_size, source_name(path), limit)
            with local_path(path).open("rb") as file:
                data = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file in it.") from None
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. Check the path and its permissions."
        ) from None
    # A pipe has no size until it has been read.
    _check_size(len(data), source_name(path), limit)
    return data


def _standard_input(limit: int) -> bytes:
    if sys.stdin is None:
        raise InputError("Standard input (-) is closed. Pipe the text in, or name a file.")
    spare(0)
    return sys.stdin.buffer.read(limit + 1)


def decode_text(data: bytes, source: str, encoding: str | None = None, limit: int = MAX_FILE_BYTES) -> str:
    """Text in the encoding given, or else in Unicode or, with a warning, in the code page that fits it best.

    `source` names the file in messages.
    """
    _check_size(len(data), source, limit)
    for start, complaint in _NOT_TEXT.items():
        if data.startswith(start):
            raise InputError(f"{source} {complaint}")
    chosen = encoding or _encoding_of(data)
    try:
        text = data.decode(chosen)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(chosen, "ignore").count("\n") + 1
        raise InputError(f"{source}, line {line}: the text is not valid {chosen}. {_REMEDY}") from None
    except (LookupError, ValueError):
        raise InputError(f"{chosen!r} is not a text encoding. Give one such as windows-1250.") from None
    if not (encoding or chosen.startswith("UTF")):
        notify(f"{source} is not UTF-8, so it was read as {chosen}. Check its letters.")
    # A final Ctrl-Z is how DOS's `copy` ends a file.
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    if "\0" in text:
        raise InputError(f"{source} holds NUL bytes, so it is damaged or is not text. {_REMEDY}")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _check_size(size: int, source: str, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{source} is larger than the limit of {limit // 10**6} MB. Split it into smaller files."
        )


def _encoding_of(data: bytes) -> str:
    import chardetng_py  # `doctor --run` may run where this is not installed.

    # Firefox's detector leaves byte-order marks, UTF-16 and UTF-32 to its caller.
    if (marked := json.detect_encoding(data)) != "utf-8":
        return marked.upper().removesuffix("-SIG")
    # A Western domain keeps "£12" from being read as "Ł12", and yields to a word of Arabic or Cyrillic.
    found = chardetng_py.detect(data, allow_utf8=True, tld=b"uk")
    found = _MISTAKEN.get(found, found)
    return "UTF-8" if found == "UTF-8" or _is_damaged_utf_8(data, found) else found


def _is_damaged_utf_8(data: bytes, code_page: str) -> bool:
    """Whether some letters are in UTF-8, and not by chance, so that the code page would garble them."""
    text = data.decode("utf-8", "replace")
    strays = text.count("\ufffd")
    letters = len(text) - len(text.encode("ascii", "ignore")) - strays
    return letters >= (1 if code_page == "windows-1252" else max(strays, 1))
