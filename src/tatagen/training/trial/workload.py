"""Made-up weights and tokens for the trial to train on and to decode, with no vocabulary."""

from collections.abc import Sequence

import numpy as np
from flax import traverse_util

from tatagen.inference.decoding import Decoding
from tatagen.inference.generate import generate_tokens, orders_for
from tatagen.model.architecture import Architecture, Params
from tatagen.model.shapes import Int
from tatagen.model.special_ids import T5_IDS
from tatagen.model.vocabulary import Tokens

_FIRST_WORD = 3
BANNED = [T5_IDS.pad, T5_IDS.end]
"""With no end token, every output runs to the limit."""


def made_up_params(architecture: Architecture) -> Params:
    """Random weights with T5's initial spread. NumPy draws them, which needs no compiling and no device."""
    random, flat = np.random.default_rng(0), {}
    for path, shape in architecture.parameter_shapes().items():
        fan_in = shape[0] if path.endswith("kernel") else 1
        fan_in *= architecture.head_dim if "/query/" in path else 1
        drawn = random.standard_normal(shape, np.float32) * np.float32(fan_in**-0.5)
        flat[path] = np.ones_like(drawn) if path.endswith("scale") else drawn
    return traverse_util.unflatten_dict(flat, sep="/")


def made_up(random: np.random.Generator, length: int, words: int) -> Tokens:
    """This many tokens, of which the last is the end token, from among the first `words` of a vocabulary."""
    return (*random.integers(_FIRST_WORD, words, length - 1).tolist(), T5_IDS.end)


def decode(
    architecture: Architecture,
    params: Params,
    inputs: Sequence[Tokens],
    decoding: Decoding,
    dtype: str,
) -> Int[np.ndarray, "inputs length"]:
    """An output for each input, in order, from the default device."""
    mask = np.isin(np.arange(architecture.vocab_size), BANNED)
    found = dict(
        generate_tokens(
            architecture, params, orders_for(inputs, 0), decoding, special=T5_IDS, banned=mask, dtype=dtype
        )
    )
    return np.stack([found[index][0] for index in range(len(inputs))])
