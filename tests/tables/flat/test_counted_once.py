"""Sums count each thing once, and in one unit. The tables are model-written."""

import pytest

from tatagen.errors import InputError
from tatagen.tables import read_values
from tatagen.tables.user_tables import read_tables


def sums(rows, **options):
    (example,) = read_tables([line.split(",") for line in rows.split(" / ")], **options)
    return {" ".join(one.labels): one.amount * one.measure.scale.factor for one in read_values(example.table)}


@pytest.mark.parametrize("count", [12, 30_012])
def test_the_total_under_a_list_of_orders_is_no_order(tmp_path, count):
    rows = [f"{5000 + n},2023-01-{n % 28 + 1:02},{('North', 'South')[n % 2]},2" for n in range(count)]
    (path := tmp_path / "a.csv").write_text(
        "\n".join(["Order ID,Date,Region,Amount", *rows, f"Total,,,{2 * count}"])
    )
    found = {one.labels: one.amount for one in read_values(read_tables(path, by="Region")[0].table)}
    assert (found["Total", "Amount"], found["Total", "Number of orders"]) == (2 * count, count)


def test_currencies_are_summed_apart():
    rows = (f"A{n},2024-01-0{n + 1},North,{('USD,10', 'JPY,1500')[n % 2]}" for n in range(6))
    found = sums(" / ".join(["Order ID,Date,Region,Currency,Amount", *rows]), by="Region", aggregate="sum")
    assert sorted(found.values()) == [30, 4500]


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        ("Item,Spending / Hospitals,110 / of which public,85 / Clinics,60", {"aggregate": "sum"}, [170]),
        (
            "Region,Year,Sales / N,2022,5 / N,2022 Q1,2 / N,2022 Q2,3 / S,2022,9 / S,2022 Q1,4 / S,2022 Q2,5",
            {"by": "Region"},
            [5, 9, 14],
        ),
        (
            "Town,Year,Population / Kito,2020,5 / Kito,2021,6 / Lumo,2020,7 / Lumo,2021,9",
            {"by": "Year", "aggregate": "sum"},
            [12, 15],
        ),
        (
            "Area,Element,Unit,Value / Kenya,Production,t,37 / Kenya,Land,1000 ha,2 / Mali,Land,1000 ha,9",
            {"by": "Area", "aggregate": "sum"},
            [37, 2000, 9000],
        ),
    ],
)
def test_details_quarters_and_years_are_not_added_to_their_wholes(rows, options, expected):
    assert list(sums(rows, **options).values()) == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Item,2022 / GDP ($ billions),150 / Exports ($ millions),9000", "different units"),
        ("State,Incidence / Kito,12 / Lumo,14", "are rates"),
        (
            "Country Name,Indicator Name,2022 / Kenya,Inflation (%),7.7 / Peru,Inflation (%),8.3",
            "are rates",
        ),
    ],
)
def test_what_does_not_add_up_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        sums(rows, aggregate="sum")
