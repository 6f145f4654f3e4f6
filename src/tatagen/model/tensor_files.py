"""Reads a Hugging Face model's tensors from safetensors, Flax or PyTorch files, whole or sharded."""

import contextlib
import functools
import importlib
import json
import zipfile
import zlib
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
    import torch

    # `weights_only` refuses any pickle that would run code.
    for name, value in _drained(torch.load(path, map_location="cpu", weights_only=True)):
        yield name, value.float().numpy()


def _drained(tensors: dict[Any, Any]) -> Iterator[tuple[Any, Any]]:
    """Lets go of each tensor as it is yielded, so that it does not outlive its float32 copy."""
    for name in list(tensors):
        yield name, tensors.pop(name)


_SAFETENSORS, _PYTORCH, _INDEX = "model.safetensors", "pytorch_model.bin", ".index.json"
_READERS: dict[str, Callable[[Path], Tensors]] = {
    _SAFETENSORS: _safetensors,
    "flax_model.msgpack": _flax,
    _PYTORCH: _pytorch,
}


def choose_weights(files: ModelFiles) -> str | Path:
    """The name of the file or index to read, or the path of a cached conversion. Nothing is downloaded.

    Weights that need PyTorch where it is not installed are refused.
    """
    names = [name + suffix for name in _READERS for suffix in ("", _INDEX)]
    chosen = files.choose(names)
    if not chosen.startswith(_PYTORCH):
        return chosen
    # When Transformers loads such a model, it also caches safetensors from a robot's pull request.
    if original := files.on_disk(_PYTORCH):
        for converted in files.in_pull_requests(_SAFETENSORS):
            if _is_conversion(converted, original):
                return converted
    with contextlib.suppress(ImportError):
        importlib.import_module("torch")
        return chosen
    with contextlib.suppress(InputError):  # The hub may have another format than the one that is cached.
        return files.choose([name for name in names if not name.startswith(_PYTORCH)])
    raise InputError(
        f"{files.name} has its weights only in {_PYTORCH}, and PyTorch is not installed. Install tatagen "
        "with its `torch` extra (pip install '.[torch]' in its source folder), or name another model."
    )


@functools.cache
def _is_conversion(converted: Path, original: Path) -> bool:
    """Whether both hold the same values. A PyTorch file is a zip, which lists the CRC of each tensor."""
    try:
        with zipfile.ZipFile(original) as archive:
            stored = {one.CRC for one in archive.infolist() if one.filename.split("/")[-2:-1] == ["data"]}
        return stored == {zlib.crc32(value.tobytes()) for _, value in _safetensors(converted)}
    except (zipfile.BadZipFile, safetensors.SafetensorError):
        return False


def read_tensors(files: ModelFiles) -> Tensors:
    """Yields float32 tensors one by one, with PyTorch's names and layout whatever the format."""
    chosen = choose_weights(files)
    path = entry = chosen if isinstance(chosen, Path) else files.first_of([chosen])
    read = _READERS[entry.name.removesuffix(_INDEX)]
    try:
        shards = [entry]
        if entry.name.endswith(_INDEX):
            names = sorted(set(json.loads(entry.read_bytes())["weight_map"].values()))
            shards = [files.first_of([name]) for name in names]
        for path in shards:
            for name, value in read(path):
                yield name, value.astype(np.float32, copy=False)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each format's library has errors of its own for a damaged file.
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        raise InputError(f"{path} cannot be read ({cause}). Download or export the model again.") from error
