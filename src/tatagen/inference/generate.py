"""Decodes many inputs: the longest first, with each finished output's slot given to a waiting input."""

import dataclasses
import zlib
from collections.abc import Iterator, Sequence

import jax
import jax.numpy as jnp
import numpy as np

from tatagen.errors import InputError
from tatagen.inference.beam import BeamSearch
from tatagen.inference.decoding import Decoding, Output
from tatagen.inference.guides import Constraints, Guide, Rules, blank_guide
from tatagen.inference.lanes import Finished, Lanes, Order, cpu_lanes
from tatagen.inference.sampling import Sampling
from tatagen.inference.search import Search
from tatagen.inference.shortlist import TrimmedVocabulary
from tatagen.inference.sizing import OneShape, Sizing
from tatagen.inference.slots import Size, SlotMachine, pages_for
from tatagen.model.architecture import Architecture, Params
from tatagen.model.int8 import quantised
from tatagen.model.network import T5, Computation
from tatagen.model.pretrained import Model
from tatagen.model.shapes import Array, Bool
from tatagen.model.special_ids import T5_IDS, SpecialIds
from tatagen.model.vocabulary import Vocabulary


def generate_as_finished(
    model: Model,
    inputs: Sequence[Sequence[int]],
    decoding: Decoding,
    *,
    num_outputs: int = 1,
    prefixes: Sequence[Sequence[int]] = (),
    constraints: Constraints | None = None,
    dtype: str = "float32",
    shape: OneShape | None = None,
) -> Iterator[tuple[int, list[Output]]]:
    """Yields each input's index with its samples or best beams, which never depend on the other inputs.

    Inputs carry their end token. `prefixes`, if given, holds the tokens that each input's outputs begin with.
    `constraints` has a guide for each input, or none at all. Calls with the same `shape` share their code.
    """
    vocabulary, architecture, params = model.vocabulary, model.architecture, model.params
    if constraints:
        vocabulary.require_t5_ids("Constrained decoding")
    rules, guides = constraints or (None, ())
    orders = orders_for(inputs, decoding.decode_seed, prefixes, guides)
    banned, tokens = vocabulary.banned_mask(architecture.vocab_size), np.arange(architecture.vocab_size)
    if orders and (trained := _rows_to_keep(model, decoding)) is not None:
        shortlist = TrimmedVocabulary(trained, vocabulary, banned, rules, orders)
        architecture, params = shortlist.model(architecture, params)
        orders, rules, tokens = shortlist.orders(), rules and shortlist.rules(rules), shortlist.tokens
    for index, rows in generate_tokens(
        architecture,
        params,
        orders,
        decoding,
        special=vocabulary.special,
        banned=banned[tokens],
        num_outputs=num_outputs,
        rules=rules,
        dtype=dtype,
        shape=shape,
    ):
        yield index, [as_output(row, vocabulary) for row in tokens[rows]]


def as_decoded(model: Model, decoding: Decoding) -> Model:
    """The model with its kernels rounded, if the settings ask. A trimmed output layer stays exact."""
    if not decoding.int8_products:
        return model
    is_whole = _rows_to_keep(model, decoding) is None
    params = quantised(model.architecture, model.params, output_layer=is_whole)
    return dataclasses.replace(model, params=params)


def _rows_to_keep(model: Model, decoding: Decoding) -> np.ndarray | None:
    """The trained rows, if the output layer is to be trimmed to them."""
    return model.trained_rows if decoding.trim_output_layer else None


def orders_for(
    inputs: Sequence[Sequence[int]],
    seed: int,
    prefixes: Sequence[Sequence[int]] = (),
    guides: Sequence[Guide] = (),
) -> list[Order]:
    """An order for each input, with a seed of its own, so that every seed shares the compiled code."""

    def order(index: int, tokens: Sequence[int]) -> Order:
        prefix = prefixes[index] if prefixes else ()
        digest = zlib.crc32(np.asarray([*tokens, *prefix], "<i4").tobytes())
        return Order(tokens, np.array([seed, digest], np.uint32), prefix, guides[index] if guides else None)

    return [order(*numbered) for numbered in enumerate(inputs)]


