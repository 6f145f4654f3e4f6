"""Layouts that mislead, and sentences that are hard to follow without the table. All are model-written."""

import json
import random
from pathlib import Path

import pytest

from tatagen.grammar.table import Choices, Describer, Relation, languages, load_wording
from tatagen.tables import Table

UNTRAINED = Choices(weights={}, treebanks={})
RANKINGS = ("highest", "lowest", "extremes", "range")


def table(lines, title="", unit=""):
    """Rows are parted by slashes with spaces, and cells by bars."""
    rows = (line.split("|") for line in lines.split(" / "))
    grid = [[json.loads(cell) if cell.replace(".", "").isdigit() else cell for cell in row] for row in rows]
    return Table(title=title, unit=unit, grid=grid)


def said(lines, *relations, language="en", **captions):
    found = Describer(table(lines, **captions), load_wording(language), UNTRAINED)
    return [found.say(fact).text for fact in found.facts if fact.relation in relations]


def described(lines, count=None, language="en", **captions):
    found = Describer(table(lines, **captions), load_wording(language), Choices.load())
    return [sentence.text for sentence in found.describe(count)]


@pytest.mark.parametrize(
    "section",
    [
        "Age| / 15-24|30 / 25-34|40 / 35-44|35",
        "Education| / No education|30 / Primary|40 / Secondary|35",
        "Sex| / Men|35 / Women|40",
    ],
)
@pytest.mark.parametrize("strays", ["Kito|90 / Lumo|5", "Urban|90 / Rural|5"])
def test_rows_whose_heading_is_missing_are_not_part_of_the_section_above(section, strays):
    texts = said(f"{section} / {strays}", *Relation, unit="Percent")
    assert any("40%" in text and "35%" in text for text in texts)
    assert any("90%" in text for text in texts)
    assert not any(text.startswith("By ") or "40%" in text for text in texts if "90%" in text)


@pytest.mark.parametrize(
    "rows",
    [
        "Age| / 15-24|5 / 25-34|40 / Don't know|90 / Missing|7",
        "Region| / Kito|5 / Lumo|40 / 1st District|90 / 2nd District|7 / Sela|9",
        "Residence| / Urban|5 / Rural|40 / Camps|90",
    ],
)
def test_a_section_keeps_its_own_odd_rows(rows):
    (text,) = said(rows, "range", unit="Percent")
    assert "from 5%" in text and "to 90%" in text
    # With a section after it, its rows are still one series, and not each a part of the whole table's.
    texts = said(f"{rows} / Sex| / Men|2 / Women|95", "range", unit="Percent")
    assert any("from 5%" in one and "to 90%" in one for one in texts)


def test_a_row_beyond_the_pattern_of_the_sections_is_not_in_the_last():
    rows = "North| / Urban|8 / Rural|6 / South| / Urban|7 / Rural|5 / Islands|9"
    assert "The value is 9 for Islands." in said(rows, "value")
    assert "For South, the value is higher in urban areas (7) than in rural areas (5)." in said(
        rows, "comparison"
    )


def test_a_name_that_is_new_in_the_last_section_stays_in_it():
    rows = "Shops| / Kito|8 / Lumo|6 / Stalls| / Kito|7 / Lumo|5 / Sela|19"
    assert "For Stalls, the value is highest for Sela (19)." in said(rows, "highest")


def test_labels_that_recur_belong_to_the_row_before_them():
    rows = "North|12 / Urban|7 / Rural|14 / South|11 / Urban|5 / Rural|14"
    assert said(rows, "highest")[0] == "The value is highest for North – Rural and for South – Rural (14)."


