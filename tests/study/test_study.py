"""A grid of tiny models on the bundled sample."""

import dataclasses
import json
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tatagen import workflows
from tatagen.blueprints import read_cell_blueprints
from tatagen.blueprints.store import BlueprintStore
from tatagen.errors import InputError
from tatagen.study.data import StudyData
from tatagen.study.folder import read_study, write_study
from tatagen.study.grid import load_study
from tatagen.study.steps import Steps

from support import ONE_LAYER, ROOT, SAMPLE, write_vocabulary


@pytest.fixture(scope="module")
def grid(tmp_path_factory, vocabulary_file):
    folder = tmp_path_factory.mktemp("grid")
    (folder / "size.gin").write_text(f"""
include 'gin/models/tiny.gin'
ARCHITECTURE = {dataclasses.asdict(ONE_LAYER)}
TATAGEN_VOCAB = '{vocabulary_file}'
TASK_FEATURE_LENGTHS = {{'inputs': 64, 'targets': 64}}
FINETUNE_STEPS = 40
EVAL_PERIOD = 10
LEARNING_RATE = 0.02
MAX_NEW_TOKENS = 12
""")
    (folder / "grid.gin").write_text(f"""
SIZES = {{'tiny': '{folder / "size.gin"}'}}
LANGUAGES = ['en']
SETUPS = {{'vanilla': {{'sweep': {{'REPETITION_PENALTY': [9.0]}}}}, 'grammar': {{}}}}
""")
    return folder / "grid.gin"


@pytest.fixture(scope="module")
def finished(grid):
    result = workflows.study([grid], out=grid.parent / "study", data=SAMPLE)
    assert not result.failures
    return grid.parent / "study"


@pytest.fixture
def moved(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "moved")


def unpadded(markdown):
    return " ".join(markdown.split())


def outputs(folder):
    return {cell.name: cell.predictions.read_text() for cell in read_study(folder)}


def test_cells_share_a_run_and_are_scored_as_by_hand(finished):
    plain, swept, grammar = read_study(finished)
    assert (plain.name, grammar.name) == ("vanilla/tiny/en/seed0/test", "grammar/en/test")
    assert plain.run == swept.run and plain.predictions.read_text() != swept.predictions.read_text()
    by_hand = workflows.infer(overrides={"MODEL_DIR": plain.run, "TATAGEN_DATA": SAMPLE})
    assert plain.scores.overall["chrf"] == workflows.score(by_hand, SAMPLE / "test.json").overall["chrf"]


def test_a_rerun_starts_nothing_even_without_its_weights(cli, grid, moved, monkeypatch):
    shutil.rmtree(moved / "runs")
    monkeypatch.delattr("tatagen.study.runner.run_command")
    status, out, _ = cli("study", grid, "--out", moved, "--data", SAMPLE)
    assert status == 0 and len(out.splitlines()) == 4
    assert cli("study", grid, "--out", moved, "--data", SAMPLE, "--dry-run")[1].count(": finished") == 3


def test_a_vocabulary_that_changed_under_its_name_is_not_taken_for_the_finished_run(
    cli, grid, moved, vocabulary_file
):
    content = vocabulary_file.read_bytes()
    try:
        write_vocabulary(vocabulary_file, pieces=390)
        status, _, err = cli("study", grid, "--out", moved, "--data", SAMPLE)
    finally:
        vocabulary_file.write_bytes(content)
    assert status == 1 and "has changed since this cell was finished" in err


@pytest.mark.parametrize("languages", ["en", ["en", "fr"]])
def test_edited_cell_blueprints_make_a_new_run_that_learns_them(grid, tmp_path, monkeypatch, languages):
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "cache"))
    _, (job,) = load_study([grid], {"SETUPS": {"cells": {}}, "LANGUAGES": [languages]}, [])

    def run_and_training_folder():
        data = StudyData(str(SAMPLE), tmp_path / "study", train_on_dev=False)
        return Steps(job, data, tmp_path / "study").run, data.training_folder(job.point)

    before, _ = run_and_training_folder()
    stored = Path(workflows.align_blueprints(data=SAMPLE, split="train")[0].file)
    assert run_and_training_folder()[0] == before
    lines = list(map(json.loads, stored.read_text().splitlines()))
    next(line for line in lines if "text" in line and "-en-" in line["example_id"])["text"] = "Edited."
    stored.write_text("".join(json.dumps(line) + "\n" for line in lines))
    after, folder = run_and_training_folder()
    learnt = read_cell_blueprints(BlueprintStore(folder).path("train", "cells"))
    assert after != before and "Edited." in [entry.text for entry in learnt]


