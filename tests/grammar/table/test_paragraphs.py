"""How a paragraph hangs together, and how it words its numbers and what lies ahead. All model-written."""

import re

import pytest
from story_support import CLIMB, EXPORTS, LITERACY, PORTS, SHOPS, SHOWING, WELLS, told


def test_later_sentences_lean_on_the_first():
    first, *later = told(CLIMB).split(". ")
    assert first.startswith("Sales ") and later
    assert all("they" in text.casefold() and "sales" not in text.casefold() for text in later)


def test_a_value_is_given_once():
    assert (told(CLIMB).count("215"), told(PORTS).count("400"), told(PORTS).count("1,000")) == (1, 1, 1)
    assert told("Town,Sales / Kito,50 / Lumo,50 / Pana,23 / Sela,10", sentences=9).count("50") == 1


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_there_are_as_many_sentences_as_are_asked_for(count):
    assert told(WELLS, sentences=count).count(". ") + 1 == count


def test_a_pattern_in_one_sentence_keeps_its_exception():
    assert re.search("rose in three of four districts.*, but fell in Pana", told(WELLS, sentences=1))


@pytest.mark.parametrize("lines", sorted(set(SHOWING.values())))
def test_a_paragraph_has_at_most_three_sentences_and_quotes_no_plain_label(lines):
    text = told(lines)
    assert 0 < len(text.split(". ")) <= 3 and "“" not in text


def test_a_label_that_is_a_clause_is_quoted_with_its_peers():
    text = told("Answer,Votes / I agree,70 / Undecided,20")
    assert "“I agree” (70)" in text and "“Undecided” (20)" in text


@pytest.mark.parametrize(
    ("header", "start", "end", "expected"),
    [
        ("Population", 1234567, 2987654, "from 1.23 million in 2000 to 2.99 million in 2020, a rise of 142%"),
        # Three digits would make them the same.
        (
            "Population",
            1231000,
            1234000,
            "from 1.231 million in 2000 to 1.234 million in 2020, a rise of 0.2%",
        ),
        ("Population", 999600, 999600000, "from 999,600 in 2000 to 1 billion in 2020"),
        ("Population", 1235000, 2000000, "from 1.24 million in 2000 to 2 million in 2020"),
        ("Population (thousands)", 378787, 399656, "from 379 million in 2000 to about 400 million in 2020"),
        ("Revenue ($ million)", 850, 2460, "from $850 million in 2000 to $2.46 billion in 2020"),
        ("Revenue ($ billion)", 900, 1500, "from $900 billion in 2000 to $1.5 trillion in 2020"),
        ("Profit ($ million)", -2.5, 0.9, "from -$2.5 million in 2000 to $900,000 in 2020"),
        ("Exports (thousand tonnes)", 12.5, 40, "from 12,500 tonnes in 2000 to 40,000"),
        ("Price ($)", 2.5, 3.25, "from $2.50 in 2000 to $3.25 in 2020, a rise of 30%"),
        ("Sales", 12.345678, 45.678912, "from 12.3 in 2000 to 45.7 in 2020"),
        ("Sales", 1000, 4, "a fall of 99.6%"),  # Not all of it
        ("Unemployment rate (%)", 10, 15, "from 10% in 2000 to 15% in 2020, a rise of 5 percentage points"),
        ("Unemployment rate (%)", 10, 9, "a fall of 1 percentage point."),
        ("Sales", 10, 15, "from 10 in 2000 to 15 in 2020, a rise of 50%"),
    ],
)
def test_a_number_is_rounded_and_has_its_unit_and_scale(header, start, end, expected):
    assert expected in told(f"Year,{header} / 2000,{start} / 2020,{end}")


@pytest.mark.parametrize(
    "lines",
    [
        "Year,Population / 2010,100 / 2015,120 / 2019*,170 / * Projection",
        "Year,Population / 2010,100 / 2015,120 / 2019 (projected),170",
        "Population from 2010 to 2015 with a forecast until 2019 / "
        "Year,Population / 2010,100 / 2015,120 / 2019,170",
        "Population and forecast / Year,Population / 2010,100 / 2015,120 / 2018*,150 / 2019*,170",
    ],
)
def test_a_projection_is_kept_apart_from_what_was_observed(lines):
    text = told(lines)
    assert re.search("(rose|increased) from 100 in 2010 to 120 in 2015", text)
    assert "is projected to be 170 in 2019" in text


@pytest.mark.parametrize("lines", [EXPORTS, LITERACY, SHOPS, f"coverage / {WELLS}", f"sales / {CLIMB}"])
def test_nothing_in_a_forecast_is_said_to_have_happened(lines):
    assert all("projected" in sentence for sentence in told(f"Projected {lines}").split(". "))


def test_starred_years_that_nothing_explains_are_neither_observed_nor_projected():
    text = told("Year,Population / 2010,100 / 2015,120 / 2018*,150 / 2019*,170")
    assert "to 120 in 2015" in text and "put at 170 in 2019" in text and not re.search(r"project|\*", text)


def test_one_star_is_taken_for_a_remark():
    assert "from 100 in 2010 to 150 in 2018" in told("Year,Population / 2010,100 / 2015,120 / 2018*,150")
