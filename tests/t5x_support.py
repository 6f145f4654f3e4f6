"""Runs T5X's own scripts, each in a process forked from one that has already imported T5X."""

import multiprocessing
import os
import runpy
import sys
import tempfile
from pathlib import Path

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["t5x", "seqio", "fiddle", "tatagen.workflows.training"])
RUN_FILES = {"train": "finetune", "eval": "eval", "infer": "infer"}


def in_new_process(function, *arguments, devices=1, succeeds=True, environment=None):
    """Returns all that the process printed."""
    with tempfile.NamedTemporaryFile() as log:
        process = _PROCESSES.Process(
            target=_main, args=({**os.environ, **(environment or {})}, log.name, devices, function, arguments)
        )
        process.start()
        process.join()
        printed = Path(log.name).read_text(errors="replace")
    assert (process.exitcode == 0) == succeeds, printed.partition("Extension modules")[0][-4000:]
    return printed


def t5x(script, files, macros, *, run_file=None, **options):
    """`python -m t5x.<script>`."""
    files = [f"t5x_configs/{run_file or RUN_FILES[script]}.gin", "t5x_configs/hardware/cpu.gin", *files]
    flags = [f"--gin_file={file}" for file in files]
    flags += [f"--gin.{name}={str(x) if isinstance(x, Path) else x!r}" for name, x in macros.items()]
    return in_new_process(_script, f"t5x.{script}", flags, **options)


def _script(module, flags):
    sys.argv[1:] = flags
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def _main(environment, log, devices, function, arguments):
    import jax

    os.environ.update(environment)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    jax.config.update("jax_num_cpu_devices", devices)
    jax.config.update("jax_compilation_cache_dir", f"{environment['TATAGEN_CACHE']}/compiled")
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    try:
        function(*arguments)
    finally:  # T5X's scripts end by raising SystemExit.
        jax.distributed.shutdown()  # A forked process skips the exit handler that waits for the other hosts.


def call(file, name, *arguments):
    """Calls a function of a test file, which a new process cannot import by name."""
    runpy.run_path(file)[name](*arguments)
