"""Numbered labels, missing units, rows with their own population and faulty titles. All model-written."""

import json
import re

import pytest

from tatagen.grammar.table import Choices, Describer, Relation, languages, load_wording
from tatagen.language.serials import counted_on
from tatagen.tables import Fit, Table, link_numbers, unsupported_numbers
from tatagen.workflows.describing import describe

UNTRAINED = Choices(weights={}, treebanks={})
SUPPLIES = "Soap|55 / Gloves|86 / Bins|70"


def table(lines, title="", unit=""):
    """Rows are parted by slashes with spaces, and cells by bars."""
    rows = (line.split("|") for line in lines.split(" / "))
    grid = [[json.loads(cell) if cell.replace(".", "").isdigit() else cell for cell in row] for row in rows]
    return Table(title=title, unit=unit, grid=grid)


def said(lines, *relations, language="en", is_opening=True, **captions):
    found = Describer(table(lines, **captions), load_wording(language), UNTRAINED)
    return [found.say(fact, is_opening=is_opening).text for fact in found.facts if fact.relation in relations]


DOSES = [
    "BCG|80 / DPT 1|87 / 2|74 / 3|59 / Polio 1|94 / 2|85 / 3|41",
    "BCG||80 / DPT 1||87 / |2|74 / |3|59 / Polio 1||94 / |2|85 / |3|41",
    "|BCG|DPT 1|2|3|Polio 1|2|3 / Cover|80|87|74|59|94|85|41",
    "Vaccine|BCG|DPT 1|2|3|Polio 1|2|3 / Cover|80|87|74|59|94|85|41",
    "Vaccine|Girls|Boys / DPT 1|87|50 / 2|74|51 / 3|59|52 / Polio 1|94|53 / 2|85|54 / 3|41|55",
]


@pytest.mark.parametrize("rows", DOSES)
def test_a_bare_number_counts_on_from_the_label_before(rows):
    (text,) = [text for text in said(rows, "range", unit="Percent") if "94" in text]
    assert "from 41% for Polio 3 to 94% for Polio 1" in text
    assert not any("–" in text for text in said(rows, *Relation, unit="Percent"))
    links = link_numbers(text, table(rows, unit="Percent"), "en")
    assert [(link.source, link.fit) for link in links] == [("value", Fit.RIGHT), ("header", None)] * 2


def test_a_counted_label_is_traced_to_its_own_cell():
    found = Describer(table(DOSES[0]), load_wording("en"), UNTRAINED)
    lowest = found.say(next(fact for fact in found.facts if fact.relation == "lowest"))
    assert [number.cells for number in lowest.numbers] == [((6, 0),), ((6, 1),)]


@pytest.mark.parametrize(
    "content",
    [
        "Vaccine,Percent\nDPT 1,87\n2,74\n3,59\nPolio 1,94\n2,85\n3,41\n",
        "Vaccine,Dose,Percent\nDPT 1,,87\n,2,74\n,3,59\nPolio 1,,94\n,2,85\n,3,41\n",
        ",DPT 1,2,3,Polio 1,2,3\nKito,87,74,59,94,85,41\n",
    ],
)
def test_numbers_count_on_in_a_file_too(tmp_path, content):
    (path := tmp_path / "doses.csv").write_text(content, encoding="utf-8")
    text = describe(path, label_columns=2 if "Dose" in content else None)[0].text
    assert re.search(r"Polio 2 \(85%?\)", text) and re.search(r"Polio 3 \(41%?\)", text), text


@pytest.mark.parametrize(
    "labels", ["0 to 4|5+", "Under 2|3", "Moins de 2|3", "15-19|20", "Wave 1|3", "Wave 1|Other|2", "1|2|3"]
)
def test_other_numbers_stand_for_themselves(labels):
    assert counted_on(labels.split("|")) == labels.split("|")


def test_the_same_dose_of_two_vaccines_is_named_in_full():
    texts = said("BCG||88 / DPT|1|87 / |2|74 / Polio|1|94 / |2|86", "comparison")
    assert "The value is higher for Polio 2 (86) than for DPT 2 (74)." in texts


def test_a_ranking_of_doses_says_whose_doses_they_are():
    rows = "BCG||20 / DPT|1|87 / |2|74 / |3|60 / Polio|1|94 / |2|86 / |3|41 / Hib|1|70 / |2|65 / |3|62"
    texts = said(rows, "range")
    assert "For Polio, the value ranges from 41 for Polio 3 to 94 for Polio 1." in texts
    assert all(text.startswith(("For DPT", "For Polio", "For Hib")) or "BCG" in text for text in texts)


