"""T5X's partitioner, with a mesh for any model on any hardware."""

import functools
from collections.abc import Sequence

import jax
from jax.sharding import Mesh
from t5x import partitioning

from tatagen.model.architecture import Architecture
from tatagen.t5x.mesh import device_grid
from tatagen.training.recipe import Recipe
from tatagen.training.sharding import splits_width


class Partitioner(partitioning.PjitPartitioner):
    """Partitions over tatagen's mesh. T5X has none for TPUs after v4, and splits only the model on CPUs.

    `is_full` says whether parameters and optimiser state are also split over the data axis.
    """

    def __init__(self, architecture: Architecture, recipe: Recipe, devices: Sequence[jax.Device]) -> None:
        self._grid = device_grid(devices, recipe.num_partitions, architecture)
        self.is_full = recipe.sharding == "full" and splits_width(architecture, len(self._grid))
        rules = partitioning.standard_logical_axis_rules(parameter_partitioning_dims=2 if self.is_full else 1)
        super().__init__(num_partitions=self._grid.shape[1], logical_axis_rules=rules)

    @functools.cached_property
    def mesh(self) -> Mesh:
        return Mesh(self._grid, ("data", "model"))
