"""Weights that are not understood are left alone, and damaged ones are refused by name."""

import json
import shutil

import pytest
from run_support import BEST, STEPS, STORED, TABLES, contents, damage, train_flags

from tatagen.cli.main import main

from support import transformers_model

LAST, KEPT = f"checkpoints/checkpoint_{STEPS}", f"checkpoints/checkpoint_{BEST}"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "whole"
    assert main(train_flags(folder)) == 0
    assert {f"checkpoints/{path.name}" for path in (folder / "checkpoints").iterdir()} == {LAST, KEPT}
    return folder


@pytest.fixture
def run(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "run")


def edit(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def add_foreign(run, step, **fields):
    folder = shutil.copytree(
        STORED / "run/checkpoints/checkpoint_150", run / f"checkpoints/checkpoint_{step}"
    )
    edit(folder / "progress.json", step=step, dev_losses=[[step, 0.5]], **fields)
    return folder


def lose_progress(run):
    for path in run.glob("checkpoints/*/progress.json"):
        path.unlink()


def rename_checkpoints(run):
    for path in list((run / "checkpoints").iterdir()):
        path.rename(path.with_suffix(".bak"))


def leave_only(run, folder, name):
    shutil.rmtree(run / "checkpoints")
    shutil.copytree(folder, run / name)


def make_newer(run):
    (run / "checkpoints").rename(run / "weights")
    edit(run / "run.json", format_version=9)


MISHAPS = {
    "no progress.json": (lose_progress, f"{LAST} has no progress.json"),
    "no last progress.json": (lambda run: (run / LAST / "progress.json").unlink(), "has no progress.json"),
    "cut progress.json": (lambda run: (run / LAST / "progress.json").write_text("[]"), "json is damaged"),
    "newer checkpoint": (lambda run: edit(run / LAST / "progress.json", format_version=9), "Upgrade"),
    "renumbered": (lambda run: (run / LAST).rename(run / f"{LAST}0"), f"holds step {STEPS}"),
    "another run's": (lambda run: add_foreign(run, 7), "checkpoint_7 was saved by another run"),
    "no run.json": (lambda run: (run / "run.json").unlink(), "has lost its run.json"),
    "newer run": (make_newer, "format version 9"),
}
BEFORE_A_START = {
    "renamed checkpoints": (rename_checkpoints, f"checkpoint_{BEST}.bak may hold weights"),
    "renamed folder": (lambda run: (run / "checkpoints").rename(run / "checkpoints.old"), "may hold weights"),
    "T5X's": (lambda run: leave_only(run, STORED / "t5x_run/checkpoint_0", "checkpoint_0"), "may hold"),
}


@pytest.mark.parametrize("name", MISHAPS | BEFORE_A_START)
def test_a_run_that_is_not_understood_is_refused_and_left_as_it_is(run, cli, name):
    mishap, message = (MISHAPS | BEFORE_A_START)[name]
    mishap(run)
    before = contents(run)
    status, _, errors = cli(*train_flags(run, FINETUNE_STEPS=8))
    assert (status, contents(run) == before) == (2, True)
    assert message in errors
    if name in MISHAPS:
        status, _, errors = cli("infer", run, "--tables", TABLES)
        assert (status, message in errors) == (2, True)


def test_weights_without_their_progress_can_still_be_named(run, cli):
    expected = cli("infer", run, "--tables", TABLES)[:2]
    lose_progress(run)
    assert cli("infer", run / KEPT, "--tables", TABLES)[:2] == expected


def test_another_runs_weights_are_not_read_with_this_runs_vocabulary(run, cli):
    status, _, errors = cli("infer", add_foreign(run, 1), "--tables", TABLES)
    assert (status, "checkpoint_1 was saved by another run" in errors) == (2, True)


def test_training_removes_only_what_it_saved_and_nobody_changed(run, cli):
    add_foreign(run, 1)
    shutil.copytree(run / KEPT / "params", run / "checkpoints/checkpoint_3/params")
    (run / LAST / "notes.txt").write_text("The one in the paper.")
    for draft in (".export.0a0a0a0a.partial", "checkpoints/.mine.partial"):
        shutil.copytree(run / KEPT, run / draft)
    before = contents(run / "checkpoints")
    status, _, errors = cli(*train_flags(run, FINETUNE_STEPS=7))
    after = contents(run / "checkpoints")
    lost = {name.partition("/")[0] for name in before if after.get(name) != before[name]}
    assert (status, lost - {f"checkpoint_{BEST}"}) == (0, set())
    assert (run / ".export.0a0a0a0a.partial/progress.json").exists()
    assert f"{LAST} has changed since the run saved it" in errors


def test_an_old_checkpoint_that_is_put_back_stays(run, cli):
    kept = shutil.copytree(run / KEPT, run / "checkpoints/checkpoint_2")
    edit(kept / "progress.json", step=2, dev_losses=[])
    assert cli(*train_flags(run))[0] == 0
    assert (kept / "params").is_dir()


def test_a_run_with_no_id_tells_another_runs_checkpoint_by_its_dev_losses(tmp_path, cli):
    run = shutil.copytree(STORED / "run", tmp_path / "run")
    add_foreign(run, 200)
    status, _, errors = cli("infer", run, "--tables", TABLES)
    assert (status, "checkpoint_200 does not continue" in errors) == (2, True)


@pytest.mark.parametrize("part", ["params", "optimizer"])
def test_a_damaged_checkpoint_is_not_resumed(run, cli, part):
    path = damage(run / LAST / part)
    before = contents(run / "checkpoints")
    status, _, errors = cli(*train_flags(run, FINETUNE_STEPS=8))
    assert (status, f"{path} is damaged" in errors, contents(run / "checkpoints") == before) == (
        2,
        True,
        True,
    )


@pytest.mark.parametrize("to", [None, "huggingface", "run", "t5x", "t5x-legacy"])
def test_damaged_weights_are_refused_by_name_in_every_format(run, tmp_path, cli, to):
    model = tmp_path / "export" if to else run
    assert not to or cli("convert", run, model, "--to", to)[0] == 0
    pattern = {None: f"{KEPT}/**/d/*", "huggingface": "*.safetensors", "t5x-legacy": "*/target.*/*"}
    path = damage(model, pattern.get(to, "**/d/*"))
    for command in (("infer", model, "--tables", TABLES), ("convert", model, tmp_path / "again")):
        status, output, errors = cli(*command)
        assert (status, output, f"{path} is damaged" in errors) == (2, "", True)


def test_weights_that_were_replaced_on_purpose_open_once_the_remedy_is_followed(run, tmp_path, cli):
    cli("convert", run, export := tmp_path / "export")
    peer = transformers_model(export)
    peer.lm_head.weight.data = peer.lm_head.weight.data * 2
    peer.save_pretrained(tmp_path / "tuned")
    shutil.copytree(tmp_path / "tuned", export, dirs_exist_ok=True)
    status, _, errors = cli("infer", export, "--tables", TABLES)
    assert (status, f"on purpose, delete {export}/tatagen_checksums.json" in errors) == (2, True)
    (export / "tatagen_checksums.json").unlink()
    assert cli("infer", export, "--tables", TABLES)[0] == 0


@pytest.mark.parametrize("to", ["run", "t5x", "huggingface"])
def test_a_model_that_has_lost_its_added_tokens_is_refused(tiny_folder, tmp_path, cli, to):
    source = shutil.copytree(tiny_folder, tmp_path / "source")
    (source / "added_tokens.json").write_text('{"<sep>": 415}')
    assert cli("convert", source, tmp_path / "export", "--to", to)[0] == 0
    (tmp_path / "export/added_tokens.json").unlink()
    status, _, errors = cli("infer", tmp_path / "export", "--tables", TABLES)
    assert (status, "added_tokens.json is missing" in errors) == (2, True)
