"""What a TPU's workers are given: one folder, with the user's files and the commands that start T5X."""

import dataclasses
import hashlib
import os
import re
import shlex
import shutil
import stat
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tatagen.errors import InputError, require
from tatagen.files import PathLike, is_remote
from tatagen.tables import read_text
from tatagen.workflows.gin_macros import config_root, parse_override
from tatagen.workflows.tpu_worker import COMMANDS_FILE, CONTROL_FILE, CONTROL_SCRIPT, DIGEST_FILE, GIN_FOLDER

_SETUP_FILE = "tatagen-setup.sh"
_INCLUDE = re.compile(r"""^include\s+['"](.+?)['"]""", re.MULTILINE)
_GIN_ONLY = ("@", "[", "(", "{")


@dataclasses.dataclass(frozen=True, kw_only=True)
class TpuJob:
    """A T5X training run, and what its workers need for it."""

    gin_files: Sequence[PathLike]
    gin_bindings: Sequence[str]
    """Each `NAME=value`. One must set `MODEL_DIR` to a `gs://` folder."""
    gin_search_paths: Sequence[PathLike] = ()
    setup: PathLike | None = None
    """A Bash script that each worker runs first, in the job's folder."""
    image: str | None = None
    """A container image in which `doctor` and T5X run."""
    python: str = "python3"
    """The workers' Python. A relative path starts at the job's folder."""
    environment: Mapping[str, str] = dataclasses.field(default_factory=dict)
    copies: Sequence[PathLike] = ()
    """Files and folders to put in the job's folder."""

    def __post_init__(self) -> None:
        if not self.gin_files:
            raise InputError("No gin file is named. Begin with --gin_file=t5x_configs/finetune.gin.")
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
        return str(dict(map(parse_override, self.gin_bindings)).get("MODEL_DIR", "")).rstrip("/")

    @property
    def name(self) -> str:
        """Of the workers' folder, the container and the TPU's label. One `MODEL_DIR` has one name."""
        return f"tatagen-{hashlib.sha256(self.model_dir.encode()).hexdigest()[:16]}"

    @property
    def phases(self) -> tuple[str, ...]:
        """All workers finish one before any begins the next, because a pod's chips only start together."""
        return ("setup", "doctor", "train") if self.setup or self.image else ("doctor", "train")

    def stage(self, parent: Path) -> Path:
        """Makes the workers' folder, with a digest of all that is in it."""
        folder = parent / self.name
        (folder / GIN_FOLDER).mkdir(parents=True)
        for path in self.copies:
            source = Path(path).expanduser().resolve()
            if not source.exists():
                raise InputError(f"--copy {path}: no such file or folder. Check the path.")
            if (folder / source.name).exists():
                raise InputError(f"--copy {path}: another copy is also called {source.name}. Rename one.")
            (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / source.name)
        for copied in folder.rglob("*"):  # scp cannot replace a read-only file when the job resumes.
            copied.chmod(copied.stat().st_mode | stat.S_IWUSR)
        if self.setup:
            (folder / _SETUP_FILE).write_text(read_text(self.setup), encoding="utf-8")
        gin_files = [self._stage_gin_file(index, file, folder) for index, file in enumerate(self.gin_files)]
        (folder / COMMANDS_FILE).write_text("\n".join([*self._commands(gin_files), ""]), encoding="utf-8")
        (folder / CONTROL_FILE).write_text(CONTROL_SCRIPT, encoding="utf-8")
        (folder / DIGEST_FILE).write_text(_digest(folder), encoding="utf-8")
        return folder

    def _commands(self, gin_files: Sequence[str]) -> Iterator[str]:
        """A Bash script that takes a phase. Every value of the user's is quoted here, and only here."""
        python = shlex.quote(self.python)
        train = [
            # Despite its name this starts JAX's distributed service on TPUs too, to read Orbax checkpoints.
            "--multiprocess_gpu",
            *(f"--gin_file={name}" for name in gin_files),
            *(f"--gin_bindings={_as_gin(binding)}" for binding in self.gin_bindings),
        ]
        yield "set -e"
        yield 'export PYTHONUNBUFFERED=1 PYTHONPATH="$PWD${PYTHONPATH:+:$PYTHONPATH}"'
        yield from (f"export {name}={shlex.quote(value)}" for name, value in self.environment.items())
        yield 'case "$1" in'
        yield "setup)"
        if self.setup:
            yield f"  bash -e {_SETUP_FILE}"
        if self.image:
            image = shlex.quote(self.image)
            yield f"  sudo docker image inspect {image} >/dev/null 2>&1 || sudo docker pull {image}"
        yield "  ;;"
        if self.image:
            yield "doctor | train)"
            yield f"  sudo docker run --rm --privileged --net=host --name={self.name} \\"
            yield '    --volume="$PWD:/job" --workdir=/job --entrypoint=bash \\'
            yield f'    {image} {COMMANDS_FILE} "$1-here"'
            yield "  ;;"
            yield f"stop) sudo docker kill {self.name} ;;"
        suffix = "-here" if self.image else ""
        yield f"doctor{suffix}) {python} -m tatagen doctor --require=t5x --require=tpu ;;"
        yield f"train{suffix})"
        yield f'  configs="$({python} -m tatagen doctor --config-path)"'
        yield f'  {python} -m t5x.train --gin_search_paths="{GIN_FOLDER},.,$configs" \\'
        yield " \\\n".join(f"    {shlex.quote(argument)}" for argument in train)
        yield "  ;;"
        yield "esac"

    def _stage_gin_file(self, index: int, file: PathLike, folder: Path) -> str:
        """Copies a local file with what it includes, and gives the name by which the workers find it."""
        name, local = os.fspath(file), self._find_local(file)
        if local is None:
            # Workers have their own packaged files, and T5X's.
            if not (is_remote(name) or name.startswith("t5x/") or (config_root() / name).is_file()):
                raise InputError(f"There is no gin file {name}. Check the path, or --gin_search_paths.")
            return name
        name = name if _stays_inside(name) else f"{index}/{local.name}"
        self._copy_gin_file(local, name, folder / GIN_FOLDER)
        return name

    def _copy_gin_file(self, source: Path, name: str, folder: Path) -> None:
        if (folder / name).exists():
            return
        text = read_text(source)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
        for included in _INCLUDE.findall(text):
            if local := self._find_local(included):
                if not _stays_inside(included):
                    raise InputError(
                        f"{source} includes {included}, which the workers would not find. Name it by a path "
                        "inside the working folder or one of --gin_search_paths."
                    )
                self._copy_gin_file(local, included, folder)

    def _find_local(self, file: PathLike) -> Path | None:
        places = (Path(root, Path(file).expanduser()) for root in (".", *self.gin_search_paths))
        return next((path for path in places if path.is_file()), None)


def _stays_inside(name: str) -> bool:
    return not name.startswith(("/", "~")) and ".." not in Path(name).parts


def _as_gin(binding: str) -> str:
    """T5X, unlike `tatagen train`, needs quotes around a path."""
    name, value = parse_override(binding)
    written = binding.partition("=")[2].strip()
    return f"{name}={value!r}" if value == written and not written.startswith(_GIN_ONLY) else binding


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").digest()
            digest.update(os.fsencode(path.relative_to(folder)) + content)
    return digest.hexdigest()[:16]