@pytest.mark.parametrize(
    ("language", "title", "unit", "name"),
    [
        ("en", "Fever by age", "Percent of children under 5", "age 48-59 months (5%)"),
        ("en", "Fever by age", "Percent of children age 6-59 months", "age 48-59 months (5%)"),
        ("fr", "Fièvre selon l'âge", "Pourcentage d'enfants de moins de 5 ans", "48-59 mois"),
        ("en", "Fever by age", "Percent of people", "ages 48-59 (5%)"),
        ("en", "Fever by age", "Percent of parents with children", "ages 48-59 (5%)"),
        ("en", "Fever by age", "Percent of women age 6-59 ill in the last 12 months", "ages 48-59 (5%)"),
    ],
)
def test_ages_are_months_only_where_the_caption_shows_it(language, title, unit, name):
    (text,) = said("6-23|20 / 24-47|12 / 48-59|5", "lowest", language=language, title=title, unit=unit)
    assert name in text


def test_a_unit_that_is_a_caption_or_breaks_off_does_not_garble_the_subject():
    (text,) = said("1976|52 / 2014|69", "change", unit="Life expectancy at birth, Belmora 1976-2014")
    assert "1976-2014, the value rose" in text
    (text,) = said("Lies|17 / Steals|51", "comparison", unit="Percent who would punish a son if he")
    assert text.startswith("The percentage who would punish a son is higher")


def test_a_population_of_both_sexes_does_not_stand_beside_one_of_them():
    rows, unit = "|Women|Men / First job|17|16 / First home|25|28", "Among women and men age 25-49"
    texts = said(rows, "comparison", title="Milestones", unit=unit)
    (men,) = (text for text in texts if ", among men," in text)
    topic, _, claim = men.partition(", among men,")
    assert topic.casefold().endswith("on milestones among women and men age 25-49") and "women" not in claim
    assert "probably" not in men


def test_a_region_with_its_own_row_is_not_first_named_for_one_of_its_parts():
    found = table("North|9 / Urban|4 / Rural|10 / South|20 / Urban|11 / Rural|24 / Coast|16", unit="Percent")
    assert not Describer(found, load_wording("en"), Choices.load()).describe()[0].text.startswith("In ")


def test_an_empty_band_is_not_a_section_and_a_second_header_may_have_a_corner():
    rows = "|Percent| / Age|Women|Men / 15-19|| / 20-24|1.5|3.1 / 25-29|1.9|4.7 / 30-34|3.2|7.1"
    assert re.fullmatch(
        r"Among women, the share ranges from 1.5% for \D*20-24”? to 3.2% for \D*30-34”?\.",
        said(rows, "range")[0],
    )


@pytest.mark.parametrize(
    ("rows", "captions"),
    [
        ("Yes|0.62 / No|0.38", {}),
        ("Yes|0.62 / No|0.3 / Unsure|0.08", {"unit": "Women age 15-49"}),
        ("Yes|0.62 / No|0.3 / Unsure|0.08", {"unit": "(N=412)"}),
        ("Yes|0.62 / No|0.38 / Unsure|<1%", {}),
        ("|Count|Part / Yes|31|0.62 / No|15|0.3 / Unsure|4|0.08 / Total|50|1", {}),
        ("|Number|Part / Yes|31|0.62 / No|15|0.3 / Unsure|4|0.08", {"unit": "Percent"}),
        ("|Homes|Percent / Yes|31|0.62 / No|15|0.3 / Unsure|4|0.08", {}),
        ("Yes|31|0.62 / No|15|0.3 / Unsure|4|0.08", {}),
        ("|Yes|No|Asked / Kito|0.62|0.38|50 / Lumo|0.21|0.79|480", {}),
        ("|Kito|Lumo / Yes|0.62|0.21 / No|0.38|0.79 / Asked|50|480", {}),
        ("|Kito|Lumo|Sela / Yes|0.62|0.21|0.5 / No|0.38|0.79|0.4", {}),
        ("Yes|0.62 / No|0.38 / Piped|0.15 / Well|0.45 / River|0.4", {}),
        ("Girls|Yes|0.62 / |No|0.38 / Boys|Yes|0.45 / |No|0.55", {}),
    ],
)
def test_fractions_that_add_up_to_one_are_shares(rows, captions):
    text = " ".join(said(rows, "value", title="Answers", **captions))
    assert "62%" in text and "0.62" not in text
    assert not any(wrong in text for wrong in ("31%", "480%", "5,000%", "N="))


