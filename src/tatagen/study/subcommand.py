"""Runs a tatagen command in a process of its own, which ends when this one does."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence

from tatagen.errors import TatagenError
from tatagen.files import PathLike

_ENDS_WITH_INPUT = "TATAGEN_ENDS_WITH_INPUT"


def run_command(arguments: Sequence[PathLike]) -> None:
    """Runs a command, with its messages on standard error, and raises if it fails or is killed."""
    with subprocess.Popen(
        [sys.executable, "-m", "tatagen", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env={**os.environ, _ENDS_WITH_INPUT: "1"},
        # Ctrl-C must reach it only once, as the end of its input, so that it has time to save.
        start_new_session=True,
    ) as process:
        status = process.wait()
    if status:
        ending = f"was ended by {signal.Signals(-status).name}" if status < 0 else "failed, as it says above"
        raise TatagenError(f"`tatagen {arguments[0]}` {ending}.")


def end_with_parent() -> None:
    """In a command that `run_command` started, sends it SIGTERM once nothing holds its input open."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    if os.environ.pop(_ENDS_WITH_INPUT, None):
        threading.Thread(target=watch, daemon=True).start()
