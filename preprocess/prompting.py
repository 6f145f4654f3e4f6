"""Runs prompts through T5 models on our own engine, through the cache."""

import dataclasses
import functools
import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tatagen.errors import InputError
from tatagen.inference.decoding import Decoding
from tatagen.storage.answer_cache import Answers, cached_answers

if TYPE_CHECKING:
    from tatagen.model.pretrained import Model

_log = logging.getLogger(__name__)
# T5 reads any length, but attention takes memory as its square.
_MAX_PROMPT_TOKENS = 2048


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
        """`count` outputs for each prompt, which begin with `opening`."""
        settings = dataclasses.asdict(decoding)
        asker = {"model": _identity(model), "decoding": settings, "count": count, "opening": opening}
        ask = functools.partial(self._generate, model, decoding, count, opening)
        return cached_answers(prompts, ask, label=label, folder=self._cache, asker=asker)

    def _generate(
        self, name: str, decoding: Decoding, count: int, opening: str, prompts: Sequence[str]
    ) -> Answers:
        from tatagen.inference.generate import generate_as_finished

        model = self._load(name)
        inputs = [(*model.vocabulary.encode(prompt), model.vocabulary.special.end) for prompt in prompts]
        for prompt, ids in zip(prompts, inputs, strict=True):
            if len(ids) > _MAX_PROMPT_TOKENS:
                raise InputError(
                    f"The prompt for {name} that begins {prompt[:80]!r} has {len(ids):,} tokens, and the "
                    f"limit is {_MAX_PROMPT_TOKENS:,}. Divide that reference, or shorten the prompt."
                )
        prefixes, unfinished = [model.vocabulary.encode(opening)] * len(inputs), 0
        for index, outputs in generate_as_finished(
            model, inputs, decoding, num_outputs=count, prefixes=prefixes
        ):
            unfinished += sum(output.stop == "length" for output in outputs)
            yield prompts[index], [output.text for output in outputs]
        if unfinished:
            _log.warning(
                "%d of %d outputs of %s stopped at the limit of %d tokens.",
                *(unfinished, count * len(inputs), name, decoding.max_new_tokens),
            )


def _identity(model: str) -> object:
    """A hub model's name, or a folder's files, since those may be replaced under the same name."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        return model
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [(str(path.relative_to(folder)), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
