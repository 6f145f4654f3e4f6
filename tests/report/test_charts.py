"""What the page of a description draws. How it looks is in test_browser.py."""

import re

import pytest
from page_support import parsed, stating, words

from tatagen.workflows import describe, descriptions_page

WELLS = [["Wells (%)"], ["Town", 2010, 2020], ["Kito", 28, 41], ["Lumo", 35, 52], ["Pana", 44, 31]]


def marks(page, style):
    return [one for one in parsed(page).iter("g") if style in one.get("class").split()]


def figures(page):
    return [one.findall("text")[-1].text for one in marks(page, "stated")]


def corners(path):
    return [(float(x), float(y)) for x, y in re.findall(r"[ML](\S+) ([\d.-]+)", path.get("d"))]


def bars(page):
    """Where each bar starts and ends, by its label."""
    own = ((one.find("text"), one.find("path[@class='bar']")) for one in parsed(page).iter("g"))
    return {label.text: [x for x, _ in corners(bar)[:2]] for label, bar in own if bar is not None}


def test_bars_start_at_one_zero_and_are_as_long_as_their_values():
    page = stating(
        [["Town", "Balance"], ["Orla", "-$1200"], ["Benu", "$400"], ["Tessa", "$0"]], [(1, 1), (2, 1)]
    )
    (zero, owed), (same, held), (_, nothing) = bars(page).values()
    assert (
        zero == same == nothing and zero - owed == pytest.approx(3 * (held - zero), abs=0.5) and owed < zero
    )
    assert figures(page) == ["-$1,200", "$400"]


def test_a_long_series_keeps_the_stated_and_the_highest_and_counts_the_rest():
    towns = [f"Town {chr(65 + at)}x" for at in range(25)]
    page = stating([["Town", "Wells"], *([town, 100 + 7 * at] for at, town in enumerate(towns))], [(2, 1)])
    assert list(bars(page)) == [*towns[:-8:-1], towns[1]]
    assert "17 of the 25 values are left out" in page


def test_a_total_is_drawn_only_if_it_is_stated():
    rows = [["Town", "Wells"], ["Kito", 12], ["Lumo", 30], ["Total", 42]]
    assert ["Total" in bars(stating(rows, cells)) for cells in ([(1, 1)], [(1, 1), (3, 1)])] == [False, True]


@pytest.mark.parametrize(
    "times",
    [
        (2000, 2005, 2020),
        ("2020-12-30", "2021-01-01", "2021-01-07"),
        ("Nov 2020", "Jan 2021", "Jul 2021"),
        ("Q4 2020", "Q1 2021", "Q4 2021"),
        ("Week 1", "Week 2", "Week 5"),
    ],
)
def test_times_are_spaced_by_their_distance_whichever_comes_first_in_the_file(times):
    page = stating([["Time", "Wells"], *zip(times[::-1], (30, 12, 17), strict=True)], [(1, 1), (3, 1)])
    first, second, third = (x for x, _ in corners(parsed(page).find(".//path[@class='stroke']")))
    assert (second - first) / (third - first) == pytest.approx(1 / 4, abs=0.01)


def test_months_without_a_year_run_on_past_december():
    page = stating([["Month", "Wells"], ["November", 3], ["December", 9], ["January", 4]], [(1, 1), (3, 1)])
    places = [x for x, _ in corners(parsed(page).find(".//path[@class='stroke']"))]
    assert len(places) == 3 and places == sorted(set(places))


def test_a_comparison_is_bars_and_a_change_is_a_line_that_other_stated_values_join():
    assert list(bars(stating(WELLS, [(2, 2), (3, 2)]))) == ["Kito", "Lumo", "Pana"]
    page = stating(WELLS, [(1, 1), (1, 2)], [(2, 2), (3, 2)])
    assert not bars(page) and figures(page) == ["28%", "41%", "52%", "31%"]
    assert words(parsed(page).find(".//desc")).startswith("Line chart. Kito, 2010: 28%; 2020: 41%. Lumo,")


def test_cells_that_a_number_is_derived_from_are_drawn():
    assert figures(stating(WELLS, [(1, 1), (1, 2)], source="derived")) == ["28%", "41%"]


