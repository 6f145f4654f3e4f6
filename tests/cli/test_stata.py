"""StATA's commands as a user runs them, on a tiny model and made-up annotations."""

import dataclasses
import json
import math
import shutil

import pytest
import seqio

import tatagen.tasks
from tatagen import workflows
from tatagen.metrics.stata.card import Card
from tatagen.metrics.stata.inputs import make_input
from tatagen.model.vocabulary import load_vocabulary
from tatagen.tables import read_examples
from tatagen.tables.datasets.annotations import read_annotations
from tatagen.tables.ids import table_key
from tatagen.training.run_folder import RunFolder

from stata_support import RUBBISH, WITH_SENTINELS, write_annotated_sample
from support import SAMPLE


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_annotated_sample(tmp_path_factory.mktemp("annotated") / "data")


@pytest.fixture(scope="module")
def run(data, vocabulary_file, tmp_path_factory):
    settings = {
        "MODEL_DIR": tmp_path_factory.mktemp("runs") / "stata",
        "ARCHITECTURE": dataclasses.asdict(WITH_SENTINELS),
        "TATAGEN_VOCAB": vocabulary_file,
        "TATAGEN_DATA": data,
        "TASK_FEATURE_LENGTHS": {"inputs": 96, "targets": 8},
        "PACKING": True,
        "BATCH_SIZE": 4,
        "EPOCHS": 10,
        "EVALS_PER_EPOCH": 2,
        "LEARNING_RATE": 0.01,
        "DROPOUT_RATE": 0,
        "RESET_LOGIT": True,
        "SCHEDULE": "linear",
    }
    return workflows.train(["gin/models/tiny.gin", "gin/mixtures/stata_qe.gin"], settings).folder


def predictions(folder, examples):
    path = folder / "predictions.jsonl"
    rows = ({"id": row.id, "text": text} for row in examples for text in (row.references[0], RUBBISH))
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_it_learns_the_labels_and_keeps_the_lowest_dev_rmse(cli, run, data):
    status, out, _ = cli("stata", "eval", run, "--data", data, "--json")
    found = json.loads(out)
    assert (status, found["on_seen_tables"]) == (0, 0)
    assert found["correlation"]["r"] > 0.8
    assert found["brier"] < found["brier_of_base_rate"] / 2
    losses = [loss for _, loss in RunFolder(run).checkpoints.latest().dev_losses]
    assert len(losses) == 20
    assert workflows.evaluate_stata(run, data=data, split="validation").rmse == pytest.approx(
        min(losses), abs=1e-4
    )


@pytest.mark.parametrize(("file", "is_seen"), [("train.json", True), ("test.json", False)])
def test_it_scores_each_line_and_scores_a_table_that_it_saw_only_if_asked(cli, run, tmp_path, file, is_seen):
    path = predictions(tmp_path, read_examples(SAMPLE / file)[:18])
    command = ["stata", "score", path, "--tables", SAMPLE / file, "--model", run]
    status, out, err = cli(*command)
    if is_seen:
        assert (status, out, "would not be held out" in err) == (2, "", True)
        status, out, _ = cli(*command, "--allow-seen")
    lines = list(map(json.loads, out.splitlines()))
    assert (status, ["not_held_out" in line for line in lines]) == (0, [is_seen] * 36)
    # A model this small gets a few tables wrong, and rounding decides which.
    good, bad = ([line["probability"] for line in lines[first::2]] for first in (0, 1))
    assert sum(high > 0.5 > low for high, low in zip(good, bad, strict=True)) >= 14
    assert all(line["score"] == pytest.approx(1 / (1 + math.exp(-line["logit"]))) for line in lines)


@pytest.mark.parametrize("form", ["huggingface", "t5x"])
def test_a_converted_scorer_keeps_its_tables_calibration_and_checksum(run, tmp_path, form):
    workflows.convert(run, tmp_path / run.name, form)
    before, after = workflows.load_stata(run), workflows.load_stata(tmp_path / run.name)
    assert (after.signature, after.seen_tables, after.calibrated) == (
        before.signature,
        before.seen_tables,
        True,
    )


def test_a_scorer_and_a_writer_are_not_taken_for_each_other(cli, run, data, tmp_path):
    status, _, err = cli("infer", run)
    assert (status, "stata score" in err) == (2, True)
    writer = shutil.copytree(run, tmp_path / "writer", ignore=shutil.ignore_patterns("stata.json"))
    status, _, err = cli("stata", "eval", writer, "--data", data)
    assert (status, "not a StATA model" in err) == (2, True)


def test_other_annotations_do_not_replace_the_calibration(cli, run, data, tmp_path):
    file = shutil.copytree(data, tmp_path / "data") / "all_human_annotations.csv"
    file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:-2]))
    status, _, err = cli("stata", "calibrate", run, "--data", file.parent)
    assert (status, "its splits differ" in err) == (2, True)


