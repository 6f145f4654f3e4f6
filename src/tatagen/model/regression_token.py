"""The spare token whose logit StATA turns into a score."""

import dataclasses

import numpy as np
from flax import traverse_util

from tatagen.errors import InputError
from tatagen.model.architecture import Architecture
from tatagen.model.pretrained import Model
from tatagen.model.vocabulary import Vocabulary


def regression_token(vocabulary: Vocabulary, architecture: Architecture) -> int:
    """`<extra_id_1>`, as in the paper's released model."""
    token = vocabulary.sentinel(1)
    if token >= architecture.vocab_size:
        raise InputError(
            f"StATA reads the logit of <extra_id_1>, which is {token:,} in {vocabulary}, but the model has "
            f"only {architecture.vocab_size:,} rows. Use a T5 or mT5 model with its sentinels."
        )
    return token


def with_logit_reset(model: Model, token: int) -> Model:
    """A pretrained model gives a sentinel a logit far below 0, which a short run would be spent raising."""
    tied = model.architecture.logits_via_embedding
    path = ("token_embedder", "embedding") if tied else ("decoder", "logits_dense", "kernel")
    flat = traverse_util.flatten_dict(model.params)
    flat[path] = np.array(flat[path])
    (flat[path] if tied else flat[path].T)[token] = 0
    return dataclasses.replace(model, params=traverse_util.unflatten_dict(flat))
