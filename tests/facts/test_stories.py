"""The story that a table has is told, and one that it lacks is not. Each figure was worked out by hand."""

import re

import pytest
from story_support import (
    CLIMB,
    DIP,
    EXPORTS,
    LITERACY,
    PORTS,
    READERS,
    RESORTS,
    SHOPS,
    SHOWING,
    SUMMERS,
    WELLS,
    example_of,
    quarters,
    told,
)

from tatagen import workflows
from tatagen.facts.finding import find_facts
from tatagen.facts.kinds import PLAIN_RELATIONS, Relation
from tatagen.tables import reading_of
from tatagen.tables.user_tables import read_tables

from table_support import ORDERS, described, save

BOOM = "Year,Sales / 2000,100 / 2003,480 / 2006,910 / 2009,1400 / 2012,820 / 2015,300 / 2018,110"


def kinds(table):
    return {fact.relation for fact in find_facts(reading_of(table))}


def test_every_kind_has_a_table_that_shows_it():
    assert SHOWING.keys() == set(Relation) - set(PLAIN_RELATIONS)
    assert [kind for kind, lines in SHOWING.items() if kind not in kinds(example_of(lines).table)] == []


@pytest.mark.parametrize(
    ("lines", "story"),
    [
        (CLIMB, "from 100 in 2016 to 215 in 2020, a rise of 115%"),
        (CLIMB, "rose every year"),
        ("Year,Sales / 2010,80 / 2020,60", "from 80 in 2010 to 60 in 2020, a fall of 25%"),
        (BOOM, "from 100 in 2000 to a peak of 1,400 in 2009, then fell to 110 in 2018"),
        (DIP, "from 500 in 2016 to a low of 100 in 2018, then rose to 450 in 2020"),
        (WELLS, "rose in three of four districts between 2010 and 2020"),
        (WELLS, "Pana was the exception, falling 13 points to 31%"),
        (WELLS.replace("44%,31%", "44%,45%"), "rose in all four districts"),
        (WELLS.replace("44%,31%", "44%,45%"), "largest rise was in Kito, from 28% in 2010 to 41% in 2020"),
        (EXPORTS, "Kito accounted for 80% of the rise"),  # 160 of 200
        (
            "Exports / Port,2010,2020 / Kito,260,100 / Lumo,230,200 / Pana,310,300 / Total,800,600",
            "Kito accounted for 80% of the fall",
        ),
        (PORTS, "top three together account for 80% of the total"),
        (
            LITERACY,
            "gap between men and women narrowed from 20 percentage points in 2000 to 5 points in 2020",
        ),
        (LITERACY.replace("60,85", "75,78"), "widened from 5 percentage points in 2000 to 12 points in 2020"),
        (SHOPS, "Kito overtook Lumo in 2020"),
        (READERS, "higher among men than among women in three of four towns"),
        (RESORTS, "highest in Kito (900), followed by Lumo (300) and Pana (250)"),
        (RESORTS, "3 times as high in Kito as in Lumo"),
        (SUMMERS, "In all three full years, it was highest in Q3"),
        # Like is compared with like, and not winter with the summer before it.
        (SUMMERS, "from 16 in Q4 2021 to 18 in Q4 2022"),
    ],
)
def test_a_story_is_told(lines, story):
    assert story in told(lines)


@pytest.mark.parametrize("lines", [BOOM, DIP])
def test_a_sharp_turn_opens_the_paragraph(lines):
    assert re.search("to a (peak|low) of", told(lines).split(". ")[0])


def test_records_are_counted_and_added_up(tmp_path):
    text = described(save(tmp_path, ORDERS))
    assert "8 orders in total, worth 137" in text
    assert "highest for Quay (64), followed by Hill (39) and Market (34)" in text


