"""Trains only the vocabulary rows that the training examples use.

mT5-Small is 85% embeddings and output layer, and TaTA uses 7% of their rows. The other rows wait on the host,
unchanged, so the model still reads and writes every token, and is stored and measured whole. In the softmax,
a fresh sample of them stands for them all, so that the model does not drift towards them.
"""

import dataclasses
from collections.abc import Iterable, Sequence

import jax
import numpy as np
from flax import traverse_util
from jax.tree_util import Partial
from jaxtyping import Int

from tatagen.model.architecture import Architecture, Params
from tatagen.training.loss import Objective, Regression, sampled_cross_entropy
from tatagen.training.packing import Batch, Group
from tatagen.training.recipe import Recipe
from tatagen.training.trainer import StepMetrics, Trainer, TrainState

Rows = Int[np.ndarray, " rows"]

_EMBEDDING, _OUTPUT_LAYER = "token_embedder/embedding", "decoder/logits_dense/kernel"
_VOCABULARY_AXIS = {_EMBEDDING: 0, _OUTPUT_LAYER: 1}
_ALIGNMENT = 128
SAMPLED_ROWS = 1024


def rows_in_use(groups: Iterable[Group], vocab_size: int, objective: Objective | None = None) -> Rows | None:
    """In order, and filled up to a round number. None where trimming would not halve the softmax."""
    used = np.zeros(vocab_size, bool)
    used[:2] = True  # Padding and the end token, and so StATA's two labels, keep their numbers.
    if isinstance(objective, Regression):
        used[objective.token] = True
    for group in groups:
        for tokens in (group.inputs, *group.targets):
            used[list(tokens)] = True
    used[np.flatnonzero(~used)[: -used.sum() % _ALIGNMENT]] = True
    return np.flatnonzero(used) if 2 * (used.sum() + SAMPLED_ROWS) <= vocab_size else None


class TrimmedTrainer(Trainer):
    """Its states hold only `rows` of the vocabulary. What it is given, stores and measures is whole."""

    def __init__(
        self,
        architecture: Architecture,
        recipe: Recipe,
        steps: int,
        devices: Sequence[jax.Device] = (),
        objective: Objective | None = None,
        *,
        rows: Rows,
    ) -> None:
        self._rows, self._others = rows, np.setdiff1d(np.arange(architecture.vocab_size), rows)
        self._places = np.zeros(architecture.vocab_size, np.int32)
        self._places[rows] = np.arange(len(rows))
        self._tables: dict[str, np.ndarray] = {}
        self._whole = architecture
        trained = (
            Regression(int(self._places[objective.token])) if isinstance(objective, Regression) else None
        )
        super().__init__(
            dataclasses.replace(architecture, vocab_size=len(rows)), recipe, steps, devices, trained
        )
        self._measure_as(architecture, objective)

    def initial_state(self, params: Params) -> TrainState:
        return super().initial_state(self._set_aside(params))

    def resumed(self, stored: TrainState) -> TrainState:
        params = self._set_aside(stored.params)
        return stored._replace(params=jax.device_put(params, self._shardings.params))

    def stored(self, state: TrainState) -> TrainState:
        """Valid until the next call, which writes into the same tables."""
        flat = traverse_util.flatten_dict(state.params, sep="/")
        for path, table in self._tables.items():
            np.moveaxis(table, _VOCABULARY_AXIS[path], 0)[self._rows] = np.moveaxis(
                np.asarray(flat[path]), _VOCABULARY_AXIS[path], 0
            )
        return state._replace(params=traverse_util.unflatten_dict(flat | self._tables, sep="/"))

    def update(self, state: TrainState, batch: Batch, steps_done: int) -> tuple[TrainState, StepMetrics]:
        tokens = ("encoder_input_tokens", "decoder_input_tokens", "decoder_target_tokens")
        renumbered = batch._replace(**{name: self._places[getattr(batch, name)] for name in tokens})
        return super().update(state, renumbered, steps_done)

    def _summed_loss(self, step: int) -> Partial:
        if isinstance(self._objective, Regression):
            return super()._summed_loss(step)
        # Evenly spaced, since a vocabulary is in order of frequency.
        spacing = len(self._others) / SAMPLED_ROWS
        start = np.random.default_rng([self._recipe.random_seed, step, 2]).random()
        sample = self._others[((start + np.arange(SAMPLED_ROWS)) * spacing).astype(int)]
        tied = self._whole.logits_via_embedding
        kernel = self._tables[_EMBEDDING][sample].T if tied else self._tables[_OUTPUT_LAYER].take(sample, 1)
        return Partial(sampled_cross_entropy, kernel, np.float32(spacing))

    def _set_aside(self, params: Params) -> Params:
        flat = traverse_util.flatten_dict(params, sep="/")
        self._tables = {path: np.array(flat[path], order="C") for path in _VOCABULARY_AXIS if path in flat}
        kept = {path: table.take(self._rows, _VOCABULARY_AXIS[path]) for path, table in self._tables.items()}
        return traverse_util.unflatten_dict(flat | kept, sep="/")
