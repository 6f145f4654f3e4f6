"""Reads a Hugging Face model's tensors from safetensors, Flax or PyTorch files, whole or sharded."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (gives NumPy the bfloat16 type that safetensors asks it for)
import numpy as np
import safetensors
from flax import traverse_util

from tatagen.errors import InputError
from tatagen.model.flax_files import read_flax_file
from tatagen.model.hub import ModelFiles

Tensors = Iterator[tuple[str, np.ndarray]]


def _safetensors(path: Path) -> Tensors:
    with safetensors.safe_open(path, framework="numpy") as file:
        names = file.keys()
    for name in names:
        # The file is mapped while it is open, and every page read would count against the process.
        with safetensors.safe_open(path, framework="numpy") as file:
            yield name, file.get_tensor(name)


def _flax(path: Path) -> Tensors:
    for (*module, leaf), value in _drained(traverse_util.flatten_dict(read_flax_file(path))):
        yield ".".join([*module, "weight"]), value.T if leaf == "kernel" else value


def _pytorch(path: Path) -> Tensors:
    try:
        import torch
    except ImportError as error:
        raise InputError(
            f"{path} is a PyTorch file, and PyTorch is not installed. Install tatagen with its `torch` extra."
        ) from error
    # `weights_only` refuses any pickle that would run code.
    for name, value in _drained(torch.load(path, map_location="cpu", weights_only=True)):
        yield name, value.float().numpy()


def _drained(tensors: dict[Any, Any]) -> Iterator[tuple[Any, Any]]:
    """Lets go of each tensor as it is yielded, so that it does not outlive its float32 copy."""
    for name in list(tensors):
        yield name, tensors.pop(name)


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
