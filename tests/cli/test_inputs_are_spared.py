"""No output replaces a file that its command reads."""

import os
import py_compile
import shutil
import subprocess
import sys

import pytest

from tatagen import workflows
from tatagen.errors import InputError

from stata_support import write_annotated_sample
from support import ROOT

STORED = ROOT / "tests" / "stored"
# Each command, and a file that it reads.
CASES = [
    ("describe wells.csv", "wells.csv"),
    ("describe wells.csv --choices choices.json", "choices.json"),
    ("describe wells.csv --model run", "run/run.json"),
    ("infer run --tables data/test.json", "data/test.json"),
    ("infer run --data stored", "stored/test.json"),
    ("infer run --tables stored/test.json --gin_file outer.gin", "inner.gin"),
    ("infer run --tables stored/test.json", "run/config.gin"),
    ("infer run --tables stored/test.json", "run/checkpoints/checkpoint_150/params/manifest.ocdbt"),
    ("infer run/checkpoints/checkpoint_150 --tables stored/test.json", "run/spiece.model"),
    ("train-describe data/train.json", "data/train.json"),
    ("train-check data/all_human_annotations.csv", "data/all_human_annotations.csv"),
    ("train-check data/all_human_annotations.csv", "data/dev.json"),
    ("blueprints align --data data", "data/train.json"),
    ("blueprints build --from blueprints.jsonl --stages select", "blueprints.jsonl"),
    ("wind convert winds.txt", "winds.txt"),
]


@pytest.fixture
def here(tmp_path, monkeypatch):
    write_annotated_sample(tmp_path / "data")
    shutil.copytree(STORED / "run", tmp_path / "run")
    shutil.copytree(STORED / "data", tmp_path / "stored")
    for file in (ROOT / "examples" / "wells.csv", STORED / "choices.json", STORED / "blueprints.jsonl"):
        shutil.copy(file, tmp_path)
    (tmp_path / "outer.gin").write_text("include 'inner.gin'\n")
    (tmp_path / "inner.gin").write_text("MAX_NEW_TOKENS = 4\n")
    (tmp_path / "winds.txt").write_text("sw 10-14\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(("command", "file"), CASES)
def test_every_command_refuses_to_write_over_its_input(cli, here, command, file):
    before = (here / file).read_bytes()
    status, _, err = cli(*command.split(), "--out", file)
    assert (status, f"{file} is also an input" in err, (here / file).read_bytes()) == (2, True, before)


@pytest.mark.parametrize(
    "name", ["data/../wells.csv", "soft.csv", "hard.csv", "folder/wells.csv", "~/wells.csv"]
)
def test_whatever_names_the_file(cli, here, monkeypatch, name):
    monkeypatch.setenv("HOME", str(here))
    (here / "soft.csv").symlink_to("wells.csv")
    (here / "folder").symlink_to(here)
    os.link(here / "wells.csv", here / "hard.csv")
    assert (
        cli("describe", "wells.csv", "--out", name)[0] == cli("describe", name, "--out", "wells.csv")[0] == 2
    )
    assert (here / "wells.csv").read_bytes() == (ROOT / "examples" / "wells.csv").read_bytes()


def test_a_path_through_a_missing_folder_names_the_file_too(cli, here):
    assert cli("describe", "wells.csv", "--out", "missing/../wells.csv")[0] == 2


def test_a_module_is_an_input_even_when_only_its_bytecode_is_read(cli, here, monkeypatch):
    (here / "my_settings.py").write_text("SIZE = 1\n")
    py_compile.compile("my_settings.py")
    (here / "mine.gin").write_text("import my_settings\n")
    monkeypatch.syspath_prepend(here)
    status, _, err = cli(
        "infer", "run", "--tables=stored/test.json", "--gin_file=mine.gin", "--out=my_settings.py"
    )
    assert (status, "also an input" in err) == (2, True)


def test_a_redirected_standard_output_is_added_to(here):
    (here / "log.txt").write_text("Before.\n")
    with (here / "log.txt").open("a") as log:
        subprocess.run(
            [sys.executable, "-m", "tatagen", "describe", "wells.csv", "--out=/dev/stdout"], stdout=log
        )
    first, *added = (here / "log.txt").read_text().splitlines()
    assert first == "Before." and added


def test_a_file_on_standard_input_is_an_input(here):
    with (here / "wells.csv").open() as table:
        command = [sys.executable, "-m", "tatagen", "describe", "-", "--out", "wells.csv"]
        assert subprocess.run(command, stdin=table, capture_output=True).returncode == 2


def test_an_output_folder_does_not_replace_the_plans_in_it(here):
    (here / "predictions.jsonl").write_text(plans := '{"id": "C0-en-1"}\n')
    settings = {"MODEL_DIR": "run", "INFER_OUTPUT_DIR": here}
    with pytest.raises(InputError, match="also an input"):
        workflows.infer(overrides=settings, tables=["stored/test.json"], plans="predictions.jsonl")
    assert (here / "predictions.jsonl").read_text() == plans


def test_an_earlier_output_is_replaced_even_in_the_run_folder(cli, here):
    (here / "run" / "test.json").write_text("Old.")
    assert cli("infer", "run", "--tables", "stored/test.json", "--out", "run/test.json")[0] == 0
    assert "Kito has 12 wells" in (here / "run" / "test.json").read_text()
