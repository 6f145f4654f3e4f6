"""Reads and resumes T5X's checkpoints without losing any.

In a bucket, T5X's Orbax manager removes every subfolder of its directory that has no commit marker: the logs
that hold the dev losses, or a checkpoint's own tensors. So runs are saved in T5X's older format, and an Orbax
checkpoint is read with that clean-up off.
"""

import dataclasses
from typing import Any

import jax
from etils import epath
from t5x import checkpoints, utils

from tatagen.model.t5x_folder import ORBAX_ITEM


class OrbaxReader(checkpoints.OrbaxCheckpointManagerInterface):
    class _CheckpointManagerImpl(checkpoints.OrbaxCheckpointManagerInterface._CheckpointManagerImpl):
        def __init__(self, *, options: Any, **others: Any) -> None:
            super().__init__(options=dataclasses.replace(options, cleanup_tmp_directories=False), **others)


def is_orbax(checkpoint: str) -> bool:
    return bool((epath.Path(checkpoint) / ORBAX_ITEM / "_METADATA").exists())


def restore_config(checkpoint: str) -> Any:
    return utils.RestoreCheckpointConfig(
        checkpoint, "specific", dtype="float32", strict=False, checkpoint_manager_cls=OrbaxReader
    )


def restore(checkpoint: str, initializer: Any, partitioner: Any) -> Any:
    """The weights and the step."""
    state, manager = utils.create_checkpoint_manager_and_restore(
        initializer, partitioner, restore_config(checkpoint), checkpoint, None, use_orbax=is_orbax(checkpoint)
    )
    manager.close()
    return state


def remove_unfinished(model_dir: epath.Path) -> None:
    """In a bucket a save ends by moving files one by one, so one whose draft remains is not whole."""
    if jax.process_index() == 0:
        for draft in list(model_dir.glob("checkpoint_*.tmp-*")):
            for folder in (model_dir / draft.name.partition(".")[0], draft):
                if folder.exists():
                    folder.rmtree()
    utils.sync_global_devices("remove_unfinished")


def latest_step(model_dir: epath.Path) -> int | None:
    """The step that T5X will resume from."""
    return max(checkpoints.all_steps(str(model_dir)), default=None)
