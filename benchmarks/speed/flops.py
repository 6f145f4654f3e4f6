"""Useful floating-point operations: the matrix products on real tokens, each within its own example.

Work that a contender saves is not counted for it: a table that is encoded once counts once, and an output
layer counts for the rows that are used.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from protocol import Table


def forward_flops(architecture: Mapping[str, Any], tables: Iterable[Table], output_rows: int = 0) -> float:
    width, joined = architecture["emb_dim"], architecture["num_heads"] * architecture["head_dim"]
    mlp = (2 if architecture["mlp_activation"] == "relu" else 3) * width * architecture["mlp_dim"]
    encoders, decoders = architecture["num_encoder_layers"], architecture["num_decoder_layers"]
    total = 0
    for inputs, targets in tables:
        source = len(inputs)
        total += source * encoders * (4 * width * joined + mlp + 2 * source * joined)
        total += source * decoders * 2 * width * joined
        for length in map(len, targets):
            total += length * decoders * (6 * width * joined + mlp + (length + 1 + 2 * source) * joined)
            total += length * width * (output_rows or architecture["vocab_size"])
    return 2.0 * total


def training_flops(architecture: Mapping[str, Any], tables: Iterable[Table], output_rows: int = 0) -> float:
    return 3 * forward_flops(architecture, tables, output_rows)
