"""What a search keeps for each input, and the interface that the decoding loop drives."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import jax.numpy as jnp

from tatagen.inference.penalties import Scores
from tatagen.model.shapes import Array, Bool, Float, Int, UInt32
from tatagen.model.special_ids import SpecialIds

Written = Int[Array, "batch n length"]
Adjust = Callable[[Scores, Written], Scores]
"""Applies penalties and bans to the scores of the token that follows those written."""


class Hypotheses(NamedTuple):
    """The n sequences of each input, filled out with the padding token."""

    tokens: Written
    scores: Float[Array, "batch n"]


class SearchState(NamedTuple):
    growing: Hypotheses
    results: Hypotheses


class Move(NamedTuple):
    state: SearchState
    parents: Int[Array, "batch n"] | None
    """Which old hypothesis each new one continues, if not itself."""
    done: Bool[Array, " batch"]


class Search(Protocol):
    @property
    def width(self) -> int: ...

    @property
    def special(self) -> SpecialIds: ...

    def start(self, batch: int) -> SearchState: ...

    def move(
        self,
        state: SearchState,
        logits: Float[Array, "batch n vocab"],
        positions: Int[Array, " batch"],
        seeds: UInt32[Array, "batch 2"],
        adjust: Adjust,
    ) -> Move: ...


def append(written: Written, tokens: Int[Array, "batch n"], positions: Int[Array, " batch"]) -> Written:
    return jnp.where(jnp.arange(written.shape[-1]) == positions[:, None, None], tokens[..., None], written)
