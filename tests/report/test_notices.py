"""What reading a file said, on its page."""

import logging

import pytest
from page_support import parsed, words

from tatagen.tables.user_tables import read_tables
from tatagen.workflows import check_page, check_texts, describe, descriptions_page

from table_support import Tab, html, replaced, save, xlsx

ROWS = [["Town", "Wells"], ["Kito", 12], ["Zembla", 73737], ["Lumo", 51]]


def notices(element):
    return [words(one) for one in element.iterfind(".//div[@class='notices']/ul/li")]


@pytest.fixture
def silence():
    logging.disable()
    yield
    logging.disable(logging.NOTSET)


@pytest.mark.parametrize("form", [xlsx, html])
def test_a_tables_notice_is_with_it_and_the_files_comes_once_though_nothing_is_logged(
    tmp_path, silence, form
):
    tabs = (
        Tab(ROWS, "One", hidden_rows=[2]),
        Tab(ROWS[:2] + ROWS[3:], "Two"),
        Tab(ROWS, "Pay", is_hidden=True),
    )
    page = descriptions_page(describe(save(tmp_path, form(*tabs), "book"), table="all"))
    first, second = (" ".join(notices(one)) for one in parsed(page).iter("section"))
    assert "1 hidden row" in first and "hidden" not in second
    assert page.count("book: left out 1 hidden of its 3 sheets") == 1 and "sheets" not in first
    assert not any(secret in page for secret in (tmp_path.name, "Zembla", "73737", "Pay"))


def test_each_logged_notice_is_on_the_page_as_text(tmp_path, caplog):
    text = "Année,Puits,Vide\nCôte,12,\nÎle,51,\n\nSource: <b>enquête</b>\n"
    with caplog.at_level(logging.INFO):
        page = descriptions_page(describe(save(tmp_path, text.encode("cp1252"))))
    shown = notices(parsed(page))
    assert len(shown) == len(caplog.messages) >= 3 and tmp_path.name not in page
    assert shown[0].startswith("Warning: table.csv is not UTF-8") and "<b>enquête</b>" in shown[-1]


def test_the_summary_of_a_list_of_events_keeps_its_files_notices(tmp_path):
    rows = "".join(f"2020-01-{day:02},{'AB'[day % 2]}ville,{day}\n" for day in range(1, 29) for _ in range(2))
    page = descriptions_page(describe(save(tmp_path, f"Date,Town,Amount\n{rows}\nSource: the tills\n")))
    assert "the tills" in " ".join(notices(parsed(page)))


def test_why_a_sheet_is_damaged_is_only_logged_since_that_may_quote_a_hidden_cell(tmp_path, caplog):
    book = xlsx(Tab(ROWS, "One", hidden_rows=[2]), Tab(ROWS[:2] + ROWS[3:], "Two"))
    page = descriptions_page(
        describe(save(tmp_path, replaced(book, (b"73737", b"x73737")), "book"), table="all")
    )
    assert "73737" in caplog.text and "73737" not in page
    assert 'Left out a sheet, "One"' in notices(parsed(page))[0]


def test_the_page_of_a_check_has_them_too(tmp_path):
    tables = read_tables(save(tmp_path, xlsx(Tab(ROWS, hidden_rows=[2])), "book"))
    assert "1 hidden row" in notices(parsed(check_page(check_texts("Lumo has 51 wells.", tables))))[0]
