"""What is installed and found on this machine, and what to do about each thing that is not."""

import dataclasses
import importlib.metadata
import os
import platform
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import tatagen
from tatagen.errors import InputError
from tatagen.files import PathLike, cache_folder, check_writable, is_remote
from tatagen.tables import read_folder

_LIBRARIES = (
    *("jax", "jaxlib", "flax", "optax", "orbax-checkpoint", "numpy", "sentencepiece", "sacrebleu"),
    *("seqio", "tensorflow", "tensorflow-text", "tensorflow-datasets", "tensorboard", "gin-config"),
    *("safetensors", "huggingface-hub"),
)
_EXTRAS = {
    "gpu": ("jax-cuda12-plugin", "NVIDIA GPUs"),
    "tpu": ("libtpu", "a TPU VM"),
    "torch": ("torch", "models that come only as pytorch_model.bin"),
}


@dataclasses.dataclass(frozen=True)
class Finding:
    """`absent` is for something optional, and `problem` for something that will make a command fail."""

    subject: str
    status: Literal["ok", "absent", "problem"]
    detail: str
    remedy: str = ""


def diagnose(data: PathLike | None = None) -> list[Finding]:
    """Checks the versions, devices, extras, cache and data folder (by default `TATAGEN_DATA`), offline."""
    return [
        Finding("tatagen", "ok", f"{tatagen.__version__}, on Python {platform.python_version()}"),
        *_libraries(),
        _devices(),
        *_extras(),
        _cache(),
        _data(data or os.environ.get("TATAGEN_DATA")),
    ]


def library_versions() -> dict[str, str]:
    found = {name: version for name in _LIBRARIES if (version := _version(name))}
    return {"tatagen": tatagen.__version__, "python": platform.python_version(), **found}


def _version(distribution: str) -> str | None:
    try:
        return importlib.metadata.version(distribution)
    except importlib.metadata.PackageNotFoundError:
        return None


def _libraries() -> Iterator[Finding]:
    for name in _LIBRARIES:
        if version := _version(name):
            yield Finding(name, "ok", version)
        else:
            yield Finding(name, "problem", "not installed", f"pip install {name}")
    if _version("tensorflow") and _version("tensorflow-cpu"):
        remedy = "Uninstall both, then pip install tensorflow."
        yield Finding("tensorflow-cpu", "problem", "shares its files with tensorflow", remedy)


def _devices() -> Finding:
    try:
        import jax

        devices = jax.local_devices()
    except (ImportError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        return Finding(
            "devices", "problem", cause, "Install the extra for this hardware, or set JAX_PLATFORMS=cpu."
        )
    detail = f"{len(devices)} × {devices[0].device_kind}"
    if devices[0].platform == "cpu" and shutil.which("nvidia-smi"):
        remedy = "If this machine has a GPU, install the `gpu` extra and unset JAX_PLATFORMS."
        return Finding("devices", "absent", f"{detail}, though NVIDIA's tools are installed", remedy)
    return Finding("devices", "ok", detail)


def _extras() -> Iterator[Finding]:
    for extra, (distribution, purpose) in _EXTRAS.items():
        if version := _version(distribution):
            yield Finding(f"{extra} extra", "ok", f"{distribution} {version}")
        else:
            remedy = f"For {purpose}, run pip install '.[{extra}]' in tatagen's source folder."
            yield Finding(f"{extra} extra", "absent", "not installed", remedy)


def _cache() -> Finding:
    folder = cache_folder()
    if is_remote(folder):
        return Finding("cache", "ok", f"{folder} (remote, not checked)")
    try:
        check_writable(Path(folder) / "tfds" / "probe")
    except InputError:
        return Finding(
            "cache", "problem", f"{folder} cannot be written", "Set TATAGEN_CACHE to another folder."
        )
    return Finding("cache", "ok", folder)


def _data(folder: PathLike | None) -> Finding:
    if not folder:
        remedy = "Run `tatagen data download data/tata`, and set TATAGEN_DATA to that folder."
        return Finding("data", "absent", "TATAGEN_DATA is not set", remedy)
    if is_remote(folder):
        return Finding("data", "ok", f"{folder} (remote, not checked)")
    try:
        splits = read_folder(folder)
    except InputError as error:
        return Finding("data", "problem", os.fspath(folder), str(error))
    sizes = (
        f"{split} has {len(rows)} tables in {', '.join(sorted({row.language for row in rows}))}"
        for split, rows in splits.items()
    )
    return Finding("data", "ok", f"{folder}: {'; '.join(sizes)}")