def generate_tokens(
    architecture: Architecture,
    params: Params,
    orders: Sequence[Order],
    decoding: Decoding,
    *,
    special: SpecialIds,
    banned: Bool[np.ndarray, " vocab"],
    num_outputs: int = 1,
    rules: Rules | None = None,
    dtype: str = "float32",
    shape: OneShape | None = None,
) -> Iterator[Finished]:
    """Yields each order's index and its outputs' tokens, padded after the end, without a vocabulary."""
    decoding = dataclasses.replace(decoding, decode_seed=0)
    search = _search(decoding, special, num_outputs)
    if not orders:
        return
    on_cpu = jax.default_backend() == "cpu"
    # A scan compiles quickly, but copies the weights on every call.
    network = T5(architecture, Computation(dtype=dtype, scan_layers=not on_cpu))
    guides, pages = [one.guide for one in orders if one.guide], [pages_for(len(one.tokens)) for one in orders]
    sizing = Sizing(
        decoding.max_new_tokens, frugal=on_cpu and (not shape or shape.shrinks), whole_cache=bool(shape)
    )
    slots = decoding.decode_batch_size if shape else sizing.slots(decoding.decode_batch_size, len(orders))
    lanes = cpu_lanes(slots, search.width) if on_cpu else 1
    each = slots // lanes
    running = Lanes(
        machine=SlotMachine(network, search, decoding),
        params=jax.device_put(params),
        banned=jax.device_put(banned),
        rules=jax.device_put(rules),
        orders=orders,
        row_length=shape.length if shape else None,
        blank=(shape.blank_for if shape else blank_guide)(guides) if guides else None,
        sizing=sizing,
        size=shape.size(each, decoding.max_new_tokens) if shape else sizing.first(each, pages),
    )
    for index, rows in running.run(lanes):
        yield index, rows[:num_outputs]


def decode_batch(
    network: T5,
    params: Params,
    inputs: Array,
    decoding: Decoding,
    banned: np.ndarray,
    rules: Rules | None = None,
    guides: Guide | None = None,
) -> Array:
    """One output for each padded row, as a pure function, for a caller that compiles and partitions it.

    Each of the arrays in `guides` has a row for each input. The model has T5's special ids.
    """
    machine = SlotMachine(network, _search(decoding, T5_IDS, 1), decoding)
    # Padding adds nothing to this hash, so a sample depends on its own input alone.
    digests = (inputs.astype(np.uint32) * (np.arange(inputs.shape[1], dtype=np.uint32) * 2654435762 + 1)).sum(
        axis=1
    )
    seeds = jnp.stack([jnp.full_like(digests, np.uint32(decoding.decode_seed)), digests], axis=1)
    slots = machine.empty(Size(len(inputs), 0, decoding.max_new_tokens))._replace(
        memory=network.apply({"params": params}, inputs, method=T5.remember),
        seeds=seeds,
        active=jnp.ones(len(inputs), bool),
        guides=guides,
        track=machine.start_track(guides, len(inputs)),
    )
    return machine.advance(params, slots, banned, 0, rules).search.results.tokens[:, 0]


def _search(decoding: Decoding, special: SpecialIds, num_outputs: int) -> Search:
    most = {"greedy": decoding.num_candidates, "beam": decoding.num_beams, "sample": num_outputs}
    if not 1 <= num_outputs <= most[decoding.decode_method]:
        raise InputError(
            f"{decoding.decode_method} decoding cannot give {num_outputs} outputs for an input. "
            "Sample, or use at least that many beams."
        )
    if decoding.decode_method == "beam":
        return BeamSearch(decoding, special)
    return Sampling(decoding, special, num_outputs)


def as_output(written: Sequence[int] | np.ndarray, vocabulary: Vocabulary) -> Output:
    pad, end = vocabulary.special.pad, vocabulary.special.end
    tokens = tuple(token for token in np.asarray(written).tolist() if token != pad)
    return Output(text=vocabulary.decode(tokens), tokens=tokens, stop="eos" if end in tokens else "length")
