import datetime
import io
import zipfile

import openpyxl
import pytest

from tatagen.errors import InputError
from tatagen.tables import Table, linearize, read_values
from tatagen.tables.user_tables import read_tables

ROWS = [["Town", "Wells"], ["Kito", 12], ["Lumo", 7]]
GRID = (("", "Wells"), ("Kito", 12), ("Lumo", 7))
SHEET = "xl/worksheets/sheet1.xml"


def workbook(rows=ROWS, *, merged=(), formats=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for cell, number_format in (formats or {}).items():
        book.active[cell].number_format = number_format
    return book


@pytest.fixture
def read(tmp_path):
    def save_and_read(book, *changes, **options):
        """Each change replaces some bytes in a part of the file, to write what openpyxl will not."""
        book.save(saved := io.BytesIO())
        with zipfile.ZipFile(saved) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        for name, old, new in changes:
            assert old in parts[name]
            parts[name] = parts[name].replace(old, new)
        with zipfile.ZipFile(tmp_path / "wells.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
        return read_tables(tmp_path / "wells.xlsx", **options)[0].table

    return save_and_read


def test_merged_cells_give_a_title_and_two_levels_of_headers_and_labels(read):
    rows = [
        ["Wells"],
        ["Zone", "Town", "Deep", None],
        [None, None, 2010, 2020],
        ["North", "Kito", 1, 2],
        [None, "Lumo", 3, 4],
    ]
    table = read(workbook(rows, merged=["A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:A5"]))
    grid = (("", "", "Deep", ""), ("", "", "2010", "2020"), ("North", "Kito", 1, 2), ("", "Lumo", 3, 4))
    assert table == Table(title="Wells", grid=grid)


def test_a_merged_header_covers_only_its_own_columns(read):
    rows = [[None, "Men"], [None, "Old", "New", "Total"], ["A", 1, 2, 3]]
    assert read(workbook(rows, merged=["B1:C1"])).grid[0] == ("", "Men - Old", "Men - New", "Total")


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (0.57, "0%", "Percent | (n, A, 57)"),
        (0.496, "0%", "Percent | (n, A, 49.6)"),
        (1 / 3, "0.0%", "Percent | (n, A, 33.3)"),
        (0.004, "0.0%", "Percent | (n, A, 0.4%)"),
        (41, '0"%"', "Percent | (n, A, 41)"),
        (-1234.5, "#,##0.00\\ [$€-407];[Red]-#,##0.00", "€ | (n, A, -1234.5)"),
        (5, '_("$"* #,##0_)', "$ | (n, A, 5)"),
        (5, "[$-409]0_%", "(n, A, 5)"),
        (1.234, "General", "(n, A, 1.234)"),
        (0.1 + 0.2, "General", "(n, A, 0.3)"),
        (2e-9, "0.00", "(n, A, 2e-09)"),
        ("12,5", "@", "(n, A, 12.5)"),
    ],
)
def test_a_value_is_read_with_its_format(read, value, number_format, expected):
    assert linearize(read(workbook([["", "n"], ["A", value]], formats={"B2": number_format}))) == expected


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (datetime.date(2021, 2, 3), "dd/mm/yyyy", "2021-02-03"),
        (datetime.date(2021, 2, 1), "mmm-yy", "2021-02"),
        (datetime.date(2021, 1, 1), "yyyy", "2021"),
        (7, "000", "007"),
    ],
)
def test_dates_and_codes_are_labels(read, value, number_format, expected):
    assert read(workbook([["", "n"], [value, 4]], formats={"A2": number_format})).grid[1] == (expected, 4)


def test_a_formula_gives_its_stored_result_and_no_value_without_one(read):
    book = workbook([*ROWS, ["Total", "=SUM(B2:B3)"]])
    assert read(book, (SHEET, b"</f>", b"</f><v>19</v>")).grid[-1] == ("Total", 19)
    assert [value.amount for value in read_values(read(book))] == [12, 7, None]


def test_the_zeros_of_a_workbook_that_asks_to_be_calculated_are_no_values(read):
    book = workbook([*ROWS, ["Total", "=SUM(B2:B3)"]])
    book.calculation.fullCalcOnLoad = True
    assert read_values(read(book, (SHEET, b"</f>", b"</f><v>0</v>")))[-1].amount is None
    book.calculation.fullCalcOnLoad = False
    assert read_values(read(book, (SHEET, b"</f>", b"</f><v>0</v>")))[-1].amount == 0


def test_the_sheet_is_the_chosen_one_or_the_first_visible_table(read, caplog):
    book = workbook([["About"], ["Year", 2020]])
    for name, rows in (("Old", [["A", 1], ["B", 2]]), ("Wells", ROWS), ("2020", [["C", 3]])):
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    assert read(book).grid == GRID
    assert 'read the sheet "Wells". --sheet chooses another: "2020"' in caplog.text
    assert [read(book, sheet=name).grid[0][0] for name in ("old", 2, "2020")] == ["A", "", "C"]
    with pytest.raises(InputError, match=r'no sheet "Pumps".*"Sheet", "Wells", "2020"'):
        read(book, sheet="Pumps")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'ref="A1:B3"', b'ref="A1"'),
        (b'ref="A1:B3"', b'ref="A1:XFD1048576"'),
        (b"</sheetData>", b'</sheetData><mergeCells><mergeCell ref="C1:XFD1048576"/></mergeCells>'),
    ],
)
def test_a_claimed_size_is_not_believed(read, old, new):
    assert read(workbook(), (SHEET, old, new)).grid == GRID


@pytest.mark.parametrize(
    ("part", "old", "new", "times", "message"),
    [
        (SHEET, b"</sheetData>", b"<row/>", 4_000_001, "500,000 cells"),
        ("xl/styles.xml", b"</fonts>", b"<font/>", 4_000_001, "over the limit for a workbook"),
        (SHEET, b"</sheetData>", b'<row r="2000000000"/>', 1, "500,000 cells"),
        (SHEET, b"<worksheet", b'<!DOCTYPE a [<!ENTITY b "c">]>', 1, "declares XML entities"),
        (SHEET, b"</sheetData>", b"<row", 1, "is damaged"),
    ],
)
def test_a_small_file_that_would_take_long_to_read_is_refused(read, part, old, new, times, message):
    with pytest.raises(InputError, match=message):
        read(workbook(), (part, old, new * times + old))


def test_a_workbook_is_limited_by_its_unpacked_size(read, monkeypatch):
    monkeypatch.setattr("tatagen.tables.sheets.formats.archives.MAX_FILE_BYTES", 10**6)
    with pytest.raises(InputError, match="once unpacked"):
        read(workbook(), (SHEET, b"</sheetData>", b" " * 10**6 + b"</sheetData>"))


def test_another_archive_or_half_a_workbook_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("content.xml", "<a/>")
    with pytest.raises(InputError, match=r"holds no table. Save the table as XLSX or CSV"):
        read_tables(tmp_path / "a.ods")
    workbook().save(path := tmp_path / "a.xlsx")
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match="is damaged"):
        read_tables(path)
