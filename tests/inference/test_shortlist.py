import dataclasses

import numpy as np
import pytest

from tatagen.errors import InputError
from tatagen.inference.decoding import Decoding
from tatagen.inference.generate import orders_for
from tatagen.inference.guides import Constraints
from tatagen.inference.shortlist import TrimmedVocabulary
from tatagen.tables import Example, Table, linearize
from tatagen.writing.constraints import Brief, Guidance

from support import generate, random_tokens, transformers_model, transformers_outputs

RANDOM = np.random.default_rng(3)
INPUTS = [random_tokens(RANDOM, length) for length in (5, 20, 9, 2)]
TRAINED = np.arange(10, 200, 7)
TRIMMED = Decoding(max_new_tokens=14, decode_batch_size=4, trim_output_layer=True)


def writable(model, ids):
    banned = model.vocabulary.banned_mask(model.architecture.vocab_size)
    return set(
        TrimmedVocabulary(TRAINED, model.vocabulary, banned, None, orders_for([ids], 0)).tokens.tolist()
    )


def test_outputs_are_those_of_transformers_with_every_other_token_suppressed(tiny_model, tiny_folder):
    model, peer = dataclasses.replace(tiny_model, trained_rows=TRAINED), transformers_model(tiny_folder)
    outputs = generate(model, INPUTS, TRIMMED)
    for ids, (output,) in zip(INPUTS, outputs, strict=True):
        kept = writable(model, ids)
        assert {*ids, *TRAINED} <= kept
        others = [[token] for token in range(model.architecture.vocab_size) if token not in kept]
        options = {"max_new_tokens": 14, "repetition_penalty": 1.2, "bad_words_ids": others}
        assert [output.tokens] == transformers_outputs(peer, model, [ids], **options)
    assert outputs != generate(tiny_model, INPUTS, TRIMMED)


@pytest.mark.parametrize("method", ["beam", "sample"])
def test_an_output_does_not_depend_on_the_tokens_of_other_inputs(tiny_model, method):
    model = dataclasses.replace(tiny_model, trained_rows=TRAINED)
    decoding = dataclasses.replace(TRIMMED, decode_method=method)
    others = [random_tokens(np.random.default_rng(seed), 9) for seed in range(3)]
    assert generate(model, INPUTS, decoding)[0] == generate(model, [INPUTS[0], *others], decoding)[0]


def test_a_prefix_of_untrained_tokens_is_written(tiny_model):
    prefix = sorted(set(range(3, 100)) - writable(tiny_model, INPUTS[3]))[:3]
    model = dataclasses.replace(tiny_model, trained_rows=TRAINED)
    outputs = generate(model, INPUTS, TRIMMED, prefixes=[(), (), (), prefix])
    assert list(outputs[3][0].tokens[:3]) == prefix


def test_a_model_that_was_trained_on_nothing_can_meet_its_constraints(planning_model):
    model = dataclasses.replace(planning_model, trained_rows=np.arange(2))
    table = Table(title="Wells", grid=(("", "Wells"), ("Kito", 1250), ("Lumo", -3.5)))
    decoding = dataclasses.replace(TRIMMED, max_new_tokens=100)
    guidance = Guidance(model.vocabulary, model.architecture.vocab_size, decoding, "cells")
    brief = Brief(guidance, Example(id="t", language="en", table=table))
    inputs = [(*model.vocabulary.encode(linearize(table)), 1)]
    ((output,),) = generate(model, inputs, decoding, constraints=Constraints(guidance.rules, [brief.guide()]))
    assert brief.plan_of(output) in brief.plans()


def test_sampling_from_every_token_is_refused():
    with pytest.raises(InputError, match="TOP_K"):
        dataclasses.replace(TRIMMED, top_k=None)
