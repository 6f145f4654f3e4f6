"""T5X's partitioner, with a mesh for any number of partitions on any hardware."""

import functools
import itertools
import math
from collections.abc import Sequence

import jax
import numpy as np
from jax.sharding import Mesh
from t5x import partitioning

from tatagen.errors import require


class Partitioner(partitioning.PjitPartitioner):
    """T5X has no default mesh for TPUs after v4, and on CPUs it puts every device on the model axis.

    Args:
        num_partitions: How many devices share each layer: all of them, if there are fewer.
        sharding: `full` also splits parameters and optimiser state over the data axis.
        devices: By default, those of every host.
    """

    def __init__(self, num_partitions: int, sharding: str, devices: Sequence[jax.Device] = ()) -> None:
        self._devices = list(devices or jax.devices())
        count, partitions = len(self._devices), min(num_partitions, len(self._devices))
        require(count % partitions == 0, "NUM_PARTITIONS", num_partitions, f"a factor of the {count} devices")
        dimensions = 2 if sharding == "full" else 1
        rules = partitioning.standard_logical_axis_rules(parameter_partitioning_dims=dimensions)
        super().__init__(num_partitions=partitions, logical_axis_rules=rules)

    @functools.cached_property
    def mesh(self) -> Mesh:
        devices, partitions = self._devices, self._num_partitions
        if devices[0].platform == "gpu":
            return partitioning.get_gpu_mesh(partitions)
        if devices[0].platform == "cpu":
            return Mesh(np.reshape(np.array(devices), (-1, partitions)), ("data", "model"))
        bounds = partitioning.bounds_from_last_device(max(devices, key=partitioning.get_coords))
        origin = min(devices, key=partitioning.get_coords)
        first_host = [device for device in devices if device.process_index == origin.process_index]
        return partitioning.get_mesh(compact_block(partitions, bounds), devices, first_host)


def compact_block(size: int, bounds: Sequence[int]) -> tuple[int, ...]:
    """The most nearly cubic block of this many neighbouring chips that tiles a slice."""
    sides = ([side for side in range(1, bound + 1) if bound % side == 0] for bound in bounds)
    blocks = (block for block in itertools.product(*sides) if math.prod(block) == size)
    # Of equals, that which lies along the first axes, as a host's chips do.
    return min(blocks, key=lambda block: (sum(block), block[::-1]))
