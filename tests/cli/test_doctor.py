import importlib.machinery
import importlib.metadata
import importlib.util
import sys
import tomllib
from pathlib import Path

import jax
import pytest
from packaging.requirements import Requirement

from tatagen.experiment.diagnosis import diagnose

from support import ROOT

SOURCES = {"t5x": "train.py", "airio": "core.py", "jestimator": "amos.py"}
EXTRA = ("fiddle", "cached-property", "grain", "clu")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Hides T5X, its extra and Transformers, and gives a function that puts stand-ins in their place."""
    find_spec, version, added = importlib.util.find_spec, importlib.metadata.version, set()

    def find_here(name, *rest):
        if name in SOURCES:
            return importlib.machinery.PathFinder.find_spec(name, [str(tmp_path)])
        return find_spec(name, *rest)

    def version_here(name):
        if name not in (*EXTRA, "transformers"):
            return version(name)
        if name not in added:
            raise importlib.metadata.PackageNotFoundError(name)
        return "1.0"

    def install(*names):
        added.update(names)
        for name in set(names) & set(SOURCES):
            (tmp_path / name).mkdir()
            (tmp_path / name / SOURCES[name]).touch()
            (tmp_path / name / "__init__.py").write_text("raise SystemExit('imported')")
        importlib.invalidate_caches()

    monkeypatch.setattr(importlib.util, "find_spec", find_here)
    monkeypatch.setattr(importlib.metadata, "version", version_here)
    for name in SOURCES:
        monkeypatch.delitem(sys.modules, name, raising=False)
    return install


def problems(**options):
    return {finding.subject: finding.detail for finding in diagnose(**options) if finding.status == "problem"}


def test_missing_t5x_is_a_problem_only_when_it_is_required(install, cli, tmp_path):
    (tmp_path / "t5x").mkdir()  # Such as a folder of tests, or a clone that was never installed.
    status, output, _ = cli("doctor")
    assert (status, "https://github.com/google-research/t5x" in output) == (0, True)
    assert "lacks transformers" in output
    assert set(problems(required=["t5x"])) == {*SOURCES, "t5x extra"}


def test_what_an_installed_t5x_lacks_is_named(install):
    install("t5x", "jestimator", "fiddle", "clu")
    assert problems() == {"t5x extra": "lacks cached-property, grain", "airio": "not installed"}
    install("airio", "cached-property", "grain")
    assert problems(required=["t5x"]) == {}


def test_jestimator_from_pypi_is_told_from_that_of_its_repository(install, tmp_path):
    install(*SOURCES, *EXTRA)
    record = tmp_path / "jestimator-0.3.3.dist-info"
    record.mkdir()
    (record / "INSTALLER").write_text("pip")
    assert "PyPI's release" in problems()["jestimator"]
    (record / "direct_url.json").write_text("{}")
    assert problems() == {}


def test_a_required_tpu_that_is_missing_gives_status_1(cli):
    status, output, _ = cli("doctor", "--require=tpu")
    assert (status, "cpu, and no TPU" in output) == (1, True)


def test_the_cpu_does_not_stand_in_for_the_platform_that_is_named():
    jax.devices()  # Started on the CPU alone, as when CUDA is named and no GPU is visible.
    jax.config.update("jax_platforms", "cuda")
    try:
        assert "JAX_PLATFORMS is cuda" in problems()["devices"]
    finally:
        jax.config.update("jax_platforms", "cpu")


def test_gcloud_is_optional_unless_it_is_required(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "gcloud" not in problems()
    assert problems(required=["gcloud"])["gcloud"] == "not on PATH"
    (tmp_path / "gcloud").touch(mode=0o755)
    assert "gcloud" not in problems(required=["gcloud"])


@pytest.mark.parametrize(
    ("names", "clashing"),
    [
        ("jax_cuda13_plugin nvidia-nccl-cu13 nvidia-cudnn-cu13 nvidia-cublas nvidia-cublas-cu12", None),
        ("jax_cuda12_plugin nvidia-nccl-cu12 nvidia_nccl_cu13", "nvidia-nccl-cu12, nvidia-nccl-cu13"),
        ("nvidia-cudnn-cu12 nvidia-cudnn-cu13", "nvidia-cudnn-cu12, nvidia-cudnn-cu13"),
        ("jax_cuda12_plugin jax_cuda13_plugin", "jax-cuda12-plugin, jax-cuda13-plugin"),
    ],
)
def test_packages_for_two_versions_of_cuda_are_named(names, clashing, tmp_path, monkeypatch):
    for name in names.split():
        (record := tmp_path / f"{name.replace('-', '_')}-1.0.dist-info").mkdir()
        (record / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
    found = list(importlib.metadata.distributions(path=[str(tmp_path)]))
    jax.devices()  # JAX looks for its plug-ins among the distributions when it starts.
    monkeypatch.setattr(importlib.metadata, "distributions", lambda **options: found)
    assert problems().get("CUDA") == (clashing and f"packages for two versions of CUDA clash: {clashing}")


def test_the_gpu_extra_and_every_pytorch_that_the_extras_allow_take_cuda_13():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert [Requirement(line).extras for line in extras["gpu"]] == [{"cuda13"}]
    torches = [one for lines in extras.values() for one in map(Requirement, lines) if one.name == "torch"]
    # PyTorch 2.10.0 is the last whose metadata asks for nvidia-nccl-cu12.
    assert torches and not any(one.specifier.contains("2.10.0") for one in torches)


def test_the_config_path_is_all_that_is_printed(cli):
    folder = Path(cli("doctor", "--config-path")[1].removesuffix("\n"))
    assert (folder / "gin/defaults.gin").is_file()
    assert (folder / "t5x_configs/hardware/tpu.gin").is_file()
