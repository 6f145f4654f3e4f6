"""Aggregates, subtotals and parents are not ranked with their parts."""

import re

import pytest

from tatagen.workflows.reading import read

from table_support import described, listed, save

COUNTRIES = "Country Name,Country Code,2022\nKenya,KEN,113.4\nGhana,GHA,72.8\nChile,CHL,301.2\n"
COUNTRIES += (
    "South Africa,ZAF,205.3\nSub-Saharan Africa,SSF,2047.3\nHigh income,HIC,61535.8\nWorld,WLD,100562.0"
)
FRUIT = "Item,Share (%)\nApples,18\nPears,24\nFruit,42\nLeeks,33\nBeans,25"
SPENDING = "Function,2023\nHealth,500\n  Hospitals,310\n  Medicines,120\n"
SPENDING += "Education,420\n  Primary,150\n  Secondary,170\nDefence,180"


@pytest.mark.parametrize(
    ("content", "wholes"),
    [
        (COUNTRIES, ["Sub-Saharan Africa", "High income", "World"]),
        (
            "Pays,2022\nSénégal,27.7\nMaroc,130.9\nTchad,12.7\nAfrique,2980.5\nMonde,100562.5",
            ["Afrique", "Monde"],
        ),
        (FRUIT, ["Fruit"]),
        (SPENDING, ["Health", "Education"]),
        ("Region,Orders\nNorth,130\nSouth,340\nEast,210\nAll regions,680", ["All regions"]),
        ("Town,Wells\nOrla,1\nBenu,2\nTessa,3\nMirel,7", []),
    ],
)
def test_a_whole_is_marked_and_its_parts_are_not(tmp_path, content, wholes):
    assert [one["labels"][0] for one in listed(save(tmp_path, content)).values() if one["total"]] == wholes


@pytest.mark.parametrize(
    ("content", "peers"),
    [(COUNTRIES, [[2, 3, 4, 5]]), (FRUIT, [[2, 3, 5, 6]]), (SPENDING, [[2, 5, 8], [3, 4], [6, 7]])],
)
def test_rows_are_compared_only_with_their_siblings(tmp_path, content, peers):
    reading = read(save(tmp_path, content))[0].reading
    # The grid's one row of headers is the file's row 1.
    found = [[line + 1 for line in one.lines] for one in reading.dimensions if one.axis == 0]
    assert sorted(found) == peers


@pytest.mark.parametrize(("content", "ends"), [(COUNTRIES, ["Chile", "Ghana"]), (FRUIT, ["Leeks", "Apples"])])
def test_the_extremes_are_those_of_the_parts(tmp_path, content, ends):
    assert re.findall(r"(?:highest|lowest) (?:in|for) (\w+)", described(save(tmp_path, content))) == ends


def test_each_level_of_a_cross_tabulation_labels_its_values(tmp_path):
    content = ",Women,,Men,\n,2010,2020,2010,2020\nNorth,,,,\n  Kito,11,23,37,41\n  Lumo,52,67,71,83\n"
    content += "South,,,,\n  Pana,94,15,26,38\n  Sefa,49,58,61,77\n"
    found = listed(save(tmp_path, content))
    assert len(found) == 16 and set(found["E7"]["labels"]) == {"South", "Pana", "Men", "2020"}
