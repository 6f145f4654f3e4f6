"""Remembers what a model or a service answered, so that a killed run resumes and a repeated one is free."""

import contextlib
import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tatagen.progress import progress

_log = logging.getLogger(__name__)
_FORMAT_VERSION = 1

Answers = Iterable[tuple[str, list[str]]]


def cached_answers(
    prompts: Iterable[str],
    ask: Callable[[Sequence[str]], Answers],
    *,
    label: str,
    folder: Path,
    asker: Mapping[str, Any],
) -> dict[str, list[str]]:
    """The outputs for each prompt. `ask` gets only the new ones, and each answer is stored as it comes.

    `asker` is everything besides the prompt that decides an answer.
    """
    key = hashlib.sha256(json.dumps(asker, sort_keys=True).encode()).hexdigest()[:24]
    path = folder / f"answers-v{_FORMAT_VERSION}" / f"{key}.jsonl"
    known, wanted = dict(_read(path)), list(dict.fromkeys(prompts))
    missing = [prompt for prompt in wanted if prompt not in known]
    if len(missing) < len(wanted):
        _log.info("%s: %d of %d are in the cache.", label, len(wanted) - len(missing), len(wanted))
    if missing:
        path.parent.mkdir(parents=True, exist_ok=True)
        done = len(wanted) - len(missing)
        with path.open("ab", buffering=0) as file, progress(label, len(wanted), done=done) as advance:
            for prompt, outputs in ask(missing):
                # The line break comes first, to part this answer from one that a kill cut short.
                file.write(b"\n" + json.dumps([prompt, outputs]).encode())
                known[prompt] = outputs
                advance()
    return {prompt: known[prompt] for prompt in wanted}


def _read(path: Path) -> Iterator[tuple[str, list[str]]]:
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with contextlib.suppress(ValueError, TypeError):
            prompt, outputs = json.loads(line)
            yield prompt, outputs