def test_a_heading_over_the_values_starts_a_section_and_is_traced():
    rows = (
        "|Percent of pupils aged 12 who fell ill / Flu|3 / Fever|24 / "
        "|Among those who fell ill, percent who saw a nurse / Flu|75 / Fever|73"
    )
    assert said(rows, "comparison", *RANKINGS) == [
        "The percentage of pupils aged 12 who fell ill is higher for Fever (24%) than for Flu (3%).",
        "Among those who fell ill, the percentage who saw a nurse is higher for Flu (75%) "
        "than for Fever (73%).",
    ]
    found = Describer(table(rows), load_wording("en"), UNTRAINED)
    assert found.say(found.facts[0]).numbers[0].cells == ((0, 1),)


def test_the_ends_of_a_scale_of_quintiles_do_not_head_its_rows():
    rows = "Poorest|Lowest|18 / |Second|19 / |Middle|20 / |Fourth|21 / Richest|Highest|23"
    assert said(rows, "range", title="Median age by wealth") == [
        "The median age ranges from 18 in the lowest quintile to 23 in the highest quintile."
    ]
    assert "quintile" not in said(rows, "range", title="Median age by floor")[0]


@pytest.mark.parametrize(
    "rows",
    [
        "Apples|30 / Pears|20 / Fruit|50 / Leeks|15 / Beans|25 / Greens|40 / Total|90",
        "Fruit|50 / Apples|30 / Pears|20 / Greens|40 / Leeks|15 / Beans|25",
    ],
)
def test_subtotals_with_ordinary_names_are_not_ranked_with_their_parts(rows):
    assert said(f"|Sales / {rows}", "range") == ["Sales range from 15 for Leeks to 30 for Apples."]
    assert "Sales are higher for Fruit (50) than for Greens (40)." in said(f"|Sales / {rows}", "comparison")


def test_one_subtotal_is_believed_in_several_columns_and_only_suspected_in_one():
    rows = "|2020|2021 / Apples|312|340 / Pears|205|211 / Fruit|517|551 / Bread|150|163 / Milk|260|270"
    assert "In 2021, the value was highest for Apples (340)." in said(rows, "highest")
    assert said("Apples|312 / Pears|205 / Fruit|517 / Bread|150 / Milk|260", *RANKINGS) == []


def test_sums_by_chance_seldom_cost_a_ranking_and_never_falsify_one():
    rng, ranked = random.Random(0), 0
    for _ in range(150):
        counts = [rng.randint(1, rng.choice([9, 90, 900])) for _ in range(rng.randint(5, 8))]
        rows = " / ".join(f"{name}|{count}" for name, count in zip("ABCDEFGH", counts, strict=False))
        facts = Describer(table(rows), load_wording("en"), UNTRAINED).facts
        tops = [fact.first[0].amount for fact in facts if fact.relation == "highest"]
        assert tops in ([], [max(counts)])
        ranked += len(tops)
    assert ranked >= 140


def test_a_national_average_is_not_ranked_even_with_words_in_its_cell():
    rows = "Kito|19 / Lumo|32 / Sela|10 / National average:|20 per 1,000"
    assert said(rows, "range") == ["The value ranges from 10 for Sela to 32 for Lumo."]


@pytest.mark.parametrize(
    "pattern", ["From {} to {}", "Between {} and {}", "{} to {}", "De {} à {}", "Kutoka {} hadi {}"]
)
def test_periods_in_words_are_times(pattern):
    rows = " / ".join(
        f"{pattern.format(year, year + 3)}|{n}" for year, n in ((1990, 54), (1975, 81), (1984, 67))
    )
    assert said(rows, "change", "range")[0] == "The value fell from 81 in 1975-1978 to 54 in 1990-1993."


def test_dated_labels_that_cannot_be_ordered_never_give_a_range():
    rows = "Before 1975|81 / Around 1984|67 / 1990 or later|54"
    assert said(rows, "range", "change") == [] and said(rows, "extremes")


