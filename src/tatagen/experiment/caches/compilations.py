"""Keeps what JAX compiles between runs.

JAX makes the keys and the entries, but its own store is not used. That one writes in place and never replaces
an entry, so a kill or a full disk leaves one that warns and misses for ever. With a size limit it also needs
to write in order to read.
"""

import functools
import math
import os
import platform
from pathlib import Path
from typing import Any

from tatagen.experiment.caches.after_import import after_import
from tatagen.experiment.caches.store import CacheStore, store_folder

FOLDER_NAME = "executables"
_MAX_BYTES = 2**30
_CPU_INFO = Path("/proc/cpuinfo")
_CPU_FIELDS = {
    *("vendor_id", "cpu family", "model", "flags"),  # x86
    *("CPU implementer", "CPU architecture", "CPU part", "Features"),  # Arm
}


def cache_compilations() -> None:
    """Keeps compiled programs in the cache folder from now on, as the commands do. JAX is not imported.

    It does nothing if JAX has been given a cache folder of its own, or if its cache is switched off.
    """
    if folder := store_folder(FOLDER_NAME):
        after_import("jax", functools.partial(_install, folder))


def _install(folder: Path) -> None:
    import jax
    from jax._src import compilation_cache

    settings = jax.config.values
    if settings["jax_compilation_cache_dir"] is not None or not settings["jax_enable_compilation_cache"]:
        return
    # JAX has no public way to name a store. A release without this function compiles afresh.
    theirs = getattr(compilation_cache, "get_file_cache", None)
    if theirs is None:
        return

    def get_file_cache(path: str) -> Any:
        if path != str(folder):
            return theirs(path)
        limit = jax.config.values["jax_compilation_cache_max_size"]
        if limit < 0:
            limit = math.inf if "JAX_COMPILATION_CACHE_MAX_SIZE" in os.environ else _MAX_BYTES
        return _Executables(folder, limit), path

    compilation_cache.get_file_cache = get_file_cache
    jax.config.update("jax_compilation_cache_dir", str(folder))
    for name, default, ours in (
        # A run compiles many small programs, whose times add up.
        ("jax_persistent_cache_min_compile_time_secs", 1.0, 0.0),
        # XLA would write these itself, with no bound, and the folder's path would become part of each key.
        ("jax_persistent_cache_enable_xla_caches", "xla_gpu_per_fusion_autotune_cache_dir", "none"),
    ):
        if settings.get(name) == default and name.upper() not in os.environ:
            jax.config.update(name, ours)


class _Executables(CacheStore):
    """XLA runs code that was compiled for another processor, with only a line in its log, until it faults."""

    def __init__(self, folder: Path, max_bytes: float) -> None:
        super().__init__(folder, max_bytes)
        self._processor = describe_processor()

    def get(self, key: str) -> bytes | None:
        return super().get(f"{key}\n{self._processor}")

    def put(self, key: str, value: bytes) -> None:
        super().put(f"{key}\n{self._processor}", value)


def describe_processor(cpu_info: Path = _CPU_INFO) -> str:
    """What XLA's code for a CPU depends on. Where the features cannot be read, the host's name stands in."""
    try:
        lines = cpu_info.read_text(errors="replace").splitlines()
    except OSError:
        lines = []
    features = sorted({line for line in lines if line.partition(":")[0].strip() in _CPU_FIELDS})
    # Loops are divided among threads when they are compiled.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = [cores, os.environ.get("PJRT_NPROC"), os.environ.get("NPROC")]
    return repr([platform.system(), platform.machine(), features or platform.node(), threads])
