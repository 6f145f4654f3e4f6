"""A file that is damaged or over a limit is refused with its name and the cause."""

import gzip

import pytest

from tatagen.errors import InputError
from tatagen.tables.user_tables import read_tables

from table_support import Tab, html, ods, parquet, replaced, save, separated, xls, xlsx, zipped

ROWS = [["Town", "Wells"], *([f"Town {chr(65 + n)}", 7 * n + 3] for n in range(20))]
TEXT = separated(ROWS)
FILES = {
    "a.xlsx": lambda: xlsx(Tab(ROWS)),
    "a.xls": lambda: xls(Tab(ROWS)),
    "a.ods": lambda: ods(Tab(ROWS)),
    "a.parquet": lambda: parquet(ROWS),
    "a.gz": lambda: gzip.compress(TEXT.encode()),
    "a.zip": lambda: zipped({"a.csv": TEXT}),
    "a.html": lambda: html(Tab(ROWS)),
    "a.csv": lambda: TEXT,
}


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls", "a.ods", "a.parquet", "a.gz", "a.zip"])
@pytest.mark.parametrize("share", [0.1, 0.5])
def test_a_download_that_was_cut_short_is_refused(tmp_path, name, share):
    data = FILES[name]()
    with pytest.raises(InputError, match=f"{name} is damaged"):
        read_tables(save(tmp_path, data[: int(share * len(data))], name))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "<html><body><p>Not found</p></body></html>", "no HTML table"),
        (lambda: zipped({"report.pdf": "%PDF"}), "holds no table"),
        (lambda: zipped({"b.xlsx": xlsx(Tab(ROWS))[:900]}), "b.xlsx is damaged"),
        (lambda: replaced(ods(Tab(ROWS)), (b"</table:table>", b"<table:")), "is damaged"),
        (lambda: zipped({f"{n}.csv": TEXT for n in range(101)}), "over 100 files"),
    ],
)
def test_a_file_with_no_table_to_read_says_why(tmp_path, make, message):
    with pytest.raises(InputError, match=f"download.*{message}"):
        read_tables(save(tmp_path, make(), "download"))


@pytest.mark.parametrize(
    ("name", "limit", "size", "message"),
    [
        ("a.csv", "user_tables.MAX_TABLE_FILE_BYTES", len(TEXT), "limit"),
        ("a.gz", "sheets.formats.archives.MAX_TABLE_FILE_BYTES", len(TEXT), "unpacks to over"),
        ("a.zip", "sheets.formats.archives.MAX_TABLE_FILE_BYTES", len(TEXT), "unpacks to over"),
        ("a.parquet", "sheets.formats.columnar.MAX_LONG_ROWS", 20, "limit of 19 rows"),
        ("a.parquet", "sheets.formats.columnar.MAX_LONG_CELLS", 40, "or 39 cells"),
        *(
            (name, "sheets.sheet._MAX_FILLED_CELLS", 42, "cells for a table")
            for name in ("a.xls", "a.ods", "a.html")
        ),
    ],
)
def test_a_file_is_read_up_to_a_limit_and_no_further(tmp_path, monkeypatch, name, limit, size, message):
    path = save(tmp_path, FILES[name](), name)
    monkeypatch.setattr(f"tatagen.tables.{limit}", size)
    assert len(read_tables(path)[0].table.grid) == len(ROWS)
    monkeypatch.setattr(f"tatagen.tables.{limit}", size - 1)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_tables(path)


def test_a_long_text_is_limited_by_its_rows(tmp_path, monkeypatch):
    monkeypatch.setattr("tatagen.tables.sheets.formats.columnar.MAX_LONG_ROWS", 31_000)
    with pytest.raises(InputError, match="limit of 31,000 rows"):
        read_tables(save(tmp_path, "Town,Wells\n" + "Kito,1\n" * 32_000))


@pytest.mark.parametrize("line", ["Lumo,1,234\n", '"Lumo,2\n'])
def test_a_broken_row_deep_in_a_long_text_is_refused(tmp_path, line):
    with pytest.raises(InputError, match="Put quotes round"):
        read_tables(save(tmp_path, "Town,Wells\n" + "Kito,1\n" * 31_000 + line + "Pana,3\n" * 9))
