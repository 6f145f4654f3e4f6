"""Reads Flax's msgpack files as a stream. Flax's own reader holds the file and its arrays at once."""

from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (gives NumPy the bfloat16 type)
import msgpack
import numpy as np

_ARRAY_CODES = (1, 3)
"""Flax's extension types for an array and for a NumPy scalar, which are packed alike."""
_SPLIT_MARK = "__msgpack_chunked_array__"


def read_flax_file(path: Path) -> Any:
    """The stored tree, with NumPy arrays as leaves. A damaged file raises one of msgpack's errors."""
    with path.open("rb") as file:
        # A buffer size of 0 is msgpack's largest, which is more than Flax puts in one piece.
        return msgpack.Unpacker(file, ext_hook=_array, object_hook=_joined, max_buffer_size=0).unpack()


def _array(code: int, packed: bytes) -> np.ndarray:
    if code not in _ARRAY_CODES:
        raise ValueError(f"msgpack extension {code} is not an array")
    shape, dtype, content = msgpack.unpackb(packed)
    return np.frombuffer(content, dtype).reshape(shape)


def _joined(node: dict[str, Any]) -> Any:
    """Joins the pieces of an array of more than 1 GiB, which Flax splits and stores by index."""
    if _SPLIT_MARK not in node:
        return node
    return np.concatenate(list(node["chunks"].values())).reshape(list(node["shape"].values()))
