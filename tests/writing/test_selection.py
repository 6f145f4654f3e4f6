"""Selection among candidates that the tests write."""

import collections

import pytest

from tatagen.blueprints import split_output
from tatagen.experiment.config import load_experiment
from tatagen.grammar.table.plans import Planner
from tatagen.inference.decoding import Decoding, Output
from tatagen.inference.inputs import tokenize
from tatagen.metrics.attribution import Checker
from tatagen.metrics.attribution.checker import DEV_WEIGHTS
from tatagen.tables import Example, Table, read_examples
from tatagen.tables.ids import table_key
from tatagen.tables.user_tables import read_tables
from tatagen.writing import writer as writing
from tatagen.writing.constraints import Brief, Guidance
from tatagen.writing.selection import CandidateSelector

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


PARAGRAPH = PLANNER.from_text(f"about: || {PLAN.text} || value: Villages, 2018 = 48%")
OPENING = "This chart shows homes with a well in towns and villages."
ENDING = "In 2018, 48% of homes in villages had a well."
UNSHOWN = "Wells are paid for by donors in Belmora."
Round = collections.namedtuple("Round", "method seed begun outputs")


@pytest.fixture
def write(planning_model, monkeypatch):
    """Gives the prediction, and the settings of each round, when the model writes these rounds of texts."""

    def run(*rounds, plan=PLAN, kind="cells", files=("gin/decoding/select.gin",), **macros):
        asked = []

        def generate(model, inputs, decoding: Decoding, prefixes, num_outputs, **_):
            begun = model.vocabulary.decode(prefixes[0])
            asked.append(
                Round(decoding.decode_method, decoding.decode_seed, split_output(begun).text, num_outputs)
            )
            opening = begun or (f"Blueprint: {plan.text} Verbalisation:" if kind == "cells" else "")
            texts = (f"{opening} {text}".strip() for text in rounds[len(asked) - 1])
            yield 0, [Output(text=text, tokens=(), stop="eos") for text in texts]

        monkeypatch.setattr("tatagen.writing.rounds.generate_as_finished", generate)
        macros = {"CONSTRAIN_PLAN": False, "NUM_ROUNDS": len(rounds), **macros}
        writer = writing.Writer(planning_model, load_experiment(files, macros).decoding, kind)
        row = tokenize(
            Example(id="T-en-1", table=TABLE), planning_model.vocabulary, 64, between_cells=True, tagged=False
        )
        return writer.write([writing.TextRequest(row)])[0], asked

    return run


def test_a_true_text_is_chosen_wherever_it_stands(write):
    found, asked = write([BACKWARDS, MISLABELLED, GOOD], [])
    assert (found.text, found.generator, found.cells, len(asked)) == (GOOD, "model", PLAN.cells, 1)


def test_more_are_drawn_with_a_new_seed_until_one_passes(write):
    found, asked = write([BACKWARDS], [MISLABELLED], [GOOD], [])
    assert found.text == GOOD
    assert [one[:2] for one in asked] == [
        ("greedy", 0),
        ("sample", 1),
        ("sample", 2),
    ]


@pytest.mark.parametrize(
    ("macros", "counts"),
    [
        ({}, [1, 4]),
        ({"GREEDY_FIRST": False}, [4, 4]),
        ({"SELECTOR_PATH": str(DEV_WEIGHTS)}, [4, 4]),
        ({"NUM_ROUNDS": 1}, [4]),
    ],
)
def test_other_candidates_wait_for_the_greedy_one_to_fail_unless_they_are_to_be_ranked(write, macros, counts):
    assert [one.outputs for one in write([BACKWARDS], [GOOD], **macros)[1]] == counts


def test_where_none_passes_the_grammar_says_the_same_plan(write):
    found, _ = write([BACKWARDS, MISLABELLED])
    assert (found.text, found.generator, found.blueprint) == (PLANNER.say(PLAN).text, "grammar", PLAN.text)
    assert write([BACKWARDS], GRAMMAR_FALLBACK=False)[0].text == BACKWARDS
    assert write([GOOD], MIN_SCORE=1.0)[0].generator == "grammar"


def test_only_the_sentence_that_fails_is_drawn_again(write):
    found, asked = write([f"{OPENING} {BACKWARDS} {ENDING}"], [f"{GOOD} {ENDING}"], plan=PARAGRAPH)
    assert (found.text, found.generator, found.generators) == (f"{OPENING} {GOOD} {ENDING}", "model", None)
    assert [one.begun for one in asked] == ["", OPENING]


def test_the_grammar_writes_the_sentence_that_never_passes_and_the_model_goes_on(write):
    found, asked = write([f"{OPENING} {BACKWARDS}"], [MISLABELLED], [ENDING], plan=PARAGRAPH, NUM_ROUNDS=2)
    assert found.text == f"{OPENING} {PLANNER.sentences(PARAGRAPH)[1].text} {ENDING}"
    assert (found.generator, found.generators) == ("grammar", ("model", "grammar", "model"))
    assert len(asked) == 3


@pytest.mark.parametrize(
    "text", [f"{GOOD} {ENDING}", f"{OPENING} {OPENING}", f"{OPENING} {ENDING} {GOOD}", f"{OPENING} {GOOD}"]
)
def test_a_true_text_that_skips_or_reorders_its_plan_is_not_the_models(write, text):
    assert write([text], [""], [""], plan=PARAGRAPH, NUM_ROUNDS=1)[0].generator == "grammar"


