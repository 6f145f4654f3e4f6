"""Ordinary files, from their text to the sentences about them."""

import re

import pytest

from tatagen.tables import read_values
from tatagen.tables.user_tables import read_tables
from tatagen.workflows.describing import describe


@pytest.fixture
def save(tmp_path):
    def write(lines):
        (tmp_path / "table.csv").write_text(lines.replace(" / ", "\n"), encoding="utf-8")
        return tmp_path / "table.csv"

    return write


@pytest.fixture
def said(save):
    return lambda lines, sentences=20, **options: (
        describe(save(lines), sentences=sentences, **options)[0].text
    )


@pytest.mark.parametrize("header", ["Region,Count,Other", ",Pupils,Pupils / ,Girls,Boys"])
def test_counts_that_look_like_years_are_values(save, header):
    (example,) = read_tables(save(f"{header} / North,1950,3 / South,2010,4 / East,1999,5"))
    assert [value.amount for value in read_values(example.table)] == [1950, 3, 2010, 4, 1999, 5]


def test_a_decade_is_not_its_first_year(said):
    assert "from 3 in the 1980s to 9 in the 2000s" in said("Decade,Floods / 1980s,3 / 1990s,5 / 2000s,9")


def test_years_that_tell_rows_apart_or_are_headed_as_dates_are_not_values(said):
    assert "from 10 in 2020 to 15 in 2021" in said("Club,Season,Goals / A,2020,10 / A,2021,15 / B,2020,3")
    assert "985" not in said("Name,Born,Salary / Ann,1985,520 / Bob,1990,480 / Cy,1978,610")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            "Region,Sales / North,50 / South,30 / East,20 / Total sales,100",
            "highest in the North (50), followed by the South (30) and the East (20)",
        ),
        (
            "Region,Sales / All regions,90 / North,50 / South,30 / East,20",
            "highest in the North (50), followed by the South (30) and the East (20)",
        ),
        (
            "Name,Score / Ann,80 / Bob,60 / Cy,70 / Mean,70 / Max,80 / Min,60",
            "highest for Ann (80), followed by Cy (70) and Bob (60)",
        ),
        ("Name,Score / Ann,80 / Bob,60 / Cy,70 / Max,90", "highest for Max (90), followed by Ann (80)"),
        (
            "Kind,Item,Cost / Trip,Air,90 / Trip,Bus,60 / Trip,Subtotal,150 / Desk,Ink,4 / Total,,154",
            "highest for Trip – Air (90), followed by Trip – Bus (60) and Desk – Ink (4)",
        ),
    ],
)
def test_rows_that_sum_up_others_are_not_ranked(said, lines, expected):
    assert expected in said(lines)


def test_a_mean_is_not_given_as_the_value_itself(said):
    assert "70 on average" in said("Name,Score / Ann,80 / Bob,60 / Cy,70 / Mean,70 / Max,80 / Min,60")


def test_a_span_of_years_is_not_ranked_among_its_years(said):
    text = said("Year,Sales / 2020,10 / 2021,20 / 2022,15 / 2020-2022,45")
    assert "20 in 2021" in text and not re.search("highest in 2020-2022|(peak of|peaked at|to) 45", text), (
        text
    )


def test_nothing_is_ranked_beside_a_total_below_all_its_parts(said):
    text = said("Team,Score / National,5 / City,9 / United,7 / Rovers,6")
    assert "City" in text and not re.search("rang(es|ing)|lowest|highest|followed", text), text


def test_a_total_of_100_percent_is_not_worth_a_sentence(said):
    assert "100%" not in said("Answer,Count,Percent / Agree,120,60% / Disagree,80,40% / Total,200,100%", None)


@pytest.mark.parametrize("header", ["Rank", "Pos", "ID"])
def test_rows_are_called_by_their_names_and_not_their_ranks(said, header):
    text = said(f"{header},Team,Points / 1,Lions,30 / 2,Owls,25 / 3,Bears,12")
    assert re.search(r"highest for Lions \(30\D*\), followed by Owls \(25\D*\) and Bears \(12", text), text


@pytest.mark.parametrize("header", ["Rank", "Position", "World ranking"])
def test_ranks_are_stated_but_never_rise_or_fall(save, header):
    (found,) = describe(save(f"Year,{header} / 2019,40 / 2020,25 / 2021,12"), sentences=9)
    assert [len(sentence.cells) for sentence in found.sentences] == [1, 1, 1]


def test_a_year_does_not_decline_to_a_quarter(said):
    assert "from 100 in 2023" not in said("Item,2023,Q1 2024,Q2 2024 / Tea,100,20,30 / Coffee,50,5,2")


def test_percentage_points_are_not_percentages(said):
    assert "%" not in said("Region,Change (percentage points) / North,2 / South,-1.5 / East,4")


def test_small_percentages_among_whole_ones_are_not_fractions(said):
    text = said("Market share (%) / Browser,Share / Oak,62 / Elm,37 / Fir,0.65 / Ash,0.35")
    assert "Oak (62%)" in text and "Ash (0.35%)" in text


def test_only_a_percent_unit_that_is_given_makes_fractions_percentages(said):
    lines = "Month,Inflation (%) / Jan,0.3 / Feb,0.5 / Mar,0.2"
    assert "from 0.3% in January to a peak of 0.5% in February" in said(lines)
    assert "from 30% in January to a peak of 50% in February" in said(lines, unit="Percent")
