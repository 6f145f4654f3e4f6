import dataclasses
import itertools
import json
import shutil

import pytest

from tatagen.cli.main import main
from tatagen.experiment.config import load_experiment
from tatagen.experiment.conversion import convert
from tatagen.experiment.models import initial_model, load_model, stored_macros
from tatagen.model.huggingface import export_model
from tatagen.model.t5x.folder import ModelRecord

from support import (
    ONE_LAYER,
    PIECES,
    TINY,
    largest_difference,
    noisy_params,
    table_row,
    write_data,
    write_vocabulary,
)

MARKS = {
    "t5x": "checkpoint_0/state",
    "run": "run.json",
    "t5x-legacy": "checkpoint_0/checkpoint",
    "huggingface": "model.safetensors",
}


@pytest.fixture(scope="module")
def original(tiny_model):
    return dataclasses.replace(tiny_model, architecture=ONE_LAYER, params=noisy_params(ONE_LAYER))


@pytest.fixture(scope="module")
def converted(original, tmp_path_factory):
    """Each format, made from the one before it. Every reader and every writer has a turn."""
    folder = tmp_path_factory.mktemp("converted")
    export_model(original, folder / "original")
    for source, to in itertools.pairwise(["original", *MARKS]):
        assert main(["convert", str(folder / source), str(folder / to), f"--to={to}"]) == 0
    return folder


@pytest.fixture
def bare(converted, tmp_path):
    """A T5X checkpoint with nothing beside it, as the published ones are."""
    return shutil.copytree(converted / "t5x-legacy" / "checkpoint_0", tmp_path / "mt5" / "checkpoint_1000000")


@pytest.mark.parametrize("to", MARKS)
def test_every_format_holds_the_same_model(converted, original, to):
    model = load_model(converted / to)
    assert (model.architecture, model.vocabulary) == (ONE_LAYER, original.vocabulary)
    assert largest_difference(model.params, original.params) == 0
    assert [name for name, mark in MARKS.items() if (converted / to / mark).exists()] == [to]


def test_the_round_trip_gives_the_same_files(converted):
    before, after = (
        {path.name: path.read_bytes() for path in (converted / name).iterdir()}
        for name in ("original", "huggingface")
    )
    assert after.keys() - before.keys() == {"generation_config.json", "tatagen_checksums.json"}
    assert [name for name in before if after[name] != before[name]] == ["tokenizer_config.json"]


def test_a_converted_run_describes_tables_as_a_t5x_folder_does(converted, tmp_path, cli):
    tables = write_data(tmp_path, mine=[table_row("A-en-1")]) / "mine.json"
    first, second = (
        cli("infer", converted / name, "--tables", tables, "--gin.MAX_NEW_TOKENS=4")[:2]
        for name in ("run", "t5x")
    )
    assert json.loads(first[1])["text"]
    assert first == second


def test_training_starts_from_a_converted_run_or_a_bare_checkpoint(
    converted, bare, original, vocabulary_file
):
    for source in (converted / "run", bare):
        macros = {"INITIAL_CHECKPOINT_PATH": source, "TATAGEN_VOCAB": vocabulary_file}
        model = initial_model(load_experiment(overrides=macros).weights, seed=0)
        assert largest_difference(model.params, original.params) == 0


def test_a_t5x_runs_settings_follow_it_into_a_run_folder(converted, tiny_folder, tmp_path):
    source = shutil.copytree(converted / "t5x-legacy", tmp_path / "t5x")
    macros = {"MIXTURE_OR_TASK_NAME": "tata_vanilla_sw", "MAX_NEW_TOKENS": 9}
    (source / "tatagen.json").write_text(ModelRecord(ONE_LAYER, macros).to_json())
    convert(source, tmp_path / "run", "run")
    assert [stored_macros(path) for path in (source, source / "checkpoint_0", tmp_path / "run")] == [
        macros
    ] * 3
    assert stored_macros(tiny_folder) == stored_macros(converted / "t5x") == {}


def test_a_bare_checkpoint_needs_its_vocabulary_named(bare, vocabulary_file, tmp_path, cli, monkeypatch):
    status, _, errors = cli("convert", bare, tmp_path / "a")
    assert (status, "--vocabulary" in errors, (tmp_path / "a").exists()) == (2, True, False)
    assert cli("convert", bare, tmp_path / "a", "--vocabulary", vocabulary_file)[0] == 0
    monkeypatch.setenv("TATAGEN_VOCAB", str(vocabulary_file))
    assert cli("convert", bare.parent, tmp_path / "b")[0] == 0
    assert (tmp_path / "b" / "spiece.model").read_bytes() == vocabulary_file.read_bytes()


def test_a_named_vocabulary_that_is_not_the_models_own_is_refused(tiny_folder, tmp_path, cli):
    other = write_vocabulary(tmp_path / "other.model", pieces=PIECES + 1)
    status, _, errors = cli("convert", tiny_folder, tmp_path / "out", "--vocabulary", other)
    assert (status, "401 pieces" in errors, "400 pieces" in errors) == (2, True, True)


def test_a_destination_in_use_is_refused_before_the_source_is_read(converted, tmp_path, cli):
    status, _, errors = cli("convert", tmp_path / "missing", converted, "--to=t5x")
    assert (status, "already exists" in errors) == (2, True)


def test_a_hugging_face_folder_may_be_named_like_a_checkpoint(tiny_folder, tmp_path):
    assert load_model(shutil.copytree(tiny_folder, tmp_path / "checkpoint_5")).architecture == TINY
