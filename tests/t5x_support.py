"""Runs T5X's own scripts, each in a process forked from one that has already imported T5X."""

import concurrent.futures
import multiprocessing
import os
import runpy
import sys
import tempfile
from pathlib import Path

from tatagen import workflows
from tatagen.blueprints import Blueprint, BlueprintFile, Entry, Pair
from tatagen.tables import read_folder

from stata_support import write_annotated_sample

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["t5x", "seqio", "fiddle", "tatagen.workflows.training"])
_SECONDS_BEFORE_A_HANG = 600
RUN_FILES = {"train": "finetune", "eval": "eval", "infer": "infer"}


def write_data_with_blueprints(folder):
    """The annotated sample, with one made-up blueprint stored for every reference."""
    write_annotated_sample(folder)
    plan = Blueprint((Pair(answer="12", question="How many?"),))
    for split in ("train", "validation"):
        rows = read_folder(folder)[split]
        entries = [
            Entry(id=r.id, table=r.table, reference=x, blueprint=plan) for r in rows for x in r.references
        ]
        for kind in ("english", "translated"):
            (path := folder.parent / "plans.jsonl").write_text(
                BlueprintFile(kind=kind, entries=tuple(entries)).to_text()
            )
            workflows.import_blueprints(path, data=folder)
    return folder


def in_new_process(function, *arguments, devices=1, succeeds=True, environment=None):
    """Returns all that the process printed."""
    with tempfile.NamedTemporaryFile() as log:
        process = _PROCESSES.Process(
            target=_main, args=({**os.environ, **(environment or {})}, log.name, devices, function, arguments)
        )
        process.start()
        process.join(timeout=_SECONDS_BEFORE_A_HANG)
        process.kill()
        printed = Path(log.name).read_text(errors="replace")
    assert (process.exitcode == 0) == succeeds, printed.partition("Extension modules")[0][-4000:]
    return printed


def t5x(script, files, macros, *, run_file=None, **options):
    """`python -m t5x.<script>`."""
    files = [f"t5x_configs/{run_file or RUN_FILES[script]}.gin", "t5x_configs/hardware/cpu.gin", *files]
    return run_script(script, files, macros, **options)


def on_hosts(count, script, files, macros, *, environment=None, **options):
    """`t5x` in this many processes, which are one job. Returns what each printed."""
    # JAX reads these as Slurm's, and derives a port on this machine from the job's number.
    job = {"SLURM_JOB_ID": str(os.getpid()), "SLURM_STEP_NODELIST": "localhost", "SLURM_NTASKS": str(count)}
    job |= {"TATAGEN_DISTRIBUTED": str(int(count > 1)), **(environment or {})}
    hosts = [{**job, "SLURM_PROCID": str(n), "SLURM_LOCALID": str(n)} for n in range(count)]
    with concurrent.futures.ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda host: t5x(script, files, macros, environment=host, **options), hosts))


def run_script(script, files, macros, *, gpu=False, **options):
    """With no files but these. A macro's name may also be that of a binding."""
    flags = [f"--gin_file={file}" for file in files]
    flags += [f"--gin.{name}={str(x) if isinstance(x, Path) else x!r}" for name, x in macros.items()]
    return in_new_process(_script, f"t5x.{script}", flags, gpu, **options)


def _show_tensorflow_a_gpu():
    """TensorFlow lists a made-up GPU. When it starts, which is when it takes their memory, it says so."""
    import tensorflow as tf
    from tensorflow.python.eager import context

    state, gpu = context.context(), tf.config.PhysicalDevice("/physical_device:GPU:0", "GPU")
    tf.config.list_physical_devices()
    state._physical_devices.append(gpu)
    state._physical_device_to_index[gpu] = len(state._physical_devices) - 1
    state._visible_device_list.append(gpu)
    state._memory_growth_map[gpu] = None
    start = state.ensure_initialized

    def say_and_start():
        if not state._initialized:
            print(f"TensorFlow starts with {len(tf.config.get_visible_devices('GPU'))} of 1 GPUs", flush=True)
        start()

    state.ensure_initialized = say_and_start


def _script(module, flags, gpu):
    if gpu:
        _show_tensorflow_a_gpu()
    sys.argv[1:] = flags
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def _main(environment, log, devices, function, arguments):
    import jax

    os.environ.update(environment)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    jax.config.update("jax_num_cpu_devices", devices)
    jax.config.update("jax_compilation_cache_dir", f"{environment['TATAGEN_CACHE']}/compiled")
    # Under JAX 0.12, a step that two CPU hosts load from that cache never finishes.
    jax.config.update("jax_enable_compilation_cache", environment.get("SLURM_NTASKS", "1") == "1")
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    try:
        function(*arguments)
    finally:  # T5X's scripts end by raising SystemExit.
        jax.distributed.shutdown()  # A forked process skips the exit handler that waits for the other hosts.


def call(file, name, *arguments):
    """Calls a function of a test file, which a new process cannot import by name."""
    runpy.run_path(file)[name](*arguments)
