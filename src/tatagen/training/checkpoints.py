"""Orbax checkpoints: the latest, to resume from, and the one with the lowest dev loss."""

import contextlib
import dataclasses
import logging
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jax
import orbax.checkpoint as ocp

from tatagen.errors import InputError
from tatagen.model.architecture import Params
from tatagen.model.orbax_trees import disk_errors, read_tree, write_tree
from tatagen.storage.bucket import BucketPath, Place, files_in
from tatagen.storage.checksums import write_checksums
from tatagen.storage.folders import UNFINISHED, adding_folder, clear_drafts, remove_folder, verified_folder
from tatagen.training.progress_file import Note, Progress, read_note, write_note
from tatagen.training.trainer import TrainState

_log = logging.getLogger(__name__)

_NAME = re.compile(r"checkpoint_(0|[1-9]\d*)")
_OWN_FILE = re.compile(r"(params|optimizer)/.+|progress\.json|\.progress\.json\.\w+\.partial")


class Checkpoints:
    """A run's checkpoints. A killed save is never read, and only what the run saved is ever removed.

    Args:
        folder: On a disk or in a bucket.
        run_id: Gives what marks the run's own checkpoints.
        may_write: Raises if another process has taken the run over.
    """

    def __init__(
        self,
        folder: Place,
        run_id: Callable[[], str | None] = lambda: None,
        may_write: Callable[[], None] = lambda: None,
    ) -> None:
        self._folder, self._run_id, self._may_write = folder.absolute(), run_id, may_write

    def path(self, step: int) -> Place:
        return self._folder / f"checkpoint_{step}"

    def latest(self) -> Progress | None:
        """The last checkpoint's progress. One that is not understood is refused, and not passed over."""
        note = self._latest()
        return note.progress if note else None

    def check_own(self, checkpoint: Place) -> None:
        """Refuses weights that are known to be another run's, and so may need another vocabulary."""
        try:
            note = read_note(checkpoint)
        except InputError:  # Weights are of use without their progress.
            return
        self._check_run(checkpoint, note)

    def strangers(self) -> list[Place]:
        """What the folder holds besides checkpoints and the remains of killed saves."""
        names = {name.partition("/")[0] for name in files_in(self._folder)}
        return [self._folder / name for name in sorted(names) if name[0] != "." and not _NAME.fullmatch(name)]

    def save(self, state: TrainState, progress: Progress) -> None:
        """Adds a checkpoint. The older ones stay until `settle`."""
        self._clear_unfinished()
        last, there = self._latest(), self._whole()
        earlier = [step for step in (*last.earlier, last.progress.step) if step in there] if last else []
        with adding_folder(self.path(progress.step), self._may_write) as draft:
            for name, tree in state._asdict().items():
                _write(draft / name, tree)
                write_checksums(draft / name)
            write_note(draft, Note(progress, self._run_id(), tuple(earlier)))

    def save_weights(self, params: Params) -> None:
        """Adds a checkpoint at step 0 with no optimiser state, for weights that were trained elsewhere."""
        with adding_folder(self.path(0)) as draft:
            write_tree(draft / "params", params)
            write_checksums(draft / "params")
            write_note(draft, Note(Progress(), self._run_id()))

    def settle(self, progress: Progress) -> None:
        """Records the latest checkpoint's dev loss, and only then removes what is neither best nor latest.

        A checkpoint that has been removed is forgotten, so a copy that is put back stays.
        """
        self._clear_unfinished()
        stored = self._note(progress.step)
        note = dataclasses.replace(stored, progress=progress)
        if note != stored:
            write_note(self.path(progress.step), note)
        whole, best = self._whole(), progress.best[0]
        for step in (
            step for step in note.earlier if step in whole and self._is_untouched(step, whole[step])
        ):
            self._may_write()
            if step != best:
                remove_folder(self.path(step), self._folder)
            elif any(name.startswith("optimizer/") for name in whole[step]):
                remove_folder(self.path(step) / "optimizer", self._folder)
        if (left := tuple(step for step in note.earlier if step == best)) != note.earlier:
            write_note(self.path(progress.step), dataclasses.replace(note, earlier=left))

    def discard(self, step: int) -> None:
        self._may_write()
        remove_folder(self.path(step), self._folder)

    def restore(self, step: int, like: TrainState) -> TrainState:
        """A step's state, placed as `like` is placed, whatever devices saved it."""
        optimizer = files_in(self.path(step) / "optimizer")
        if not optimizer or UNFINISHED in optimizer:
            raise InputError(
                f"{self.path(step)} has weights but no optimiser state, so the run cannot resume. "
                "Start a new run with that folder as INITIAL_CHECKPOINT_PATH."
            )
        return TrainState(*(_read(self.path(step) / name, tree) for name, tree in like._asdict().items()))

    def _latest(self) -> Note | None:
        steps = sorted(self._whole())
        if not steps:
            return None
        last = self._note(steps[-1])
        # Copies of one run share its id, and older runs have none. Their dev losses tell them apart.
        for step in steps[:-1]:
            try:
                losses = self._note(step).progress.dev_losses
            except InputError:
                continue
            if losses != last.progress.dev_losses[: len(losses)]:
                raise InputError(
                    f"{self.path(steps[-1])} does not continue {self.path(step)}: their dev losses differ. "
                    "Move the one that is not this run's out of the folder."
                )
        return last

    def _note(self, step: int) -> Note:
        path = self.path(step)
        note = read_note(path)
        self._check_run(path, note)
        if note.progress.step != step:
            raise InputError(
                f"{path} holds step {note.progress.step}. Give it its name back, or move it away."
            )
        return note

    def _check_run(self, checkpoint: Place, note: Note) -> None:
        if note.run_id != self._run_id():
            raise InputError(f"{checkpoint} was saved by another run. Move it out of {self._folder}.")

    def _is_untouched(self, step: int, files: set[str]) -> bool:
        path = self.path(step)
        try:
            self._note(step)
            is_linked = not isinstance(path, BucketPath) and any(
                map(Path.is_symlink, (path, *path.iterdir()))
            )
            if not is_linked and all(map(_OWN_FILE.fullmatch, files)):
                return True
        except InputError:
            pass
        _log.warning("%s has changed since the run saved it, so it is left as it is.", path)
        return False

    def _clear_unfinished(self) -> None:
        self._may_write()
        clear_drafts(self._folder, r"checkpoint_\d+")
        for step, files in self._listing().items():
            if UNFINISHED in files:
                remove_folder(self.path(step), self._folder)

    def _whole(self) -> dict[int, set[str]]:
        return {step: files for step, files in self._listing().items() if UNFINISHED not in files}

    def _listing(self) -> dict[int, set[str]]:
        """The files of each checkpoint that has any."""
        found: dict[int, set[str]] = {}
        for folder, _, name in (path.partition("/") for path in files_in(self._folder)):
            if match := _NAME.fullmatch(folder):
                found.setdefault(int(match[1]), set()).add(name)
        return found


