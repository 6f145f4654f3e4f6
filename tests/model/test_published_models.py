"""Parity with Transformers on real weights."""

import jax
import numpy as np
import pytest

from tatagen.inference.decoding import Decoding
from tatagen.model.huggingface import import_model
from tatagen.model.network import T5, Computation
from tatagen.tables import linearize, read_examples

from support import SAMPLE, generate, padded, transformers_logits, transformers_model, transformers_outputs

pytestmark = pytest.mark.hub


@pytest.fixture(scope="module", params=["google/flan-t5-small", "google-t5/t5-small"])
def pair(request):
    return import_model(request.param), transformers_model(request.param)


def prompts(model):
    rows = read_examples(SAMPLE / "test.json")[:4]
    return [(*model.vocabulary.encode(f"summarize: {linearize(row.table)}")[:63], 1) for row in rows]


def test_logits_match_transformers(pair):
    model, peer = pair
    inputs = padded(prompts(model))
    decoder_inputs = np.pad(inputs[:, 2:20], ((0, 0), (1, 0)))
    theirs = transformers_logits(peer, inputs, decoder_inputs)
    network = T5(model.architecture, Computation(scan_layers=True))
    # Logits reach 90 in size, where 1e-4 is 13 of float32's steps. XLA's default CPU matrix product rounds
    # more than its Eigen one does, and a few of the largest logits then differ by a little more than that.
    for options, tolerance in (({"xla_cpu_experimental_ynn_fusion_type": ""}, 1e-4), ({}, 2e-4)):
        ours = jax.jit(network.apply, compiler_options=options)(
            {"params": model.params}, inputs, decoder_inputs
        )
        np.testing.assert_allclose(ours, theirs, atol=tolerance, rtol=0)


@pytest.mark.parametrize("penalty", [1.0, 1.2])
def test_greedy_outputs_match_transformers_token_for_token(pair, penalty):
    model, peer = pair
    ours = generate(model, prompts(model), Decoding(repetition_penalty=penalty, max_new_tokens=32))
    theirs = transformers_outputs(peer, model, prompts(model), repetition_penalty=penalty, max_new_tokens=32)
    assert [output.tokens for (output,) in ours] == theirs
