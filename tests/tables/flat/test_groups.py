"""Records are counted and summed where that makes sense, and rates never are."""

import pytest

from tatagen.errors import InputError
from tatagen.workflows.reading import read

from table_support import ORDERS, described, grouped, save

PUPILS = "Town,Sex,Year,Pupils\n" + "".join(
    f"{town},Male,2020,{boys}\n{town},Female,2020,{girls}\n{town},Total,2020,{boys + girls}\n"
    for town, boys, girls in (("Kito", 10, 13), ("Lumo", 40, 45))
)
RATES = "Indicator,Town,Year,Value\n" + "".join(
    f"{name},{town},{year},{value}\n"
    for name, values in (("Births", (40, 50, 70, 90)), ("Unemployment rate", (4.5, 5.5, 7, 9)))
    for town, year, value in zip(("Kito", "Kito", "Lumo", "Lumo"), (2020, 2021) * 2, values, strict=True)
)


def test_records_are_counted_and_summed_unasked_but_for_their_rates(tmp_path):
    path = save(tmp_path, ORDERS)
    found = read(path)[0].to_json()
    (shops,) = (one["values"] for one in found["summaries"] if one["by"] == "shop")
    assert [one["value"] for one in shops] == [4, 64, 2, 39, 2, 34, 8, 137]
    assert ("C3", "Hill") in [(one["at"], one["text"]) for one in found["texts"]]
    text = described(path)
    assert "137" in text and "64" in text and "Quay" in text and "100" not in text


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (
            ORDERS,
            {"by": "product"},
            {"Tea": [3, 33.5], "Coffee": [3, 78.5], "Cocoa": [2, 25], "Total": [8, 137]},
        ),
        (
            ORDERS,
            {"by": "month", "aggregate": "sum"},
            {"2024-01": [63], "2024-02": [32], "2024-03": [42], "Total": [137]},
        ),
        (
            ORDERS,
            {"by": "shop", "aggregate": "count"},
            {"Quay": [4], "Hill": [2], "Market": [2], "Total": [8]},
        ),
        (
            ORDERS,
            {"by": "shop", "aggregate": "mean"},
            {"Quay": [16, 6], "Hill": [19.5, 5], "Market": [17, 15]},
        ),
        (ORDERS, {"by": "shop", "aggregate": "min"}, {"Quay": [10.5, 4], "Hill": [9, 0], "Market": [8, 10]}),
        (
            ORDERS,
            {"by": "shop", "aggregate": "max", "measure": "amount"},
            {"Quay": [22.5], "Hill": [30], "Market": [26]},
        ),
        (ORDERS, {"aggregate": "sum", "where": {"shop": ["hill", "Market"]}}, {"Total": [73]}),
        (ORDERS, {"aggregate": "sum", "where": ["shop=Quay", "date=2024-01"]}, {"Total": [33]}),
        (
            ORDERS,
            {"by": ["shop", "product"], "where": "product=Tea"},
            {"Quay Tea": [2, 25.5], "Market Tea": [1, 8]},
        ),
        (PUPILS, {"by": "Town"}, {"Kito": [23], "Lumo": [85], "Total": [108]}),
        (PUPILS, {"by": "Sex"}, {"Male": [50], "Female": [58], "Total": [108]}),
        (
            RATES,
            {"by": "Town", "aggregate": "mean"},
            {
                "Births Kito": [45],
                "Births Lumo": [80],
                "Unemployment rate Kito": [5],
                "Unemployment rate Lumo": [8],
            },
        ),
    ],
)
def test_rows_are_grouped_by_name(tmp_path, content, options, expected):
    assert grouped(save(tmp_path, content), **options) == expected


@pytest.mark.parametrize("aggregate", [None, "sum"])
@pytest.mark.parametrize(
    "header", ["Unemployment rate", "Turnout (%)", "Births per 1,000", "GDP per capita", "Average wage"]
)
def test_a_column_of_rates_is_never_summed(tmp_path, header, aggregate):
    path = save(
        tmp_path, f'Land,Town,"{header}"\nNorth,Kito,12.5\nNorth,Lumo,7.5\nSouth,Pana,9.5\nSouth,Sefa,4.5'
    )
    with pytest.raises(InputError, match=r"--aggregate.*mean"):
        read(path, by="Land", aggregate=aggregate)


def test_nor_is_a_rate_that_its_rows_name(tmp_path):
    with pytest.raises(InputError, match='"Unemployment rate" is a rate'):
        read(save(tmp_path, RATES), by="Year", aggregate="sum")
