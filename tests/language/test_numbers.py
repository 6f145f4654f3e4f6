from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tatagen.tables import find_numbers
from tatagen.tables.datasets.tata.cells import cell_values, is_number_in_text, mangled_range


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("no digits", ""),
        ("13.20 in 2014.", "13.20 2014"),
        ("13,2\u00a0%", "13.2"),
        ("١٣٫٢٪ ١٣،٢ ١٣.٢", "13.2 13.2 13.2"),
        ("١٬٢٣٤ و١٫٢٣٤", "1234 1.234"),
        ("1,234 or 1.234", "1234|1.234 1234|1.234"),
        ("0,125 or 1234,567", "0.125 1234.567"),
        ("1,234,567.8 or 1.234.567,8", "1234567.8 1234567.8"),
        ("12\u202f345,6 or 12 345", "12345.6 12345"),
        ("in 2014 150 women", "2014 150"),
        ("1,2,3 and 4, 5", "1 2 3 4 5"),
        ("1.5,2.5", "1.5 2.5"),
        ("2008,2014", "2008 2014"),
        ("15-49, 15 – 49, 10% -19%", "15 49 15 49 10 19"),
        ("2008-09 and 1999/2000 and 1999–00", "2008 9|2009 1999 2000 1999 0|2000"),
        ("in 2008 - 12%", "2008 12"),
        ("-4 (−0.5) under-5", "-4 -0.5 5"),
        ("p = .05, he said.5 left", "0.05 5"),
    ],
)
def test_numbers_keep_every_reading_and_their_decimal_places(text, readings):
    assert " ".join("|".join(map(str, number.readings)) for number in find_numbers(text)) == readings


def test_a_percent_sign_marks_its_number_and_the_start_of_its_range():
    found = find_numbers("1% 2 % %3 4 and 5-6% and ٧٪ and 8%9")
    assert [number.text for number in found if not number.is_percent] == ["4", "9"]


def test_only_an_ordinary_space_may_also_part_two_numbers():
    spaced, unbroken = find_numbers("15 200 or 15\u00a0200")
    assert [(part.text, part.start) for part in spaced.parts] == [("15", 0), ("200", 3)]
    assert unbroken.parts == ()


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("01290٣٠ .,،٫٬-−%\u00a0a²"))
def test_every_digit_belongs_to_exactly_one_number(text):
    numbers = find_numbers(text)
    assert all(text[number.start : number.end] == number.text and number.readings for number in numbers)
    covered = [index for number in numbers for index in range(number.start, number.end)]
    assert [i for i in covered if text[i].isdecimal()] == [i for i, c in enumerate(text) if c.isdecimal()]


LOCALES = [
    {},
    {",": ".", ".": ","},
    {",": "\u202f", ".": ","},
    dict(zip("0123456789,.", "٠١٢٣٤٥٦٧٨٩٬٫", strict=True)),
]


@settings(derandomize=True, deadline=None)
@given(st.integers(-(10**9), 10**9), st.integers(0, 3), st.sampled_from(LOCALES))
def test_a_formatted_number_is_read_back(digits, places, locale):
    value = Decimal(digits).scaleb(-places)
    (number,) = find_numbers(f"about {value:,f} of them".translate(str.maketrans(locale)))
    assert value in number.readings


@pytest.mark.parametrize(
    ("cell", "values"),
    [(0.57, "0.57"), ("13,2 %", "13.2"), ("<1", "1"), ("2021-02-03 00:00:00", "2 3"), ("n/a", "")],
)
def test_a_cell_gives_its_numbers_however_they_were_stored(cell, values):
    assert cell_values(cell) == [Decimal(value) for value in values.split()]


@pytest.mark.parametrize(
    ("cell", "written"),
    [("2021-10-14 00:00:00", "10-14"), ("2008-09-01 00:00:00", "2008-09"), ("2023-03-15 00:00:00", None)],
)
def test_only_dates_that_were_ranges_are_restored(cell, written):
    assert mangled_range(cell) == written


def test_a_number_in_text_is_one_number_and_nothing_else():
    assert list(filter(is_number_in_text, ["41% ", "13,2", "15-49", "EDS 2014", "", 41])) == ["41% ", "13,2"]
