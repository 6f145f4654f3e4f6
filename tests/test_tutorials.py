"""The three tutorials run as printed, outside the checkout. Their models have tiny stand-ins."""

import dataclasses
import json
import os
import re
import shlex
import subprocess
import sys
import tomllib

import pytest

from support import ONE_LAYER, ROOT


def words_of(line):
    return shlex.split(line, comments=True)


def script_of(name):
    text = (ROOT / "docs" / "tutorials" / f"{name}.md").read_text(encoding="utf-8")
    return "".join(re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL))


@pytest.fixture
def follow(cli, tmp_path, monkeypatch, vocabulary_file):
    """Runs a tutorial's commands. A gin file in the working folder wins over the one that ships."""
    tiny = f"""
include 'gin/models/tiny.gin'
ARCHITECTURE = {dataclasses.asdict(ONE_LAYER)}
TATAGEN_VOCAB = '{vocabulary_file}'
TASK_FEATURE_LENGTHS = {{'inputs': 64, 'targets': 64}}
MAX_NEW_TOKENS = 8
EVAL_PERIOD = 1000
"""

    def run(name):
        monkeypatch.chdir(tmp_path)
        printed = ""
        for program, *arguments in map(words_of, script_of(name).replace("\\\n", "").splitlines()):
            if program == "cd":
                monkeypatch.chdir(folder := tmp_path / arguments[0])
                (folder / "gin" / "models").mkdir(parents=True)
                (folder / "gin" / "models" / "flan_t5_small.gin").write_text(tiny, encoding="utf-8")
            else:
                status, out, err = cli(*arguments)
                printed += out + err
                assert (program, status) == ("tatagen", 0), err
        return folder, printed

    return run


def test_own_data(follow):
    folder, printed = follow("own_data")
    assert "16 train, 2 dev, 2 test" in printed and '"id": "miete-2023"' in printed
    assert re.search(r"train, de: 16 examples.*chrf [\d.]+, supported", printed, re.DOTALL)
    report = (folder / "report" / "report.md").read_text(encoding="utf-8")
    assert "German" in report and re.search(r"\| model +\|.*\n\| grammar +\|", report)


def test_the_papers_experiment(follow, monkeypatch):
    def scripted(prompts, label, **_):
        """A model with random weights would ask nothing, and so leave every blueprint empty."""
        if label == "Answers":
            return {one: re.findall(r"\d[\d.]*\d|$", one)[:1] for one in prompts}
        return {one: ["What?"] for one in prompts}

    monkeypatch.setattr("tatagen.workflows.blueprints.Prompter", lambda load, cache: scripted)
    monkeypatch.setattr("tatagen.experiment.models.check_models", lambda names: None)
    folder, _ = follow("paper")
    assert json.loads((folder / "runs/blueprints/run.json").read_bytes())["macros"][
        "MIXTURE_OR_TASK_NAME"
    ] == ("tata_english_blueprint_en")
    assert re.search(
        r"\| vanilla +\|.*\n\| blueprints +\|", (folder / "report/report.md").read_text(encoding="utf-8")
    )


def test_the_light_install_asks_for_the_same_versions():
    light, whole = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"] for folder in (ROOT / "light", ROOT)
    )
    assert set(light["dependencies"]) < set(whole["dependencies"])
    assert light["requires-python"] == whole["requires-python"]


def test_a_spreadsheet_with_the_light_install(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "venv/bin/python", "install", "--quiet"]
    subprocess.run(
        [*pip, "--no-compile", "--constraint", ROOT / "constraints.txt", ROOT / "light"], check=True
    )
    assert not [
        path for name in ("jax", "tensorflow") for path in tmp_path.glob(f"venv/lib/*/site-packages/{name}")
    ]

    def run(script):
        environment = {**os.environ, "PATH": f"{tmp_path}/venv/bin:{os.environ['PATH']}", "PYTHONPATH": ""}
        return subprocess.run(
            ["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    done = run(
        script_of("spreadsheet")
        + "tatagen describe sample/test.json --format jsonl --out a.jsonl\n"
        + "tatagen score a.jsonl --tables sample/test.json --metrics fast --intervals\n"
        + "tatagen compare a.jsonl a.jsonl --tables sample/test.json\n"
    )
    assert done.returncode == 0, done.stderr
    assert (
        "2 contradicted, 1 unverified, 3 supported" in done.stdout
        and (tmp_path / "tutorial-1" / "wells.html").is_file()
    )
    refused = run("tatagen train --data tutorial-1/sample --gin.MODEL_DIR=run")
    assert refused.returncode == 1 and "light install" in refused.stderr and "Traceback" not in refused.stderr
