"""Train, resume, eval and infer through T5X's own scripts, at a tiny size."""

import dataclasses
import json
import re
import shutil
import sys

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray

from tatagen import workflows
from tatagen.experiment.models import load_model
from tatagen.grammar.table.plans import Planner
from tatagen.model import orbax_trees
from tatagen.model.huggingface import export_model
from tatagen.tables import Prediction, format_predictions, read_folder, read_predictions
from tatagen.training.run_folder import RunFolder

from corpus_support import write_corpus
from stata_support import WITH_SENTINELS
from support import largest_difference, noisy_params
from t5x_support import call, in_new_process, on_hosts, t5x, write_data_with_blueprints

pytestmark = pytest.mark.t5x
MESHES = pytest.mark.parametrize("devices", [1, 4], ids=["one device", "2x2"])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_data_with_blueprints(tmp_path_factory.mktemp("t5x") / "data")


@pytest.fixture(scope="module")
def macros(data, tiny_model):
    model = dataclasses.replace(tiny_model, architecture=WITH_SENTINELS, params=noisy_params(WITH_SENTINELS))
    export_model(model, data.parent / "start")
    return {
        "INITIAL_CHECKPOINT_PATH": data.parent / "start",
        "TATAGEN_DATA": data,
        "TASK_FEATURE_LENGTHS": {"inputs": 96, "targets": 64},
        "FINETUNE_STEPS": 4,
        "EVAL_PERIOD": 2,
        "EVAL_TABLES": 0,
        "BATCH_SIZE": 3,
        "SCHEDULE": "constant",
        "WARMUP_STEPS": 0,
        "LEARNING_RATE": 0.01,
        "DROPOUT_RATE": 0.0,
        "MAX_NEW_TOKENS": 8,
        "NUM_PARTITIONS": 2,
        "SHARDING": "full",
        # T5X has neither shortcut, so the built-in engine that it is compared with does without.
        "TRIM_VOCABULARY": False,
        "BFLOAT16_PRODUCTS": False,
    }


def dev_losses(folder):
    (logs,) = (folder / "training_eval").iterdir()
    events = EventAccumulator(str(logs), size_guidance={"tensors": 0}).Reload().Tensors("loss")
    return {event.step: make_ndarray(event.tensor_proto).item() for event in events}


def train_in_two_parts(files, macros, devices, folder):
    """Checks the result against the built-in engine's, which is trained in one go."""
    t5x("train", files, {**macros, "FINETUNE_STEPS": 2}, devices=devices)
    printed = t5x("train", files, macros, devices=devices)
    assert "Starting main loop over steps 2-4" in printed
    assert f"A mesh of {'2 x 2' if devices == 4 else '1 x 1'} devices" in printed
    ours = workflows.train(files, {**macros, "MODEL_DIR": folder / "builtin"})
    for step, loss in RunFolder(ours.folder).checkpoints.latest().dev_losses:
        assert dev_losses(macros["MODEL_DIR"])[step] == pytest.approx(loss, abs=1e-3)


def logged_metrics(folder, task):
    return json.loads((folder / "inference_eval" / f"{task}-metrics.jsonl").read_text())


@MESHES
@pytest.mark.parametrize("mixture", ["vanilla", "english_blueprint", "translated_blueprint"])
def test_each_mixture_trains_resumes_evaluates_and_infers(macros, data, tmp_path, mixture, devices):
    files = [f"gin/mixtures/{mixture}.gin"]
    macros = {**macros, "MODEL_DIR": tmp_path / "run"}
    train_in_two_parts(files, macros, devices, tmp_path)
    t5x("eval", files, {**macros, "EVAL_OUTPUT_DIR": tmp_path / "eval"}, devices=devices)
    t5x("infer", files, {**macros, "INFER_OUTPUT_DIR": tmp_path / "infer"}, devices=devices)

    written = tmp_path / "infer" / "predictions.jsonl"
    assert set(read_predictions(written)) == set(workflows.infer(overrides={"MODEL_DIR": tmp_path / "run"}))
    chrf = workflows.score(written, data / "test.json").by_language["fr"]["chrf"]
    assert logged_metrics(tmp_path / "eval", f"tata_{mixture}_fr")["chrf"] == pytest.approx(chrf)


