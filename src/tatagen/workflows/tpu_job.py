"""A training run for a TPU: which engine runs it, and what its workers are given."""

import dataclasses
import hashlib
import os
import re
import shutil
import stat
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tatagen.cloud.control import DATA_FOLDER, GIN_FOLDER
from tatagen.cloud.installer import write_installer
from tatagen.cloud.job_folder import SETUP_FILE, JobFolder
from tatagen.errors import InputError, require
from tatagen.files import PathLike, is_remote, local_path
from tatagen.tables import read_folder, read_text
from tatagen.workflows.gin_bundle import GinBundle
from tatagen.workflows.gin_macros import config_root, parse_override

_RUN_FILE, _HARDWARE_FILE = "t5x_configs/finetune.gin", "t5x_configs/hardware/tpu.gin"
_GIN_ONLY = ("@", "[", "(", "{")


@dataclasses.dataclass(frozen=True, kw_only=True)
class TpuJob:
    """A training run, and what its workers need for it.

    With none of `setup`, `image` and `python`, the workers are given this tatagen and a Python for it.
    """

    gin_files: Sequence[PathLike] = ()
    """T5X trains if any of them is T5X's, or on a pod. Otherwise the built-in engine does."""
    gin_bindings: Sequence[str]
    """Each `NAME=value`. One must set `MODEL_DIR` to a `gs://` folder."""
    gin_search_paths: Sequence[PathLike] = ()
    data: PathLike | None = None
    """The data folder: in a bucket, or on this machine, from where it is copied."""
    setup: PathLike | None = None
    """A Bash script that each worker runs first, in the job's folder."""
    image: str | None = None
    """A container image in which `doctor` and the training run."""
    python: str | None = None
    """The workers' own Python. A relative path starts at the job's folder."""
    environment: Mapping[str, str] = dataclasses.field(default_factory=dict)
    copies: Sequence[PathLike] = ()
    """Files and folders to put in the job's folder."""

    def __post_init__(self) -> None:
        require(
            re.fullmatch(r"gs://[^/]+/.+", self.model_dir),
            *("MODEL_DIR", self.model_dir),
            "a folder in a bucket, which outlives the workers: --gin.MODEL_DIR=gs://bucket/run",
        )
        for name in self.environment:
            require(
                re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII), "An --env name", name, "a shell variable's"
            )
        require(not (self.image or "").startswith("-"), "--image", self.image, "the name of an image")

    @property
    def model_dir(self) -> str:
        return str(self._overrides.get("MODEL_DIR", "")).rstrip("/")

    @property
    def name(self) -> str:
        """The name of the workers' folder, the container and the TPU's label. One `MODEL_DIR` has one."""
        return f"tatagen-{hashlib.sha256(self.model_dir.encode()).hexdigest()[:16]}"

    @property
    def _overrides(self) -> dict[str, Any]:
        return dict(map(parse_override, self.gin_bindings))

    @property
    def _has_own_workers(self) -> bool:
        return bool(self.setup or self.image or self.python)

    def stage(self, parent: Path, *, on_pod: bool = False, on_blank_workers: bool = False) -> JobFolder:
        """Makes the workers' folder, and refuses what can be seen from here to fail there.

        Args:
            parent: Where to make it.
            on_pod: Whether the TPU has several hosts.
            on_blank_workers: Whether the TPU is yet to be made, and will have nothing but its runtime.
        """
        path = parent / self.name
        (path / GIN_FOLDER).mkdir(parents=True)
        self._stage_copies(path)
        bundle = GinBundle(path / GIN_FOLDER, self.gin_search_paths)
        files = [bundle.add(index, file) for index, file in enumerate(self.gin_files)]
        has_run_file = bundle.has_t5x_files or bool(bundle.absent and self._has_own_workers)
        # Reading a file runs its imports, which only the workers may have.
        macros = None if has_run_file or bundle.imports - {"__gin__"} else self._checked_macros(on_pod)
        if not has_run_file:
            files = [*[_RUN_FILE] * on_pod, _HARDWARE_FILE, *files]

        data, bindings, environment = self.data, list(self.gin_bindings), dict(self.environment)
        if not (data or self._has_own_workers or macros is None or macros["TATAGEN_DATA"]):
            data = None if "TATAGEN_DATA" in environment else os.environ.get("TATAGEN_DATA")
        if data:
            environment["TATAGEN_DATA"] = _stage_data(data, path)
            bindings.append(f"TATAGEN_DATA={environment['TATAGEN_DATA']!r}")
        folder = JobFolder(
            path=path,
            uses_t5x=has_run_file or on_pod,
            arguments=[
                *(f"--gin_file={name}" for name in files),
                *(f"--gin_bindings={_as_gin(binding)}" for binding in bindings),
            ],
            environment=environment,
            has_setup=bool(self.setup),
            image=self.image,
            python=self.python,
        )
        if on_blank_workers and not self._has_own_workers:
            self._check_complete(folder, macros)
        if folder.has_installer:
            write_installer(path, config_root(), ["tpu", *["t5x"] * folder.uses_t5x])
        folder.write_scripts()
        return folder

    def _stage_copies(self, folder: Path) -> None:
        for path in self.copies:
            source = local_path(path).resolve()
            if not source.exists():
                raise InputError(f"--copy {path}: no such file or folder. Check the path.")
            if (folder / source.name).exists():
                raise InputError(f"--copy {path}: another copy is also called {source.name}. Rename one.")
            _copy(source, folder / source.name)
        if self.setup:
            (folder / SETUP_FILE).write_text(read_text(self.setup), encoding="utf-8")

    def _checked_macros(self, on_pod: bool) -> dict[str, Any]:
        from tatagen.workflows.experiment import load_experiment  # This imports JAX.

        overrides = {name: value for name, value in self._overrides.items() if not (on_pod and "." in name)}
        files = [config_root() / _HARDWARE_FILE, *self.gin_files]
        return load_experiment(files, overrides, self.gin_search_paths).macros

    def _check_complete(self, folder: JobFolder, macros: dict[str, Any] | None) -> None:
        """Refuses a job that needs something which neither its folder nor a bucket holds."""
        if folder.uses_t5x and not (self.copies or "PYTHONPATH" in self.environment):
            raise InputError(
                "A pod, or a job with T5X's files, needs T5X, which a new TPU does not have. Provide it with "
                "--setup, --image or --copy (see docs/launching.md), or use one host and no file of T5X's."
            )
        if macros is None:
            return
        named = folder.environment.get("TATAGEN_DATA")
        data = named if self.data else macros["TATAGEN_DATA"] or named
        if not (data or macros["MIXTURE_OR_TASK_MODULE"]):
            raise InputError("No data folder is set. Give --data, with a folder here or in a bucket.")
        if data and not _is_reachable(data, folder.path):
            raise InputError(f"TATAGEN_DATA is {data}, which the workers will not have. Give it as --data.")
        for macro in ("INITIAL_CHECKPOINT_PATH", "TATAGEN_VOCAB"):
            value = macros[macro] or folder.environment.get(macro)
            if value and local_path(value).exists() and not _is_reachable(value, folder.path):
                raise InputError(
                    f"{macro} is {value}, which the workers will not have. Add --copy {value}, and set "
                    f"{macro} to {local_path(value).resolve().name}."
                )


def _stage_data(data: PathLike, folder: Path) -> str:
    """Returns the name by which the workers find the data."""
    if is_remote(data):
        return os.fspath(data)
    read_folder(data)
    _copy(local_path(data), folder / DATA_FOLDER)
    return DATA_FOLDER


def _copy(source: Path, target: Path) -> None:
    (shutil.copytree if source.is_dir() else shutil.copy)(source, target)
    for copied in (target, *target.rglob("*")):  # scp cannot replace a read-only file when the job resumes.
        copied.chmod(copied.stat().st_mode | stat.S_IWUSR)


def _is_reachable(name: str, folder: Path) -> bool:
    path = (folder / name).resolve()
    return is_remote(name) or (path.is_relative_to(folder.resolve()) and path.exists())


def _as_gin(binding: str) -> str:
    """T5X, unlike `tatagen train`, needs quotes around a path."""
    name, value = parse_override(binding)
    written = binding.partition("=")[2].strip()
    return f"{name}={value!r}" if value == written and not written.startswith(_GIN_ONLY) else binding
