"""The wheel and the pins that carry this tatagen to the workers."""

import importlib.metadata
import os
import subprocess
import sys
import zipfile
import zlib

from packaging.requirements import Requirement

from tatagen.cloud.installer import installed_versions, own_requirements, write_wheel
from tatagen.experiment.gin_macros import config_root

from support import install_wheel

REPACK = """
import pathlib, sys, tatagen
from tatagen.cloud.installer import write_wheel
from tatagen.experiment.gin_macros import config_root
print(tatagen.__file__, write_wheel(pathlib.Path(sys.argv[1]), config_root()))
"""


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = (name for name in archive.namelist() if name.startswith("tatagen/"))
        return {name: zlib.crc32(archive.read(name)) for name in names}


def test_a_checkout_and_an_installation_both_pack_what_setuptools_does(tmp_path):
    site = install_wheel(tmp_path)
    files = (path for path in (site / "tatagen").rglob("*") if path.is_file() and path.suffix != ".pyc")
    expected = {str(path.relative_to(site)): zlib.crc32(path.read_bytes()) for path in files}
    assert contents(write_wheel(tmp_path, config_root())) == expected

    environment = {**os.environ, "PYTHONPATH": str(site)}
    printed = subprocess.check_output(
        [sys.executable, "-c", REPACK, site], cwd=site, env=environment, text=True
    )
    origin, wheel = printed.split()
    assert (origin, contents(wheel)) == (str(site / "tatagen" / "__init__.py"), expected)

    options = ["--quiet", "--no-deps", "--no-index", "--no-compile", "--target", tmp_path / "worker"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, wheel], check=True)
    (built,), (packed,) = (
        importlib.metadata.distributions(name="tatagen", path=[str(path)])
        for path in (site, tmp_path / "worker")
    )
    assert (packed.requires, list(packed.entry_points)) == (built.requires, list(built.entry_points))
    assert set(packed.metadata.get_all("Provides-Extra")) == set(built.metadata.get_all("Provides-Extra"))
    assert list(map(Requirement, own_requirements(config_root()))) == list(map(Requirement, built.requires))


def test_pins_follow_requirements_and_extras_and_leave_out_what_could_not_be_installed(tmp_path, monkeypatch):
    installed = {
        ("a", "1.5+cpu"): ['B_c; extra == "x"', 'tool; extra == "y"', 'tool; python_version < "3"'],
        ("b_c", "2"): ["a"],
        **{(name, "1"): [] for name in ("old", "chip", "tool")},
    }
    for (name, version), requirements in installed.items():
        (folder := tmp_path / f"{name}-{version}.dist-info").mkdir()
        lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {one}" for one in requirements)]
        (folder / "METADATA").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(tmp_path)
    needs = ["a[x]>=1", "old>=2", "absent", 'chip; extra == "tpu"', 'tool; extra == "dev"']
    assert installed_versions(needs, ["tpu"]) == {"a": "1.5", "b-c": "2", "chip": "1"}
