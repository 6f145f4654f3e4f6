"""The commands as a user runs them, on a tiny model and the bundled sample."""

import dataclasses
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tatagen import workflows
from tatagen.experiment.config import load_experiment
from tatagen.experiment.models import load_model
from tatagen.inference import generate
from tatagen.model.int8 import quantised
from tatagen.tables import read_examples
from tatagen.training.progress_file import Progress
from tatagen.training.recipe import Recipe
from tatagen.training.run_folder import RunFolder
from tatagen.training.trainer import Trainer

from support import (
    ONE_LAYER,
    PIECES,
    SAMPLE,
    largest_difference,
    noisy_params,
    table_row,
    write_data,
    write_vocabulary,
)

STEPS = 40


@pytest.fixture(scope="module")
def config(tmp_path_factory, vocabulary_file):
    path = tmp_path_factory.mktemp("config") / "smoke.gin"
    path.write_text(f"""
include 'gin/models/tiny.gin'
include 'gin/mixtures/vanilla_en.gin'
ARCHITECTURE = {dataclasses.asdict(ONE_LAYER)}
TATAGEN_VOCAB = '{vocabulary_file}'
TATAGEN_DATA = '{SAMPLE}'
TASK_FEATURE_LENGTHS = {{'inputs': 64, 'targets': 64}}
FINETUNE_STEPS = {STEPS}
EVAL_TABLES = 0
EVAL_PERIOD = 10
LEARNING_RATE = 0.02
MAX_NEW_TOKENS = 12
""")
    return path


@pytest.fixture(scope="module")
def trained(config, tmp_path_factory):
    return workflows.train([config], {"MODEL_DIR": tmp_path_factory.mktemp("runs") / "whole"})


@pytest.fixture
def run(trained, tmp_path):
    """A copy in another place, since a run folder must survive a move."""
    return shutil.copytree(trained.folder, tmp_path / "moved")


def scalars(folder, tag):
    return {event.step: event.value for event in EventAccumulator(str(folder / "logs")).Reload().Scalars(tag)}


def test_products_are_of_integers_only_when_whoever_decodes_asks(run, monkeypatch):
    rounded = []
    monkeypatch.setattr(
        generate, "quantised", lambda *given, **more: rounded.append(True) or quantised(*given, **more)
    )
    exact, fast = (workflows.infer([], {"MODEL_DIR": run, "INT8_PRODUCTS": one}) for one in (False, True))
    assert rounded == [True]
    assert sum(a == b for a, b in zip(exact, fast, strict=True)) > len(exact) / 2
    assert not load_experiment(stored={"INT8_PRODUCTS": True}).decoding.int8_products


def test_a_model_with_no_trained_rows_is_decoded_whole(run, caplog):
    exact, asked = (
        workflows.infer([], {"MODEL_DIR": run, "TRIM_OUTPUT_LAYER": one}) for one in (False, True)
    )
    assert asked == exact
    assert "TRIM_OUTPUT_LAYER does nothing" in caplog.text
    assert not load_experiment(stored={"TRIM_OUTPUT_LAYER": True}).decoding.trim_output_layer


def test_training_lowers_the_loss_and_reports_the_best_step(trained):
    dev = scalars(trained.folder, "validation/loss")
    assert list(dev) == [10, 20, 30, 40]
    assert dev[40] < scalars(trained.folder, "train/loss")[1] - 1
    assert (trained.best_step, trained.best_dev_loss) == pytest.approx(
        min(dev.items(), key=lambda pair: pair[1])
    )


def test_a_run_records_what_made_it(trained):
    record = json.loads((trained.folder / "run.json").read_text())
    assert record["format_version"] == 2
    assert {"jax", "seqio", "tatagen"} <= record["library_versions"].keys()
    assert record["data_files_sha256"].keys() == {"train.json", "dev.json", "test.json"}
    config = (trained.folder / "config.gin").read_text()
    assert "LEARNING_RATE = 0.02\n" in config
    assert "MODEL_DIR" not in config