def read_params(checkpoint: Place, like: Params) -> Params:
    """A checkpoint's weights as NumPy arrays."""
    if (checkpoint / UNFINISHED).exists():
        raise InputError(f"{checkpoint} is not whole: it was being saved or removed. Name the run's folder.")
    with _reading(checkpoint / "params") as local:
        return read_tree(local, like)


def _checkpointer() -> ocp.Checkpointer:
    # Weights hardly compress, and trying takes most of the time of a save.
    return ocp.Checkpointer(ocp.PyTreeCheckpointHandler(use_compression=False))


def _write(path: Path, tree: Any) -> None:
    with disk_errors(), _checkpointer() as checkpointer:
        checkpointer.save(path, tree)


def _read(path: Place, like: Any) -> Any:
    def how(leaf: jax.ShapeDtypeStruct) -> ocp.RestoreArgs:
        return ocp.ArrayRestoreArgs(sharding=leaf.sharding, global_shape=leaf.shape)

    with _reading(path) as local, _checkpointer() as checkpointer:
        return checkpointer.restore(local, ocp.args.PyTreeRestore(like, restore_args=jax.tree.map(how, like)))


@contextlib.contextmanager
def _reading(path: Place) -> Iterator[Path]:
    with verified_folder(path) as local:
        try:
            yield local
        except (MemoryError, jax.errors.JaxRuntimeError):
            raise
        except Exception as error:  # Orbax wraps what went wrong in a plain Exception.
            cause = str(error).partition("\n")[0][:200]
            raise InputError(f"{path} cannot be read ({cause}). Copy the run folder again, whole.") from error