def test_cells_keep_the_places_that_the_release_gave_them(tmp_path, monkeypatch):
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "cache"))
    data = StudyData(str(ROOT / "tests/stored/data"), tmp_path, train_on_dev=False)
    earlier = Path(data.store.path("train", "cells")).with_name("cells-3c91ac69b998.jsonl")
    earlier.parent.mkdir(parents=True)
    earlier.write_text(
        (ROOT / "tests/stored/cell_blueprints.jsonl").read_text().replace("Kito has", "It has")
    )
    _, jobs = load_study(["gin/studies/small.gin"], {"SEEDS": [0]}, [])
    assert [Steps(job, data, Path()).outputs.as_posix() for job in jobs[:4]] == [
        "outputs/vanilla-en-seed0-2ad5c4ae43/test-52509d01e9",
        "outputs/english-en-seed0-cce68f098f/test-0275d24794",
        "outputs/cells-en-seed0-379e641d5c/test-cf0cb714c0",
        "outputs/grammar/test-a7d7f5acff",
    ]


def test_a_failed_cell_leaves_the_others(cli, grid, moved):
    setups = {"english": {}, "vanilla": {"test_sets": ["ru", "test"]}}
    status, out, err = cli("study", grid, f"--gin.SETUPS={setups}", "--out", moved, "--data", SAMPLE)
    assert status == 1 and "2 of 3 cells failed" in err and "in Russian" in err
    assert out.splitlines()[1].startswith("vanilla/tiny/en/seed0/test")


def test_a_killed_study_ends_its_run_and_resumes_to_the_same_outputs(grid, finished, tmp_path):
    command = [sys.executable, "-m", "tatagen", "study", grid, "--out", tmp_path, "--data", SAMPLE]
    for moment in ("runs/*/checkpoints/checkpoint_10", "outputs/*/*/predictions.jsonl"):
        with subprocess.Popen(command) as process:
            while process.poll() is None and not any(tmp_path.glob(moment)):
                time.sleep(0.005)
            process.kill()
        assert process.returncode == -signal.SIGKILL
    assert not workflows.study([grid], out=tmp_path, data=SAMPLE).failures
    assert outputs(tmp_path) == outputs(finished)


def test_its_report_has_the_sweep_the_losses_and_the_tests(cli, moved, tmp_path):
    status, out, _ = cli("report", moved, "--out", tmp_path, "--resamples", 100)
    titles = [line.removeprefix("## English, test tables: ") for line in out.splitlines() if line[:2] == "##"]
    assert status == 0 and {"paired tests", "vanilla, tiny, by REPETITION_PENALTY", "losses"} < set(titles)
    for cell in read_study(moved):
        assert f"| {cell.scores.overall['chrf']:.3f} (" in unpadded(out)


def test_other_settings_under_one_name_are_not_taken_for_another_seed(moved):
    plain = read_study(moved)[0]
    for name, seed, change in (("same", 1, {}), ("other", 2, {"LEARNING_RATE": 0.5})):
        macros = {**plain.macros, "RANDOM_SEED": seed, "DECODE_SEED": seed, **change}
        write_study(moved, name, [dataclasses.replace(plain, seed=seed, macros=macros)])
        setups = {cell.setup for cell in read_study(moved) if cell.run and not cell.variant}
        assert setups == ({f"vanilla ({x})" for x in ("study", "same", "other")} if change else {"vanilla"})


def test_a_file_is_a_seed_of_a_studys_system_only_if_it_is_given_that_name(moved, tmp_path):
    cell = read_study(moved)[-1]
    file = shutil.copy(cell.predictions, tmp_path / "grammar.jsonl")
    text = workflows.report([moved, file], tables=cell.tables, out=tmp_path, metrics=["chrf"])
    assert "| grammar | 1 |" in unpadded(text) and "grammar.jsonl | 1 |" in unpadded(text)
    text = workflows.report([moved, f"grammar={file}"], tables=cell.tables, out=tmp_path, metrics=["chrf"])
    assert "| grammar | 2 |" in unpadded(text)


