"""A rater's page in Chromium, opened from a local file."""

import pytest
from rating.rating_support import by_truth, write_pages
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tatagen import workflows


@pytest.fixture
def open_page(browser, tmp_path):
    def opened(**options):
        write_pages(tmp_path, raters=["ana"], **{"tables": 2, **options})
        where = {"behavior": "allow", "downloadPath": str(tmp_path / "out" / "returned")}
        browser.execute_cdp_cmd("Browser.setDownloadBehavior", where)
        browser.get((tmp_path / "out" / "pages" / "ana.html").as_uri())
        return browser

    yield opened
    browser.execute_script("localStorage.clear()")


def press(page, *keys):
    ActionChains(page).send_keys(*keys).perform()


def shown(page, selector):
    script = "return [...document.querySelectorAll(arguments[0])].filter((one) => one.checkVisibility())"
    return page.execute_script(script, selector)


def place(page):
    return page.find_element("id", "place").text


def saved(page, tmp_path):
    WebDriverWait(page, 10, 0.05).until(lambda _: (tmp_path / "out" / "returned" / "ana.csv").exists())
    return workflows.score_ratings(tmp_path / "out")


def test_the_keyboard_alone_rates_everything_over_a_reload_and_saves_it(open_page, tmp_path):
    page = open_page(ask=["interpretable", "attributable", "preference"])
    for number in range(1, 13):
        if number == 4:
            page.refresh()
        assert place(page) == f"Item {number} of 12. {number - 1} answered."
        texts = [one.text for one in shown(page, ".rated")]
        (table,) = shown(page, "table")
        wells = table.find_element("css selector", "tbody td").text
        assert all(wells in text for text in texts)
        press(page, *map(str, by_truth("ana", texts).values()), Keys.ENTER)
    assert "All are answered" in place(page)
    press(page, Keys.ENTER)
    scores = saved(page, tmp_path)
    assert [one.mean for one in scores.overall["attributable"].values()] == [0, 1, 0]
    assert [one.wins for one in scores.differences["preference"]] == [(0, 0, 2), (0, 2, 0), (2, 0, 0)]
    assert not [one for one in page.get_log("browser") if "ana.html" in one["message"]]


def test_an_answer_can_be_corrected_and_an_open_question_is_not_passed(open_page, tmp_path):
    page = open_page(tables=1, texts={"a": "One.", "b": "Two."})
    press(page, "1", Keys.ENTER)
    assert place(page).startswith("Item 1 of 2. 0")
    press(page, "7", "1", Keys.ENTER, Keys.BACKSPACE)
    assert [one.get_attribute("value") for one in shown(page, ":checked")] == ["1", "1"]
    press(page, "0")
    assert [one.get_attribute("value") for one in shown(page, ":checked")] == ["0"]
    page.find_element("id", "note").send_keys('=1, "so"')
    page.find_element("id", "save").click()
    assert [one.mean for one in saved(page, tmp_path).overall["attributable"].values()] == [0]
    assert '''"'=1, ""so"""''' in (tmp_path / "out" / "ratings.csv").read_text()


def test_arabic_runs_from_the_right_and_markup_stays_text(open_page):
    text = "في كيتو {} بئرًا </script><img src=x>"
    page = open_page(language="ar", texts={"a": text}, ask=["fluency=هل النص سلس؟"])
    (rated,), (table,), (question,) = (shown(page, name) for name in (".rated", "table", "fieldset"))
    assert {one.value_of_css_property("direction") for one in (rated, table, question)} == {"rtl"}
    assert table.rect["x"] > rated.rect["x"] and rated.text.endswith("</script><img src=x>")
    event = "new KeyboardEvent('keydown', {key: '٤', code: 'Digit4', bubbles: true})"
    page.execute_script(f"document.activeElement.dispatchEvent({event})")
    assert [one.get_attribute("value") for one in shown(page, ":checked")] == ["4"]
