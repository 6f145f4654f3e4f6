"""The compiled steps: one update, and the loss over a data set."""

import dataclasses
import functools
import logging
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.tree_util import Partial

from tatagen.model.architecture import Architecture, Params
from tatagen.model.dropout import Dropout
from tatagen.model.network import T5, abstract_params
from tatagen.model.products import cpu_multiplies_bfloat16
from tatagen.model.shapes import Array, Float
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
        self._placement = Placement(architecture, devices, fully=recipe.sharding == "full")
        computation = dataclasses.replace(
            recipe.network(architecture, self._placement.mesh).computation,
            bfloat16_products=rounds_products(recipe, devices),
        )
        self._network, self._recipe = T5(architecture, computation), recipe
        self._optimizer, self._learning_rates = make_optimizer(recipe, steps), learning_rates(recipe, steps)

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
        self._abstract = _placed(
            TrainState(params, jax.eval_shape(self._optimizer.init, params)), self._shardings
        )
        self._compiled_update = jax.jit(
            self._update, donate_argnums=0, out_shardings=(self._shardings, self._placement.replicated)
        )
        self._measure_as(architecture, objective)

    def initial_state(self, params: Params) -> TrainState:
        # A copy, because each update overwrites the state that it is given. It is made from the host, since
        # JAX reuses an array's own buffer when it spreads that over more devices.
        placed = jax.device_put(jax.device_get(params), self._shardings.params, may_alias=False)
        return TrainState(
            placed, jax.jit(self._optimizer.init, out_shardings=self._shardings.optimizer)(placed)
        )

    def stored(self, state: TrainState) -> TrainState:
        """The state as checkpoints hold it, which `abstract_state` describes."""
        return state

    def resumed(self, stored: TrainState) -> TrainState:
        return stored

    def update(self, state: TrainState, batch: Batch, steps_done: int) -> tuple[TrainState, StepMetrics]:
        """Starts one update and returns without waiting for it. The old state is no longer usable."""
        microbatches = self._place(batch, self._recipe.num_microbatches)
        with self._placement.tracing():
            return self._compiled_update(state, microbatches, *self._of_step(steps_done))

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
            return self._compiled_update.lower(self._abstract, microbatches, *self._of_step(0))

    def mean_loss(self, params: Params, batches: Iterable[Batch]) -> float:
        """The loss of a target token, without dropout. A batch has at most `rows_at_once` rows."""
        params, total, tokens = jax.device_put(params, self._shardings.params), 0.0, 0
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

    def _measure_as(self, architecture: Architecture, objective: Objective | None) -> None:
        """Names the model that is stored, and whose loss `mean_loss` gives."""
        params = _placed(abstract_params(architecture), self._shardings.params)
        self.abstract_state = self._abstract._replace(params=params)
        summed = functools.partial((objective or CrossEntropy()).summed, self._recipe.network(architecture))
        self._compiled_loss = jax.jit(
            lambda params, rows: summed(params, jax.tree.map(lambda ids: ids[0], rows))
        )

    def _of_step(self, step: int) -> tuple[np.int32, np.uint32, Partial]:
        """An update's arguments besides the batch. The seed is one, so that seeds share compiled code."""
        return np.int32(step), np.uint32(self._recipe.random_seed), self._summed_loss(step)

    def _summed_loss(self, step: int) -> Partial:
        """This step's `Objective.summed`, with any arrays that it needs."""
        return Partial(self._objective.summed)

    def _update(
        self, state: TrainState, microbatches: Batch, step: Array, seed: Array, summed_loss: Partial
    ) -> tuple[TrainState, StepMetrics]:
        recipe = self._recipe
        dropout = Dropout(recipe.dropout_rate, seed).fold(step)
        tokens = jnp.maximum(1, jnp.count_nonzero(microbatches.decoder_segment_ids))

        @jax.value_and_grad
        def share(params: Params, index: int | Array) -> Array:
            batch = jax.tree.map(lambda ids: ids[index], microbatches)
            return summed_loss(self._network, params, batch, dropout.fold(index)) / tokens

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


def rounds_products(recipe: Recipe, devices: Sequence[jax.Device]) -> bool:
    """Whether a float32 update multiplies in bfloat16. Accelerators have DTYPE for that."""
    if recipe.dtype != "float32" or [device.platform for device in devices] != ["cpu"]:
        return False
    return cpu_multiplies_bfloat16() if recipe.bfloat16_products == "auto" else recipe.bfloat16_products


def _placed(shapes: Any, shardings: Any) -> Any:
    return jax.tree.map(
        lambda value, sharding: jax.ShapeDtypeStruct(value.shape, value.dtype, sharding=sharding),
        shapes,
        shardings,
    )