@pytest.mark.parametrize(
    ("kind", "lines"),
    [
        ("season", quarters(*range(10, 130, 10))),  # It only grows
        ("season", quarters(*range(130, 10, -10))),
        ("season", quarters(10, 20, 50, 15, 12, 22, 55, 16)),  # Two years
        ("season", quarters(10, 20, 50, 15, 12, 55, 22, 16, 60, 25, 14, 18)),
        ("season", quarters(10, 50, 50, 15, 12, 55, 55, 16, 14, 60, 60, 18)),
        ("steady", CLIMB.replace("2019,200", "2019,190")),
        ("turn", CLIMB),
        ("leap", "Year,Sales / 2016,100 / 2017,120 / 2018,141 / 2019,160"),
        ("leap", CLIMB.replace("2016", "2001").replace("2017", "2002")),  # The largest step is the longest
        ("trend", WELLS.replace("20%,26%", "26%,20%")),  # Two rose and two fell
        ("exception", WELLS.replace("20%,26%", "26%,20%")),
        ("exception", WELLS.replace("44%,31%", "44%,44%")),
        ("driver", EXPORTS.replace(" / Total,600,800", "")),
        ("driver", EXPORTS.replace("Total,600", "Total,700")),  # The parts are not the whole
        ("driver", "Exports / Port,2010,2020 / Kito,100,170 / Lumo,200,265 / Pana,300,365 / Total,600,800"),
        ("concentration", PORTS.replace(" / Total,1000", "")),
        ("concentration", "Port,Exports / Kito,500 / Lumo,150 / Pana,150 / Sela,110 / Tavi,90 / Total,1000"),
        ("gap", LITERACY.replace("60,85", "60,71")),  # From 20 to 19
        ("gap", LITERACY.replace("60,85", "60,95")),  # They crossed
        ("overtaking", SHOPS.replace("10,20,40", "31,20,40")),  # The lead changed twice
        ("dominance", READERS.replace("55,70", "70,55")),
        ("outlier", RESORTS.replace("900", "590")),
        ("outlier", RESORTS.replace("Visitors", "Temperature (°C)")),
        ("outlier", RESORTS.replace("200", "-200")),
        ("leaders", RESORTS.replace("300", "900")),
        ("growth", "Year,Temperature (°C) / 2000,10 / 2020,15"),
        ("growth", "Year,Temperature / 2000,10 / 2020,15"),
        ("growth", "Year,Profit / 2000,-50 / 2020,150"),
        ("growth", "Year,Profit / 2000,50 / 2020,-150"),
        ("growth", "Year,Sales / 2000,0 / 2020,150"),
    ],
)
def test_a_story_that_a_table_lacks_is_not_found(kind, lines):
    found = kinds(example_of(lines).table)
    assert kind not in found and found & {"change", "comparison"}


@pytest.mark.parametrize(
    "lines", ["Year,Temperature (°C) / 2000,10 / 2020,15", "Year,Profit / 2000,-50 / 2020,15"]
)
def test_a_change_with_no_true_percentage_is_told_without_one(lines):
    text = told(lines)
    assert re.search("(rose|increased) from .* to 15", text) and "%" not in text


@pytest.mark.parametrize(
    "lines",
    [
        "Country,Rate (%) / Aldar,21.4 [18-25] / Brenn,23.8 [20-27]",
        "Country,Rate (%) / Aldar,21.4 [18-25] / Brenn,23.8 [20-27] / Corvia,22.5 [19-26]",
        "Year,Rate (%) / 2010,21.4 [18-25] / 2020,23.8 [20-27]",
        "Year,Rate (%) / 2010,21.4 [18-25] / 2015,25.4 [21-29] / 2020,23.8 [20-27]",
        "Year,Rate (%) / 2010,20 [18-25] / 2011,21 [18-25] / 2012,22 [18-25] / 2013,23.8 [18-25]",
        "Town,2010,2020 / Kito,21 [18-25],23.8 [20-27] / Lumo,22 [18-26],23 [19-27] / "
        "Pana,20 [16-24],21 [17-25]",
    ],
)
def test_no_difference_is_called_within_its_intervals(lines):
    text = told(lines, sentences=9)
    calls = r"higher|highest|lower|lowest|rose|rise|increas|fell|declin|\bup\b|\bdown\b|peak|rang|gap|overt"
    assert "23.8" in text and not re.search(calls, text), text


