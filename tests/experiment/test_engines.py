"""Every macro means the same in both engines, or a run says that it does not apply."""

import re

import pytest

from tatagen import workflows
from tatagen.experiment import engines
from tatagen.experiment.config import load_experiment
from tatagen.experiment.gin_macros import config_root, read_bindings
from tatagen.tasks.metric_fns import METRIC_MACROS
from tatagen.tasks.stock_t5x import TASK_MACROS

from support import SAMPLE

# By the code that reads them for both engines. Add a macro here only once both are seen to act on it.
SHARED = {
    "the tasks": "MIXTURE_OR_TASK_NAME MIXTURE_OR_TASK_MODULE TASK_FEATURE_LENGTHS MISSING_REFERENCES SPLIT "
    "REQUIRE_SHARED_VALUE TEACHER_EXAMPLES TEACHER_RATE TEACHER_SEED SENTENCE_SHARE "
    "CUT_BETWEEN_CELLS TATAGEN_DATA "
    "TATAGEN_CACHE TATAGEN_VOCAB STATA_SPLIT STATA_LANGUAGES DATA_LANGUAGES MIXED_DATA MIXING_TEMPERATURE",
    "the recipes' gin files": "FAST_EPOCHS PAPER_EPOCHS PAPER_WEIGHT_DECAY STATA_BATCH_SIZE",
    "make_schedule": "EPOCHS FINETUNE_STEPS PACKING BATCH_SIZE RANDOM_SEED ROW_LENGTHS",
    "DevTexts": "EVAL_TABLES",
    "make_optimizer": "OPTIMIZER LEARNING_RATE SCHEDULE WARMUP_STEPS WEIGHT_DECAY GRADIENT_CLIP",
    "the network": "ARCHITECTURE DTYPE REMAT DROPOUT_RATE",
    "the decoder": "DECODE_METHOD MAX_NEW_TOKENS REPETITION_PENALTY NUM_BEAMS LENGTH_PENALTY TEMPERATURE "
    "TOP_K TOP_P DECODE_SEED",
    "Guidance": "BLUEPRINT_KIND CONSTRAIN_PLAN CONSTRAIN_NUMBERS CONSTRAIN_ENDING PLAN_STEPS PLAN_SENTENCES",
    "each engine, in tests/t5x": "INITIAL_CHECKPOINT_PATH CHECKPOINT_PATH MODEL_DIR INFER_OUTPUT_DIR "
    "EVAL_OUTPUT_DIR NUM_MICROBATCHES RESET_LOGIT DECODE_BATCH_SIZE INPUT_FORM BEST_METRIC",
    "CandidateSelector": "SELECTOR SELECTOR_PATH MIN_SCORE GRAMMAR_FALLBACK KEEP_UNVERIFIED GREEDY_FIRST",
}
REFUSED_BY_T5X = {"NUM_CANDIDATES": 2, "NUM_ROUNDS": 2}
PERIODS = ("EVAL_PERIOD", "EVALS_PER_EPOCH", "CHECKPOINT_PERIOD")
ASKING = {
    **{"NUM_PARTITIONS": 2, "SHARDING": "full", "SCAN_LAYERS": True, "BERTSCORE_LAYER": 3},
    **{"TRIM_VOCABULARY": True, "BFLOAT16_PRODUCTS": "auto", "EVAL_METRICS": ["chrf"]},
    **{"FUSED_ATTENTION": True, "INT8_PRODUCTS": True, "TRIM_OUTPUT_LAYER": True},
    **dict.fromkeys(("CHECK_MODEL", "STATA_SCORER", "BERTSCORE_MODEL", "FACTKB_MODEL"), "mine"),
}
METRICS = set(METRIC_MACROS)


def named(caplog):
    return set(re.findall(r"([A-Z][A-Z\d_]+)(?: = .*)? does not apply", caplog.text))


