"""What each checkpoint that our T5X runs save says of the ones before it. T5X itself keeps nothing."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any

from etils import epath

from tatagen.errors import InputError
from tatagen.files import parse_versioned

HISTORY_FILE = "tatagen_history.json"
_FORMAT_VERSION = 1


@dataclasses.dataclass(frozen=True)
class History:
    run_id: str
    earlier: tuple[int, ...]
    """The steps of the run's older checkpoints, which are the only ones that it may remove."""
    dev_losses: dict[int, float]
    """Of those steps. A checkpoint's own is measured after it is saved."""

    def to_json(self) -> str:
        return json.dumps({"format_version": _FORMAT_VERSION, **dataclasses.asdict(self)}) + "\n"


def read_history(checkpoint: epath.Path) -> History | None:
    path = checkpoint / HISTORY_FILE
    if not path.exists():
        return None

    def make(run_id: str, earlier: list[int], dev_losses: dict[str, Any]) -> History:
        losses = {int(step): float(loss) for step, loss in dev_losses.items()}
        return History(run_id, tuple(map(int, earlier)), losses)

    return parse_versioned(path.read_bytes(), path, _FORMAT_VERSION, make, "Copy the checkpoint again.")


def latest_history(checkpoints: Mapping[int, epath.Path]) -> History | None:
    """That of the last checkpoint, which must be of the same run as every other that names one."""
    histories = {step: read_history(path) for step, path in sorted(checkpoints.items())}
    last = histories[max(histories)] if histories else None
    for step, history in histories.items():
        if history and not (last and last.run_id == history.run_id):
            raise InputError(
                f"{checkpoints[step]} and {checkpoints[max(histories)]} were saved by different runs. "
                "Move the one that does not belong out of the folder."
            )
    return last
