import hashlib
import logging
import os
import resource
import shutil
import time

import pytest
import seqio

import tatagen
from tatagen.errors import InputError
from tatagen.experiment import splits
from tatagen.experiment.caches import splits as keys
from tatagen.experiment.caches.splits import cached
from tatagen.experiment.config import load_experiment
from tatagen.model.vocabulary import load_vocabulary
from tatagen.tasks import reading
from tatagen.tasks.metric_fns import METRIC_MACROS
from tatagen.tasks.stock_t5x import TASK_MACROS

from stata_support import write_annotated_sample
from support import PIECES, table_row, write_data, write_vocabulary

GRID = (("Ìlú", 2014), ("Kito", 12.0), ("Lumo", "7"))


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    """A small stand-in for the package's files, and an empty cache folder."""
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "cache"))
    root = tmp_path / "package"
    for name in ("src/__init__.py", "src/words.json", "tasks/source.py"):
        edit_earlier(root / name, "")
    monkeypatch.setattr(tatagen, "__file__", str(root / "src" / "__init__.py"))
    monkeypatch.setattr(keys, "config_root", lambda: root)
    monkeypatch.setattr(splits, "_own_tasks", reading.registered())
    yield root
    keys._installed_code.cache_clear()


def edit_earlier(path, text):
    """As if before this process began."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (0, 0))
    keys._installed_code.cache_clear()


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
def is_read(data, vocabulary, monkeypatch):
    """Whether asking for a split has SeqIO read it. A stand-in answers for SeqIO."""
    asked = []
    monkeypatch.setattr(reading, "read_split", lambda *arguments: asked.append(arguments) or [])

    def is_read(split="train", vocabulary=vocabulary, **macros):
        asked.clear()
        splits.read_tasks(experiment(data, **macros), split, vocabulary, required=False)
        return bool(asked)

    assert [is_read(), is_read()] == [True, False]
    return is_read


def experiment(data, **macros):
    return load_experiment(overrides={"TATAGEN_DATA": data, **macros})


def test_cached_equals_uncached_with_the_same_warnings(data, vocabulary, reads, caplog, monkeypatch):
    def read():
        caplog.clear()
        tasks = splits.read_tasks(experiment(data), "train", vocabulary)
        return repr(tasks), [row for row in caplog.record_tuples if not row[2].startswith("Preparing")]

    first, again = read(), read()
    assert reads == ["tata_vanilla"]
    monkeypatch.setenv("TATAGEN_SPLIT_CACHE", "0")
    assert first == again == read()
    assert len(reads) == 2
    assert repr(GRID) in again[0]
    assert "Left out of tata_vanilla" in again[1][0][2]


def test_a_stata_split_keeps_its_card(tmp_path, vocabulary, reads):
    folder = write_annotated_sample(tmp_path / "annotated")
    stata = experiment(folder, MIXTURE_OR_TASK_NAME="stata_qe", STATA_LANGUAGES=["en"])
    first, again = (splits.read_tasks(stata, "train", vocabulary) for _ in range(2))
    assert (again, reads) == (first, ["stata_qe"])
    assert again[0].card.selection.stata_languages == ["en"]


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
        patch.setattr(splits, "open_data_set", lambda folder: pytest.fail("parsed again"))
        splits.with_data_folder(experiment(data))
    (data / "test.json").symlink_to("nowhere")
    for _ in range(2):
        with pytest.raises(InputError, match=r"test\.json"):
            splits.with_data_folder(experiment(data))


def test_each_setting_of_the_data_has_the_split_read_again(is_read):
    changes = {
        "MIXTURE_OR_TASK_NAME": "tata_vanilla_en",
        "TASK_FEATURE_LENGTHS": {"inputs": 512, "targets": 511},
        "MISSING_REFERENCES": "tag",
        "REQUIRE_SHARED_VALUE": not load_experiment().data.require_shared_value,
        "CUT_BETWEEN_CELLS": not load_experiment().data.cut_between_cells,
        "TEACHER_SEED": 1,
        "SENTENCE_SHARE": 0.5,
        "INPUT_FORM": "headed",
        "DATA_LANGUAGES": ["en"],
        "STATA_SPLIT": "tables",
        "STATA_LANGUAGES": ["en"],
    }
    assert is_read("validation")
    assert [name for name, value in changes.items() if not is_read(**{name: value})] == []


def test_other_settings_do_not_and_the_tasks_are_not_given_them(is_read, data, vocabulary, monkeypatch):
    assert not is_read(MODEL_DIR="runs/other", RANDOM_SEED=5, NUM_BEAMS=2, SPLIT="validation")
    given = {}
    monkeypatch.setattr(reading, "read_split", lambda *arguments: given.update(arguments[4]) or [])
    splits.read_tasks(experiment(data), "test", vocabulary, required=False)
    assert TASK_MACROS - given.keys() == {*METRIC_MACROS, "TATAGEN_VOCAB"}
    assert "RANDOM_SEED" not in given


def test_each_file_counts_by_its_content_alone(is_read, data, tmp_path):
    checksum = hashlib.sha256((data / "train.json").read_bytes()).hexdigest()
    stored = tmp_path / "cache" / "blueprints" / checksum[:16]
    files = [stored / "english.jsonl", stored / "a_later_kind.jsonl", data / "all_human_annotations.csv"]
    for path in (*files, data / "dev.json", data / "ru.jsonl", data / "train.json"):
        for text in "12":  # The same size and time.
            edit_earlier(path, text)
            assert is_read(), path
    (data / "train.json").touch()
    assert not is_read()


def test_the_vocabulary_counts_by_its_content(is_read, vocabulary_file, tmp_path):
    assert not is_read(vocabulary=load_vocabulary(shutil.copy(vocabulary_file, tmp_path / "copy.model")))
    assert is_read(vocabulary=load_vocabulary(write_vocabulary(tmp_path / "less.model", PIECES - 20)))


def test_an_edit_or_an_upgrade_has_the_split_read_again(is_read, package, monkeypatch):
    monkeypatch.syspath_prepend(package)
    for name in (
        "src/__init__.py",
        "src/words.json",
        "tasks/source.py",
        "src/new.py",
        "x-9.dist-info/RECORD",
    ):
        edit_earlier(package / name, "# Edited.")
        assert is_read(), name


def test_nothing_is_cached_for_remote_places_or_for_code_edited_under_a_running_process(is_read, package):
    for name in ("TATAGEN_DATA", "TATAGEN_CACHE") * 2:
        assert is_read(**{name: "gs://bucket/folder"})
    os.utime(package / "tasks" / "source.py", (time.time() - 0.01,) * 2)
    keys._installed_code.cache_clear()
    assert [is_read(), is_read()] == [True, True]


@pytest.mark.parametrize(
    "damage",
    [
        lambda old: b"",
        lambda old: old[:-1],
        lambda old: old[:-5] + b"?" + old[-4:],
        lambda old: old[:12] + old[13:],
    ],
)
def test_a_damaged_entry_is_made_again(is_read, tmp_path, damage):
    (entry,) = tmp_path.glob("cache/splits-*/*")
    entry.write_bytes(damage(entry.read_bytes()))
    assert [is_read(), is_read()] == [True, False]


def test_nothing_is_kept_if_a_file_changed_meanwhile_or_warnings_were_silenced(data, tmp_path):
    assert cached(lambda: (data / "ru.json").write_text("[]"), experiment(data).data, ()) == 2
    logging.getLogger("tatagen").setLevel(logging.ERROR)
    assert cached(lambda: 3, experiment(data).data, ()) == 3
    assert not list(tmp_path.glob("cache/splits-*/*"))


def test_a_full_disk_only_leaves_the_result_uncached(data, tmp_path):
    settings, limits = experiment(data).data, resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        found = cached(lambda: os.urandom(5000), settings, ())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (len(found), list(tmp_path.glob("cache/splits-*/*"))) == (5000, [])


def test_a_program_that_has_set_up_no_logging_still_sees_the_warnings(data, capsys):
    logger = logging.getLogger("tatagen")
    logger.handlers, logger.propagate = [], False
    for _ in range(2):
        cached(lambda: logging.getLogger("tatagen.tasks").warning("Left out."), experiment(data).data, ())
    assert capsys.readouterr().err == "Left out.\n" * 2
