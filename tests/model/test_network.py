import dataclasses

import jax
import numpy as np
import pytest
import torch
from flax import traverse_util
from transformers.models.t5.modeling_t5 import T5Attention

from tatagen.model.dropout import Dropout
from tatagen.model.network import T5, abstract_params, logical_axes, random_params
from tatagen.model.position_bias import position_buckets

from support import ONE_LAYER, TINY


@pytest.mark.parametrize("bidirectional", [True, False])
def test_position_buckets_are_those_of_transformers(bidirectional):
    offsets = np.arange(-2048, 2049)
    expected = T5Attention._relative_position_bucket(torch.tensor(offsets), bidirectional, 32, 128)
    ours = position_buckets(offsets, bidirectional=bidirectional, buckets=32, max_distance=128)
    assert ours.tolist() == expected.tolist()


@pytest.mark.parametrize("changes", [{}, {"mlp_activation": "relu", "logits_via_embedding": True}])
def test_the_network_has_exactly_the_listed_parameters(changes):
    architecture = dataclasses.replace(TINY, num_decoder_layers=3, **changes)
    assert jax.eval_shape(lambda: random_params(architecture, 0)) == abstract_params(architecture)


def test_parameters_have_the_names_and_logical_axes_of_t5x():
    axes = {
        path: tuple(spec) for path, spec in traverse_util.flatten_dict(logical_axes(TINY), sep="/").items()
    }
    assert axes.keys() == TINY.parameter_shapes().keys()
    expected = {
        "token_embedder/embedding": ("vocab", "embed"),
        "decoder/logits_dense/kernel": ("embed", "vocab"),
        "encoder/relpos_bias/rel_embedding": ("heads", "relpos_buckets"),
        "encoder/layers_1/attention/query/kernel": ("embed", "joined_kv"),
        "decoder/layers_0/encoder_decoder_attention/out/kernel": ("joined_kv", "embed"),
        "decoder/layers_0/pre_cross_attention_layer_norm/scale": ("embed",),
        "decoder/layers_1/mlp/wi_1/kernel": ("embed", "mlp"),
        "decoder/decoder_norm/scale": ("embed",),
    }
    assert {path: axes[path] for path in expected} == expected


def test_an_untrained_network_has_logits_of_about_unit_size():
    tokens = np.arange(3, 43)[None]
    logits = jax.jit(T5(ONE_LAYER).apply)({"params": random_params(ONE_LAYER, 0)}, tokens, tokens)
    assert 0.7 < np.std(logits) < 1.4


def test_dropout_drops_at_its_rate_and_keeps_the_mean():
    dropped = np.asarray(Dropout(0.1, np.uint32(5)).fold(0)(np.ones((200, 1000), np.float32)))
    assert np.mean(dropped == 0) == pytest.approx(0.1, abs=0.003)
    assert dropped.mean() == pytest.approx(1, abs=0.003)


def test_dropout_masks_are_independent_across_places_seeds_rows_and_columns():
    ones = np.ones((512, 512), np.float32)
    first, second = Dropout(0.5, np.uint32(0)), Dropout(0.5, np.uint32(1))
    sources = [first.fold(0), first.fold(1), second.fold(0), first.fold(0).fold(1), first.fold(1).fold(0)]
    masks = [np.asarray(dropout(ones)) for dropout in sources]
    masks += [np.roll(masks[0], 1, axis) for axis in (0, 1)]
    correlations = np.corrcoef([mask.ravel() for mask in masks])
    assert np.abs(correlations - np.eye(len(masks))).max() < 0.01
