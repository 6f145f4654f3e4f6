"""Names a large model and its service, and finds the key that may be sent there."""

import dataclasses
import ipaddress
import math
import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from tatagen.errors import InputError, require

KEY_VARIABLE = "TATAGEN_LLM_KEY"
_OPENAI = "https://api.openai.com"
_USUAL_OPTIONS = {"temperature": 0, "max_tokens": 512}
_OUR_FIELDS = ("model", "messages", "stream", "n")


@dataclasses.dataclass(frozen=True)
class LargeModel:
    """A model, and the base of the OpenAI-compatible API that serves it.

    Attributes:
        name: What the service calls it.
        url: Such as `http://localhost:8000/v1`. Nothing is sent anywhere else.
        options: Fields of each request, over a `temperature` of 0 and `max_tokens` of 512. None drops one.
        parallel: The most requests that are open at once.
        timeout: The seconds to wait for an answer, before the client tries again.
    """

    name: str
    url: str
    options: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    parallel: int = 4
    timeout: float = 120.0

    def __post_init__(self) -> None:
        if not (self.name and self.url):
            raise InputError(
                "A large model needs both its name and its service, as in "
                "--llm NAME --llm-url http://localhost:8000/v1."
            )
        # The address is not quoted, since what is wrong with it may be a key.
        if not _origin(self.url) or any(mark in self.url for mark in "@?#"):
            raise InputError(
                "--llm-url must be an address such as http://localhost:8000/v1, with no user, password or "
                f"query. Put any key in the environment, as {KEY_VARIABLE}."
            )
        object.__setattr__(self, "url", self.url.rstrip("/").removesuffix("/chat/completions"))
        for name, value in self.options.items():
            require(not isinstance(value, float) or math.isfinite(value), name, value, "a finite number")
            is_free = name not in (*_OUR_FIELDS, "api_key")
            require(is_free, "An --llm-option", name, "a setting of generation, such as temperature")
        require(self.parallel > 0, "--llm-parallel", self.parallel, "1 or more")
        require(0 < self.timeout < math.inf, "--llm-timeout", self.timeout, "above 0")

    @property
    def fields(self) -> dict[str, Any]:
        """What each request has besides the model and the messages."""
        dropped = {"max_tokens": None} if "max_completion_tokens" in self.options else {}
        merged = {**_USUAL_OPTIONS, **dropped, **self.options}
        return {name: value for name, value in merged.items() if value is not None}

    @property
    def identity(self) -> dict[str, Any]:
        """Everything besides the messages that decides an answer."""
        return {"name": self.name, "url": self.url, "fields": self.fields}

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            address = ipaddress.ip_address(host)
        except ValueError:
            return host == "localhost"
        return address.is_loopback or address.is_unspecified

    def key(self) -> str:
        """`TATAGEN_LLM_KEY`, or else `OPENAI_API_KEY` if this service is local or is that key's own."""
        own = _origin(os.environ.get("OPENAI_BASE_URL") or _OPENAI)
        shared = os.environ.get("OPENAI_API_KEY") if self.is_local or _origin(self.url) == own else None
        key = (os.environ.get(KEY_VARIABLE) or shared or "").strip()
        # The client's own complaint about such a header would quote it.
        if not (key.isascii() and key.isprintable()):
            raise InputError("The key in the environment has a character that no key has. Copy it again.")
        return key


def _origin(url: str) -> tuple[str, str, int | None] | None:
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and url.isprintable() and " " not in url
        return (parts.scheme, parts.hostname, parts.port) if is_web and parts.hostname else None
    except ValueError:
        return None
