"""Beam search, with the length penalty and the stopping rule that Transformers uses by default."""

import dataclasses

import jax
import jax.numpy as jnp

from tatagen.inference.decoding import Decoding
from tatagen.inference.search import Adjust, Hypotheses, Move, SearchState, append
from tatagen.model.shapes import Array
from tatagen.model.special_ids import SpecialIds


@dataclasses.dataclass(frozen=True)
class BeamSearch:
    decoding: Decoding
    special: SpecialIds

    @property
    def width(self) -> int:
        return self.decoding.num_beams

    def start(self, batch: int) -> SearchState:
        shape = (batch, self.width, self.decoding.max_new_tokens)
        absent = jnp.full(shape[:2], -jnp.inf)
        # One beam starts alive, or all would choose the same first token.
        growing = Hypotheses(jnp.full(shape, self.special.pad, jnp.int32), absent.at[:, 0].set(0))
        return SearchState(growing, Hypotheses(jnp.full(shape, self.special.pad, jnp.int32), absent))

    def move(self, state: SearchState, logits: Array, positions: Array, seeds: Array, adjust: Adjust) -> Move:
        batch, width, size = logits.shape
        totals = state.growing.scores[..., None] + adjust(jax.nn.log_softmax(logits), state.growing.tokens)
        # Twice the width, since every beam may have just ended.
        scores, flat = jax.lax.top_k(totals.reshape(batch, -1), 2 * width)
        parents, tokens = flat // size, flat % size
        written = append(jnp.take_along_axis(state.growing.tokens, parents[..., None], 1), tokens, positions)

        lengths = positions[:, None] + 1
        ends = (tokens == self.special.end) | (lengths == self.decoding.max_new_tokens)
        normaliser = lengths.astype(jnp.float32) ** self.decoding.length_penalty
        finished = jnp.where(ends, scores / normaliser, -jnp.inf)
        results, _ = _best(
            jnp.concatenate([state.results.tokens, written[:, :width]], axis=1),
            jnp.concatenate([state.results.scores, finished[:, :width]], axis=1),
            width,
        )
        growing, kept = _best(written, jnp.where(ends, -jnp.inf, scores), width)
        done = (growing.scores / normaliser)[:, 0] <= results.scores[:, -1]
        return Move(SearchState(growing, results), jnp.take_along_axis(parents, kept, axis=1), done)


def _best(tokens: Array, scores: Array, count: int) -> tuple[Hypotheses, Array]:
    scores, kept = jax.lax.top_k(scores, count)
    return Hypotheses(jnp.take_along_axis(tokens, kept[..., None], axis=1), scores), kept
