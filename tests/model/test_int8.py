import dataclasses

import jax
import numpy as np
import pytest

from tatagen.model import int8
from tatagen.model.network import T5

from support import ONE_LAYER, noisy_params, padded, random_tokens

TIED = dataclasses.replace(
    ONE_LAYER, logits_via_embedding=True, scale_decoder_output=True, mlp_activation="relu"
)


def product(rows, kernel, layer="query"):
    rounded = int8.quantised(ONE_LAYER, {layer: {"kernel": kernel}})[layer]["kernel"]
    # A new function each time, since the instructions are chosen as it is traced.
    return np.array(jax.jit(lambda rows: int8.int8_product(rows, rounded))(rows))


@pytest.mark.parametrize("unsigned", [False, True])
def test_rows_and_columns_that_need_no_rounding_are_multiplied_exactly(unsigned, monkeypatch):
    monkeypatch.setattr(int8, "multiplies_unsigned", lambda: unsigned)
    random = np.random.default_rng(0)
    rows, kernel = random.integers(-127, 128, (9, 70)), random.integers(-127, 128, (70, 33))
    rows[:, 0], kernel[0] = -127, 127
    rows[3], kernel[:, 3] = 127, -127  # Pairs of these would overflow 16 bits.
    rows[4], kernel[:, 4] = 0, 0
    rows, kernel = rows * 4.0 ** np.arange(-4, 5)[:, None], kernel * 2.0 ** np.arange(-16, 17)
    np.testing.assert_allclose(product(rows.astype("f4"), kernel.astype("f4")), rows @ kernel, rtol=1e-6)


def test_the_output_layer_keeps_small_inputs_beside_a_large_one():
    rows, kernel = np.array([[1000, 1, -2, 3]], "f4"), np.eye(4, dtype="f4")
    np.testing.assert_allclose(product(rows, kernel, "logits_dense"), rows, atol=0.02)
    assert not product(rows, kernel)[0, 1:].any()


def test_a_row_does_not_depend_on_the_others():
    rows, kernel = np.random.default_rng(0).normal(size=(2, 32, 32)).astype("f4")
    rows[1:] *= 1e6
    np.testing.assert_array_equal(product(rows, kernel)[:1], product(rows[:1], kernel))


@pytest.mark.parametrize("architecture", [ONE_LAYER, TIED], ids=["untied", "tied"])
def test_logits_are_near_the_exact_ones_and_every_product_is_of_integers(architecture):
    random, params = np.random.default_rng(0), noisy_params(architecture)
    tokens = padded([random_tokens(random, length) for length in (12, 7)])
    logits = jax.jit(lambda params: T5(architecture).apply({"params": params}, tokens, tokens))
    rounded = int8.quantised(architecture, params)
    assert 0 < np.linalg.norm(logits(rounded) - logits(params)) / np.linalg.norm(logits(params)) < 0.05

    text = logits.lower(rounded).as_text()
    plain = [line for line in text.splitlines() if "dot_general" in line and "batching_dims" not in line]
    assert plain and all(line.rstrip().endswith("xi32>") for line in plain)
