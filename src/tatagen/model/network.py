"""The T5 encoder-decoder: T5 1.0, T5 1.1 and mT5.

A row may pack several inputs and several targets. Segment ids tell them apart, from 1, with 0 for padding.
Each target names the input segment that it reads, so several targets can share one encoding:

    encoder tokens        a a a b b .      two tables
    encoder segment ids   1 1 1 2 2 0
    decoder tokens        x x y y z .      three references
    decoder segment ids   1 1 2 2 3 0
    decoder source ids    1 1 1 1 2 0      x and y describe a; z describes b
"""

import functools
from collections.abc import Sequence
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from flax import traverse_util

from tatagen.model.architecture import Architecture, Params
from tatagen.model.computation import Computation
from tatagen.model.dropout import NO_DROPOUT, Dropout
from tatagen.model.layers import Attention, Dense, Embedder, Hidden, Mlp, RMSNorm, project
from tatagen.model.memory import Cache, KeysAndValues, Memory
from tatagen.model.position_bias import PositionBias
from tatagen.model.reach import Reach, mask
from tatagen.model.shapes import Array, Float, Int

Ids = Int[Array, "batch length"]
Bias = Array | Reach


def _bias(reach: Reach, computation: Computation) -> Bias:
    """What a stack's attention takes. A plain one shares one array among its layers."""
    return reach if computation.fused_over else reach.bias()


class EncoderLayer(nn.Module):
    architecture: Architecture
    computation: Computation

    def setup(self) -> None:
        self.pre_attention_layer_norm = RMSNorm(self.architecture)
        self.attention = Attention(self.architecture, self.computation)
        self.pre_mlp_layer_norm = RMSNorm(self.architecture)
        self.mlp = Mlp(self.architecture, self.computation)

    def __call__(self, x: Hidden, dropout: Dropout, bias: Bias) -> Hidden:
        y = self.pre_attention_layer_norm(x)
        x += dropout.fold(0)(self.attention(y, self.attention.keys_and_values(y), bias, dropout.fold(1)))
        x += dropout.fold(2)(self.mlp(self.pre_mlp_layer_norm(x), dropout.fold(3)))
        return nn.with_logical_constraint(x, ("batch", "length", "embed"))


class DecoderLayer(nn.Module):
    architecture: Architecture
    computation: Computation

    def setup(self) -> None:
        self.pre_self_attention_layer_norm = RMSNorm(self.architecture)
        self.self_attention = Attention(self.architecture, self.computation)
        self.pre_cross_attention_layer_norm = RMSNorm(self.architecture)
        self.encoder_decoder_attention = Attention(self.architecture, self.computation)
        self.pre_mlp_layer_norm = RMSNorm(self.architecture)
        self.mlp = Mlp(self.architecture, self.computation)

    def __call__(self, x: Hidden, dropout: Dropout, bias: Bias, encoded: Hidden, cross: Bias) -> Hidden:
        y = self.pre_self_attention_layer_norm(x)
        own = self.self_attention.keys_and_values(y)
        x += dropout.fold(0)(self.self_attention(y, own, bias, dropout.fold(1)))
        return self._read_source(x, self.encoder_decoder_attention.keys_and_values(encoded), cross, dropout)

    def step(
        self,
        x: Hidden,
        past: KeysAndValues,
        cursor: Array,
        bias: Array,
        source: KeysAndValues,
        cross: Array,
        owners: Array | None,
    ) -> tuple[Hidden, KeysAndValues]:
        """Decodes one token. The second axis of x holds hypotheses, with a past each and one source."""
        y = self.pre_self_attention_layer_norm(x).reshape(-1, 1, x.shape[-1])
        keys, values = (
            jax.lax.dynamic_update_slice_in_dim(old, new, cursor, axis=2)
            for old, new in zip(past, self.self_attention.keys_and_values(y), strict=True)
        )
        x += self.self_attention(y, (keys, values), bias, NO_DROPOUT).reshape(x.shape)
        return self._read_source(x, source, cross, NO_DROPOUT, owners), (keys, values)

    def _read_source(
        self, x: Hidden, source: KeysAndValues, cross: Bias, dropout: Dropout, owners: Array | None = None
    ) -> Hidden:
        y = self.pre_cross_attention_layer_norm(x)
        x += dropout.fold(2)(self.encoder_decoder_attention(y, source, cross, dropout.fold(3), owners))
        x += dropout.fold(4)(self.mlp(self.pre_mlp_layer_norm(x), dropout.fold(5)))
        return nn.with_logical_constraint(x, ("batch", "length", "embed"))


