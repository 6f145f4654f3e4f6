"""How a paragraph names what its table measures, in the grammar's words and in a model's."""

import pytest

from tatagen.claims.texts import judge_text
from tatagen.grammar.table.plans import Planner
from tatagen.tables.user_tables import read_tables

YEARS = [["2010", 40], ["2015", 45], ["2020", 52]]


def planner_of(title, header="Amount", rows=YEARS, language="en"):
    (example,) = read_tables([["", header], *rows], title=title)
    return Planner(example.table, language)


def finding(planner):
    """What the sentence after the opening may be, where that gives the latest value."""
    opening, wordings = planner.wordings(planner.paragraph(planner.from_cells([[3, 1]]), 2))
    return wordings.after(opening.model)


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("In 2020, imports were 52.", True),
        ("In 2020, it was 52.", True),
        ("In 2020, imports of wooden toys from Belmora amounted to 52.", True),
        ("In 2020, wooden toy imports from Belmora amounted to 52.", True),
        ("In 2020, imports of wooden toys to Belmora amounted to 52.", False),
        ("In 2020, Belmora imported 52 wooden toys.", False),
        ("In 2020, imports of toys from Belmora amounted to 52.", False),
        ("In 2020, there were 52 toys.", False),
        ("In 2020, imports of wooden toys from Belmora were 52 wooden toys.", False),
        ("In 2020, imports were 52 percentage points.", False),
        ("In 2020, imports stood at 52.", True),
        ("In 2020, imports stood at52.", False),
    ],
)
def test_a_finding_gives_the_measures_whole_name_or_points_back(text, is_kept):
    assert finding(planner_of("Imports of wooden toys from Belmora")).has(text) == is_kept


def test_a_unit_may_follow_each_amount_though_the_title_has_its_words_too():
    planner = planner_of("Value of honey in the U.S. (in million U.S. dollars)")
    _, wordings = planner.wordings(planner.paragraph(planner.from_cells([[1, 1], [3, 1]]), 2))
    text = "The value rose from 40 million U.S. dollars in 2010 to 52 million U.S. dollars in 2020."
    assert wordings.after("This chart shows the value of honey in the U.S.").has(text)


def test_an_opening_keeps_the_direction_that_its_title_has():
    planner = planner_of("Imports of wooden toys from Belmora")
    opening = planner.wordings(planner.paragraphs()[0])[0]
    assert opening.has("This chart shows wooden toy imports from Belmora.")
    assert not opening.has("This chart shows wooden toy imports to Belmora.")
    assert not opening.has("This chart shows toy imports from Belmora.")


@pytest.mark.parametrize(
    ("title", "whole", "part"),
    [
        (
            "Repairs of motor vehicles and motorcycles",
            "repairs of motorcycles and motor vehicles",
            "repairs of motor vehicles",
        ),
        ("Honey as a percentage of exports", "honey as a share of exports", "honey exports"),
    ],
)
def test_an_opening_loses_no_word_that_looks_like_another_and_no_portion(title, whole, part):
    planner = planner_of(title)
    opening = planner.wordings(planner.paragraphs()[0])[0]
    assert opening.has(f"This chart shows {whole}.")
    assert not opening.has(f"This chart shows {part}.")


def test_a_paragraph_gives_the_unit_that_the_grammar_does():
    wordings = finding(planner_of("Harvest of rice in Belmora (in tonnes)"))
    assert wordings.has("The harvest was 52 tonnes in 2020.")
    assert not wordings.has("The harvest was 52 in 2020.")
    assert wordings.after("This chart shows the harvest of rice, in tonnes.").has(
        "The harvest was 52 in 2020."
    )


def test_a_percentage_does_not_become_a_bare_number():
    wordings = finding(planner_of("Unemployment in Belmora", "%"))
    assert wordings.has("Unemployment was 52 percent in 2020.")
    assert not wordings.has("Unemployment was 52 in 2020.")


