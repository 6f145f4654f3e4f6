"""Greedy decoding and seeded sampling: hypotheses that grow independently."""

import dataclasses

import jax
import jax.numpy as jnp

from tatagen.inference.decoding import Decoding
from tatagen.inference.penalties import Scores
from tatagen.inference.search import Adjust, Hypotheses, Move, SearchState, append
from tatagen.model.shapes import Array, Int
from tatagen.model.special_ids import SpecialIds

_BLOCK = 128


def best_tokens(scores: Scores) -> Int[Array, "*batch"]:
    """`argmax`, found in the block that has the maximum. On a CPU that takes a twentieth of the time."""
    spare = [(0, 0)] * (scores.ndim - 1) + [(0, -scores.shape[-1] % _BLOCK)]
    blocks = jnp.pad(scores, spare, constant_values=-jnp.inf).reshape(*scores.shape[:-1], -1, _BLOCK)
    best = blocks.max(axis=-1).argmax(axis=-1)
    return best * _BLOCK + jnp.take_along_axis(blocks, best[..., None, None], axis=-2)[..., 0, :].argmax(
        axis=-1
    )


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
            tokens = best_tokens(scores)
        else:
            tokens = jax.vmap(self._sample)(scores, seeds, positions)
            if is_greedy:
                tokens = tokens.at[:, 0].set(best_tokens(scores[:, 0]))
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