@pytest.mark.parametrize(
    ("language", "title", "opening"),
    [
        ("en", "Does measles vary significantly across towns?", "The table shows measles across towns."),
        ("en", "Where is measles worst?", "On the question “Where is measles worst?”, the"),
        ("en", "Measles: boys", "The table is about “Measles: boys”."),
        (
            "fr",
            "La rougeole varie-t-elle entre les villes ?",
            "Le tableau porte sur «\u00a0rougeole selon les villes",
        ),
        ("sw", "Je, surua hutofautiana katika miji?", "Jedwali linaonyesha “surua katika miji”."),
    ],
)
def test_a_title_that_alone_names_the_subject_is_kept(language, title, opening):
    word = {"en": "Percent of", "fr": "Pourcentage de", "sw": "Asilimia ya"}[language]
    unit = f"{word} pupils aged 6 to 9 whose test was positive"
    assert described("Kito|17 / Lumo|51", language=language, title=title, unit=unit)[0].startswith(opening)


def test_a_title_is_kept_though_the_first_label_repeats_it():
    rows = "|2010|2020 / Any anaemia|34|32 / Mild|21|20"
    assert (
        said(rows, "change", title="Anaemia", unit="Percent of pupils")[0]
        .casefold()
        .startswith("in the data on anaemia, ")
    )


def test_a_title_gives_way_to_a_unit_that_contradicts_it():
    (text,) = said("2010|5.1 / 2020|4.2", "change", title="Percentage of fertility", unit="Births per woman")
    assert text == "Fertility fell from 5.1 births per woman in 2010 to 4.2 in 2020."


@pytest.mark.parametrize(
    ("title", "unit", "expected"),
    [
        ("Infant Mortality by Birth Interval", "", "Infant mortality is higher"),
        ("Sales by region", "", "Sales are higher"),
        ("Net use by children", "Percent", "Net use by children is higher"),
        ("Mean height, with 95% confidence intervals", "", "The mean height is higher"),
        (
            "",
            "Among mothers who paid, the percentage who waited",
            "Among mothers who paid, the percentage who w",
        ),
        ("Percent who waited", "Among mothers", "Among mothers, the percentage who waited is higher"),
        ("", "Percent distribution of homes, by roof", "The percentage of homes is higher"),
        ("", "Percent of mothers who think", "The percentage of mothers is higher"),
        ("", "Pecent of mothers", "The percentage of mothers is higher"),
        (
            "",
            "Percent of men and percent of boys",
            "In the data on the percentage of men and percent of boys, the share is",
        ),
        ("Percentage distribution of homes", "", "The share of homes is higher"),
    ],
)
def test_the_subject_is_what_is_measured_and_no_more(title, unit, expected):
    assert said("Kito|17 / Lumo|51", "comparison", title=title, unit=unit)[0].startswith(expected)


@pytest.mark.parametrize(
    ("language", "header", "expected"),
    [
        ("en", "Widgets", "The number of widgets is higher"),
        ("en", "Maize", "The value for Maize is higher"),
        ("en", "Smokers (%)", "The share of smokers is higher"),
        ("en", "Boreholes", "The number of boreholes is higher"),
        ("en", "Tickets opened", "The number of tickets opened is higher"),
        ("en", "units_sold", "Units sold are higher"),
        ("en", "Conversion rate", "The conversion rate is higher"),
        ("fr", "Écoles", "Le nombre d'écoles est plus élevé"),
        ("fr", "Âge moyen", "L'âge moyen est plus élevé"),
        ("sw", "Visima", "Idadi ya visima iko juu"),
        ("sw", "Mahindi", "Kiwango cha Mahindi kiko juu"),
    ],
)
def test_a_header_says_what_is_measured(language, header, expected):
    assert said(f"|{header} / Kito|17 / Lumo|51", "comparison", language=language)[0].startswith(expected)


def test_labels_that_are_numbers_keep_the_division_that_explains_them():
    (text,) = said("<2 years|90 / 2-3 years|51", "comparison", title="Infant Mortality by Birth Interval")
    assert text.startswith("By birth interval, infant mortality is higher")


def test_a_header_is_not_called_a_count_under_a_title_or_unit():
    for captions in ({"title": "Spending"}, {"unit": "$"}):
        assert "number" not in said("|Schools / Kito|17 / Lumo|51", "comparison", **captions)[0]


