"""T5X's own run files and model files on our tasks, with only the overrides that T5X documents."""

import json

import jax
import pytest

from tatagen.tables import read_folder, read_predictions

from support import SAMPLE
from t5x_support import run_script, t5x, write_data_with_blueprints

pytestmark = pytest.mark.t5x
MODEL = "t5x/examples/t5/mt5/tiny.gin"
# T5X's timer fails at random under this JAX, whatever the task.
TIMER = ["t5x_configs/timer.gin"] * (jax.__version_info__ >= (0, 12))
LENGTHS = {"inputs": 96, "targets": 48}


@pytest.fixture(scope="module")
def stock(tmp_path_factory, vocabulary_file):
    data = write_data_with_blueprints(tmp_path_factory.mktemp("stock") / "data")
    usual = {
        "MIXTURE_OR_TASK_MODULE": "tatagen.tasks",
        "seqio.SentencePieceVocabulary.sentencepiece_model_file": vocabulary_file,
        "network.T5Config.vocab_size": 512,
        "network.T5Config.dtype": "float32",
        "DROPOUT_RATE": 0.0,
    }

    def run(script, name, macros, files=(), **options):
        run_file = f"t5x/configs/runs/{'finetune' if script == 'train' else script}.gin"
        macros = {**usual, "MIXTURE_OR_TASK_NAME": name, **macros}
        environment = {"TATAGEN_DATA": str(data)}
        return run_script(script, [MODEL, run_file, *files], macros, environment=environment, **options)

    return run


def train(stock, name, folder, start, steps, **more):
    macros = {"MODEL_DIR": folder, "INITIAL_CHECKPOINT_PATH": start, "TRAIN_STEPS": steps}
    return stock(
        "train",
        name,
        {**macros, "TASK_FEATURE_LENGTHS": LENGTHS, "BATCH_SIZE": 4, "EVAL_STEPS": 1, **more},
        TIMER,
    )


def metrics(folder, task):
    return json.loads((folder / "inference_eval" / f"{task}-metrics.jsonl").read_text())


@pytest.fixture(scope="module")
def checkpoint(stock, tmp_path_factory):
    """Trained from random weights, so that its optimiser state is T5X's own, as mT5's is."""
    folder = tmp_path_factory.mktemp("run")
    assert "never read" not in train(stock, "tata_cell_taught_en", folder, [], 2, TEACHER_EXAMPLES=6)
    assert metrics(folder, "tata_cell_blueprint_en")["step"] == 2
    return folder / "checkpoint_2"


@pytest.mark.parametrize(("name", "task"), [("tata_vanilla", "_sw"), ("tata_english_blueprint_en", "")])
def test_finetune_gin_trains_and_names_the_macros_that_it_ignores(stock, checkpoint, tmp_path, name, task):
    printed = train(stock, name, tmp_path, checkpoint, 4, MAX_NEW_TOKENS=9, REQUIRE_SHARED_VALUE=True)
    assert "never read them: MAX_NEW_TOKENS." in printed
    assert metrics(tmp_path, name + task)["step"] == 4


@pytest.mark.parametrize("name", ["tata_vanilla", "tata_cell_taught"])
def test_score_reads_what_infer_gin_writes_and_agrees_with_eval_gin(stock, checkpoint, tmp_path, cli, name):
    """The sample lacks five of the mixtures' languages, and no teacher has a test split."""
    macros = {"CHECKPOINT_PATH": checkpoint, "TASK_FEATURE_LENGTHS": LENGTHS}
    macros["utils.RestoreCheckpointConfig.dtype"] = "float32"
    stock("infer", name, {**macros, "INFER_OUTPUT_DIR": tmp_path / "out"})
    stock("eval", name, {**macros, "EVAL_OUTPUT_DIR": tmp_path})
    assert sorted(one.id for one in read_predictions(tmp_path / "out")) == sorted(
        row.id for row in read_folder(SAMPLE)["test"]
    )
    task = f"{name.replace('taught', 'blueprint')}_fr"
    file = tmp_path / "out" / f"{task}-predict.jsonl-00000-of-00001"
    status, out, _ = cli("score", file, "--tables", SAMPLE / "test.json", "--json")
    assert (status, json.loads(out)["overall"]["chrf"]) == (0, pytest.approx(metrics(tmp_path, task)["chrf"]))
    assert metrics(tmp_path, task)["chrf"] > 0


def test_eval_gin_needs_no_lengths_and_leaves_room_for_a_blueprint(stock, checkpoint, tmp_path):
    macros = {"CHECKPOINT_PATH": checkpoint, "EVAL_OUTPUT_DIR": tmp_path}
    assert "'targets': 384}" in stock("eval", "tata_translated_blueprint_sw", macros)
    assert "chrf" in metrics(tmp_path, "tata_translated_blueprint_sw")


@pytest.mark.parametrize("script", ["eval", "infer"])
@pytest.mark.parametrize("whose", ["stock", "ours"])
def test_tensorflow_starts_without_the_gpu(stock, checkpoint, tiny_folder, tmp_path, script, whose):
    macros = {f"{script.upper()}_OUTPUT_DIR": tmp_path, "TASK_FEATURE_LENGTHS": LENGTHS}
    if whose == "stock":
        printed = stock(script, "tata_vanilla_en", {**macros, "CHECKPOINT_PATH": checkpoint}, gpu=True)
    else:
        macros |= {"CHECKPOINT_PATH": tiny_folder, "TATAGEN_DATA": SAMPLE, "MAX_NEW_TOKENS": 2}
        printed = t5x(script, ["gin/mixtures/vanilla_en.gin"], macros, gpu=True)
    assert "TensorFlow starts with 0 of 1 GPUs" in printed
