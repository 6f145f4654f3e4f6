"""Blueprints that stop short, or that have gone stale, are not trained on."""

import dataclasses
import shutil
from pathlib import Path

import pytest

from tatagen import workflows
from tatagen.blueprints import Blueprint, Pair, read_blueprints, read_cell_blueprints
from tatagen.blueprints.store import BlueprintStore
from tatagen.errors import InputError

from support import ROOT, SAMPLE

STORED = ROOT / "tests" / "stored"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "cache"))


def keep_lines(path, chosen):
    path.write_text("".join(chosen(path.read_text(encoding="utf-8").splitlines(keepends=True))), "utf-8")


@pytest.mark.parametrize("kept", [1, 2])
def test_qa_blueprints_cut_at_a_line_end_are_refused(tmp_path, kept):
    (file := tmp_path / "b.jsonl").write_text(read_blueprints(STORED / "blueprints.jsonl").to_text())
    keep_lines(file, lambda lines: lines[:kept])
    with pytest.raises(InputError, match=f"2 entries, and the file stops after {kept - 1}"):
        workflows.import_blueprints(file, data=STORED / "data")


def test_a_line_may_be_removed_on_purpose_but_a_cut_file_does_not_train(cli, tiny_folder, tmp_path):
    file = Path(workflows.align_blueprints(data=SAMPLE, split="train")[0].file)
    whole = read_cell_blueprints(file)
    keep_lines(file, lambda lines: [lines[0], *lines[2:]])
    assert read_cell_blueprints(file) == whole[1:]
    keep_lines(file, lambda lines: lines[:-1])
    flags = [f"--gin.INITIAL_CHECKPOINT_PATH={tiny_folder}", f"--gin.MODEL_DIR={tmp_path / 'run'}"]
    flags += ["--gin.MIXTURE_OR_TASK_NAME=tata_cell_blueprint_en", "--gin.FINETUNE_STEPS=1"]
    status, _, err = cli("train", "--data", SAMPLE, *flags)
    assert (status, "cut short" in err) == (2, True)


@pytest.mark.parametrize("name", ["eng_blueprints_train.csv", "dev_translated_blueprints_final.csv"])
def test_one_of_the_papers_files_without_its_last_line_is_refused(real_data, tmp_path, name):
    file = Path(shutil.copyfile(real_data / "blueprints" / name, tmp_path / name))
    assert workflows.import_blueprints(file, data=real_data / "tata")
    keep_lines(file, lambda lines: lines[:-1])
    with pytest.raises(InputError, match="cut short"):
        workflows.import_blueprints(file, data=real_data / "tata")


def test_a_file_with_no_end_is_known_to_be_cut_by_its_counts(tmp_path):
    header, first, _ = (STORED / "blueprints.jsonl").read_text().splitlines(keepends=True)
    counted = header.replace("[]", '[{"step": "propositions", "counts": {"references": 2}}]')
    (tmp_path / "b.jsonl").write_text(counted + first)
    with pytest.raises(InputError, match="cut short"):
        workflows.import_blueprints(tmp_path / "b.jsonl", data=STORED / "data")


def test_translations_of_english_blueprints_that_were_replaced_are_set_aside():
    store, english = BlueprintStore(STORED / "data"), read_blueprints(STORED / "blueprints.jsonl")
    store.write("train", english)
    path = Path(
        store.write(
            "train", dataclasses.replace(english, kind="translated").after("translate", english.entries)
        )
    )
    store.write("train", english)
    content = path.read_bytes()
    other = Blueprint((Pair(answer="12", question="How many wells has Kito?"),))
    store.write(
        "train",
        dataclasses.replace(english, entries=(dataclasses.replace(english.entries[0], blueprint=other),)),
    )
    with pytest.raises(InputError, match="blueprints translate"):
        store.read("train", "translated")
    assert [kept.read_bytes() for kept in path.parent.glob("translated.*.jsonl")] == [content]
