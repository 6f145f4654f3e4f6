"""What the decoder keeps between steps, and attention over inputs that are held in pages."""

import jax
import jax.numpy as jnp
from flax import struct

from tatagen.model.shapes import Array, Bool, Float, Int

Heads = Float[Array, "batch heads length kv"]
KeysAndValues = tuple[Heads, Heads]


@struct.dataclass
class Memory:
    """What the decoder reads of its inputs, computed once and shared by all beams or samples.

    An input takes as many pages as it needs, anywhere, so one long input does not make the others slow.
    """

    layers: tuple[KeysAndValues, ...]
    present: Bool[Array, "pages length"]
    owners: Int[Array, " pages"] | None = None
    """Whose page each is, or -1. Without this, input n has page n. With it, each key is a column."""


@struct.dataclass
class Cache:
    """The decoder's own keys and values, in a ring.

    Every row writes at `cursor`, whichever token it has reached. Positions are relative in T5, so a new
    sequence can begin in any row at any step.
    """

    layers: tuple[KeysAndValues, ...]
    cursor: Int[Array, ""]


def attend_to_pages(queries: Heads, pages: KeysAndValues, bias: Array, owners: Int[Array, " pages"]) -> Heads:
    """One softmax for each query, over all the pages of its input."""
    keys, values = pages
    owned = owners == jnp.arange(len(queries))[:, None]

    def summed(by_page: Array) -> Array:
        return jnp.tensordot(owned.astype(jnp.float32), by_page, 1, precision=jax.lax.Precision.HIGHEST)

    scores = _product(queries[owners], keys) + bias
    highest = jnp.where(owned[..., None, None], scores.max(axis=-1), -jnp.inf).max(axis=1)
    # The two limits bind only for a page with no owner and for an input with no page, and keep those finite.
    weights = jnp.exp(jnp.minimum(scores - highest[owners][..., None], 0))
    mixed = _product(weights.astype(values.dtype), values)
    normalised = summed(mixed) / jnp.maximum(summed(weights.sum(axis=-1, keepdims=True)), 1)
    return normalised.astype(values.dtype)


def _product(left: Array, right: Array) -> Array:
    """`left @ right` in float32. A CPU is twice as fast with one batch axis and nothing to transpose."""
    merged = (jax.lax.collapse(one, 0, 2) for one in (left, right))
    return jnp.matmul(*merged, preferred_element_type=jnp.float32).reshape(*left.shape[:-1], -1)
