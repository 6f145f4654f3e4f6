"""A run folder: all that is needed to resume a run or to use its model. docs/models.md describes it."""

import contextlib
import dataclasses
import json
import logging
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import filelock
import numpy as np

from tatagen.errors import InputError
from tatagen.files import PathLike, is_remote, parse_versioned, remove_drafts, write_atomically
from tatagen.model.architecture import Architecture
from tatagen.model.network import abstract_params
from tatagen.model.pretrained import Model
from tatagen.model.vocabulary import Vocabulary, load_vocabulary
from tatagen.training.checkpoints import Checkpoints, read_params

_log = logging.getLogger(__name__)

_T = TypeVar("_T")

FORMAT_VERSION = 1
_RECORD_FILE, _ROWS_FILE, _LOCK_FILE = "run.json", "trained_rows.json", ".lock"


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunRecord:
    architecture: Architecture
    macros: dict[str, Any]
    vocabulary_sha256: str
    data_files_sha256: dict[str, str]
    examples_sha256: str
    """Of the tokenised training and dev examples, which is what must not change under a resumed run."""
    library_versions: dict[str, str]


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        if is_remote(path):
            raise InputError(f"{path}: the built-in engine needs a local run folder. Copy or mount it.")
        self.path = Path(path).expanduser()
        self.checkpoints = Checkpoints(self.path / "checkpoints")
        self.logs = self.path / "logs"

    def exists(self) -> bool:
        return (self.path / _RECORD_FILE).is_file()

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Makes the folder if need be, and keeps other training processes out of it."""
        lock = filelock.FileLock(self.path / _LOCK_FILE, blocking=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout as error:
            raise InputError(f"Another process is training in {self.path}. Stop it, or wait.") from error
        except OSError as error:
            raise InputError(f"MODEL_DIR {self.path} cannot be written ({error}). Choose another.") from error
        try:
            remove_drafts(self.path)
            yield
        finally:
            lock.release()

    def check_usable(self) -> None:
        """Refuses a place that holds something other than a run."""
        if self.exists() or not self.path.exists():
            return
        if not self.path.is_dir() or any(not entry.name.startswith(".") for entry in self.path.iterdir()):
            raise InputError(f"MODEL_DIR {self.path} holds something that is not a run. Name a new folder.")

    def write(self, record: RunRecord, vocabulary: Vocabulary, gin_config: str) -> None:
        stored = {"format_version": FORMAT_VERSION, **dataclasses.asdict(record)}
        write_atomically(self.path / _RECORD_FILE, json.dumps(stored, indent=2) + "\n")
        write_atomically(self.path / "config.gin", gin_config)
        vocabulary.save(self.path)

    def record(self) -> RunRecord:
        path = self.path / _RECORD_FILE
        if not self.exists():
            raise InputError(f"{self.path} is not a run folder: it has no {_RECORD_FILE}. Check the path.")
        return _read(
            path, lambda architecture, **rest: RunRecord(architecture=Architecture(**architecture), **rest)
        )

    def write_trained_rows(self, rows: np.ndarray | None) -> None:
        if rows is None:
            (self.path / _ROWS_FILE).unlink(missing_ok=True)
        else:
            stored = {"format_version": FORMAT_VERSION, "rows": rows.tolist()}
            write_atomically(self.path / _ROWS_FILE, json.dumps(stored) + "\n")

    def trained_rows(self) -> np.ndarray | None:
        """The vocabulary rows that the optimiser's state covers, unless it covers them all."""
        path = self.path / _ROWS_FILE
        return _read(path, lambda rows: np.array(rows, int)) if path.exists() else None

    def vocabulary(self) -> Vocabulary:
        vocabulary, expected = load_vocabulary(self.path), self.record().vocabulary_sha256
        if vocabulary.checksum != expected:
            raise InputError(
                f"The vocabulary in {vocabulary} is not the one that the run was trained with "
                f"(sha256 {expected[:8]}). Put that one back."
            )
        return vocabulary

    def model(self, checkpoint: Path | None = None) -> Model:
        """The weights of one of this run's checkpoints: by default, that with the lowest dev loss."""
        architecture, vocabulary = self.record().architecture, self.vocabulary()
        if checkpoint is None:
            progress = self.checkpoints.latest()
            if progress is None:
                raise InputError(
                    f"{self.path} has no checkpoint yet. Run `tatagen train` until it saves one."
                )
            if progress.dev_losses and not progress.is_measured:
                _log.warning("Step %d has no dev loss yet. Resume the run to finish it.", progress.step)
            checkpoint = self.checkpoints.path(progress.best[0])
        _log.info("Using the weights in %s.", checkpoint)
        params = read_params(checkpoint, abstract_params(architecture))
        return Model(
            name=os.fspath(self.path), architecture=architecture, vocabulary=vocabulary, params=params
        )


def _read(path: Path, make: Callable[..., _T]) -> _T:
    return parse_versioned(path.read_bytes(), path, FORMAT_VERSION, make, "Copy the run folder again, whole.")