def test_a_difference_beyond_its_intervals_is_called():
    assert "a rise of 12.4 percentage points" in told("Year,Rate (%) / 2010,11.4 [9-13] / 2020,23.8 [20-27]")
    assert "higher in Brenn" in told("Country,Rate (%) / Aldar,11.4 [9-13] / Brenn,23.8 [20-27]")


def test_a_tie_for_the_lead_has_no_follower():
    text = told("Town,Sales / Kito,50 / Lumo,50 / Pana,20 / Sela,10")
    assert "highest in Kito and in Lumo (50)" in text and "followed" not in text


@pytest.mark.parametrize("other", [500, 260, 10])
def test_other_neither_leads_nor_follows_nor_trails(other):
    text = told(f"Fuel,Homes / Gas,310 / Wood,230 / Coal,170 / Other,{other}")
    assert "Gas (310)" in text and "Other" not in text
    # Nor does leaving it out make another the highest, or the next.
    assert ("highest for Gas" in text, "followed by Wood" in text) == (other < 310, other < 230)


def test_an_excerpt_of_a_long_file_shows_no_pattern(tmp_path):
    def harvests(towns):
        rows = (f"Town {n}x,{year},{n + year % 100}.5" for n in range(towns) for year in range(1994, 2024))
        return read_tables(save(tmp_path, "\n".join(["Town,Year,Harvest", *rows])))[0].table

    whole, excerpt = harvests(4), harvests(1005)
    assert excerpt.layout.excerpt and "trend" in kinds(whole) and "trend" not in kinds(excerpt)


@pytest.mark.parametrize(
    ("lines", "wanted", "unwanted"),
    [
        (
            "Year,Sales / 2010,100 / 2011,300 / 2012,300 / 2013,250 / 2014,120",
            "300 in 2011 and in 2012",
            "low",
        ),
        ("Town,Sales / Kito,50 / Lumo,50 / Pana,50", "Lumo", "highest"),
        ("Region,Sales / NE,412 / SW,96 / SE,131", "highest in NE (412)", "higher"),
        ("Sales / Town,2010,2020 / Kito,10,45 / Lumo,30,40", "from 10 in 2010 to 45 in 2020", "overtook"),
        ("Year,Smokers (%) / 2010,21 [18-25] / 2020,24 [21-27]", "21% in 2010 and 24% in 2020", "rose"),
        ("Area,Sales / Norland,1004 / A,400 / B,250 / C,150 / D,120 / E,80", "1,004 in Norland", "highest"),
        ("Area,Cases / Men,900 / Women,700 / Kito,500 / Lumo,400 / Pana,300", "500 in Kito", "followed by"),
        (
            "Item,Cost / Rent,900 / Food,70 / Fees,333 / Travel,1534 / Air,1022 / Rail,512 / Gifts,41 / "
            "Post,18 / Tools,12 / Ink,9",
            "1,534 for Travel",
            "highest",
        ),
        ("Group,Graduates / Total,100 / Employed,80 / Married,60 / Urban,55", "100", "highest"),
        ("Term,Model / Coefficient,0.4 / R-squared,0.6 / Observations,900", "0.4", "highest"),
        ("Site,Lead / A,1.5 / B,2.1 / C,>10 / D,3.4 / E,1.0", ">10", "highest"),
        ("Year,Net loss ($m) / 2020,-50 / 2021,-80 / 2022,-120", "-$120 million in 2022", "declined"),
        ("Year,Revenue (€bn) / 2022,100 / 2023,110", "€110 billion", "€bn"),
        ("Year,Capacity (Million kilowatts) / 2022,700 / 2023,900", "700 million kilowatts", "700 kilo"),
        ("Year,Capacity in 1 000 barrels per day / 2018,570 / 2019,581", "570,000 barrels", "570 barrels"),
        ("Sector,Output (%) / Industry,100 / Food,50 / Metal,30 / Paper,20", "50% for Food", "highest"),
        ("Interest rates / Loan,2022 / Prime,5% / Mortgage,4% / Deposit,1%", "highest for Prime", "share"),
        ("Month,Sales / Dec 20,4 / Nov 20,6 / Oct 20,5", "Dec 20", "December 20"),
        ("Forecast of sales / Year,Sales / 2016,5 / 2017,6 / 2018*,7 / 2019*,9", "be 9 in 2019", "to rise"),
        ("Town,2020 / Kito,4% / Lumo,-2% / Pana,1%", "percentage was highest", "share"),
        ("Town,Households (mil.) / Kito,10.4 / Lumo,8.2", "10.4 million", "10,400"),
        ("Department,Staff / Finance,12 / IT,40 / Marketing,30", "highest for IT (40)", "“"),
        (
            "Item,2022,2023 / Revenue,1000,1200 / Cost of sales,600,750 / Gross profit,400,450 / "
            "Operating expenses,250,320 / Net income,150,130",
            "from 1,000 in 2022 to 1,200 in 2023",
            "accounted",
        ),
        (
            "Sales to 2019 with an estimate for 2020 / Year,Sales / 2017,5 / 2018,6 / 2019,9 / 2020,7",
            "put at 7 in 2020",
            "fell",
        ),
    ],
)
def test_a_paragraph_says_no_more_and_no_less_than_its_table_shows(lines, wanted, unwanted):
    text = told(lines)
    assert wanted in text and unwanted not in text


