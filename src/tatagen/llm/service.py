"""Holds dialogues with a large model: several at once, through the official client and a cache."""

import collections
import hashlib
import json
import logging
import queue
from collections.abc import Generator, Iterable, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any, Generic, NamedTuple, TypeVar

import openai

from tatagen.errors import InputError, TatagenError
from tatagen.files import local_cache_folder
from tatagen.llm.large_model import KEY_VARIABLE, LargeModel
from tatagen.llm.replies import NO_TEXT, Reply, read_reply
from tatagen.progress import Advance, progress
from tatagen.storage.answer_cache import AnswerCache
from tatagen.storage.text_files import without_escapes

_log = logging.getLogger(__name__)
_T = TypeVar("_T")
_KEPT = "The answers so far are kept, so run this again to go on."
_RETRIES, _LONGEST_COMPLAINT = 5, 300
# A shorter key is a placeholder, and may well be part of a word.
_SHORTEST_KEY = 8
# The request itself is at fault, as one that is too long is.
_REJECTIONS = (400, 413, 422)


class Message(NamedTuple):
    role: str
    content: str


Dialogue = Generator[Sequence[Message], Reply, _T]
"""Yields each conversation that it wants answered, is sent the reply, and returns its result."""


def converse(model: LargeModel, dialogues: Iterable[Dialogue[_T]], count: int, label: str) -> list[_T]:
    """The result of each of `count` dialogues, in order. They run in this thread, and requests in others.

    Raises:
        TatagenError: The service cannot be reached, or rejects everything. What it did answer is kept.
    """
    service = _Service(model)
    # Its threads are daemons, so an interrupt does not wait for an answer.
    with ThreadPool(model.parallel) as pool, progress(label, count) as advance:
        talks: _Talks[_T] = _Talks(service, pool, advance)
        for number, dialogue in enumerate(dialogues):
            talks.step(number, dialogue, None)
            while talks.waiting > 2 * model.parallel:
                talks.hear()
        while talks.waiting:
            talks.hear()
    service.report(talks.stops)
    return [result for _, result in sorted(talks.results.items())]


class _Talks(Generic[_T]):
    """The dialogues in hand. `advance` is called as each one ends."""

    def __init__(self, service: "_Service", pool: ThreadPool, advance: Advance) -> None:
        self._service, self._pool, self._advance = service, pool, advance
        self._open: dict[str, list[tuple[int, Dialogue[_T]]]] = {}
        self._answered = queue.SimpleQueue[tuple[str, Reply] | BaseException]()
        self.results: dict[int, _T] = {}
        self.stops = collections.Counter[str]()

    @property
    def waiting(self) -> int:
        return len(self._open)

    def step(self, number: int, dialogue: Dialogue[_T], reply: Any) -> None:
        while True:
            self.stops.update([reply.stop] if reply else ())
            try:
                messages = dialogue.send(reply)
            except StopIteration as end:
                self.results[number] = end.value
                self._advance()
                return
            key = hashlib.sha256(json.dumps(messages).encode()).hexdigest()
            if key in self._open or not (reply := self._service.remembered(key)):
                break
        if key not in self._open:
            put = self._answered.put
            self._pool.apply_async(self._service.ask, (key, messages), callback=put, error_callback=put)
        self._open.setdefault(key, []).append((number, dialogue))

    def hear(self) -> None:
        if isinstance(answered := self._answered.get(), BaseException):
            raise answered
        key, reply = answered
        for talk in self._open.pop(key):
            self.step(*talk, reply)


class _Service:
    def __init__(self, model: LargeModel) -> None:
        self._model, self._key = model, model.key()
        (folder := local_cache_folder() / "llm").mkdir(mode=0o700, parents=True, exist_ok=True)
        self._cache, self._asked, self._rejection = AnswerCache(folder, model.identity), list[str](), ""
        self._client = openai.OpenAI(
            base_url=model.url,
            api_key=self._key or "none",
            timeout=model.timeout,
            max_retries=_RETRIES,
            # A redirect, or a proxy for a local address, would take the table somewhere that nobody named.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not model.is_local),
        )

    def remembered(self, key: str) -> Reply | None:
        return read_reply(*self._cache.known[key]) if key in self._cache.known else None

    def ask(self, key: str, messages: Sequence[Message]) -> tuple[str, Reply]:
        self._asked.append(key)
        conversation: Any = [one._asdict() for one in messages]
        try:
            answer = self._client.chat.completions.create(
                model=self._model.name, messages=conversation, extra_body=self._model.fields
            )
            if failure := getattr(answer, "error", None):  # Some services send one with the status 200.
                raise TatagenError(f"{self._model.url}: {self._complaint(str(failure))} {_KEPT}")
            choice = answer.choices[0]
            reason = "refusal" if choice.message.refusal else choice.finish_reason or "stop"
            outputs = [self._without_key(_text_of(choice.message.content)), str(reason)]
        except openai.APIStatusError as error:
            if error.status_code not in _REJECTIONS:
                raise self._failure(error) from None
            self._rejection = self._complaint(error.message)
            return key, Reply("", "refusal" if error.code == "content_filter" else "rejected")
        except openai.APIError as error:
            raise self._failure(error) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise TatagenError(
                f"{self._model.url} did not answer as an OpenAI-compatible API does. Check --llm-url, "
                "which usually ends in /v1."
            ) from None
        if reason in ("error", "abort"):
            self._rejection = f"It ended with {reason}."
            return key, Reply("", "rejected")
        self._cache.add(key, outputs)
        return key, read_reply(*outputs)

    def report(self, stops: collections.Counter[str]) -> None:
        name, total = self._model.name, stops.total()
        if total and stops["rejected"] == total:
            raise InputError(
                f"{self._model.url} rejected every request: {self._rejection} Check --llm, or change a "
                "field with --llm-option."
            )
        _log.info(
            "Replies from %s: %d new, and %d from the cache.",
            name,
            len(self._asked),
            total - len(self._asked),
        )
        if faults := [f"{stops[stop]} {words}" for stop, words in NO_TEXT.items() if stops[stop]]:
            hints = [f" The server said: {self._rejection}"] * bool(stops["rejected"])
            hints += [" --llm-option max_tokens=N allows longer ones."] * bool(stops["length"])
            _log.warning("%s: replies with no text: %s.%s", name, ", ".join(faults), "".join(hints))

    def _failure(self, error: openai.APIError) -> TatagenError:
        said = f"{self._model.url}: {self._complaint(error.message)}"
        if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
            return InputError(f"{said} Put this service's key in the environment, as {KEY_VARIABLE}.")
        if isinstance(error, openai.APIStatusError) and error.status_code in (*range(300, 400), 404, 405):
            return InputError(f"{said} Check --llm, and --llm-url, which usually ends in /v1.")
        remedy = "Raise --llm-timeout" if isinstance(error, openai.APITimeoutError) else "Check the service"
        return TatagenError(f"{said} {remedy}. {_KEPT}")

    def _complaint(self, message: str) -> str:
        words = _printable(self._without_key(message))[:_LONGEST_COMPLAINT].rstrip(".")
        return f"{words}."

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_KEY else text


def _text_of(content: Any) -> str:
    """A message's text. Some services give it in parts, beside those of the model's reasoning."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return "".join(content or "")


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(without_escapes(text).split())))
