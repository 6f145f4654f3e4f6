"""Tries a network request again, with exponential back-off."""

import http.client
import logging
import time
import urllib.error
from collections.abc import Callable
from typing import TypeVar

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")
_LONGEST_WAIT_SECONDS = 60


class RequestError(Exception):
    """One failed attempt, and whether and when another is worth making."""

    def __init__(self, cause: str, *, may_pass: bool = True, wait: int = 0) -> None:
        super().__init__(cause)
        self.may_pass, self.wait = may_pass, wait


def as_request_error(error: Exception) -> RequestError:
    """What an error from `urllib` means for the next attempt."""
    if isinstance(error, urllib.error.HTTPError):
        with error:
            asked = error.headers.get("Retry-After", "")
        return RequestError(
            f"the server answered {error.code} {error.reason}",
            may_pass=error.code in (408, 429) or error.code >= 500,
            wait=int(asked) if asked.isdecimal() else 0,
        )
    cause = error.reason if isinstance(error, urllib.error.URLError) else error
    # A certificate that fails its check is a ValueError too.
    lasting = isinstance(cause, http.client.InvalidURL | ValueError)
    return RequestError(str(cause) or type(cause).__name__, may_pass=not lasting)


def with_retries(request: Callable[[], _Result], label: str, attempts: int) -> _Result:
    """Waits 1, 2, 4... seconds between attempts, or as long as the server asks, up to a minute."""
    for attempt in range(attempts - 1):
        try:
            return request()
        except RequestError as error:
            if not error.may_pass:
                raise
            wait = min(max(error.wait, 2**attempt), _LONGEST_WAIT_SECONDS)
            _log.warning("%s: %s. Trying again in %d s.", label, error, wait)
            time.sleep(wait)
    return request()