@MESHES
def test_cell_blueprints_train_and_decode_under_the_same_constraints(macros, data, tmp_path, devices):
    files = ["gin/mixtures/cell_blueprint.gin"]
    macros = {**macros, "MODEL_DIR": tmp_path / "run", "TEACHER_EXAMPLES": 12, "MAX_NEW_TOKENS": 64}
    macros |= {"SENTENCE_SHARE": 0}  # Otherwise only the built-in engine asks for a sentence at a time.
    train_in_two_parts(files, macros, devices, tmp_path)
    t5x("eval", files, {**macros, "EVAL_OUTPUT_DIR": tmp_path / "eval"}, devices=devices)
    t5x("infer", files, {**macros, "INFER_OUTPUT_DIR": tmp_path / "infer"}, devices=devices)

    written = read_predictions(tmp_path / "infer" / "predictions.jsonl")
    run = {"MODEL_DIR": tmp_path / "run", "NUM_ROUNDS": 1}
    assert set(written) == set(workflows.infer(overrides=run))
    rows = {row.id: row for row in read_folder(data)["test"]}
    for one in written:
        assert Planner(rows[one.id].table, rows[one.id].language).from_text(one.blueprint).cells == one.cells
    raw = workflows.infer(["gin/decoding/raw.gin"], run)
    chrf = workflows.score(raw, data / "test.json").by_language["fr"]["chrf"]
    assert logged_metrics(tmp_path / "eval", "tata_cell_blueprint_fr")["chrf"] == pytest.approx(chrf)


@MESHES
def test_stata_trains_resumes_evaluates_and_scores(macros, data, tmp_path, devices):
    files, run = ["gin/mixtures/stata_qe.gin"], tmp_path / "run"
    macros = {**macros, "MODEL_DIR": run, "STATA_SPLIT": "dev", "RESET_LOGIT": devices == 1}
    train_in_two_parts(files, macros, devices, tmp_path)
    workflows.calibrate_stata(run, data=data)
    t5x(
        "eval",
        files,
        {**macros, "EVAL_OUTPUT_DIR": tmp_path / "eval", "CHECKPOINT_PATH": run / "checkpoint_4"},
        devices=devices,
    )
    expected = workflows.evaluate_stata(run / "checkpoint_4", data=data).correlation.r
    assert logged_metrics(tmp_path / "eval", "stata_qe")["pearson"] == pytest.approx(expected, abs=1e-3)

    leaky = {**macros, "EVAL_OUTPUT_DIR": tmp_path / "eval", "STATA_SPLIT": "tables"}
    assert "trained with STATA_SPLIT = 'dev'" in t5x("eval", files, leaky, succeeds=False)

    rows = read_folder(data)["test"][:3]
    texts = [Prediction(id=row.id, text=text) for row in rows for text in ("No.", row.references[0])]
    (tmp_path / "texts.jsonl").write_text(format_predictions(texts))
    inputs = {"PREDICTIONS": tmp_path / "texts.jsonl", "TABLES": data / "test.json"}
    t5x(
        "infer",
        [],
        {**macros, **inputs, "INFER_OUTPUT_DIR": tmp_path},
        run_file="stata_score",
        devices=devices,
    )
    found = [json.loads(line) for line in (tmp_path / "scores.jsonl").read_text().splitlines()]
    ours = workflows.score_with_stata(texts, rows, model=run)
    assert found == [{"id": name, "score": pytest.approx(result.score, abs=1e-4)} for name, result in ours]
    assert ours[0][1].probability is not None


@pytest.fixture(scope="module")
def overfitted(macros, data):
    """From a checkpoint with a million steps behind it, with all the options that save memory."""
    workflows.convert(macros["INITIAL_CHECKPOINT_PATH"], start := data.parent / "pretrained", "t5x")
    shutil.rmtree(start / "checkpoint_0")
    state = {"target": noisy_params(WITH_SENTINELS), "state": {"step": np.array(1_000_000, np.int32)}}
    orbax_trees.write_tree(start / "checkpoint_1000000", state, "state")
    macros = {
        **macros,
        **{"MODEL_DIR": data.parent / "overfitted", "INITIAL_CHECKPOINT_PATH": start, "DROPOUT_RATE": 0.1},
        **{"FINETUNE_STEPS": 8, "OPTIMIZER": "adafactor", "BATCH_SIZE": 4},
        # The first steps learn and the last wreck the model, so the best checkpoint lies between.
        **{"LEARNING_RATE": 4.0, "WARMUP_STEPS": 8},
        **{
            "NUM_MICROBATCHES": 2,
            "REMAT": True,
            "SCAN_LAYERS": True,
            "MIXTURE_OR_TASK_NAME": "tata_vanilla_en",
        },
    }
    t5x("train", [], macros)
    return macros


