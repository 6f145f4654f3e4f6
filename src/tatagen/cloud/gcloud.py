"""Calls `gcloud`, with no shell, and tries again when a call fails."""

import dataclasses
import logging
import os
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import tenacity

from tatagen.errors import InputError, TatagenError

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")
# Each of ssh's ten attempts on each worker is announced, and the last ends in a traceback.
_NOISE = re.compile(
    r"(SSH|SCP): Attempting|Retrying: |Using s(sh|cp) batch|Failed to execute command on multiple"
    r'|Exception in thread|Traceback |  File "| {4}|$'
)


class GcloudError(TatagenError):
    """The failure of one call to gcloud, which another may not repeat."""


class NotYetError(GcloudError):
    """A TPU that is between two states, though nothing has failed."""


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


def check_bucket(model_dir: str, zone: str) -> None:
    """Refuses a bucket that does not exist, and warns of one that is not in the TPU's region."""
    bucket, region = "/".join(model_dir.split("/")[:3]), zone.rpartition("-")[0]
    command = ["gcloud", "storage", "buckets", "describe", bucket, "--format=value(location)", "--quiet"]
    try:
        location = call(command).strip().lower()
    except GcloudError as error:
        if "not found: 404" in str(error):
            raise InputError(
                f"MODEL_DIR is in {bucket}, which does not exist. Check the name, or run "
                f"`gcloud storage buckets create {bucket} --location={region}`."
            ) from error
        return  # The workers write as their service account, so the user need not be able to see it.
    if location != region:
        _log.warning(
            "%s is in %s and the TPU in %s, so each checkpoint may be billed as a transfer between regions.",
            *(bucket, location, region),
        )


@dataclasses.dataclass(frozen=True, kw_only=True)
class Patience:
    poll_seconds: float
    wait_minutes: float

    def pause(self) -> None:
        time.sleep(self.poll_seconds)

    def persist(self, action: Callable[[], _Result]) -> _Result:
        """Repeats an action until it raises no `GcloudError`, or the time has passed."""
        cause = ""

        def announce(state: tenacity.RetryCallState) -> None:
            nonlocal cause
            if str(error := state.outcome and state.outcome.exception()) != cause:
                level = logging.INFO if isinstance(error, NotYetError) else logging.WARNING
                _log.log(level, "%s\nWaiting for up to %g minutes.", cause := str(error), self.wait_minutes)

        try:
            return tenacity.Retrying(
                retry=tenacity.retry_if_exception_type(GcloudError),
                stop=tenacity.stop_after_delay(60 * self.wait_minutes),
                wait=tenacity.wait_fixed(self.poll_seconds),
                before_sleep=announce,
                reraise=True,
            )(action)
        except GcloudError as error:
            raise GcloudError(f"Gave up after {self.wait_minutes:g} minutes. {error}") from error
