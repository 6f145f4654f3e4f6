"""What the decoder keeps between steps, and attention over inputs that are held in pages."""

import jax
import jax.numpy as jnp
from flax import struct

from tatagen.model.shapes import Array, Bool, Float, Int

Heads = Float[Array, "batch heads length kv"]
KeysAndValues = tuple[Heads, Heads]

# On a CPU, two to seven beams or samples read their source in over twice the time that eight take.
_FEWEST_FAST_QUERIES = 8


@struct.dataclass
class Memory:
    """What the decoder reads of its inputs, computed once and shared by all beams or samples.

    An input takes as many pages as it needs, anywhere, so one long input does not make the others slow.
    """

    layers: tuple[KeysAndValues, ...]
    present: Bool[Array, "pages length"]
    owners: Int[Array, " pages"] | None = None
    """Whose page each is, or -1. Without this, input n has page n."""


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
    (keys, values), count = pages, queries.shape[2]
    if 1 < count < _FEWEST_FAST_QUERIES:
        queries = jnp.pad(queries, ((0, 0), (0, 0), (0, _FEWEST_FAST_QUERIES - count), (0, 0)))
    owned = owners == jnp.arange(len(queries))[:, None]

    def summed(by_page: Array) -> Array:
        return jnp.tensordot(owned.astype(jnp.float32), by_page, 1, precision=jax.lax.Precision.HIGHEST)

    scores = jnp.einsum("phqd,phkd->phqk", queries[owners], keys, preferred_element_type=jnp.float32) + bias
    highest = jnp.where(owned[..., None, None], scores.max(axis=-1), -jnp.inf).max(axis=1)
    # The two limits bind only for a page with no owner and for an input with no page, and keep those finite.
    weights = jnp.exp(jnp.minimum(scores - highest[owners][..., None], 0))
    mixed = jnp.einsum("phqk,phkd->phqd", weights.astype(values.dtype), values).astype(jnp.float32)
    normalised = summed(mixed) / jnp.maximum(summed(weights.sum(axis=-1, keepdims=True)), 1)
    return normalised[:, :, :count].astype(values.dtype)
