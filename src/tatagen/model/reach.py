"""Which keys each query of a packed row attends to, and with what bias."""

import jax.numpy as jnp
from flax import struct

from tatagen.model.shapes import Array, Bool, Float, Int

HIDDEN = -1e10
"""The bias of a key that is not seen. It is finite, so that a row of nothing but padding stays finite."""


def mask(allowed: Bool[Array, "batch q k"]) -> Float[Array, "batch 1 q k"]:
    return jnp.where(allowed, 0.0, HIDDEN)[:, None]


@struct.dataclass
class Reach:
    """A query sees the keys that have its id and, if this is causal, do not come after it."""

    query_ids: Int[Array, "batch q"]
    key_ids: Int[Array, "batch k"]
    positions: Float[Array, "1 heads q k"] | None = None
    """The bias of each relative position."""
    is_causal: bool = struct.field(pytree_node=False, default=False)

    def bias(self) -> Float[Array, "batch #heads q k"]:
        """All of it as one array, which fused attention does without."""
        same = self.query_ids[:, :, None] == self.key_ids[:, None, :]
        hidden = mask(jnp.tril(same) if self.is_causal else same)
        return hidden if self.positions is None else self.positions + hidden