def _run_layers(
    layers: Sequence[nn.Module], computation: Computation, x: Hidden, dropout: Dropout, *context: Bias
) -> Hidden:
    """Applies a stack. Parameters stay one subtree a layer, as in T5X, and a scan stacks them as it runs."""
    if layers[0].is_initializing():
        for layer in layers:
            x = layer(x, dropout, *context)
        return x

    template = layers[0].clone(parent=None)

    def run(x: Hidden, numbered: tuple[int | Array, Any]) -> tuple[Any, None]:
        index, params = numbered
        return template.apply({"params": params}, x, dropout.fold(index), *context), None

    body = jax.checkpoint(run, prevent_cse=not computation.scan_layers) if computation.remat else run
    params = [layer.variables["params"] for layer in layers]
    if computation.scan_layers:
        stacked = jax.tree.map(lambda *leaves: jnp.stack(leaves), *params)
        return jax.lax.scan(body, x, (jnp.arange(len(layers)), stacked))[0]
    body = jax.jit(body)  # So that one layer is traced, and not each.
    for numbered in enumerate(params):
        x, _ = body(x, numbered)
    return x


class Encoder(nn.Module):
    architecture: Architecture
    computation: Computation

    def setup(self) -> None:
        shape = self.architecture
        self.relpos_bias = PositionBias(shape, bidirectional=True)
        self.layers = [EncoderLayer(shape, self.computation) for _ in range(shape.num_encoder_layers)]
        self.encoder_norm = RMSNorm(shape)

    def __call__(self, x: Hidden, segment_ids: Ids, dropout: Dropout) -> Hidden:
        bias = _bias(Reach(segment_ids, segment_ids, self.relpos_bias(x.shape[1])), self.computation)
        x = _run_layers(self.layers, self.computation, dropout.fold(0)(x), dropout.fold(1), bias)
        return dropout.fold(2)(self.encoder_norm(x))


class Decoder(nn.Module):
    architecture: Architecture
    computation: Computation

    def setup(self) -> None:
        shape = self.architecture
        self.relpos_bias = PositionBias(shape, bidirectional=False)
        self.layers = [DecoderLayer(shape, self.computation) for _ in range(shape.num_decoder_layers)]
        self.decoder_norm = RMSNorm(shape)
        if not shape.logits_via_embedding:
            exact = self.computation.for_logits
            self.logits_dense = Dense((shape.emb_dim, shape.vocab_size), ("embed", "vocab"), exact)

    def __call__(self, x: Hidden, segment_ids: Ids, encoded: Hidden, cross: Bias, dropout: Dropout) -> Hidden:
        reach = Reach(segment_ids, segment_ids, self.relpos_bias(x.shape[1]), is_causal=True)
        bias = _bias(reach, self.computation)
        x = _run_layers(
            self.layers, self.computation, dropout.fold(0)(x), dropout.fold(1), bias, encoded, cross
        )
        return dropout.fold(2)(self.decoder_norm(x))

    def step(self, x: Hidden, positions: Array, cache: Cache, memory: Memory) -> tuple[Hidden, Cache]:
        size = cache.layers[0][0].shape[2]
        ages = (cache.cursor - jnp.arange(size)) % size
        visible = ages <= jnp.repeat(positions, x.shape[1])[:, None, None]
        bias = self.relpos_bias.at_offsets(-np.arange(size))[None, :, None, ages] + mask(visible)
        cross = mask(memory.present[:, None])
        # Jitted, so that one layer is traced, and not each.
        step = jax.jit(functools.partial(self.layers[0].clone(parent=None).apply, method=DecoderLayer.step))
        updated = []
        for layer, past, source in zip(self.layers, cache.layers, memory.layers, strict=True):
            x, past = step(layer.variables, x, past, cache.cursor, bias, source, cross, memory.owners)
            updated.append(past)
        return self.decoder_norm(x), Cache(tuple(updated), (cache.cursor + 1) % size)


