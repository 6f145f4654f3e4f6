"""T5's attention as a Pallas kernel for TPUs, with its position bias, packing and dropout.

Rows are short, so one step of the grid holds a whole row of one head, and takes its queries a block at a
time. The backward kernel computes the weights again. Rows are the inner axis of the grid, so that a head's
position bias is read once, and its gradient is summed where it lies.
"""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.experimental import pallas
from jax.experimental.pallas import tpu

from tatagen.errors import require
from tatagen.model.dropout import is_kept
from tatagen.model.memory import Heads
from tatagen.model.reach import HIDDEN, Reach
from tatagen.model.shapes import Array, Float, UInt32

_BLOCK, _LONGEST_ROW = 128, 2048
_NO_SEGMENT = -1
# What any TPU gives a kernel unasked. A head's bias and its gradient, each held twice, come on top.
_USUAL_BYTES = 16 * 2**20


class _Inputs(NamedTuple):
    """The kernels' arrays, padded to whole blocks, or one step's references to its parts of them."""

    queries: Any
    keys: Any
    values: Any
    positions: Any
    query_ids: Any
    key_ids: Any
    seeds: Any


@dataclasses.dataclass(frozen=True)
class _Settings:
    is_causal: bool
    dropout_rate: float
    num_keys: int
    """Before padding, by which dropout numbers the weights."""
    interpret: bool


def pallas_attention(
    queries: Heads,
    keys: Heads,
    values: Heads,
    reach: Reach,
    seeds: UInt32[Array, "batch heads"],
    dropout_rate: float,
    *,
    interpret: bool,
) -> Heads:
    """What plain attention gives, with the same dropout. `seeds` has that of each head's first weight."""
    longest = max(queries.shape[2], keys.shape[2])
    require(longest <= _LONGEST_ROW, "A row's length", longest, f"at most {_LONGEST_ROW} for FUSED_ATTENTION")
    inputs = _Inputs(
        _in_blocks(queries, 2),
        _in_blocks(keys, 2),
        _in_blocks(values, 2),
        None if reach.positions is None else _in_blocks(reach.positions, 2, 3),
        _in_blocks(reach.query_ids, 1)[:, None, :, None],
        _in_blocks(reach.key_ids, 1, filler=_NO_SEGMENT)[:, None, None, :],
        seeds[:, :, None, None],
    )
    settings = _Settings(reach.is_causal, dropout_rate, keys.shape[2], interpret)
    return _attend(settings, inputs)[:, :, : queries.shape[2]]


def _in_blocks(array: Array, *axes: int, filler: int = 0) -> Array:
    extra = [(0, -size % _BLOCK if axis in axes else 0) for axis, size in enumerate(array.shape)]
    return jnp.pad(array, extra, constant_values=filler)


@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _attend(settings: _Settings, inputs: _Inputs) -> Heads:
    return _call(_forward_kernel, settings, [inputs], [inputs.queries])[0]


def _backward(settings: _Settings, inputs: _Inputs, slope: Heads) -> tuple[_Inputs]:
    found = _call(_backward_kernel, settings, [inputs, slope], inputs[:4])
    return (_Inputs(*found, None, None, None),)  # type: ignore[call-arg]


_attend.defvjp(lambda settings, inputs: (_attend(settings, inputs), inputs), _backward)


def _call(kernel: Callable[..., None], settings: _Settings, given: list[Any], like: Sequence[Any]) -> Any:
    """Runs a kernel on each head of each row. Its results have the shapes and types of `like`."""

    def part(array: Array) -> pallas.BlockSpec:
        by_row, by_head = (size > 1 for size in array.shape[:2])
        shape = (None, None, *array.shape[2:])
        return pallas.BlockSpec(shape, lambda head, row: (row if by_row else 0, head if by_head else 0, 0, 0))

    rows, heads, length, _ = given[0].queries.shape
    bias_bytes = 4 * length * given[0].keys.shape[2]
    return pallas.pallas_call(
        functools.partial(kernel, settings),
        out_shape=jax.tree.map(lambda array: jax.ShapeDtypeStruct(array.shape, array.dtype), tuple(like)),
        grid=(heads, rows),
        in_specs=jax.tree.map(part, given),
        out_specs=jax.tree.map(part, tuple(like)),
        compiler_params=tpu.CompilerParams(
            dimension_semantics=("parallel", "arbitrary"),
            vmem_limit_bytes=_USUAL_BYTES + 4 * bias_bytes if bias_bytes > 2**20 else None,
        ),
        interpret=settings.interpret,
    )(*given)


