"""What the table grammar says, and does not say, about ordinary tables."""

import json
from pathlib import Path

import pytest
from story_support import SHOWING, grid_of

from tatagen.errors import InputError
from tatagen.facts.kinds import PLAIN_RELATIONS
from tatagen.grammar import count_realisations
from tatagen.grammar.table import Choices, Describer, Relation, languages, load_wording
from tatagen.tables import Table

# With no counts, each language's first rule is taken, so these tests do not depend on training.
UNTRAINED = Choices(weights={}, treebanks={})


def describer(rows, title="", unit="", language="en"):
    table = Table(title=title, unit=unit, grid=tuple(map(tuple, rows)))
    return Describer(table, load_wording(language), UNTRAINED)


def said(rows, *relations, **options):
    found = describer(rows, **options)
    return [found.say(fact).text for fact in found.facts if not relations or fact.relation in relations]


def column(header, **values):
    return [["", header], *([label.replace("_", " "), value] for label, value in values.items())]


def test_ties_are_all_named_and_the_total_is_not_ranked():
    rows = column("Orders", North=120, South=80, East=120, West=30, Total=350)
    assert said(rows, "extremes", "share") == [
        "Orders are highest for North and for East (120) and lowest for West (30).",
        "Orders are 120 for North, or 34% of the total (350).",
    ]


def test_a_total_that_the_parts_do_not_add_up_to_gives_no_share():
    assert said(column("Price", North=12, South=8, East=9, Total=10), "share") == []


@pytest.mark.parametrize("label", ["Kenya", "World", "Subtotal"])
def test_a_sum_is_a_total_whatever_its_name(label):
    rows = [*column("Population", Coast=4100, Nyanza=6200, Western=5000), [label, 15300]]
    assert said(rows, "highest") == ["The population is highest for Nyanza (6,200)."]


def test_nothing_is_ranked_beside_a_row_that_may_or_may_not_be_a_total():
    rows = column("", Any_method=59, Pill=16, Implant=9, Coil=30, Any_folk_method=2)[1:]
    assert said(rows, *set(Relation) - {Relation.VALUE}, unit="Percent") == [
        "The share is higher for Coil (30%) than for Pill (16%).",
        "The share is higher for Coil (30%) than for Pill (16%), a difference of 14 percentage points.",
    ]


def test_a_percentage_within_a_label_is_not_its_unit():
    rows = column("Orders", **{"Bleach 4 %": 12, "Top 10%": 28})
    assert said(rows, "comparison") == ["Orders are higher for Top 10% (28) than for Bleach 4 % (12)."]


def test_columns_in_different_units_are_never_compared():
    rows = [
        ["", "Population", "Area (km²)", "Growth (%)", "Revenue ($)", "Founded"],
        ["Kito", 54000, 580, -1.2, 10.5, 1963],
        ["Lumo", 33500, 238, 3.1, -7, 1957],
    ]
    assert {fact.relation for fact in describer(rows).facts} == {"value", "comparison", "margin"}
    assert [text.partition(", a difference of ")[2] for text in said(rows, "margin")] == [
        "20,500.",
        "342 km².",
        "4.3 percentage points.",
        "$17.50.",
    ]
    assert said(rows, "comparison") == [
        "The population is higher for Kito (54,000) than for Lumo (33,500).",
        "The area is higher for Kito (580 km²) than for Lumo (238 km²).",
        "Growth is higher for Lumo (3.1%) than for Kito (-1.2%).",
        "Revenue is higher for Kito ($10.50) than for Lumo (-$7).",
    ]


def test_measures_in_one_currency_stay_apart_and_keep_their_scale():
    rows = [["", "Revenue", "Costs"], ["Kito", 12, 9], ["Lumo", 8, 11]]
    assert said(rows, "comparison", unit="USD millions") == [
        "Revenue is higher for Kito ($12 million) than for Lumo ($8 million).",
        "Costs are higher for Lumo ($11 million) than for Kito ($9 million).",
    ]


def test_a_single_row_of_measures_gives_each_of_them():
    found = describer([["Revenue", "Employees", "Urban (%)"], [5000, 12, 28]])
    assert [sentence.text for sentence in found.describe()] == [
        "Revenue is 5,000.",
        "The number of employees is 12.",
        "The share is 28% for the urban category.",
    ]


