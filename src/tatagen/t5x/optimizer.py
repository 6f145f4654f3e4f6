"""A recipe's Optax optimiser, for T5X's trainer."""

from typing import Any

from flax import traverse_util
from t5x import optimizers


class Optimizer(optimizers.OptaxWrapper):
    """Lets T5X partition any Optax state. Its own wrapper knows a list of kinds, which lacks Adafactor's."""

    def derive_logical_axes(self, optimizer: Any, param_logical_axes: Any) -> Any:
        """The state's axes: a parameter's for state of its shape, and none for the rest, which is small."""
        state = traverse_util.flatten_dict(optimizer.state_dict())
        axes = traverse_util.flatten_dict(param_logical_axes)

        def axes_of(path: tuple[str, ...]) -> Any:
            owner = next((path[start:] for start in range(len(path)) if path[start:] in axes), None)
            return axes[owner] if owner and state["target", *owner].shape == state[path].shape else None

        return optimizer.restore_state(traverse_util.unflatten_dict({path: axes_of(path) for path in state}))
