"""A run stores the kinds of step that it was taught, and is offered no others."""

import json
from pathlib import Path

import pytest
from story_support import CLIMB, SHOWING, example_of

from tatagen.errors import InputError
from tatagen.experiment.config import load_experiment
from tatagen.experiment.prediction import open_predictor
from tatagen.writing.writer import given_plan

PLAIN = ["change", "comparison", "extremes", "highest", "lowest", "range", "share", "value"]
UNWORDED = [
    "coverage",
    "complement",
    "difference",
    "fluctuation",
    "majority",
    "mean",
    "percent change",
    "placing",
    "ratio",
    "sum",
]
ALL = sorted([*PLAIN, *SHOWING, *UNWORDED])
TAUGHT = {"MIXTURE_OR_TASK_NAME": "tata_cell_taught_en"}
GROWTH = "grew Sales: 2016 = 100; to 2020 = 215; is 115%"


@pytest.mark.parametrize(
    ("overrides", "steps"),
    [
        (TAUGHT, ALL),
        ({"MIXTURE_OR_TASK_NAME": "tata_cell_teacher"}, ALL),
        # References alone have too few of the other kinds to teach them.
        ({"MIXTURE_OR_TASK_NAME": "tata_cell_blueprint"}, PLAIN),
        (TAUGHT | {"TEACHER_RATE": 0}, PLAIN),
        (TAUGHT | {"PLAN_STEPS": ["value", "gap", "gap"]}, ["gap", "value"]),
    ],
)
def test_a_new_run_stores_the_steps_that_it_is_taught(overrides, steps):
    stored = json.loads(json.dumps(load_experiment(overrides=overrides).portable_macros))
    assert stored["PLAN_STEPS"] == steps == load_experiment(stored=stored).data.plan_steps


def test_a_run_stored_without_them_has_the_plain_eight():
    assert load_experiment(stored=TAUGHT).data.plan_steps == PLAIN
    run = Path(__file__).parents[1] / "stored" / "run"
    assert "PLAN_STEPS" not in (run / "run.json").read_text()
    assert open_predictor(overrides=TAUGHT | {"MODEL_DIR": run}).experiment.data.plan_steps == PLAIN


def test_a_plan_is_taken_only_by_a_run_that_was_taught_its_steps():
    new, old = (load_experiment(**{how: TAUGHT}).data.plan_steps for how in ("overrides", "stored"))
    assert given_plan("cells", example_of(CLIMB), GROWTH, None, new).text == GROWTH
    with pytest.raises(InputError, match=f"was not taught.*Use {', '.join(PLAIN)}"):
        given_plan("cells", example_of(CLIMB), GROWTH, None, old)


@pytest.mark.parametrize("steps", [[], ["change"], ["value", "rumour"], "value", ["value", ["gap"]]])
def test_bad_steps_are_refused(steps):
    with pytest.raises(InputError, match="PLAN_STEPS"):
        load_experiment(overrides={"PLAN_STEPS": steps})
