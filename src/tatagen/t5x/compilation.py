"""Lowers T5X's train step for devices that need not be attached."""

from collections.abc import Sequence

import jax
from t5x import trainer, utils

from tatagen.inference.decoding import Decoding
from tatagen.model.architecture import Architecture
from tatagen.t5x.batches import empty_part
from tatagen.t5x.model import T5XModel
from tatagen.t5x.optimizer import Optimizer
from tatagen.t5x.partitioner import Partitioner
from tatagen.training.loss import Objective
from tatagen.training.optimizers import learning_rates, make_optimizer
from tatagen.training.packing import RowShape
from tatagen.training.recipe import Recipe

_STEPS = 1000  # Only a constant in the schedule.


def lower_train_step(
    architecture: Architecture,
    recipe: Recipe,
    objective: Objective,
    shape: RowShape,
    devices: Sequence[jax.Device],
) -> tuple[jax.stages.Lowered, int]:
    """The step of T5X's own `Trainer`, and the number of its rows."""
    partitioner = Partitioner(architecture, recipe, devices)
    model = T5XModel(
        recipe.network(architecture, partitioner.mesh),
        None,
        objective=objective,
        decoding=Decoding(),
        dropout_rate=recipe.dropout_rate,
        optimizer_def=Optimizer(make_optimizer(recipe, _STEPS)),
    )
    initializer = utils.TrainStateInitializer(
        model.optimizer_def, model.get_initial_variables, {}, partitioner
    )
    state, rows = initializer.global_train_state_shape, recipe.rows_for(partitioner.data_mesh_size)
    with trainer.Trainer(
        model=model,
        train_state=state,
        partitioner=partitioner,
        eval_names=(),
        summary_dir=None,
        train_state_axes=initializer.train_state_axes,
        rng=jax.random.PRNGKey(recipe.random_seed),
        learning_rate_fn=learning_rates(recipe, _STEPS),
        num_microbatches=recipe.num_microbatches,
    ) as built:
        return built._partitioned_train_step.lower(
            state, jax.eval_shape(lambda: empty_part(shape, rows))
        ), rows
