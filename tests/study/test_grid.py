"""A study's grid, its names and its dry run. Nothing is trained."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from study.study_support import write_data_set

from tatagen import workflows
from tatagen.blueprints import read_cell_blueprints
from tatagen.blueprints.store import BlueprintStore
from tatagen.errors import InputError
from tatagen.study.runner import StudyRunner
from tatagen.study.setups import load_study
from tatagen.study.steps import Steps
from tatagen.tables import read_examples, read_folder

from support import ROOT, SAMPLE

VANILLA = {"SETUPS": {"vanilla": {}}}


@pytest.fixture
def steps(grid, tmp_path):
    """The places of each cell of the grid, with these overrides."""

    def of(data=SAMPLE, **overrides):
        runner = StudyRunner([grid], VANILLA | overrides, tmp_path / "study", data, [])
        return [Steps(job, runner.out) for job in runner.jobs]

    return of


def commands(script):
    return [shlex.split(line) for line in script.splitlines() if line and line[0] != "#"]


@pytest.mark.parametrize("languages", ["en", ["en", "fr"]])
def test_edited_cell_blueprints_make_a_new_run_that_learns_them(steps, tmp_path, monkeypatch, languages):
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "cache"))
    data = shutil.copytree(SAMPLE, tmp_path / "data")
    (data / "train.json").write_text(json.dumps(json.loads((data / "train.json").read_text())[::7]))

    def run():
        return steps(data, SETUPS={"cells": {}}, LANGUAGES=[languages])[0].run

    before = run().name
    stored = Path(workflows.align_blueprints(data=data, split="train")[0].file)
    assert run().name == before
    lines = list(map(json.loads, stored.read_text().splitlines()))
    next(line for line in lines if "text" in line and "-en-" in line["example_id"])["text"] = "Edited."
    stored.write_text("".join(json.dumps(line) + "\n" for line in lines))
    after = run()
    after.plan.training.write(after.out)
    learnt = read_cell_blueprints(
        BlueprintStore(after.plan.training.folder(after.out)).path("train", "cells")
    )
    assert after.name != before and "Edited." in [entry.text for entry in learnt]


def test_cells_keep_the_places_that_the_release_gave_them(tmp_path, monkeypatch):
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "cache"))
    data = ROOT / "tests/stored/data"
    earlier = Path(BlueprintStore(data).path("train", "cells")).with_name("cells-3c91ac69b998.jsonl")
    earlier.parent.mkdir(parents=True)
    earlier.write_text(
        (ROOT / "tests/stored/cell_blueprints.jsonl").read_text().replace("Kito has", "It has")
    )
    jobs = StudyRunner(["gin/studies/small.gin"], {"SEEDS": [0]}, tmp_path, data, []).jobs
    assert [Steps(job, Path()).outputs.as_posix() for job in jobs[:4]] == [
        "outputs/vanilla-en-seed0-2ad5c4ae43/test-52509d01e9",
        "outputs/english-en-seed0-cce68f098f/test-0275d24794",
        "outputs/cells-en-seed0-379e641d5c/test-4d779229e0",  # The same run, with room for a paragraph.
        "outputs/grammar/test-a7d7f5acff",
    ]


def test_dev_texts_are_in_a_runs_name_only_if_they_choose_its_checkpoint(steps):
    def name(**macros):
        return steps(MACROS=macros)[0].run.name

    assert name() == name(EVAL_TABLES=5, TOP_K=3)
    changes = ({"EVAL_TABLES": 5}, {"EVAL_TABLES": 6}, {"EVAL_TABLES": 5, "TOP_K": 3})
    assert len({name(), *(name(BEST_METRIC="chrf", **change) for change in changes)}) == 4
    swept = steps(SETUPS={"vanilla": {"macros": {"BEST_METRIC": "chrf"}, "sweep": {"TOP_K": [3]}}})
    assert len({one.run.name for one in swept}) == 1


def test_mixed_data_names_a_run_by_its_rows_and_keeps_its_own_languages(steps, tmp_path):
    folders = [write_data_set(tmp_path / name, train=size) for name, size in (("a", 8), ("b", 8), ("c", 9))]
    a, b, c = (steps(MACROS={"MIXED_DATA": [str(one)]})[0].run for one in folders)
    rated = steps(MACROS={"MIXED_DATA": {str(folders[0]): 0.5}})[0].run
    assert a.name == b.name and len({a.name, c.name, rated.name, steps()[0].run.name}) == 4
    assert (a.macros["MIXTURE_OR_TASK_NAME"], a.macros["DATA_LANGUAGES"]) == ("tata_vanilla", None)
    a.plan.training.write(a.out)
    assert {row.language for row in read_folder(a.plan.training.folder(a.out))["train"]} == {"en"}


def test_all_is_the_training_languages_and_a_tag_has_its_regions(steps, tmp_path):
    data = write_data_set(tmp_path / "data", ["de", "pt-BR", "ja"], dev=3, test=2)
    every, portuguese = steps(data, LANGUAGES=["all", "pt"])
    assert every.job.point.name == "vanilla/tiny/de+ja+pt-BR/seed0/test:de+pt-BR"
    assert every.run.plan.training.folder(every.out) == data
    assert portuguese.run.macros["DATA_LANGUAGES"] == ["pt-BR"]


def test_copies_keep_highlights_languages_and_files(steps, tmp_path):
    data = write_data_set(tmp_path / "data", ["de", "pt-BR", "ja"])
    (cell,) = steps(data, LANGUAGES=[["de", "ja"]])
    given = {split: [x for x in rows if x.language != "pt-BR"] for split, rows in read_folder(data).items()}
    wanted = [(x.id, x.language, x.highlights, x.table) for x in (*given["train"], *given["test"])]
    cell.run.plan.training.write(cell.out)
    assert len(cell.job.tables.examples) == 2
    shutil.rmtree(data)
    copied = [
        *read_folder(cell.run.plan.training.folder(cell.out))["train"],
        *read_examples(cell.job.tables.path),
    ]
    assert [(x.id, x.language, x.highlights, x.table) for x in copied] == wanted


def test_a_plan_reads_no_table(grid, tmp_path, monkeypatch):
    monkeypatch.delattr("tatagen.tables.datasets.given_tables.GivenTable.read")
    data = write_data_set(tmp_path / "data")
    script = workflows.plan_study([grid], {"LANGUAGES": ["all"]}, out=tmp_path, data=data)
    assert "# vanilla/tiny/de/seed0/validation: train and decode" in script


def test_a_limit_draws_the_same_tables_in_each_language_by_its_seed(steps):
    def drawn(count, seed):
        (cell,) = steps(LANGUAGES=["all"], TEST_TABLES=count, TEST_TABLES_SEED=seed)
        return {row.id for row in cell.job.tables.rows}

    two = drawn(2, 0)
    assert len(two) == 6 and {name.replace("-fr-", "-en-") for name in two} < two
    assert two < drawn(3, 0) and two != drawn(2, 1)


def test_sweeps_cross_and_only_training_values_make_runs(steps):
    sweep = {"LEARNING_RATE": [0.02, 0.5], "REPETITION_PENALTY": [1.2, 2.0, 3.0]}
    trials = [one for one in steps(SETUPS={"vanilla": {"sweep": sweep}}) if one.job.point.test_set != "test"]
    pairs = [(one.macros["LEARNING_RATE"], one.macros["REPETITION_PENALTY"]) for one in trials]
    assert pairs == [(0.02, 1.2), (0.02, 2.0), (0.02, 3.0), (0.5, 1.2), (0.5, 2.0), (0.5, 3.0)]
    assert len({one.run.name for one in trials}) == 2


def test_a_run_is_named_after_the_one_that_it_starts_from(steps, tmp_path):
    def second(size):
        first = {"kind": "vanilla", "data": str(write_data_set(tmp_path / str(size), train=size))}
        setups = {"first": first | {"test_sets": [], "seeds": [7]}, "vanilla": {"start_from": "first"}}
        return [one.run for one in steps(SETUPS=setups, LANGUAGES=["en", "fr"])]

    english, french = second(8)
    assert english.start.name == french.start.name and english.start.name.startswith("vanilla-de-seed7-")
    assert len({english.name, second(9)[0].name, steps()[0].run.name}) == 3


def test_a_dry_run_writes_nothing_and_its_commands_name_the_same_settings(cli, grid, tmp_path):
    status, out, _ = cli("study", grid, "--out", tmp_path / "a b", "--data", SAMPLE, "--dry-run")
    found = commands(out)
    assert status == 0 and not any(tmp_path.iterdir()) and "has 4 cells" in out
    assert [command[2] for command in found] == ["t5x.train", "t5x.infer", "t5x.infer"]
    assert {"--gin.REPETITION_PENALTY=9.0", '--gin.SPLIT="validation"'} < set(found[2])
    assert all(any(f'MODEL_DIR="{tmp_path / "a b"}' in flag for flag in command) for command in found)
    assert out.count("# If dev chooses") == out.count('SPLIT="test"') == 2


def test_a_dry_run_into_a_bucket_selects_with_the_built_in_engine_and_keeps_the_search_paths(grid):
    setups = {"SETUPS": {"vanilla": {"macros": {"NUM_CANDIDATES": 2}}}}
    script = workflows.plan_study([grid], setups, out="gs://b/x", data=SAMPLE, gin_search_paths=["a", "b"])
    train, infer = commands(script)
    (folder,) = (flag for flag in train if flag.startswith('--gin.MODEL_DIR="gs://b/x/'))
    assert infer[:2] == ["tatagen", "infer"] and folder in infer
    assert train[-1] == infer[-1] == "--gin_search_paths=a,b"


def test_a_dry_run_trains_what_a_run_starts_from_and_keeps_its_input_form(grid, tmp_path):
    first = {"kind": "vanilla", "data": str(write_data_set(tmp_path / "data")), "test_sets": []}
    setups = {"SETUPS": {"first": first, "vanilla": {"start_from": "first"}}}
    one, two, infer = commands(workflows.plan_study([grid], setups, out=tmp_path, data=SAMPLE))
    (folder,) = (flag for flag in one if flag.startswith("--gin.MODEL_DIR="))
    assert folder.replace("MODEL_DIR", "INITIAL_CHECKPOINT_PATH") in two
    assert '--gin.INPUT_FORM="headed"' in set(two) & set(infer)


@pytest.mark.parametrize("path", sorted((ROOT / "gin" / "studies").glob("*.gin")), ids=lambda path: path.stem)
def test_each_shipped_grid_loads(path, tmp_path):
    if path.stem == "defaults":
        with pytest.raises(InputError, match="SETUPS"):
            load_study([path], None, ())
    else:
        served = {"LLM": "any", "LLM_URL": "http://127.0.0.1:1/v1"}
        runner = StudyRunner([path], {"TRAIN_ON_DEV": False, "SEEDS": [0], **served}, tmp_path, SAMPLE, ())
        assert runner.settings.study_name == path.stem and runner.size == len(runner.jobs)


def test_a_run_may_learn_from_a_sample_of_the_tables_or_from_a_part_of_dev(steps):
    def learnt(**overrides):
        run = steps(LANGUAGES=["en"], **overrides)[0].run
        run.plan.training.write(run.out)
        splits = read_folder(run.plan.training.folder(run.out))
        return ({row.id for row in splits[name] if row.language == "en"} for name in ("train", "validation"))

    train, dev = learnt()
    few, same_dev = learnt(TRAIN_TABLES=3)
    assert len(few) == 3 and few < train and same_dev == dev
    first, second = learnt(TRAIN_ON_DEV=True, DEV_FOLDS=2)
    assert first | second == dev and abs(len(first) - len(second)) <= 1 and first.isdisjoint(second)
    with pytest.raises(InputError, match="train_tables"):
        steps(TRAIN_TABLES=0)


def test_an_optional_set_up_is_left_out_with_its_followers_where_its_data_is_not_there(
    steps, tmp_path, caplog
):
    other = {"kind": "vanilla", "data": str(tmp_path / "absent"), "optional": True}
    setups = {
        "vanilla": {},
        "other": other,
        "then": {"kind": "vanilla", "start_from": "other", "optional": True},
    }
    assert {one.job.point.setup for one in steps(SETUPS=setups)} == {"vanilla"}
    assert "Left out the set-up then" in caplog.text
    with pytest.raises(InputError, match="absent"):
        steps(SETUPS={"other": other | {"optional": False}})


def test_a_set_up_whose_optional_start_is_left_out_starts_from_the_pretrained_model(steps, tmp_path, caplog):
    other = {"kind": "vanilla", "data": str(tmp_path / "absent"), "optional": True}
    (step,) = steps(SETUPS={"other": other, "vanilla": {"start_from": "other"}})
    assert step.job.run.start is None
    assert "Without other, the set-up vanilla starts from the pretrained model" in caplog.text


def test_a_language_with_no_file_refuses_the_grammar_unless_that_is_optional(steps, tmp_path, caplog):
    data = write_data_set(tmp_path / "data", "ja")
    for kind in ("grammar", "cells"):
        with pytest.raises(InputError, match=f"set-up {kind}.*no language file for Japanese"):
            steps(data, SETUPS={"vanilla": {}, kind: {}}, LANGUAGES=["all"])
    script = workflows.plan_study(["gin/studies/own_data.gin"], out=tmp_path, data=data)
    assert "has 1 cells" in script and "Left out the set-up grammar" in caplog.text


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"SETUPS": {"vanila": {}}}, "vanila.*kind is among"),
        ({"SETUPS": {"vanilla": {"sizes": ["huge"]}}}, "sizes of SETUPS"),
        ({"SETUPS": {"vanilla": {"sweep": {"TOP_K": 5}}}}, "sweep"),
        ({"SETUPS": {"vanilla": {"sweep": {"TOP_K": []}}}}, "sweep"),
        ({"SETUPS": {"vanilla": {"seed": [1]}}}, "a dictionary with any of"),
        ({"MACROS": {"EPOCS": 1}}, "EPOCS"),
        ({"MACROS": {"MODEL_DIR": "x"}}, "which the study sets"),
        ({"MACROS": {"DATA_LANGUAGES": ["fr"]}}, "Use LANGUAGES"),
        ({"MACROS": {"MIXED_DATA": [str(SAMPLE)]}}, "the data folder itself"),
        ({"MACROS": {"MIXTURE_OR_TASK_NAME": "mine"}}, "MIXTURE_OR_TASK_MODULE"),
        ({"SETUPS": {"vanilla": {"sweep": {"FAST_EPOCHS": [1]}}}}, "only other macros read"),
        ({"SETUPS": {"vanilla": {"data": "nowhere"}}}, "set-up vanilla: nowhere does not exist"),
        ({"SETUPS": {"vanilla": {"start_from": "vanilla"}}}, "in a circle"),
        ({"SETUPS": {"vanilla": {"start_from": "grammar"}, "grammar": {}}}, "start_from of"),
        ({"SETUPS": {"vanilla": {"seeds": [1, 2]}, "cells": {"start_from": "vanilla"}}}, "seeds lack 0"),
        (
            {"SETUPS": {"vanilla": {"sweep": {"EPOCHS": [9]}}, "cells": {"start_from": "vanilla"}}},
            "one value",
        ),
        ({"LANGUAGES": ["de"]}, "An entry of LANGUAGES.*en, fr, sw"),
        ({"TEST_LANGUAGES": ["de"]}, "TEST_LANGUAGES"),
        ({"TEST_TABLES": 0}, "TEST_TABLES"),
        ({"CHOOSE_BY": "chef"}, "no metric called 'chef'"),
        ({"STUDY_NAME": "../x"}, "STUDY_NAME"),
    ],
)
def test_a_slip_in_the_grid_is_refused_before_any_work(grid, tmp_path, overrides, message):
    with pytest.raises(InputError, match=message):
        workflows.study([grid], overrides, out=tmp_path, data=SAMPLE)
    assert not any(tmp_path.iterdir())
