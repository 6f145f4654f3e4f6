"""A run folder: all that is needed to resume a run or to use its model. docs/models.md describes it."""

import contextlib
import dataclasses
import fnmatch
import json
import logging
import os
import secrets
from collections.abc import Iterator
from typing import Any

import filelock
import numpy as np

from tatagen.errors import InputError, TatagenError
from tatagen.files import WEIGHT_FILES, PathLike
from tatagen.model.architecture import Architecture
from tatagen.model.network import abstract_params
from tatagen.model.pretrained import Model
from tatagen.model.stored_vocabulary import VOCABULARY_FILES, vocabulary_in
from tatagen.model.vocabulary import Vocabulary
from tatagen.storage.bucket import BucketPath, Place, files_in, place, write_anywhere
from tatagen.storage.checksums import verify, write_checksums
from tatagen.storage.folders import clear_drafts
from tatagen.storage.versions import StoredFormat
from tatagen.training.checkpoints import Checkpoints, read_params
from tatagen.training.progress_file import Progress

_log = logging.getLogger(__name__)

_RECORD_FILE, _ROWS_FILE, _LOCK_FILE, _OWNER_FILE = "run.json", "trained_rows.json", ".lock", ".owner"
_ROWS_FORMAT = StoredFormat(version=1, remedy="Copy the run folder again, whole.")
# Format 1 is format 2 without `run_id`.
_RECORD_FORMAT = dataclasses.replace(_ROWS_FORMAT, version=2, older=(1,))


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunRecord:
    architecture: Architecture
    macros: dict[str, Any]
    vocabulary_sha256: str
    data_files_sha256: dict[str, str]
    examples_sha256: str
    """Of the tokenised training and dev examples, which is what must not change under a resumed run."""
    library_versions: dict[str, str]
    run_id: str | None = None
    """Marks the run's checkpoints. A run that began in format 1 has none."""


