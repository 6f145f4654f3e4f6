"""How a T5X run starts and stops."""

import math
from collections.abc import Mapping
from typing import Any

import flax
import jax
from t5x import checkpoints, trainer, utils

from tatagen.errors import TatagenError


class Initializer(utils.TrainStateInitializer):
    """Starts a run from a checkpoint's weights and step, with a new optimiser state.

    T5X's own way, `fallback_to_scratch`, first draws random weights, and holds them beside the real ones.
    """

    def __init__(self, *, checkpoint: str | None, model_dir: str, optimizer_def: Any, **options: Any) -> None:
        super().__init__(optimizer_def=optimizer_def, **options)
        self._checkpoint, self._model_dir, self._options = checkpoint, model_dir, options

    def from_scratch(self, init_rng: jax.Array) -> Any:
        if self._checkpoint is None:
            return super().from_scratch(init_rng)
        reader = utils.TrainStateInitializer(optimizer_def=None, **self._options)
        config = utils.RestoreCheckpointConfig(self._checkpoint, "specific", dtype="float32", strict=False)
        weights, manager = utils.create_checkpoint_manager_and_restore(
            reader,
            self._partitioner,
            config,
            self._checkpoint,
            None,
            model_dir=self._model_dir,
            use_orbax=True,
        )
        manager.close()

        def start(params: Any, step: jax.Array) -> Any:
            state = self._initialize_train_state(jax.random.PRNGKey(0))
            return state.replace_params(flax.core.freeze(params)).replace_step(step)

        axes = self.train_state_axes
        placed = self._partitioner.partition(start, (axes.params, None), axes, donate_argnums=0)
        return placed(flax.core.freeze(weights.params), weights.step)


class StopIfNotFinite(trainer.BaseAction):
    """T5X's `TerminateOnNanAction` would go on to save the broken weights, and end as if all were well."""

    def run(self, train_state: Any, metrics_by_task: Mapping[str, Mapping[str, Any]]) -> bool:
        if not all(math.isfinite(found["loss"].value) for found in metrics_by_task.values()):
            step = int(utils.get_local_data(train_state.step))
            raise TatagenError(
                f"The loss is not finite by step {step}, so the run has "
                "stopped. Its checkpoints are kept. Try a lower LEARNING_RATE in a new MODEL_DIR."
            )
        return False


def latest_step(model_dir: str) -> int | None:
    """The step that T5X will resume from."""
    return max(checkpoints.all_steps(model_dir), default=None)
