"""Runs one thing at a time, each in a process of its own with the same cores and the same allocator."""

import dataclasses
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

_ENVIRONMENT = {
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    "OMP_NUM_THREADS": str(len(os.sched_getaffinity(0))),
    "JAX_PLATFORMS": "cpu",
    "NO_GCE_CHECK": "true",
    "TPU_SKIP_MDS_QUERY": "1",
}


@dataclasses.dataclass(frozen=True)
class Finished:
    stdout: str
    seconds: float
    peak_gb: float

    @property
    def cost(self) -> dict[str, float]:
        return {"seconds": self.seconds, "peak_gb": self.peak_gb}


def run(
    *command: str | Path, environment: Mapping[str, str] | None = None, folder: Path | None = None
) -> Finished:
    print("Running", *command[1:], file=sys.stderr, flush=True)
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            command,
            stdout=out,
            stderr=errors,
            cwd=folder,
            env={**os.environ, **_ENVIRONMENT, **(environment or {})},
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        out.seek(0), errors.seek(0)
        if status:
            sys.exit(f"{errors.read()[-3000:]}\nThat failed. What had finished is saved.")
        return Finished(out.read(), seconds, usage.ru_maxrss * 1024 / 1e9)


def tatagen(*arguments: str | Path, cache: Path, code: Path | None = None, **macros: object) -> Finished:
    """A command as a user gives it. A new `cache` makes it a cold start. `code` holds another tatagen."""
    flags = [f"--gin.{name}={value}" for name, value in macros.items()]
    environment = {"TATAGEN_CACHE": str(cache)} | ({"PYTHONPATH": str(code)} if code else {})
    # Away from the checkout, whose gin files would win over those of that other code.
    return run(sys.executable, "-m", "tatagen", *arguments, *flags, environment=environment, folder=code)
