"""Calls `gcloud`, with no shell, and tries again when a call fails."""

import dataclasses
import logging
import os
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from tatagen.errors import InputError, TatagenError

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")
# Each of ssh's ten attempts on each worker is announced, and the last ends in a traceback.
_NOISE = re.compile(
    r"(SSH|SCP): Attempting|Retrying: |Using s(sh|cp) batch|Failed to execute command on multiple"
    r'|Exception in thread|Traceback |  File "| {4}|$'
)


class GcloudError(TatagenError):
    """One call failed. Another may not."""


class NotYetError(GcloudError):
    """Nothing has failed, but the TPU is between two states."""


def call(command: Sequence[str], timeout: float = 3600) -> str:
    """Returns the command's standard output."""
    action = " ".join(command[1:5] if command[1] == "compute" else command[1:4])
    # gcloud would otherwise leave a log file for each call, which is thousands a day.
    environment = {"CLOUDSDK_CORE_DISABLE_FILE_LOGGING": "true", **os.environ}
    try:
        result = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=timeout,
            env=environment,
        )
    except FileNotFoundError as error:
        raise InputError(
            "gcloud is not on PATH. Install the Google Cloud CLI and log in, or use --dry-run."
        ) from error
    except subprocess.TimeoutExpired as error:
        raise GcloudError(f"`gcloud {action}` did not return.") from error
    if result.returncode:
        lines = dict.fromkeys(line for line in result.stderr.splitlines() if not _NOISE.match(line))
        heading = f"`gcloud {action}` ended with status {result.returncode}."
        raise GcloudError("\n".join([heading, *list(lines)[-12:]]))
    return result.stdout


@dataclasses.dataclass(frozen=True, kw_only=True)
class Patience:
    poll_seconds: float
    wait_minutes: float

    def pause(self) -> None:
        time.sleep(self.poll_seconds)

    def persist(self, action: Callable[[], _Result]) -> _Result:
        """Repeats an action until it raises no `GcloudError`, or the time has passed."""
        deadline, cause = time.monotonic() + 60 * self.wait_minutes, ""
        while True:
            try:
                return action()
            except GcloudError as error:
                if time.monotonic() >= deadline:
                    raise GcloudError(f"Gave up after {self.wait_minutes:g} minutes. {error}") from error
                if str(error) != cause:
                    level = logging.INFO if isinstance(error, NotYetError) else logging.WARNING
                    _log.log(level, "%s\nWaiting for up to %g minutes.", error, self.wait_minutes)
                cause = str(error)
            self.pause()
