import collections
import dataclasses

import jax
import numpy as np
import pytest
import torch
import transformers

from tatagen.errors import InputError
from tatagen.inference import sizing
from tatagen.inference.blocks import pack_blocks
from tatagen.inference.decoding import Decoding
from tatagen.inference.sampling import best_tokens
from tatagen.inference.slots import SlotMachine

from support import (
    PIECES,
    generate,
    random_tokens,
    transformers_logits,
    transformers_model,
    transformers_outputs,
)

RANDOM = np.random.default_rng(1)
INPUTS = [random_tokens(RANDOM, length) for length in (5, 100, 33, 2, 64, 65, 12, 20, 47, 9, 28)]
SHORT = [ids for ids in INPUTS if len(ids) <= 64]
GREEDY = Decoding(max_new_tokens=14, decode_batch_size=4)
SAMPLING = dataclasses.replace(GREEDY, decode_method="sample")


@pytest.fixture(scope="module")
def peer(tiny_folder):
    return transformers_model(tiny_folder)


def tokens(outputs):
    return [output.tokens for group in outputs for output in group]


def test_greedy_matches_transformers_while_slots_are_reused(tiny_model, peer):
    outputs = generate(tiny_model, INPUTS, GREEDY)
    options = {"max_new_tokens": 14, "repetition_penalty": 1.2}
    assert tokens(outputs) == transformers_outputs(peer, tiny_model, INPUTS, **options)
    assert tokens(outputs) != transformers_outputs(peer, tiny_model, INPUTS, max_new_tokens=14)


def test_outputs_continue_their_prefixes_as_in_transformers(tiny_model, peer):
    prefixes = [(7, 8, 9)[: index % 4] for index in range(len(SHORT))]
    ours = tokens(generate(tiny_model, SHORT, GREEDY, prefixes=prefixes))
    for ids, prefix, written in zip(SHORT, prefixes, ours, strict=True):
        options = {
            "max_length": 15,
            "repetition_penalty": 1.2,
            "decoder_input_ids": torch.tensor([[0, *prefix]]),
        }
        assert [written] == transformers_outputs(peer, tiny_model, [ids], **options)


def test_each_output_records_why_it_stopped(tiny_model):
    outputs = [output for (output,) in generate(tiny_model, INPUTS, GREEDY)]
    assert {output.stop for output in outputs} == {"eos", "length"}
    for output in outputs:
        assert output.tokens[-1] == 1 if output.stop == "eos" else len(output.tokens) == 14


@pytest.mark.parametrize(("penalty", "length_penalty"), [(1.0, 1.0), (1.2, 2.0)])
def test_beam_search_matches_transformers(tiny_model, peer, penalty, length_penalty):
    options = {"num_beams": 3, "repetition_penalty": penalty, "length_penalty": length_penalty}
    ours = generate(
        tiny_model, SHORT, dataclasses.replace(GREEDY, decode_method="beam", **options), num_outputs=2
    )
    theirs = transformers_outputs(
        peer, tiny_model, SHORT, max_new_tokens=14, num_return_sequences=2, **options
    )
    assert tokens(ours) == theirs


def test_n_inputs_give_n_outputs_in_order_for_every_n(tiny_model):
    whole = tokens(generate(tiny_model, SHORT, GREEDY))
    for count in range(len(SHORT)):
        assert tokens(generate(tiny_model, SHORT[:count], GREEDY)) == whole[:count]


def test_samples_follow_the_seed_and_not_the_batch(tiny_model):
    first = generate(tiny_model, SHORT, SAMPLING, num_outputs=3)
    assert generate(tiny_model, SHORT[-1:], SAMPLING, num_outputs=3) == first[-1:]
    assert generate(tiny_model, SHORT[::-1], SAMPLING, num_outputs=3) == first[::-1]
    assert generate(tiny_model, SHORT, dataclasses.replace(SAMPLING, decode_seed=1), num_outputs=3) != first
    assert len(set(tokens(first))) > 2 * len(SHORT)


