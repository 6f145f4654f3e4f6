"""Finds a model's files in a local folder or on the Hugging Face Hub."""

import contextlib
import functools
import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tatagen.errors import InputError
from tatagen.files import PathLike, is_remote

_log = logging.getLogger(__name__)

_HUB_NAME = re.compile(r"[A-Za-z0-9][\w.-]*/\w[\w.-]*")
_FILE_SUFFIXES = (".model", ".json", ".safetensors", ".bin", ".msgpack")
_COMPANIONS = ("config.json", "generation_config.json", "added_tokens.json", "tokenizer_config.json")
_USUAL_FOLDERS = ("runs", "models", "checkpoints", "data", "out", "output", "outputs", "tmp")
_PUBLISHERS = ("google", "google-t5")


class ModelFiles:
    """The files of one model. What is already downloaded is used without asking the network."""

    def __init__(self, source: PathLike) -> None:
        self.name = os.fspath(source)
        self._folder = Path(source).expanduser()
        self._is_local = self._folder.is_dir()
        if not self._is_local and not is_hub_name(source):
            cause = "is a remote path" if is_remote(source) else "is not a folder"
            raise InputError(
                f"{self.name} {cause}. Give a local model folder, or a hub name such as google/mt5-small."
            )

    def first_of(self, names: Sequence[str]) -> Path:
        """The first of these files that the model has, downloaded if none is on disk."""
        name = self.choose(names)
        return self.on_disk(name) or self._download(name)

    def choose(self, names: Sequence[str]) -> str:
        """The name of the file that `first_of` would give. Nothing is downloaded."""
        found = next(filter(self.on_disk, names), None)
        if found is None and not self._is_local:
            found = next((name for name in names if name in self._offered), None)
        if found is None:
            raise InputError(f"{self.name} has no {' or '.join(names)}. Give a whole T5 or mT5 model.")
        return found

    def on_disk(self, name: str, revision: str = "main") -> Path | None:
        if self._is_local:
            return self._folder / name if (self._folder / name).is_file() else None
        from huggingface_hub import try_to_load_from_cache

        cached = try_to_load_from_cache(self.name, name, revision=revision)
        return Path(cached) if isinstance(cached, str) else None

    def in_pull_requests(self, name: str) -> list[Path]:
        """The copies of a file that the cache holds from the model's pull requests. Anyone can open one."""
        config = None if self._is_local else self.on_disk("config.json")
        # The cache keeps files in snapshots/<commit>/, and the commit of a revision in refs/<revision>.
        requests = sorted(config.parents[2].glob("refs/refs/pr/*")) if config else []
        return [path for one in requests if (path := self.on_disk(name, f"refs/pr/{one.name}"))]

    @functools.cached_property
    def _offered(self) -> list[str]:
        import huggingface_hub

        with self._asking_the_hub():
            return huggingface_hub.list_repo_files(self.name)

    def _download(self, wanted: str) -> Path:
        import huggingface_hub

        _log.info("Fetching %s of %s from the Hugging Face Hub.", wanted, self.name)
        # The small files come first, so that they are there whenever a large one is.
        small = [name for name in self._offered if name in _COMPANIONS]
        with self._asking_the_hub():
            for name in small:
                huggingface_hub.hf_hub_download(self.name, name)
            return Path(huggingface_hub.hf_hub_download(self.name, wanted))

    @contextlib.contextmanager
    def _asking_the_hub(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The hub's client raises its transport's errors as well as its own.
            cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
            raise InputError(
                f"{self.name} is not a local folder, and the Hugging Face Hub did not serve it ({cause}). "
                "Check the name and the network, or download the model and give its folder."
            ) from error


def is_hub_name(source: PathLike) -> bool:
    """Whether a name is for the hub. A missing local path must fail at once, and not reach the network."""
    if not isinstance(source, str) or not _HUB_NAME.fullmatch(source) or source.endswith(_FILE_SUFFIXES):
        return False
    owner = Path(source).parent
    # `mine/typo` is a mistyped path where `mine` is a folder, unless that is named after a publisher.
    return owner.name in _PUBLISHERS or not (owner.is_dir() or owner.name in _USUAL_FOLDERS)
