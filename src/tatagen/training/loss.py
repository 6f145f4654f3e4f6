"""The two losses, over a packed batch: cross-entropy for text, and StATA's root mean squared error."""

import dataclasses
from typing import Any, Protocol

import jax.numpy as jnp
import optax

from tatagen.model.architecture import Architecture, Params
from tatagen.model.dropout import NO_DROPOUT, Dropout
from tatagen.model.network import T5
from tatagen.model.regression_token import regression_token
from tatagen.model.shapes import Array, Float
from tatagen.model.vocabulary import Vocabulary
from tatagen.training.packing import Batch

Scalar = Float[Array, ""]


class Objective(Protocol):
    def summed(self, network: T5, params: Params, batch: Batch, dropout: Dropout = NO_DROPOUT) -> Scalar:
        """A sum over target tokens, so that microbatches and devices add up before the one division."""

    def of_mean(self, mean: Scalar | float) -> Scalar:
        """The loss, from that sum's mean."""


@dataclasses.dataclass(frozen=True)
class CrossEntropy:
    def summed(self, network: T5, params: Params, batch: Batch, dropout: Dropout = NO_DROPOUT) -> Scalar:
        return _cross_entropy(batch_logits(network, params, batch, dropout), batch)

    def of_mean(self, mean: Scalar | float) -> Scalar:
        return jnp.asarray(mean)


def sampled_cross_entropy(
    kernel: Float[Array, "embed sample"],
    weight: Scalar,
    network: T5,
    params: Params,
    batch: Batch,
    dropout: Dropout,
) -> Scalar:
    """`CrossEntropy.summed` for a trimmed network, whose last row is no token but the absent tokens' shift.

    Each column of `kernel` stands for `weight` of those tokens.
    """
    logits, size = (
        batch_logits(network, params, batch, dropout, extra_kernel=kernel),
        network.architecture.vocab_size,
    )
    sampled = logits[..., size:] + logits[..., size - 1 : size] + jnp.log(weight)
    return _cross_entropy(jnp.concatenate([logits[..., : size - 1], sampled], axis=-1), batch)


def _cross_entropy(logits: Array, batch: Batch) -> Scalar:
    losses = optax.softmax_cross_entropy_with_integer_labels(logits, batch.decoder_target_tokens)
    return jnp.sum(losses, where=batch.decoder_segment_ids > 0)


@dataclasses.dataclass(frozen=True)
class Regression:
    """StATA's loss (Haussmann's Appendix B). Each target is one position, which holds the label, 0 or 1."""

    token: int

    def summed(self, network: T5, params: Params, batch: Batch, dropout: Dropout = NO_DROPOUT) -> Scalar:
        logits = batch_logits(network, params, batch, dropout, only_token=self.token)[..., 0]
        return jnp.sum(jnp.square(logits - batch.decoder_target_tokens), where=batch.decoder_segment_ids > 0)

    def of_mean(self, mean: Scalar | float) -> Scalar:
        # The root's slope is infinite at 0.
        return jnp.sqrt(mean + 1e-12)


def objective_of(vocabulary: Vocabulary, architecture: Architecture, *, is_stata: bool) -> Objective:
    """The loss that a StATA scorer, or else a model that writes text, is trained with."""
    return Regression(regression_token(vocabulary, architecture)) if is_stata else CrossEntropy()


def batch_logits(
    network: T5,
    params: Params,
    batch: Batch,
    dropout: Dropout = NO_DROPOUT,
    only_token: int | None = None,
    extra_kernel: Array | None = None,
) -> Any:
    return network.apply(
        {"params": params},
        batch.encoder_input_tokens,
        batch.decoder_input_tokens,
        encoder_segment_ids=batch.encoder_segment_ids,
        decoder_segment_ids=batch.decoder_segment_ids,
        decoder_source_ids=batch.decoder_source_ids,
        dropout=dropout,
        only_token=only_token,
        extra_kernel=extra_kernel,
    )
