"""A number reads the same in a cell as in a sentence."""

from decimal import Decimal

import pytest

from tatagen.language.cell_numbers import read_cell
from tatagen.language.label_words import label_words
from tatagen.language.languages import load_language
from tatagen.language.times import read_period
from tatagen.language.units import named_unit, scale_of
from tatagen.tables import read_numbers, read_values
from tatagen.tables.user_tables import read_tables

FORMS = [
    ("en", "-$1,200.50", "-1200.5"),
    ("en", "$-1200", "-1200"),
    ("en", "−€7", "-7"),
    ("en", "-USD 40", "-40"),
    ("en", "–4", "-4"),
    ("en", "minus 10", "-10"),
    ("en", "negative 2.5%", "-2.5"),
    ("en", ".5", "0.5"),
    ("en", "-.25", "-0.25"),
    ("en", "$.75", "0.75"),
    ("en", "1.5M", "1500000"),
    ("en", "12k", "12000"),
    ("en", "$3.2bn", "3200000000"),
    ("en", "-£2m", "-2000000"),
    ("en", "$5 million", "5000000"),
    ("en", "1.2 trillion", "1200000000000"),
    ("en", "12,34,567", "1234567"),
    ("en", "₹1,23,45,678.5", "12345678.5"),
    ("en", "3.5 lakh", "350000"),
    ("en", "Rs 2 crore", "20000000"),
    ("en", "1'234.5", "1234.5"),
    ("en", "1e100", "1e100"),
    ("de", "1.234.567,8 €", "1234567.8"),
    ("de", "2,5 Mio", "2500000"),
    ("es", "3 mil millones", "3000000000"),
    ("fr", "moins 4,5", "-4.5"),
    ("fr", "2 milliards", "2000000000"),
    ("ru", "1,5 млн", "1500000"),
    ("sw", "milioni 4", "4000000"),
    ("ar", "١٢٫٥٪", "12.5"),
]


@pytest.mark.parametrize(("language", "written", "amount"), FORMS)
def test_a_form_reads_the_same_in_a_cell_and_in_a_sentence(language, written, amount):
    (example,) = read_tables([["Town", "Balance"], ["Kito", written]], header_rows=1)
    (value,) = read_values(example.table)
    (number,) = read_numbers(f"Kito: {written} .", language)
    assert value.amount == Decimal(amount)
    assert number.readings == (Decimal(amount),)


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("it is 5m long and 5 K warm", [5, 5]),
        ("ten minus four", [10, 4]),
        ("minus ten", [-10]),
        ("from 2010 -4", [2010, -4]),
        ("$5-$10", [5, 10]),
        ("four billion", [4 * 10**9]),
        ("5 km and 5kg", [5, 5]),
    ],
)
def test_what_only_looks_like_a_sign_or_a_suffix_is_not_one(text, amounts):
    assert [number.readings[0] for number in read_numbers(text, "en")] == amounts


@pytest.mark.parametrize("text", ["Store 5", "1st", "5-9", "12 kg 4", "(5", "--5", "$5%", "Q1"])
def test_a_label_with_a_number_in_it_is_not_a_number(text):
    assert read_cell(text) is None


@pytest.mark.parametrize(
    ("text", "factor"),
    [
        ("Revenue ($ million)", 10**6),
        ("Sales, £bn", 10**9),
        ("Number in thousands", 1000),
        ("Area ('000)", 1000),
        ("Umsatz in Mio. Euro", 10**6),
        ("Deaths per thousand", 1),
        ("Deaths per 100 thousand people", 1),
        ("Thousand Oaks", 1),
        ("Cities of over a million people", 1),
    ],
)
def test_a_scale_is_told_from_a_rate_and_a_name(text, factor):
    assert scale_of(text, label_words()).factor == factor


def test_months_are_known_in_every_language_without_a_list_of_them():
    names = ["March", "März", "marzo", "mars", "março", "марта", "Machi", "مارس", "Maris", "Maachị"]
    assert {read_period(f"{name} 2024", label_words()).keys[0] for name in names} == {(2024, 3)}


@pytest.mark.parametrize(
    ("label", "factor", "unit"),
    [
        ("Distance (miles)", 1, "miles"),
        ("Población (miles)", 1000, ""),
        ("Ingresos (miles de euros)", 1000, "euros"),
        ("Ingresos (miles de millones de euros)", 10**9, "euros"),
        ("Umsatz in Mio. Euro", 10**6, "Euro"),
        ("Umsatz (Billion Euro)", 10**12, "Euro"),
        ("Revenue (billion euros)", 10**9, "euros"),
        ("F", 1, ""),
        ("T1 2024", 1, ""),
    ],
)
def test_a_label_gives_its_scale_and_unit_in_its_own_language(label, factor, unit):
    assert (scale_of(label, label_words()).factor, named_unit(label, label_words())) == (factor, unit)


@pytest.mark.parametrize(
    ("text", "language", "amount"),
    [("minus $3", "en", -3), ("3 Mio. €", "de", 3 * 10**6), ("1 Billion", "de", 10**12), (",5", "de", 0.5)],
)
def test_a_cell_and_a_sentence_agree_in_one_language(text, language, amount):
    (said,) = read_numbers(f"Total {text} so", language)
    assert said.readings == read_cell(text, load_language(language)).number.readings == (amount,)
