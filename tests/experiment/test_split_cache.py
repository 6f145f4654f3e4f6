import dataclasses
import hashlib
import logging
import os
import shutil
import time
from typing import NamedTuple

import numpy as np
import pytest
import seqio

import tatagen
from tatagen.errors import InputError
from tatagen.experiment import splits
from tatagen.experiment.caches import split_key as keys
from tatagen.experiment.caches import typed_json
from tatagen.experiment.caches.splits import cached_split
from tatagen.experiment.config import Data, load_experiment
from tatagen.inference.inputs import Tokenized
from tatagen.model.vocabulary import load_vocabulary
from tatagen.tables import Example, Table
from tatagen.tasks import reading
from tatagen.training.task_data import TaskData

from stata_support import write_annotated_sample
from support import PIECES, table_row, write_data, write_vocabulary

GRID = (("Ìlú", 2014), ("Kito", 12.0), ("Lumo", "7"))


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    """A small stand-in for the package's files, and an empty cache folder."""
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "cache"))
    root = tmp_path / "package"
    for name in ("src/__init__.py", "src/words.json", "tasks/source.py", "preprocess/stage.py"):
        edit_earlier(root / name, "")
    monkeypatch.setattr(tatagen, "__file__", str(root / "src" / "__init__.py"))
    monkeypatch.setattr(keys, "config_root", lambda: root)
    monkeypatch.setattr(splits, "_own_tasks", reading.registered())
    yield root
    keys._package.cache_clear()


