import pytest

from tatagen.tables import Table, find_numbers, read_examples, shares_value, supports, unsupported_numbers

TABLE = Table(
    title="Wells within 500 metres, 2015-16",
    unit="Percent",
    grid=(("", "Age 15-49", "2021-05-09 00:00:00"), (2010, 13.2, 0.57), (2014, "8,5", 200)),
)


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        (13.2, "13%", True),
        (13.2, "13,2", True),
        (13.2, "14", False),
        (13.2, "13.0", False),
        (13, "13.2", False),
        (113, "13", False),
        (12.5, "12", True),
        (12.5, "13", True),
        (0.57, "57", True),
        (0.574, "٥٧٫٤٪", True),
        (0.57, "5.7", False),
        (5.7, "570", False),
        (1234, "1.234", True),
        (2014, "2000", False),
        (-4, "4", True),
        (4, "-4", False),
        ("10% - 19%", "19", True),
    ],
)
def test_a_value_supports_the_ways_of_writing_it(value, text, expected):
    (number,) = find_numbers(text)
    assert supports(value, number) is expected


def test_only_values_count_as_shared():
    assert shares_value("It was 57% then.", TABLE)
    assert not shares_value("Women aged 15-49 within 500 metres in 2010.", TABLE)


def test_years_on_the_edge_of_a_grid_without_marked_headers_are_not_values():
    table = Table(grid=(("Area", 2010, 2014), ("Age 15", 41, 52)))
    assert shares_value("41", table)
    assert not shares_value("Age 15 in 2014", table)
    assert shares_value("7", Table(grid=((7, 8, 9),)))


@pytest.mark.parametrize(
    ("text", "unsupported"),
    [
        ("In 2016, 13% of those aged 15 to 49 and 57% aged 5-9 were within 500 m.", []),
        ("It fell from 13.2 to 8.5, by 4.7 points, in 2021.", ["4.7", "2021"]),
        ("In 2014-15.", []),
        ("At age 15 200 did, and 15 300 did not.", ["15 300"]),
    ],
)
def test_unsupported_numbers_are_in_neither_values_nor_headers_nor_title(text, unsupported):
    assert [number.text for number in unsupported_numbers(text, TABLE)] == unsupported


def test_headers_are_not_rounded():
    assert len(unsupported_numbers("15", Table(grid=((14.6, 70), ("Total", 80))))) == 1


def test_rates_on_real_references_agree_with_an_independent_count(real_data):
    examples = [row for name in ("dev.json", "test.json") for row in read_examples(real_data / "tata" / name)]
    pairs = [(text, row.table, row.language) for row in examples for text in row.references]
    checks = (lambda text, *_: find_numbers(text), shares_value, unsupported_numbers)
    rates = [sum(bool(check(*pair)) for pair in pairs) / len(pairs) for check in checks]
    # That count read digits only. Number words add a few points to both of the last two.
    assert rates == pytest.approx([0.79, 0.55, 0.28], abs=0.05)


@pytest.mark.parametrize(
    ("text", "unsupported"),
    [
        ("Thirteen percent did, and fourteen percent did not.", ["fourteen"]),
        ("Figure 3 shows one of them.", []),
        ("Une femme et un homme, dans le tableau 3.", []),
        ("More than half did, but not a third of them.", ["a third of"]),
        ("About 60% did, and 60% did not.", ["60"]),
        ("49% did.", ["49"]),
    ],
)
def test_words_hedges_and_percent_signs_decide_what_is_supported(text, unsupported):
    assert [number.text for number in unsupported_numbers(text, TABLE)] == unsupported


def test_a_percentage_stored_as_a_fraction_is_not_rounded_to_one():
    table = Table(unit="Percent", grid=(("North", 0.57), ("South", 0.2)))
    assert [number.text for number in unsupported_numbers("57%, 0.57, 1% or 0", table)] == ["1", "0"]
