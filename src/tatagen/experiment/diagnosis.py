"""What is installed and found on this machine, and what to do about each thing that is not."""

import collections
import dataclasses
import importlib.metadata
import importlib.util
import os
import platform
import re
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import tatagen
from tatagen import tables
from tatagen.errors import InputError
from tatagen.files import PathLike, cache_folder, check_writable, is_remote

if TYPE_CHECKING:
    import jax

_LIBRARIES = (
    *("jax", "jaxlib", "flax", "optax", "orbax-checkpoint", "numpy", "sentencepiece", "sacrebleu"),
    *("seqio", "tensorflow", "tensorflow-text", "tensorflow-datasets", "tensorboard", "gin-config"),
    *("safetensors", "huggingface-hub"),
)
_EXTRAS = {
    "gpu": (("jax-cuda13-plugin",), "NVIDIA GPUs"),
    "gpu-cuda12": (("jax-cuda12-plugin",), "older NVIDIA GPUs and drivers"),
    "tpu": (("libtpu",), "a TPU VM, and `tatagen tpu fit`"),
    "torch": (("torch",), "models that come only as pytorch_model.bin"),
    "neural": (("torch", "transformers"), "FactKB and BERTScore"),
    "t5x": (("fiddle", "cached-property", "grain", "clu"), "the T5X engine"),
}
# Each with one of its files, since any folder of the same name would pass for a namespace package.
_T5X_SOURCES = {
    "t5x": ("train.py", "https://github.com/google-research/t5x"),
    "airio": ("core.py", "https://github.com/google/airio"),
    "jestimator": ("amos.py", "https://github.com/google-research/jestimator"),
}
# These packages put the same files in the same place, whichever version of CUDA they are for.
_FOR_ONE_CUDA = re.compile(r"(?:nvidia-(nccl|cudnn|nvshmem|cusparselt)-cu|(jax)-cuda)(\d+)(?:-plugin)?")
_Status = Literal["ok", "absent", "problem"]


@dataclasses.dataclass(frozen=True)
class Finding:
    """One line of a diagnosis. What is `absent` is optional, and a `problem` will make a command fail."""

    subject: str
    status: _Status
    detail: str
    remedy: str = ""


def diagnose(data: PathLike | None = None, required: Collection[str] = ()) -> list[Finding]:
    """Checks the versions, devices, extras, T5X, gcloud, cache and data folder, offline.

    Args:
        data: The data folder. By default, `TATAGEN_DATA`.
        required: Which of `t5x`, `tpu`, `gpu` and `gcloud` it is a problem to be without.
    """
    # Someone who has T5X means to run it, and it does not start without the rest.
    t5x_status: _Status = "problem" if "t5x" in required or _source_folder("t5x") else "absent"
    # Only one of the two for GPUs is shown, so that no one is advised to add the other.
    hidden = "gpu" if _version("jax-cuda12-plugin") else "gpu-cuda12"
    return [
        Finding("tatagen", "ok", f"{tatagen.__version__}, on Python {platform.python_version()}"),
        *_libraries(),
        *diagnose_devices(required),
        *(_extra(name, t5x_status if name == "t5x" else "absent") for name in _EXTRAS if name != hidden),
        *(_t5x_source(name, t5x_status) for name in _T5X_SOURCES),
        _gcloud("problem" if "gcloud" in required else "absent"),
        _cache(),
        _data(data or os.environ.get("TATAGEN_DATA")),
    ]


def diagnose_devices(required: Collection[str] = ()) -> list[Finding]:
    """The part of `diagnose` that needs only JAX."""
    return [*_cuda_clash(), _devices(required)]


def local_devices() -> "list[jax.Device]":
    """This host's devices. JAX's CPU is started too, to compare with, even if JAX_PLATFORMS omits it."""
    import jax

    if (named := jax.config.values["jax_platforms"]) and "cpu" not in named.split(","):
        jax.config.update("jax_platforms", f"{named},cpu")
        if jax.default_backend() == "cpu":
            raise InputError(f"JAX_PLATFORMS is {named}, and JAX finds no such device.")
    return jax.local_devices()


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


