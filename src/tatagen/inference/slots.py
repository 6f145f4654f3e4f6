"""The decoding loop on the device: a fixed number of slots, each at its own point in its own output."""

import dataclasses
import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Int, UInt32

from tatagen.inference.decoding import Decoding
from tatagen.inference.penalties import ban, force, penalise_repetition
from tatagen.inference.search import Search, SearchState
from tatagen.model.architecture import Params
from tatagen.model.network import T5, Cache, Memory


class Slots(NamedTuple):
    memory: Memory
    cache: Cache
    search: SearchState
    positions: Int[Array, " slots"]
    seeds: UInt32[Array, "slots 2"]
    prefixes: Int[Array, "slots length"]
    active: Bool[Array, " slots"]


@dataclasses.dataclass(frozen=True)
class SlotMachine:
    """Pure functions over `Slots`. Equal machines share their compiled code."""

    network: T5
    search: Search
    decoding: Decoding

    @functools.partial(jax.jit, static_argnums=(0, 1, 2))
    def empty(self, count: int, source_length: int) -> Slots:
        return Slots(
            self.network.empty_memory(count, source_length),
            self.network.empty_cache(count * self.search.width, self.decoding.max_new_tokens),
            self.search.start(count),
            jnp.zeros(count, jnp.int32),
            jnp.zeros((count, 2), jnp.uint32),
            jnp.zeros((count, self.decoding.max_new_tokens), jnp.int32),
            jnp.zeros(count, bool),
        )

    @functools.partial(jax.jit, static_argnums=0, donate_argnums=2)
    def admit(
        self, params: Params, slots: Slots, places: Array, inputs: Array, seeds: Array, prefixes: Array
    ) -> Slots:
        """Encodes inputs into these places. A row whose place is past the last slot is ignored."""

        def put(old: Any, new: Any) -> Any:
            return jax.tree.map(lambda whole, part: whole.at[places].set(part, mode="drop"), old, new)

        return Slots(
            put(slots.memory, self.network.apply({"params": params}, inputs, method=T5.remember)),
            slots.cache,
            put(slots.search, self.search.start(len(places))),
            put(slots.positions, 0),
            put(slots.seeds, seeds),
            put(slots.prefixes, prefixes),
            put(slots.active, True),
        )

    @functools.partial(jax.jit, static_argnums=(0, 2))
    def narrow(self, memory: Memory, source_length: int) -> Memory:
        """Drops source positions that no active slot uses."""
        layers = jax.tree.map(lambda heads: heads[:, :, :source_length], memory.layers)
        return Memory(layers, memory.present[:, :source_length])

    @functools.partial(jax.jit, static_argnums=0, donate_argnums=2)
    def advance(self, params: Params, slots: Slots, banned: Array, at_most_active: Array) -> Slots:
        """Decodes until no more than this many slots are unfinished."""
        step = functools.partial(self._step, params, banned)
        return jax.lax.while_loop(lambda slots: slots.active.sum() > at_most_active, step, slots)

    def _step(self, params: Params, banned: Array, slots: Slots) -> Slots:
        def adjust(scores: Array, written: Array) -> Array:
            scores = ban(penalise_repetition(scores, written, self.decoding.repetition_penalty), banned)
            return force(
                scores, jnp.take_along_axis(slots.prefixes, slots.positions[:, None], 1, mode="clip")
            )

        # A new slot has written nothing, so it reads 0, which is T5's start token.
        last = jnp.maximum(slots.positions - 1, 0)[:, None, None]
        tokens = jnp.take_along_axis(slots.search.growing.tokens, last, axis=-1)[..., 0]
        stepped: Any = self.network.apply(
            {"params": params}, tokens, slots.positions, slots.cache, slots.memory, method=T5.step
        )
        logits, cache = stepped
        move = self.search.move(slots.search, logits, slots.positions, slots.seeds, adjust)
        if move.parents is not None:
            rows = (move.parents + jnp.arange(len(tokens))[:, None] * self.search.width).reshape(-1)
            cache = Cache(jax.tree.map(lambda heads: heads[rows], cache.layers), cache.cursor)

        def if_active(new: Array, old: Array) -> Array:
            return jnp.where(jnp.expand_dims(slots.active, range(1, new.ndim)), new, old)

        positions = slots.positions + slots.active
        return slots._replace(
            cache=cache,
            search=jax.tree.map(if_active, move.state, slots.search),
            positions=positions,
            active=slots.active & ~move.done & (positions < self.decoding.max_new_tokens),
        )
