"""Each reader numbers its rows as the user's editor or spreadsheet shows them."""

import io

import openpyxl
import pytest

from tatagen.tables.sheets.formats.detection import open_file
from tatagen.tables.sheets.formats.markdown import read_markdown
from tatagen.tables.sheets.formats.separated import read_separated


def numbered(sheet):
    return {row.number: [row.cells[column].text for column in row.filled] for row in sheet.rows}


def test_a_quoted_cell_with_line_breaks_is_one_row():
    sheet = read_separated('Wells\n\nTown,n\n"Upper\n\nKito",4\n\nLumo,5\n', "a.csv")
    assert list(numbered(sheet)) == [1, 3, 4, 6]
    assert numbered(sheet)[6] == ["Lumo", "5"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# T\n\n```\n| a | n |\n|---|---|\n| b | 4 |\n```", {1: ["T"], 4: ["a", "n"], 6: ["b", "4"]}),
        ("| a | n |\n|---+---|\n| b | 4 |", {1: ["a", "n"], 3: ["b", "4"]}),
        ("| a | n |\n|---|\n| b | 4 |", {1: ["a", "n"], 3: ["b", "4"]}),
        ("| | Men |\n| a | n |\n|-|-|\n| b | 4 |", {1: ["Men"], 2: ["a", "n"], 4: ["b", "4"]}),
        ("- Wells\n\n      a | n\n      --|--\n      b | 4", {1: ["- Wells"], 3: ["a", "n"], 5: ["b", "4"]}),
        ("| a | n |\n|-|-|\n| b | 4 | 5 |", {1: ["a", "n"], 3: ["b", "4", "5"]}),
        ("| a | n |\n|-|-|\n| **b *c*** | [d](e(f)) |", {1: ["a", "n"], 3: ["b c", "d"]}),
        (
            "| a_b_c | n<br>m |\n|-|-|\n| b\\* | x<sup>1</sup> |",
            {1: ["a_b_c", "n m"], 3: ["b*", "x<sup>1</sup>"]},
        ),
    ],
    ids=["fenced", "org", "short rule", "two headers", "indented", "a cell too many", "nested", "literal"],
)
def test_a_markdown_tables_rows_are_its_lines(text, expected):
    (sheet,) = read_markdown(text, "a.md")
    assert numbered(sheet) == expected


def test_a_caption_parts_two_markdown_tables_without_a_blank_line():
    table = "| a | n |\n|-|-|\n| b | 4 |\n"
    first, second = read_markdown(f"{table}Table: Pumps\n{table}", "a.md")
    assert (list(numbered(first)), list(numbered(second))) == ([1, 3], [4, 5, 7])


def test_a_worksheet_keeps_its_name_and_its_rows():
    book = openpyxl.Workbook()
    book.create_sheet("Wells")["C4"] = "Kito"
    book.save(saved := io.BytesIO())
    sheet = (
        open_file(saved.getvalue(), "a.xlsx", encoding=None, with_hidden=False, is_json=False).pages[1].load()
    )
    assert (sheet.name, numbered(sheet), list(sheet.columns)) == ("Wells", {4: ["Kito"]}, [2])
