"""Dropout whose mask is a hash of a seed and each element's position.

The hash fuses into the operation beside it, where JAX's generator is a pass of its own that costs several
times as much on a CPU. A mask does not depend on how its array is sharded, or on rows added after the last.
"""

from typing import Self

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct

from tatagen.model.shapes import Array, Bool, UInt32

_GOLDEN_RATIO = np.uint32(0x9E3779B9)


@struct.dataclass
class Dropout:
    """Zeroes a share of an array. Each place that drops must first `fold` in a number of its own."""

    rate: float = struct.field(pytree_node=False, default=0.0)
    seed: UInt32[Array, ""] | np.uint32 = np.uint32(0)

    def fold(self, number: int | Array) -> Self:
        if not self.rate:
            return self
        seed = _mix(_mix(jnp.asarray(self.seed)) ^ (jnp.asarray(number, jnp.uint32) + 1) * _GOLDEN_RATIO)
        return type(self)(self.rate, seed)

    def __call__(self, x: Array) -> Array:
        if not self.rate:
            return x
        position = jnp.zeros((), jnp.uint32)
        for axis, size in enumerate(x.shape):
            position = position * size + jax.lax.broadcasted_iota(jnp.uint32, x.shape, axis)
        return jnp.where(is_kept(position, self.seed, self.rate), x * (1 / (1 - self.rate)), 0)

    def seed_at(self, positions: UInt32[Array, "*shape"]) -> UInt32[Array, "*shape"]:
        """The seeds that give the parts of an array their masks, counting from these positions in it."""
        return positions * _GOLDEN_RATIO + self.seed


NO_DROPOUT = Dropout()


def is_kept(
    positions: UInt32[Array, "*shape"], seed: Array | np.uint32, rate: float
) -> Bool[Array, "*shape"]:
    return _mix(positions * _GOLDEN_RATIO + seed) >= np.uint32(rate * 2**32)


def _mix(bits: UInt32[Array, "*shape"]) -> UInt32[Array, "*shape"]:
    """MurmurHash3's finaliser."""
    bits = (bits ^ (bits >> 16)) * np.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> 13)) * np.uint32(0xC2B2AE35)
    return bits ^ (bits >> 16)
