"""T5's relative position bias (Raffel et al., 2020, section 2.1)."""

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from flax.linen.partitioning import param_with_axes

from tatagen.model.architecture import Architecture
from tatagen.model.shapes import Array, Float, Int


def position_buckets(
    offsets: Int[np.ndarray, " n"], *, bidirectional: bool, buckets: int, max_distance: int
) -> Int[np.ndarray, " n"]:
    """The bucket of each key-minus-query offset: its own when near, shared logarithmically when far."""
    if bidirectional:
        buckets //= 2
        first, distance = np.where(offsets > 0, buckets, 0), np.abs(offsets)
    else:
        first, distance = np.zeros_like(offsets), np.maximum(-offsets, 0)
    exact = buckets // 2
    reach = np.log2(np.maximum(distance, exact) / exact) / np.log2(max_distance / exact)
    far = np.minimum(exact + (reach * (buckets - exact)).astype(int), buckets - 1)
    return first + np.where(distance < exact, distance, far)


class PositionBias(nn.Module):
    architecture: Architecture
    bidirectional: bool

    @nn.compact
    def at_offsets(self, offsets: Int[np.ndarray, " n"]) -> Float[Array, "heads n"]:
        shape = (self.architecture.num_heads, self.architecture.position_buckets)
        initialise = nn.initializers.variance_scaling(1.0, "fan_avg", "uniform")
        table = param_with_axes(
            "rel_embedding", initialise, shape, jnp.float32, axes=("heads", "relpos_buckets")
        )
        buckets = position_buckets(
            offsets,
            bidirectional=self.bidirectional,
            buckets=self.architecture.position_buckets,
            max_distance=self.architecture.position_max_distance,
        )
        return jnp.take(table, buckets, axis=1)

    def __call__(self, length: int) -> Float[Array, "1 heads length length"]:
        # The matrix is constant along its diagonals. Repeating one row of offsets and reading it back one
        # column narrower shifts each row by one, which spares the gradient a scatter of length² values.
        diagonals = self.at_offsets(np.arange(1 - length, length + 1))
        width = 2 * length - 1
        shifted = jnp.tile(diagonals, (1, length))[:, : length * width].reshape(-1, length, width)
        return shifted[None, :, :, length - 1 :]
