"""The compiled steps: one update, and the loss over a data set."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float

from tatagen.model.architecture import Architecture, Params
from tatagen.model.dropout import Dropout
from tatagen.model.network import abstract_params
from tatagen.training.loss import CrossEntropy, Objective
from tatagen.training.optimizers import learning_rates, make_optimizer
from tatagen.training.packing import Batch, RowShape, make_batch
from tatagen.training.recipe import Recipe
from tatagen.training.sharding import Placement

_log = logging.getLogger(__name__)


class TrainState(NamedTuple):
    params: Params
    optimizer: Any


class StepMetrics(NamedTuple):
    loss: Float[Array, ""]
    gradient_norm: Float[Array, ""]
    learning_rate: Float[Array, ""]


class Trainer:
    """Runs a recipe on some devices (all of them by default). The result does not depend on their number."""

    def __init__(
        self,
        architecture: Architecture,
        recipe: Recipe,
        steps: int,
        devices: Sequence[jax.Device] = (),
        objective: Objective | None = None,
    ) -> None:
        self._objective = objective or CrossEntropy()
        devices = devices or jax.local_devices()
        self._network, self._recipe = recipe.network(architecture), recipe
        self._optimizer, self._learning_rates = make_optimizer(recipe, steps), learning_rates(recipe, steps)
        self._placement = Placement(architecture, devices, fully=recipe.sharding == "full")

        rows = recipe.batch_size // recipe.num_microbatches
        self.rows_at_once = recipe.rows_for(len(devices)) // recipe.num_microbatches
        if self.rows_at_once != rows:
            _log.warning(
                "%d rows at a time leave some of the %d devices idle. Set BATCH_SIZE to %d or a multiple.",
                rows,
                len(devices),
                len(devices) * recipe.num_microbatches,
            )

        params = abstract_params(architecture)
        self._shardings = TrainState(
            self._placement.of_params(params), self._placement.of_optimizer(self._optimizer, params)
        )
        self.abstract_state: TrainState = jax.tree.map(
            lambda value, sharding: jax.ShapeDtypeStruct(value.shape, value.dtype, sharding=sharding),
            TrainState(params, jax.eval_shape(self._optimizer.init, params)),
            self._shardings,
        )
        self._compiled_update = jax.jit(
            self._update, donate_argnums=0, out_shardings=(self._shardings, self._placement.replicated)
        )
        self._compiled_loss = jax.jit(self._only_loss)

    def initial_state(self, params: Params) -> TrainState:
        # A copy, because each update overwrites the state that it is given.
        placed = jax.device_put(params, self._shardings.params, may_alias=False)
        return TrainState(
            placed, jax.jit(self._optimizer.init, out_shardings=self._shardings.optimizer)(placed)
        )

    def update(self, state: TrainState, batch: Batch, steps_done: int) -> tuple[TrainState, StepMetrics]:
        """Starts one update and returns without waiting for it. The old state is no longer usable."""
        microbatches = self._place(batch, self._recipe.num_microbatches)
        with self._placement.tracing():
            return self._compiled_update(state, microbatches, np.int32(steps_done))

    def lower_update(self, shape: RowShape) -> jax.stages.Lowered:
        """An update on rows of this shape, ready to compile for devices that need not be attached."""
        lead = (self._recipe.num_microbatches, self.rows_at_once)
        microbatches = jax.tree.map(
            lambda ids: jax.ShapeDtypeStruct(
                (*lead, ids.shape[1]), ids.dtype, sharding=self._placement.microbatches
            ),
            make_batch([], shape, 1),
        )
        with self._placement.tracing():
            return self._compiled_update.lower(self.abstract_state, microbatches, np.int32(0))

    def mean_loss(self, params: Params, batches: Iterable[Batch]) -> float:
        """The loss of a target token, without dropout. A batch has at most `rows_at_once` rows."""
        total, tokens = 0.0, 0
        for batch in batches:
            placed = self._place(batch, 1)
            with self._placement.tracing():
                total += float(self._compiled_loss(params, placed))
            tokens += int(np.count_nonzero(batch.decoder_segment_ids))
        return float(self._objective.of_mean(total / tokens))

    def _place(self, batch: Batch, count: int) -> Batch:
        def split(ids: np.ndarray) -> np.ndarray:
            parts = ids.reshape(count, -1, ids.shape[-1])
            return np.pad(parts, ((0, 0), (0, self.rows_at_once - parts.shape[1]), (0, 0)))

        return jax.device_put(jax.tree.map(split, batch), self._placement.microbatches)

    def _only_loss(self, params: Params, microbatches: Batch) -> Array:
        return self._objective.summed(self._network, params, jax.tree.map(lambda ids: ids[0], microbatches))

    def _update(self, state: TrainState, microbatches: Batch, step: Array) -> tuple[TrainState, StepMetrics]:
        recipe = self._recipe
        dropout = Dropout(recipe.dropout_rate, np.uint32(recipe.random_seed)).fold(step)
        tokens = jnp.maximum(1, jnp.count_nonzero(microbatches.decoder_segment_ids))

        @jax.value_and_grad
        def share(params: Params, index: int | Array) -> Array:
            batch = jax.tree.map(lambda ids: ids[index], microbatches)
            return self._objective.summed(self._network, params, batch, dropout.fold(index)) / tokens

        if recipe.num_microbatches == 1:
            loss, gradients = share(state.params, 0)
        else:
            loss, gradients = jax.lax.fori_loop(
                0,
                recipe.num_microbatches,
                lambda index, total: optax.tree.add(total, share(state.params, index)),
                (jnp.zeros(()), optax.tree.zeros_like(state.params)),
            )
        # The chain rule, once for the whole update: a root of each microbatch's mean would be another loss.
        loss, slope = jax.value_and_grad(self._objective.of_mean)(loss)
        gradients = optax.tree.scale(slope, gradients)
        updates, optimizer = self._optimizer.update(gradients, state.optimizer, state.params)
        metrics = StepMetrics(loss, optax.tree.norm(gradients), self._learning_rates(step))
        return TrainState(optax.apply_updates(state.params, updates), optimizer), metrics
