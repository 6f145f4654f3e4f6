"""A model that chooses a plan, and then words each sentence from an input that holds its steps."""

import pytest
from plan_support import RISE, YEARS

from tatagen.experiment.config import load_experiment
from tatagen.grammar.table.plans import Planner
from tatagen.grammar.table.plans.prompts import sentence_prompts
from tatagen.inference.decoding import Decoding, Output
from tatagen.inference.inputs import PromptForm, tokenize
from tatagen.inference.penalties import NOT_FORCED
from tatagen.model.vocabulary import EOS_ID
from tatagen.tables import Example, Table
from tatagen.tables.user_tables import read_tables
from tatagen.writing.constraints import Brief, Guidance
from tatagen.writing.stepwise import PlanChoice, SentenceBrief
from tatagen.writing.writer import TextRequest, Writer

EXAMPLE, PLANNER = Example(id="T-en-1", table=YEARS), Planner(YEARS, "en")
PLAN = PLANNER.from_text(f"about: || value: Urban, 2012 = 78% || {RISE}")
SENTENCES = (
    "This chart shows the percentage of households with a well.",
    "In 2012, 78% of urban households had a well.",
    "In urban areas, that share rose from 29% in 2006 to 78% in 2012.",
)
FALSE = "In 2012, 78% of rural households had a well."
FORM = PromptForm(256, tagged=False)


def test_a_sentences_input_has_its_steps_what_came_before_and_only_the_values_that_it_gives():
    texts = (*SENTENCES[:2], "That was up from 29% in 2006.")
    table = "Table: Trends in wells | Percentage of households with a well"
    assert sentence_prompts(EXAMPLE, PLAN, texts, PLANNER) == [
        f"Say: about: {table}",
        f"Say: value: urban, 2012 = 78% Of: percentage After: about {table}",
        f"Say: rose: 2006 = 29%; to 2012 = _ Of: percentage After: about, value {table}",
    ]


def test_an_input_has_a_label_as_it_is_quoted_a_bound_in_words_and_a_note_on_an_estimate():
    rows = [["", "<5: wells", "Other"], ["2018", 3, 9], ["2019", 4, 9], ["2020*", 5, 9], ["2021*", 7, 9]]
    (example,) = read_tables(rows, title="Number of wells")
    planner = Planner(example.table, "en")
    plan = planner.from_cells([[4, 1]])
    (prompt,) = sentence_prompts(example, plan, ["For “<5: wells”, it is put at 7 in 2021."], planner)
    assert "“less than 5: wells”" in prompt and " As: estimated " in prompt


def test_a_sentence_is_stopped_past_its_length_only_where_the_grammar_can_stand_in(planning_model):
    def prefix(**settings):
        decoding = Decoding(**settings).for_kind("cells")
        guidance = Guidance(
            planning_model.vocabulary, planning_model.architecture.vocab_size, decoding, "cells"
        )
        return SentenceBrief(Brief(guidance, EXAMPLE), PLAN, 1).prefix

    *free, last = prefix()
    assert last == EOS_ID and set(free) == {NOT_FORCED}
    assert len(free) > len(planning_model.vocabulary.encode(SENTENCES[1]))
    assert prefix(grammar_fallback=False) == ()


def test_each_plan_is_chosen_by_the_fewest_tokens_that_tell_it_from_the_rest(planning_model):
    guidance = Guidance(
        planning_model.vocabulary, planning_model.architecture.vocab_size, Decoding(), "cells"
    )
    choice = PlanChoice(Brief(guidance, EXAMPLE))
    assert {plan.text for plan in choice.plans.values()} == {plan.text for plan in PLANNER.paragraphs()}
    rows = [row[:-1] for row in choice.plans]
    for row in rows:
        assert sum(other[: len(row)] == row for other in rows) == 1
        assert sum(other[: len(row) - 1] == row[:-1] for other in rows) > 1


@pytest.fixture
def write(planning_model, monkeypatch):
    """Gives the prediction, and how many sentences each round drew, when the rounds write these texts."""

    def run(*rounds, **settings):
        sizes = []

        def generate(model, inputs, decoding, **_):
            if inputs:
                sizes.append(len(inputs))
                texts = rounds[len(sizes) - 1]
                yield from enumerate([Output(text=text, tokens=(), stop="eos")] for text in texts)

        monkeypatch.setattr("tatagen.writing.rounds.generate_as_finished", generate)
        row = tokenize(EXAMPLE, planning_model.vocabulary, 64, between_cells=True, tagged=False)
        writer = Writer(planning_model, Decoding(**settings), "cells", prompts=FORM)
        return writer.write([TextRequest(row, PLAN)])[0], sizes

    return run