def test_a_year_in_the_name_of_a_base_is_not_a_time():
    rows = [["", "2008-base", "", "2018-base", ""], ["", 2015, 2016, 2015, 2016], ["Kito", 12, 9, 14, 11]]
    (example,) = read_tables(rows, header_rows=2)
    timed = [one for one in reading_of(example.table).series if one.is_timed]
    assert [[value.amount for value in one.values] for one in timed] == [[12, 9], [14, 11]]


def test_a_month_is_found_by_the_name_that_a_paragraph_gives_it():
    assert "900 in March 2024" in told(
        "Month,Sales / Jan 2024,1200 / Feb 2024,1350 / Mar 2024,900", about="March"
    )


def test_a_count_of_records_is_named_in_the_paragraphs_language():
    lines = "Date,Customer,Amount / 2024-01-03,Acme,25 / 2024-01-09,Beta,50 / 2024-02-02,Acme,20 / "
    text = told(lines + "2024-02-15,Core,50 / 2024-03-01,Acme,150 / 2024-03-09,Beta,30", language="fr")
    assert "enregistrements" in text and "records" not in text


def test_no_rise_is_called_the_largest_over_only_part_of_the_table():
    rows = "Sales / Shop,2000,2010,2020 / Kito,90,50,60 / Lumo,10,70,40 / Pana,,20,50 / Sela,30,30,29"
    assert "largest" not in told(rows)


@pytest.mark.parametrize(
    "lines",
    [
        "Town,Share,Margin of error / Kito,0.6,0.02 / Lumo,0.3,0.02 / Pana,0.1,0.01",
        "Town,Share,Lower CI,Upper CI / Kito,0.6,0.58,0.62 / Lumo,0.3,0.28,0.32 / Pana,0.1,0.09,0.11",
        "Town,Share / Kito,0.6 [0.58-0.62] / Lumo,0.3 [0.28-0.32] / Pana,0.1 [0.09-0.11]",
    ],
)
def test_the_interval_of_a_fraction_is_given_in_percent_as_its_value_is(lines):
    (found,) = workflows.describe([line.split(",") for line in lines.split(" / ")], unit="Percent")
    assert "Kito (60%, interval 58 to 62)" in found.text