def test_killed_stopped_and_resumed_equals_uninterrupted_bit_for_bit(config, trained, tmp_path, cli):
    arguments = ["train", f"--gin_file={config}", f"--gin.MODEL_DIR={tmp_path}", "--gin.CHECKPOINT_PERIOD=1"]
    checkpoints = RunFolder(tmp_path).checkpoints
    for number, after, status in ((signal.SIGKILL, 3, -signal.SIGKILL), (signal.SIGTERM, 12, 143)):
        with subprocess.Popen([sys.executable, "-m", "tatagen", *arguments]) as process:
            while process.poll() is None and not checkpoints.path(after).exists():
                time.sleep(0.005)
            process.send_signal(number)
        assert process.returncode == status

    stopped_at = checkpoints.latest().step
    assert 12 <= stopped_at < STEPS
    status, _, errors = cli(*arguments[:-1])
    assert (status, f"Resuming after step {stopped_at}." in errors) == (0, True)
    assert checkpoints.latest() == RunFolder(trained.folder).checkpoints.latest()
    assert largest_difference(load_model(tmp_path).params, load_model(trained.folder).params) == 0
    assert scalars(tmp_path, "train/loss") == scalars(trained.folder, "train/loss")


def test_a_finished_run_is_left_alone_and_can_be_extended(run, cli):
    arguments = ["train", f"--gin_file={run / 'config.gin'}", f'--gin.MODEL_DIR="{run}"']
    status, _, errors = cli(*arguments)
    assert (status, "already at step 40" in errors) == (0, True)
    assert "examples, " in errors and " epochs, 40 steps." in errors
    assert "trained for 42 steps" in cli(*arguments, "--gin.FINETUNE_STEPS=42")[1]


def test_other_settings_or_data_are_refused_on_resuming(config, run, tmp_path, cli):
    arguments = ["train", f"--gin_file={config}", f"--gin.MODEL_DIR={run}"]
    before = (run / "run.json").read_bytes()
    status, _, errors = cli(*arguments, "--gin.LEARNING_RATE=0.5", "--gin.BATCH_SIZE=3", "--gin.REMAT=True")
    assert status == 2
    assert "BATCH_SIZE was 2 and is now 3\n  LEARNING_RATE was 0.02 and is now 0.5\nUse a new" in errors

    data = write_data(shutil.copytree(SAMPLE, tmp_path / "data"), train=[table_row("A-en-1")])
    status, _, errors = cli(*arguments, "--data", data)
    assert (status, "other examples (changed: train.json)" in errors) == (2, True)
    assert (run / "run.json").read_bytes() == before


def test_infer_then_score_equals_eval(run, tmp_path, cli):
    assert cli("infer", run, "--out", tmp_path / "out.jsonl")[:2] == (0, "")
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    english = [row.id for row in read_examples(SAMPLE / "test.json") if row.language == "en"]
    assert [line["id"] for line in lines] == english
    assert all(line["text"] and line["stop"] in ("eos", "length") for line in lines)

    scored = json.loads(cli("score", tmp_path / "out.jsonl", "--tables", SAMPLE / "test.json", "--json")[1])
    output = cli("eval", f"--gin.MODEL_DIR={run}", f"--gin.EVAL_OUTPUT_DIR={tmp_path / 'eval'}", "--json")[1]
    assert json.loads(output)["overall"] == scored["overall"]
    assert (tmp_path / "eval" / "predictions.jsonl").read_text() == (tmp_path / "out.jsonl").read_text()


def test_a_file_of_tables_gives_the_text_that_the_task_gives(run):
    from_task = workflows.infer(overrides={"MODEL_DIR": run})
    from_file = workflows.infer(overrides={"MODEL_DIR": run}, tables=[SAMPLE / "test.json"])
    assert [prediction for prediction in from_file if "-en-" in prediction.id] == from_task


def test_cuts_and_unknown_tokens_are_reported_for_each_language(run, tmp_path, cli):
    rows = [table_row("A-en-1"), table_row("A-ru-1", grid=[["Город", number] for number in range(90)])]
    errors = cli("infer", run, "--tables", write_data(tmp_path, mine=rows) / "mine.json")[2]
    assert "en: 1 examples, 0 cut to length, 0.0% unknown" in errors
    assert "ru: 1 examples, 1 cut to length" in errors
    assert [line.split(". Use")[0][-5:] for line in errors.splitlines() if "cannot write" in line] == [
        "in ru"
    ]


def test_a_run_stands_for_its_best_checkpoint_and_not_its_latest(run, trained, tmp_path, cli):
    checkpoints = RunFolder(run).checkpoints
    like = Trainer(ONE_LAYER, Recipe(), steps=1).initial_state(noisy_params(ONE_LAYER))
    worse = Progress(step=STEPS + 1, dev_losses=(*checkpoints.latest().dev_losses, (STEPS + 1, 99.0)))
    checkpoints.save(like, worse)
    assert cli("convert", run, tmp_path / "exported")[0] == 0
    exported = load_model(tmp_path / "exported").params
    assert largest_difference(exported, load_model(checkpoints.path(trained.best_step)).params) == 0
    assert largest_difference(exported, load_model(checkpoints.path(STEPS + 1)).params) > 0