def test_rows_that_are_measures_are_followed_over_time_but_not_ranked():
    rows = [["", 2023, 2021], ["Revenue", 59, 50], ["Employees", 12, 15], ["Costs", 7, 7]]
    assert said(rows, *set(Relation) - {Relation.VALUE}) == [
        "Revenue rose from 50 in 2021 to 59 in 2023.",
        "Revenue rose from 50 in 2021 to 59 in 2023, a rise of 18%.",
        "The number of employees fell from 15 in 2021 to 12 in 2023.",
        "The number of employees fell from 15 in 2021 to 12 in 2023, a fall of 20%.",
        "Costs were 7 in 2021 and 7 in 2023.",
    ]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["Nov", "Dec", "Jan"], "rose from 1 in November to 3 in January"),
        (["Oct", "Jan", "Apr"], "rose from 1 in October to 3 in April"),
        (["March", "February", "January"], "fell from 3 in January to 1 in March"),
        (["Q1 2024", "Q3 2023", "Q4 2023"], "fell from 2 in Q3 2023 to 1 in Q1 2024"),
        (["Week 9", "Week 10", "Week 11"], "rose from 1 in Week 9 to 3 in Week 11"),
        (
            ["13/01/2024", "01/02/2024", "05/01/2024"],
            "fell from 3 on January 5, 2024 to 2 on February 1, 2024",
        ),
        (["KFS 1977-78", "2008-09-01 00:00:00", "2014 KDHS"], "rose from 1 in 1977-78 to 3 in 2014"),
        (["01/02/2024", "02/01/2024", "03/01/2024"], None),
        (["April", "February", "March"], None),
        (["Kenya 2008", "Ghana 2010", "Mali 2014"], None),
    ],
)
def test_a_change_is_stated_only_where_the_order_of_the_times_is_sure(labels, expected):
    rows = [["", "Sales"], *zip(labels, (1, 2, 3), strict=True)]
    assert said(rows, "change")[:1] == ([f"Sales {expected}."] if expected else [])


def test_years_in_a_column_of_their_own_make_a_series_for_each_group():
    rows = [
        ["", "", "Profit"],
        ["North", 2020, -5],
        ["North", 2021, 7],
        ["South", 2020, 3],
        ["South", 2021, 1],
    ]
    assert said(rows, "change", "comparison") == [
        "In 2020, profit was higher for South (3) than for North (-5).",
        "For North, profit rose from -5 in 2020 to 7 in 2021.",
        "In 2021, profit was higher for North (7) than for South (1).",
        "For South, profit fell from 3 in 2020 to 1 in 2021.",
    ]


def test_sections_are_ranked_apart_and_fractions_are_percentages():
    rows = [
        ["Residence", ""],
        ["Urban", 0.57],
        ["Rural", 0.4],
        ["Age", ""],
        ["2021-05-09 00:00:00", 0.9],
        ["10+", 0.1],
    ]
    assert said(rows, "comparison", unit="Percent of homes with a well") == [
        "The percentage of homes with a well is higher in urban areas (57%) than in rural areas (40%).",
        "The percentage of homes with a well is higher for ages 5-9 (90%) than for ages 10+ (10%).",
    ]


def test_a_bound_is_quoted_and_nothing_is_called_lower_than_it():
    texts = said(column("Rate", Kito=9, Lumo="<1", Sela=3), unit="Percent")
    assert {"The rate is <1% for Lumo.", "The rate is highest for Kito (9%)."} <= set(texts)
    assert not any("lowest" in text or "ranges" in text for text in texts)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (1 / 3, 200 / 3, "Sales rose from 0.333 in 2020 to 66.7 in 2021."),
        (5.123451, 5.123459, "Sales rose from 5.12345 in 2020 to 5.12346 in 2021."),
        (0.3, 0.1 + 0.2, "Sales were 0.3 in 2020 and 0.3 in 2021."),
        (1, 1e30, f"Sales rose from 1 in 2020 to {10**30:,} in 2021."),
    ],
)
def test_rounding_never_hides_or_invents_a_difference(low, high, expected):
    assert said([["", "Sales"], [2020, low], [2021, high]], "change") == [expected]


def test_a_label_is_the_subject_only_if_it_is_what_is_measured():
    rows = [["", 2010, 2020], ["Low income", 30, 20], ["High income", 12, 11]]
    assert said(rows, "change", title="Smokers")[0] == (
        "In the data on smokers, for Low income, the value (no unit given) fell "
        "from 30 in 2010 to 20 in 2020."
    )


def test_a_unit_that_names_both_groups_is_not_the_subject_for_one():
    rows = [["", "Women", "Men"], ["Radio", 25, 35], ["Television", 74, 68]]
    assert said(rows, "comparison", title="Media", unit="Percent of women and men")[0] == (
        "In the data on media (percentage of women and men), among women, the share is higher for "
        "Television (74%) than for Radio (25%)."
    )


def test_bare_numbers_as_labels_say_what_they_count():
    rows = [["Rooms", "Price"], ["1-2", 50], ["3+", 90]]
    assert said(rows, "comparison") == ["The price is higher for 3+ rooms (90) than for 1-2 rooms (50)."]
    doses = [["BCG", "", 88], ["Polio", 1, 87], ["", 2, 74]]
    assert "The value is higher for Polio 1 (87) than for Polio 2 (74)." in said(doses)


def test_a_name_that_is_also_a_month_is_not_a_time():
    rows = [["", "Goals", "Assists"], ["May", 9, 1], ["Ann", 4, 2], ["Bo", 2, 3]]
    assert said(rows, "highest")[0] == "Goals are highest for May (9)."


def test_rows_that_have_only_a_section_are_not_named_by_their_first_value():
    rows = [["", "Boys", "Girls"], ["Early", "", ""], ["", 0.32, 0.29], ["", 278, 256]]
    assert said(rows) == [
        "Among boys, the value is 0.32 for Early.",
        "Among girls, the value is 0.29 for Early.",
    ]


