"""Files too long to read cell by cell agree with brute force over all their rows."""

import datetime
import json
import random
import statistics

import pytest

from tatagen.workflows.reading import read

from table_support import described, grouped, numbers, parquet, save, separated

YEARS, TOWNS = range(1994, 2024), [f"Town {n:04}x" for n in range(1005)]
WRITERS = {
    "csv": separated,
    "commas": lambda rows: separated(rows, ";").replace(".", ","),
    "parquet": parquet,
}


@pytest.fixture(scope="module", params=WRITERS)
def harvests(request, tmp_path_factory):
    """A path, and its rows, all of whose values differ. A few are missing."""
    values = iter(random.Random(1).sample(range(4000, 400_000), len(TOWNS) * len(YEARS)))
    rows = [[town, year, next(values) / 4] for town in TOWNS for year in YEARS]
    for row in rows[500::997]:
        row[2] = None
    content = WRITERS[request.param]([["Town", "Year", "Harvest (tonnes)"], *rows])
    return save(tmp_path_factory.mktemp("long"), content, "harvests"), rows


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    rng, start = random.Random(2), datetime.date(2020, 1, 1)
    rows = [
        [
            n + 1000,
            str(start + datetime.timedelta(rng.randrange(1400))),
            rng.choice(["Hill", "Quay", "Market"]),
            rng.randrange(4, 360) / 4,
        ]
        for n in range(30_100)
    ]
    rows[17_171][2:] = ["Kiosk", 1234.5]  # No sample is likely to have it.
    return save(
        tmp_path_factory.mktemp("long"), separated([["order_id", "date", "shop", "amount"], *rows])
    ), rows


def test_every_value_is_listed_though_only_an_excerpt_is_held(cli, harvests):
    path, rows = harvests
    assert read(path)[0].reading.layout.excerpt.size > 30_000
    values = json.loads(cli("read", path, "--json")[1])["values"]
    assert [(one["at"], one["labels"][:2], one["value"]) for one in values] == [
        (f"C{number}", [town, str(year)], value)
        for number, (town, year, value) in enumerate(rows, 2)
        if value
    ]


@pytest.mark.parametrize("options", [{}, {"where": "Year=2023"}])
def test_the_highest_is_that_of_the_whole_file(harvests, options):
    path, rows = harvests
    value, town = max((value, town) for town, year, value in rows if year == 2023 and value)
    text = described(path, sentences=6, **options)
    assert f"highest for {town} ({int(value + 0.5):,} tonnes)" in text, text


def test_a_few_chosen_rows_keep_their_addresses(harvests):
    path, rows = harvests
    expected = {f"C{number}": row[2] for number, row in enumerate(rows, 2) if row[0] == TOWNS[777] and row[2]}
    assert numbers(path, where={"Town": TOWNS[777]}) == expected


def test_a_mean_leaves_out_what_is_missing(harvests):
    path, rows = harvests
    means = {
        str(year): statistics.mean(row[2] for row in rows if row[1] == year and row[2]) for year in YEARS
    }
    assert grouped(path, by="Year", aggregate="mean") == {
        year: [pytest.approx(mean)] for year, mean in means.items()
    }


@pytest.mark.parametrize(
    ("by", "how", "combine"),
    [
        ("shop", "sum", sum),
        ("shop", "count", len),
        ("shop", "min", min),
        ("shop", "max", max),
        ("year", "sum", sum),
    ],
)
def test_groups_are_those_of_every_record(orders, by, how, combine):
    path, rows = orders
    key = {"shop": lambda row: row[2], "year": lambda row: row[1][:4]}[by]
    expected = {name: [combine([row[3] for row in rows if key(row) == name])] for name in set(map(key, rows))}
    if how in ("sum", "count"):
        expected["Total"] = [combine([row[3] for row in rows])]
    assert grouped(path, by=by, aggregate=how) == expected


def test_records_are_described_by_their_totals(orders):
    path, rows = orders
    text = described(path)
    assert "30,100 orders" in text and f"{sum(row[3] for row in rows) / 1e6:.2f} million" in text, text
