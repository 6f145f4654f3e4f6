"""What reading a file tells its user. Each notice is logged, and is kept as data for whoever collects it."""

import contextlib
import contextvars
import logging
from collections.abc import Iterator
from typing import NamedTuple

_log = logging.getLogger(__name__)


class Notice(NamedTuple):
    """Something that was left out of a file, or how part of it was read.

    Attributes:
        text: What it says, in English.
        is_warning: Whether the user should check it.
        sheet: What messages call the sheet that it is about. Empty if it is about the file.
    """

    text: str
    is_warning: bool = False
    sheet: str = ""


_collected: contextvars.ContextVar[list[Notice] | None] = contextvars.ContextVar("notices", default=None)


def notify(text: str, *, is_warning: bool = True, sheet: str = "", cause: str = "") -> None:
    """Gives a notice. Its `cause` is only logged, since a library's complaint may quote a hidden cell."""
    _log.log(logging.WARNING if is_warning else logging.INFO, "%s", f"{text} {cause}" if cause else text)
    if (collected := _collected.get()) is not None:
        collected.append(Notice(text, is_warning, sheet))


@contextlib.contextmanager
def collecting_notices() -> Iterator[list[Notice]]:
    """The notices given within the block, whatever the level of logging, less those of any inner block."""
    collected: list[Notice] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)
