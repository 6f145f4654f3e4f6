"""Other ways to say what a table shows, each beside one that it does not show. All are model-written."""

import pytest

from tatagen.claims.judging import judge_sentences
from tatagen.claims.linking import read_sentences
from tatagen.claims.table_index import index_of
from tatagen.tables import Table

S, C, U = "supported", "contradicted", "unverified"
WELLS = "Households with a well by district | Percent | ,Share / Kito,48 / Lumo,21 / Pana,62 / Sefu,35"
TRENDS = "Households with a well | Percent | ,Share / 2000,57 / 2005,41 / 2010,48 / 2015,54 / 2020,57"
WEALTH = "Cars by wealth | Percent | ,Share / Lowest,12 / Second,20 / Middle,31 / Fourth,44 / Highest,58"
TEA = "Tea exports of India (in million GBP) | | ,Exports / 2016,310 / 2017,342 / 2018,365 / 2019*,390"
WINE = "Leading wine exporters in 2019 | tonnes | ,Exports / Acme,50 / Borg,30 / Cato,10"
VERDICTS = {
    WINE: {
        "In 2019, Acme was the leading wine exporter, with 50 tonnes.": S,
        "In 2019, Borg was the leading wine exporter, with 30 tonnes.": C,
        "Among the leading wine exporters in 2019, Borg exported 30 tonnes.": S,
        "In 2019, Borg exported 30 tonnes in the United States.": U,
        "In 2019, Borg exported 30 tonnes in the U.S.": U,
        "This chart shows the leading wine exporters in the United States in 2019.": U,
    },
    WELLS: {
        "Almost half of households in Kito (48%) have a well.": S,
        "Over half of households in Kito (48%) have a well.": U,
        "Almost half of households in Lumo (48%) have a well.": C,
        "The share varies by district, ranging from 21% in Lumo to 62% in Pana.": S,
        "The share varies by district, ranging from 35% in Sefu to 62% in Pana.": C,
        "The share does not vary by district, ranging from 21% in Lumo to 62% in Pana.": U,
        "Lumo (21%) was the lowest, while Pana (62%) was the highest.": S,
        "Lumo (21%) was the lowest, while Kito (48%) was the highest.": C,
        "There is a gap between Lumo (21%) and Pana (62%).": S,
    },
    TRENDS: {
        "The share has risen since 2015, from 54% to 57%.": S,
        "The share has risen since 2015, from 48% to 57%.": C,
        "In 2015, 54% had a well, up from 48% in 2010 and 41% in 2005.": S,
        "In 2015, 54% had a well, down from 48% in 2010 and 41% in 2005.": C,
        "In 2015, 54% had a well, up from 48% the previous year.": U,
    },
    WEALTH: {
        "The share is 12% among the poorest and 58% among the richest.": S,
        "The share is 58% among the poorest and 12% among the richest.": C,
        "The share rises as wealth rises, from 12% in the lowest wealth quintile to 44% in the fourth.": S,
        "The share falls as wealth rises, from 12% in the lowest wealth quintile to 44% in the fourth.": C,
    },
    TEA: {
        "In 2018, exports were 365 million GBP, up from 342 million the previous year.": S,
        "In 2018, exports were 365 million GBP, up from 310 million the previous year.": U,
        "In 2017, Indian tea exports were 342 million British pounds.": S,
        "In 2017, Kenyan tea exports were 342 million British pounds.": U,
        "Tea exports are forecast to reach 390 million GBP in 2019.": S,
        "Tea exports are forecast to reach 342 million GBP in 2017.": U,
    },
    "Sales of Acme (in U.S. dollars) | | ,Sales / 2017,342 / 2018,365": {
        "In 2017, American sales of Acme were 342 dollars.": U,
    },
    "Gross domestic product | | ,Amount / 2017,342 / 2018,365": {
        "In 2017, GDP was 342.": S,
        "In 2017, GNI was 342.": U,
    },
    "Tickets sold by the NBA | | ,Tickets / 2017,342 / 2018,365": {
        "In 2017, the National Basketball Association sold 342 tickets.": S,
        "In 2017, the National Hockey League sold 342 tickets.": U,
    },
    "Monthly visitors | | ,Visitors / Kito,342 / Lumo,365": {
        "Kito has 342 visitors per month.": S,
        "Kito has 342 visitors per day.": U,
    },
    "Leading tea brands, by sales | | ,Sales / Kito,90 / Lumo,70 / Pana,40": {
        "The chart shows the 3 leading tea brands by sales.": S,
        "The chart shows the 5 leading tea brands by sales.": U,
    },
    "Faults by time in service | Percent | ,Share / <2 years,29 / 2 years,16 / 3 years,11 / 4+ years,18": {
        "Faults are 29% after less than 2 years in service and 11% after three years.": S,
        "Faults are 16% after less than 2 years in service and 11% after three years.": C,
    },
    "Wells | Percent | ,2010,2020 / Kito,43,38 / Lumo,32,21 / Pana,35,26": {
        "Kito (38%) had the highest share of wells.": S,
        "Pana (26%) had the highest share of wells.": C,
    },
    "Wells | Percent | ,Share / Total,56 / Urban,74 / Rural,39": {
        "Overall, 56% have wells, 74% in urban areas and 39% in rural areas.": S,
        "Overall, 56% have wells, 39% in urban areas and 74% in rural areas.": C,
    },
}
CASES = [(text, lines, verdict) for lines, texts in VERDICTS.items() for text, verdict in texts.items()]

