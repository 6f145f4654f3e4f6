"""Decodes many inputs: the longest first, with each finished output's slot given to a waiting input."""

import collections
import dataclasses
import zlib
from collections.abc import Iterator, Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from tatagen.errors import InputError
from tatagen.inference.beam import BeamSearch
from tatagen.inference.decoding import Decoding, Output
from tatagen.inference.sampling import Sampling
from tatagen.inference.search import Search
from tatagen.inference.slots import SlotMachine, Slots
from tatagen.model.architecture import Params
from tatagen.model.network import T5, Computation
from tatagen.model.pretrained import Model
from tatagen.model.vocabulary import EOS_ID, Vocabulary
from tatagen.progress import progress

_SHORTEST_SOURCE = 64
_REFILLS_A_BATCH = 4


def generate(
    model: Model,
    inputs: Sequence[Sequence[int]],
    decoding: Decoding,
    *,
    num_outputs: int = 1,
    prefixes: Sequence[Sequence[int]] = (),
    dtype: str = "float32",
) -> list[list[Output]]:
    """The samples, or the best beams, of each input, in the inputs' order.

    Inputs carry their end token. `prefixes`, if given, holds the tokens that each input's outputs begin with.
    """
    outputs: list[list[Output]] = [[] for _ in inputs]
    with progress("Decoding", len(inputs)) as advance:
        for index, found in generate_as_finished(
            model, inputs, decoding, num_outputs=num_outputs, prefixes=prefixes, dtype=dtype
        ):
            outputs[index] = found
            advance()
    return outputs


def generate_as_finished(
    model: Model,
    inputs: Sequence[Sequence[int]],
    decoding: Decoding,
    *,
    num_outputs: int = 1,
    prefixes: Sequence[Sequence[int]] = (),
    dtype: str = "float32",
) -> Iterator[tuple[int, list[Output]]]:
    """Yields each input's index and outputs. They depend on that input alone, never on the others."""
    # The seed travels with each input, so that every seed shares the compiled code.
    seed, decoding = decoding.decode_seed, dataclasses.replace(decoding, decode_seed=0)
    search = _search(decoding, num_outputs)
    if not inputs:
        return
    network = T5(model.architecture, Computation(dtype=dtype, scan_layers=True))
    machine = SlotMachine(network, search, decoding)
    params = jax.device_put(model.params)
    banned = model.vocabulary.banned_mask(model.architecture.vocab_size)

    waiting = collections.deque(sorted(range(len(inputs)), key=lambda index: -len(inputs[index])))
    count = min(decoding.decode_batch_size, _power_of_two(len(inputs)))
    refill = max(1, count // _REFILLS_A_BATCH)
    slots = machine.empty(count, _source_length(inputs[waiting[0]]))
    occupants: dict[int, int] = {}
    while waiting or occupants:
        live = [*occupants.values(), *([waiting[0]] if waiting else [])]
        length = max(_source_length(inputs[index]) for index in live)
        if waiting and length < slots.memory.present.shape[1]:
            slots = slots._replace(memory=machine.narrow(slots.memory, length))

        while waiting and count - len(occupants) >= refill:
            free = [place for place in range(count) if place not in occupants]
            admitted = {place: waiting.popleft() for place in free[: min(refill, len(waiting))]}
            rows = {place: (inputs[i], prefixes[i] if prefixes else ()) for place, i in admitted.items()}
            slots = machine.admit(params, slots, *_admission(slots, rows, refill, seed))
            occupants |= admitted

        slots = machine.advance(params, slots, banned, np.int32(count - refill if waiting else 0))
        active, written = np.array(slots.active), np.array(slots.search.results.tokens)
        for place in [place for place in occupants if not active[place]]:
            yield (
                occupants.pop(place),
                [as_output(row, model.vocabulary) for row in written[place, :num_outputs]],
            )


def decode_batch(network: T5, params: Params, inputs: Array, decoding: Decoding, banned: np.ndarray) -> Array:
    """One output for each padded row, as a pure function, for a caller that compiles and partitions it."""
    machine = SlotMachine(network, _search(decoding, 1), decoding)
    # Padding adds nothing to this hash, so a sample depends on its own input alone.
    digests = (inputs.astype(np.uint32) * (np.arange(inputs.shape[1], dtype=np.uint32) * 2654435762 + 1)).sum(
        axis=1
    )
    seeds = jnp.stack([jnp.full_like(digests, np.uint32(decoding.decode_seed)), digests], axis=1)
    slots = machine.empty(*inputs.shape)._replace(
        memory=network.apply({"params": params}, inputs, method=T5.remember),
        seeds=seeds,
        active=jnp.ones(len(inputs), bool),
    )
    return machine.advance(params, slots, banned, 0).search.results.tokens[:, 0]


def _search(decoding: Decoding, num_outputs: int) -> Search:
    most = {"greedy": 1, "beam": decoding.num_beams, "sample": num_outputs}[decoding.decode_method]
    if not 1 <= num_outputs <= most:
        raise InputError(
            f"{decoding.decode_method} decoding cannot give {num_outputs} outputs for an input. "
            "Sample, or use at least that many beams."
        )
    return BeamSearch(decoding) if decoding.decode_method == "beam" else Sampling(decoding, num_outputs)


def _admission(
    slots: Slots, rows: dict[int, tuple[Sequence[int], Sequence[int]]], size: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    count, length = slots.memory.present.shape
    places = np.full(size, count, np.int32)
    tokens, seeds = np.zeros((size, length), np.int32), np.zeros((size, 2), np.uint32)
    room = slots.prefixes.shape[1]
    prefixes = np.zeros((size, room), np.int32)
    for row, (place, (ids, prefix)) in enumerate(rows.items()):
        prefixes[row, : len(prefix)] = prefix[:room]
        places[row], tokens[row, : len(ids)] = place, ids
        seeds[row] = seed, zlib.crc32(np.asarray([*ids, *prefix], "<i4").tobytes())
    return places, tokens, seeds, prefixes


def as_output(written: Sequence[int] | np.ndarray, vocabulary: Vocabulary) -> Output:
    tokens = tuple(np.trim_zeros(np.asarray(written), "b").tolist())
    return Output(text=vocabulary.decode(tokens), tokens=tokens, stop="eos" if EOS_ID in tokens else "length")


def _source_length(ids: Sequence[int]) -> int:
    return max(_SHORTEST_SOURCE, _power_of_two(len(ids)))


def _power_of_two(number: int) -> int:
    return 1 << (number - 1).bit_length()
