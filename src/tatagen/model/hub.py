"""Finds a model's files in a local folder or on the Hugging Face Hub."""

import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path

from tatagen.errors import InputError
from tatagen.files import PathLike, is_remote

_log = logging.getLogger(__name__)

_HUB_NAME = re.compile(r"[A-Za-z0-9][\w.-]*/\w[\w.-]*")
_FILE_SUFFIXES = (".model", ".json", ".safetensors", ".bin", ".msgpack")
_COMPANIONS = ("config.json", "added_tokens.json", "tokenizer_config.json")
_USUAL_FOLDERS = ("runs", "models", "checkpoints", "data", "out", "output", "outputs", "tmp")
_PUBLISHERS = ("google", "google-t5")


class ModelFiles:
    """The files of one model. What is already downloaded is used without asking the network."""

    def __init__(self, source: PathLike) -> None:
        self.name = os.fspath(source)
        self._folder = Path(source).expanduser()
        self._is_local = self._folder.is_dir()
        if not self._is_local and not _is_hub_name(source):
            cause = "is a remote path" if is_remote(source) else "is not a folder"
            raise InputError(
                f"{self.name} {cause}. Give a local model folder, or a hub name such as google/mt5-small."
            )

    def first_of(self, names: Sequence[str]) -> Path:
        """The first of these files that the model has."""
        found = self._on_disk(names)
        if found is None and not self._is_local:
            found = self._download(names)
        if found is None:
            raise InputError(f"{self.name} has no {' or '.join(names)}. Give a whole T5 or mT5 model.")
        return found

    def _on_disk(self, names: Sequence[str]) -> Path | None:
        if self._is_local:
            return next((self._folder / name for name in names if (self._folder / name).is_file()), None)
        from huggingface_hub import try_to_load_from_cache

        cached = (try_to_load_from_cache(self.name, name) for name in names)
        return next((Path(path) for path in cached if isinstance(path, str)), None)

    def _download(self, names: Sequence[str]) -> Path | None:
        import huggingface_hub

        _log.info("Fetching %s from the Hugging Face Hub.", self.name)
        try:
            offered = huggingface_hub.list_repo_files(self.name)
            wanted = next((name for name in names if name in offered), None)
            if wanted is None:
                return None
            # The small files come first, so that they are there whenever a large one is.
            for name in offered:
                if name in _COMPANIONS:
                    huggingface_hub.hf_hub_download(self.name, name)
            return Path(huggingface_hub.hf_hub_download(self.name, wanted))
        except Exception as error:  # The hub's client raises its transport's errors as well as its own.
            cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
            raise InputError(
                f"{self.name} is not a local folder, and the Hugging Face Hub did not serve it ({cause}). "
                "Check the name and the network, or download the model and give its folder."
            ) from error


def _is_hub_name(source: PathLike) -> bool:
    """A missing local path must fail at once, and not be taken to the network."""
    if not isinstance(source, str) or not _HUB_NAME.fullmatch(source) or source.endswith(_FILE_SUFFIXES):
        return False
    owner = Path(source).parent
    # `mine/typo` is a mistyped path where `mine` is a folder, unless that is named after a publisher.
    return owner.name in _PUBLISHERS or not (owner.is_dir() or owner.name in _USUAL_FOLDERS)
