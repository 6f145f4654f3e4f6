"""The package as it is installed, used away from the checkout."""

import os
import subprocess
import sys

from support import ROOT, install_wheel


def test_an_installed_wheel_adds_one_name_and_runs_the_demo(tmp_path, tiny_folder):
    site = install_wheel(tmp_path)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"tatagen", "bin"}
    for config in (*(ROOT / "gin").rglob("*.gin"), *(ROOT / "t5x_configs").rglob("*.gin")):
        assert (site / "tatagen" / config.relative_to(ROOT)).is_file()

    command = [sys.executable, "-m", "tatagen", "demo", "--model", tiny_folder]
    environment = {**os.environ, "PYTHONPATH": str(site)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert f"from {site / 'tatagen' / 'sample'}" in done.stderr
    assert "model-written" in done.stderr
    assert done.stdout.count("Model:") == done.stdout.count("Reference:") == 6
    assert [line.split()[:2] for line in done.stdout.splitlines() if line.startswith("overall")] == [
        ["overall", "18"]
    ]
    assert (tmp_path / "runs" / "demo-sample" / "test" / "scores.json").is_file()