def test_a_dry_run_says_that_a_deleted_run_would_be_trained_again(grid, moved):
    cell = read_study(moved)[0]
    cell.predictions.unlink()
    assert f"{cell.name}: decode" in workflows.plan_study([grid], out=moved, data=SAMPLE)
    shutil.rmtree(cell.run)
    assert f"{cell.name}: train and decode" in workflows.plan_study([grid], out=moved, data=SAMPLE)


def test_a_run_is_decoded_for_a_report(finished, tmp_path, monkeypatch):
    cell = read_study(finished)[0]
    text = workflows.report([f"mine={cell.run}"], out=tmp_path, metrics=["chrf"])
    assert f"| mine | 1 | {cell.scores.overall['chrf']:.3f} (" in unpadded(text) and "English: losses" in text


def test_a_dry_run_writes_nothing_and_its_commands_name_the_same_settings(cli, grid, tmp_path):
    status, out, _ = cli("study", grid, "--out", tmp_path / "a b", "--data", SAMPLE, "--dry-run")
    commands = [shlex.split(line) for line in out.splitlines() if line and line[0] != "#"]
    assert status == 0 and not any(tmp_path.iterdir())
    assert [command[2] for command in commands] == ["t5x.train", "t5x.infer", "t5x.infer"]
    assert "--gin.REPETITION_PENALTY=9.0" in commands[2]
    assert all(any(f'MODEL_DIR="{tmp_path / "a b"}' in flag for flag in command) for command in commands)


def test_a_dry_run_into_a_bucket_selects_with_the_built_in_engine_and_keeps_the_search_paths(grid):
    setups = {"SETUPS": {"vanilla": {"macros": {"NUM_CANDIDATES": 2}}}}
    script = workflows.plan_study([grid], setups, out="gs://b/x", data=SAMPLE, gin_search_paths=["a", "b"])
    train, infer = [shlex.split(line) for line in script.splitlines() if line and line[0] != "#"]
    (folder,) = (flag for flag in train if flag.startswith('--gin.MODEL_DIR="gs://b/x/'))
    assert infer[:2] == ["tatagen", "infer"] and folder in infer
    assert train[-1] == infer[-1] == "--gin_search_paths=a,b"


@pytest.mark.parametrize("path", sorted((ROOT / "gin" / "studies").glob("*.gin")), ids=lambda path: path.stem)
def test_each_shipped_grid_loads(path):
    if path.stem == "defaults":
        with pytest.raises(InputError, match="SETUPS"):
            load_study([path], None, ())
    else:
        assert load_study([path], None, ())[0].study_name == path.stem


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"SETUPS": {"vanila": {}}}, "vanila.*kind is among"),
        ({"SETUPS": {"vanilla": {"sizes": ["huge"]}}}, "sizes of SETUPS"),
        ({"SETUPS": {"vanilla": {"sweep": {"TOP_K": 5}}}}, "sweep"),
        ({"SETUPS": {"vanilla": {"seed": [1]}}}, "a dictionary with any of"),
        ({"MACROS": {"EPOCS": 1}}, "EPOCS"),
        ({"MACROS": {"MODEL_DIR": "x"}}, "which the study sets"),
        ({"SETUPS": {"vanilla": {"sweep": {"FAST_EPOCHS": [1]}}}}, "only other macros read"),
        ({"LANGUAGES": ["ru"]}, "An entry of LANGUAGES"),
        ({"STUDY_NAME": "../x"}, "STUDY_NAME"),
    ],
)
def test_a_slip_in_the_grid_is_refused_before_any_work(grid, tmp_path, overrides, message):
    with pytest.raises(InputError, match=message):
        workflows.study([grid], overrides, out=tmp_path, data=SAMPLE)
    assert not any(tmp_path.iterdir())


def test_cells_of_other_settings_leave_the_list_with_a_warning(grid, moved, monkeypatch, caplog):
    def stop(arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("tatagen.study.runner.run_command", stop)
    changed = {"SETUPS": {"grammar": {}, "vanilla": {"macros": {"LEARNING_RATE": 0.5}}}}
    with pytest.raises(KeyboardInterrupt):
        workflows.study([grid], changed, out=moved, data=SAMPLE)
    assert [cell.setup for cell in read_study(moved)] == ["grammar"] and "2 finished cells" in caplog.text


def test_a_newer_list_of_cells_is_refused(grid, moved):
    path = moved / "studies" / "study.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    with pytest.raises(InputError, match="Upgrade"):
        workflows.study([grid], out=moved, data=SAMPLE)
