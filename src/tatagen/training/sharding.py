"""Places batches, parameters and optimiser state on one host's devices."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from typing import Any

import flax.linen as nn
import jax
import numpy as np
import optax
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from tatagen.model.architecture import Architecture, Params
from tatagen.model.network import abstract_params, logical_axes

_log = logging.getLogger(__name__)
_AXIS = "data"


def splits_width(architecture: Architecture, devices: int) -> bool:
    """Whether full sharding is possible over this many devices. Both engines do without it otherwise."""
    if architecture.emb_dim % devices:
        _log.warning(
            "SHARDING = 'full' does not apply: a width of %d cannot be split over %d devices. Use %d.",
            architecture.emb_dim,
            devices,
            max(n for n in range(1, devices) if architecture.emb_dim % n == 0),
        )
    return architecture.emb_dim % devices == 0


class Placement:
    """Splits rows over the devices and, with full sharding, each parameter's `embed` axis too."""

    def __init__(self, architecture: Architecture, devices: Sequence[jax.Device], *, fully: bool) -> None:
        self.mesh = Mesh(np.array(devices), (_AXIS,))
        fully = fully and splits_width(architecture, len(devices))
        self._rules = (("batch", _AXIS), ("embed", _AXIS if fully else None))
        self._architecture, self._fully = architecture, fully
        self.replicated = NamedSharding(self.mesh, PartitionSpec())
        self.microbatches = NamedSharding(self.mesh, PartitionSpec(None, _AXIS))

    def of_params(self, params: Params) -> Params:
        if not self._fully:
            return jax.tree.map(lambda _: self.replicated, params)
        axes = jax.tree.leaves(logical_axes(self._architecture))
        shardings = nn.logical_to_mesh_sharding(axes, self.mesh, self._rules)
        return jax.tree.unflatten(jax.tree.structure(params), shardings)

    def of_optimizer(self, optimizer: optax.GradientTransformation, params: Params) -> Any:
        """Places state of a parameter's shape where that goes, and copies the rest, which is small."""
        shardings = dict(jax.tree.leaves_with_path(self.of_params(params)))
        shapes = {path: value.shape for path, value in jax.tree.leaves_with_path(params)}

        def place(path: tuple[Any, ...], value: jax.ShapeDtypeStruct) -> NamedSharding:
            owner = tuple(key for key in path if isinstance(key, jax.tree_util.DictKey))
            return shardings[owner] if shapes.get(owner) == value.shape else self.replicated

        return jax.tree.map_with_path(place, jax.eval_shape(optimizer.init, params))

    @contextlib.contextmanager
    def tracing(self) -> Iterator[None]:
        """Gives the network's logical axis names their meaning while a step is traced."""
        with jax.set_mesh(self.mesh), nn.logical_axis_rules(self._rules):
            yield


def state_bytes(architecture: Architecture, optimizer: optax.GradientTransformation | None) -> int:
    """The bytes of the parameters and any optimiser's state, before they are split."""
    params = abstract_params(architecture)
    state = jax.eval_shape(optimizer.init, params) if optimizer else ()
    return sum(leaf.size * leaf.dtype.itemsize for leaf in jax.tree.leaves((params, state)))
