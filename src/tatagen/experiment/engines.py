"""Says at the start of a run which of its macros the engine in hand does not act on.

Every macro that is not named here means the same in both engines.
"""

import dataclasses
import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tatagen.experiment.config import Experiment, Metrics, load_experiment

_log = logging.getLogger(__name__)


class Unused(NamedTuple):
    """Why an engine ignores a macro, and the `idle` value that asks for nothing and needs no notice."""

    idle: Any
    reason: str


def _metrics(reason: str) -> dict[str, Unused]:
    return {field.name.upper(): Unused(None, reason) for field in dataclasses.fields(Metrics)}


BUILTIN_TRAINING = {
    "NUM_PARTITIONS": Unused(1, "only T5X splits a layer over devices. SHARDING = 'full' saves memory here"),
}
BUILTIN_DECODING = {
    **_metrics(
        "it is for training and `t5x.eval`. `tatagen eval` takes --metrics and the metrics' own flags"
    ),
    "NUM_PARTITIONS": Unused(1, "the built-in engine decodes on one device"),
    "SHARDING": Unused("data", "the built-in engine decodes on one device"),
    "SCAN_LAYERS": Unused(False, "the built-in engine's decoder chooses that by the device"),
    "FUSED_ATTENTION": Unused(False, "it is for the updates of training"),
}
T5X_TRAINING = {
    "TRIM_VOCABULARY": Unused(False, "T5X trains every row of the vocabulary"),
    "BFLOAT16_PRODUCTS": Unused(False, "T5X multiplies in DTYPE"),
}
T5X_DECODING = {
    "INT8_PRODUCTS": Unused(False, "T5X multiplies in DTYPE"),
    "TRIM_OUTPUT_LAYER": Unused(False, "T5X scores every token"),
}
# Where a run's own settings matter, the built-in engine takes them from its folder.
_OF_A_RUN = ("MIXTURE_OR_TASK_NAME", "DATA_LANGUAGES", "TASK_FEATURE_LENGTHS", "CUT_BETWEEN_CELLS", "DTYPE")


def note_for_builtin_training(experiment: Experiment) -> None:
    _note(experiment, BUILTIN_TRAINING)


def note_for_builtin_decoding(experiment: Experiment) -> None:
    _note(experiment, BUILTIN_DECODING)


def note_for_t5x_training(experiment: Experiment, epoch_ends: Sequence[int]) -> None:
    _note(experiment, T5X_TRAINING)
    recipe, period = experiment.recipe, t5x_period(experiment, epoch_ends)
    reason = f"T5X has one period for both dev losses and checkpoints, here {period} steps"
    asked = "EVAL_PERIOD" if recipe.eval_period else "EVALS_PER_EPOCH"
    is_even = all(end == n * period * recipe.evals_per_epoch for n, end in enumerate(epoch_ends, 1))
    if not (period == recipe.eval_period if recipe.eval_period else is_even):
        _log.warning("%s does not apply exactly: %s.", asked, reason)
    if (recipe.checkpoint_period or period) % period:
        _log.warning("CHECKPOINT_PERIOD does not apply exactly: %s.", reason)


def note_for_t5x_decoding(experiment: Experiment, trained_with: Mapping[str, Any]) -> None:
    """Warns of a run's stored settings that T5X will not use, as gin cannot tell a default from a choice."""
    _note(experiment, T5X_DECODING)
    macros, defaults = experiment.macros, load_experiment().macros
    for name in (*_OF_A_RUN, *map(str.upper, vars(experiment.decoding))):
        if macros[name] == defaults[name] != trained_with.get(name, macros[name]):
            _log.warning(
                "The run's own %s = %r does not apply: T5X takes no settings from its folder, and has %r. "
                "Give the gin files that trained it.",
                *(name, trained_with[name], macros[name]),
            )


def t5x_period(experiment: Experiment, epoch_ends: Sequence[int]) -> int:
    """Steps between T5X's checkpoints. Each has a dev loss, so that any of them can be the best."""
    recipe = experiment.recipe
    between_evals = recipe.eval_period or max(1, epoch_ends[0] // recipe.evals_per_epoch)
    return min(between_evals, recipe.checkpoint_period or between_evals)


def _note(experiment: Experiment, unused: Mapping[str, Unused]) -> None:
    values = experiment.macros | {name.upper(): value for name, value in vars(experiment.metrics).items()}
    for name, (idle, reason) in unused.items():
        if values[name] != idle:
            _log.warning("%s = %r does not apply: %s.", name, values[name], reason)
