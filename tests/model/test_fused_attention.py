"""The TPU's kernel is interpreted. cuDNN's operands go through JAX's own version of the same call."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import Mesh

from tatagen.errors import InputError
from tatagen.model.dropout import NO_DROPOUT, Dropout
from tatagen.model.fused.attention import fused_attention
from tatagen.model.fused.cudnn import cudnn_attention
from tatagen.model.fused.pallas import pallas_attention
from tatagen.model.reach import Reach

MESH = Mesh(np.array(jax.devices()[:1]), ("data",))
# Over a block long, and no whole number of blocks. The second row ends in padding.
INPUTS = np.array([[1] * 100 + [2] * 30 + [3] * 20, [1] * 7 + [258] * 135 + [0] * 8])
SOURCES = np.array([[1] * 9 + [3] * 20 + [1] * 11, [258] * 30 + [1] * 4 + [0] * 6])


def by_the_formula(queries, keys, values, reach, dropout):
    scores = queries @ keys.mT + (0 if reach.positions is None else reach.positions)
    seen = reach.query_ids[:, None, :, None] == reach.key_ids[:, None, None, :]
    if reach.is_causal:
        seen &= np.tri(scores.shape[-1], dtype=bool)
    return dropout(jax.nn.softmax(scores, where=seen)) @ values


def on_a_gpu(queries, keys, values, reach, dropout):
    return cudnn_attention(queries, keys, values, reach, "xla")


@pytest.mark.parametrize("kind", ["encoder", "decoder", "cross"])
@pytest.mark.parametrize(
    ("attend", "dropout"),
    [(functools.partial(fused_attention, mesh=MESH), Dropout(0.25).fold(3)), (on_a_gpu, NO_DROPOUT)],
    ids=["pallas", "cudnn"],
)
def test_values_and_gradients_are_those_of_plain_attention(attend, dropout, kind):
    random, ids = np.random.default_rng(0), SOURCES if kind == "cross" else INPUTS
    queries, slope = random.normal(size=(2, 2, 3, ids.shape[1], 8)).astype(np.float32)
    keys, values = random.normal(size=(2, 2, 3, 150, 8)).astype(np.float32)
    positions = None if kind == "cross" else random.normal(size=(1, 3, 150, 150)).astype(np.float32)
    slope *= ids[:, None, :, None] > 0

    @functools.partial(jax.jit, static_argnums=0)
    def results(function):
        def mixed(queries, keys, values, positions):
            reach = Reach(jnp.asarray(ids), jnp.asarray(INPUTS), positions, is_causal=kind == "decoder")
            return function(queries, keys, values, reach, dropout)

        value, backward = jax.vjp(mixed, queries, keys, values, positions)
        return value * (slope != 0), backward(slope)

    expected = jax.tree.leaves(results(by_the_formula))
    assert len(expected) == (4 if kind == "cross" else 5)
    for one, other in zip(jax.tree.leaves(results(attend)), expected, strict=True):
        np.testing.assert_allclose(one, other, atol=5e-5)


def test_a_row_that_a_tpu_could_not_hold_is_refused():
    heads, ids = jnp.zeros((1, 1, 2049, 8)), jnp.ones((1, 2049), int)
    with pytest.raises(InputError, match="at most 2048"):
        fused_attention(heads, heads, heads, Reach(ids, ids), NO_DROPOUT, MESH)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_both_kernels_lower_for_a_tpu(dtype):
    heads, ids = jnp.zeros((2, 3, 150, 64), dtype), jnp.asarray(INPUTS)

    def loss(heads, positions):
        reach, seeds = Reach(ids, ids, positions, is_causal=True), jnp.zeros((2, 3), jnp.uint32)
        return pallas_attention(heads, heads, heads, reach, seeds, 0.1, interpret=False).sum()

    step = jax.jit(jax.value_and_grad(loss, (0, 1))).trace(heads, jnp.zeros((1, 3, 150, 150)))
    assert step.lower(lowering_platforms=("tpu",)).as_text().count("@tpu_custom_call") == 2