def test_what_runs_on_beyond_the_plan_is_cut_off(write):
    found, _ = write([f"{GOOD} {UNSHOWN}"])
    assert (found.text, found.generator) == (GOOD, "model")


def test_a_model_of_cell_blueprints_selects_by_default_whatever_its_run_stored(write):
    assert write(*[[BACKWARDS]] * 8, files=(), NUM_ROUNDS=None)[0].text == PLANNER.say(PLAN).text
    stored = {"NUM_ROUNDS": 1, "GRAMMAR_FALLBACK": False}
    assert load_experiment(stored=stored).decoding.for_kind("cells").grammar_fallback
    assert not load_experiment(["gin/decoding/raw.gin"]).decoding.for_kind("cells").selects
    assert write([BACKWARDS], kind="none", files=(), NUM_ROUNDS=None)[0].text == BACKWARDS


def test_without_a_plan_a_text_keeps_its_supported_sentences(write):
    found, asked = write([f"{ENDING} {UNSHOWN}"], [GOOD], kind="none")
    assert (found.text, found.generator, asked[1].begun) == (f"{ENDING} {GOOD}", "model", ENDING)
    found, _ = write([f"{ENDING} {BACKWARDS}"], kind="none")
    assert found.text.startswith(ENDING) and "fell" not in found.text
    assert found.generators == ("model", "grammar")


def test_unverified_sentences_may_be_kept_and_contradicted_ones_never(write):
    options = {"kind": "none", "files": (), "KEEP_UNVERIFIED": True, "GRAMMAR_FALLBACK": True}
    assert write([f"{UNSHOWN} {GOOD}"], **options)[0].text == f"{UNSHOWN} {GOOD}"
    assert write([f"{UNSHOWN} {BACKWARDS}"], [GOOD], **options)[0].text == f"{UNSHOWN} {GOOD}"
    found, _ = write([BACKWARDS], [MISLABELLED], **options)
    assert (found.text, found.generator) == (PLANNER.say(PLANNER.leading(1)[0]).text, "grammar")


def test_an_output_that_cannot_be_drawn_again_is_finished_by_the_grammar(tiny_model):
    decoding = Decoding(constrain_plan=False).for_kind("cells")
    guidance = Guidance(tiny_model.vocabulary, tiny_model.architecture.vocab_size, decoding, "cells")
    output = Output(
        text=f"Blueprint: {PARAGRAPH.text} Verbalisation: {OPENING} {BACKWARDS}", tokens=(), stop="eos"
    )
    found = CandidateSelector(decoding).settle(Brief(guidance, Example(id="T-en-1", table=TABLE)), output)
    assert found.prediction.text == " ".join(
        [OPENING, *(one.text for one in PLANNER.sentences(PARAGRAPH)[1:])]
    )
    assert found.prediction.generators == ("model", "grammar", "grammar")


@pytest.mark.parametrize(
    "text",
    [
        "Homes with a well in towns and villages rose from 29% in 2006 to 90% in 2018.",
        "In towns, homes with a telephone rose from 29% in 2006 to 90% in 2018.",
        "In towns worldwide, homes with a well rose from 29% in 2006 to 90% in 2018.",
        "In towns, average homes with a well rose from 29% in 2006 to 90% in 2018.",
        "For “Towns”, homes with a “Well” rose from 29% in 2006 to 90% in 2018.",
        "In towns (homes with a well rose from 29% in 2006 to 90% in 2018.",
        "In 2006, in towns, homes with a well rose from 29% in 2006 to 90% in 2018.",
    ],
)
def test_a_text_that_drops_adds_or_repeats_something_does_not_keep_to_its_plan(text):
    assert PLANNER.keeps_to(PLAN, GOOD) and not PLANNER.keeps_to(PLAN, text)


@pytest.mark.parametrize(
    ("cell", "text", "is_kept"),
    [
        ([2, 1], "In 2020, new registrations of used vans in Belmora were 52.", True),
        ([2, 1], "In 2020, the estimated new registrations of used vans in Belmora were 52.", False),
        ([2, 1], "In 2020, new registrations of used vanned in Belmora were 52.", False),
        ([2, 1], "In 2020, the share of new registrations of used vans in Belmora was 52.", False),
        ([2, 1], "In 2020, there were 52 vans in Belmora.", False),
        ([2, 1], "In 2020, new registrations of used vans in Belmora were projected to be 52.", False),
        ([3, 1], "In 2030, new registrations of used vans in Belmora are projected to be 61.", True),
        ([3, 1], "In 2030, new registrations of used vans in Belmora were 61.", False),
    ],
)
def test_a_text_keeps_its_tables_subject_and_calls_only_a_projection_one(cell, text, is_kept):
    rows = [["Year", "Vans"], ["2010", 40], ["2020", 52], ["2030*", 61]]
    (example,) = read_tables(rows, title="New registrations of used vans in Belmora")
    planner = Planner(example.table, "en")
    assert planner.keeps_to(planner.from_cells([cell]), text) == is_kept


def test_a_count_is_not_called_money_or_a_percentage():
    planner = Planner(Table(title="Wells", grid=(("Kito", 120), ("Lumo", 70))), "en")
    plan = planner.from_cells([[0, 1]])
    assert planner.keeps_to(plan, "Kito has 120 wells.")
    assert not planner.keeps_to(plan, "Kito has £120 wells.")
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
