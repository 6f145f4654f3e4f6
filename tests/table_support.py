"""Saves small tables in each format, and lists what is read from them."""

import csv
import dataclasses
import io
import zipfile

import odfdo
import openpyxl
import xlwt

from tatagen import workflows
from tatagen.workflows.reading import read

ORDERS = """order_id,date,shop,product,amount,discount rate
1001,2024-01-05,Quay,Tea,10.50,5%
1002,2024-01-09,Hill,Coffee,30.00,0%
1003,2024-01-21,Quay,Coffee,22.50,10%
1004,2024-02-02,Market,Tea,8.00,20%
1005,2024-02-11,Quay,Tea,15.00,5%
1006,2024-02-19,Hill,Cocoa,9.00,10%
1007,2024-03-03,Market,Coffee,26.00,10%
1008,2024-03-15,Quay,Cocoa,16.00,4%
"""


@dataclasses.dataclass
class Tab:
    """A workbook's sheet. Rows and columns count from 0, and a merge is (top, left, bottom, right)."""

    rows: list
    name: str = "Data"
    is_hidden: bool = False
    hidden_rows: tuple = ()
    hidden_columns: tuple = ()
    merges: tuple = ()
    formats: dict = dataclasses.field(default_factory=dict)
    indents: dict = dataclasses.field(default_factory=dict)

    def cells(self):
        cells = (((r, c), one) for r, row in enumerate(self.rows) for c, one in enumerate(row))
        return [(at, value) for at, value in cells if value is not None]


def xlsx(*tabs):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for tab in tabs:
        sheet = book.create_sheet(tab.name)
        sheet.sheet_state = "hidden" if tab.is_hidden else "visible"
        for at, value in tab.cells():
            cell = sheet.cell(at[0] + 1, at[1] + 1, value)
            cell.number_format = tab.formats.get(at, cell.number_format)
            cell.alignment = openpyxl.styles.Alignment(indent=tab.indents.get(at, 0))
        for row in tab.hidden_rows:
            sheet.row_dimensions[row + 1].hidden = True
        for column in tab.hidden_columns:
            sheet.column_dimensions[chr(ord("A") + column)].hidden = True
        for merge in tab.merges:
            sheet.merge_cells(None, *(end + 1 for end in merge))
    return _saved(book)


def xls(*tabs):
    book = xlwt.Workbook()
    for tab in tabs:
        sheet = book.add_sheet(tab.name)
        sheet.visibility = int(tab.is_hidden)
        for at, value in tab.cells():
            style = xlwt.easyxf(f"align: indent {tab.indents.get(at, 0)}", tab.formats.get(at))
            sheet.write(*at, value, style)
        for line in (*map(sheet.row, tab.hidden_rows), *map(sheet.col, tab.hidden_columns)):
            line.hidden = True
        for top, left, bottom, right in tab.merges:
            sheet.merge(top, bottom, left, right)
    return _saved(book)


def ods(*tabs):
    """Has no number formats or indents."""
    book = odfdo.Document("spreadsheet")
    book.body.clear()
    for tab in tabs:
        book.body.append(table := odfdo.Table(tab.name))
        for (row, column), value in tab.cells():
            table.set_cell((column, row), value if isinstance(value, odfdo.Cell) else odfdo.Cell(value))
        for top, left, bottom, right in tab.merges:
            table.set_span((left, top, right, bottom))
        for get, put, places in (
            (table.get_row, table.set_row, tab.hidden_rows),
            (table.get_column, table.set_column, tab.hidden_columns),
        ):
            for at in places:
                (line := get(at)).set_attribute("table:visibility", "collapse")
                line.repeated = None
                put(at, line)
        if tab.is_hidden:
            book.set_table_displayed(tab.name, False)
    return _saved(book)


def html(*tabs):
    """Has no merges, number formats or indents."""

    def element(tag, content, is_hidden):
        return f"<{tag}{' style=display:none' * is_hidden}>{content}</{tag}>"

    def table(tab):
        rows = (
            "".join(element("td", one, at in tab.hidden_columns) for at, one in enumerate(row))
            for row in tab.rows
        )
        lines = (element("tr", row, at in tab.hidden_rows) for at, row in enumerate(rows))
        return element("table", "".join(lines), tab.is_hidden)

    return f"<html><body>{''.join(map(table, tabs))}</body></html>".encode()


def parquet(rows):
    import polars as pl

    pl.DataFrame(rows[1:], schema=rows[0], orient="row").write_parquet(file := io.BytesIO())
    return file.getvalue()


def separated(rows, separator=","):
    csv.writer(file := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def replaced(data, *changes):
    """An archive with some bytes replaced in all its parts, to write what the libraries will not."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for old, new in changes:
        assert any(old in part for part in parts.values())
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    return zipped(parts)


def save(folder, content, name="table.csv"):
    (path := folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def listed(path, **options):
    """Each value of `read --json` in a file's only table, by its address."""
    (table,) = read(path, **options)
    return {value["at"]: value for value in table.to_json()["values"]}


def numbers(path, **options):
    """Each quantity with its scale applied, by its address."""
    values = listed(path, **options).items()
    return {at: one["value"] * one["scale"] for at, one in values if one["kind"] != "identifier"}


def grouped(path, **options):
    """The values of each group, by the labels of its row."""
    (table,) = read(path, **options)
    found = {}
    for value in table.to_json()["values"]:
        found.setdefault(" ".join(value["labels"][:-1]), []).append(value["value"])
    return found


def described(path, **options):
    return " ".join(one.text for one in workflows.describe(path, **options))


def _saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()
