"""Changes to a model's scores before a token is chosen."""

import jax.numpy as jnp

from tatagen.model.shapes import Array, Bool, Float, Int

Scores = Float[Array, "*batch vocab"]
NOT_FORCED = -1


def penalise_repetition(scores: Scores, written: Int[Array, "*batch length"], penalty: float) -> Scores:
    """Lowers the score of each token written, once, as Transformers applies Keskar et al. (2019)."""
    if penalty == 1:
        return scores
    seen = jnp.take_along_axis(scores, written, axis=-1)
    lowered = jnp.where(seen < 0, seen * penalty, seen / penalty)
    return jnp.put_along_axis(scores, written, lowered, axis=-1, inplace=False)


def ban(scores: Scores, banned: Bool[Array, "*#batch vocab"]) -> Scores:
    return jnp.where(banned, -jnp.inf, scores)


def force(scores: Scores, tokens: Int[Array, "*#batch"]) -> Scores:
    """Leaves only this token, at no cost, except where it is `NOT_FORCED`."""
    only = jnp.where(jnp.arange(scores.shape[-1]) == tokens[..., None], 0.0, -jnp.inf)
    return jnp.where(tokens[..., None] != NOT_FORCED, only, scores)