def test_rows_that_are_percentages_of_different_things_are_not_compared():
    rows = "Percent of homes with a net|90 / Percent of people who use one|62"
    assert described(rows) == [
        "The percentage of homes with a net is 90%.",
        "The percentage of people who use one is 62%.",
    ]


@pytest.mark.parametrize(
    ("rows", "title", "expected"),
    [
        ("|Young|Old|Other / 2010|45.8|51.5|2.7 / 2020|35.7|59.9|4.4", "People", "45.8%"),
        ("|People|Town|Country / 2010|5800|42.6|57.4 / 2015|5900|43.1|56.9 / 2020|6000|44|56", "", "42.6%"),
        ("Thin|0.04 / Normal|0.49 / Heavy|0.27 / Obese|0.2", "Build", "49%"),
        ("Agree|52 / Neutral|28 / Disagree|20", "Distribution of answers", "52%"),
        ("Agree|52 / Neutral|28 / Disagree|20", "Answers", None),
        ("Kito|0.6 / Lumo|0.4", "Drift", None),
        ("|Rainfall / Kito|10.5 / Lumo|39.5 / Sela|20.2 / Ondo|29.8", "Weather", None),
        ("2010|10.5 / 2011|39.5 / 2012|20.2 / 2013|29.8", "Drift", None),
        ("|A|B|C / Kito|45|52|3 / Lumo|35|59|26", "People", None),
    ],
)
def test_numbers_with_no_unit_are_percentages_only_if_they_make_wholes(rows, title, expected):
    text = " ".join(said(rows, "value", title=title))
    assert expected in text if expected else "%" not in text


@pytest.mark.parametrize("language", languages())
def test_the_first_sentence_with_a_value_says_when_a_table_gives_no_unit(language):
    remark = load_wording(language).file.generic["unitless"]
    texts = described("Soap|55 / Gloves|86 / Bins|70 / Masks|61", 3, language, title="Supplies")
    first, *later = (text for text in texts if any(map(str.isdecimal, text)))
    assert f"({remark})" in first and later and remark not in " ".join(later)


@pytest.mark.parametrize(
    ("rows", "captions"),
    [
        ("Soap|55 / Gloves|86", {"title": "Supplies", "unit": "boxes"}),
        ("Soap|55 / Gloves|86", {"title": "Supplies per clinic"}),
        ("Soap|55 / Gloves|86", {"title": "Supplies (kg)"}),
        ("|Number / Soap|55 / Gloves|86", {"title": "Supplies"}),
        ("Soap|550 / Gloves|86", {"title": "Supplies"}),
    ],
)
def test_a_table_that_gives_a_unit_or_plainly_counts_gets_no_such_remark(rows, captions):
    assert "no unit" not in described(rows, **captions)[0]


@pytest.mark.parametrize("mark", ["*", "†", "¹", " [2]", " (n=5,115)", ":"])
def test_footnote_marks_are_left_out(mark):
    rows = f"|Sales{mark} / Kito{mark}|17 / Lumo|51 / Sela|20 / Total{mark}|70"
    assert said(rows, "range") == ["Sales range from 17 for Kito to 51 for Lumo."]


def test_a_mark_stays_where_it_means_something():
    assert said("A*|17 / A|51", "comparison") == ["The value is higher for A (51) than for A* (17)."]
    assert "“Plot m²”" in said("Plot m²|17 / Other|51", "comparison")[0]


@pytest.mark.parametrize(
    "label",
    [
        "Pri. comp./Sec",
        "Wells and",
        "Lumo (north",
        "S\ufffdla",
        "Unnamed: 3",
        "Had a net at home Had a net at home",
    ],
)
def test_a_damaged_label_is_avoided_unless_everything_is_asked_for(label):
    rows = f"Kito|17 / {label}|2 / Ondo|51 / Bako|30"
    assert label not in " ".join(described(rows))
    assert label in " ".join(described(rows, 9))


