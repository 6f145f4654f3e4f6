"""Cross-entropy over a packed batch."""

import jax.numpy as jnp
import optax
from jaxtyping import Array, Float

from tatagen.model.architecture import Params
from tatagen.model.dropout import NO_DROPOUT, Dropout
from tatagen.model.network import T5
from tatagen.training.packing import Batch


def summed_loss(network: T5, params: Params, batch: Batch, dropout: Dropout = NO_DROPOUT) -> Float[Array, ""]:
    """A sum over target tokens, so that microbatches and devices add up before the one division."""
    logits = network.apply(
        {"params": params},
        batch.encoder_input_tokens,
        batch.decoder_input_tokens,
        encoder_segment_ids=batch.encoder_segment_ids,
        decoder_segment_ids=batch.decoder_segment_ids,
        decoder_source_ids=batch.decoder_source_ids,
        dropout=dropout,
    )
    losses = optax.softmax_cross_entropy_with_integer_labels(logits, batch.decoder_target_tokens)
    return jnp.sum(losses, where=batch.decoder_segment_ids > 0)
