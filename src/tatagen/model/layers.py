"""T5's building blocks (Raffel et al., 2020), with T5X's parameter names and logical axis names."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from flax.linen.partitioning import param_with_axes

from tatagen.model.architecture import Architecture
from tatagen.model.computation import Computation
from tatagen.model.dropout import Dropout
from tatagen.model.int8 import Int8Kernel, int8_product
from tatagen.model.memory import Heads, KeysAndValues, attend_to_pages
from tatagen.model.products import bfloat16_product
from tatagen.model.reach import Reach
from tatagen.model.shapes import Array, Float, Int

Hidden = Float[Array, "batch length embed"]


class Dense(nn.Module):
    """A linear map without a bias."""

    shape: tuple[int, int]
    axes: tuple[str, str]
    computation: Computation
    variance: float = 1.0

    @nn.compact
    def __call__(self, x: Array, columns: slice = slice(None)) -> Array:
        if rounded := _rounded_kernel(self):
            return project(x, rounded, self.computation)
        initialise = nn.initializers.variance_scaling(self.variance, "fan_in", "normal")
        kernel = param_with_axes("kernel", initialise, self.shape, jnp.float32, axes=self.axes)
        return project(x, kernel[:, columns], self.computation)


def _rounded_kernel(module: nn.Module) -> Int8Kernel | None:
    """A module's kernel, if `quantised` has made it."""
    kernel: object = module.get_variable("params", "kernel")
    return kernel if isinstance(kernel, Int8Kernel) else None


def project(
    x: Float[Array, "*batch k"], kernel: Float[Array, "k n"] | Int8Kernel, how: Computation
) -> Float[Array, "*batch n"]:
    if isinstance(kernel, Int8Kernel):
        return int8_product(x.reshape(-1, x.shape[-1]), kernel).astype(how.dtype).reshape(*x.shape[:-1], -1)
    # As a plain matrix product, whose gradient XLA's CPU back end computes without a transposed copy.
    rows, kernel = x.reshape(-1, x.shape[-1]).astype(how.dtype), kernel.astype(how.dtype)
    product = bfloat16_product(rows, kernel) if how.bfloat16_products else rows @ kernel
    return product.reshape(*x.shape[:-1], -1)


class Embedder(nn.Module):
    architecture: Architecture
    computation: Computation

    def setup(self) -> None:
        shape = (self.architecture.vocab_size, self.architecture.emb_dim)
        self.embedding = param_with_axes(
            "embedding", nn.initializers.normal(1.0), shape, jnp.float32, axes=("vocab", "embed"), module=self
        )

    def __call__(self, tokens: Int[Array, "batch length"]) -> Hidden:
        rows = jnp.take(self.embedding, tokens, axis=0, mode="clip").astype(self.computation.dtype)
        return nn.with_logical_constraint(rows, ("batch", "length", "embed"))

    def attend(self, x: Hidden, rows: slice) -> Float[Array, "batch length vocab"]:
        if rounded := _rounded_kernel(self):
            return project(x, rounded, self.computation.for_logits)
        return x.astype(jnp.float32) @ self.embedding[rows].T


class RMSNorm(nn.Module):
    architecture: Architecture

    @nn.compact
    def __call__(self, x: Hidden) -> Hidden:
        shape = (self.architecture.emb_dim,)
        scale = param_with_axes("scale", nn.initializers.ones, shape, jnp.float32, axes=("embed",))
        exact = x.astype(jnp.float32)
        mean_square = jnp.mean(jnp.square(exact), axis=-1, keepdims=True)
        return (exact * jax.lax.rsqrt(mean_square + self.architecture.norm_epsilon) * scale).astype(x.dtype)


class Mlp(nn.Module):
    architecture: Architecture
    computation: Computation

    @nn.compact
    def __call__(self, x: Hidden, dropout: Dropout) -> Hidden:
        width, inner = self.architecture.emb_dim, self.architecture.mlp_dim

        def widen(name: str) -> Array:
            return Dense((width, inner), ("embed", "mlp"), self.computation, name=name)(x)

        if self.architecture.mlp_activation == "relu":
            hidden = nn.relu(widen("wi"))
        else:
            hidden = nn.gelu(widen("wi_0"), approximate=True) * widen("wi_1")
        hidden = nn.with_logical_constraint(dropout(hidden), ("batch", "length", "mlp"))
        return Dense((inner, width), ("mlp", "embed"), self.computation, name="wo")(hidden)


class Attention(nn.Module):
    """Multi-head attention. Keys and values are made in a step of their own, so that they can be cached."""

    architecture: Architecture
    computation: Computation

    def setup(self) -> None:
        width, head_dim = self.architecture.emb_dim, self.architecture.head_dim
        joined = self.architecture.num_heads * head_dim
        inward = ((width, joined), ("embed", "joined_kv"), self.computation)
        # T5 does not scale its scores: the usual 1/sqrt(head_dim) is in the query's initial values.
        self.query = Dense(*inward, variance=1 / head_dim)
        self.key = Dense(*inward)
        self.value = Dense(*inward)
        self.out = Dense((joined, width), ("joined_kv", "embed"), self.computation)

    def keys_and_values(self, x: Hidden) -> KeysAndValues:
        return self._split_heads(self.key(x)), self._split_heads(self.value(x))

    def __call__(
        self,
        x: Hidden,
        memory: KeysAndValues,
        bias: Float[Array, "#batch #heads #q k"] | Reach,
        dropout: Dropout,
        owners: Int[Array, " pages"] | None = None,
    ) -> Hidden:
        """Attends to `memory`. With `owners`, its keys and values are in pages, as `Memory` describes."""
        (keys, values), queries = memory, self._split_heads(self.query(x))
        if isinstance(bias, Reach) and self.is_initializing():
            bias = bias.bias()  # On one token, which cannot be split over devices.
        if isinstance(bias, Reach):
            from tatagen.model.fused.attention import fused_attention  # Pallas is slow to import.

            assert self.computation.fused_over
            mixed = fused_attention(queries, keys, values, bias, dropout, self.computation.fused_over)
        elif owners is not None:
            mixed = attend_to_pages(queries, memory, bias, owners)
        elif self.computation.bfloat16_products:
            weights = dropout(jax.nn.softmax(bfloat16_product(queries, keys, True) + bias))
            mixed = bfloat16_product(weights, values)
        else:
            scores = jnp.einsum("bhqd,bhkd->bhqk", queries, keys, preferred_element_type=jnp.float32)
            weights = dropout(jax.nn.softmax(scores + bias).astype(self.computation.dtype))
            mixed = jnp.einsum("bhqk,bhkd->bhqd", weights, values)
        return self.out(mixed.swapaxes(1, 2).reshape(*x.shape[:2], -1))

    def _split_heads(self, x: Array) -> Heads:
        heads = x.reshape(*x.shape[:2], self.architecture.num_heads, -1).swapaxes(1, 2)
        return nn.with_logical_constraint(heads, ("batch", "heads", "length", "kv"))
