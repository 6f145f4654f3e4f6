"""Progress on standard error: a live bar on a terminal, an occasional log line elsewhere."""

import contextlib
import datetime
import logging
import sys
import time
from collections.abc import Iterator
from typing import Protocol

_log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LINES = 20.0


class Advance(Protocol):
    def __call__(self, amount: int = 1, note: str = "") -> None: ...


@contextlib.contextmanager
def progress(label: str, total: int, *, done: int = 0) -> Iterator[Advance]:
    """Yields a function to call as work is finished, with an optional note such as the loss."""
    if not (sys.stderr.isatty() and _log.isEnabledFor(logging.INFO)):
        yield _LogLines(label, total, done)
        return

    from rich import console
    from rich import progress as bars

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn("{task.fields[note]}", markup=False),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
    )
    stderr = console.Console(stderr=True)
    with bars.Progress(*columns, console=stderr, redirect_stdout=False, refresh_per_second=2) as bar:
        task = bar.add_task(label, total=total, completed=done, note="")
        yield lambda amount=1, note="": bar.update(task, advance=amount, note=note)


class _LogLines:
    def __init__(self, label: str, total: int, done: int) -> None:
        self._label, self._total, self._done = label, total, done
        self._last_line = time.monotonic()
        self._first: tuple[float, int] | None = None

    def __call__(self, amount: int = 1, note: str = "") -> None:
        self._done += amount
        now = time.monotonic()
        # The pace is measured from the first result, which leaves compilation out of it.
        self._first = self._first or (now, self._done)
        if now - self._last_line < _SECONDS_BETWEEN_LINES and self._done < self._total:
            return
        self._last_line = now
        parts = [f"{self._label} {self._done}/{self._total}", note]
        started, done_then = self._first
        if done_then < self._done < self._total:
            seconds = (now - started) / (self._done - done_then) * (self._total - self._done)
            parts.append(f"{datetime.timedelta(seconds=round(seconds))} left")
        _log.info("%s", ", ".join(filter(None, parts)))
