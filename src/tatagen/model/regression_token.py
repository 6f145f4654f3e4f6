"""The spare token whose logit StATA turns into a score."""

import jax.numpy as jnp
from flax import traverse_util

from tatagen.errors import InputError
from tatagen.model.architecture import Architecture, Params
from tatagen.model.vocabulary import Vocabulary


def regression_token(vocabulary: Vocabulary, architecture: Architecture) -> int:
    """The id of `<extra_id_1>`: the row that was added for it, if there is one, or else the sentinel's."""
    vocabulary.require_t5_ids("StATA")
    added = vocabulary.added_sentinels.get("<extra_id_1>", architecture.vocab_size)
    token = added if added < architecture.vocab_size else vocabulary.sentinel(1)
    if token >= architecture.vocab_size:
        raise InputError(
            f"StATA reads the logit of <extra_id_1>, which is {token:,} in {vocabulary}, but the model has "
            f"only {architecture.vocab_size:,} rows. Use a T5 or mT5 model with its sentinels."
        )
    return token


def with_logit_reset(params: Params, token: int) -> Params:
    """The parameters with a token's logit at 0. A short run would be spent moving its pretrained one."""
    flat = traverse_util.flatten_dict(params, sep="/")
    if (path := "decoder/logits_dense/kernel") in flat:
        flat[path] = jnp.asarray(flat[path]).at[:, token].set(0)
    else:
        path = "token_embedder/embedding"
        flat[path] = jnp.asarray(flat[path]).at[token].set(0)
    return traverse_util.unflatten_dict(flat, sep="/")
