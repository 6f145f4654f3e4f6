"""Points JAX's own compilation cache at tatagen's cache folder."""

import hashlib
import os
import platform
import sys
from pathlib import Path

from tatagen.experiment.caches.folders import private_folder, prune

FOLDER_NAME = "executables"
_MAX_BYTES = 2**30
_CPU_INFO = Path("/proc/cpuinfo")
_CPU_FIELDS = {
    *("vendor_id", "cpu family", "model", "flags"),  # x86
    *("CPU implementer", "CPU architecture", "CPU part", "Features"),  # Arm
}
_is_wanted = False


def cache_compilations() -> None:
    """Keeps compiled programs in the cache folder from now on, as the commands do. JAX is not imported.

    It does nothing if JAX has been given a cache folder of its own, or if its cache is switched off.
    """
    global _is_wanted
    _is_wanted = True
    if "jax" in sys.modules:
        start_if_wanted()


def start_if_wanted() -> None:
    """Sets the cache up if `cache_compilations` has asked for it. Call this before a model is compiled."""
    import jax

    settings = jax.config.values
    is_free = settings["jax_enable_compilation_cache"] and settings["jax_compilation_cache_dir"] is None
    if not (_is_wanted and is_free and (home := private_folder(FOLDER_NAME))):
        return
    # JAX's own limit looks at every entry whenever it adds one, so it applies only where a user sets it.
    # It then needs a folder in which every entry was made under it.
    has_limit = settings["jax_compilation_cache_max_size"] >= 0
    if not has_limit:
        prune(home, _MAX_BYTES)
    # XLA runs code that was compiled for another processor, with only a line in its log, until it faults.
    name = hashlib.sha256(f"{describe_processor()} {has_limit}".encode()).hexdigest()[:16]
    jax.config.update("jax_compilation_cache_dir", str(home / name))
    for setting, default, ours in (
        # A run compiles many small programs, whose times add up.
        ("jax_persistent_cache_min_compile_time_secs", 1.0, 0.0),
        # XLA would write these itself, with no bound, and the folder's path would become part of each key.
        ("jax_persistent_cache_enable_xla_caches", "xla_gpu_per_fusion_autotune_cache_dir", "none"),
    ):
        if settings[setting] == default and setting.upper() not in os.environ:
            jax.config.update(setting, ours)


def describe_processor(cpu_info: Path = _CPU_INFO) -> str:
    """What XLA's code for a CPU depends on. Where the features cannot be read, the host's name stands in."""
    lines = cpu_info.read_text(errors="replace").splitlines() if os.access(cpu_info, os.R_OK) else []
    features = sorted({line for line in lines if line.partition(":")[0].strip() in _CPU_FIELDS})
    # Loops are divided among threads when they are compiled.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = [cores, os.environ.get("PJRT_NPROC"), os.environ.get("NPROC")]
    return repr([platform.system(), platform.machine(), features or platform.node(), threads])