def _forward_kernel(settings: _Settings, inputs: _Inputs, mixed: Any) -> None:
    @pallas.loop(0, inputs.queries.shape[0] // _BLOCK)
    def _(number: Array) -> None:
        block = _block(number)
        weights, drop = _weights(settings, inputs, block)
        mixed[block] = _product(drop(weights), inputs.values[...], 1, 0).astype(mixed.dtype)


def _backward_kernel(settings: _Settings, inputs: _Inputs, mixed_slope: Any, *slopes: Any) -> None:
    query_slope, key_slope, value_slope, position_slope = slopes
    keys, values = inputs.keys[...], inputs.values[...]

    if position_slope is not None:

        @pallas.when(pallas.program_id(1) == 0)
        def _() -> None:
            position_slope[...] = jnp.zeros_like(position_slope)

    def of_block(number: Array, sums: tuple[Array, Array]) -> tuple[Array, Array]:
        block = _block(number)
        (weights, drop), slope = _weights(settings, inputs, block), mixed_slope[block]
        weighted = weights * drop(_product(slope, values, 1, 1))
        score_slope = weighted - weights * weighted.sum(axis=1, keepdims=True)
        query_slope[block] = _product(score_slope, keys, 1, 0).astype(query_slope.dtype)
        if position_slope is not None:
            position_slope[block] += score_slope
        return (
            sums[0] + _product(score_slope.T, inputs.queries[block], 1, 0),
            sums[1] + _product(drop(weights).T, slope, 1, 0),
        )

    zeros = jnp.zeros(keys.shape, jnp.float32)
    sums = jax.lax.fori_loop(0, inputs.queries.shape[0] // _BLOCK, of_block, (zeros, zeros))
    key_slope[...], value_slope[...] = (one.astype(keys.dtype) for one in sums)


def _block(number: Array) -> pallas.Slice:
    return pallas.dslice(pallas.multiple_of(number * _BLOCK, _BLOCK), _BLOCK)  # type: ignore[return-value]


def _weights(
    settings: _Settings, inputs: _Inputs, block: pallas.Slice
) -> tuple[Float[Array, "block k"], Callable[[Array], Array]]:
    """A block of queries' weights, and the function that applies their dropout."""
    scores = _product(inputs.queries[block], inputs.keys[...], 1, 1)
    if inputs.positions is not None:
        scores += inputs.positions[block]
    query, key = (jax.lax.broadcasted_iota(jnp.int32, scores.shape, axis) for axis in (0, 1))
    query += block.start
    seen = inputs.query_ids[block] == inputs.key_ids[...]
    scores += jnp.where(seen & (key <= query) if settings.is_causal else seen, 0.0, HIDDEN)
    raised = jnp.exp(scores - scores.max(axis=1, keepdims=True))
    weights, rate = raised / raised.sum(axis=1, keepdims=True), settings.dropout_rate
    if not rate:
        return weights, lambda same: same
    kept = is_kept((query * settings.num_keys + key).astype(jnp.uint32), inputs.seeds[...], rate)
    return weights, lambda whole: jnp.where(kept, whole * (1 / (1 - rate)), 0)


def _product(left: Array, right: Array, left_axis: int, right_axis: int) -> Array:
    """A product in the type of `right`, with float32 sums."""
    axes = (((left_axis,), (right_axis,)), ((), ()))
    return jax.lax.dot_general(left.astype(right.dtype), right, axes, preferred_element_type=jnp.float32)
