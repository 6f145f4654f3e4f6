import datetime
import io
import itertools
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from tatagen.errors import InputError
from tatagen.tables import Example, Table, linearize
from tatagen.tables.user_tables import read_tables

GRID = (("", "Urban", "Rural"), ("Kito", 41.1, 57), ("Lumo", "", 3))
FRAME = pd.DataFrame({"Town": ["Kito", "Lumo"], "Urban": [41.1, None], "Rural": [57, 3]})


@pytest.mark.parametrize(
    "source",
    [
        GRID,
        [["Town", "Urban", "Rural"], ["Kito", Decimal("41.10"), "57"], ["Lumo", None, np.int8(3)]],
        [{"Town": "Kito", "Urban": 41.1, "Rural": 57.0}, {"Rural": 3, "Town": "Lumo"}],
        FRAME,
        FRAME.set_index("Town"),
        FRAME.set_axis([7, 2]),
        FRAME.convert_dtypes(),
        FRAME.astype({"Urban": "float32", "Town": "category"}),
        pd.DataFrame(GRID),
        pd.read_csv(io.StringIO(FRAME.to_csv())),
    ],
)
def test_rows_records_and_frames_give_the_same_table(source):
    expected = Example(id="table", language="sw", table=Table(title="Wells", grid=GRID))
    assert read_tables(source, title="Wells", language="sw") == [expected]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (pd.DataFrame({"n": [4, 5]}, index=[2010, 2020]), "(n, 2010, 4) (n, 2020, 5)"),
        (pd.DataFrame({"n": [4, 5]}, index=pd.Index([3, 9], name="Age")), "(n, Age 3, 4) (n, Age 9, 5)"),
        (pd.DataFrame({"n": [4]}, index=pd.to_datetime(["2021-02-03"])), "(n, 2021-02-03, 4)"),
        (pd.DataFrame({"Town": ["A"], 5: [1], 10: [2]}), "(5, A, 1) (10, A, 2)"),
        (
            pd.DataFrame({("X", 2010): [1], ("X", 2020): [2]}, index=["A"]),
            "(X - 2010, A, 1) (X - 2020, A, 2)",
        ),
        (pd.Series({("N", "A"): 1, ("N", "B"): 2}, name="n"), "(n, N - A, 1) (n, N - B, 2)"),
        (pd.read_csv(io.StringIO("Wells,,\nTown,X,Y\nA,1,2")), "Wells | (X, A, 1) (Y, A, 2)"),
        ([[datetime.date(2021, 2, 3), 0.1 + 0.2]], "(2021-02-03, 0.3)"),
    ],
)
def test_an_index_and_levels_of_columns_become_headers(source, expected):
    assert linearize(read_tables(source)[0].table) == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "None is not a table"),
        ({"Town": ["A"]}, "is not a table"),
        (["A,4"], "row 1: 'A,4' is not a row"),
        ([["A", [4]]], r"row 1: \[4\] is not text or a number"),
        ([{"A": 4}, ["B", 5]], "row 2: .* is not a dict"),
        (pd.DataFrame(), "every cell is empty"),
        (pd.DataFrame(np.zeros((5001, 100))), "500,000 cells"),
        (itertools.repeat(["x"] * 10_000), "500,000 cells"),
    ],
)
def test_what_is_not_a_table_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        read_tables(source)
