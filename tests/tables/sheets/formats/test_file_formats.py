"""A table reads the same in whatever format and encoding it was saved."""

import gzip

import pytest

from tatagen.tables.user_tables import read_tables

from table_support import (
    Tab,
    html,
    listed,
    numbers,
    ods,
    parquet,
    replaced,
    save,
    separated,
    xls,
    xlsx,
    zipped,
)

ROWS = [["Town", "Wells", "Depth (m)"], ["Kito", 12, 30.5], ["São Tomé", 1750, 0.1], ["Pana", 9, -4.25]]
CLEAN = separated(ROWS)
STRICT = [
    (
        f"http://schemas.openxmlformats.org/{part}/2006/{name}".encode(),
        f"http://purl.oclc.org/ooxml/{part}/{name}".encode(),
    )
    for part, name in (("spreadsheetml", "main"), ("officeDocument", "relationships"))
]
FILES = {
    "a.xlsx": lambda: xlsx(Tab(ROWS)),
    "strict.xlsx": lambda: replaced(xlsx(Tab(ROWS)), *STRICT),
    "a.xls": lambda: xls(Tab(ROWS)),
    "a.ods": lambda: ods(Tab(ROWS)),
    "a.html": lambda: html(Tab(ROWS)),
    "web-page.xls": lambda: html(Tab(ROWS)),
    "workbook.csv": lambda: xlsx(Tab(ROWS)),
    "a.parquet": lambda: parquet(ROWS),
    "a.csv.gz": lambda: gzip.compress(CLEAN.encode()),
    "a.xlsx.gz": lambda: gzip.compress(xlsx(Tab(ROWS))),
    "text.zip": lambda: zipped({"data/a.csv": CLEAN, "__MACOSX/._a.csv": "\0\5", "licence.pdf": "%PDF"}),
    "workbook.zip": lambda: zipped({"a.ods": ods(Tab(ROWS))}),
    "utf-16.txt": lambda: separated(ROWS, "\t").encode("utf-16"),
    "commas.csv": lambda: separated(ROWS, ";").replace(".", ","),
}
RUSSIAN = "Область;Число школ\nСеверная;120\nЮжная;340\nЗападная;210\n"
ARABIC = "المنطقة,عدد السكان\nالغربية,120\nالجنوبية,340\nالوسطى,210\n"


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_table_of_the_clean_file(tmp_path, name):
    path, clean = save(tmp_path, FILES[name](), name), save(tmp_path, CLEAN)
    assert numbers(path) == {"B2": 12, "C2": 30.5, "B3": 1750, "C3": 0.1, "B4": 9, "C4": -4.25}
    assert listed(path) == listed(clean)
    assert [one.table for one in read_tables(path)] == [one.table for one in read_tables(clean)]


@pytest.mark.parametrize(
    ("text", "encoding", "label"), [(RUSSIAN, "cp1251", "Южная"), (ARABIC, "cp1256", "الجنوبية")]
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a.csv": data})])
def test_windows_encodings_are_recognised(tmp_path, text, encoding, label, pack):
    found = listed(save(tmp_path, pack(text.encode(encoding)), "packed"))
    assert found["B3"]["labels"][0] == label and found == listed(save(tmp_path, text))


def test_a_page_of_prose_in_an_archive_is_passed_over(tmp_path):
    archive = zipped({"readme.txt": "Counted by the water board.\n" * 9, "a.csv": CLEAN})
    assert numbers(save(tmp_path, archive, "a.zip")) == numbers(save(tmp_path, CLEAN))


def test_a_given_encoding_overrules_the_likelier_one(tmp_path):
    found = listed(save(tmp_path, RUSSIAN.encode("cp1251")), encoding="koi8-r")
    assert found["B3"]["labels"][0] == "Южная".encode("cp1251").decode("koi8-r")


def test_a_web_table_has_its_caption_spans_and_footer_and_no_footnote_in_a_number(tmp_path):
    page = """<html><body><h1>Reports</h1><table><caption>Museum visits</caption>
    <tr><th rowspan=2>Site</th><th colspan=2>Visits</th></tr><tr><th>2022</th><th>2023</th></tr>
    <tfoot><tr><td>Total</td><td>9,500</td><td>10,750</td></tr></tfoot>
    <tr><td>Mill &amp;<br>Dock</td><td><b>2,400</b></td><td>2,950<sup>1</sup></td></tr>
    <tr><td>Fort<script>1</script></td><td>7,100</td><td>7,800</td></tr></table></body></html>"""
    path = save(tmp_path, page, "a.html")
    assert read_tables(path)[0].table.title == "Museum visits"
    assert numbers(path) == {"B3": 2400, "C3": 2950, "B4": 7100, "C4": 7800, "B5": 9500, "C5": 10750}
    assert [set(listed(path)[at]["labels"]) for at in ("C3", "B4")] == [
        {"Mill & Dock", "Visits", "2023"},
        {"Fort", "Visits", "2022"},
    ]


def test_parquet_keeps_dates_and_short_floats_and_has_no_value_for_a_gap(tmp_path):
    import polars as pl

    days = pl.Series(["2024-01-30", "2024-01-31", "2024-02-01", "2024-02-02"]).str.to_date()
    rain = pl.Series([0.1, None, float("nan"), 2.7], dtype=pl.Float32)
    pl.DataFrame({"Day": days, "Rain": rain}).write_parquet(path := tmp_path / "a.parquet")
    assert numbers(path) == {"B2": 0.1, "B5": 2.7}
    assert listed(path)["B5"]["labels"] == ["2024-02-02", "Rain"]
