"""Kernels rounded to 8-bit integers, and their products with activations that are rounded as they come.

Each column of a kernel and each row of activations has a scale of its own, so a row's result never depends on
the other rows.
"""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct, traverse_util
from jax.extend.core import Primitive
from jax.extend.mlir import ir
from jax.extend.mlir.dialects import stablehlo
from jax.interpreters import mlir

from tatagen.model.architecture import Architecture, Params
from tatagen.model.products import cpu_instructions
from tatagen.model.shapes import Array, Float, Int

_LARGEST, _UNSIGNED_ZERO = 127, 128
_TINY = np.finfo(np.float32).tiny


@struct.dataclass
class Int8Kernel:
    values: Int[Array, "k n"]
    scales: Float[Array, " n"]
    sums: Int[Array, " n"]
    """Of each column's values."""
    takes_remainders: bool = struct.field(pytree_node=False, default=False)
    """Whether what rounding leaves of each row is multiplied too, as the output layer needs.

    A few of its inputs dwarf the rest, which 8 bits would all but lose.
    """


def quantised(architecture: Architecture, params: Params, *, output_layer: bool = True) -> Params:
    """The parameters, with each kernel rounded. A tied output layer gets one beside its embedding."""
    flat: dict[Any, Any] = traverse_util.flatten_dict(params)
    if architecture.logits_via_embedding and output_layer:
        flat["token_embedder", "kernel"] = flat["token_embedder", "embedding"].T
    for path in [path for path in flat if path[-1] == "kernel"]:
        is_output_layer = path[0] == "token_embedder" or "logits_dense" in path
        if output_layer or not is_output_layer:
            flat[path] = _rounded(flat[path], is_output_layer)
    return traverse_util.unflatten_dict(flat)


@functools.partial(jax.jit, static_argnums=1)
def _rounded(kernel: Float[Array, "k n"], is_output_layer: bool) -> Int8Kernel:
    scales = _scales(kernel, axis=0)
    values = jnp.rint(kernel / scales).astype(jnp.int8)
    return Int8Kernel(values, scales, values.sum(axis=0, dtype=jnp.int32), is_output_layer)


def int8_product(rows: Float[Array, "m k"], kernel: Int8Kernel) -> Float[Array, "m n"]:
    """`rows @ kernel` in float32, from exact sums of integer products."""
    rows = rows.astype(jnp.float32)
    rounded, scales = _rounded_rows(rows)
    if not kernel.takes_remainders:
        return _product(rounded, scales, kernel)
    remainders, finer = _rounded_rows(rows - rounded * scales)
    products = _product(jnp.vstack([rounded, remainders]), jnp.vstack([scales, finer]), kernel)
    return products[: len(rows)] + products[len(rows) :]


def _rounded_rows(rows: Float[Array, "m k"]) -> tuple[Float[Array, "m k"], Float[Array, "m 1"]]:
    scales = _scales(rows, axis=1)[:, None]
    return jnp.rint(rows * (1 / scales)), scales


def _scales(matrix: Array, axis: int) -> Array:
    """What makes the largest value along an axis 127. It is never 0."""
    return jnp.maximum(jnp.abs(matrix).max(axis=axis), _TINY * _LARGEST) / _LARGEST


def _product(rounded: Float[Array, "m k"], scales: Float[Array, "m 1"], kernel: Int8Kernel) -> Array:
    if multiplies_unsigned():
        shifted = (rounded + _UNSIGNED_ZERO).astype(jnp.uint8)
        sums = _mixed_product.bind(shifted, kernel.values) - _UNSIGNED_ZERO * kernel.sums
    else:
        sums = jnp.dot(rounded.astype(jnp.int8), kernel.values, preferred_element_type=jnp.int32)
    return sums * scales * kernel.scales


def multiplies_unsigned() -> bool:
    """Whether to use a CPU's VNNI instructions, which multiply only unsigned bytes by signed ones."""
    return jax.default_backend() == "cpu" and "avx512_vnni" in cpu_instructions()


def _lower(context: Any, left: Any, right: Any) -> list[Any]:
    dimensions = stablehlo.DotDimensionNumbers.get([], [], [1], [0])
    result = ir.RankedTensorType.get(context.avals_out[0].shape, ir.IntegerType.get_signless(32))
    return [stablehlo.dot_general(result, left, right, dimensions)]


# `jax.lax.dot` widens operands of different types before XLA sees them.
_mixed_product = Primitive("uint8_by_int8_product")
_mixed_product.def_abstract_eval(
    lambda left, right: jax.core.ShapedArray((left.shape[0], right.shape[1]), np.int32)
)
_mixed_product.def_impl(jax.jit(_mixed_product.bind))
mlir.register_lowering(_mixed_product, _lower)
