"""The folder that every worker is given, and the script in it that runs each phase of a job."""

import dataclasses
import hashlib
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tatagen.cloud.control import (
    BLUEPRINTS_FOLDER,
    COMMANDS_FILE,
    CONTROL_FILE,
    CONTROL_SCRIPT,
    DIGEST_FILE,
    GIN_FOLDER,
    PACKAGE_FOLDER,
)
from tatagen.cloud.installer import ENVIRONMENT_FOLDER, INSTALL_FILE

SETUP_FILE = "tatagen-setup.sh"


@dataclasses.dataclass(frozen=True, kw_only=True)
class JobFolder:
    path: Path
    uses_t5x: bool
    arguments: Sequence[str]
    """The gin flags of the training command."""
    environment: Mapping[str, str]
    has_setup: bool
    image: str | None
    python: str | None

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def has_installer(self) -> bool:
        """Whether the folder holds the installer, which a set-up script may call too."""
        return not (self.image or self.python)

    @property
    def has_t5x(self) -> bool:
        """Whether T5X is among the copies."""
        return (self.path / "t5x" / "train.py").exists()

    def has_blueprints(self, kind: str) -> bool:
        return any(self.path.glob(f"{BLUEPRINTS_FOLDER}/*/{kind}.jsonl"))

    @property
    def phases(self) -> tuple[str, ...]:
        """The phases in order. All workers finish each together, since a pod's chips only start together."""
        needs_setup = self.has_installer or self.has_setup or self.image
        return ("setup", "doctor", "train") if needs_setup else ("doctor", "train")

    @property
    def digest(self) -> str:
        return (self.path / DIGEST_FILE).read_text(encoding="utf-8")

    def write_scripts(self) -> None:
        """Completes the folder, with a digest of the settings and files in it.

        tatagen itself is left out, so that a running job can be followed after an edit or an upgrade. So are
        the blueprints, since others may be stored meanwhile, and a run itself refuses a change to its own.
        """
        (self.path / COMMANDS_FILE).write_text("\n".join([*self._commands(), ""]), encoding="utf-8")
        digest = hashlib.sha256()
        left_out = {PACKAGE_FOLDER, INSTALL_FILE, BLUEPRINTS_FOLDER}
        for path in sorted(self.path.rglob("*")):
            name = path.relative_to(self.path)
            if path.is_file() and left_out.isdisjoint(name.parts):
                with path.open("rb") as file:
                    digest.update(os.fsencode(name) + hashlib.file_digest(file, "sha256").digest())
        (self.path / DIGEST_FILE).write_text(digest.hexdigest()[:16], encoding="utf-8")
        (self.path / CONTROL_FILE).write_text(CONTROL_SCRIPT, encoding="utf-8")

    def _commands(self) -> Iterator[str]:
        """Yields a Bash script that takes a phase. Every value of the user's is quoted here."""
        python = shlex.quote(self.python or "python3")
        yield "set -e"
        yield 'export PYTHONUNBUFFERED=1 PYTHONPATH="$PWD${PYTHONPATH:+:$PYTHONPATH}"'
        yield from (f"export {name}={shlex.quote(value)}" for name, value in self.environment.items())
        if self.has_installer:
            yield f'export PATH="$PWD/{ENVIRONMENT_FOLDER}/bin:$PATH"'
        yield 'case "$1" in'
        yield "setup)"
        yield from (f"  {line}" for line in self._setup())
        yield "  ;;"
        if self.image:
            yield "doctor | train)"
            yield f"  sudo docker run --rm --privileged --net=host --name={self.name} \\"
            yield '    --volume="$PWD:/job" --workdir=/job --entrypoint=bash \\'
            yield f'    {shlex.quote(self.image)} {COMMANDS_FILE} "$1-here"'
            yield "  ;;"
            yield f"stop) sudo docker kill {self.name} ;;"
        suffix = "-here" if self.image else ""
        needs = "--require=t5x --require=tpu" if self.uses_t5x else "--require=tpu"
        yield f"doctor{suffix}) {python} -m tatagen doctor {needs} ;;"
        yield f"train{suffix})"
        yield '  cache="${TATAGEN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tatagen}"'
        yield f"  if test -d {BLUEPRINTS_FOLDER} && [[ $cache != *://* ]]; then"
        yield f'    mkdir -p "$cache/blueprints"; cp -r {BLUEPRINTS_FOLDER}/. "$cache/blueprints"'
        yield "  fi"
        if self.uses_t5x:
            yield f'  configs="$({python} -m tatagen doctor --config-path)"'
            yield f'  {python} -m t5x.train --gin_search_paths="{GIN_FOLDER},.,$configs" \\'
            # Despite its name this starts JAX's distributed service on TPUs too, to read Orbax checkpoints.
            yield "    --multiprocess_gpu \\"
        else:
            yield f"  {python} -m tatagen train --gin_search_paths={GIN_FOLDER} \\"
        yield " \\\n".join(f"    {shlex.quote(argument)}" for argument in self.arguments)
        yield "  ;;"
        yield "esac"

    def _setup(self) -> Iterator[str]:
        if self.has_installer:
            yield f"rm -rf {ENVIRONMENT_FOLDER}"
        if self.has_setup:
            yield f"bash -e {SETUP_FILE}"
        elif self.has_installer and self.uses_t5x:
            # A new environment would hide the T5X of a worker that its user has set up.
            yield f"python3 -m tatagen doctor --require=t5x >/dev/null 2>&1 || bash {INSTALL_FILE}"
        elif self.has_installer:
            yield f"bash {INSTALL_FILE}"
        if self.image:
            image = shlex.quote(self.image)
            yield f"sudo docker image inspect {image} >/dev/null 2>&1 || sudo docker pull {image}"
