"""Decides whether an experiment may continue the run that is already in its folder."""

from collections.abc import Mapping
from typing import Any

from tatagen.errors import InputError
from tatagen.experiment.training_data import Examples
from tatagen.files import PathLike
from tatagen.inference.decoding import DECODING_MACROS, UNSELECTED
from tatagen.training.recipe import LOSS

# Places, the run's length, and how updates are computed or watched. The data and the vocabulary
# are compared by content instead of by name.
_MAY_CHANGE = {
    *("MODEL_DIR", "INFER_OUTPUT_DIR", "EVAL_OUTPUT_DIR", "CHECKPOINT_PATH", "SPLIT"),
    *("TATAGEN_DATA", "MIXED_DATA", "TATAGEN_CACHE", "TATAGEN_VOCAB", "MIXTURE_OR_TASK_MODULE"),
    *("EPOCHS", "FINETUNE_STEPS", "EVAL_PERIOD", "EVALS_PER_EPOCH", "CHECKPOINT_PERIOD"),
    *("NUM_MICROBATCHES", "REMAT", "SCAN_LAYERS", "SHARDING", "NUM_PARTITIONS", "BFLOAT16_PRODUCTS"),
    *("FUSED_ATTENTION", "INT8_PRODUCTS", "TRIM_OUTPUT_LAYER"),
    *UNSELECTED,
}
# These change the dev texts, and so the best checkpoint if a metric chooses that.
_OF_DEV_TEXTS = {"EVAL_TABLES", *DECODING_MACROS}


_BEFORE_STORED = {"BEST_METRIC": LOSS, "ROW_LENGTHS": None}
"""What a run that is older than these macros did."""


def check_same_settings(folder: PathLike, stored: Mapping[str, Any], macros: Mapping[str, Any]) -> None:
    """Refuses macros that differ from those stored. One that is newer than the run is not compared."""
    # Only StATA's tasks read its macros.
    is_stata = "stata_" in macros["MIXTURE_OR_TASK_NAME"]
    free = _MAY_CHANGE | {name for name in macros if name.startswith("STATA_") and not is_stata}
    free |= _OF_DEV_TEXTS if macros["BEST_METRIC"] == LOSS else {"DECODE_BATCH_SIZE"}
    differing = [
        f"\n  {name} was {stored.get(name, _BEFORE_STORED.get(name))!r} and is now {value!r}"
        for name, value in sorted(macros.items())
        if name not in free and stored.get(name, _BEFORE_STORED.get(name, value)) != value
    ]
    if differing:
        raise InputError(
            f"{folder} holds a run with other settings:{''.join(differing)}\n"
            f"Use a new MODEL_DIR, or resume with the settings in {folder}/config.gin."
        )


def check_same_data(
    folder: PathLike, examples_sha256: str, files_sha256: Mapping[str, str], examples: Examples
) -> None:
    """Refuses examples that differ from those whose checksums the run began with."""
    if not examples_sha256:
        raise InputError(
            f"{folder} holds converted weights. Name it as INITIAL_CHECKPOINT_PATH, with a new MODEL_DIR."
        )
    if examples_sha256 != examples.sha256:
        before, now = files_sha256, examples.files_sha256
        changed = sorted(name for name in {*before, *now} if before.get(name) != now.get(name))
        raise InputError(
            f"{folder} holds a run on other examples (changed: {', '.join(changed) or 'the task'}). "
            "Use a new run folder, or the data that the run began with."
        )
