"""Selection among candidates that the tests write."""

import pytest

from tatagen.experiment.config import load_experiment
from tatagen.grammar.table.plans import Planner
from tatagen.inference.decoding import Decoding, Output
from tatagen.inference.inputs import tokenize
from tatagen.metrics.attribution import Checker
from tatagen.metrics.attribution.checker import DEV_WEIGHTS
from tatagen.tables import Example, Table, read_examples
from tatagen.tables.ids import table_key
from tatagen.writing import writer as writing

TABLE = Table(
    title="Homes with a well in towns and villages",
    unit="Percent",
    grid=(("", "2006", "2018"), ("Towns", 29, 90), ("Villages", 21, 48)),
)
PLANNER = Planner(TABLE, "en")
PLAN = PLANNER.from_cells([[1, 1], [1, 2]])
GOOD = "In towns, homes with a well rose from 29% in 2006 to 90% in 2018."
BACKWARDS = "In towns, homes with a well fell from 29% in 2006 to 90% in 2018."
MISLABELLED = "In villages, homes with a well rose from 29% in 2006 to 90% in 2018."


@pytest.fixture
def write(tiny_model, monkeypatch):
    """Gives the prediction, and the settings of each round, when the model writes these rounds of texts."""

    def run(*rounds, **macros):
        asked = []

        def generate(model, inputs, decoding: Decoding, **_):
            asked.append(decoding)
            texts = (f"Blueprint: {PLAN.text} Verbalisation: {text}" for text in rounds[len(asked) - 1])
            yield 0, [Output(text=text, tokens=(), stop="eos") for text in texts]

        monkeypatch.setattr(writing, "generate_as_finished", generate)
        macros = {"CONSTRAIN_PLAN": False, "NUM_ROUNDS": len(rounds), **macros}
        writer = writing.Writer(
            tiny_model, load_experiment(["gin/decoding/select.gin"], macros).decoding, "cells"
        )
        row = tokenize(
            Example(id="T-en-1", table=TABLE), tiny_model.vocabulary, 64, between_cells=True, tagged=False
        )
        return writer.write([writing.TextRequest(row)])[0], asked

    return run


def test_a_true_text_is_chosen_wherever_it_stands(write):
    found, asked = write([BACKWARDS, MISLABELLED, GOOD], [])
    assert (found.text, found.generator, found.cells, len(asked)) == (GOOD, "model", PLAN.cells, 1)


def test_more_are_drawn_with_a_new_seed_until_one_passes(write):
    found, asked = write([BACKWARDS], [MISLABELLED], [GOOD], [])
    assert found.text == GOOD
    assert [(one.decode_method, one.decode_seed) for one in asked] == [
        ("greedy", 0),
        ("sample", 1),
        ("sample", 2),
    ]


def test_where_none_passes_the_grammar_says_the_same_plan(write):
    found, _ = write([BACKWARDS, MISLABELLED])
    assert (found.text, found.generator, found.blueprint) == (PLANNER.say(PLAN).text, "grammar", PLAN.text)
    assert write([BACKWARDS], GRAMMAR_FALLBACK=False)[0].text == BACKWARDS
    assert write([GOOD], MIN_SCORE=1.0)[0].generator == "grammar"


@pytest.mark.parametrize(
    "text",
    [
        "Homes with a well in towns and villages rose from 29% in 2006 to 90% in 2018.",
        "In towns, homes with a telephone rose from 29% in 2006 to 90% in 2018.",
        "For “Towns”, homes with a “Well” rose from 29% in 2006 to 90% in 2018.",
        "In towns (homes with a well rose from 29% in 2006 to 90% in 2018.",
        "In 2006, in towns, homes with a well rose from 29% in 2006 to 90% in 2018.",
    ],
)
def test_a_text_that_drops_adds_or_repeats_something_does_not_keep_to_its_plan(text):
    assert PLANNER.keeps_to(PLAN, GOOD) and not PLANNER.keeps_to(PLAN, text)


def test_a_count_is_not_called_a_percentage():
    planner = Planner(Table(title="Wells", grid=(("Kito", 120), ("Lumo", 70))), "en")
    plan = planner.from_cells([[0, 1]])
    assert planner.keeps_to(plan, "Kito has 120 wells.")
    assert not planner.keeps_to(plan, "The percentage of wells is 120 in Kito.")


def test_a_comparison_needs_both_values_and_is_no_change():
    planner = Planner(Table(title="Wells", grid=(("Kito", 120), ("Lumo", 70))), "en")
    expected = {
        "Wells are 120 for Kito and 70 for Lumo.": True,
        "Wells are 120 for Kito and Lumo.": False,
        "Wells are more than 120 for Kito and 70 for Lumo.": False,
        "Wells increased from 70 for Lumo to 120 for Kito.": False,
    }
    assert {
        text: planner.keeps_to(planner.from_cells([[0, 1], [1, 1]]), text) for text in expected
    } == expected


def test_only_the_end_of_a_tasks_name_tells_its_kind():
    names = ["sickle_cell_vanilla_en", "x_cell_taught_fr", "tata_english_blueprint"]
    kinds = [load_experiment([], {"MIXTURE_OR_TASK_NAME": name}).blueprint_kind for name in names]
    assert kinds == ["none", "cells", "english"]


def test_the_selectors_weights_have_seen_no_test_table(real_data):
    seen = Checker.load(DEV_WEIGHTS).seen_tables
    assert seen and seen.isdisjoint(
        table_key(row.id) for row in read_examples(real_data / "tata" / "test.json")
    )
