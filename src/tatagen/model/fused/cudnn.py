"""T5's attention through cuDNN, which takes a bias but knows nothing of segments."""

from typing import Literal

import jax
import jax.numpy as jnp

from tatagen.model.memory import Heads
from tatagen.model.reach import Reach
from tatagen.model.shapes import Array, Float, Int

# Far below any score, and exact in bfloat16.
_PENALTY = -(2.0**20)
_ID_BITS = 16


def cudnn_attention(
    queries: Heads,
    keys: Heads,
    values: Heads,
    reach: Reach,
    implementation: Literal["cudnn", "xla"] = "cudnn",
) -> Heads:
    """Attention without dropout, which JAX's interface to cuDNN lacks.

    A mask would become a bias for each row and head. So queries and keys get more columns instead, whose
    product is a penalty for each bit in which their ids differ, and exactly 0 within a segment.
    """

    def widened(heads: Heads, extra: Array) -> Array:
        more = jnp.broadcast_to(extra[:, None].astype(heads.dtype), (*heads.shape[:3], extra.shape[-1]))
        return jnp.concatenate([heads, more], axis=-1).swapaxes(1, 2)

    lacking = 1 - _bits(reach.key_ids)
    mixed = jax.nn.dot_product_attention(
        widened(queries, _PENALTY * _bits(reach.query_ids)),
        widened(keys, lacking),
        widened(values, jnp.zeros_like(lacking)),
        None if reach.positions is None else reach.positions.astype(queries.dtype),
        scale=1.0,
        is_causal=reach.is_causal,
        implementation=implementation,
    )
    return mixed.swapaxes(1, 2)[..., : values.shape[-1]]


def _bits(ids: Int[Array, "batch length"]) -> Float[Array, "batch length bits"]:
    """Each id's bits, and then their opposites."""
    bits = (ids[..., None] >> jnp.arange(_ID_BITS)) & 1
    return jnp.concatenate([bits, 1 - bits], axis=-1).astype(jnp.float32)
