import gin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tatagen.errors import InputError
from tatagen.experiment.config import load_experiment
from tatagen.experiment.gin_macros import config_root, format_macros, parse_override
from tatagen.inference.decoding import Decoding
from tatagen.model.architecture import Architecture

SHIPPED = sorted(
    str(path.relative_to(config_root()))
    for folder in ("gin", "t5x_configs")
    for path in (config_root() / folder).rglob("*.gin")
    if path.parent.name not in ("blueprints", "studies", "t5x_configs")  # These have other settings.
)


@pytest.mark.parametrize("name", SHIPPED)
def test_every_shipped_file_means_to_us_what_it_means_to_gin(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ours = load_experiment([name]).macros
    monkeypatch.chdir(config_root())
    try:
        gin.parse_config_files_and_bindings(["gin/defaults.gin", name], [], finalize_config=False)
        theirs = {macro: gin.get_configurable(f"{macro}/gin.macro")() for macro in ours}
    finally:
        gin.clear_config()
    # Left open, the steps are worked out from the task, which tests/experiment/test_plan_steps.py checks.
    assert theirs.pop("PLAN_STEPS") in (None, ours.pop("PLAN_STEPS"))
    assert ours == theirs


@pytest.mark.parametrize(
    ("size", "billions", "epochs", "decay"),
    [
        ("small", 0.3, 5, 0),
        ("base", 0.58, 5, 0),
        ("large", 1.2, 3, 0.001),
        ("xl", 3.7, 3, 0.001),
        ("xxl", 13, 3, 0.001),
    ],
)
def test_the_papers_recipe_at_each_published_size(size, billions, epochs, decay):
    experiment = load_experiment(["gin/recipes/paper.gin", f"gin/models/mt5_{size}.gin"])
    recipe = experiment.recipe
    assert (recipe.epochs, recipe.weight_decay, recipe.batch_size, recipe.packing) == (
        epochs,
        decay,
        4,
        False,
    )
    assert (recipe.learning_rate, recipe.schedule, recipe.dropout_rate) == (0.001, "constant", 0.1)
    parameters = Architecture(**experiment.weights.architecture).num_parameters
    assert parameters / 1e9 == pytest.approx(billions, rel=0.03)


def test_the_defaults_are_mt5_small_and_the_papers_decoding():
    experiment = load_experiment()
    assert experiment.weights.initial_checkpoint_path == "google/mt5-small"
    assert experiment.decoding == Decoding()


def test_later_settings_win_and_includes_are_found_beside_their_file(tmp_path):
    (tmp_path / "base.gin").write_text("RATE = 0.5\nLEARNING_RATE = %RATE\nBATCH_SIZE = 3\nEPOCHS = 9")
    (tmp_path / "mine.gin").write_bytes("\ufeffinclude 'base.gin'\r\nBATCH_SIZE = 6\r\n".encode())
    recipe = load_experiment(["mine.gin"], {"EPOCHS": 2, "RATE": 0.25}, [tmp_path]).recipe
    assert (recipe.learning_rate, recipe.batch_size, recipe.epochs) == (0.25, 6, 2)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *[('"runs/a"', "runs/a"), ("runs/a", "runs/a"), ("/tmp/it's", "/tmp/it's"), ("a=b", "a=b")],
        *[("1e-3", 0.001), ("None", None), ("{'inputs': 8}", {"inputs": 8}), ("2026-run", "2026-run")],
    ],
)
def test_overrides_are_gin_values_or_else_text(written, value):
    assert parse_override(f"NAME={written}") == ("NAME", value)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(min_size=1))
def test_any_text_stays_text_in_a_written_config(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "config.gin"
    experiment = load_experiment(overrides={"MODEL_DIR": text})
    path.write_text(format_macros(experiment.macros), encoding="utf-8")
    assert load_experiment([path]) == experiment


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "\nLEARNIG_RATE = 1",
            r"bad\.gin, line 2: LEARNIG_RATE is not a setting. Did you mean LEARNING_RATE",
        ),
        ("DTYPE = 'float16'", r"line 1: DTYPE is 'float16'. It must be 'float32' or 'bfloat16'"),
        ("BATCH_SIZE = True", "must be a whole number"),
        ("BATCH_SIZE = 0", "BATCH_SIZE is 0. It must be above 0"),
        ("NUM_MICROBATCHES = 7", "a factor of BATCH_SIZE"),
        ("DROPOUT_RATE = 1", "below 1"),
        ("TOP_P = 0", "TOP_P is 0"),
        ("TASK_FEATURE_LENGTHS = {'inputs': 64}", "TASK_FEATURE_LENGTHS"),
        ("EPOCHS = None", "unless FINETUNE_STEPS"),
        ("EPOCHS = %NOTHING", "%NOTHING is not set"),
        ("EPOCHS = %EPOCHS", "leads back to itself"),
        ("\nMODEL_DIR = runs", r"bad\.gin, line 2"),
        ("TRAIN_STEPS = 1002000", "does not count the steps of pre-training"),
        ("EPOCHS = {[1]: 2}", r"bad\.gin"),
        ("EPOCHS = (", r"bad\.gin"),
        ("include 'bad.gin'", "includes itself"),
        ("include 'gin/models/mt5.gin'", "mt5_small.gin"),
        ("import no_such_module", "cannot import no_such_module"),
        ("utils.DatasetConfig.pack = True", "reads only macros"),
        ("EPOCHS = @count()", "only plain values"),
    ],
)
def test_a_bad_setting_is_named_with_its_remedy(tmp_path, text, message):
    (tmp_path / "bad.gin").write_text(text)
    with pytest.raises(InputError, match=message):
        load_experiment([tmp_path / "bad.gin"])


def test_a_run_file_of_t5x_is_named_as_such():
    with pytest.raises(InputError, match="T5X's own scripts"):
        load_experiment(["t5x_configs/finetune.gin"])
