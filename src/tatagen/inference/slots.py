"""The decoding loop on the device: a fixed number of slots, each at its own point in its own output."""

import dataclasses
import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from tatagen.inference import constraints
from tatagen.inference.decoding import Decoding
from tatagen.inference.guides import Guide, Rules
from tatagen.inference.penalties import NOT_FORCED, ban, force, penalise_repetition
from tatagen.inference.search import Search, SearchState
from tatagen.model.architecture import Params
from tatagen.model.memory import Cache, KeysAndValues, Memory
from tatagen.model.network import T5
from tatagen.model.shapes import Array, Bool, Int, UInt32

PAGE_LENGTH = 32


class Slots(NamedTuple):
    memory: Memory
    cache: Cache
    search: SearchState
    positions: Int[Array, " slots"]
    seeds: UInt32[Array, "slots 2"]
    prefixes: Int[Array, "slots length"]
    active: Bool[Array, " slots"]
    guides: Guide | None = None
    """Each slot's. Without guides, nothing of the constraints is compiled."""
    track: constraints.Track | None = None
    barred: Bool[Array, "slots vocab"] | None = None

    @property
    def size(self) -> "Size":
        return Size(len(self.active), len(self.memory.present), self.cache.layers[0][0].shape[2])


class Size(NamedTuple):
    """The dimensions of the decoder's slots. Each size is compiled once."""

    slots: int
    pages: int
    """Of inputs' keys and values, shared by the slots."""
    past: int
    """The longest output that the cache can hold."""


class Encoded(NamedTuple):
    """A block's keys and values, row after row, then a page of zeros so that no slice runs off the end."""

    layers: tuple[KeysAndValues, ...]


