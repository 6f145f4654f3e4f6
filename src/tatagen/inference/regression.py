"""One token's logit at the decoder's first step, for many inputs."""

import collections
import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from tatagen.inference.blocks import power_of_two
from tatagen.model.architecture import Params
from tatagen.model.network import T5, Computation
from tatagen.model.pretrained import Model
from tatagen.model.shapes import Array
from tatagen.progress import progress

_SHORTEST = 128
_TOKENS_AT_ONCE = 2048


def first_logits(model: Model, inputs: Sequence[Sequence[int]], token: int) -> list[float]:
    """A token's logit at the first step for each input, in order. Each depends on its own input alone."""
    network, params = T5(model.architecture, Computation(scan_layers=True)), jax.device_put(model.params)
    logits = dict.fromkeys(map(tuple, inputs), 0.0)
    buckets = collections.defaultdict(list)
    for ids in logits:
        buckets[_padded_length(len(ids))].append(ids)
    with progress("Scoring", len(logits)) as advance:
        for length, waiting in sorted(buckets.items()):
            rows = max(1, _TOKENS_AT_ONCE // length)
            for batch in (waiting[start : start + rows] for start in range(0, len(waiting), rows)):
                tokens = np.zeros((rows, length), np.int32)
                for row, ids in zip(tokens, batch, strict=False):
                    row[: len(ids)] = ids
                logits.update(zip(batch, _logits(network, token, params, tokens).tolist(), strict=False))
                advance(len(batch))
    return [logits[tuple(ids)] for ids in inputs]


@functools.partial(jax.jit, static_argnums=(0, 1))
def _logits(network: T5, token: int, params: Params, tokens: Array) -> Array:
    logits: Any = network.apply({"params": params}, tokens, jnp.zeros_like(tokens[:, :1]), only_token=token)
    return logits[:, 0, 0]


def _padded_length(length: int) -> int:
    """Rounds up to 128, 192, 256, 384 and so on, which gives few shapes and at most a third padding."""
    power = max(_SHORTEST, power_of_two(length))
    return power * 3 // 4 if power > _SHORTEST and length <= power * 3 // 4 else power
