"""Reads a Hugging Face model's tensors from safetensors, Flax or PyTorch files, whole or sharded."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import ml_dtypes  # noqa: F401  (gives NumPy the bfloat16 type that safetensors asks it for)
import numpy as np
import safetensors
from flax import serialization, traverse_util

from tatagen.errors import InputError
from tatagen.model.hub import ModelFiles

Tensors = Iterator[tuple[str, np.ndarray]]


def _safetensors(path: Path) -> Tensors:
    with safetensors.safe_open(path, framework="numpy") as file:
        for name in file.keys():  # noqa: SIM118
            yield name, file.get_tensor(name)


def _flax(path: Path) -> Tensors:
    for name, value in traverse_util.flatten_dict(serialization.msgpack_restore(path.read_bytes())).items():
        *module, leaf = name
        yield ".".join([*module, "weight"]), value.T if leaf == "kernel" else value


def _pytorch(path: Path) -> Tensors:
    try:
        import torch
    except ImportError as error:
        raise InputError(
            f"{path} is a PyTorch file, and PyTorch is not installed. Install tatagen with its `torch` extra."
        ) from error
    # `weights_only` refuses any pickle that would run code.
    for name, value in torch.load(path, map_location="cpu", weights_only=True).items():
        yield name, value.float().numpy()


_READERS: dict[str, Callable[[Path], Tensors]] = {
    "model.safetensors": _safetensors,
    "flax_model.msgpack": _flax,
    "pytorch_model.bin": _pytorch,
}
_INDEX = ".index.json"


def read_tensors(files: ModelFiles) -> Tensors:
    """Yields float32 tensors one by one, with PyTorch's names and layout whatever the format."""
    path = entry = files.first_of([name + suffix for name in _READERS for suffix in ("", _INDEX)])
    read = _READERS[entry.name.removesuffix(_INDEX)]
    try:
        shards = [entry.name]
        if entry.name.endswith(_INDEX):
            shards = sorted(set(json.loads(entry.read_bytes())["weight_map"].values()))
        for shard in shards:
            path = files.first_of([shard])
            for name, value in read(path):
                yield name, value.astype(np.float32, copy=False)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each format's library has errors of its own for a damaged file.
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        raise InputError(f"{path} cannot be read ({cause}). Download or export the model again.") from error
