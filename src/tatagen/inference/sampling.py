"""Greedy decoding and seeded sampling: hypotheses that grow independently."""

import dataclasses

import jax
import jax.numpy as jnp

from tatagen.inference.decoding import Decoding
from tatagen.inference.search import Adjust, Hypotheses, Move, SearchState, append
from tatagen.model.shapes import Array
from tatagen.model.special_ids import SpecialIds


@dataclasses.dataclass(frozen=True)
class Sampling:
    """Greedy decoding or sampling. Of several greedy hypotheses, all but the first are samples."""

    decoding: Decoding
    special: SpecialIds
    width: int

    def start(self, batch: int) -> SearchState:
        shape = (batch, self.width, self.decoding.max_new_tokens)
        empty = Hypotheses(jnp.full(shape, self.special.pad, jnp.int32), jnp.zeros(shape[:2]))
        return SearchState(empty, empty)

    def move(self, state: SearchState, logits: Array, positions: Array, seeds: Array, adjust: Adjust) -> Move:
        written = state.growing.tokens
        scores = adjust(logits, written)
        is_greedy = self.decoding.decode_method == "greedy"
        if is_greedy and self.width == 1:
            tokens = jnp.argmax(scores, axis=-1)
        else:
            tokens = jax.vmap(self._sample)(scores, seeds, positions)
            if is_greedy:
                tokens = tokens.at[:, 0].set(jnp.argmax(scores[:, 0], axis=-1))
        pad, end = self.special.pad, self.special.end
        ended = (written == end).any(axis=-1)
        grown = state.growing._replace(tokens=append(written, jnp.where(ended, pad, tokens), positions))
        return Move(SearchState(grown, grown), None, (ended | (tokens == end)).all(axis=-1))

    def _sample(self, scores: Array, seed: Array, position: Array) -> Array:
        key = jax.random.fold_in(jax.random.wrap_key_data(seed, impl="threefry2x32"), position)
        scores /= self.decoding.temperature
        top_k, top_p, size = self.decoding.top_k, self.decoding.top_p, scores.shape[-1]
        if top_k is None and top_p == 1:
            return jax.random.categorical(key, scores)
        scores, tokens = jax.lax.top_k(scores, min(top_k or size, size))
        if top_p < 1:
            probabilities = jax.nn.softmax(scores)
            mass_before = jnp.cumsum(probabilities, axis=-1) - probabilities
            scores = jnp.where(mass_before < top_p, scores, -jnp.inf)
        return jnp.take_along_axis(tokens, jax.random.categorical(key, scores)[:, None], axis=-1)[:, 0]