def test_pretraining_steps_are_added_and_the_best_checkpoint_is_kept_and_used(overfitted, tmp_path):
    losses = dev_losses(overfitted["MODEL_DIR"])
    best = min(losses, key=losses.get)
    assert sorted(losses) == list(range(1_000_000, 1_000_009, 2))
    assert 1_000_000 < best < 1_000_008
    assert {path.name for path in overfitted["MODEL_DIR"].glob("checkpoint_*")} == {
        f"checkpoint_{best}",
        "checkpoint_1000008",
    }
    assert f"checkpoint_{best}." in t5x("infer", [], {**overfitted, "INFER_OUTPUT_DIR": tmp_path})
    again = {**overfitted, "INFER_OUTPUT_DIR": tmp_path, "REPETITION_PENALTY": 2}
    assert "other settings" in t5x("infer", [], again, succeeds=False)


def test_a_resumed_run_equals_an_uninterrupted_one_bit_for_bit(overfitted, tmp_path):
    t5x("train", [], {**overfitted, "MODEL_DIR": tmp_path, "FINETUNE_STEPS": 4})
    # What a bucket holds if the next save is cut off while its files are being moved.
    (tmp_path / "checkpoint_1000006.tmp-1").mkdir()
    (tmp_path / "checkpoint_1000006").mkdir()
    (tmp_path / "checkpoint_1000006.tmp-1" / "target.token_embedder.embedding").touch()
    shutil.copy(tmp_path / "checkpoint_1000004" / "checkpoint", tmp_path / "checkpoint_1000006")
    t5x("train", [], {**overfitted, "MODEL_DIR": tmp_path})
    ends = (
        load_model(folder / "checkpoint_1000008").params for folder in (tmp_path, overfitted["MODEL_DIR"])
    )
    assert largest_difference(*ends) == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"LEARNING_RATE": 0.5}, "LEARNING_RATE was 4.0 and is now 0.5"),
        ({"EPOCS": 3}, "Did you mean EPOCHS"),
        ({"TRAIN_STEPS": 1_000_100}, "FINETUNE_STEPS"),
    ],
)
def test_slips_are_refused(overfitted, change, message):
    assert message in t5x("train", [], {**overfitted, **change}, succeeds=False)


def test_a_models_folder_is_not_taken_for_a_new_run(macros, tmp_path):
    folder = shutil.copytree(macros["INITIAL_CHECKPOINT_PATH"], tmp_path / "model")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert "or a model" in t5x("train", [], {**macros, "MODEL_DIR": folder}, succeeds=False)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_task_without_tables_is_not_left_unconstrained_in_silence(overfitted, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "no_tables.py").write_text(
        """
import seqio
import tensorflow as tf

def rows(split, shuffle_files, seed=None):
    return tf.data.Dataset.from_tensors({"inputs": [5, 1], "targets": [6, 1]})

features = seqio.get_mixture_or_task("tata_vanilla_en").output_features
seqio.TaskRegistry.add("no_tables", seqio.FunctionDataSource(rows, ["test"]), features)
"""
    )
    changes = {
        "MIXTURE_OR_TASK_MODULE": "no_tables",
        "MIXTURE_OR_TASK_NAME": "no_tables",
        "CONSTRAIN_NUMBERS": True,
    }
    printed = t5x(
        "infer", [], {**overfitted, **changes, "INFER_OUTPUT_DIR": tmp_path / "out"}, succeeds=False
    )
    assert "has no tables" in printed


def test_reading_an_orbax_checkpoint_removes_nothing(overfitted, tmp_path):
    checkpoint = (
        shutil.copytree(overfitted["INITIAL_CHECKPOINT_PATH"], tmp_path / "copy") / "checkpoint_1000000"
    )
    (kept := checkpoint / "notes.orbax-checkpoint-tmp").mkdir()
    t5x("infer", [], {**overfitted, "CHECKPOINT_PATH": checkpoint, "INFER_OUTPUT_DIR": tmp_path / "out"})
    assert kept.exists()


