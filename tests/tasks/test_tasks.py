import collections
import itertools
import json
import logging
import os
import subprocess
import sys

import gin
import pytest
import seqio
import tensorflow as tf

import tatagen.tasks
from tatagen.errors import InputError
from tatagen.inference.inputs import tokenize
from tatagen.model.vocabulary import load_vocabulary
from tatagen.tables import linearize, read_examples
from tatagen.tasks.reading import read_split

from support import PIECES, SAMPLE, table_row, write_data, write_vocabulary

LENGTHS = {"inputs": 512, "targets": 512}
TRAIN = [
    table_row("A-en-1", ["Kito has 12.", "Wells matter."]),
    table_row("A-en-2", []),
    table_row("A-en-3", ["Nothing is said."]),
    table_row("A-fr-1", ["Kito en a 12."]),
]
DEV = [
    table_row("B-en-1", ["First.", "Second."]),
    table_row("B-sw-1", ["Kwanza."]),
    table_row("B-sw-1", ["Pili."]),
]
RUSSIAN = [table_row("C-ru-1"), table_row("C-en-1")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_data(tmp_path_factory.mktemp("data"), train=TRAIN, dev=DEV, ru=RUSSIAN)


@pytest.fixture(autouse=True)
def environment(monkeypatch, folder, vocabulary_file):
    monkeypatch.setenv("TATAGEN_DATA", str(folder))
    monkeypatch.setenv("TATAGEN_VOCAB", str(vocabulary_file))
    yield
    gin.clear_config()


def records(name, split, lengths=LENGTHS, **options):
    provider = seqio.get_mixture_or_task(name)
    return list(
        provider.get_dataset(lengths, split, shuffle=False, num_epochs=1, **options).as_numpy_iterator()
    )


def field(rows, name):
    return [row[name].decode() for row in rows]


def test_training_has_an_example_for_each_reference(vocabulary_file):
    rows = records("tata_vanilla_en", "train")
    assert field(rows, "targets_pretokenized") == ["Kito has 12.", "Wells matter.", "Nothing is said."]
    assert field(rows, "inputs_pretokenized")[0] == "Wells | (Town, Wells) (Kito, 12) (Lumo, 7)"
    assert rows[0]["targets"].tolist() == [*load_vocabulary(vocabulary_file).encode("Kito has 12."), 1]
    assert seqio.get_mixture_or_task("tata_vanilla").num_input_examples("train") == 4


def test_other_splits_have_an_example_for_each_table_even_in_languages_without_training_rows():
    rows = records("tata_vanilla", "validation", passthrough_features=["id"], copy_pretokenized=True)
    found = dict(zip(field(rows, "id"), field(rows, "targets_pretokenized"), strict=True))
    assert found == {"B-en-1": "First.", "B-sw-1": "Kwanza.", "B-sw-1#2": "Pili."}


def test_russian_is_a_zero_shot_test_outside_the_mixture():
    assert field(records("tata_vanilla_ru", "test"), "id") == ["C-ru-1"]
    assert "test" not in seqio.get_mixture_or_task("tata_vanilla").splits


def test_tables_without_references_can_be_tagged():
    gin.parse_config("MISSING_REFERENCES = %CHOICE\nCHOICE = 'tag'")
    rows = records("tata_vanilla_en", "train")
    assert [text[-2:] for text in field(rows, "inputs_pretokenized")] == [" 1", " 1", " 0", " 1"]
    assert rows[2]["targets"].tolist() == [1]
    assert seqio.get_mixture_or_task("tata_vanilla_en").num_input_examples("train") == 4
    assert field(records("tata_vanilla_en", "validation"), "inputs_pretokenized")[0].endswith(" 1")


def test_references_that_share_no_value_can_be_left_out():
    gin.parse_config("REQUIRE_SHARED_VALUE = True")
    assert field(records("tata_vanilla_en", "train"), "targets_pretokenized") == ["Kito has 12."]
    assert seqio.get_mixture_or_task("tata_vanilla_en").num_input_examples("train") == 1
    assert len(records("tata_vanilla_en", "validation")) == 1


@pytest.mark.parametrize(("between_cells", "missing"), [(True, "skip"), (True, "tag"), (False, "skip")])
def test_cuts_keep_the_end_token_and_agree_with_the_tokeniser_that_needs_no_tensorflow(
    vocabulary_file, between_cells, missing
):
    vocabulary = load_vocabulary(vocabulary_file)
    macros = {"TATAGEN_DATA": str(SAMPLE), "CUT_BETWEEN_CELLS": between_cells, "MISSING_REFERENCES": missing}
    (task,) = read_split("tata_vanilla_en", "train", {"inputs": 64, "targets": 200}, vocabulary, macros)
    assert {row.was_cut for row in task.rows} == {True, False}
    for row in task.rows:
        twin = tokenize(row.example, vocabulary, 64, between_cells=between_cells, tagged=missing == "tag")
        assert (row.inputs, row.was_cut) == (twin.inputs, twin.was_cut)
        assert len(row.inputs) <= 64
        assert row.inputs[-1] == 1
        if between_cells:
            assert vocabulary.decode(row.inputs).endswith(") 1" if missing == "tag" else ")")
        elif row.was_cut:
            assert len(row.inputs) == 64


def test_a_title_that_fills_the_input_and_a_long_target_are_cut_with_their_end_tokens():
    row = records("tata_vanilla_en", "train", {"inputs": 2, "targets": 3})[0]
    assert [row["inputs"].shape, row["targets"].shape, row["inputs"][-1], row["targets"][-1]] == [
        (2,),
        (3,),
        1,
        1,
    ]
    assert row["inputs_cut"]
    assert row["targets_cut"]


def test_changed_files_are_prepared_again_and_the_data_folder_is_left_alone(tmp_path):
    gin.parse_config(f"TATAGEN_DATA = '{tmp_path}'")
    for reference in ("One.", "Two."):
        write_data(tmp_path, train=[table_row("A-ha-1", [reference])])
        assert field(records("tata_vanilla_ha", "train"), "targets_pretokenized") == [reference]
    assert os.listdir(tmp_path) == ["train.json"]


def test_shards_divide_the_examples():
    shards = [records("tata_vanilla_en", "train", shard_info=seqio.ShardInfo(index, 2)) for index in (0, 1)]
    assert sorted(field(shards[0] + shards[1], "targets_pretokenized")) == sorted(
        field(records("tata_vanilla_en", "train"), "targets_pretokenized")
    )


def test_what_a_folder_lacks_is_left_out_with_a_notice(vocabulary_file, caplog):
    with caplog.at_level(logging.WARNING):
        tasks = read_split("tata_vanilla", "train", LENGTHS, load_vocabulary(vocabulary_file), {})
    assert {task.name: task.rate for task in tasks} == {"tata_vanilla_en": 3, "tata_vanilla_fr": 1}
    assert "tata_vanilla_yo" in caplog.text
    with pytest.raises(InputError, match=r"no Swahili examples in the split 'train'.*validation"):
        records("tata_vanilla_sw", "train")


def test_seqio_evaluates_against_every_reference(vocabulary_file):
    evaluator = seqio.Evaluator(
        "tata_vanilla_en", seqio.EncDecFeatureConverter(pack=False), "validation", sequence_length=LENGTHS
    )
    second = [*load_vocabulary(vocabulary_file).encode("Second."), 1]
    metrics, _ = evaluator.evaluate(compute_metrics=True, predict_fn=lambda dataset: [(0, second)])
    assert metrics.result()["tata_vanilla_en"]["chrf"] == 1


def test_the_tasks_join_another_projects_mixture(vocabulary_file):
    feature = seqio.Feature(seqio.SentencePieceVocabulary(str(vocabulary_file)))
    pairs = {"inputs": ["ask"], "targets": ["answer"]}
    seqio.TaskRegistry.add(
        "other_project",
        seqio.FunctionDataSource(
            lambda split, shuffle_files, seed=None: tf.data.Dataset.from_tensor_slices(pairs), ["train"]
        ),
        {"inputs": feature, "targets": feature},
        preprocessors=[seqio.preprocessors.tokenize, seqio.preprocessors.append_eos],
    )
    mixture = seqio.MixtureRegistry.add("other_mixture", [("other_project", 1), ("tata_vanilla", 1)])
    dataset = mixture.get_dataset(LENGTHS, "train", seed=0, copy_pretokenized=True)
    counts = collections.Counter(
        field(itertools.islice(dataset.as_numpy_iterator(), 800), "targets_pretokenized")
    )
    assert counts["answer"] == pytest.approx(400, abs=50)
    assert counts["Kito en a 12."] == pytest.approx(100, abs=35)
    tasks = read_split("other_mixture", "train", LENGTHS, load_vocabulary(vocabulary_file), {})
    assert [task.rate for task in tasks] == [1, 0.75, 0.25]
    assert tasks[0].rows[0].example.references == ("answer",)
    (task,) = read_split(
        "other_project", "train", {"inputs": 9, "targets": 2}, load_vocabulary(vocabulary_file), {}
    )
    assert (len(task.rows[0].targets), task.rows[0].targets[-1], task.rows[0].was_cut) == (2, 1, True)


def test_a_task_whose_source_takes_no_seed_is_read(vocabulary_file):
    feature = seqio.Feature(seqio.SentencePieceVocabulary(str(vocabulary_file)))
    pairs = {"inputs": [[5, 1]], "targets": [[6, 1]]}
    source = seqio.FunctionDataSource(
        lambda split, shuffle_files: tf.data.Dataset.from_tensor_slices(pairs), ["train"]
    )
    seqio.TaskRegistry.add("seedless", source, {"inputs": feature, "targets": feature})
    (task,) = read_split("seedless", "train", LENGTHS, load_vocabulary(vocabulary_file), {})
    assert [(row.inputs, row.targets) for row in task.rows] == [((5, 1), (6, 1))]


def test_another_prefix_has_its_own_folder_and_vocabulary(tmp_path, vocabulary_file):
    other = write_vocabulary(tmp_path / "other.model", pieces=PIECES - 20)
    tatagen.tasks.register("mine", data_dir=SAMPLE, vocabulary=other)
    first = next(row for row in read_examples(SAMPLE / "test.json") if row.language == "sw")
    expected = load_vocabulary(other).encode(linearize(first.table))
    assert records("mine_vanilla_sw", "test")[0]["inputs"].tolist() == [*expected, 1]
    with pytest.raises(InputError, match=r"(?s)other\.model.*the model's is .*spiece\.model"):
        read_split("mine_vanilla_sw", "test", LENGTHS, load_vocabulary(vocabulary_file), {})


def test_no_data_folder_is_a_clear_error(monkeypatch):
    monkeypatch.delenv("TATAGEN_DATA")
    with pytest.raises(InputError, match="Set TATAGEN_DATA"):
        records("tata_vanilla_en", "train")


def test_preparing_never_asks_google_cloud_storage(tmp_path, monkeypatch):
    from tensorflow_datasets.core.utils import gcs_utils

    for name in ("gcs_path", "gcs_dataset_info_files", "is_dataset_on_gcs"):
        monkeypatch.setattr(gcs_utils, name, lambda *args: pytest.fail("asked Google Cloud Storage"))
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path))
    assert len(records("tata_vanilla_fr", "train")) == 1


