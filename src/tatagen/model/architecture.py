"""The shape of a T5 network, and the parameter tree that follows from it."""

import dataclasses
import math
from typing import Any, Literal

Params = dict[str, Any]
"""Nested dictionaries of arrays, named as in T5X's stock `t5` network."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Architecture:
    """A network's sizes, named as in T5X's `T5Config` where it has them, with mT5's defaults."""

    vocab_size: int
    emb_dim: int
    num_heads: int
    num_encoder_layers: int
    num_decoder_layers: int
    mlp_dim: int
    head_dim: int = 64
    mlp_activation: Literal["gated-gelu", "relu"] = "gated-gelu"
    logits_via_embedding: bool = False
    # T5 1.0 scales the decoder's output down. That outlives the tie when its output layer is trained apart.
    scale_decoder_output: bool = False
    position_buckets: int = 32
    position_max_distance: int = 128
    norm_epsilon: float = 1e-6

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if field.type is int and (type(value) is not int or value < 1):
                raise ValueError(f"{field.name} must be a positive whole number, not {value!r}")
        if self.mlp_activation not in ("gated-gelu", "relu"):
            raise ValueError(f"mlp_activation must be 'gated-gelu' or 'relu', not {self.mlp_activation!r}")

    @property
    def num_parameters(self) -> int:
        return sum(math.prod(shape) for shape in self.parameter_shapes().values())

    def parameter_shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of every parameter, by its `/`-joined path."""
        width, joined = self.emb_dim, self.num_heads * self.head_dim
        mlp_inputs = ("wi",) if self.mlp_activation == "relu" else ("wi_0", "wi_1")
        stacks = {
            "encoder": (self.num_encoder_layers, {"attention": "attention"}),
            "decoder": (
                self.num_decoder_layers,
                {"self_attention": "self_attention", "encoder_decoder_attention": "cross_attention"},
            ),
        }
        shapes: dict[str, tuple[int, ...]] = {"token_embedder/embedding": (self.vocab_size, width)}
        for stack, (depth, attentions) in stacks.items():
            shapes[f"{stack}/relpos_bias/rel_embedding"] = (self.num_heads, self.position_buckets)
            for layer in (f"{stack}/layers_{index}" for index in range(depth)):
                for attention, norm in attentions.items():
                    shapes[f"{layer}/pre_{norm}_layer_norm/scale"] = (width,)
                    for projection in ("query", "key", "value"):
                        shapes[f"{layer}/{attention}/{projection}/kernel"] = (width, joined)
                    shapes[f"{layer}/{attention}/out/kernel"] = (joined, width)
                shapes[f"{layer}/pre_mlp_layer_norm/scale"] = (width,)
                for name in mlp_inputs:
                    shapes[f"{layer}/mlp/{name}/kernel"] = (width, self.mlp_dim)
                shapes[f"{layer}/mlp/wo/kernel"] = (self.mlp_dim, width)
            shapes[f"{stack}/{stack}_norm/scale"] = (width,)
        if not self.logits_via_embedding:
            shapes["decoder/logits_dense/kernel"] = (width, self.vocab_size)
        return shapes
