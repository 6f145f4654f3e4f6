"""Orbax checkpoints: the latest, to resume from, and the one with the lowest dev loss."""

import contextlib
import dataclasses
import json
import re
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import orbax.checkpoint as ocp

from tatagen.errors import InputError
from tatagen.files import new_folder, remove_drafts, write_atomically
from tatagen.model.architecture import Params
from tatagen.model.orbax_trees import disk_errors, read_tree, write_tree
from tatagen.training.trainer import TrainState

_NAME = re.compile(r"checkpoint_(\d+)")
_PROGRESS_FILE = "progress.json"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Progress:
    """How far a run has come. The data position and the dropout masks follow from the step."""

    step: int = 0
    dev_losses: tuple[tuple[int, float], ...] = ()

    @property
    def is_measured(self) -> bool:
        return any(step == self.step for step, _ in self.dev_losses)

    @property
    def best(self) -> tuple[int, float | None]:
        """The step with the lowest dev loss, and that loss. The latest step if none was measured."""
        return min(self.dev_losses, key=lambda pair: pair[1]) if self.dev_losses else (self.step, None)


class Checkpoints:
    """A checkpoint gets its name only when it is whole, so a killed save is never read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()

    def path(self, step: int) -> Path:
        return self._folder / f"checkpoint_{step}"

    def latest(self) -> Progress | None:
        steps = self._steps()
        if not steps:
            return None
        path = self.path(steps[-1]) / _PROGRESS_FILE
        try:
            stored = json.loads(path.read_bytes())
            return Progress(step=stored["step"], dev_losses=tuple(map(tuple, stored["dev_losses"])))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{path} is damaged ({error}). Put a copy back, or name a checkpoint_N folder as the model."
            ) from error

    def save(self, state: TrainState, progress: Progress) -> None:
        """Adds a checkpoint. The older ones stay until `settle`."""
        remove_drafts(self._folder)
        # Only an incomplete copy can hold this name, since a run resumes after its last whole checkpoint.
        shutil.rmtree(self.path(progress.step), ignore_errors=True)
        with new_folder(self.path(progress.step)) as draft:
            for name, tree in state._asdict().items():
                _write(draft / name, tree)
            _write_progress(draft, progress)

    def save_weights(self, params: Params) -> None:
        """Adds a checkpoint at step 0 with no optimiser state, for weights that were trained elsewhere."""
        with new_folder(self.path(0)) as draft:
            write_tree(draft / "params", params)
            _write_progress(draft, Progress())

    def settle(self, progress: Progress) -> None:
        """Records the latest checkpoint's dev loss, and only then removes what is neither best nor latest."""
        _write_progress(self.path(progress.step), progress)
        remove_drafts(self._folder)
        for step in (step for step in self._steps() if step != progress.step):
            self._remove(self.path(step) / "optimizer" if step == progress.best[0] else self.path(step))

    def discard(self, step: int) -> None:
        self._remove(self.path(step))

    def restore(self, step: int, like: TrainState) -> TrainState:
        """Places the state as `like` is placed, whatever devices saved it."""
        if not (self.path(step) / "optimizer").exists():
            raise InputError(
                f"{self.path(step)} has weights but no optimiser state, so the run cannot resume. "
                "Start a new run with that folder as INITIAL_CHECKPOINT_PATH."
            )
        return TrainState(*(_read(self.path(step) / name, tree) for name, tree in like._asdict().items()))

    def _remove(self, path: Path) -> None:
        """Renames first, so that a kill cannot leave half a checkpoint under a real name."""
        if path.exists():
            shutil.rmtree(path.rename(self._folder / f".{secrets.token_hex(4)}.partial"))

    def _steps(self) -> list[int]:
        whole = (path.parent.name for path in self._folder.glob(f"checkpoint_*/{_PROGRESS_FILE}"))
        return sorted(int(match[1]) for name in whole if (match := _NAME.fullmatch(name)))


def read_params(checkpoint: Path, like: Params) -> Params:
    """A checkpoint's weights as NumPy arrays."""
    with _reading(checkpoint / "params"):
        return read_tree(checkpoint / "params", like)


def _write_progress(checkpoint: Path, progress: Progress) -> None:
    write_atomically(checkpoint / _PROGRESS_FILE, json.dumps(dataclasses.asdict(progress)))


def _checkpointer() -> ocp.Checkpointer:
    # Weights hardly compress, and trying takes most of the time of a save.
    return ocp.Checkpointer(ocp.PyTreeCheckpointHandler(use_compression=False))


def _write(path: Path, tree: Any) -> None:
    with disk_errors(), _checkpointer() as checkpointer:
        checkpointer.save(path, tree)


def _read(path: Path, like: Any) -> Any:
    def how(leaf: jax.ShapeDtypeStruct) -> ocp.RestoreArgs:
        return ocp.ArrayRestoreArgs(sharding=leaf.sharding, global_shape=leaf.shape)

    with _reading(path), _checkpointer() as checkpointer:
        return checkpointer.restore(path, ocp.args.PyTreeRestore(like, restore_args=jax.tree.map(how, like)))


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (MemoryError, jax.errors.JaxRuntimeError):
        raise
    except Exception as error:  # Orbax wraps what went wrong in a plain Exception.
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"{path} cannot be read ({cause}). Copy the run folder again, whole.") from error
