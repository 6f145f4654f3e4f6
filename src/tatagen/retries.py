"""Tries a network request again, with exponential back-off."""

import http.client
import logging
import urllib.error
from collections.abc import Callable
from typing import Any, TypeVar

import tenacity

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")
_LONGEST_WAIT_SECONDS = 60


class RequestError(Exception):
    """One failed attempt, and whether and when another is worth making."""

    def __init__(self, cause: str, *, may_pass: bool = True, wait: int = 0) -> None:
        super().__init__(cause)
        self.may_pass, self.wait = may_pass, wait


def as_request_error(error: Exception) -> RequestError:
    """An error from `urllib` as a failed attempt, which says whether to make another."""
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

    def seconds(state: Any) -> int:
        return min(
            max(state.outcome.exception().wait, 2 ** (state.attempt_number - 1)), _LONGEST_WAIT_SECONDS
        )

    def warn(state: Any) -> None:
        _log.warning("%s: %s. Trying again in %d s.", label, state.outcome.exception(), state.upcoming_sleep)

    retry = tenacity.retry_if_exception(lambda error: isinstance(error, RequestError) and error.may_pass)
    stop = tenacity.stop_after_attempt(attempts)
    return tenacity.Retrying(retry=retry, stop=stop, wait=seconds, before_sleep=warn, reraise=True)(request)
