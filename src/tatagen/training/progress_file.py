"""`progress.json`, which says how far a checkpoint is, and whose it is."""

import dataclasses
import json
from typing import Any

from tatagen.errors import InputError
from tatagen.storage.bucket import Place, write_anywhere

PROGRESS_FILE = "progress.json"
_FORMAT_VERSION = 2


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


@dataclasses.dataclass(frozen=True)
class Note:
    progress: Progress
    run_id: str | None
    earlier: tuple[int, ...] = ()
    """The steps of the run's older checkpoints, which are the only ones that it may remove."""


def write_note(checkpoint: Place, note: Note) -> None:
    stored = {"format_version": _FORMAT_VERSION, **dataclasses.asdict(note.progress)}
    content = json.dumps({**stored, "run_id": note.run_id, "earlier": note.earlier})
    write_anywhere(checkpoint / PROGRESS_FILE, content.encode())


def read_note(checkpoint: Place) -> Note:
    path = checkpoint / PROGRESS_FILE
    remedy = (
        f"Put a copy back, or move the folder out of {checkpoint.parent}. To use its weights, name "
        f"{checkpoint} as the model, or as INITIAL_CHECKPOINT_PATH with a new MODEL_DIR."
    )
    try:
        stored = json.loads(path.read_bytes())
        if (version := stored.get("format_version", 1)) in (1, _FORMAT_VERSION):
            return _parse(stored)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{checkpoint} has no {PROGRESS_FILE}. {remedy}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise InputError(f"{path} is damaged ({error!r}). {remedy}") from error
    raise InputError(
        f"{path} has format version {version}, and this tatagen reads {_FORMAT_VERSION}. Upgrade tatagen."
    )


def _parse(stored: dict[str, Any]) -> Note:
    losses = tuple((int(step), float(loss)) for step, loss in stored["dev_losses"])
    progress = Progress(step=int(stored["step"]), dev_losses=losses)
    # Version 1 lists no earlier steps. The one that it kept is its best.
    earlier = stored.get("earlier", {progress.best[0]} - {progress.step})
    return Note(progress, stored.get("run_id"), tuple(map(int, earlier)))