def test_two_hosts_train_and_infer_as_one_does(macros, tmp_path):
    macros = {
        **macros,
        "MODEL_DIR": tmp_path / "run",
        "NUM_PARTITIONS": 1,
        "INFER_OUTPUT_DIR": tmp_path / "out",
    }
    files = ["gin/mixtures/vanilla_en.gin"]
    for script in ("train", "infer"):
        assert all(f"Process ID: {n}" in x for n, x in enumerate(on_hosts(2, script, files, macros)))
    alone = workflows.train(files, {**macros, "MODEL_DIR": tmp_path / "builtin"})
    assert dev_losses(tmp_path / "run")[alone.best_step] == pytest.approx(alone.best_dev_loss, abs=1e-3)
    ours = workflows.infer(overrides={"MODEL_DIR": tmp_path / "run"})
    assert read_predictions(tmp_path / "out" / "predictions.jsonl") == ours


@pytest.mark.parametrize("hosts", [1, 2])
def test_a_streamed_run_that_is_killed_resumes_bit_for_bit(macros, tmp_path, monkeypatch, hosts):
    monkeypatch.syspath_prepend(tmp_path)
    macros = {**macros, **write_corpus(tmp_path, f"streamed_on_{hosts}"), "NUM_PARTITIONS": 1}
    macros |= {"TASK_FEATURE_LENGTHS": {"inputs": 32, "targets": 32}, "FINETUNE_STEPS": 30, "EVAL_PERIOD": 10}
    whole, killed = (
        {**macros, "MODEL_DIR": tmp_path / name, "DROPOUT_RATE": 0.1} for name in ("whole", "killed")
    )
    on_hosts(hosts, "train", [], whole)
    on_hosts(hosts, "train", [], killed, environment={"KILL_AFTER_STEP": "22"}, succeeds=False)
    assert all("over steps 20-30" in printed for printed in on_hosts(hosts, "train", [], killed))
    ends = (load_model(run["MODEL_DIR"] / "checkpoint_30").params for run in (whole, killed))
    assert largest_difference(*ends) == 0


def test_a_streamed_mixture_trains_as_in_the_built_in_engine(macros, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("tatagen.tasks.reading.HELD_TOKENS", 0)  # The corpus's module sets these three.
    for name in ("_WINDOW_EXAMPLES", "_WINDOW_EXAMPLES_A_ROW"):
        monkeypatch.setattr(f"tatagen.training.streaming.{name}", 0)
    macros = {**macros, **write_corpus(tmp_path, "streamed_twice"), "MODEL_DIR": tmp_path / "run"}
    train_in_two_parts([], macros, 4, tmp_path)


def test_what_t5x_ignores_is_said_and_running_out_of_memory_has_a_remedy(macros, tmp_path):
    changes = {"TRIM_VOCABULARY": True, "EVAL_METRICS": ["chrf"], "FINETUNE_STEPS": 1, "MODEL_DIR": tmp_path}
    printed = t5x("train", ["gin/mixtures/vanilla_en.gin"], {**macros, **changes})
    before_training = printed.partition("Starting main loop")[0]
    named = re.findall(r"\] (\w+) = .* does not apply", before_training)
    assert sorted(named) == ["NUM_PARTITIONS", "TRIM_VOCABULARY"]
    assert "higher NUM_MICROBATCHES" in in_new_process(call, __file__, "end_for_want_of_memory")


def end_for_want_of_memory():
    import jax

    import tatagen.t5x.arguments.job  # noqa: F401

    try:
        jax.numpy.zeros(2**50, bool).block_until_ready()
    except jax.errors.JaxRuntimeError:
        sys.excepthook(*sys.exc_info())


def test_a_loss_that_is_not_finite_stops_the_run_before_it_saves(macros, tmp_path):
    changes = {
        "MODEL_DIR": tmp_path,
        "LEARNING_RATE": 1e38,
        "EVAL_PERIOD": 4,
        "MIXTURE_OR_TASK_NAME": "tata_vanilla_en",
    }
    assert "not finite by step 4" in t5x("train", [], {**macros, **changes}, succeeds=False)
    assert [path.name for path in tmp_path.glob("checkpoint_*")] == ["checkpoint_0"]
