"""Abbreviated scales, and rows that are no peers of the rest. The tables are model-written."""

import pytest

from tatagen.tables import read_values
from tatagen.tables.user_tables import read_tables


def values(rows):
    return read_values(read_tables([line.split("|") for line in rows.split(" / ")])[0].table)


@pytest.mark.parametrize(
    ("header", "scale"),
    [
        ("Sales (M USD)", 10**6),
        ("Umsatz TEUR", 1000),
        ("Staff (k)", 1000),
        ("Temperature (K)", 1),
        ("Population (m)", 10**6),
        ("Length (m)", 1),
        ("Cells (×10⁶)", 10**6),
        ("عدد السكان (بالألف)", 1000),
    ],
)
def test_a_header_gives_its_scale(header, scale):
    assert values(f"Town|{header} / Kito|12 / Lumo|14")[0].measure.scale.factor == scale


def test_amounts_per_share_are_not_in_the_millions_of_the_rest():
    found = values(
        "Results (in millions, except per share amounts) / |2022|2023 / Revenue|$120|$135 / Basic|$1.27|$1.71"
    )
    assert [one.measure.scale.factor for one in found] == [10**6, 10**6, 1, 1]


@pytest.mark.parametrize(
    ("rows", "whole"),
    [
        ("Location|Deaths / Global|5500 / Kenya|30 / Japan|140 / Peru|15", "Global"),
        ("Country|GDP / France|28 / Euroraum|500 / Japan|42 / Peru|2", "Euroraum"),
        (
            "Zone|Habitants / Ain|66 / Aisne|52 / Paris|213 / France métropolitaine|6550",
            "France métropolitaine",
        ),
        ("State|Peaches / Georgia|130 / Alabama|90 / Texas|40 / Ohio|3", None),
    ],
)
def test_a_whole_is_a_total_among_its_parts(rows, whole):
    assert [one.labels[0] for one in values(rows) if one.is_total] == [whole] * bool(whole)


@pytest.mark.parametrize(("cell", "amounts"), [("-999", [12, 9]), ("F", [12, 9]), ("-9", [12, -9, 9])])
def test_a_code_for_no_value_is_missing(cell, amounts):
    assert [one.amount for one in values(f"Station|Rain / Kito|12 / Lumo|{cell} / Pana|9")] == amounts


def test_a_key_that_stands_two_columns_from_its_value_is_above_the_table():
    rows = "Time frequency||Annual| / Unit of measure||Million euro| / TIME|2020||2021 / GEO (Labels)||| / "
    found = values(rows + "Belgium|46|p|50 / Greece|16||18")
    assert [(one.labels, one.measure.scale.factor, bool(one.flags)) for one in found[:2]] == [
        (("Belgium", "2020"), 10**6, True),
        (("Belgium", "2021"), 10**6, False),
    ]


def test_what_a_pages_own_styles_hide_is_left_out(tmp_path):
    style = "<style>.h, a::before {display:none} @media print {td {display:none}}</style>"
    rows = (
        "<tr><th>Town<th>Wells<th class=h>Pay<tr><td>Kito<td>4<td class=h>900<tr><td>Lumo<td>5<td class=h>800"
    )
    (path := tmp_path / "a.html").write_text(f"<html><head>{style}</head><table>{rows}</table></html>")
    assert read_tables(path)[0].table.grid == (("", "Wells"), ("Kito", 4), ("Lumo", 5))