def edit_earlier(path, text):
    """As if before this process began."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (0, 0))
    keys._package.cache_clear()


@pytest.fixture
def data(tmp_path):
    train = [table_row("A-en-1", ["Kito has 12.", "Lumo has 7."], GRID), table_row("A-sw-1")]
    return write_data(tmp_path / "data", train=train, dev=[table_row("B-en-1")])


@pytest.fixture
def vocabulary(vocabulary_file):
    return load_vocabulary(vocabulary_file)


@pytest.fixture
def reads(monkeypatch):
    """The names that SeqIO was asked for."""
    asked, real = [], reading.read_split
    monkeypatch.setattr(reading, "read_split", lambda name, *rest: asked.append(name) or real(name, *rest))
    return asked


@pytest.fixture
def key(data, vocabulary):
    def key(split="train", vocabulary=vocabulary, **macros):
        return keys.split_key(experiment(data, **macros), split, vocabulary)

    return key


def experiment(data, **macros):
    return load_experiment(overrides={"TATAGEN_DATA": data, **macros})


def test_cached_equals_uncached_with_the_same_warnings(data, vocabulary, reads, caplog, monkeypatch):
    def read():
        caplog.clear()
        tasks = splits.read_tasks(experiment(data), "train", vocabulary)
        return repr(tasks), [row for row in caplog.record_tuples if not row[2].startswith("Preparing")]

    first, cached = read(), read()
    assert reads == ["tata_vanilla"]
    monkeypatch.setenv("TATAGEN_SPLIT_CACHE", "0")
    assert first == cached == read()
    assert len(reads) == 2
    assert repr(GRID) in cached[0]
    assert "Left out of tata_vanilla" in cached[1][0][2]


def test_a_stata_split_keeps_its_card(tmp_path, vocabulary, reads):
    folder = write_annotated_sample(tmp_path / "annotated")
    stata = experiment(folder, MIXTURE_OR_TASK_NAME="stata_qe", STATA_LANGUAGES=["en"])
    first, cached = (splits.read_tasks(stata, "train", vocabulary) for _ in range(2))
    assert (cached, reads) == (first, ["stata_qe"])
    assert cached[0].card.selection.stata_languages == ["en"]


def test_tasks_from_other_code_are_never_cached(data, vocabulary, reads, tmp_path):
    def read(**macros):
        splits.read_tasks(
            experiment(data, MIXTURE_OR_TASK_NAME="tata_vanilla_sw", **macros), "train", vocabulary
        )

    read(MIXTURE_OR_TASK_MODULE="json")
    assert not list(tmp_path.glob("cache/splits-*/*"))
    read()
    seqio.MixtureRegistry.add("someone_elses", ["tata_vanilla_sw"], default_rate=1.0)
    try:
        read()
    finally:
        seqio.MixtureRegistry.remove("someone_elses")
    assert len(reads) == 3


def test_a_folder_is_parsed_once_and_refused_as_soon_as_it_is_spoilt(data, monkeypatch):
    splits.with_data_folder(experiment(data))
    with monkeypatch.context() as patch:
        patch.setattr(splits, "read_folder", lambda folder: pytest.fail("parsed again"))
        splits.with_data_folder(experiment(data))
    (data / "test.json").symlink_to("nowhere")
    for _ in range(2):
        with pytest.raises(InputError, match=r"test\.json"):
            splits.with_data_folder(experiment(data))


def test_each_setting_of_the_data_changes_the_key(key):
    changes = {
        "MIXTURE_OR_TASK_NAME": "tata_vanilla_en",
        "TASK_FEATURE_LENGTHS": {"inputs": 512, "targets": 511},
        "MISSING_REFERENCES": "tag",
        "REQUIRE_SHARED_VALUE": not load_experiment().data.require_shared_value,
        "CUT_BETWEEN_CELLS": not load_experiment().data.cut_between_cells,
        "STATA_SPLIT": "tables",
        "STATA_LANGUAGES": ["en"],
    }
    found = [key(), key("validation"), *(key(**{name: value}) for name, value in changes.items())]
    assert len(set(found) - {None}) == len(found)


def test_settings_that_come_after_reading_do_not_unless_a_task_names_one(key, package):
    assert key() == key(MODEL_DIR="runs/other", RANDOM_SEED=5, NUM_BEAMS=2, SPLIT="train") is not None
    edit_earlier(package / "tasks" / "source.py", 'settings.get("RANDOM_SEED")')
    assert key() != key(RANDOM_SEED=5)


def test_a_new_macro_counts_and_so_does_the_file_that_it_names(data, vocabulary, tmp_path):
    later = dataclasses.make_dataclass("Later", ["teacher"], bases=(Data,), frozen=True, kw_only=True)

    def key(teacher):
        plain = experiment(data)
        changed = dataclasses.replace(plain, data=later(**vars(plain.data), teacher=teacher))
        return keys.split_key(changed, "train", vocabulary)

    found = [key("one"), key("two")]
    for text in "12":
        (tmp_path / "choices.json").write_text(text)
        found.append(key(str(tmp_path / "choices.json")))
    assert len(set(found) - {None}) == 4
    assert key(str(tmp_path)) is None


def test_each_file_changes_the_key_by_its_content_alone(key, data, tmp_path):
    checksum = hashlib.sha256((data / "train.json").read_bytes()).hexdigest()
    stored = tmp_path / "cache" / "blueprints" / checksum[:16]
    files = [stored / "english.jsonl", stored / "a_later_kind.jsonl", data / "all_human_annotations.csv"]
    found = [key()]
    for path in (*files, data / "dev.json", data / "ru.jsonl", data / "train.json"):
        for text in "12":  # The same size and time.
            edit_earlier(path, text)
            found.append(key())
    assert len(set(found) - {None}) == len(found)
    (data / "train.json").touch()
    assert key() == found[-1]


def test_the_vocabulary_counts_by_its_content(key, vocabulary_file, tmp_path):
    assert key() == key(vocabulary=load_vocabulary(shutil.copy(vocabulary_file, tmp_path / "copy.model")))
    assert key() != key(vocabulary=load_vocabulary(write_vocabulary(tmp_path / "less.model", PIECES - 20)))


def test_an_edit_or_an_upgrade_changes_the_key(key, package, monkeypatch):
    found = [key()]
    for name in ("src/__init__.py", "src/words.json", "tasks/source.py", "preprocess/stage.py", "src/new.py"):
        edit_earlier(package / name, "# Edited.")
        found.append(key())
    monkeypatch.setattr(keys, "library_versions", lambda: {"sentencepiece": "99"})
    keys._package.cache_clear()
    found.append(key())
    assert len(set(found) - {None}) == len(found)


def test_there_is_no_key_for_remote_places_or_for_code_edited_under_a_running_process(key, package):
    assert key(TATAGEN_DATA="gs://bucket/tata") is key(TATAGEN_CACHE="gs://bucket/cache") is None
    os.utime(package / "tasks" / "source.py", (time.time() - 0.01,) * 2)
    assert key() is None


def one_task(rate=1.0):
    row = Tokenized(example=Example(id="A-en-1", table=Table(grid=GRID)), inputs=(5, 1))
    return [TaskData(name="task", rate=rate, rows=[row], checksums={})]


def test_nothing_is_kept_that_would_not_come_back_the_same(tmp_path):
    changing = iter("12")
    assert cached_split(lambda: next(changing), one_task) == one_task()
    assert cached_split(lambda: "key", lambda: one_task(np.float32(1))) == one_task()
    logging.getLogger("tatagen").setLevel(logging.ERROR)
    assert cached_split(lambda: "key", one_task) == one_task()
    assert not list(tmp_path.glob("cache/splits-*/*"))


def test_a_task_that_stores_its_own_blueprints_is_kept_the_first_time(key, data, tmp_path):
    def read():
        checksum = hashlib.sha256((data / "train.json").read_bytes()).hexdigest()
        edit_earlier(tmp_path / "cache" / "blueprints" / checksum[:16] / "aligned.jsonl", "{}")
        return one_task()

    cached_split(key, read)
    assert cached_split(key, lambda: pytest.fail("read again")) == one_task()


def test_typed_json_keeps_types_and_builds_only_tatagens_records():
    value = (
        one_task(),
        {1: [1.0, True, None], ("a",): frozenset("b")},
        {"tuple": []},
        float("inf"),
        "\ud800",
    )
    assert repr(typed_json.loads(typed_json.dumps(value))) == repr(value)
    with pytest.raises(TypeError):
        typed_json.dumps(NamedTuple("Foreign", [("field", int)])(1))
    for name in ("pathlib:Path", "tatagen.files:write_atomically", "tatagen.tasks.settings:Settings"):
        with pytest.raises(TypeError, match="not a plain value"):
            typed_json.loads(f'{{"{name}": []}}')
