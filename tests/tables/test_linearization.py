import json

import pytest

from tatagen.tables import Table, linearize, linearize_parts, read_examples, twin_id


@pytest.mark.parametrize(
    ("grid", "body"),
    [
        pytest.param(
            [["", "Women", "Men"], ["North", 41, ""], ["South", 0, 7.5]],
            "(Women, North, 41) (Women, South, 0) (Men, South, 7.5)",
            id="headers bind to values, and only empty values are skipped",
        ),
        pytest.param(
            [["", "Town", "", "Farm"], ["", "Women", "Men", "Women"], [2020, 1, 2, 3]],
            "(Town - Women, 2020, 1) (Town - Men, 2020, 2) (Farm - Women, 2020, 3)",
            id="two header rows",
        ),
        pytest.param(
            [["", "", "Wells"], ["North", "Town", 1], ["", "Farm", 2]],
            "(Wells, North - Town, 1) (Wells, North - Farm, 2)",
            id="two header columns",
        ),
        pytest.param([["North", 1], ["", 2], ["South", ""]], "(North, 1) (North, 2)", id="two columns"),
        pytest.param(
            [["Area", "A", "B"], ["North", 1, ""]], "(Area) (A) (B) (North) (1)", id="filled corner"
        ),
        pytest.param([[2010, 4], [2020, 5.5]], "(2010.0, 4.0) (2020.0, 5.5)", id="all numbers, one a float"),
        pytest.param([[2010, 4], [2020, 5]], "(2010, 4) (2020, 5)", id="all whole numbers"),
        pytest.param([[" Far\r\nNorth ", "1\n"]], "( FarNorth , 1)", id="newlines go and spaces stay"),
        pytest.param([["", "A", "B"], ["North", 1]], "(A, North, 1)", id="short row"),
        pytest.param([["North"], [4]], "(North) (4)", id="one column"),
        pytest.param([["", "A"]], "", id="headers alone"),
        pytest.param([[""]], "", id="one empty cell"),
        pytest.param([[]], "", id="no cells"),
        pytest.param([], "", id="no rows"),
    ],
)
def test_the_body_follows_the_shape_of_the_grid(grid, body):
    assert linearize(Table(title="T", unit="U", grid=grid)) == f"T | U | {body}"


@pytest.mark.parametrize(
    ("title", "unit", "parts"),
    [
        ("Deep\nwells", "Count", ["Deepwells | Count |", "(a, 1)", "(b, 2)"]),
        ("Wells", "", ["Wells |", "(a, 1)", "(b, 2)"]),
        ("", "Count", ["Count |", "(a, 1)", "(b, 2)"]),
        ("", "", ["(a, 1)", "(b, 2)"]),
    ],
)
def test_parts_are_the_head_and_then_one_for_each_cell(title, unit, parts):
    assert linearize_parts(Table(title=title, unit=unit, grid=(("a", 1), ("b", 2)))) == parts


@pytest.mark.parametrize("name", ["train.json", "dev.json", "test.json", "ru.json"])
def test_real_rows_give_their_linearized_input(real_data, name):
    path = real_data / "tata" / name
    pairs = zip(read_examples(path), json.loads(path.read_bytes()), strict=True)
    wrong = {example.id for example, row in pairs if linearize(example.table) != row["linearized_input"]}
    # In that one table, TaTA's linearized_input disagrees with its own grid.
    assert {twin_id(key, "en") for key in wrong} <= {"FR308-en-24"}
