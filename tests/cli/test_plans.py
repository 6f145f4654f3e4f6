"""A user's control over what is said. The weights are random, so the grammar ends up writing."""

import json

import pytest

from tatagen import workflows
from tatagen.errors import InputError
from tatagen.experiment.config import load_experiment
from tatagen.model.huggingface import export_model
from tatagen.tables import Prediction

from support import table_row, write_data

GRID = (("Town", "Wells"), ("Kito", 12), ("Lumo", 7), ("Pana", 3))


@pytest.fixture
def tables(tmp_path):
    return write_data(tmp_path / "data", test=[table_row("T-en-1", grid=GRID)]) / "test.json"


@pytest.fixture(scope="module")
def folder(planning_model, tmp_path_factory):
    export_model(planning_model, path := tmp_path_factory.mktemp("plans") / "model")
    return path


@pytest.fixture
def planner(folder, monkeypatch):
    """The tiny model, as if it had been trained on cell blueprints."""
    macros = {"MIXTURE_OR_TASK_NAME": "tata_cell_taught_en", "MAX_NEW_TOKENS": 64, "NUM_ROUNDS": 2}
    monkeypatch.setattr("tatagen.experiment.prediction.stored_macros", lambda source: macros)
    return folder


def lines(out):
    return [json.loads(line) for line in out.splitlines()]


def test_the_grammar_says_named_cells_or_an_edited_blueprint(cli, tables):
    (said,) = lines(cli("describe", tables, "--cells", "2,1 3,1", "--format", "jsonl")[1])
    assert said["cells"] == [[2, 1], [3, 1]] and "Kito" not in said["text"]
    assert cli("describe", tables, "--blueprint", said["blueprint"])[1].strip() == said["text"]
    status, _, err = cli("describe", tables, "--blueprint", said["blueprint"].replace("7", "8"))
    assert status == 2 and "7" in err


@pytest.mark.parametrize(
    ("flags", "writer"), [(["--gin_file=gin/decoding/raw.gin"], "model"), ([], "grammar")]
)
def test_a_model_is_held_to_each_plan_in_a_file(cli, planner, tables, tmp_path, flags, writer):
    asked = [{"id": "T-en-1", "cells": [[3, 1]]}, {"id": "T-en-1", "blueprint": "value: Lumo, Wells = 7"}]
    (tmp_path / "plans.jsonl").write_text("\n".join(map(json.dumps, asked)))
    status, out, _ = cli("infer", planner, "--tables", tables, "--plans", tmp_path / "plans.jsonl", *flags)
    assert status == 0
    assert [(one["cells"], one["generator"]) for one in lines(out)] == [
        ([[3, 1]], writer),
        ([[2, 1]], writer),
    ]


def test_several_sentences_have_different_plans_and_name_their_generator(planner, tables):
    (found,) = workflows.describe(tables, model=planner, sentences=2, candidates=2)
    assert len(set(found.blueprint.splitlines())) == 2
    assert [one.generator for one in found.sentences] == ["grammar"] * 2


def test_describe_writes_the_paragraph_that_infer_does(folder, tables, monkeypatch):
    macros = load_experiment(
        ["gin/mixtures/cell_blueprint_en.gin"], {"NUM_ROUNDS": 2, "MAX_NEW_TOKENS": 64}
    ).portable_macros
    monkeypatch.setattr("tatagen.experiment.prediction.stored_macros", lambda source: macros)
    (inferred,) = workflows.infer(overrides={"CHECKPOINT_PATH": folder}, tables=[tables])
    (described,) = workflows.describe(tables, model=folder)
    assert (described.text, described.blueprint) == (inferred.text, inferred.blueprint)
    assert inferred.blueprint.startswith("about: || ") and inferred.text.startswith("The table shows")
    assert len(described.sentences) == inferred.blueprint.count("||") + 1


def test_a_qa_blueprint_is_forced_on_a_model_that_writes_those(folder, tables):
    overrides = {"CHECKPOINT_PATH": folder, "BLUEPRINT_KIND": "translated", "MAX_NEW_TOKENS": 64}
    plan = Prediction(id="T-en-1", text="", blueprint="12. How many wells")
    (found,) = workflows.infer(overrides=overrides, tables=[tables], plans=[plan])
    assert found.blueprint.startswith("12. How many wells")


@pytest.mark.parametrize(
    ("kind", "plan", "message"),
    [
        ("none", {"cells": ((1, 1),)}, "writes no blueprint"),
        ("cells", {"cells": ((9, 9),)}, "T-en-1"),
        ("cells", {"blueprint": "highest: Pana, Wells = 3"}, "does not hold"),
        ("english", {"cells": ((1, 1),)}, "plans in questions"),
    ],
)
def test_a_plan_that_cannot_be_followed_is_refused(folder, tables, kind, plan, message):
    overrides = {"CHECKPOINT_PATH": folder, "BLUEPRINT_KIND": kind}
    with pytest.raises(InputError, match=message):
        workflows.infer(
            overrides=overrides, tables=[tables], plans=[Prediction(id="T-en-1", text="", **plan)]
        )