@pytest.mark.parametrize(
    ("rows", "captions", "remark"),
    [
        ("Kito|0.62 / Lumo|0.71", {}, "no unit given"),
        ("Kito|0.6 / Lumo|0.4", {"title": "Drift"}, "probably proportions"),
        ("Kito|0.62 / Lumo|0.71", {"title": "Net coverage"}, "probably proportions"),
        ("Kito|0.62 / Lumo|0.38", {"unit": "litres"}, "0.62 litres"),
    ],
)
def test_a_fraction_never_goes_without_a_word_of_what_it_is(rows, captions, remark):
    (text,) = said(rows, "comparison", **captions)
    assert remark in text and "%" not in text


@pytest.mark.parametrize(
    ("header", "remark"), [("Drift", "no unit given"), ("Coverage", "probably proportions")]
)
def test_fractions_beside_counts_get_their_remark_in_any_sentence(header, remark):
    counts, fractions = said(
        f"|Pupils|{header} / Kito|620|0.62 / Lumo|150|0.71", "comparison", is_opening=False
    )
    assert remark in fractions and remark not in counts


@pytest.mark.parametrize(
    "captions",
    [
        {"title": "Availability of supplies"},
        {"title": "Items for infection control"},
        {"title": "Supplies (N=1,188)"},
        {"title": "Supplies", "unit": "Among clinics that open daily (N=900)"},
        {"title": "Coverage among children age 12-23 months, by household size"},
        {"unit": "Net attendance ratio"},
    ],
)
def test_a_title_that_denotes_a_proportion_makes_percentages_probable_but_not_a_fact(captions):
    (text,) = said(SUPPLIES, "range", **captions)
    assert "(probably percentages)" in text and "from 55 for Soap to 86 for Gloves" in text
    assert "probably" not in said(SUPPLIES, "range", is_opening=False, **captions)[0]


@pytest.mark.parametrize(
    ("rows", "captions"),
    [
        (SUPPLIES, {"title": "Availability of beds", "unit": "beds"}),
        (SUPPLIES, {"title": "Number of beds available"}),
        (SUPPLIES, {"title": "Availability of beds per 10,000 people"}),
        (SUPPLIES, {"title": "Availability of water (litres)"}),
        (SUPPLIES, {"title": "Mortality among children with malaria"}),
        (SUPPLIES, {"title": "Items"}),
        ("Kito|55 / Lumo|186", {"title": "Availability of beds"}),
        ("|2010|2020 / Kito|55|60 / Lumo|86|130", {"title": "Availability of beds"}),
        ("|Number / Kito|55 / Lumo|86", {"title": "Availability of beds"}),
        ("Kito|25 / Lumo|36 / Total|61", {"title": "Availability of beds"}),
        ("Kito|25 / Lumo|36", {"title": "Availability of beds (N=61)"}),
        ("January|25 / February|36", {"title": "Use of services"}),
    ],
)
def test_signs_of_a_count_or_another_unit_outweigh_the_title(rows, captions):
    text = " ".join(said(rows, *Relation, **captions))
    assert text and "probably" not in text and "percent" not in text


@pytest.mark.parametrize("language", languages())
@pytest.mark.parametrize(
    ("rows", "kind"), [(SUPPLIES, "percentages"), ("A|0.55 / B|0.86 / C|0.7", "proportions")]
)
def test_every_language_words_its_guess_without_a_number(language, rows, kind):
    (text,) = said(rows, "range", language=language, title="Coverage")
    assert f"({load_wording(language).file.generic[kind]})" in text
    assert not unsupported_numbers(text, table(rows, "Coverage"), language)


@pytest.mark.parametrize(
    "own",
    [
        "Among those who fell ill, percent who saw a nurse|75",
        "Among those who fell ill: percent who saw a nurse|75",
        "Of those who fell ill, the percentage who saw a nurse|75",
        "Saw a nurse (among those who fell ill)|75",
        "Percent of those who fell ill who saw a nurse|75",
        "Among those who fell ill| / Saw a nurse|75",
    ],
)
@pytest.mark.parametrize("place", ["unit", "title"])
def test_a_row_with_its_own_population_is_neither_under_the_tables_nor_ranked(own, place):
    rows = f"Had flu|3 / Had fever|24 / Had a cough|9 / {own}"
    captions = {place: "Percent of pupils aged 12 in the first term of school"}
    for is_opening in (True, False):
        texts = said(rows, *Relation, is_opening=is_opening, **captions)
        (apart,) = [text for text in texts if "75%" in text]
        assert "who fell ill" in apart and "pupils" not in apart and apart.count("%") == 1
        assert all("pupils" in text for text in texts if text != apart)
    assert not said(rows, "highest", "range", **captions)


