"""What a workbook hides stays out of every output and message, unless it is asked for."""

import json

import pytest

from table_support import Tab, html, numbers, ods, save, xls, xlsx

ROWS = [["Town", "Salary", "Wells"], ["Kito", 71717, 12], ["Zembla", 72727, 73737], ["Lumo", 74747, 51]]
TABS = (
    Tab([["Person", "Bonus"], ["Quilty", 75757], ["Haze", 76767]], "Payroll", is_hidden=True),
    Tab(ROWS, hidden_rows=[2], hidden_columns=[1]),
)
HIDDEN = ("Salary", "Zembla", "Payroll", "Bonus", "Quilty", "71717", "72727", "73737", "74747", "75757")


@pytest.fixture(params=[xlsx, xls, ods, html])
def book(request, tmp_path):
    return save(tmp_path, request.param(*TABS), "book")


def leaks(*outputs):
    return [one for one in HIDDEN if one in "".join(outputs).replace(",", "")]


@pytest.mark.parametrize(
    "command",
    [
        "read",
        "read --json",
        "linearize --table all",
        *(f"describe --format {one}" for one in ("text", "jsonl", "html")),
    ],
)
def test_no_output_has_anything_hidden_and_a_notice_says_so(cli, book, command):
    status, output, messages = cli(*command.split(), book)
    assert status == 0 and "Lumo" in output and not leaks(output, messages)
    assert "1 hidden row" in messages and "1 hidden of its 2" in messages and "--hidden" in messages


@pytest.mark.parametrize(
    "flags", ["--sheet Pumps", "--where Town=Zemla", "--measure Pay", "--by Pay", "--table 9"]
)
def test_no_refusal_suggests_anything_hidden(cli, book, flags):
    status, output, messages = cli("read", book, *flags.split())
    assert status and flags.split()[0] in messages and not leaks(output, messages)


def test_the_page_of_a_check_has_nothing_hidden(cli, book, tmp_path):
    texts = save(tmp_path, json.dumps({"id": "book", "text": "Lumo has 51 wells."}), "texts.jsonl")
    status, output, messages = cli("check", texts, "--tables", book, "--format", "html")
    assert status == 0 and "Kito" in output and not leaks(output, messages)


def test_what_is_shown_keeps_its_address(book):
    assert numbers(book) == {"C2": 12, "C4": 51}


def test_all_of_it_is_read_when_asked_for(cli, book):
    status, output, messages = cli("read", book, "--json", "--hidden")
    assert status == 0 and "--hidden" not in messages
    assert set(leaks(output)) >= set(HIDDEN) - {"Payroll"}
