"""Our network as a T5X model."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, Self

import clu.metrics
import flax
import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import seqio
from t5x import metrics, models

from tatagen.errors import InputError
from tatagen.inference.decoding import Decoding
from tatagen.inference.generate import decode_batch
from tatagen.inference.guides import Guide, Rules, from_features
from tatagen.model.architecture import Params
from tatagen.model.dropout import NO_DROPOUT, Dropout
from tatagen.model.network import T5
from tatagen.model.shapes import Array
from tatagen.model.vocabulary import UNKNOWN_ID, Vocabulary
from tatagen.tables import Example
from tatagen.tasks.guided import GuidedConverter
from tatagen.training.loss import Objective, Regression, batch_logits
from tatagen.training.packing import Batch

Features = Mapping[str, Array]
UPDATE_TOKENS = "update_tokens"
"""A feature that gives each row the number of target tokens in its whole update."""


@flax.struct.dataclass
class Loss(clu.metrics.Metric):
    """The loss over all the tokens seen, as in the built-in engine. T5X's own is a mean of batches' sums."""

    total: Array
    tokens: Array
    objective: Objective = flax.struct.field(pytree_node=False)

    def merge(self, other: Self) -> Self:
        return self.replace(total=self.total + other.total, tokens=self.tokens + other.tokens)

    def compute(self) -> Array:
        return self.objective.of_mean(self.total / self.tokens)


class T5XModel(models.BaseTransformerModel):
    """Writes text or, with the `Regression` objective, scores it. Compiling needs no vocabulary."""

    FEATURE_CONVERTER_CLS = seqio.EncDecFeatureConverter

    def __init__(
        self,
        network: T5,
        vocabulary: Vocabulary | None,
        *,
        objective: Objective,
        decoding: Decoding,
        dropout_rate: float = 0.0,
        optimizer_def: Any = None,
        rules: Rules | None = None,
        guide_of: Callable[[Example], Guide] | None = None,
    ) -> None:
        """`rules` and `guide_of` constrain decoding. Each guide reaches the device as features of its row."""
        pieces = vocabulary and seqio.SentencePieceVocabulary(str(vocabulary.path))
        super().__init__(network, pieces, pieces, optimizer_def)
        self._objective, self._decoding, self._dropout_rate = objective, decoding, dropout_rate
        self._rules, self._guided = rules, guide_of is not None
        if guide_of:
            self.FEATURE_CONVERTER_CLS = functools.partial(GuidedConverter, guide_of)
        rows = network.architecture.vocab_size
        self._banned = vocabulary.banned_mask(rows) if vocabulary else np.zeros(rows, bool)

    def get_initial_variables(self, rng: Array, input_shapes: Any, input_types: Any = None) -> Any:
        # No parameter's shape depends on the batch, and one token cannot be split over devices.
        tokens = jnp.ones((1, 1), jnp.int32)
        with nn.logical_axis_rules(()):
            return flax.core.freeze(self.module.init(rng, tokens, tokens))

    def loss_fn(
        self, params: Params, batch: Features, dropout_rng: Array | None
    ) -> tuple[Array, dict[str, Any]]:
        rows = _as_batch(batch)
        total = self._objective.summed(self.module, params, rows, self._dropout(dropout_rng))
        tokens = jnp.count_nonzero(rows.decoder_segment_ids).astype(jnp.float32)
        # T5X adds up its microbatches' gradients, so each is divided by the tokens of them all.
        divisor = jnp.maximum(1, batch[UPDATE_TOKENS].max() if UPDATE_TOKENS in batch else tokens)
        references = rows.decoder_segment_ids.max(axis=-1).sum()
        return self._objective.of_mean(total / divisor), {
            "loss": Loss(total, tokens, self._objective),
            "timing/references_per_second": metrics.TimeRate.from_model_output(references),
        }

    def predict_batch_with_aux(
        self, params: Params, batch: Features, rng: Array | None = None
    ) -> tuple[Array, dict[str, Array]]:
        """Decodes each row. Samples follow from DECODE_SEED and their own input, so `rng` is not used."""
        inputs, guides = batch["encoder_input_tokens"], from_features(batch)
        if self._guided and guides is None:
            raise InputError("This task has no tables, so it cannot be constrained. Unset CONSTRAIN_NUMBERS.")
        tokens = decode_batch(self.module, params, inputs, self._decoding, self._banned, self._rules, guides)
        # SeqIO would print an unknown token as a question mark, where the built-in engine leaves it out.
        order = jnp.argsort(tokens == UNKNOWN_ID, axis=-1, stable=True)
        return jnp.take_along_axis(jnp.where(tokens == UNKNOWN_ID, 0, tokens), order, axis=-1), {}

    def score_batch(self, params: Params, batch: Features, return_intermediates: bool = False) -> Array:
        """Each row's log-likelihood or, for StATA, the paper's score."""
        rows = _as_batch(batch)
        if isinstance(self._objective, Regression):
            logits = batch_logits(self.module, params, rows, only_token=self._objective.token)
            return jax.nn.sigmoid(logits[:, 0, 0])
        chances = jax.nn.log_softmax(self._compute_logits(params, batch))
        chosen = jnp.take_along_axis(chances, rows.decoder_target_tokens[..., None], axis=-1)[..., 0]
        return chosen.sum(axis=-1, where=rows.decoder_segment_ids > 0)

    def _compute_logits(self, params: Params, batch: Features, dropout_rng: Array | None = None) -> Array:
        return batch_logits(self.module, params, _as_batch(batch), self._dropout(dropout_rng))

    def _dropout(self, rng: Array | None) -> Dropout:
        return NO_DROPOUT if rng is None else Dropout(self._dropout_rate, jax.random.bits(rng, (), np.uint32))


def _as_batch(features: Features) -> Batch:
    """Features as a `Batch`. SeqIO's have no source ids, and no segment ids unless they are packed."""
    inputs, targets = features["encoder_input_tokens"], features["decoder_target_tokens"]
    segments = features.get("decoder_segment_ids", (targets > 0).astype(jnp.int32))
    implied = {
        "encoder_segment_ids": (inputs > 0).astype(jnp.int32),
        "decoder_segment_ids": segments,
        "decoder_source_ids": segments,
    }
    given: dict[str, Any] = {**implied, **features}
    return Batch(*(given[name] for name in Batch._fields))