def test_the_environments_data_folder_wins_over_the_runs_and_a_tilde_is_home(run, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TATAGEN_DATA", str(write_data(tmp_path / "other", test=[table_row("Z-en-1")])))
    assert cli("infer", run, "--out=~/out.jsonl")[0] == 0
    assert json.loads((tmp_path / "out.jsonl").read_text())["id"] == "Z-en-1"


def test_running_out_of_memory_is_explained(cli, monkeypatch):
    def exhaust(**arguments):
        raise RuntimeError("RESOURCE_EXHAUSTED: Out of memory while trying to allocate 4 GiB")

    monkeypatch.setattr("tatagen.workflows.train", exhaust)
    status, _, errors = cli("train")
    assert (status, "NUM_MICROBATCHES" in errors) == (1, True)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--gin.MODEL_DIR=None", "MODEL_DIR is not set"),
        ("--gin.MODEL_DIR=s3://bucket/run", "not a supported place"),
        (f"--gin.MODEL_DIR={SAMPLE}", "holds something that is not a run"),
        ("--data=/no/such/data", "/no/such/data does not exist"),
        ("--gin.INITIAL_CHECKPOINT_PATH=/no/such/model", "/no/such/model is not a folder"),
        ("--gin.MIXTURE_OR_TASK_NAME=tata_vanila", "Nearest: tata_vanilla"),
        ("--gin.MIXTURE_OR_TASK_NAME=tata_vanilla_yo", "no examples in the split 'train'"),
        ("--gin.FINETUNE_STEPS=1002000", "over 10,000 epochs"),
        ("--gin.ARCHITECTURE={'emb_dim': 8}", "ARCHITECTURE is not valid"),
    ],
)
def test_bad_input_ends_with_status_2_and_a_message(config, tmp_path, cli, argument, message):
    status, output, errors = cli("train", f"--gin_file={config}", f"--gin.MODEL_DIR={tmp_path}", argument)
    assert (status, output) == (2, "")
    assert message in errors


def test_weights_refuse_another_vocabulary_or_architecture_naming_both(config, tiny_folder, tmp_path, cli):
    other = write_vocabulary(tmp_path / "other.model", pieces=PIECES - 20)
    arguments = ["train", f"--gin_file={config}", f"--gin.MODEL_DIR={tmp_path / 'run'}"]
    arguments.append(f"--gin.INITIAL_CHECKPOINT_PATH={tiny_folder}")
    errors = cli(*arguments, f"--gin.TATAGEN_VOCAB={other}")[2]
    assert f"{other} (380 pieces" in errors
    assert f"{tiny_folder} (400 pieces" in errors
    assert "num_encoder_layers is 2, not 1" in cli(*arguments)[2]


def test_languages_without_training_rows_do_not_choose_the_checkpoint(config, tmp_path, cli):
    files = {"train": [table_row("A-en-1")], "dev": [table_row("B-sw-1")]}
    arguments = [f"--gin.MODEL_DIR={tmp_path / 'run'}", "--data", write_data(tmp_path / "data", **files)]
    arguments += ["--gin_file=gin/mixtures/vanilla.gin", "--gin.FINETUNE_STEPS=1"]
    _, output, errors = cli("train", f"--gin_file={config}", *arguments)
    assert "Left out of the dev loss, because they are not trained on: tata_vanilla_sw." in errors
    assert output.endswith("trained for 1 steps\n")


def test_two_processes_cannot_train_in_one_folder(config, run, cli):
    with RunFolder(run).held():
        assert "Another process" in cli("train", f"--gin_file={config}", f"--gin.MODEL_DIR={run}")[2]


def test_a_run_from_a_later_release_or_with_another_vocabulary_is_refused(run, cli):
    write_vocabulary(run / "spiece.model", pieces=PIECES - 20)
    assert "not the one that the run was trained with" in cli("infer", run)[2]
    (run / "run.json").write_text('{"format_version": 3}')
    assert "format version 3" in cli("infer", run)[2]


def test_doctor_says_what_to_do_about_missing_data(cli):
    status, output, _ = cli("doctor")
    assert (status, "tatagen data download" in output) == (0, True)
    assert "train has 108 tables in en, fr, sw" in cli("doctor", "--data", SAMPLE)[1]
    assert cli("doctor", "--data", os.devnull)[0] == 1


def test_the_engine_imports_no_tensorflow():
    program = "import sys, tatagen.workflows.training, tatagen.workflows.prediction; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split()
    assert "jax" in modules
    assert not {"tensorflow", "seqio", "torch"} & set(modules)
