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
CATCH = "Year,Landings (tonnes) / 2000,100 / 2005,900 / 2010,1400 / 2015,700 / 2020,110"
ACCOUNTS = "Item ($ million),FY2022,FY2023,FY2024 / Revenue,820,1040,1250 / Net income,-61,-8,72"
SMOKERS = (
    "Age group,Men who smoke (%),Women who smoke (%),All (%) / 25-34,31,21,26 / 50-64,19,23,21 / 65+,10,6,8"
)
PRICES = (
    "Year,Unemployment rate (%),Inflation (%) / 2019,5.9,1.5 / 2020,8.4,-0.3 / 2021,7.6,2.8 / 2022,5.2,8.1"
)
STAFF = "Town,Group,Staff / Kito,Women,12 / Kito,Men,17 / Lumo,Women,25 / Lumo,Men,9"


def judged(text, rows):
    (example,) = read_tables([line.split(",") for line in rows.split(" / ")])
    return Checker.load().check(text, example)


S, C, U = "supported", "contradicted", "unverified"
VERDICTS = {
    ORDERS: {
        "Orders were highest in the South.": S,
        "Orders were highest in All regions.": C,
        "The North and the East together had 330 orders.": S,
        "The North and the East together had 460 orders.": C,
        "The three regions averaged about 223 orders.": S,
        "The three regions averaged 150 orders.": C,
        "The four regions had 670 orders.": U,
        "There were 670 orders in all.": S,
        "There were 760 orders in total.": C,
        "The South had 340 orders, or 51% of the total.": S,
        "The South had 340 orders, or 61% of the total.": C,
        "The South accounted for about half of all orders.": S,
        "The North accounted for about half of all orders.": C,
        "The North took 18% of orders.": S,
        "The West had 340 orders.": U,
        "The South had 340 orders because of its port.": U,
        "The South had 430 orders because of the Harbour Festival and its famous market.": C,
        "The South had 340 cats.": U,
        "The East was in the top two.": U,
        "The East had the second highest orders.": S,
        "The North had the second highest orders.": C,
        "The South had the most orders, followed by the East.": S,
        "The South had the most orders, followed by the North.": C,
        "The North had the fewest orders.": S,
        "The South had more orders than any other region.": S,
        "The East had more orders than any other region.": C,
        "The North had fewer orders than any other region.": S,
        "The East ranked 2nd.": S,
        "The East had one of the highest orders.": U,
        "The East ranked 3rd.": C,
        "The South had about 350 orders.": S,
        "The South had about 400 orders.": U,
        "The South had about 385 orders.": C,
        "Peru had more orders than the North.": U,
        "The South did not have 340 orders.": U,
        "The North did not have the most orders.": S,
        "The South did not have the most orders.": C,
        "Orders rose.": U,
        "The South had 460 more orders than the North.": C,
        "The South had 220 more orders than the North.": S,
        "The South had 220 fewer orders than the North.": C,
        "The South had 220 times more orders than the North.": C,
        "The South had nearly three times as many orders as the North.": S,
        "The South had twice as many orders as the North.": C,
        "The East had 75% more orders than the North.": S,
        "The East had 43% more orders than the North.": C,
        "The gap between the South and the North was 220 orders.": S,
        "The North had 120 orders and the South 340, a total of 220.": C,
        "The North and the South had 120 and 340 orders, respectively.": S,
        "The North and the South had 340 and 120 orders, respectively.": C,
        "The East was higher than the North and the South.": C,
        "The South was higher than the North and the East.": S,
        "The South and the East had more orders than the North.": S,
        "The North and the South had more orders than the East.": C,
        "The North and the South had 340 orders.": U,
        "Excluding the South, the East was the highest.": U,
        "After the South, the East was the highest.": U,
        "The South had over 340 orders.": C,
        "The South had over 300 orders.": S,
        "The East had over 300 orders.": C,
        "Only the South had more than 300 orders.": S,
        "Only the South had more than 200 orders.": C,
        "Every region had over 100 orders.": S,
        "Every region had over 150 orders.": C,
        "Orders ranged from 120 to 340.": S,
        "Orders ranged from 120 to 210.": C,
        "The East had between 200 and 300 orders.": S,
    },
    QUARTERS: {
        "Revenue rose over the period.": S,
        "Revenue fell over the period.": C,
        "Revenue rose in every quarter.": S,
        "Revenue rose steadily.": S,
        "Revenue rose, then fell.": C,
        "Revenue peaked in Q2 2024.": S,
        "Revenue peaked in Q4 2023.": C,
        "Revenue was $61 million in Q2 2024.": S,
        "Revenue was $61 million in the second quarter of 2024.": S,
        "Revenue was $61 million in the first quarter of 2024.": C,
        "Revenue was $61m in Q2 2024.": S,
        "Revenue was $61 million in Q4 2024.": U,
        "Revenue was $61 billion in Q2 2024.": C,
        "Revenue was €61 million in Q2 2024.": C,
        "Revenue was 61% in Q2 2024.": C,
        "Revenue rose by $5.8 million in Q2 2024.": S,
        "Revenue rose by $8.5 million in Q2 2024.": C,
        "In Q2 2024, revenue was up 10.5% on the previous quarter.": S,
        "In Q2 2024, revenue was up 15% on the previous quarter.": C,
        "Revenue grew from $40.5 million to $61 million.": S,
        "Revenue averaged $51.4 million a quarter.": S,
    },
    WELLS: {
        "Kito rose by 13 points between 2010 and 2020.": S,
        "Kito rose by 13% between 2010 and 2020.": C,
        "Kito rose by 46% between 2010 and 2020.": S,
        "Kito doubled from 28% in 2010 to 41% in 2020.": C,
        "Kito and Lumo rose by 13 and 5 points, respectively.": S,
        "Kito and Lumo rose by 5 and 13 points, respectively.": C,
        "Kito rose by 13 points, while Pana fell by 13 points.": S,
        "The share rose in Kito and Lumo.": S,
        "The share rose in Kito and Pana.": C,
        "The share rose in Kito but fell in Pana.": S,
        "The share rose in Pana but fell in Kito.": C,
        "The share rose in every district.": C,
        "The share rose in all districts.": C,
        "The share rose in every district except Pana.": S,
        "The share rose in every district except Lumo.": C,
        "The share rose in most districts.": S,
        "The share fell in most districts.": C,
        "The share rose in two of the three districts.": S,
        "The share fell in two of the three districts.": C,
        "Pana was the only district where the share fell.": S,
        "Kito was the only district where the share rose.": C,
        "The share rose.": U,
        "Kito had the largest increase.": S,
        "Pana fell by nearly a third between 2010 and 2020.": S,
        "Pana fell by more than a third between 2010 and 2020.": C,
        "Pana fell by a tenth between 2010 and 2020.": C,
        "Kito grew more than Lumo between 2010 and 2020.": S,
        "Lumo grew more than Kito between 2010 and 2020.": C,
        "Lumo had the largest increase.": C,
        "Kito overtook Pana between 2010 and 2020.": S,
        "Lumo overtook Pana between 2010 and 2020.": C,
        "Pana overtook Kito between 2010 and 2020.": C,
        "Lumo was highest in both 2010 and 2020.": S,
        "Kito was lowest in both 2010 and 2020.": C,
        "In 2030, 41% of households in Kito had a well.": U,
        "In 2020, over half of households in Lumo had a well.": S,
        "In 2020, over half of households in Pana had a well.": C,
        "In 2020, nearly a third of households in Pana had a well.": S,
        "In 2020, 69% of households in Pana had no well.": S,
        "In 2020, 31% of households in Pana had no well.": C,
        "In 2020, Lumo had twice the share of Pana.": S,
        "In 2020, Lumo was 21 points above Kito.": S,
        "Pana did not rise between 2010 and 2020.": S,
        "Kito did not rise between 2010 and 2020.": C,
        "In 2020, Kito had 41%. Lumo had 62%.": S,
        "In 2020, Kito had 41%. Lumo had 57%.": C,
        "Kito had 28% in 2010. It reached 41% in 2020.": S,
        "Kito had 28% in 2010. It reached 62% in 2020.": C,
    },
    CATCH: {
        "Landings rose steadily from 2000 to 2020.": C,
        "Landings rose steadily from 2000 to 2010.": S,
        "Landings rose and then fell.": S,
        "Landings fell and then rose.": U,
        "Landings peaked at 1,400 tonnes in 2010.": S,
        "Landings peaked at 900 tonnes in 2005.": C,
        "Landings rose until 2010 and then fell until 2020.": S,
        "Landings more than doubled from 100 tonnes in 2000 to 900 tonnes in 2005.": S,
        "Landings rose from 100 tonnes to 900 tonnes.": U,
        "Landings halved between 2010 and 2015.": S,
        "Landings tripled between 2010 and 2015.": C,
        "Landings were 900 kg in 2005.": C,
        "Landings exceeded 1,000 tonnes in 2010.": S,
        "Landings exceeded 1,000 tonnes in 2015.": C,
        "Landings were highest in the 2000s.": U,
        "The highest landings in the period 2000-2020 were 1,400 tonnes.": S,
        "The vertical axis runs from 0 to 1,500.": U,
        "Landings were 900.2 tonnes in 2005.": U,
        "The chart shows landings from 2000 to 2020.": S,
    },
    RESULTS: {
        "There were 140 employees in 2021.": S,
        "Earnings per share were $2.5 in 2021.": S,
        "Profit was minus $3 million in 2021.": S,
        "In 2021 the profit was a loss of $3 million.": S,
        "Profit was $3 million in 2021.": C,
    },
    ACCOUNTS: {
        "Revenue was over $1 billion in FY2023.": S,
        "Revenue fell short of $1 billion in FY2022.": S,
        "Revenue fell short of $1 billion in FY2024.": C,
        "Revenue was $1 billion in FY2024.": U,
        "Revenue added $210 million in FY2024.": S,
        "Revenue improved by $1,250 million in FY2024.": C,
        "Net income improved by $80 million in FY2024.": U,
        "Revenue grew faster in FY2023 than in FY2024.": S,
        "Revenue grew faster in FY2024 than in FY2023.": C,
        "The company posted a net loss of $61 million in FY2022.": S,
        "The company posted a net loss of $72 million in FY2024.": C,
        "Net income was negative in FY2023.": S,
        "Net income was negative in FY2024.": C,
        "Subscription revenue was $1,250 million in FY2024.": U,
        "Quarterly revenue was $1,250 million in FY2024.": U,
        "Revenue of $1,250 million in FY2024 beat expectations.": U,
        "Revenue exceeded $1 billion for the first time in FY2024.": U,
        f"Revenue was {10**40} in FY2024.": C,
    },
    SMOKERS: {
        "21% of women aged 25-34 smoke.": S,
        "31% of women aged 25-34 smoke.": C,
        "Women aged 50-64 are more likely to smoke than men.": S,
        "Women aged 50-64 are less likely to smoke than men.": C,
        "Men are more likely to smoke than women in every age group.": C,
        "10% of men under 65 smoke.": U,
    },
    PRICES: {
        "In 2022, unemployment and inflation stood at 5.2% and 8.1%, respectively.": S,
        "In 2022, unemployment and inflation stood at 8.1% and 5.2%, respectively.": C,
        "The unemployment rate did not exceed 6% in 2019.": S,
        "The unemployment rate did not exceed 6% in 2020.": C,
        "Unemployment peaked in 2021.": C,
        "Inflation rose from 2.8% to 8.1% in 2022.": S,
        "Inflation nearly tripled between 2021 and 2022.": S,
        "In 2020, unemployment was 8.4%. The following year it fell to 7.6%.": S,
        "In 2020, unemployment was 8.4%. A year earlier it was 5.9%.": S,
        "In 2020, unemployment was 8.4%. A year earlier it was 7.6%.": C,
        "Unemployment fell for the third consecutive year in 2022.": U,
        "The war pushed inflation to 8.1% in 2022.": U,
    },
    HENS: {
        "There were about 400 million laying hens in 2019.": S,
        "There were 399,656 laying hens in 2019.": C,
    },
    COLD: {
        "The temperature in Orla was minus ten.": S,
        "The temperature in Benu was –4.": C,
        "The balance in Orla was -$1,200.": S,
        "The balance in Orla was $1,200.": C,
    },
    STAFF: {
        "In Kito, staff is 12 for women and 17 for men.": S,
        "In Kito, staff is 25 for women and 17 for men.": C,
    },
    "Quarter,Sales / Q4 2023,120 / Q1 2024,130": {"Sales were 130 in the first quarter of 2024.": S},
    "Month,Visits / Jan,4 / Feb,3 / Mar,5 / Apr,9": {"There were 12 visits in the first quarter.": U},
    "Year,Rate (%) / 2020,95 / 2021,99": {"The rate was unchanged.": U},
    "Item,Weight / Tea,40-50 / Jam,2 / Cake,5 / Oil,3": {"Cake had the highest weight.": C},
    "Country,Rank / India,5 / Japan,4 / Peru,3": {"India is higher than Peru.": U},
    "Growth (%) / Year,GDP / 2019,5 / 2020,3 / 2021,1": {
        "GDP fell in 2021.": C,
        "GDP rose by 1% in 2021.": S,
        "GDP growth fell in 2021.": S,
    },
    "Day,Rides / 04/11/2016,500 / 04/25/2016,600 / 11/04/2016,700": {
        "There were 700 rides on November 4, 2016.": S,
        "There were 700 rides on 11 April 2016.": C,
    },
    "Year,Rate / '08,9 / '09,10.3 / '10,8": {"The rate was highest in '09.": S, "The rate was 9 in '10.": C},
    "Year,Age / 1765,31 / 1785,26 / 1805,35": {"The age was lowest in 1785.": S},
    "Country,Score / India,36 / Greece,40 / Türkiye,50": {
        "The Indian score was 36.": S,
        "The Greek score was 50.": C,
        "Turkey had the highest score.": S,
    },
    "Decade,Floods / 1980s,3 / 1990s,5 / 2000s,9": {"There were 5 floods in the 1990s.": S},
    "Riders (000's) / Mode,2017 / Subway,213012 / Bus,261113": {
        "The subway had 213 million riders in 2017.": S,
        "The subway had 213 thousand riders in 2017.": C,
    },
}
CASES = [(rows, text, verdict) for rows, texts in VERDICTS.items() for text, verdict in texts.items()]


