"""A command's standard streams: results are written whole or fail, and text never controls the terminal."""

import contextlib
import io
import logging
import os
import sys
from collections.abc import Iterator
from typing import TextIO

from tatagen.errors import InputError, TatagenError

# The controls that a terminal acts on. Two of the others stand in TaTA's tables, which print as they are.
_ACTIVE = (0x00, 0x05, 0x07, 0x08, *range(0x0B, 0x12), 0x13, 0x18, 0x1A, 0x1B, *range(0x7F, 0xA0))
# In JSON's spelling, so that a line of JSON still means the same.
_CONTROLS = {code: f"\\u{code:04x}" for code in _ACTIVE}


def tell(message: str) -> None:
    """Prints a line on standard error, which is looked up each time because a progress bar replaces it."""
    with contextlib.suppress(OSError):  # Work does not fail because its notes cannot be shown.
        if sys.stderr:
            print(message.translate(_CONTROLS), file=sys.stderr, flush=True)


class LogLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell("warning: " * (record.levelno >= logging.WARNING) + record.getMessage())


@contextlib.contextmanager
def standard_streams() -> Iterator[None]:
    """Within the block, `print` shows control characters as text, and raises if any of it is not written."""
    # The next file to be opened would take a closed stream's number, and with it a library's messages.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(spare)
    results = _CheckedOutput(sys.stdout)
    with contextlib.redirect_stdout(results), contextlib.redirect_stderr(sys.stderr or io.StringIO()):
        try:
            yield
        finally:
            results.flush()


class _CheckedOutput(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, stream: TextIO | None) -> None:
        if isinstance(stream, io.TextIOWrapper):
            if isinstance(stream.buffer, io.RawIOBase):
                # Under PYTHONUNBUFFERED, Python ignores the rest of a write that a full disk cuts short.
                stream = open(stream.fileno(), "w", buffering=1, closefd=False)  # noqa: SIM115
            stream.reconfigure(encoding=self.encoding, errors="backslashreplace")
        self._stream = stream

    def write(self, text: str) -> int:
        if self._stream is None:
            raise InputError("Standard output is closed, so the result cannot be printed. Send it to a file.")
        with self._failing(self._stream):
            self._stream.write(text.translate(_CONTROLS))
        return len(text)

    def flush(self) -> None:
        if self._stream and not self._stream.closed:
            with self._failing(self._stream):
                self._stream.flush()

    @contextlib.contextmanager
    def _failing(self, stream: TextIO) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # What is left in the buffer would fail again when Python exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            if isinstance(error, BrokenPipeError):
                raise
            raise TatagenError(f"Standard output was cut short: {error.strerror}.") from error
