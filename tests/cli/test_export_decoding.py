"""An export writes under Transformers, with no options, what `tatagen infer` writes."""

import json
import shutil

import pytest

from tatagen import workflows
from tatagen.errors import InputError
from tatagen.experiment.models import stored_macros
from tatagen.experiment.stata import read_card
from tatagen.tables import linearize, read_examples

from support import SAMPLE, transformers_model

TABLES = read_examples(SAMPLE / "test.json")[:8]


@pytest.fixture(scope="module")
def plain_run(tiny_folder, tmp_path_factory):
    workflows.convert(tiny_folder, folder := tmp_path_factory.mktemp("runs") / "plain", "run")
    return folder


@pytest.fixture
def run_with(plain_run, tmp_path):
    def make(**macros):
        run = shutil.copytree(plain_run, tmp_path / "run")
        (run / "run.json").write_text(
            json.dumps(json.loads((run / "run.json").read_text()) | {"macros": macros})
        )
        return run

    return make


def our_texts(model):
    return [one.text for one in workflows.infer(overrides={"CHECKPOINT_PATH": model}, tables=TABLES)]


def their_texts(folder):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    texts = [linearize(row.table) for row in TABLES]
    inputs = tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
    written = tokenizer.batch_decode(transformers_model(folder).generate(**inputs), skip_special_tokens=True)
    return [" ".join(text.split()) for text in written]


@pytest.mark.parametrize(
    "macros",
    [
        {"MAX_NEW_TOKENS": 30},
        {"DECODE_METHOD": "beam", "NUM_BEAMS": 3, "LENGTH_PENALTY": 2, "REPETITION_PENALTY": 2},
        # Only the likeliest token is left to draw, which makes the sample the same in both.
        {"DECODE_METHOD": "sample", "TOP_K": None, "TOP_P": 1e-6, "TEMPERATURE": 2},
    ],
    ids=["greedy", "beam", "sample"],
)
def test_plain_generate_writes_what_infer_writes(run_with, tmp_path, macros):
    lengths = {"TASK_FEATURE_LENGTHS": {"inputs": 40, "targets": 40}, "CUT_BETWEEN_CELLS": False}
    run = run_with(**{"MAX_NEW_TOKENS": 12, **lengths, **macros})
    workflows.convert(run, tmp_path / "export")
    assert their_texts(tmp_path / "export") == our_texts(run)


@pytest.mark.hub
def test_so_does_flan_t5(tmp_path):
    workflows.convert("google/flan-t5-small", tmp_path / "export")
    assert their_texts(tmp_path / "export") == our_texts("google/flan-t5-small")


@pytest.mark.parametrize("to", ["huggingface", "t5x", "t5x-legacy"])
def test_an_export_keeps_its_runs_settings_but_not_its_paths(run_with, tmp_path, to):
    settings = {"MAX_NEW_TOKENS": 3, "MISSING_REFERENCES": "tag", "MIXTURE_OR_TASK_NAME": "tata_vanilla_sw"}
    run = run_with(**settings, TATAGEN_DATA="/home/me/secret", INITIAL_CHECKPOINT_PATH="/home/me/start")
    workflows.convert(run, export := tmp_path / "export", to)
    assert stored_macros(export) == settings
    with pytest.raises(InputError, match="not a StATA model"):
        read_card(export)


@pytest.mark.parametrize(
    ("macros", "named"),
    [
        ({}, []),
        ({"BLUEPRINT_KIND": "cells"}, ["CONSTRAIN_PLAN, CONSTRAIN_NUMBERS,", "penalty", "its blueprint"]),
        ({"NUM_CANDIDATES": 4, "GRAMMAR_FALLBACK": True}, ["NUM_CANDIDATES, GRAMMAR_FALLBACK"]),
        ({"MISSING_REFERENCES": "tag", "DTYPE": "bfloat16"}, ["must end with '1'", "not in bfloat16"]),
        ({"DECODE_METHOD": "sample"}, ["DECODE_SEED"]),
    ],
)
def test_convert_says_what_transformers_cannot_do(run_with, tmp_path, cli, macros, named):
    status, _, errors = cli("convert", run_with(**macros), tmp_path / "export")
    warnings = [line for line in errors.splitlines() if line.startswith("warning: Under Transformers")]
    assert (status, "tatagen linearize" in errors) == (0, True)
    assert [part in line for part, line in zip(named, warnings, strict=True)] == [True] * len(named)
