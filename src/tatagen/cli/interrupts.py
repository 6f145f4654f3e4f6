"""Makes sure that Ctrl-C ends a command."""

import contextlib
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Any

_SECONDS_BETWEEN_TRIES = 0.02


@contextlib.contextmanager
def lasting_interrupts() -> Iterator[None]:
    """Raises `KeyboardInterrupt` again until it takes effect, but never into the clean-up that it began.

    Python drops an exception that lands in a finaliser or a garbage collector's callback, and JAX has such a
    callback. So does a library that tries an import and carries on without it. An import is let finish,
    unless Ctrl-C is pressed again, because a compiled library crashes if it is stopped as it loads.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    was_pressed, report = False, sys.unraisablehook

    def interrupt(_: int, frame: FrameType | None) -> None:
        nonlocal was_pressed
        is_first, was_pressed = not was_pressed, True
        signal.setitimer(signal.ITIMER_REAL, _SECONDS_BETWEEN_TRIES, _SECONDS_BETWEEN_TRIES)
        if not (is_first and _is_importing(frame)):
            raise KeyboardInterrupt

    def insist(_: int, frame: FrameType | None) -> None:
        if not (_is_importing(frame) or _stems_from_interrupt(sys.exception())):
            raise KeyboardInterrupt

    def report_others(dropped: Any) -> None:
        if not _stems_from_interrupt(dropped.exc_value):
            report(dropped)

    alarm, sys.unraisablehook = signal.signal(signal.SIGALRM, insist), report_others
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        if was_pressed:
            signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGALRM, alarm)
        sys.unraisablehook = report
    if was_pressed:
        raise KeyboardInterrupt


def _is_importing(frame: FrameType | None) -> bool:
    callers = traceback.walk_stack(frame) if frame else ()
    return any(caller.f_code.co_filename.startswith("<frozen importlib") for caller, _ in callers)


def _stems_from_interrupt(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, KeyboardInterrupt) or _stems_from_interrupt(error.__context__)
    )
