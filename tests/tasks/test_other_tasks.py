"""Another project's SeqIO task, which has ids and references but no table."""

import json

import pytest
import seqio
import tensorflow as tf

from tatagen import workflows
from tatagen.errors import InputError
from tatagen.tasks.metric_fns import metric_fn, references_or_text

from support import ROOT

RUN = ROOT / "tests" / "stored" / "run"
TABLE = "Wells | (Town, Wells) (Kito, {}) (Lumo, 7)"
WRITTEN = "Kito has 12 wells, and Lumo has 7."


@pytest.fixture
def task():
    columns = {
        "id": ["north", "south", "south"],
        "inputs": [TABLE.format(count) for count in (12, 13, 14)],
        "targets": ["Something else."] * 3,
        "references": [["Something else.", WRITTEN], ["A second.", ""], ["A third.", ""]],
    }
    feature = seqio.Feature(seqio.SentencePieceVocabulary(str(RUN / "spiece.model")))
    seqio.TaskRegistry.add(
        "wells_in_words",
        seqio.FunctionDataSource(
            lambda split, shuffle_files, seed=None: tf.data.Dataset.from_tensor_slices(columns), ["test"]
        ),
        {"inputs": feature, "targets": feature},
        [seqio.preprocessors.tokenize_and_append_eos],
    )
    yield {"MODEL_DIR": RUN, "MIXTURE_OR_TASK_NAME": "wells_in_words"}
    seqio.TaskRegistry.remove("wells_in_words")


def test_its_ids_and_all_its_references_are_kept(task):
    found = workflows.evaluate(overrides=task)
    assert [one.id for one in found.predictions] == ["north", "south", "south#2"]
    assert [one.references for one in found.examples] == [
        ("Something else.", WRITTEN),
        ("A second.",),
        ("A third.",),
    ]


@pytest.mark.parametrize("flag", ["--metrics=fast", "--metrics=check", "--gin.CONSTRAIN_NUMBERS=True"])
def test_what_needs_a_table_is_refused(cli, task, flag):
    status, out, err = cli("eval", RUN, "--gin.MIXTURE_OR_TASK_NAME=wells_in_words", flag)
    assert (status, out, "table_data" in err) == (2, "", True)


def test_only_predictions_are_replaced_since_the_task_may_read_any_file(cli, task, tmp_path):
    command = ["infer", RUN, "--gin.MIXTURE_OR_TASK_NAME=wells_in_words", "--out", tmp_path / "out"]
    assert (cli(*command)[0], cli(*command)[0]) == (0, 0)
    (tmp_path / "out").write_text("a\tb\n")
    assert (cli(*command)[0], (tmp_path / "out").read_text()) == (2, "a\tb\n")


def test_so_it_is_by_seqios_evaluator():
    targets = [references_or_text("", {"id": 7, "references": [b"Other.", WRITTEN.encode()]}, is_target=True)]
    assert metric_fn(["chrf"])(targets, [WRITTEN]) == {"chrf": pytest.approx(1)}
    with pytest.raises(InputError, match="example 7 has no table"):
        metric_fn()(targets, [WRITTEN])


def test_empty_outputs_are_counted(cli, monkeypatch):
    from tatagen.inference.decoding import Output

    def generate(model, inputs, *_, **__):
        return (
            (n, [Output(text=" " if n else WRITTEN, tokens=(1,), stop="eos")]) for n in range(len(inputs))
        )

    monkeypatch.setattr("tatagen.writing.rounds.generate_as_finished", generate)
    status, out, err = cli("infer", RUN, "--tables", RUN.parent / "data" / "test.json")
    assert (status, json.loads(out.splitlines()[0])["text"]) == (0, WRITTEN)
    assert "1 of 2 outputs are empty" in err
