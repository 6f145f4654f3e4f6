"""The page in Chromium, opened from a local file."""

import re

import pytest
from page_support import stating
from selenium.webdriver import ActionChains, Keys

from tatagen.report.page import Section, Span, Text, render_page
from tatagen.report.parts import Listing, ReportCell
from tatagen.report.plots import Point, correlation_plot
from tatagen.tables import Example, Table
from tatagen.workflows import check_page, check_texts

MARKUP = (
    "\"'><script>document.title='run'</script><img src=x onerror=\"document.title='run'\"></style>{{ 7*7 }}"
)
WELLS = Table(title="Wells", grid=(("", "Urban", "Rural"), ("Kito", 28, 57), ("Lumo", 41, 49.6)))
ARABIC = Table(title="الآبار", grid=(("", "حضر", "ريف"), ("الشمال", 28, 57)))
LONG = Table(grid=tuple((f"Town {row}", row) for row in range(200)))
MARKED = Table(title=MARKUP, unit=MARKUP, grid=(("", MARKUP), (MARKUP, 5)))
SECTIONS = [
    Section(
        Example(id="wells", table=WELLS),
        [Text("41 and 57, not 99.", "en", [Span(0, 2, [(2, 1)]), Span(7, 9, [(1, 2)]), Span(15, 17)])],
    ),
    Section(
        Example(id="A-ar-1", table=ARABIC),
        [Text("Kito ٢٨ في الحضر و ٥٧", "ar", [Span(5, 7, [(1, 1)]), Span(19, 21, [(1, 2)])])],
    ),
    Section(Example(id="long", table=LONG), [Text("190", "en", [Span(0, 3, [(190, 1)])])]),
    Section(
        Example(id=MARKUP + "!", table=MARKED), [Text("5" + MARKUP, MARKUP, [Span(0, 1, [(1, 1)])], MARKUP)]
    ),
]


@pytest.fixture
def page(browser, tmp_path):
    (tmp_path / "page.html").write_text(render_page(SECTIONS), "utf-8")
    ActionChains(browser).move_to_element(browser.find_element("tag name", "html")).perform()
    browser.get((tmp_path / "page.html").as_uri())
    return browser


def find(page, selector):
    return page.find_elements("css selector", selector)


def lit_cells(page):
    """The cells that are drawn differently, whatever their class."""
    return page.execute_script(
        "return [...document.querySelectorAll('td')]"
        ".filter(cell => getComputedStyle(cell).outlineStyle !== 'none').map(cell => cell.textContent)"
    )


def luminance(colour):
    """As WCAG 2 defines it."""
    channels = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_pointing_at_a_number_lights_its_cell_until_the_pointer_leaves(page):
    seen = []
    for element in (*find(page, "a")[:2], *find(page, "mark")):
        ActionChains(page, duration=0).move_to_element(element).perform()
        seen.append(lit_cells(page))
    assert seen == [["41"], ["57"], []]


def test_tab_lights_each_cell_in_turn_and_enter_goes_to_it(page):
    seen = []
    for _ in range(3):
        ActionChains(page).send_keys(Keys.TAB).perform()
        seen.append(lit_cells(page))
    assert seen == [[], ["41"], ["57"]]
    ActionChains(page).send_keys(Keys.ENTER).perform()
    assert (page.switch_to.active_element.tag_name, page.switch_to.active_element.text) == ("td", "57")


def test_a_cell_far_down_a_table_is_brought_into_sight(page):
    find(page, "section")[2].find_element("tag name", "a").click()
    box, cell = find(page, ".table")[2].rect, find(page, "td.lit")[0].rect
    assert box["y"] <= cell["y"] <= box["y"] + box["height"] - cell["height"]


def test_an_unsupported_number_is_marked_by_more_than_colour(page):
    (mark,) = find(page, "mark")
    assert mark.value_of_css_property("text-decoration-style") == "wavy"
    assert "×" in page.execute_script("return getComputedStyle(arguments[0], '::after').content", mark)
    nodes = page.execute_cdp_cmd("Accessibility.getFullAXTree", {})["nodes"]
    spoken = {
        node.get(field, {}).get("value", "").strip() for node in nodes for field in ("name", "description")
    }
    assert {"(not in the table)", "Lumo, Urban: 41 (B3)"} <= spoken