def test_a_report_leaves_a_scorer_of_unknown_training_out_of_the_correlations(cli, run, data, tmp_path):
    workflows.convert(run, tmp_path / "scorer", "huggingface")
    (tmp_path / "scorer" / "stata.json").unlink()
    rows = ({"id": row.id, "text": row.references[0]} for row in read_examples(SAMPLE / "test.json"))
    (tmp_path / "one.jsonl").write_text("\n".join(map(json.dumps, rows)))
    flags = ["--metrics=chrf,stata", "--stata-model", tmp_path / "scorer", "--out", tmp_path / "report"]
    flags += ["--annotations", data / "all_human_annotations.csv", "--tables", SAMPLE / "test.json"]
    status, _, err = cli("report", tmp_path / "one.jsonl", *flags)
    assert (status, "stata may have been trained on these annotations" in err) == (0, True)
    assert any("Measured here" in path.read_text() for path in (tmp_path / "report").glob("*.svg"))


def test_the_default_split_trains_on_no_test_table(run):
    seen = workflows.load_stata(run).seen_tables
    assert seen and seen.isdisjoint(table_key(row.id) for row in read_examples(SAMPLE / "test.json"))


def test_a_scorer_like_the_published_one_is_marked_wherever_its_score_is_shown(cli, run, tmp_path):
    workflows.convert(run, tmp_path / "scorer", "huggingface")
    (tmp_path / "scorer" / "stata.json").write_text(Card().to_text())
    rows = ({"id": row.id, "text": row.references[0]} for row in read_examples(SAMPLE / "test.json"))
    (file := tmp_path / "one.jsonl").write_text("\n".join(map(json.dumps, rows)))
    tables = ["--tables", SAMPLE / "test.json"]
    flags = [*tables, "--metrics=stata", "--stata-model", tmp_path / "scorer", "--resamples=100"]
    (grid := tmp_path / "grid.gin").write_text(
        f"SETUPS = {{'grammar': {{}}}}\nLANGUAGES = ['en']\nMETRICS = ['stata']\n"
        f"STATA_MODEL = '{tmp_path / 'scorer'}'\n"
    )
    for command in (
        ["score", file, *flags],
        ["score", file, *flags, "--json"],
        ["compare", file, file, *flags],
        ["compare", file, file, *flags, "--json"],
        ["report", file, *flags, "--out", tmp_path / "report"],
        ["stata", "score", file, *tables, "--model", tmp_path / "scorer"],
        ["study", grid, "--data", SAMPLE, "--out", tmp_path / "study"],
    ):
        status, out, _ = cli(*command)
        assert (status, "Not held out" in out) == (0, True), command
    assert all("Not held out" in (tmp_path / "report" / f"report.{x}").read_text() for x in ("tex", "html"))


def test_a_text_longer_than_an_input_is_still_judged_against_its_table(run):
    scorer, text = workflows.load_stata(run), RUBBISH * 20
    first, second = scorer.score([text, text], read_examples(SAMPLE / "test.json")[:2])
    assert first.logit != second.logit


def test_training_on_a_registered_folder_finishes_and_says_how_to_calibrate(run, data, tmp_path, caplog):
    macros = RunFolder(run).record().macros
    tatagen.tasks.register("surveyed", data_dir=data, vocabulary=macros["TATAGEN_VOCAB"])
    own = {"MIXTURE_OR_TASK_NAME": "surveyed_stata_qe", "TATAGEN_DATA": None, "EPOCHS": 1}
    trained = workflows.train([], {**macros, **own, "MODEL_DIR": tmp_path / "run"})
    assert "stata calibrate" in caplog.text and not workflows.load_stata(trained.folder).calibrated
    workflows.calibrate_stata(trained.folder, data=data)
    assert workflows.load_stata(trained.folder).calibrated


def test_a_folder_without_annotations_names_the_file(cli, tiny_folder, tmp_path):
    flags = [f"--gin.INITIAL_CHECKPOINT_PATH={tiny_folder}", f"--gin.MODEL_DIR={tmp_path}"]
    status, _, err = cli("train-stata", "--data", SAMPLE, *flags)
    assert (status, "all_human_annotations.csv" in err) == (2, True)


def test_the_task_cuts_as_the_scorer_does_and_counts_texts_that_cannot_fit(data, vocabulary_file, caplog):
    tatagen.tasks.register("rated", data_dir=data, vocabulary=vocabulary_file)
    task, encode = seqio.get_mixture_or_task("rated_stata_qe_ref"), load_vocabulary(vocabulary_file).encode
    found = {
        (row["id"].decode(), tuple(row["inputs"]), row["targets_pretokenized"].decode())
        for split in task.splits
        for row in task.get_dataset({"inputs": 80, "targets": 8}, split, shuffle=False).as_numpy_iterator()
    }
    expected = {
        (row.example.id, ids, str(int(row.label)))
        for row in read_annotations(data / "all_human_annotations.csv")
        if row.example.references != (row.text,)
        and len(ids := make_input(row.text, row.example, "qe_ref", encode).cut(80)) <= 80
    }
    assert found == expected
    assert "whose text alone is over 80 tokens" in caplog.text
