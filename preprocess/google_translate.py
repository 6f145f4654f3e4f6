"""Google Cloud Translation, Basic edition (v2), which the paper used."""

import functools
import http.client
import json
import os
import re
import urllib.error
import urllib.request
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tatagen.errors import InputError, TatagenError, require
from tatagen.language.tags import language_name, written_form
from tatagen.preprocess.translation import Translate
from tatagen.retries import RequestError, as_request_error, with_retries
from tatagen.storage.answer_cache import Answers, cached_answers

KEY_VARIABLE = "GOOGLE_TRANSLATE_API_KEY"

# The service takes 128 texts and 100 kB in a request, and recommends 5,000 characters.
_MAX_TEXTS, _MAX_CHARACTERS = 128, 5000
# The waits add up to more than a minute, after which a rate limit is lifted.
_ATTEMPTS = 8
_TIMEOUT_SECONDS = 60
_OWN_CODES = {"zh-Hant": "zh-TW"}
_SAFE_ENDPOINT = re.compile(r"(https://[\w.-]+|http://(localhost|127\.0\.0\.1))(:\d+)?(/[\w./-]*)?", re.ASCII)


def google_translator(endpoint: str, cache: Path) -> Translate:
    """A translator that pays for each text once, and reads its key only when a request is needed."""
    safe = _SAFE_ENDPOINT.fullmatch(endpoint)
    require(safe, "GOOGLE_ENDPOINT", endpoint.partition("?")[0], "an https:// address without a query")

    def translate(texts: Sequence[str], tag: str) -> dict[str, str]:
        code = _OWN_CODES.get(written_form(tag), written_form(tag))
        ask, asker = functools.partial(_translate, endpoint, code), {"endpoint": endpoint, "target": code}
        answers = cached_answers(texts, ask, label=language_name(tag), folder=cache, asker=asker)
        return {text: translation for text, (translation,) in answers.items()}

    return translate


def _translate(endpoint: str, code: str, texts: Sequence[str]) -> Answers:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]+", key):
        raise InputError(
            f"{KEY_VARIABLE} does not hold a key. Set it to a Cloud Translation API key, or translate with a "
            "local model by adding --gin.TRANSLATOR=local."
        )
    for batch in _batches(texts):
        body = {"q": batch, "source": "en", "target": code, "format": "text"}
        try:
            found = with_retries(
                functools.partial(_post, endpoint, key, body), "Google Translation", _ATTEMPTS
            )
        except RequestError as error:
            raise TatagenError(
                f"Google Cloud Translation failed: {error}. What was translated is cached, so the same "
                "command carries on from here."
            ) from None
        yield from ((text, [translation]) for text, translation in zip(batch, found, strict=True))


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for text in texts:
        if batch and (len(batch) == _MAX_TEXTS or sum(map(len, batch)) + len(text) > _MAX_CHARACTERS):
            yield batch
            batch = []
        batch.append(text)
    yield batch


def _post(endpoint: str, key: str, body: dict[str, Any]) -> list[str]:
    request = urllib.request.Request(endpoint, json.dumps(body, ensure_ascii=False).encode())
    request.add_header("Content-Type", "application/json; charset=utf-8")
    # In a header rather than the address, which gets logged; and never sent on to a redirection's target.
    request.add_unredirected_header("X-goog-api-key", key)
    try:
        with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            reply = response.read()
    except urllib.error.HTTPError as error:
        message = _message(error).replace(key, "<key>")
        failure = as_request_error(error)
        # The per-minute quota answers 403, as the daily quota and a bad key do.
        may_pass = failure.may_pass or (error.code == 403 and "rate limit" in message.lower())
        raise RequestError(f"{failure} ({message})", may_pass=may_pass, wait=failure.wait) from None
    except (OSError, http.client.HTTPException, ValueError) as error:
        raise as_request_error(error) from None
    try:
        found = [item["translatedText"] for item in json.loads(reply)["data"]["translations"]]
    except (ValueError, KeyError, TypeError):
        found = []
    if len(found) != len(body["q"]) or not all(isinstance(text, str) for text in found):
        raise RequestError("the reply does not have one translation for each text")
    return found


def _message(error: urllib.error.HTTPError) -> str:
    try:
        return str(json.loads(error.read())["error"]["message"])
    except (OSError, http.client.HTTPException, ValueError, KeyError, TypeError):
        return "no reason given"