def test_arabic_texts_and_tables_run_right_to_left(page):
    for selector in ("a", "tbody td"):
        first, second = find(page, "section")[1].find_elements("css selector", selector)
        assert first.rect["x"] > second.rect["x"]


def test_markup_stays_text_and_nothing_is_loaded(page):
    section = find(page, "section")[3]
    for selector in ("h2", "header p", "thead th", "tbody th", ".note"):
        assert section.find_element("css selector", selector).text == MARKUP
    assert section.find_element("tag name", "a").get_attribute("title") == f"{MARKUP}, {MARKUP}: 5 (B2)"
    assert (page.title, len(find(page, "script")), find(page, "img")) == ("4 tables", 1, [])
    assert page.execute_script("return performance.getEntriesByType('resource')") == []
    assert page.get_log("browser") == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_enough_contrast_in_each_scheme(page, scheme):
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    find(page, "a")[0].click()
    paper, lit = (
        find(page, name)[0].value_of_css_property("background-color") for name in ("body", "td.lit")
    )
    assert (luminance(paper) > 0.5) == (scheme == "light")
    for name, ground in (("td", paper), ("mark", paper), (".note", paper), ("td.lit", lit), ("a.lit", lit)):
        dark, light = sorted(map(luminance, (find(page, name)[0].value_of_css_property("color"), ground)))
        assert (light + 0.05) / (dark + 0.05) >= 4.5


def test_a_reports_plot_is_drawn_and_its_names_stay_text(browser, tmp_path):
    listing = Listing(
        title=MARKUP, header=[MARKUP, "chrF"], rows=[[ReportCell(MARKUP), ReportCell("0.3", MARKUP)]]
    )
    plot = correlation_plot(MARKUP, {MARKUP: [Point(MARKUP + "$x^$", 0.5)]}, MARKUP)
    (tmp_path / "report.html").write_text(render_page(SECTIONS[:1], [listing, plot]), "utf-8")
    browser.get((tmp_path / "report.html").as_uri())
    (image,) = find(browser, "img")
    assert image.get_property("naturalWidth") > 0 and browser.title == "Report"
    assert find(browser, ".listing tbody th")[0].text == MARKUP
    ActionChains(browser).move_to_element(find(browser, "a.supported")[0]).perform()
    assert lit_cells(browser) == ["41"]


@pytest.fixture
def checked(page, tmp_path):
    goats = Table(title="Goats", grid=(("", "Goats"), *((f"Farm {row}", 300 + row) for row in range(60))))
    text = (
        "Farm 50 has 350 goats.\n\nUrban Lumo has 57 wells. Urban Kito has 28 wells.\n\n"
        "The loan came from `<b>Aldar</b>`."
    )
    results = check_texts(text, [Example(id="goats", table=goats), Example(id="wells", table=WELLS)])
    (tmp_path / "checked.html").write_text(check_page(results), "utf-8")
    page.get((tmp_path / "checked.html").as_uri())
    return page


def test_each_verdict_has_its_own_sign_and_word(checked):
    sentences = find(checked, "article .sentence")
    signs = [
        checked.execute_script("return getComputedStyle(arguments[0], '::before').content", s)
        for s in sentences
    ]
    words = [one.get_property("textContent").partition(":")[0] for one in sentences]
    assert [sign[1] for sign in signs] == ["✓", "✗", "✓", "?"]
    assert words == ["Supported", "Contradicted", "Supported", "Unverified"]
    assert "<b>Aldar</b>" in sentences[-1].text and checked.get_log("browser") == []


@pytest.mark.parametrize("way", ["point", "tap", "tab"])
def test_a_false_claim_lights_the_right_cell_of_its_own_table_and_shows_its_value(checked, way):
    (claim,), (fact,) = find(checked, "a.wrong"), find(checked, "#fact")
    assert not fact.is_displayed()
    if way == "point":
        ActionChains(checked, duration=0).move_to_element(claim).perform()
    elif way == "tap":
        claim.click()
    else:
        ActionChains(checked).send_keys(Keys.TAB * (find(checked, "a").index(claim) + 2)).perform()
    assert lit_cells(checked) == ["41"] and "41 (B3 in wells)" in fact.text
    box, cell = find(checked, ".table")[0].rect, find(checked, "td.lit")[0].rect
    assert box["y"] <= cell["y"] <= box["y"] + box["height"]