@pytest.mark.parametrize(("top_k", "top_p"), [(None, 1.0), (8, 0.7)])
def test_samples_have_the_distribution_that_transformers_samples_from(tiny_model, peer, top_k, top_p):
    scores = torch.tensor(transformers_logits(peer, [SHORT[0]], [[0]])[:, 0]) / 0.3
    scores[:, tiny_model.vocabulary.banned_ids(scores.shape[1])] = -torch.inf
    if top_k:
        scores = transformers.TopPLogitsWarper(top_p)(
            None, transformers.TopKLogitsWarper(top_k)(None, scores)
        )
    expected = scores.softmax(-1)[0].numpy()

    decoding = Decoding(decode_method="sample", max_new_tokens=1, temperature=0.3, top_k=top_k, top_p=top_p)
    counts = collections.Counter(tokens(generate(tiny_model, SHORT[:1], decoding, num_outputs=4000)))
    observed = np.array([counts[(token,)] / 4000 for token in range(len(expected))])
    assert np.abs(observed - expected).max() < 0.03
    assert not observed[expected == 0].any()


def test_padding_and_rows_past_the_vocabulary_are_never_written(tiny_model):
    params = jax.tree.map(np.copy, tiny_model.params)
    kernel = params["decoder"]["logits_dense"]["kernel"]
    kernel[:, [0, *range(PIECES, kernel.shape[1])]] *= 100
    outputs = generate(dataclasses.replace(tiny_model, params=params), SHORT, GREEDY)
    assert outputs == generate(tiny_model, SHORT, GREEDY)


def test_bfloat16_mostly_agrees_on_the_first_token(tiny_model):
    exact, rough = (
        tokens(generate(tiny_model, SHORT, GREEDY, dtype=kind)) for kind in ("float32", "bfloat16")
    )
    assert sum(a[0] == b[0] for a, b in zip(exact, rough, strict=True)) >= len(SHORT) - 2


def test_greedy_decoding_has_only_one_output(tiny_model):
    with pytest.raises(InputError, match="cannot give 2 outputs"):
        generate(tiny_model, SHORT, GREEDY, num_outputs=2)


@pytest.mark.parametrize("method", [{}, {"decode_method": "beam", "num_beams": 2}], ids=["greedy", "beam"])
def test_pages_a_growing_cache_and_fewer_slots_change_no_output(tiny_model, peer, method, monkeypatch):
    monkeypatch.setattr(sizing, "_SHORTEST_PAST", 16)
    sizes, resize = [], SlotMachine.resize
    monkeypatch.setattr(
        SlotMachine, "resize", lambda *given: sizes.append((slots := resize(*given)).size) or slots
    )
    inputs = [*INPUTS, *(random_tokens(np.random.default_rng(n), n) for n in (300, 129, 128, 70))]
    ours = generate(tiny_model, inputs, Decoding(max_new_tokens=30, decode_batch_size=4, **method))
    options = {"max_new_tokens": 30, "repetition_penalty": 1.2, "num_beams": method.get("num_beams", 1)}
    assert tokens(ours) == transformers_outputs(peer, tiny_model, inputs, **options)
    assert (4, 30) in {(size.slots, size.past) for size in sizes}
    assert sizes[-1].slots == 2 or method


@pytest.mark.parametrize("seed", range(5))
def test_blocks_hold_every_input_once_whole_and_apart(seed):
    random = np.random.default_rng(seed)
    inputs = [random_tokens(random, length) for length in random.geometric(0.01, 1 + 40 * seed)]
    found = []
    for block in pack_blocks(inputs):
        for number, start in block.members:
            own = np.flatnonzero(block.segment_ids == block.segment_ids.flat[start])
            assert own[0] == start and len(set(own // block.tokens.shape[1])) == 1
            found.append((number, tuple(block.tokens.flat[own])))
    assert sorted(found) == list(enumerate(inputs))


@pytest.mark.parametrize("size", [5, 128, 400])
def test_the_best_token_is_the_first_of_the_highest(size):
    scores = np.random.default_rng(0).integers(-30, 30, (40, 2, size)).astype(np.float32)
    scores[0], scores[1, :, :-1] = -np.inf, -np.inf
    np.testing.assert_array_equal(best_tokens(scores), scores.argmax(axis=-1))
