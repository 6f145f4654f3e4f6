"""Gives workers the tatagen that is running here: its files, its Python and its libraries' versions.

tatagen is on no package index, and a TPU VM's own Python is too old for it.
"""

import base64
import hashlib
import importlib.metadata
import re
import sys
import tomllib
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

import tatagen
from tatagen.cloud.control import PACKAGE_FOLDER

INSTALL_FILE, ENVIRONMENT_FOLDER = "tatagen-install.sh", "tatagen-env"
_UV = "uv==0.14.0"
_MAPPED_FOLDERS = ("tasks", "preprocess", "gin", "t5x_configs", "examples")


def write_installer(folder: Path, config_root: Path, extras: Sequence[str]) -> None:
    """Writes a wheel, its pins and the script that installs them into a job's folder.

    Args:
        folder: The job's folder.
        config_root: The folder that holds `gin/`, `tasks/` and the like, in a checkout or an installation.
        extras: Those of tatagen's extras that the workers need.
    """
    package = folder / PACKAGE_FOLDER
    package.mkdir()
    wheel = write_wheel(package, config_root)
    versions = installed_versions(own_requirements(config_root), extras)
    pins = "".join(f"{name}=={version}\n" for name, version in sorted(versions.items()))
    (package / "constraints.txt").write_text(pins, encoding="utf-8")
    minor = sys.version_info.minor
    # The lower bound passes over Ubuntu 22.04's python3.11, which is a release candidate.
    script = f"""\
set -e
rm -rf {ENVIRONMENT_FOLDER}
python3 -m pip install --quiet --upgrade --target {PACKAGE_FOLDER}/uv {_UV}
uv={PACKAGE_FOLDER}/uv/bin/uv
$uv venv --no-project --seed --python '>=3.{minor}.1,<3.{minor + 1}' {ENVIRONMENT_FOLDER}
$uv pip install --python {ENVIRONMENT_FOLDER}/bin/python --constraints {PACKAGE_FOLDER}/constraints.txt \\
  './{PACKAGE_FOLDER}/{wheel.name}[{",".join(extras)}]'
"""
    (folder / INSTALL_FILE).write_text(script, encoding="utf-8")


def write_wheel(folder: Path, config_root: Path) -> Path:
    """Packs the files that are being run. An installed wheel has no sources to build one from."""
    requirements, stem = own_requirements(config_root), f"tatagen-{tatagen.__version__}"
    extras = set(re.findall(r'extra == "(.+?)"', "\n".join(requirements)))
    metadata = [
        *("Metadata-Version: 2.1", "Name: tatagen", f"Version: {tatagen.__version__}"),
        *(f"Provides-Extra: {extra}" for extra in sorted(extras)),
        *(f"Requires-Dist: {requirement}" for requirement in requirements),
    ]
    records = {
        "METADATA": "\n".join([*metadata, ""]),
        "WHEEL": "Wheel-Version: 1.0\nGenerator: tatagen\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\ntatagen = tatagen.cli.program:run\n",
    }
    files = dict(_package_files(config_root))
    files |= {f"{stem}.dist-info/{name}": text.encode() for name, text in records.items()}
    listing = "".join(f'"{name}",sha256={_hash(data)},{len(data)}\n' for name, data in files.items())
    files[f"{stem}.dist-info/RECORD"] = f"{listing}{stem}.dist-info/RECORD,,\n".encode()
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)
    return path


def installed_versions(requirements: Sequence[str], extras: Sequence[str]) -> dict[str, str]:
    """Returns the version here of everything that these need, directly or not.

    One that does not meet what is asked of it is left out, or the workers could install nothing.
    """
    versions: dict[str, str] = {}
    unfit: set[str] = set()
    seen: set[tuple[str, str]] = set()
    waiting = [(requirements, extra) for extra in ("", *extras)]
    while waiting:
        needs, extra = waiting.pop()
        for needed in map(Requirement, needs):
            if not (needed.marker.evaluate({"extra": extra}) if needed.marker else not extra):
                continue
            name: str = canonicalize_name(needed.name)
            if found := next(iter(importlib.metadata.distributions(name=name)), None):
                versions[name] = Version(found.version).public  # No index has a local build, such as `+cpu`.
                if not needed.specifier.contains(found.version, prereleases=True):
                    unfit.add(name)
                new = {(name, wanted) for wanted in ("", *needed.extras)} - seen
                seen |= new
                waiting += [(found.requires or [], wanted) for _, wanted in new]
    return {name: version for name, version in versions.items() if name not in unfit}


def own_requirements(config_root: Path) -> list[str]:
    """Returns what tatagen needs. A checkout may need more now than it did when it was installed."""
    if not (project_file := config_root / "pyproject.toml").is_file():
        return importlib.metadata.requires("tatagen") or []
    project = tomllib.loads(project_file.read_text(encoding="utf-8"))["project"]
    requirements = list(project["dependencies"])
    for extra, needs in project["optional-dependencies"].items():
        for needed in map(Requirement, needs):
            needed.marker = Marker(f"({needed.marker}) and " * bool(needed.marker) + f"extra == '{extra}'")
            requirements.append(str(needed))
    return requirements


def _package_files(config_root: Path) -> Iterator[tuple[str, bytes]]:
    roots = {"tatagen": Path(tatagen.__file__).parent}
    roots |= {f"tatagen/{name}": config_root / name for name in _MAPPED_FOLDERS}
    for prefix, root in roots.items():
        for path in sorted(root.rglob("*")):
            name = path.relative_to(root)
            if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
                yield f"{prefix}/{name.as_posix()}", path.read_bytes()


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