def pages_for(tokens: int) -> int:
    return -(-tokens // PAGE_LENGTH)


class Admission(NamedTuple):
    """An input that is about to take a slot."""

    place: int
    start: int
    """In its block."""
    length: int
    pages: Int[np.ndarray, " pages"]
    """Its own, and then any numbers."""
    seed: UInt32[np.ndarray, " 2"]
    prefix: Int[np.ndarray, " length"]
    guide: Guide | None = None
    barred: Bool[np.ndarray, " vocab"] | None = None


@dataclasses.dataclass(frozen=True)
class SlotMachine:
    """Pure functions over `Slots`. Equal machines share their compiled code."""

    network: T5
    search: Search
    decoding: Decoding

    @functools.partial(jax.jit, static_argnums=(0, 1))
    def empty(self, size: Size, blank: Guide | None = None, barred: Array | None = None) -> Slots:
        return Slots(
            self.network.empty_memory(size.pages, PAGE_LENGTH),
            self.network.empty_cache(size.slots * self.search.width, size.past),
            self.search.start(size.slots),
            jnp.zeros(size.slots, jnp.int32),
            jnp.zeros((size.slots, 2), jnp.uint32),
            jnp.full((size.slots, self.decoding.max_new_tokens), NOT_FORCED, jnp.int32),
            jnp.zeros(size.slots, bool),
            jax.tree.map(lambda part: jnp.zeros((size.slots, *part.shape), part.dtype), blank),
            self.start_track(blank, size.slots),
            None if barred is None else jnp.zeros((size.slots, len(barred)), bool),
        )

    def start_track(self, guide: Guide | None, *batch: int) -> constraints.Track | None:
        return None if guide is None else constraints.start(guide, (*batch, self.search.width))

    @functools.partial(jax.jit, static_argnums=0)
    def encode(self, params: Params, tokens: Array, segment_ids: Array) -> Encoded:
        def in_line(heads: Array) -> Array:
            return jnp.pad(jax.lax.collapse(heads.swapaxes(0, 1), 1, 3), ((0, 0), (0, PAGE_LENGTH), (0, 0)))

        memory: Any = self.network.apply({"params": params}, tokens, segment_ids, method=T5.remember)
        return Encoded(jax.tree.map(in_line, memory.layers))

    @functools.partial(jax.jit, static_argnums=0, donate_argnums=1)
    def admit(self, slots: Slots, block: Encoded, entry: Admission) -> Slots:
        """Starts an output for one of a block's inputs."""

        def put(whole: Array, part: Any, place: int | Array = entry.place) -> Array:
            return jax.lax.dynamic_update_index_in_dim(whole, jnp.asarray(part, whole.dtype), place, 0)

        def with_page(number: Array, memory: Memory) -> Memory:
            start = number * PAGE_LENGTH
            cut = functools.partial(
                jax.lax.dynamic_slice_in_dim, start_index=entry.start + start, slice_size=PAGE_LENGTH, axis=1
            )
            page = Memory(
                tuple((cut(keys).mT, cut(values)) for keys, values in block.layers),
                start + jnp.arange(PAGE_LENGTH) < entry.length,
                jnp.asarray(entry.place),
            )
            return jax.tree.map(functools.partial(put, place=entry.pages[number]), memory, page)

        owners: Any = slots.memory.owners
        vacated = dataclasses.replace(slots.memory, owners=jnp.where(owners == entry.place, -1, owners))
        return Slots(
            jax.lax.fori_loop(0, pages_for(entry.length), with_page, vacated),
            slots.cache,
            jax.tree.map(lambda whole, one: put(whole, one[0]), slots.search, self.search.start(1)),
            put(slots.positions, 0),
            put(slots.seeds, entry.seed),
            put(slots.prefixes, entry.prefix),
            put(slots.active, True),
            jax.tree.map(put, slots.guides, entry.guide),
            jax.tree.map(put, slots.track, self.start_track(entry.guide)),
            jax.tree.map(put, slots.barred, entry.barred),
        )

    def resize(self, slots: Slots, places: np.ndarray, pages: np.ndarray, past: int) -> Slots:
        """These slots and pages, with a cache of another length. Only a CPU resizes, so NumPy does it."""
        slots = jax.tree.map(np.asarray, slots)
        memory = jax.tree.map(lambda whole: whole[pages], slots.memory)
        renumbered = np.where(memory.owners[:, None] == places, np.arange(len(places)), -1).max(axis=1)
        rows = (places[:, None] * self.search.width + np.arange(self.search.width)).reshape(-1)
        # The newest entry goes last, and the cursor to the start. Entries older than the ring are never seen.
        ring = (slots.cache.cursor + np.arange(-past, 0)) % slots.size.past
        layers = jax.tree.map(lambda heads: heads[rows].take(ring, axis=2), slots.cache.layers)
        return jax.device_put(
            Slots(
                dataclasses.replace(memory, owners=renumbered.astype(np.int32)),
                Cache(layers, np.zeros_like(slots.cache.cursor)),
                *jax.tree.map(lambda whole: whole[places], slots[2:]),
            )
        )

    @functools.partial(jax.jit, static_argnums=0, donate_argnums=2)
    def advance(
        self, params: Params, slots: Slots, banned: Array, at_most_active: Array, rules: Rules | None = None
    ) -> Slots:
        """Decodes until no more than this many slots are unfinished, or one has filled the cache."""

        def goes_on(slots: Slots) -> Array:
            is_full = slots.active & (slots.positions >= slots.size.past)
            return (slots.active.sum() > at_most_active) & ~is_full.any()

        return jax.lax.while_loop(
            goes_on, functools.partial(self._step, params, banned, rules or Rules()), slots
        )

    def _step(self, params: Params, banned: Array, rules: Rules, slots: Slots) -> Slots:
        guides, track, limit = slots.guides, slots.track, self.decoding.max_new_tokens
        special = self.search.special

        def adjust(scores: Array, written: Array) -> Array:
            if rules.marker is not None:
                written = constraints.text_of(written, rules.marker)
            if special.start != special.pad:  # Transformers counts the start token as written.
                written = jnp.pad(written, ((0, 0), (0, 0), (1, 0)), constant_values=special.start)
            scores = ban(penalise_repetition(scores, written, self.decoding.repetition_penalty), banned)
            if guides and track:
                size = scores.shape[-1]
                scores = ban(
                    scores,
                    ~constraints.allowed(rules, guides, track, slots.positions, limit=limit, size=size),
                )
            return force(
                scores, jnp.take_along_axis(slots.prefixes, slots.positions[:, None], 1, mode="clip")
            )

        last = jnp.maximum(slots.positions - 1, 0)[:, None, None]
        tokens = jnp.take_along_axis(slots.search.growing.tokens, last, axis=-1)[..., 0]
        tokens = jnp.where(slots.positions[:, None] == 0, special.start, tokens)
        stepped: Any = self.network.apply(
            {"params": params}, tokens, slots.positions, slots.cache, slots.memory, method=T5.step
        )
        logits, cache = stepped
        if slots.barred is not None:
            logits = ban(logits, slots.barred[:, None])
        move = self.search.move(slots.search, logits, slots.positions, slots.seeds, adjust)
        if move.parents is not None:
            rows = (move.parents + jnp.arange(len(tokens))[:, None] * self.search.width).reshape(-1)
            cache = Cache(jax.tree.map(lambda heads: heads[rows], cache.layers), cache.cursor)
        if guides and track:
            places = jnp.minimum(slots.positions, limit - 1)[:, None, None]
            chosen = jnp.take_along_axis(move.state.growing.tokens, places, axis=-1)[..., 0]
            slots = slots._replace(
                track=constraints.follow(rules, guides, track, slots.positions, chosen, move.parents)
            )

        def if_active(new: Array, old: Array) -> Array:
            return jnp.where(jnp.expand_dims(slots.active, range(1, new.ndim)), new, old)

        positions = slots.positions + slots.active
        return slots._replace(
            cache=cache,
            search=jax.tree.map(if_active, move.state, slots.search),
            positions=positions,
            active=slots.active & ~move.done & (positions < limit),
        )
