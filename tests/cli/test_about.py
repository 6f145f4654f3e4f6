"""`describe --about` speaks of the row, column, section or time that it names. All model-written."""

import pytest
from story_support import CLIMB, WELLS

from table_support import ORDERS, save

TOWNS = "Town,Population,Area (km²) / Kito,5400,58 / Lumo,3300,238 / Pana,1200,90"
GROUPS = (
    "Homes with a well (%) / Group,Percent / Residence, / Urban,57 / Rural,40 / Soil, / Clay,30 / Sand,75"
)


@pytest.fixture
def about(cli, tmp_path):
    return lambda lines, *flags: cli(
        "describe", save(tmp_path, lines.replace(" / ", "\n")), "--about", *flags
    )


@pytest.mark.parametrize(
    ("lines", "name", "opening", "unsaid"),
    [
        (WELLS, "Sela", "from 20% in 2010 to 26% in 2020, a rise of 6 percentage points", "Pana"),
        (WELLS, "pana", "from 44% in 2010 to 31% in 2020, a fall of 13 percentage points", "Sela"),
        (TOWNS, "Pana", "1,200 in Pana", "3,300"),
        (TOWNS, "Area", "area is highest in Lumo (238 km²)", "population"),
        (TOWNS, "Population", "population is highest in Kito (5,400)", "area"),
        (GROUPS, "Residence", "higher in urban areas (57%) than in rural areas (40%)", "Sand"),
        (GROUPS, "Soil", "higher for Sand (75%) than for Clay (30%)", "urban"),
        (CLIMB, "2018", "from 110 in 2017 to 190 in 2018, a rise of 73%", "2020"),
        (CLIMB, "2016", "100 in 2016", "2017"),
        (WELLS, "2010", "highest in Lumo (57%), followed by Pana (44%)", "2020"),
        ("Country,Sales / Côte d'Ivoire,5 / Ghana,9 / Mali,7", "cote d'ivoire", "5 in Côte d'Ivoire", "Mali"),
        (ORDERS, "Hill", "39 for Hill", "Market"),
        (ORDERS, "product", "8 orders", "Quay"),
        (ORDERS, "Cocoa", "for Cocoa", "Quay"),
    ],
)
def test_what_is_named_opens_the_paragraph(about, lines, name, opening, unsaid):
    status, out, _ = about(lines, name)
    assert status == 0 and opening in out.splitlines()[0] and unsaid not in out, out


def test_it_takes_a_number_of_sentences(about):
    (line,) = about(WELLS, "Sela", "--sentences", 1)[1].splitlines()
    assert "Sela" in line


@pytest.mark.parametrize(("name", "hint"), [("Pan", "such as 'Pana'."), ("Zzz", "'Kito'"), ("", "'Kito'")])
def test_a_name_that_is_absent_is_refused_with_some_that_are_there(about, name, hint):
    status, out, err = about(WELLS, name)
    assert (status, out) == (2, "") and "names no row, column or section" in err and hint in err


def test_of_several_tables_those_that_have_the_name_are_described(about):
    status, out, err = about("Shop,Sales / Kito,5 / Lumo,9 /  / Port,Exports / Pana,70 / Sela,40", "Sela")
    assert status == 0 and "Sela" in out and "Kito" not in out and "no label 'Sela'" in err


@pytest.mark.parametrize("flags", [("--cells", "B2"), ("--blueprint", "value: Kito = 1"), ("--model", "run")])
def test_nothing_else_may_choose_the_topic(about, flags):
    status, out, err = about(WELLS, "Kito", *flags)
    assert (status, out) == (2, "") and "--about chooses" in err