@pytest.mark.parametrize(("rows", "text", "verdict"), CASES, ids=[text for _, text, _ in CASES])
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
        "Lumo, 2010 (57%) is the highest",
        "Pana, 2010 is 44%",
    ]


@pytest.mark.parametrize(
    ("rows", "text", "expected", "correction"),
    [
        (
            QUARTERS,
            "Revenue was €61 million in Q2 2024.",
            61_000_000,
            "Q2 2024, Revenue ($ million) is $61 million",
        ),
        (CATCH, "Landings were 900 kg in 2005.", 900, "2005, Landings (tonnes) is 900 tonnes"),
        (WELLS, "Pana rose.", -13, "Pana, 2010 (44%) fell to Pana, 2020 (31%)"),
        (WELLS, "Kito rose by 13% from 2010 to 2020.", 46.4286, "(28%) by 46.43%"),
        (
            WELLS,
            "The share rose in every district.",
            2,
            "2 of 3 cases, but Pana, 2010 (44%) fell to Pana, 2020 (31%)",
        ),
    ],
)
def test_a_correction_has_its_values_and_their_unit(rows, text, expected, correction):
    (sentence,) = judged(text, rows).to_json()["sentences"]
    (claim,) = (one for one in sentence["claims"] if one["holds"] is False)
    assert claim["expected"] == expected
    assert claim["correction"].endswith(correction)


