"""Remembers what a model or a service answered, so that a killed run resumes and a repeated one is free."""

import contextlib
import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tatagen.progress import progress

_log = logging.getLogger(__name__)
_FORMAT_VERSION = 1

Answers = Iterable[tuple[str, list[str]]]


class AnswerCache:
    """One asker's answers. `asker` is everything besides the prompt that decides an answer.

    Attributes:
        known: The outputs for each prompt.
    """

    def __init__(self, folder: Path, asker: Mapping[str, Any]) -> None:
        key = hashlib.sha256(json.dumps(asker, sort_keys=True).encode()).hexdigest()[:24]
        self._path = folder / f"answers-v{_FORMAT_VERSION}" / f"{key}.jsonl"
        self.known: dict[str, list[str]] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with contextlib.suppress(ValueError, TypeError):
                prompt, outputs = json.loads(line)
                self.known[prompt] = outputs

    def add(self, prompt: str, outputs: list[str]) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab", buffering=0) as file:
            # The line break comes first, to part this answer from one that a kill cut short.
            file.write(b"\n" + json.dumps([prompt, outputs]).encode())
        self.known[prompt] = outputs


def cached_answers(
    prompts: Iterable[str],
    ask: Callable[[Sequence[str]], Answers],
    *,
    label: str,
    folder: Path,
    asker: Mapping[str, Any],
) -> dict[str, list[str]]:
    """The outputs for each prompt. `ask` gets only the new ones, and each answer is stored as it comes."""
    cache, wanted = AnswerCache(folder, asker), list(dict.fromkeys(prompts))
    missing = [prompt for prompt in wanted if prompt not in cache.known]
    if len(missing) < len(wanted):
        _log.info("%s: %d of %d are in the cache.", label, len(wanted) - len(missing), len(wanted))
    if missing:
        with progress(label, len(wanted), done=len(wanted) - len(missing)) as advance:
            for prompt, outputs in ask(missing):
                cache.add(prompt, outputs)
                advance()
    return {prompt: cache.known[prompt] for prompt in wanted}
