"""The page's markup. What it does when pointed at is in test_browser.py."""

import re
from xml.etree import ElementTree

import pytest

from tatagen.errors import InputError
from tatagen.report.page import Section, Span, Text, render_page, spans_of
from tatagen.tables import Example, Table, link_numbers

GRID = (("", "Urban", "Rural"), (2010, 28, 57), (2020, 41, 49.6))


def main_of(*texts, grid=GRID, title="Wells"):
    """The page's main element, which is well-formed XML."""
    page = render_page([Section(Example(id="wells", table=Table(title=title, grid=grid)), texts)])
    return ElementTree.fromstring(re.search("<main>.*</main>", page, re.DOTALL)[0])


def rows_of(main):
    return [[(cell.tag, "".join(cell.itertext()), cell.attrib) for cell in row] for row in main.iter("tr")]


def test_each_number_links_to_its_cells_and_says_what_they_are():
    text = (
        "😀 In 2020, 41% of urban and 49.6% of rural homes with 3 rooms had wells, a gap of 8.6 and not 99."
    )
    table = Table(title="Percent of homes with 3 rooms that had wells", grid=GRID)
    main = main_of(Text(text, "en", spans_of(link_numbers(text, table))), title=table.title)
    held = {element.get("id"): "".join(element.itertext()).strip() for element in main.iterfind(".//*[@id]")}
    links = {
        link.text: sorted(held[name] for name in link.get("data-cells").split()) for link in main.iter("a")
    }
    assert links == {
        "2020": ["2020"],
        "41": ["41"],
        "49.6": ["49.6"],
        "3": [table.title],
        "8.6": ["41", "49.6"],
    }
    assert [link.get("title") for link in main.iter("a")][1] == "2020, Urban: 41 (B3)"
    assert [mark.text for mark in main.iter("mark")] == ["99"]
    assert "".join(main.find(".//p[@class='text']").itertext()) == text.replace("99", "99 (not in the table)")


def test_headers_have_scopes_and_span_the_cells_that_continue_them():
    grid = (("", "", "Deep", ""), ("", "", 2010, 2020), ("North", "Kito", 1, 2), ("", "Lumo", 3, 0.00001))
    main = main_of(Text("x", "en", [Span(0, 1, [(0, 3)])]), grid=grid)
    top, _, first, second = rows_of(main)
    assert len(main.find(".//thead")) == 2
    assert top[-1] == (
        "th",
        "Deep",
        {"scope": "col", "colspan": "2", "id": main.find(".//a").get("href")[1:]},
    )
    assert first[0] == ("th", "North", {"scope": "row", "rowspan": "2"})
    assert second == [("th", "Lumo", {"scope": "row"}), ("td", "3", {}), ("td", "0.00001", {})]


@pytest.mark.parametrize(
    ("language", "text", "direction"),
    [("ar", "Kitomo Bay: ٤١", "rtl"), ("en", "الشمال الشرقي: 41", "ltr"), ("und", "A في الشمال", "rtl")],
)
def test_a_text_runs_in_the_direction_of_its_language(language, text, direction):
    assert main_of(Text(text, language)).find(".//li").get("dir") == direction


@pytest.mark.parametrize("grid", [(), ((),), (("",),), (("Words", "only"),)])
def test_a_table_with_no_values_and_no_texts_is_still_shown(grid):
    assert "no text about this table" in "".join(main_of(grid=grid).itertext())


@pytest.mark.parametrize(
    "spans", [[Span(0, 9)], [Span(0, 2), Span(1, 3)], [Span(0, 1, [(3, 0)])], [Span(0, 1, [(-1, 0)])]]
)
def test_a_span_that_points_nowhere_is_refused(spans):
    with pytest.raises(InputError, match="outside its text or table"):
        main_of(Text("123", "en", spans))