def test_a_population_is_read_in_other_languages():
    rows = "Grippe|3 / Fièvre|24 / Parmi les malades, pourcentage ayant consulté|75"
    assert said(rows, "value", language="fr", unit="Pourcentage des élèves")[-1] == (
        "Parmi les malades, le pourcentage ayant consulté est de 75\u00a0%."
    )


def test_rows_that_are_all_populations_are_compared():
    assert said("Among girls|30 / Among boys|20", "comparison", unit="Percent who smoke") == [
        "The percentage who smoke is higher among girls (30%) than among boys (20%)."
    ]


@pytest.mark.parametrize(
    "title",
    [
        "Treated nets for children by",
        "Treated nets for children and the",
        "Treated nets for children who sle...",
        "Treated n\ufffdts for children",
        "of nets for children at home",
        "Nets for children Nets for children Nets for children",
        "Nets hung and insect",
        "Use of nets by childrenwho",
        "Trends in",
        "Figure 3.2",
    ],
)
def test_a_broken_title_gives_way_to_a_unit_that_serves(title):
    unit = "Percent of children who slept under nets treated with insecticide"
    (text,) = said("Kito|17 / Lumo|51", "comparison", title=title, unit=unit)
    assert text.startswith("The percentage of children who slept")


@pytest.mark.parametrize(
    ("language", "title", "opening"),
    [
        ("en", "Smoking by", "In the data on smoking, the"),
        ("en", "Smoking, according to", "In the data on smoking, the"),
        ("en", "Smoking (adults", "In the data on smoking (adults), the"),
        ("en", "Jobs applied for", "In the data on jobs applied for, the"),
        ("fr", "Tabagisme en fonction de la", "Dans le tableau «\u00a0Tabagisme\u00a0»"),
        ("fr", "Vitamine A", "Dans le tableau «\u00a0Vitamine A\u00a0»"),
        ("sw", "Uvutaji kulingana na", "Katika jedwali “Uvutaji”"),
    ],
)
def test_a_title_that_is_needed_loses_only_its_loose_end(language, title, opening):
    assert said("Kito|17 / Lumo|51", "comparison", language=language, title=title, unit="%")[0].startswith(
        opening
    )


@pytest.mark.parametrize(
    ("title", "kept"),
    [
        ("Smoking, Belmora 1995-2008", "Smoking, Belmora"),
        ("Smoking between 2003 and 2008", "Smoking"),
        ("Smoking (2008-2020)", "Smoking"),
        ("Smoking, 1998 BDHS and 2003 BDHS", "Smoking"),
        ("Smoking, Belmora 2008", "Smoking, Belmora"),
        ("Smoking, Belmora 2003-2014", None),
        ("Smoking, Belmora 2003-2015", None),
        ("Smokers born 1970-1975", None),
        ("Smoking compared with 1990", None),
        ("Smoking at 1990 prices", None),
    ],
)
def test_a_period_that_the_labels_contradict_is_left_out(title, kept):
    (text,) = said("2003|17 / 2014-15|51", "change", title=title, unit="Percent")
    assert re.search(f" (on|of) {re.escape(kept or title)}(, the share)? rose from", text, re.IGNORECASE), (
        text
    )


def test_a_column_of_noes_is_not_one_of_serial_numbers():
    assert "The value for “No” is higher for Lumo (79) than for Kito (38)." in said(
        "|Yes|No / Kito|620|38 / Lumo|210|79", "comparison"
    )


def test_years_in_arabic_digits_are_times():
    (text,) = said("سنة ٢٠١٤|58 / سنة ١٩٩٥|82", "change")
    assert text.index("82") < text.index("58") and " fell " in text


def test_small_percentages_that_add_up_to_one_by_chance_stay_small():
    assert "0.62%" in " ".join(said("|Homes|Percent lost / A|40|0.62 / B|90|0.3 / C|70|0.08", "value"))


def test_a_difference_is_not_compared_with_what_it_comes_from():
    found = table("|Wanted|Difference / Kito|1.6|0.6 / Lumo|2.5|0.4", unit="Number of children")
    texts = [one.text for one in Describer(found, load_wording("en"), Choices.load()).describe()]
    assert texts and not any("Wanted" in text and "Difference" in text for text in texts)