SW = "Kaya zinazotumia visima | Asilimia | ,Kaya / Kito,48 / Lumo,21 / Pana,62 / Sefu,30"
HA = "Gidaje masu rijiya | Kaso | ,Gidaje / Kito,48 / Lumo,21 / Pana,62 / Sefu,30"
IG = "Ezinụlọ nwere olulu mmiri | Pasentị | ,Ezinụlọ / Kito,48 / Lumo,21 / Pana,62"
YO = "Àwọn ilé tó ní kànga | Ìdá ọgọ́ọ̀rún | ,Ilé / Kito,48 / Lumo,21 / Pana,62"
AR = "نسبة الطلاب حسب النشاط | النسبة المئوية | ,الطلاب / دروس الفن,48 / دروس الطب,21"
AGES = "Wakazi wenye simu | Asilimia | ,Wakazi / <20,35 / 20-39,20 / 40+,62"
TRANSLATED = [
    ("Kaya 3 kati ya kaya 10 za Sefu hutumia visima.", SW, S, "sw"),
    ("Kaya 3 kati ya kaya 10 za Pana hutumia visima.", SW, C, "sw"),
    ("Kaya zinazotumia visima ni juu katika Pana na Kito kuliko wilaya nyingine.", SW, U, "sw"),
    ("Asilimia 35 ya wakazi wa chini ya miaka 20 wana simu.", AGES, S, "sw"),
    ("Alal misali, kashi 48 na gidajen Kito suna da rijiya.", HA, S, "ha"),
    ("Gidaje masu rijiya a Pana sun fi yawa fiye da sauran dukkan yankuna.", HA, S, "ha"),
    ("Gidaje masu rijiya a Kito sun fi yawa fiye da sauran dukkan yankuna.", HA, C, "ha"),
    ("Na Kito na Lumo, pasentị 48 na pasentị 21 nke ezinụlọ nwere olulu mmiri, iche iche.", IG, S, "ig"),
    ("Ìdá méjìdínláàádọ́ta (48) àwọn ilé ní Kito ló ní kànga.", YO, S, "yo"),
    ("Ìdá mọ́kànlélógún àwọn ilé ní Lumo ló ní kànga.", YO, S, "yo"),
    ("Ìdá mọ́kàndínlógún àwọn ilé ní Lumo ló ní kànga.", YO, C, "yo"),
    ("Iye dínkù láti 77 ní ọdún 1998 sí 77 lọ́dún 2009.", "Sales | | ,Sales / 1998,77 / 2009,70", C, "yo"),
    ("على سبيل المثال، بلغت نسبة الطلاب في دروس فن 48%.", AR, S, "ar"),
    ("على سبيل المثال، بلغت نسبة الطلاب في دروس طب 48%.", AR, C, "ar"),
]


def verdict_on(text: str, lines: str, language: str = "en") -> str:
    title, unit, rows = (part.strip() for part in lines.split("|"))
    grid = tuple(tuple(row.split(",")) for row in rows.split(" / "))
    index = index_of(Table(title=title, unit=unit, grid=grid), language)
    (judged,) = judge_sentences(text, read_sentences(text, index), index)
    return judged.verdict


@pytest.mark.parametrize(("text", "lines", "verdict"), CASES, ids=[text for text, *_ in CASES])
def test_a_paraphrase_is_supported_only_if_the_table_shows_it(text, lines, verdict):
    assert verdict_on(text, lines) == verdict


@pytest.mark.parametrize(("text", "lines", "verdict", "language"), TRANSLATED)
def test_word_order_and_affixes_are_the_languages_own(text, lines, verdict, language):
    assert verdict_on(text, lines, language) == verdict