def read_by_tasks():
    sources = (path.read_text() for path in (config_root() / "tasks").glob("*.py"))
    return {name for source in sources for name in re.findall(r'_get\(\s*"(\w+)"', source)} - {"VOCABULARY"}


def test_every_macro_is_shared_or_announced():
    macros = {*read_bindings(["gin/defaults.gin"]), *load_experiment().macros, *read_by_tasks()}
    announced = {
        *engines.BUILTIN_TRAINING,
        *engines.BUILTIN_DECODING,
        *engines.T5X_TRAINING,
        *engines.T5X_DECODING,
    }
    assert announced == set(ASKING)
    assert sorted(macros) == sorted(
        [*" ".join(SHARED.values()).split(), *announced, *REFUSED_BY_T5X, *PERIODS]
    )
    assert all(load_experiment(overrides=dict([one])).decoding.draws_again for one in REFUSED_BY_T5X.items())


def test_the_macros_that_stock_t5x_is_not_warned_of_are_those_that_the_tasks_read():
    assert read_by_tasks() == TASK_MACROS


def test_the_built_in_engine_names_what_it_ignores_in_training_and_in_decoding(tiny_folder, tmp_path, caplog):
    macros = {"INITIAL_CHECKPOINT_PATH": tiny_folder, "TATAGEN_DATA": SAMPLE, "MODEL_DIR": tmp_path}
    macros |= {"FINETUNE_STEPS": 1, "MAX_NEW_TOKENS": 2, "SCAN_LAYERS": False, "EVAL_TABLES": 0}
    macros["TASK_FEATURE_LENGTHS"] = {"inputs": 32, "targets": 32}
    workflows.train(["gin/mixtures/vanilla_en.gin"], {**ASKING, **macros})
    assert named(caplog) == {"NUM_PARTITIONS"}
    caplog.clear()
    workflows.evaluate([], {**ASKING, "MODEL_DIR": tmp_path})
    assert named(caplog) == {"NUM_PARTITIONS", "SHARDING", "SCAN_LAYERS", "FUSED_ATTENTION", *METRICS}


def test_the_defaults_need_no_notice_in_the_built_in_engine(caplog):
    engines.note_for_builtin_training(load_experiment())
    engines.note_for_builtin_decoding(load_experiment())
    assert not caplog.text


@pytest.mark.parametrize(
    ("macros", "epoch_ends", "expected"),
    [
        ({}, [10, 20], set()),
        (ASKING, [10, 20], {"TRIM_VOCABULARY", "BFLOAT16_PRODUCTS"}),
        ({"EVAL_PERIOD": None}, [10, 20], set()),
        ({"EVAL_PERIOD": None}, [10, 21], {"EVALS_PER_EPOCH"}),
        ({"EVAL_PERIOD": None, "EVALS_PER_EPOCH": 3}, [10], {"EVALS_PER_EPOCH"}),
        ({"CHECKPOINT_PERIOD": 200}, [10], set()),
        ({"CHECKPOINT_PERIOD": 150}, [10], {"CHECKPOINT_PERIOD"}),
        ({"CHECKPOINT_PERIOD": 50}, [10], {"EVAL_PERIOD"}),
    ],
)
def test_t5x_names_what_it_ignores_in_training(caplog, macros, epoch_ends, expected):
    engines.note_for_t5x_training(load_experiment(["gin/recipes/paper.gin"], macros), epoch_ends)
    assert named(caplog) == expected


def test_t5x_names_the_settings_of_a_run_that_it_was_not_given(caplog):
    trained = load_experiment(["gin/mixtures/cell_blueprint.gin"]).macros
    engines.note_for_t5x_decoding(
        load_experiment(overrides={"MAX_NEW_TOKENS": 50, "INT8_PRODUCTS": True}), trained
    )
    assert named(caplog) == {"MIXTURE_OR_TASK_NAME", "REPETITION_PENALTY", "TEMPERATURE", "INT8_PRODUCTS"}