class T5(nn.Module):
    architecture: Architecture
    computation: Computation = Computation()

    def setup(self) -> None:
        self.token_embedder = Embedder(self.architecture, self.computation)
        self.encoder = Encoder(self.architecture, self.computation)
        self.decoder = Decoder(self.architecture, self.computation)

    def __call__(
        self,
        encoder_input_tokens: Ids,
        decoder_input_tokens: Ids,
        *,
        encoder_segment_ids: Ids | None = None,
        decoder_segment_ids: Ids | None = None,
        decoder_source_ids: Ids | None = None,
        dropout: Dropout = NO_DROPOUT,
        only_token: int | None = None,
        extra_kernel: Float[Array, "embed extra"] | None = None,
    ) -> Float[Array, "batch target vocab"]:
        """Logits, or with `only_token` just that one's. Those of `extra_kernel`'s columns follow.

        Without ids a row holds one example; without source ids, target n reads input n.
        """
        if encoder_segment_ids is None:
            encoder_segment_ids = (encoder_input_tokens > 0).astype(jnp.int32)
        if decoder_segment_ids is None:
            decoder_segment_ids = jnp.ones_like(decoder_input_tokens)
        if decoder_source_ids is None:
            decoder_source_ids = decoder_segment_ids
        encoded = self.encoder(
            self.token_embedder(encoder_input_tokens), encoder_segment_ids, dropout.fold(0)
        )
        cross = _bias(Reach(decoder_source_ids, encoder_segment_ids), self.computation)
        embedded = self.token_embedder(decoder_input_tokens)
        hidden = self.decoder(embedded, decoder_segment_ids, encoded, cross, dropout.fold(1))
        tokens = slice(None) if only_token is None else slice(only_token, only_token + 1)
        return self._logits(hidden, tokens, extra_kernel)

    def remember(self, tokens: Ids, segment_ids: Ids | None = None) -> Memory:
        """Encodes inputs for `step`. Rows that pack several must first be cut into pages.

        Without segment ids a row holds one input, padded with 0.
        """
        segment_ids = (tokens > 0).astype(jnp.int32) if segment_ids is None else segment_ids
        present = segment_ids > 0
        encoded = self.encoder(self.token_embedder(tokens), segment_ids, NO_DROPOUT)
        attentions = (layer.encoder_decoder_attention for layer in self.decoder.layers)
        return Memory(tuple(attention.keys_and_values(encoded) for attention in attentions), present)

    def step(
        self, tokens: Int[Array, "batch n"], positions: Int[Array, " batch"], cache: Cache, memory: Memory
    ) -> tuple[Float[Array, "batch n vocab"], Cache]:
        """The next token's logits for n hypotheses an input, which have `positions` tokens so far."""
        hidden, cache = self.decoder.step(self.token_embedder(tokens), positions, cache, memory)
        return self._logits(hidden), cache

    @nn.nowrap
    def empty_cache(self, rows: int, length: int) -> Cache:
        """A cache for `rows` hypotheses in all, each of at most `length` tokens."""
        return Cache(self._zeros(rows, length), jnp.zeros((), jnp.int32))

    @nn.nowrap
    def empty_memory(self, pages: int, length: int) -> Memory:
        layers = tuple((keys.mT, values) for keys, values in self._zeros(pages, length))
        return Memory(layers, jnp.zeros((pages, length), bool), jnp.full(pages, -1, jnp.int32))

    @nn.nowrap
    def _zeros(self, rows: int, length: int) -> tuple[KeysAndValues, ...]:
        shape = (rows, self.architecture.num_heads, length, self.architecture.head_dim)
        zeros = functools.partial(jnp.zeros, shape, self.computation.dtype)
        return tuple((zeros(), zeros()) for _ in range(self.architecture.num_decoder_layers))

    def _logits(self, x: Hidden, tokens: slice = slice(None), extra_kernel: Array | None = None) -> Array:
        if self.architecture.scale_decoder_output:
            x = x * self.architecture.emb_dim**-0.5
        tied = self.architecture.logits_via_embedding
        logits = self.token_embedder.attend(x, tokens) if tied else self.decoder.logits_dense(x, tokens)
        if extra_kernel is None:
            return logits
        return jnp.concatenate([logits, project(x, extra_kernel, self.computation.for_logits)], axis=-1)


def _variables(architecture: Architecture, key: Array) -> Any:
    tokens = jnp.ones((1, 1), jnp.int32)
    return T5(architecture).init(key, tokens, tokens)


def random_params(architecture: Architecture, seed: int) -> Params:
    """Untrained parameters, drawn as T5X draws them."""
    return jax.jit(lambda key: _variables(architecture, key)["params"])(jax.random.key(seed))


def abstract_params(architecture: Architecture) -> Params:
    """The parameter tree with a `ShapeDtypeStruct` for each leaf."""
    shapes = architecture.parameter_shapes()
    flat = {path: jax.ShapeDtypeStruct(shape, jnp.float32) for path, shape in shapes.items()}
    return traverse_util.unflatten_dict(flat, sep="/")


def logical_axes(architecture: Architecture) -> Params:
    """The parameter tree with a `PartitionSpec` of logical axis names for each leaf."""
    variables = jax.eval_shape(functools.partial(_variables, architecture), jax.random.key(0))
    return dict(nn.partitioning.get_axis_names(variables["params_axes"]))