class RunFolder:
    """A run's files, on a disk or in a Cloud Storage bucket."""

    def __init__(self, path: PathLike) -> None:
        self.path = place(path)
        self.checkpoints = Checkpoints(self.path / "checkpoints", self._run_id, self._check_owner)
        self.logs = self.path / "logs"
        self._token: bytes | None = None
        self._written: RunRecord | None = None

    def exists(self) -> bool:
        return bool((self.path / _RECORD_FILE).is_file())

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """On a disk, makes the folder and keeps other training processes out. A bucket needs `claim`."""
        if isinstance(self.path, BucketPath):
            yield
            return
        lock = filelock.FileLock(self.path / _LOCK_FILE, blocking=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout as error:
            raise self._busy() from error
        except OSError as error:
            raise self._unwritable(error) from error
        try:
            clear_drafts(self.path, r"\w+\.(json|gin|model)")
            yield
        finally:
            lock.release()

    def claim(self, saved: Progress | None) -> None:
        """In a bucket, takes the run over from any other process, which stops before its next write.

        A lock would outlive a pre-empted machine, and keep its replacement waiting. `saved` is where the
        run stood when this process first looked.
        """
        if not isinstance(self.path, BucketPath):
            return
        if self.checkpoints.latest() != saved:
            raise self._busy()
        self._token = secrets.token_hex(16).encode()
        try:
            (self.path / _OWNER_FILE).write_bytes(self._token)
        except OSError as error:
            raise self._unwritable(error) from error

    def check_usable(self) -> None:
        """Refuses a place where training would replace, or cut off, weights that are not this run's."""
        if not self.path.exists():
            try:
                files_in(self.path)
            except FileNotFoundError as error:  # There is no such bucket.
                raise self._unwritable(error) from error
            return
        entries: list[Place] = list(self.path.iterdir()) if self.path.is_dir() else []
        if not self.exists():
            self.check_not_orphaned()
            if not self.path.is_dir() or any(not entry.name.startswith(".") for entry in entries):
                raise InputError(
                    f"MODEL_DIR {self.path} holds something that is not a run. Name a new folder."
                )
            return
        self.record()
        if self.checkpoints.latest():
            return
        # Starting again writes a new record and vocabulary, and other weights may need the old ones.
        others = [path for path in entries if path.name != "checkpoints" and _may_be_weights(path.name)]
        if found := [*self.checkpoints.strangers(), *others]:
            raise InputError(
                f"MODEL_DIR {self.path} has no checkpoint to resume from, but {found[0]} may hold weights. "
                "Give it its name back or move it away, or name a new folder."
            )

    def check_not_orphaned(self) -> None:
        """Refuses a folder without a record if it has the other files of a run."""
        if (self.path / "checkpoints").is_dir() and (self.path / "config.gin").exists():
            raise InputError(f"{self.path} is a run that has lost its {_RECORD_FILE}. Put a copy back.")

    def begin(
        self, record: RunRecord, vocabulary: Vocabulary, gin_config: str, rows: np.ndarray | None
    ) -> None:
        """Writes a new run's files. `rows` is as `trained_rows` will give it."""
        self.write(dataclasses.replace(record, run_id=secrets.token_hex(8)), gin_config)
        files = vocabulary.files()
        if rows is not None:
            files[_ROWS_FILE] = (json.dumps(_ROWS_FORMAT.stamp(rows=rows.tolist())) + "\n").encode()
        for name in (*VOCABULARY_FILES, _ROWS_FILE):
            if name in files:
                write_anywhere(self.path / name, files[name])
            else:  # Left by a start that never saved a step.
                (self.path / name).unlink(missing_ok=True)
        write_checksums(self.path, files)

    def write(self, record: RunRecord, gin_config: str) -> None:
        stored = _RECORD_FORMAT.stamp(**dataclasses.asdict(record))
        write_anywhere(self.path / _RECORD_FILE, (json.dumps(stored, indent=2) + "\n").encode())
        write_anywhere(self.path / "config.gin", gin_config.encode())
        self._written = record

    def record(self) -> RunRecord:
        path = self.path / _RECORD_FILE
        if not self.exists():
            raise InputError(f"{self.path} is not a run folder: it has no {_RECORD_FILE}. Check the path.")

        def make(architecture: dict[str, Any], **rest: Any) -> RunRecord:
            return RunRecord(architecture=Architecture(**architecture), **rest)

        return _RECORD_FORMAT.parse(path.read_bytes(), path, make)

    def trained_rows(self) -> np.ndarray | None:
        """The vocabulary rows that the optimiser's state covers, unless it covers them all."""
        path, rows = self.path / _ROWS_FILE, None
        if path.exists():
            rows = _ROWS_FORMAT.parse(path.read_bytes(), path, lambda rows: np.array(rows, int))
        verify(self.path, lambda name: name == _ROWS_FILE)
        return rows

    def vocabulary(self) -> Vocabulary:
        vocabulary, expected = vocabulary_in(self.path), self.record().vocabulary_sha256
        if vocabulary.checksum != expected:
            raise InputError(
                f"The vocabulary in {vocabulary} is not the one that the run was trained with "
                f"(sha256 {expected[:8]}). Put that one back."
            )
        verify(self.path, lambda name: name in VOCABULARY_FILES)
        return vocabulary

    def model(self, checkpoint: Place | None = None) -> Model:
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
        self.checkpoints.check_own(checkpoint)
        _log.info("Using the weights in %s.", checkpoint)
        params = read_params(checkpoint, abstract_params(architecture))
        return Model(
            name=os.fspath(self.path), architecture=architecture, vocabulary=vocabulary, params=params
        )

    def _run_id(self) -> str | None:
        return (self._written or self.record()).run_id

    def _check_owner(self) -> None:
        if self._token and (self.path / _OWNER_FILE).read_bytes() != self._token:
            raise TatagenError(
                f"Another process has taken over the run in {self.path}, so this one has stopped. "
                "Give each job a MODEL_DIR of its own."
            )

    def _busy(self) -> InputError:
        return InputError(f"Another process is training in {self.path}. Stop it, or wait.")

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(f"MODEL_DIR {self.path} cannot be written ({error}). Choose another.")


def _may_be_weights(name: str) -> bool:
    return any(fnmatch.fnmatch(name, pattern.partition("/")[0]) for pattern in WEIGHT_FILES)