def test_a_derived_number_is_linked_to_the_cells_of_its_claim():
    number = judged("Kito rose by 46% between 2010 and 2020.", WELLS).to_json()["numbers"][0]
    assert (number["source"], sorted(number["operands_at"])) == ("derived", ["B3", "C3"])


@pytest.mark.parametrize("language", ["en", "sw", "ha", None])
def test_a_contradicted_text_scores_under_a_half_whatever_the_weights(language):
    (example,) = read_tables([line.split(",") for line in WELLS.split(" / ")], language=language)
    lenient = Checker(weights=dict.fromkeys(Checker.load().weights, 1.0), seen_tables=frozenset())
    true, false = (lenient.check(f"Kito, 2020: {number}%.", example) for number in (41, 62))
    assert (true.verdict, false.verdict) == (S, C)
    assert false.score <= 0.5 < true.score


def test_the_name_of_a_file_says_what_its_table_is_about(tmp_path):
    for name, verdict in (("orla-ferry-trips", S), ("export", U)):
        (path := tmp_path / f"{name}.csv").write_text("Year,Trips\n2019,40\n2020,55\n")
        (example,) = read_tables(path)
        assert Checker.load().check("In 2020, the Orla Ferry made 55 trips.", example).verdict == verdict


def test_a_language_is_guessed_from_the_words_that_are_not_the_tables():
    text = "Households with a well: der Anteil stieg für Kito von 28 % im Jahr 2010 auf 41 % im Jahr 2020."
    assert judged(text, WELLS).verdict == "supported"
    assert judged(text.replace("stieg", "sank"), WELLS).verdict == "contradicted"
