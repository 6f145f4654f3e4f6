"""A workbook reads as it is shown."""

import datetime

import odfdo
import pytest

from tatagen.workflows.reading import read

from table_support import Tab, described, listed, numbers, ods, replaced, save, xls, xlsx


@pytest.mark.parametrize("write", [xlsx, xls])
@pytest.mark.parametrize(
    ("header", "stored", "number_format", "expected"),
    [
        ("Budget ($ millions)", 2_500_000, "0.0,,", (2.5, "$", 10**6)),
        ("Budget", 2_500_000, '"$"0.0,,"M"', (2.5, "$", 10**6)),
        ("Budget", 2_500_000, "#,##0,", (2500, None, 1000)),
        ("Budget", 2_500_000, "#,##0", (2_500_000, None, 1)),
        ("Growth", 0.007, "0.0%", (0.7, "%", 1)),
        ("Growth (%)", 1.25, "0%", (125, "%", 1)),
        ("Growth", 0.7, '0.0"%"', (0.7, "%", 1)),
        ("Outage", 32.25 / 24, "[h]:mm", (32.25, "h", 1)),
    ],
)
def test_a_format_gives_the_value_unit_and_scale(tmp_path, write, header, stored, number_format, expected):
    rows = [["Town", header], ["Orla", stored], ["Benu", 2 * stored]]
    tab = Tab(rows, formats=dict.fromkeys([(1, 1), (2, 1)], number_format))
    value = listed(save(tmp_path, write(tab), "book"))["B2"]
    assert (value["value"], value["unit"], value["scale"]) == expected


def test_an_ods_cell_has_its_own_type(tmp_path):
    rows = [["Town", "Share", "Budget"]]
    for town, share, budget in (("Orla", 0.007, 12.5), ("Benu", 0.25, 40)):
        rows += [
            [
                town,
                odfdo.Cell(share, cell_type="percentage"),
                odfdo.Cell(budget, cell_type="currency", currency="EUR"),
            ]
        ]
    found = listed(save(tmp_path, ods(Tab(rows)), "book"))
    assert [(found[at]["value"], found[at]["unit"]) for at in ("B2", "C2")] == [(0.7, "%"), (12.5, "EUR")]


@pytest.mark.parametrize("write", [xlsx, ods])
def test_durations_over_a_day_are_values_and_are_written_in_hours(tmp_path, write):
    hours = {"Orla": 32.25, "Benu": 8, "Tessa": 20.5}
    rows = [["Town", "Outage"], *([town, datetime.timedelta(hours=n)] for town, n in hours.items())]
    path = save(tmp_path, write(Tab(rows)), "book")
    assert [(one["value"], one["kind"]) for one in listed(path).values()] == [
        (n, "duration") for n in hours.values()
    ]
    assert "32:15" in described(path)


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_a_merged_value_belongs_to_each_row_that_it_covers(tmp_path, write):
    rows = [["Town", "Price"], ["Orla", 40], ["Benu"], ["Tessa", 25], ["Mirel", 10]]
    path = save(tmp_path, write(Tab(rows, merges=[(1, 1, 2, 1)])), "book")
    found = read(path)[0].to_json()["values"]
    assert {one["labels"][0]: one["value"] for one in found} == {
        "Orla": 40,
        "Benu": 40,
        "Tessa": 25,
        "Mirel": 10,
    }


@pytest.mark.parametrize("write", [xlsx, xls])
def test_an_indent_puts_a_row_under_the_one_above(tmp_path, write):
    rows = [["Use", "Cost"], ["Health", 500], ["Wards", 310], ["Drugs", 120], ["Roads", 180]]
    found = listed(save(tmp_path, write(Tab(rows, indents={(2, 0): 1, (3, 0): 1})), "book")).values()
    assert [one["labels"][:-1] for one in found] == [
        ["Health"],
        ["Health", "Wards"],
        ["Health", "Drugs"],
        ["Roads"],
    ]


@pytest.mark.parametrize(
    ("stored", "shown"), [("Upper_x000D_\nOrla", "Upper Orla"), ("Lot_x005F_x0041_", "Lot_x0041_")]
)
def test_an_escape_is_the_character_that_it_stands_for(tmp_path, stored, shown):
    data = replaced(xlsx(Tab([["Town", "Wells"], ["NAME", 12], ["Benu", 40]])), (b"NAME", stored.encode()))
    assert listed(save(tmp_path, data, "book"))["B2"]["labels"][0] == shown


def test_a_placeholder_result_is_neither_listed_nor_described(tmp_path):
    rows = [["Town", "Wells"], ["Orla", 12], ["Benu", 43], ["Total", "=SUM(B2:B3)"]]
    path = save(tmp_path, replaced(xlsx(Tab(rows)), (b"</f>", b"</f><v>0</v>")), "book")
    assert numbers(path) == {"B2": 12, "B3": 43} and "0" not in described(path)
