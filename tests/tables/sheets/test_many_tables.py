"""A file may hold many tables, among covers, contents and notes."""

import pytest

from tatagen.errors import InputError
from tatagen.tables.user_tables import read_tables
from tatagen.workflows.reading import read

from table_support import Tab, html, numbers, ods, save, separated, xls, xlsx, zipped

PUPILS = [["School", "Pupils"], ["Hill", 410], ["Quay", 655]]
TEACHERS = [["School", "Teachers"], ["Hill", 22], ["Quay", 31]]
BUSES = [["Depot", "Buses"], ["North", 14], ["South", 9]]
STACKED = [["Table 2a: Teachers by school"], *TEACHERS, [], ["Table 2b: Buses by depot"], *BUSES]
TABS = (
    Tab([["Schools in Belmora"], ["Published by the Ministry of Education"], ["Edition", 2024]], "Cover"),
    Tab([["Contents"], ["Table 10", "Pupils who left"], ["Table 1", "Pupils on the roll"]], "Contents"),
    Tab(PUPILS, "Table_1"),
    Tab(STACKED, "Table_2"),
    Tab([["Note", "Text"], [1, "Pupils are counted in May."], [2, "Teachers include heads."]], "Notes"),
)


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_covers_and_notes_are_skipped_and_the_contents_give_a_title(tmp_path, write):
    tables = [one.to_json() for one in read(save(tmp_path, write(*TABS), "book"))]
    assert [(one["id"], one["sheet"], one["title"], one["values"][0]["at"]) for one in tables] == [
        ("book", "Table_1", "Pupils on the roll", "B2"),
        ("book#2", "Table_2", "Table 2a: Teachers by school", "B3"),
        ("book#3", "Table_2", "Table 2b: Buses by depot", "B8"),
    ]


def test_the_cover_of_a_single_table_gives_its_title(tmp_path):
    (found,) = read_tables(save(tmp_path, xlsx(TABS[0], Tab(PUPILS)), "book"))
    assert found.table.title == "Schools in Belmora"


@pytest.mark.parametrize(
    ("options", "firsts"),
    [
        ({}, [410]),
        ({"table": "all"}, [410, 22, 14]),
        ({"table": 3}, [14]),
        ({"sheet": "table_2"}, [22, 14]),
        ({"sheet": 4}, [22, 14]),
        ({"sheet": "Table_2", "table": "2"}, [14]),
    ],
)
def test_a_sheet_or_a_table_is_chosen(tmp_path, options, firsts):
    tables = read_tables(save(tmp_path, xlsx(*TABS), "book"), **options)
    assert [one.table.grid[1][1] for one in tables] == firsts


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": 4}, "no table 4.*up to 3"),
        ({"table": 0}, "no table 0"),
        ({"sheet": "Table_2", "table": 3}, "up to 2"),
        ({"sheet": 6}, 'no sheet "6".*"Table_1"'),
    ],
)
def test_a_wrong_choice_is_refused_with_the_right_ones(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        read_tables(save(tmp_path, xlsx(*TABS), "book"), **options)


@pytest.mark.parametrize(
    ("content", "second"),
    [
        (separated(STACKED), {"B8": 14, "B9": 9}),
        (separated([*TEACHERS, [], *BUSES]), {"B6": 14, "B7": 9}),
        (separated([*a, "", *b] for a, b in zip(TEACHERS, BUSES, strict=True)), {"E2": 14, "E3": 9}),
        (html(Tab(TEACHERS), Tab(BUSES)), {"B2": 14, "B3": 9}),
        (zipped({"a.csv": separated(TEACHERS), "b.csv": separated(BUSES)}), {"B2": 14, "B3": 9}),
    ],
    ids=["titled", "untitled", "side by side", "web page", "archive"],
)
def test_two_tables_are_kept_apart(tmp_path, content, second):
    path = save(tmp_path, content)
    assert list(numbers(path, table=1).values()) == [22, 31] and numbers(path, table=2) == second


def test_read_lists_many_tables_by_the_numbers_that_choose_them(cli, tmp_path):
    path = save(tmp_path, xlsx(*TABS, Tab([["Table 3: Ferries"], *BUSES, ["East", 77]], "Ports")), "book")
    lines = [" ".join(line.split()) for line in cli("read", path)[1].splitlines()]
    assert "1 Table_1 2 Pupils on the roll" in lines and "4 Ports 3 Table 3: Ferries" in lines
    assert "77" in cli("describe", path, "--table", 4)[1]
    assert "Teachers" in cli("linearize", path, "--sheet", "Table_2")[1]
