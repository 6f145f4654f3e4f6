"""Matrix products of bfloat16 operands with float32 sums and results, laid out for XLA's CPU back end.

That back end uses a CPU's bfloat16 instructions only where a product has at most one batch axis and its left
operand is not transposed. A gradient always has one that is, so here it is transposed beforehand.
"""

import functools
import math
from pathlib import Path

import jax
import jax.numpy as jnp

from tatagen.model.shapes import Array, Float

_CPU_INFO = Path("/proc/cpuinfo")


@functools.cache
def cpu_instructions() -> frozenset[str]:
    """The words of Linux's account of the processor, which has its instruction sets among them."""
    return frozenset(_CPU_INFO.read_text().split() if _CPU_INFO.is_file() else ())


def cpu_multiplies_bfloat16() -> bool:
    """Whether this CPU has bfloat16 instructions, without which bfloat16 is slower than float32."""
    return "avx512_bf16" in cpu_instructions()


@functools.partial(jax.custom_vjp, nondiff_argnums=(2,))
def bfloat16_product(
    left: Float[Array, "*batch m k"], right: Float[Array, "*batch _ _"], flipped: bool = False
) -> Float[Array, "*batch m n"]:
    """`left @ right`, or with `flipped` `left @ right.mT`, of float32 arrays."""
    return _forward(left, right, flipped)[0]


def _forward(left: Array, right: Array, flipped: bool) -> tuple[Array, tuple[Array, Array]]:
    left, right = left.astype(jnp.bfloat16), right.astype(jnp.bfloat16)
    return _multiply(left, right, flipped), (left, right)


def _backward(flipped: bool, operands: tuple[Array, Array], slope: Array) -> tuple[Array, Array]:
    (left, right), slope = operands, slope.astype(jnp.bfloat16)
    first, second = (slope, left) if flipped else (left, slope)
    return _multiply(slope, right, not flipped), _transposed_product(first, second)


bfloat16_product.defvjp(_forward, _backward)


def _multiply(left: Array, right: Array, flipped: bool) -> Array:
    if left.ndim > 3:
        merged = _multiply(jax.lax.collapse(left, 0, -2), jax.lax.collapse(right, 0, -2), flipped)
        return merged.reshape(*left.shape[:-1], -1)
    form = "...mk,...nk->...mn" if flipped else "...mk,...kn->...mn"
    return jnp.einsum(form, left, right, preferred_element_type=jnp.float32)


def _transposed_product(left: Array, right: Array) -> Array:
    """`left.mT @ right`, by whichever way transposes fewer bytes. Attention's weights are the large one."""
    result_bytes = 4 * left.shape[-1] * right.shape[-1] * math.prod(left.shape[:-2])
    if right.nbytes + result_bytes < left.nbytes:
        return _transposed(_multiply(_transposed(right), left, False))
    return _multiply(_transposed(left), right, False)


def _transposed(x: Array) -> Array:
    """Transposes x as a stack of integer matrices, which keeps XLA from folding that into the product."""
    flipped = x.reshape(1, *x.shape).view(f"uint{8 * x.dtype.itemsize}").mT
    return flipped.view(x.dtype)[0]