def test_a_name_with_a_dot_in_it_stays_whole():
    wordings = finding(planner_of("Visits", rows=[["kito.org", 40], ["lumo.org", 45], ["pana.net", 52]]))
    assert wordings.has(wordings.model)
    assert not wordings.has(wordings.model.replace("pana.net", "pana. net"))


def test_an_opening_may_spell_out_an_ordinal_of_its_title_but_not_change_it():
    planner = planner_of("Wells in Belmora as of 3rd quarter 2019", rows=[["Kito", 40], ["Lumo", 9]])
    opening = planner.wordings(planner.paragraphs()[0])[0]
    assert opening.has("This chart shows wells in Belmora as of the third quarter of 2019.")
    assert not opening.has("This chart shows wells in Belmora as of the fourth quarter of 2019.")


@pytest.mark.parametrize(
    ("title", "header", "expected"),
    [
        ("Number of wells in the villages of Belmora", "Number", "The number was 52 in 2020."),
        ("Consumption of rice per capita in Belmora", "Amount", "Consumption per capita was 52 in 2020."),
        ("Revenue as a percentage of spending in Belmora", "%", "The share was 52% in 2020."),
    ],
)
def test_after_an_opening_the_grammar_takes_a_short_subject_that_is_still_true(title, header, expected):
    assert finding(planner_of(title, header)).model == expected


def test_a_paragraph_that_leads_as_describe_does_has_all_its_findings():
    planner = planner_of("Number of wells", rows=[["2010", 40], ["2011", 70], ["2012", 45], ["2013", 90]])
    story = [plan.text for plan in planner.leading(2)]
    assert [one.text for one in planner.paragraphs(3)[0].sentences[1:]] == story


@pytest.mark.parametrize(
    ("change", "verdict"), [("up 12.5% from 40 in 2010", "supported"), ("up 30% from 2010", "contradicted")]
)
def test_a_change_runs_to_the_time_of_the_sentence_before(change, verdict):
    index = planner_of("Number of wells").index
    assert judge_text(f"In 2015, there were 45 wells. This is {change}.", index)[1].verdict == verdict


def test_a_french_sentence_keeps_its_opening_quotation_mark():
    index = planner_of("Puits", "Nombre", [["Kito", 40], ["Lumo", 9]], "fr").index
    texts = [one.text for one in judge_text("Kito en a 40. « Lumo » en a 9.", index)]
    assert texts == ["Kito en a 40.", "« Lumo » en a 9."]


def test_values_that_are_all_starred_but_the_first_are_not_told_as_a_rise():
    planner = planner_of("Number of wells", rows=[["2019", 40], ["2020*", 45], ["2021*", 52]])
    text = planner.say(planner.paragraphs()[0]).text
    assert text.endswith("The number was 40 in 2019. The number is put at 52 in 2021.")


def test_a_title_with_two_spans_keeps_both():
    title = "Sales from January to June 2014 and January to June 2015"
    planner = planner_of(title, rows=[["2014", 40], ["2015", 45]])
    assert "2014 and January to June 2015." in planner.sentences(planner.paragraphs()[0])[0].text


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("In 2020, the real GDP of farms amounted to 52.", True),
        ("In 2020, the real gross domestic product of farms in Belmora amounted to 52.", True),
        ("In 2020, the GDP of farms in Belmora amounted to 52.", False),
    ],
)
def test_after_an_opening_a_name_may_lose_its_place_and_go_by_its_acronym(text, is_kept):
    assert finding(planner_of("Real gross domestic product (GDP) of farms in Belmora")).has(text) == is_kept


def test_a_sentence_may_name_the_subject_for_which_the_grammar_has_this():
    planner = planner_of("Revenue of the wells in Belmora")
    *earlier, change = planner.wordings(planner.paragraph(planner.from_cells([[3, 1]]), 3))
    assert change.model.startswith("This is up")
    assert change.after(" ".join(one.model for one in earlier)).has("Revenue was up 30% from 40 in 2010.")
