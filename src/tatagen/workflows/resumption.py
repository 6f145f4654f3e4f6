"""Decides whether an experiment may continue the run that is already in its folder."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from tatagen.errors import InputError
from tatagen.inference.decoding import Decoding
from tatagen.training.run_folder import RunFolder

# Places, the run's length, and how updates are computed or watched. The data and the vocabulary
# are compared by content instead of by name.
_MAY_CHANGE = {
    *("MODEL_DIR", "INFER_OUTPUT_DIR", "EVAL_OUTPUT_DIR", "CHECKPOINT_PATH", "SPLIT"),
    *("TATAGEN_DATA", "TATAGEN_CACHE", "TATAGEN_VOCAB", "MIXTURE_OR_TASK_MODULE"),
    *("EPOCHS", "FINETUNE_STEPS", "EVAL_PERIOD", "CHECKPOINT_PERIOD"),
    *("NUM_MICROBATCHES", "REMAT", "SCAN_LAYERS", "SHARDING"),
    *(field.name.upper() for field in dataclasses.fields(Decoding)),
}


def check_same_settings(run: RunFolder, macros: Mapping[str, Any]) -> None:
    """A macro that is newer than the run is not compared."""
    stored = run.record().macros
    differing = [
        f"\n  {name} was {stored[name]!r} and is now {value!r}"
        for name, value in sorted(macros.items())
        if name not in _MAY_CHANGE and stored.get(name, value) != value
    ]
    if differing:
        raise InputError(
            f"{run.path} holds a run with other settings:{''.join(differing)}\n"
            f"Use a new MODEL_DIR, or resume with only --gin_file={run.path / 'config.gin'} and MODEL_DIR."
        )


def check_same_data(run: RunFolder, examples_sha256: str, files_sha256: Mapping[str, str]) -> None:
    record = run.record()
    if record.examples_sha256 != examples_sha256:
        before = record.data_files_sha256
        changed = sorted(
            name for name in {*before, *files_sha256} if before.get(name) != files_sha256.get(name)
        )
        raise InputError(
            f"{run.path} holds a run on other examples (changed: {', '.join(changed) or 'the task'}). "
            "Use a new run folder, or the data that the run began with."
        )