def test_importing_reads_no_data_and_reading_hides_accelerators_from_tensorflow(folder, vocabulary_file):
    program = f"""
import tensorflow as tf, tatagen.tasks
hidden = []
real = tf.config.set_visible_devices
def hide(devices, kind):
    from tensorflow.python.eager import context
    assert not context.context()._initialized, "too late: TensorFlow has claimed its devices"
    real(devices, kind)
    hidden.append((devices, kind))
tf.config.set_visible_devices = hide
from tatagen.model.vocabulary import load_vocabulary
from tatagen.tasks.reading import read_split
vocabulary = load_vocabulary({str(vocabulary_file)!r})
read_split("tata_vanilla_en", "train", {LENGTHS}, vocabulary, dict(TATAGEN_DATA={str(folder)!r}))
print(hidden)
"""
    environment = {**os.environ, "TATAGEN_DATA": "/no/such/folder", "TATAGEN_VOCAB": "/no/such.model"}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert done.stdout == "[([], 'GPU'), ([], 'TPU')]\n", done.stderr


def test_real_inputs_are_tatas_linearised_inputs(real_data):
    gin.parse_config(f"TATAGEN_DATA = '{real_data / 'tata'}'")
    rows = json.loads((real_data / "tata" / "test.json").read_text(encoding="utf-8"))
    expected = [row["linearized_input"] for row in rows if "-yo-" in row["example_id"]]
    assert field(records("tata_vanilla_yo", "test"), "inputs_pretokenized") == expected
    assert len(records("tata_vanilla_en", "train")) == 902
