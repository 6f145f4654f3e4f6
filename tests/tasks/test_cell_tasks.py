import itertools
from pathlib import Path

import gin
import pytest
import seqio

import tatagen.tasks
from tatagen import workflows
from tatagen.errors import InputError
from tatagen.experiment.config import load_experiment
from tatagen.experiment.training_data import read_training_examples
from tatagen.model.vocabulary import load_vocabulary
from tatagen.training.schedule import Schedule

from support import table_row, write_data

LENGTHS = {"inputs": 512, "targets": 512}
HIGHER, FALSE = "Kito has more wells (12) than Lumo (7).", "Lumo has 12 wells."
TARGET = f"Blueprint: higher Wells: Kito = 12; than Lumo = 7 Verbalisation: {HIGHER}"
OTHER = (("Town", "Wells"), ("Zola", 3), ("Yara", 4))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    grids = ((("Town", "Wells"), ("Kito", count), ("Lumo", 7)) for count in range(20, 60))
    unreferenced = [table_row(f"A-en-{index}", [], grid) for index, grid in enumerate(grids, 2)]
    return write_data(
        tmp_path_factory.mktemp("data"),
        train=[table_row("A-en-1", [FALSE, HIGHER]), table_row("A-fr-1", ["Rien."]), *unreferenced],
        dev=[table_row("B-en-1", [FALSE, HIGHER]), table_row("B-en-2", [FALSE], OTHER)],
        test=[table_row("C-en-1", [FALSE], OTHER)],
        ru=[table_row("D-ru-1")],
    )


@pytest.fixture(autouse=True)
def environment(monkeypatch, folder, vocabulary_file):
    monkeypatch.setenv("TATAGEN_DATA", str(folder))
    monkeypatch.setenv("TATAGEN_VOCAB", str(vocabulary_file))
    yield
    gin.clear_config()


def texts(name, split, field="targets_pretokenized"):
    dataset = seqio.get_mixture_or_task(name).get_dataset(LENGTHS, split, shuffle=False, num_epochs=1)
    return [row[field].decode() for row in dataset.as_numpy_iterator()]


def test_training_has_only_aligned_references_and_other_splits_have_every_table():
    assert texts("tata_cell_blueprint_en", "train") == [TARGET]
    assert texts("tata_cell_blueprint_en", "validation") == [TARGET, ""]
    assert texts("tata_cell_blueprint_ru", "test", "id") == ["D-ru-1"]
    assert seqio.get_mixture_or_task("tata_cell_blueprint_en").num_input_examples("test") == 1


def test_the_tasks_read_the_file_that_align_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path))
    path = Path(workflows.align_blueprints(split="train")[0].file)
    path.write_text(path.read_text().replace(f'"text": "{HIGHER}"', '"text": "Edited."'))
    assert texts("tata_cell_blueprint_en", "train") == [TARGET.replace(HIGHER, "Edited.")]


def test_the_teacher_writes_from_training_tables_only_under_any_prefix(folder):
    tatagen.tasks.register("taught", data_dir=folder, teacher_examples=60)
    targets = texts("taught_cell_teacher_en", "train")
    assert len(targets) == 60 and all(target.startswith("Blueprint: ") for target in targets)
    assert all("Kito" in target or "Lumo" in target for target in targets)
    # Only a shuffled copy gives Kito the value that every table gives Lumo.
    assert {"Kito = 7" in target for target in targets} == {True, False}
    assert seqio.get_mixture_or_task("taught_cell_teacher_en").splits == ("train",)


def test_a_share_of_the_lessons_is_set_a_sentence_at_a_time():
    gin.parse_config(["TEACHER_EXAMPLES = 40", "SENTENCE_SHARE = 1.0"])
    inputs, targets = (
        texts("tata_cell_teacher_en", "train", f"{name}_pretokenized") for name in ("inputs", "targets")
    )
    assert len(targets) == 40 and all(one.startswith("Say: ") for one in inputs)
    assert not any("Blueprint" in one for one in targets)
    assert HIGHER in targets


def test_seqio_and_the_engines_mix_the_teacher_in_at_the_same_rate(vocabulary_file):
    macros = {"TEACHER_EXAMPLES": 399, "TEACHER_RATE": 0.6}
    gin.parse_config([f"{name} = {value}" for name, value in macros.items()])
    mixture = seqio.get_mixture_or_task("tata_cell_taught_en")
    rows = mixture.get_dataset(LENGTHS, "train", seed=0, copy_pretokenized=True).as_numpy_iterator()
    drawn = [row["targets_pretokenized"].decode() for row in itertools.islice(rows, 600)]
    assert drawn.count(TARGET) / 600 == pytest.approx(0.4, abs=0.07)

    experiment = load_experiment(
        ["gin/mixtures/cell_blueprint_en.gin"], macros | {"EPOCHS": 1, "PACKING": False, "SENTENCE_SHARE": 0}
    )
    examples = read_training_examples(experiment, load_vocabulary(vocabulary_file))
    (reference,) = examples.training[0].groups[0].targets
    batches = Schedule(examples.training, experiment.recipe, 512).batches()
    targets = [tuple(row[row > 0]) for batch in batches for row in batch.decoder_target_tokens]
    assert targets.count(reference) / len(targets) == pytest.approx(0.4, abs=0.03)
    assert [group.targets for group in examples.dev] == [(reference,)]


@pytest.mark.parametrize(("rate", "shares"), [(0.5, [0.5, 0.25, 0.25]), (0, [1, 0, 0])])
def test_the_languages_teachers_share_the_rate(rate, shares):
    gin.parse_config(f"TEACHER_RATE = {rate}")
    mixture = seqio.get_mixture_or_task("tata_cell_taught")
    tasks = [
        seqio.TaskRegistry.get(f"tata_cell_{name}") for name in ("blueprint_en", "teacher_en", "teacher_fr")
    ]
    assert [mixture.get_rate(task) / mixture.total_rate for task in tasks] == pytest.approx(shares)
    assert ["train" in task.splits for task in tasks] == list(map(bool, shares))


@pytest.mark.parametrize("binding", ["TEACHER_RATE = 1", "TEACHER_EXAMPLES = -1"])
def test_a_setting_out_of_range_is_refused(binding):
    gin.parse_config(binding)
    with pytest.raises(InputError, match=binding.replace("=", "is")):
        texts("tata_cell_taught_en", "train")
