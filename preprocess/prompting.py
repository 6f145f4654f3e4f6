"""Runs prompts through T5 models on our own engine, through the cache."""

import dataclasses
import functools
import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from tatagen.inference.decoding import Decoding
from tatagen.preprocess.answer_cache import Answers, cached_answers

if TYPE_CHECKING:
    from tatagen.model.pretrained import Model

_log = logging.getLogger(__name__)
_MAX_PROMPT_TOKENS = 512


class Ask(Protocol):
    """Gives `count` outputs for each prompt, which begin with `opening`."""

    def __call__(
        self,
        prompts: Iterable[str],
        *,
        label: str,
        model: str,
        decoding: Decoding,
        count: int = 1,
        opening: str = "",
    ) -> dict[str, list[str]]: ...


class Prompter:
    """Loads a model only when the cache lacks an answer, and holds one at a time."""

    def __init__(self, load: "Callable[[str], Model]", cache: Path) -> None:
        self._load, self._cache = functools.lru_cache(maxsize=1)(load), cache

    def __call__(
        self,
        prompts: Iterable[str],
        *,
        label: str,
        model: str,
        decoding: Decoding,
        count: int = 1,
        opening: str = "",
    ) -> dict[str, list[str]]:
        asker = {"model": _identity(model), "decoding": dataclasses.asdict(decoding), "count": count}
        if opening:
            asker["opening"] = opening
        ask = functools.partial(self._generate, model, decoding, count, opening)
        return cached_answers(prompts, ask, label=label, folder=self._cache, asker=asker)

    def _generate(
        self, name: str, decoding: Decoding, count: int, opening: str, prompts: Sequence[str]
    ) -> Answers:
        from tatagen.inference.generate import generate_as_finished
        from tatagen.model.vocabulary import EOS_ID

        model = self._load(name)
        encoded = [model.vocabulary.encode(prompt) for prompt in prompts]
        if cut := sum(len(ids) >= _MAX_PROMPT_TOKENS for ids in encoded):
            _log.warning("%d prompts were cut to %d tokens.", cut, _MAX_PROMPT_TOKENS)
        inputs = [(*ids[: _MAX_PROMPT_TOKENS - 1], EOS_ID) for ids in encoded]
        prefixes = [model.vocabulary.encode(opening)] * len(inputs)
        for index, outputs in generate_as_finished(
            model, inputs, decoding, num_outputs=count, prefixes=prefixes
        ):
            yield prompts[index], [output.text for output in outputs]


def _identity(model: str) -> object:
    """A hub model's name, or a folder's files, since those may be replaced under the same name."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        return model
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [(str(path.relative_to(folder)), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
