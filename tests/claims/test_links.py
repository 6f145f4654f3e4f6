import unicodedata

import pytest

from tatagen.tables import Table, link_numbers

TABLE = Table(
    title="Nutrition of children under age 5",
    unit="Percent",
    grid=(
        ("", "Stunted", "Wasted"),
        ("North", 45, 5),
        ("Coast", 15, 22),
        ("Eastern", 22, 9),
        ("North Eastern", 68, 17),
        ("Total", 34, 10),
    ),
)
YEARS = Table(unit="Births", grid=(("", "2003 DHS", "2008-09 DHS"), ("Urban", 4.9, 4.1), ("Rural", 6.8, 5.7)))


def linked(text, table=TABLE):
    def shown(link):
        return f"{link.cell[0]}{link.cell[1]}:{link.fit.name.lower()}" if link.value else str(link.source)

    return " ".join(map(shown, link_numbers(text, table, "en")))


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("In the North, 45% are stunted.", "11:right"),
        ("In the Coast, 45% are stunted.", "11:wrong"),
        ("In the North, 45% are wasted.", "11:wrong"),
        ("45% are stunted.", "11:missing"),
        ("34% are stunted.", "51:right"),
        ("Overall, 45% are stunted.", "11:wrong"),
        ("Stunting is 46% in the North.", "None"),
        ("Wasting is 22% in the Coast.", "22:right"),
        ("Stunting is 22% in Eastern.", "31:right"),
        ("Stunting is 22% in North Eastern.", "31:wrong"),
        ("Stunting is 45% in the North and 15% in the Coast.", "11:right 21:right"),
        ("Stunting is 15% in the North and 45% in the Coast.", "21:wrong 11:wrong"),
        ("In the North and the Coast, 45% and 15% are stunted.", "11:right 21:right"),
        ("In the North and the Coast, 15% and 45% are stunted.", "21:wrong 11:wrong"),
        ("The North has 45% stunted. The Coast has 45% stunted.", "11:right 11:wrong"),
        ("In the North, 5% of those under age 5 are wasted.", "12:right title"),
        ("Over 15 years, 9% were wasted in Eastern.", "None 32:right"),
        ("A third of all children are stunted.", "51:right"),
        ("More than half are stunted in North Eastern.", "41:right"),
        ("More than half are stunted in the North.", "None"),
        ("Stunting is 30 points higher in the North than in the Coast.", "derived"),
        (
            "Stunting is three times higher in the North (45%) than in the Coast (15%).",
            "derived 11:right 21:right",
        ),
        ("Stunting is 30 points higher in the North.", "None"),
    ],
)
def test_a_number_is_linked_to_its_cell_and_judged_by_the_labels_beside_it(text, links):
    assert linked(text) == links


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("Urban births fell from 4.9 in 2003 to 4.1 in 2008-09.", "11:right header 12:right header header"),
        ("Urban births fell from 4.9 to 4.1 in 2009.", "11:missing 12:right header"),
        ("Urban births fell from 4.9 in 2003 to 5.7 in 2009.", "11:right header 22:wrong header"),
        ("In 1998 there were 4.9 urban births.", "None 11:missing"),
    ],
)
def test_years_are_labels(text, links):
    assert linked(text, YEARS) == links


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("Kito grew by -2.5%.", "01:right"),
        ("Kito fell by 2.5%.", "01:right"),
        ("Kito grew by 2.5%.", "None"),
        ("Lumo grew by 50%.", "None"),
    ],
)
def test_a_sign_or_a_decimal_point_cannot_be_dropped(text, links):
    assert linked(text, Table(unit="Percent", grid=(("Kito", -2.5), ("Lumo", 0.5), ("Tana", 6.5)))) == links


def test_spans_index_the_text_as_it_was_given():
    table = Table(unit="Pourcentage", grid=(("", 2020), ("Élevé", 0.825), ("Bas", 0.1)))
    text = unicodedata.normalize("NFD", "Élevé : 82,5 % en 2020, bas : dix pour cent")
    found = [(text[link.number.start : link.number.end], link.cell) for link in link_numbers(text, table)]
    assert found == [("82,5", (1, 1)), ("2020", (0, 1)), ("dix", (2, 1))]


def test_a_derived_number_names_its_operands():
    (link,) = link_numbers("Stunting in the North is 30 points above the Coast.", TABLE)
    assert (link.cell, link.to_json()["operands"]) == (None, [[1, 1], [2, 1]])


def test_the_named_cell_is_found_among_many_equal_ones():
    grid = [["", *range(2000, 2030)], *([f"Ward {row}", *[7] * 30] for row in range(101, 200))]
    *_, link = link_numbers("In 2021, Ward 150 had 7 wells.", Table(grid=grid))
    assert link.cell == (50, 22)


def test_a_share_of_a_stated_total_is_derived():
    table = Table(grid=[["", "Orders"], ["North", 120], ["South", 230], ["Total", 350]])
    sources = [
        link_numbers(f"North had 120 orders, {share}% of the total of 350.", table, "en")[1].source
        for share in (34, 44)
    ]
    assert sources == ["derived", None]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        (
            "In urban areas, it is higher for “Total actual” (3.2) than “Total wanted” (2.9).",
            "12:right 11:right",
        ),
        (
            "In urban areas, it is higher for “Total wanted” (3.2) than “Total actual” (2.9).",
            "12:wrong 11:wrong",
        ),
        ("For « Rural », it is 3.2 for « Total actual ».", "12:wrong"),
    ],
)
def test_a_quoted_label_names_only_its_own_row_or_column(text, links):
    rows = (("Urban", 2.9, 3.2), ("Rural", 5.5, 6.5), ("Total", 4.8, 5.6))
    assert linked(text, Table(grid=(("", "Total wanted", "Total actual"), *rows))) == links


def test_a_quoted_number_is_a_label_though_a_value_equals_it():
    table = Table(
        grid=(("Rooms", "Flats", "Houses"), (1, 2, 9), (2, 5, 4), (3, 7, 8), (4, 6, 12), ("5+", 0, 3))
    )
    assert linked("For “Rooms: 2”, there are 5 flats.", table) == "header 21:right"
    assert linked("For “Rooms: 3”, there are 5 flats.", table) == "header 21:wrong"


def test_words_that_repeat_the_unit_are_no_rival_to_a_label():
    grid = (("", "Girls", "Boys", "All pupils age 6-12"), ("Reading", 40, 58, 49), ("Sums", 30, 81, 55))
    table = Table(unit="Percentage of pupils age 6-12", grid=grid)
    text = "For {}, the percentage of pupils age 6-12 is 40 for reading."
    assert linked(text.format("girls"), table).endswith("11:right")
    assert linked(text.format("boys"), table).endswith("11:wrong")