def _cuda_clash() -> Iterator[Finding]:
    builds = collections.defaultdict(set)
    for distribution in importlib.metadata.distributions():
        name = (distribution.metadata["Name"] or "").lower().replace("_", "-")
        if match := _FOR_ONE_CUDA.fullmatch(name):
            builds[match[1] or match[2]].add(name)
    if clashing := sorted(name for names in builds.values() if len(names) > 1 for name in names):
        remedy = (
            "Removing one would damage the other. Make a new environment with the `gpu` extra, whose CUDA 13 "
            "is PyTorch's too, or with `gpu-cuda12` and 'torch<2.11'."
        )
        detail = f"packages for two versions of CUDA clash: {', '.join(clashing)}"
        yield Finding("CUDA", "problem", detail, remedy)


def _devices(required: Collection[str]) -> Finding:
    try:
        devices = local_devices()
    except (ImportError, RuntimeError, InputError) as error:
        cause = str(error).partition("\n")[0]
        return Finding(
            "devices", "problem", cause, "Install the extra for this hardware, or set JAX_PLATFORMS=cpu."
        )
    detail = f"{len(devices)} × {devices[0].device_kind}"
    for kind in ("tpu", "gpu"):
        if kind in required and devices[0].platform != kind:
            remedy = (
                f"Install the `{kind}` extra, unset JAX_PLATFORMS, and end any other process that uses it."
            )
            return Finding("devices", "problem", f"{detail}, and no {kind.upper()}", remedy)
    if devices[0].platform == "cpu" and shutil.which("nvidia-smi"):
        remedy = (
            "If this machine has a GPU, install the `gpu` extra (`gpu-cuda12` with a driver before 580), "
            "and unset JAX_PLATFORMS."
        )
        return Finding("devices", "absent", f"{detail}, though NVIDIA's tools are installed", remedy)
    return Finding("devices", "ok", detail)


def _extra(extra: str, if_missing: _Status) -> Finding:
    distributions, purpose = _EXTRAS[extra]
    versions = {name: _version(name) for name in distributions}
    if missing := [name for name, version in versions.items() if not version]:
        remedy = f"For {purpose}, run pip install '.[{extra}]' in tatagen's source folder."
        return Finding(f"{extra} extra", if_missing, f"lacks {', '.join(missing)}", remedy)
    return Finding(
        f"{extra} extra", "ok", ", ".join(f"{name} {version}" for name, version in versions.items())
    )


def _t5x_source(package: str, if_missing: _Status) -> Finding:
    remedy = f"The T5X engine needs it, from {_T5X_SOURCES[package][1]}."
    folder = _source_folder(package)
    if folder is None:
        return Finding(package, if_missing, "not installed", remedy)
    if package == "jestimator" and _is_from_an_index(package, folder):
        return Finding(package, if_missing, "PyPI's release, which does not import under this JAX", remedy)
    return Finding(package, "ok", os.fspath(folder))


def _source_folder(package: str) -> Path | None:
    """The folder where Python would find a package, without the slow import that starts TensorFlow."""
    spec = importlib.util.find_spec(package)
    folders = map(Path, (spec and spec.submodule_search_locations) or ())
    return next((folder for folder in folders if (folder / _T5X_SOURCES[package][0]).is_file()), None)


def _is_from_an_index(package: str, folder: Path) -> bool:
    """Whether a package came from an index, which leaves an installer's record but no record of origin."""
    found = importlib.metadata.distributions(name=package, path=[os.fspath(folder.parent)])
    return any(entry.read_text("INSTALLER") and not entry.read_text("direct_url.json") for entry in found)


def _gcloud(if_missing: _Status) -> Finding:
    """Looks for gcloud without running it, since it would look for a metadata server and for updates."""
    if path := shutil.which("gcloud"):
        return Finding("gcloud", "ok", path)
    remedy = "`tatagen tpu launch` needs it. Install the Google Cloud CLI, and run `gcloud auth login`."
    return Finding("gcloud", if_missing, "not on PATH", remedy)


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
        splits = tables.read_folder(folder)
    except InputError as error:
        return Finding("data", "problem", os.fspath(folder), str(error))
    sizes = (
        f"{split} has {len(rows)} tables in {', '.join(sorted({row.language for row in rows}))}"
        for split, rows in splits.items()
    )
    return Finding("data", "ok", f"{folder}: {'; '.join(sizes)}")