def test_repeated_and_vague_labels_are_avoided():
    assert "Kito" not in " ".join(described("Kito|17 / Kito|2 / Ondo|51 / Bako|30"))
    assert not described("|Women|Men / Other|2|90 / Radio|25|35", 1)[0].startswith("For “Other”")


def test_bands_of_nothing_stated_are_avoided():
    rows = "People| / <5|10 / <15|32 / >65|6 / Literacy| / Men|91 / Women|86"
    assert "“<" not in " ".join(described(rows, unit="Percent"))


def test_a_distribution_is_followed_across_its_quintiles():
    rows = "|Lowest|Second|Middle|Fourth|Highest / Urban|4|8|19|31|38 / Rural|32|29|21|12|6"
    (text,) = described(rows, 1, title="Wealth", unit="Percent distribution of people")
    assert "in the highest quintile (38%), followed by the fourth quintile (31%)" in text


def test_a_rate_per_thousand_follows_its_number():
    rows = "|Death rate|Birth rate / 2000|6.3|27.4 / 2010|6|31"
    assert said(rows, "change", title="Birth and death rates", unit="Per thousand people")[0].endswith(
        "the death rate fell from 6.3 per thousand people in 2000 to 6 in 2010."
    )


def test_a_middling_value_or_a_band_again_does_not_make_up_the_number():
    assert described("|Sales / Kito|17 / Lumo|51 / Sela|29 / Ondo|43 / Bako|23 / Tavi|19") == [
        "Sales are highest for Lumo (51), followed by Ondo (43) and Sela (29).",
        "They are lowest for Kito (17).",
    ]
    texts = described("Kito|5% - 19% / Lumo|5% - 19% / Sela|20% - 33%", title="Cover")
    assert [town for town in ("Kito", "Lumo", "Sela") if town in " ".join(texts)] == ["Kito", "Sela"]


def test_labels_are_written_so_as_to_be_understood():
    assert "for ages 15-19 (51)" in said("0-14|17 / 15-19|51", "comparison", title="Smokers by age")[0]
    assert (
        "for Upper Kito (51) than for Lower Kito"
        in said("Upper Kito|51 / Lower Kito|17 / Sela|3 / Ondo|4", "comparison")[0]
    )
    assert "for ages 0-14" in said("0-14|17 / 15-19|51", "comparison", title="Population pyramid")[0]
    rows = "RESIDENCE| / Urban|3 / Rural|10 / SOIL TYPE| / Clay|27 / Sand|8"
    assert said(rows, "comparison")[1].startswith("By soil type, the value")


def test_a_french_country_has_its_own_preposition_even_among_towns():
    assert "en Inde (51) que pour Paris" in said("Inde|51 / Paris|17", "comparison", language="fr")[0]


def test_a_long_export_with_three_columns_of_labels_is_followed_over_time():
    rows = (
        "||value / Kito - 2010|Population|609 / Kito - 2020|Population|627 / "
        "Kito - 2010|Revenue|94 / Kito - 2020|Revenue|36"
    )
    assert said(rows, *set(Relation) - {Relation.VALUE}) == [
        "For Kito, the population rose from 609 in 2010 to 627 in 2020.",
        "For Kito, the population rose from 609 in 2010 to 627 in 2020, a rise of 3%.",
        "For Kito, revenue fell from 94 in 2010 to 36 in 2020.",
        "For Kito, revenue fell from 94 in 2010 to 36 in 2020, a fall of 62%.",
    ]


def test_wordings_that_have_no_place_for_a_measure_still_name_it(tmp_path):
    stored = json.loads(Path(load_wording("en").file.source).read_text(encoding="utf-8"))
    stored["rules"]["theme"] = ["<subject>"]
    (path := tmp_path / "own.json").write_text(json.dumps(stored), encoding="utf-8")
    assert said("|Maize / Kito|17 / Lumo|51", "comparison", language=path)[0].startswith("For Maize, the")
