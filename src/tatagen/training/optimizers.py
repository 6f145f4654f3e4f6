"""A recipe's optimiser and learning-rate schedule, from Optax."""

import jax
import optax

from tatagen.model.architecture import Params
from tatagen.training.recipe import Recipe


def learning_rates(recipe: Recipe, steps: int) -> optax.Schedule:
    """A linear rise over the warm-up, then constant or a linear fall. No step has a rate of zero."""
    peak, warmup = recipe.learning_rate, recipe.warmup_steps
    if recipe.schedule == "linear":
        warmup = min(warmup, steps // 2)
        after = optax.linear_schedule(peak, 0.0, steps - warmup)
    else:
        after = optax.constant_schedule(peak)
    return optax.join_schedules([optax.linear_schedule(peak / (warmup + 1), peak, warmup), after], [warmup])


def make_optimizer(recipe: Recipe, steps: int) -> optax.GradientTransformation:
    if recipe.optimizer == "adamw":
        direction = optax.scale_by_adam()
    else:
        # Without a learning rate Optax's Adafactor still negates its update, which the last link does here.
        direction = optax.chain(optax.adafactor(), optax.scale(-1))
    return optax.chain(
        optax.clip_by_global_norm(recipe.gradient_clip) if recipe.gradient_clip else optax.identity(),
        direction,
        optax.add_decayed_weights(recipe.weight_decay, mask=_is_matrix),
        optax.scale_by_learning_rate(learning_rates(recipe, steps)),
    )


def _is_matrix(params: Params) -> Params:
    """Marks the parameters that are decayed, which are all but the layer norms."""
    return jax.tree.map(lambda value: value.ndim > 1, params)