def test_all_sentences_are_drawn_together_and_one_that_fails_is_drawn_again_alone(write):
    found, sizes = write((SENTENCES[0], FALSE, SENTENCES[2]), [FALSE], [SENTENCES[1]])
    assert (found.text, found.generator, found.blueprint) == (" ".join(SENTENCES), "model", PLAN.text)
    assert sizes == [3, 1, 1]


def test_the_second_draw_is_a_beam_search_whose_likeliest_true_beam_is_taken(planning_model, monkeypatch):
    other = SENTENCES[1].replace(".", " .")
    methods, draws = (
        [],
        iter(
            [[[SENTENCES[0]], [FALSE], [FALSE]], [[FALSE, SENTENCES[1], other]], [[FALSE]], [[SENTENCES[2]]]]
        ),
    )

    def generate(model, inputs, decoding, *, num_outputs, **_):
        methods.append((decoding.decode_method, num_outputs))
        return enumerate(
            [Output(text=text, tokens=(), stop="eos") for text in texts] for texts in next(draws)
        )

    monkeypatch.setattr("tatagen.writing.rounds.Rounds.choose", lambda *_: {})
    monkeypatch.setattr("tatagen.writing.rounds.generate_as_finished", generate)
    row = tokenize(EXAMPLE, planning_model.vocabulary, 64, between_cells=True, tagged=False)
    (found,) = Writer(planning_model, Decoding(), "cells", prompts=FORM).write([TextRequest(row, PLAN)])
    assert (found.text, found.generator) == (" ".join(SENTENCES), "model")
    assert methods == [("greedy", 1), ("beam", 4), ("beam", 4), ("sample", 1)]


def test_each_sentence_has_its_own_draws_and_then_the_grammars_words(write):
    found, sizes = write((SENTENCES[0], FALSE, FALSE), [FALSE], [SENTENCES[2]], num_rounds=2)
    assert found.text == f"{SENTENCES[0]} {PLANNER.sentences(PLAN)[1].text} {SENTENCES[2]}"
    assert (found.generator, found.generators, sizes) == ("grammar", ("model", "grammar", "model"), [3, 1, 1])


@pytest.mark.parametrize(("rounds", "again"), [(1, ()), (2, ([FALSE],))])
def test_with_no_fallback_the_models_own_sentences_stand(write, rounds, again):
    texts = (SENTENCES[0], FALSE, SENTENCES[2])
    found, _ = write(texts, *again, num_rounds=rounds, grammar_fallback=False)
    assert (found.text, found.generator, found.cells) == (" ".join(texts), "model", PLAN.cells)


def test_a_model_that_cannot_word_its_own_choice_tries_the_best_plan(planning_model, monkeypatch):
    best, other = PLANNER.paragraphs()[0], PLANNER.paragraphs()[-1]
    rounds = iter([[FALSE] * len(other.sentences), [one.text for one in PLANNER.sentences(best)]])

    def generate(model, inputs, decoding, **_):
        return enumerate([Output(text=text, tokens=(), stop="eos")] for text in next(rounds))

    monkeypatch.setattr("tatagen.writing.rounds.generate_as_finished", generate)
    monkeypatch.setattr("tatagen.writing.rounds.Rounds.choose", lambda *_: {})
    monkeypatch.setattr(PlanChoice, "chosen", lambda *_: other)
    row = tokenize(EXAMPLE, planning_model.vocabulary, 64, between_cells=True, tagged=False)
    (found,) = Writer(planning_model, Decoding(num_rounds=1), "cells", prompts=FORM).write([TextRequest(row)])
    assert (found.blueprint, found.generator) == (best.text, "model")


def test_random_weights_choose_a_true_plan_and_a_table_with_no_values_gets_no_text(planning_model):
    examples = [EXAMPLE, Example(id="T-en-2", table=Table(grid=(("Kito", ""),)))]
    rows = [
        tokenize(one, planning_model.vocabulary, 64, between_cells=True, tagged=False) for one in examples
    ]
    writer = Writer(planning_model, Decoding(num_rounds=1, max_new_tokens=32), "cells", prompts=FORM)
    found, empty = writer.write(list(map(TextRequest, rows)))
    (plan,) = (one for one in PLANNER.paragraphs() if one.text == found.blueprint)
    assert (found.text, found.generator, empty.text) == (PLANNER.say(plan).text, "grammar", "")


def test_only_a_run_that_was_taught_by_sentence_is_asked_by_sentence():
    files = ["gin/mixtures/cell_blueprint_en.gin"]
    assert load_experiment(files).prompt_form
    assert not load_experiment(files, {"TEACHER_RATE": 0}).prompt_form
    assert not load_experiment(files, stored={"MIXTURE_OR_TASK_NAME": "tata_cell_taught_en"}).prompt_form