def test_different_measures_never_share_an_axis():
    rows = [["Year", "Population", "Area"], [2010, 5000, 12], [2020, 7000, 14]]
    page = stating(rows, [(1, 1), (2, 1)], [(1, 2), (2, 2)])
    assert [words(one) for one in parsed(page).iter("figcaption")] == ["Population", "Area"]
    assert "<svg" not in stating([["Town", "Population", "Area"], ["Kito", 5000, 12]], [(1, 1), (1, 2)])


def test_there_is_no_chart_of_a_text_that_states_nothing():
    assert "<svg" not in stating(WELLS, []) + stating(WELLS)


def test_only_the_steps_to_projected_values_are_dashed():
    rows = [["Year", "Age"], ["2005", 24], ["2020", 28], ["2035*", 33], ["2050*", 38], ["* Projection"]]
    main = parsed(stating(rows, [(1, 1), (4, 1)]))
    solid, dashed = (corners(main.find(f".//path[@class='{one}']")) for one in ("stroke", "stroke dashed"))
    assert (len(solid), len(dashed), solid[-1]) == (2, 3, dashed[0])
    assert "2050: 38 (projected)" in words(main.find(".//desc"))


def test_an_interval_is_drawn_to_the_scale_of_its_bar():
    page = stating([["Town", "Rate"], ["Kito", "20 [10-40]"], ["Lumo", "9 [7-12]"]], [(1, 1)])
    zero, end = bars(page)["Kito"]
    reach = [
        (x - zero) / (end - zero) for x, _ in corners(parsed(page).find(".//path[@class='whisker']"))[:2]
    ]
    assert reach == pytest.approx([0.5, 2], abs=0.01)


def test_a_line_of_thousands_of_values_stays_small_and_keeps_its_spike():
    rows = [["Step", "Wells"], *([f"Day {at}", 900 if at == 1234 else at % 7] for at in range(1, 3000))]
    heights = [y for _, y in corners(parsed(stating(rows, [(1, 1)])).find(".//path[@class='stroke']"))]
    assert len(heights) < 720 and max(heights) - min(heights) > 100


@pytest.mark.parametrize("amounts", [(0, 0), (5, 5), (-5, -5), (-9, -2), (1e300, -1e300), (1e-300, 2e-300)])
@pytest.mark.parametrize("labels", [("Kito", "Lumo"), (2010, 2020)])
def test_any_amounts_are_drawn_inside_the_chart(labels, amounts):
    svg = parsed(stating([["", "Wells"], *zip(labels, amounts, strict=True)], [(1, 1), (2, 1)])).find(
        ".//svg"
    )
    _, _, width, height = map(float, svg.get("viewBox").split())
    assert all(0 <= x <= width and 0 <= y <= height for path in svg.iter("path") for x, y in corners(path))


def test_lines_with_long_names_are_lettered_and_named_in_full():
    names = [f"The <b>north-eastern</b> district of {town}" for town in ("Kito", "Lumo")]
    page = stating([*WELLS[:2], [names[0], 1, 2], [names[1], 3, 4]], [(1, 1), (1, 2)], [(2, 1), (2, 2)])
    assert [words(one) for one in parsed(page).iterfind(".//figure/p")] == [f"A {names[0]}", f"B {names[1]}"]


def test_the_grammars_sentences_are_one_paragraph_whose_numbers_keep_their_marks():
    (description,) = describe(WELLS, sentences=3)
    main = parsed(descriptions_page([description]))
    assert [words(one) for one in main.iterfind(".//p[@class='text']")] == [description.text]
    numbers = [one.text[at.start : at.end] for one in description.sentences for at in one.numbers]
    assert [link.text for link in main.iter("a")] == numbers
    assert main.find(".//svg[@role='img']/g[@data-cell]") is not None


def test_each_of_a_models_texts_stands_apart_with_its_caution():
    page = stating(WELLS, [(1, 1)], [(1, 2)], generator="model", model_was_asked=True)
    assert page.count("Written by a model") == 2 and figures(page) == ["28%", "41%"]
