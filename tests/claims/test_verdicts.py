"""The tables and sentences here are model-written."""

import pytest

from tatagen.metrics.attribution import Checker
from tatagen.tables.user_tables import read_tables

ORDERS = "Region,Orders / North,120 / South,340 / East,210 / All regions,670"
QUARTERS = "Quarter,Revenue ($ million) / Q2 2024,61.0 / Q1 2024,55.2 / Q4 2023,48.9 / Q3 2023,40.5"
WELLS = "Households with a well / District,2010,2020 / Kito,28%,41% / Lumo,57%,62% / Pana,44%,31%"
HENS = "Laying hens / Year,Number in thousands / 2019,399656 / 2018,394361"
COLD = "Town,Temperature,Balance / Orla,-10,-$1200 / Benu,4,$400 / Tessa,17,$30"
RESULTS = "Results ($ million) / ,2020,2021 / Profit,5,-3 / Employees,120,140 / Earnings per share,1.5,2.5"
STAFF = "Town,Group,Staff / Kito,Women,12 / Kito,Men,17 / Lumo,Women,25 / Lumo,Men,9"


def judged(text, rows):
    (example,) = read_tables([line.split(",") for line in rows.split(" / ")])
    return Checker.load().check(text, example)


@pytest.mark.parametrize(
    ("rows", "text", "verdict"),
    [
        (ORDERS, "Orders were highest in the South.", "supported"),
        (ORDERS, "Orders were highest in All regions.", "contradicted"),
        (ORDERS, "The North and the East together had 330 orders.", "supported"),
        (ORDERS, "The South had 340 orders, or 51% of the total.", "supported"),
        (ORDERS, "The South had 340 orders, or 61% of the total.", "contradicted"),
        (ORDERS, "The West had 340 orders.", "unverified"),
        (ORDERS, "The South had 340 orders because of its port.", "unverified"),
        (ORDERS, "The South had 340 cats.", "unverified"),
        (ORDERS, "The East had the second highest orders.", "unverified"),
        (ORDERS, "The South did not have 340 orders.", "unverified"),
        (ORDERS, "Orders rose.", "unverified"),
        (ORDERS, "The South had 460 more orders than the North.", "unverified"),
        (ORDERS, "The South had 220 more orders than the North.", "supported"),
        (ORDERS, "The South had 220 times more orders than the North.", "unverified"),
        (ORDERS, "The North had 120 orders and the South 340, a total of 220.", "contradicted"),
        (ORDERS, "The East was higher than the North and the South.", "unverified"),
        (ORDERS, "The North and the South had 340 orders.", "unverified"),
        (ORDERS, "Excluding the South, the East was the highest.", "unverified"),
        (ORDERS, "After the South, the East was the highest.", "unverified"),
        (ORDERS, "The South had over 340 orders.", "unverified"),
        (QUARTERS, "Revenue rose, then fell.", "unverified"),
        (QUARTERS, "Revenue was $61 million in Q4 2024.", "unverified"),
        ("Quarter,Sales / Q4 2023,120 / Q1 2024,130", "Sales were 130 in 2024.", "unverified"),
        ("Year,Sales / 2019,5 / 2020,7 / 2021,6", "Sales rose and then fell.", "unverified"),
        ("Year,Rate (%) / 2020,95 / 2021,99", "The rate was unchanged.", "unverified"),
        (RESULTS, "There were 140 employees in 2021.", "supported"),
        (RESULTS, "Earnings per share were $2.5 in 2021.", "supported"),
        (RESULTS, "Profit was minus $3 million in 2021.", "supported"),
        (RESULTS, "In 2021 the profit was a loss of $3 million.", "supported"),
        (RESULTS, "Profit was $3 million in 2021.", "contradicted"),
        ("Item,Weight / Tea,40-50 / Jam,2 / Cake,5 / Oil,3", "Cake had the highest weight.", "unverified"),
        ("Country,Rank / India,5 / Japan,4 / Peru,3", "India is higher than Peru.", "unverified"),
        ("Growth (%) / Year,GDP / 2019,5 / 2020,3 / 2021,1", "GDP fell in 2021.", "unverified"),
        ("Growth (%) / Year,GDP / 2019,5 / 2020,3 / 2021,1", "GDP growth fell in 2021.", "supported"),
        (QUARTERS, "Revenue rose over the period.", "supported"),
        (QUARTERS, "Revenue fell over the period.", "contradicted"),
        (QUARTERS, "Revenue was $61 million in Q2 2024.", "supported"),
        (QUARTERS, "Revenue was $61m in Q2 2024.", "supported"),
        (QUARTERS, "Revenue was $61 billion in Q2 2024.", "contradicted"),
        (QUARTERS, "Revenue was €61 million in Q2 2024.", "contradicted"),
        (QUARTERS, "Revenue was 61% in Q2 2024.", "contradicted"),
        (WELLS, "Kito rose by 13 points between 2010 and 2020.", "supported"),
        (WELLS, "Kito rose by 13% between 2010 and 2020.", "unverified"),
        (WELLS, "Kito rose by 46% between 2010 and 2020.", "unverified"),
        (WELLS, "Kito doubled from 28% in 2010 to 41% in 2020.", "unverified"),
        (WELLS, "The share rose in every district.", "unverified"),
        (WELLS, "In 2030, 41% of households in Kito had a well.", "unverified"),
        (WELLS, "In 2020, over half of households in Lumo had a well.", "supported"),
        (WELLS, "In 2020, over half of households in Pana had a well.", "contradicted"),
        (WELLS, "Pana did not rise between 2010 and 2020.", "supported"),
        (HENS, "There were about 400 million laying hens in 2019.", "supported"),
        (HENS, "There were 399,656 laying hens in 2019.", "contradicted"),
        (COLD, "The temperature in Orla was minus ten.", "supported"),
        (COLD, "The temperature in Benu was –4.", "contradicted"),
        (COLD, "The balance in Orla was -$1,200.", "supported"),
        (COLD, "The balance in Orla was $1,200.", "contradicted"),
        (STAFF, "In Kito, staff is 12 for women and 17 for men.", "supported"),
        (STAFF, "In Kito, staff is 25 for women and 17 for men.", "contradicted"),
        (STAFF, "Staff is 12 for women.", "unverified"),
    ],
)
def test_a_sentence_is_contradicted_only_by_what_the_table_shows(rows, text, verdict):
    assert judged(text, rows).verdict == verdict


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Households with a well. In 2020, Kito had 41%. In 2010, Lumo had 57%.", "supported"),
        ("In 2020, Kito had 41%. Drought is a growing worry.", "unverified"),
        ("Drought is a growing worry. In 2020, Kito had 42%.", "contradicted"),
        ("Households with a well.", "unverified"),
        ("", "unverified"),
    ],
)
def test_a_text_is_supported_only_if_every_sentence_that_asserts_something_is(text, verdict):
    assert judged(text, WELLS).verdict == verdict


def test_a_false_claim_gives_its_span_its_cells_and_the_right_value():
    text = "In 2020, Kito had 41%. In 2010, it was highest in Pana (45%)."
    first, second = judged(text, WELLS).to_json()["sentences"]
    assert (first["text"], first["verdict"]) == ("In 2020, Kito had 41%.", "supported")
    assert text[second["start"] : second["end"]] == "In 2010, it was highest in Pana (45%)."
    claims = [(text[one["start"] : one["end"]], one["at"], one["expected"]) for one in second["claims"]]
    assert claims == [("highest", ("B5", "B4"), 57), ("45", ("B5",), 44)]
    assert [claim["correction"] for claim in second["claims"]] == [
        "Lumo, 2010 is the highest",
        "Pana, 2010 is 44%",
    ]


def test_a_language_is_guessed_from_the_words_that_are_not_the_tables():
    text = "Households with a well: der Anteil stieg für Kito von 28 % im Jahr 2010 auf 41 % im Jahr 2020."
    assert judged(text, WELLS).verdict == "supported"
    assert judged(text.replace("stieg", "sank"), WELLS).verdict == "contradicted"