def opened(browser, tmp_path, markup):
    (tmp_path / "chart.html").write_text(markup, "utf-8")
    browser.get((tmp_path / "chart.html").as_uri())
    return browser


@pytest.mark.parametrize("labels", [("Kito", "Lumo"), (2010, 2020)])
def test_a_number_lights_its_mark_in_a_chart_that_has_a_name_and_words(browser, tmp_path, labels):
    rows = [["", "Wells"], *zip(labels, (28, 57), strict=True)]
    page = opened(browser, tmp_path, stating(rows, [(1, 1), (2, 1)]))
    for link, figure in zip(find(page, "a"), ("28", "57"), strict=True):
        link.click()
        shapes = find(page, ".bar, .dot")
        (lit,) = (one for one in shapes if one.value_of_css_property("stroke-width") == "2.5px")
        assert lit.find_element("xpath", "../*[last()]").text == figure
    nodes = page.execute_cdp_cmd("Accessibility.getFullAXTree", {})["nodes"]
    (image,) = (node for node in nodes if node.get("role", {}).get("value") == "image")
    assert "Wells" in image["name"]["value"] and f"{labels[1]}: 57" in image["description"]["value"]
    assert page.get_log("browser") == []


@pytest.mark.parametrize("name", ["Kito", "WM" * 40, MARKUP, "الشمال", "المنطقة الشمالية الشرقية " * 4])
@pytest.mark.parametrize("has_lines", [False, True])
def test_a_charts_labels_stay_inside_it_and_apart(browser, tmp_path, name, has_lines):
    towns = [[f"{name} {name[0] * (at + 1)}", -1200.5 + at, 90 * at, 35000 + at] for at in range(4)]
    cells = [[(row, 1), (row, 3)] for row in range(1, 5)] if has_lines else [[(1, 1), (4, 1)]]
    page = opened(browser, tmp_path, stating([["Wells (%)"], ["", 2000, 2001, 2020], *towns], *cells))
    frame, *boxes = page.execute_script(
        "return [...document.querySelectorAll('svg, svg text')].map(one => one.getBoundingClientRect())"
    )
    assert len(boxes) >= 8 and len(find(page, "script")) == 1
    for at, one in enumerate(boxes):
        assert frame["left"] - 1 <= one["left"] and one["right"] <= frame["right"] + 1
        for other in boxes[:at]:
            across = min(one["right"], other["right"]) - max(one["left"], other["left"])
            # A text's box is taller than its letters.
            assert across <= 0 or abs(one["top"] + one["bottom"] - other["top"] - other["bottom"]) / 2 > 14


def test_the_bars_of_an_arabic_table_grow_leftwards_from_their_labels(browser, tmp_path):
    rows = [["", "الآبار"], ["الشمال", 28], ["الجنوب", 57]]
    page = opened(browser, tmp_path, stating(rows, [(1, 1)], language="ar"))
    name, bar, figure = (find(page, f".stated .{one}")[0].rect for one in ("name", "bar", "figure"))
    assert figure["x"] + figure["width"] <= bar["x"] < bar["x"] + bar["width"] <= name["x"]


def test_a_cell_of_a_wide_table_is_shown_with_its_rows_label(browser, tmp_path):
    rows = [["", *range(1960, 2020)], *([town, *range(100, 160)] for town in ("Kito", "Lumo"))]
    page = opened(browser, tmp_path, stating(rows, [(1, 55), (1, 5)]))
    for link in find(page, "a"):
        link.click()
        box, label, cell = (find(page, one)[0].rect for one in (".table", "tbody th", "td.lit"))
        assert (
            box["x"] <= label["x"] <= cell["x"] - label["width"] + 1 and cell["x"] < box["x"] + box["width"]
        )