def test_rows_without_labels_give_only_a_range():
    rows = [["Height", "Weight", "Score"], [150, 60, 3], [190, 72, 8], [170, 55, 4]]
    assert said(rows)[:2] == ["The height ranges from 150 to 190.", "The weight ranges from 55 to 72."]
    assert len(said(rows)) == 3


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("ar", "ارتفعت القيمة من 1,234.5 في عام 2010 إلى 20,000 في عام 2020."),
        ("en", "The value rose from 1,234.5 in 2010 to 20,000 in 2020."),
        ("fr", "Le chiffre a augmenté, passant de 1\u202f234,5 en 2010 à 20\u202f000 en 2020."),
        ("ha", "Adadin ya ƙaru daga 1,234.5 a 2010 zuwa 20,000 a 2020."),
        ("ig", "Ọnụọgụ gbagoro site na 1,234.5 na 2010 ruo 20,000 na 2020."),
        ("pt", "O valor aumentou de 1\u00a0234,5 em 2010 para 20\u00a0000 em 2020."),
        ("ru", "Показатель вырос с 1\u00a0234,5 в 2010 году до 20\u00a0000 в 2020 году."),
        ("sw", "Kiwango kiliongezeka kutoka 1,234.5 mwaka wa 2010 hadi 20,000 mwaka wa 2020."),
        ("yo", "Iye pọ̀síi láti 1,234.5 ní 2010 sí 20,000 ní 2020."),
    ],
)
def test_each_language_has_its_own_words_and_number_format(language, expected):
    assert said([[2010, 1234.5], [2020, 20000]], "change", language=language) == [expected]


@pytest.mark.parametrize("language", languages())
def test_every_noun_of_a_language_can_be_the_subject_of_every_fact(language):
    wording = load_wording(language)
    for noun in {flags: noun for noun, flags in wording.file.noun_flags.items()}.values():
        rows = [["", 2010, 2020], ["Kito", 5, 5], ["Lumo", 7, 2], ["Sela", 1, 9], ["Total", 13, 16]]
        found = describer(rows, title=noun, language=language)
        assert all(count_realisations(found.forest(fact)) for fact in found.facts)
        relations = {fact.relation for fact in found.facts}
        for relation, lines in SHOWING.items():
            found = describer(grid_of(lines), title=noun, language=language)
            for fact in [one for one in found.facts if one.relation == relation][:1]:
                assert count_realisations(found.forest(fact))
                relations.add(relation)
        assert relations == wording.flags & set(Relation) >= set(PLAIN_RELATIONS)
        assert language != "en" or relations == set(Relation)


def test_french_and_arabic_punctuation_is_attached_as_they_write_it():
    rows = [["Kito", 9], ["Lumo", 9], ["Sela", 3]]
    assert said(rows, "highest", title="Puits", unit="%", language="fr") == [
        "Dans le tableau «\u00a0Puits\u00a0», le pourcentage est le plus élevé "
        "pour Kito et pour Lumo (9\u00a0%)."
    ]
    assert said(rows, "highest", language="ar") == ["تسجل القيمة أعلى مستوى في فئة Kito وفي فئة Lumo (9)."]


def wording_file(folder, **changes):
    stored = json.loads(Path(load_wording("sw").file.source).read_text(encoding="utf-8"))
    path = folder / "de.json"
    rules = stored["rules"] | changes.pop("rules", {})
    path.write_text(json.dumps(stored | changes | {"rules": rules}), encoding="utf-8")
    return path


def test_a_language_is_added_by_a_file_alone(tmp_path):
    path = wording_file(
        tmp_path,
        language="de",
        locale="de",
        generic={"plain": "der Wert", "percent": "der Anteil"},
        calendar={"months": ["Jänner", "Feber"]},
        rules={"rose": ["stieg"], "from": ["von"], "to": ["auf"], "in": ["im"]},
    )
    assert said([["Jänner", 1200.5], ["Feber", 1500]], "change", language=path) == [
        "Der Wert stieg von 1.200,5 im Jänner auf 1.500 im Feber."
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 3}, "Upgrade tatagen"),
        ({"shares": {"nusu": "half"}}, "$.shares"),
        ({"quotes": ["«"]}, "$.quotes"),
        ({"locale": "xx_YY"}, "locale must be a locale"),
        ({"generic": {"plain": "x"}}, "generic must be"),
        ({"title_rewrites": {"(": ""}}, "not a regular expression"),
        ({"rules": {"rose": ["<verb>"]}}, "rules.verb is missing"),
        ({"rules": {"rose": ["{amount}"]}}, "rules.rose cannot be read at '{amount}'"),
        ({"rules": {"rose": ["[never] stieg"]}}, "no rule words a fact"),
    ],
)
def test_a_malformed_wording_is_refused_with_its_fault(tmp_path, changes, message):
    with pytest.raises(InputError, match=r"de\.json") as error:
        said([[2010, 1], [2020, 2]], language=wording_file(tmp_path, **changes))
    assert message in str(error.value)
