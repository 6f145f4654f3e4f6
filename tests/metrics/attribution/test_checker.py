"""The tables and sentences here are model-written."""

import dataclasses
import functools
import json
import math
import re
import statistics
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tatagen.errors import InputError
from tatagen.metrics.attribution import (
    Checker,
    cross_validate,
    fit_checker,
    fitting,
    repetition,
    states_value,
)
from tatagen.metrics.attribution.features import FEATURES
from tatagen.tables import LANGUAGES, Example, Table
from tatagen.tables.datasets.annotations import ANNOTATIONS_FILE, Annotation, read_annotations
from tatagen.tables.datasets.folds import fold_numbers

CHECKER = Checker.load()
REGIONS = Table(
    title="Nutrition of children by region",
    unit="Percent",
    grid=(
        ("", "Stunted", "Wasted"),
        ("North", 45, 9),
        ("Central", 31, 12),
        ("Coast", 22, 12),
        ("Total", 98, 33),
    ),
)
BIRTHS = Table(
    title="Fertility by residence",
    grid=(("", "Urban", "Rural"), ("2014 DHS", 3.2, 5.7), ("2008 DHS", 4.1, 6.9), ("2003 DHS", 4.9, 6.8)),
)
SALES = Table(
    title="Sales", grid=(("Product", "March", "April", "May"), ("Pens", 12, 15, 9), ("Ink", 5, 6, 7))
)


def verdict(text, table=REGIONS, language="en"):
    return CHECKER.check(text, Example(id="T", language=language, table=table))


def two_rows(first, second):
    return Table(unit="%", grid=(("", 2010, 2020), (first, 61.5, 82.3), (second, 14.2, 9.8)))


@pytest.mark.parametrize(
    ("table", "text", "holds"),
    [
        (REGIONS, "Stunting is highest in the North and lowest in the Coast.", [True, True]),
        (REGIONS, "Stunting is highest in the Coast and lowest in the North.", [False, False]),
        (REGIONS, "Wasting is highest in the Coast.", [True]),
        (REGIONS, "Central has the highest stunting.", [False]),
        (REGIONS, "The lowest wasting is in the North.", [True]),
        (REGIONS, "It is highest in the North.", [None]),
        (REGIONS, "Stunting is higher in Central than in the Coast.", [True]),
        (REGIONS, "Wasting is higher in Central than in the Coast.", [False]),
        (REGIONS, "Stunting ranges from 22% in the Coast to 45% in the North.", [True]),
        (REGIONS, "Stunting ranges from 31% in Central to 45% in the North.", [False]),
        (REGIONS, "Most children in the Coast are stunted.", [False]),
        (REGIONS, "More than 40% are stunted in the North.", []),
        (BIRTHS, "Rural fertility has fallen.", [True]),
        (BIRTHS, "Rural fertility rose between 2003 and 2008.", [True]),
        (BIRTHS, "Rural fertility has risen since 2008.", [False]),
        (BIRTHS, "Fertility rose between 2003 and 2008.", [None]),
        (BIRTHS, "Urban fertility did not fall.", [False]),
        (BIRTHS, "Urban fertility was unchanged.", [False]),
        (BIRTHS, "Urban fertility rose from 3.2 to 4.9.", [False]),
        (BIRTHS, "Urban fertility fell to 3.2 from 4.9.", [True]),
        (BIRTHS, "Rural fertility rose from 6.8 to 6.9, then fell to 5.7.", [True, True]),
        (BIRTHS, "Rural fertility rose from 6.8 to 6.9 before falling to 5.7.", [True, True]),
        (BIRTHS, "Urban fertility exceeds rural fertility.", [False]),
        (SALES, "Pens rose between March and April.", [True]),
        (SALES, "Pens rose between April and May.", [False]),
        (SALES, "Ink sales are falling.", [False]),
    ],
)
def test_claims_are_tested_against_the_cells(table, text, holds):
    assert [claim.holds for claim in verdict(text, table).claims] == holds


@pytest.mark.parametrize(
    ("table", "text", "right", "wrong"),
    [
        (REGIONS, "In the North, 45% of children are stunted.", "45", "47"),
        (REGIONS, "In the North, 45% of children are stunted.", "North", "Coast"),
        (REGIONS, "In the North, 45% of children are stunted.", "stunted", "wasted"),
        (REGIONS, "In the North, 45% of children are stunted.", "North", "North of Nigeria"),
        (REGIONS, "In the North, 45% of children are stunted.", "are", "are not"),
        (REGIONS, "In the North, 45% of children are stunted.", ".", " and"),
        (REGIONS, "In the North, 45% of children are stunted.", ".", ", 45% of children are stunted" * 2),
        (REGIONS, "Stunting is lowest in the Coast region (22%).", "lowest", "highest"),
        (REGIONS, "Children are more often stunted in the North than in the Coast.", "more", "less"),
        (BIRTHS, "Urban fertility fell from 4.9 in 2003 to 3.2 in 2014.", "fell", "rose"),
        (BIRTHS, "Urban fertility fell from 4.9 in 2003 to 3.2 in 2014.", "2003", "1998"),
    ],
)
def test_one_error_turns_a_likely_text_into_an_unlikely_one(table, text, right, wrong):
    good, bad = verdict(text, table).score, verdict(text.replace(right, wrong), table).score
    assert bad < 0.5 < good and bad < good - 0.2


RISES = {
    "ar": (
        "الحضر",
        "الريف",
        "ارتفعت",
        "انخفضت",
        "{verb} النسبة في {row} من ٦١٫٥٪ عام ٢٠١٠ إلى ٨٢٫٣٪ عام ٢٠٢٠.",
    ),
    "en": ("Urban", "Rural", "rose", "fell", "{row} access {verb} from 61.5% in 2010 to 82.3% in 2020."),
    "fr": (
        "Urbain",
        "Rural",
        "augmenté",
        "baissé",
        "L’accès {row} a {verb} de 61,5 % en 2010 à 82,3 % en 2020.",
    ),
    "ha": (
        "Birni",
        "Karkara",
        "ƙaru",
        "ragu",
        "A {row} ya {verb} daga kashi 61.5 a 2010 zuwa kashi 82.3 a 2020.",
    ),
    "ig": ("Enugu", "Owerri", "gbagoro", "gbadara", "{row} {verb} site na 61.5% na 2010 ruo 82.3% na 2020."),
    "pt": ("Urbano", "Rural", "subiu", "caiu", "O acesso {row} {verb} de 61,5% em 2010 para 82,3% em 2020."),
    "ru": ("Город", "Село", "вырос", "снизился", "{row}: доступ {verb} с 61,5% в 2010 до 82,3% в 2020."),
    "sw": (
        "Mjini",
        "Vijijini",
        "iliongezeka",
        "ilipungua",
        "{row} {verb} kutoka 61.5% 2010 hadi 82.3% 2020.",
    ),
    "yo": ("Èkó", "Ìbàdàn", "pọ̀síi", "dínkù", "Ní {row} ó {verb} láti 61.5% ní 2010 sí 82.3% ní 2020."),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_wrong_verb_or_label_lowers_the_score_in_every_language(language):
    row, other, rose, fell, form = RISES[language]
    true, *false = (
        verdict(form.format(row=name, verb=verb), two_rows(row, other), language)
        for name, verb in ((row, rose), (row, fell), (other, rose))
    )
    assert [link.cell for link in true.numbers] == [(1, 1), (0, 1), (1, 2), (0, 2)]
    assert all(wrong.score < true.score - 0.2 for wrong in false)


def test_a_short_true_sentence_is_not_a_fragment():
    assert verdict("Pens sold 15 in April.", SALES).score > 0.5


@pytest.mark.parametrize("text", ["", ".", "The weather was pleasant all summer.", "45 31 22."])
def test_saying_nothing_scores_low(text):
    assert verdict(text).score < 0.1


def test_true_sentences_of_one_pattern_are_not_a_loop():
    one, two = "In the North, 45% of children are stunted. ", "In the Coast, 22% of children are stunted. "
    assert verdict(one + one).score < verdict(one).score <= verdict(one + two).score


def test_the_reasons_add_up_to_the_score():
    found = verdict("In the Coast, 45% of children are stunted.")
    assert sum(found.reasons.values()) == pytest.approx(math.log(found.score / (1 - found.score)))
    assert found.reasons["wrong_label"] == CHECKER.weights["wrong_label"]


WORDS = "North Coast stunted Total rose fell highest than more from to in and most ranges 45 9% 2010 half , ."
CELLS = st.sampled_from(
    ["", "", "North", "Coast", "Stunted", "Total", 2010, 2014, 45, 0.09, 0, -9, "<1", "-", "1-9%"]
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from(WORDS.split()), max_size=16), st.lists(st.lists(CELLS, max_size=4), max_size=5)
)
def test_any_text_and_grid_give_a_probability_and_cells_inside_the_grid(words, grid):
    table = Table(grid=grid)
    found = verdict(" ".join(words), table, "und")
    assert 0 < found.score < 1
    assert all(table.grid[link.cell[0]][link.cell[1]] != "" for link in found.numbers if link.cell)


@pytest.mark.parametrize(
    ("text", "share"), [("", 0), ("a b c d", 0), ("a b c, A B C", 0.25), ("à " * 12, 0.9)]
)
def test_repetition_is_the_share_of_repeated_word_triples(text, share):
    assert repetition(text) == pytest.approx(share)


def test_a_label_or_a_rough_share_is_not_a_stated_value():
    table = Table(title="Children under age 5", unit="Percent", grid=(("North", 5), ("South", 49)))
    assert states_value("It was five percent.", table)
    assert not states_value("About half of children under age 5, in Figure 49.", table)


def judged(label_of=lambda text: "45" in text):
    texts = ("In the North, 45% are stunted.", "In the North, 46% are stunted.", "The Coast has 45% stunted.")
    return [
        Annotation(
            example=Example(id=f"D-{language}-{index}", table=REGIONS),
            text=text,
            understandable=True,
            label=label_of(text),
        )
        for index in range(6)
        for language in ("en", "sw")
        for text in texts
    ]


def test_weights_follow_the_labels_but_never_excuse_an_error():
    rows = judged()
    checker = fit_checker(rows)
    assert checker.check(rows[0].text, rows[0].example).score > 0.7
    assert checker.check(rows[1].text, rows[1].example).score < 0.3
    # These raters passed every wrong label.
    assert checker.weights["wrong_label"] == FEATURES["wrong_label"][1] < 0
    assert checker.seen_tables == {f"D-{index}" for index in range(6)}


def test_neither_the_system_nor_the_references_are_seen():
    told = [
        dataclasses.replace(
            row,
            system=str(row.label),
            example=dataclasses.replace(row.example, references=(row.text,) * row.label),
        )
        for row in judged()
    ]
    assert cross_validate(told) == cross_validate(judged())


def test_a_table_s_labels_in_any_language_do_not_reach_its_own_scores():
    rows = judged()
    flipped = [dataclasses.replace(row, label=row.label != (row.example.id == "D-sw-0")) for row in rows]
    folds = fold_numbers([row.example.id for row in rows], 3, seed=7)
    pairs = zip(cross_validate(rows, 3, 7), cross_validate(flipped, 3, 7), strict=True)
    assert [before == after for before, after in pairs] == [fold == folds[0] for fold in folds]


def test_saved_weights_load_unchanged_and_name_themselves(tmp_path):
    checker = fit_checker(judged())
    checker.save(tmp_path / "w.json")
    assert Checker.load(tmp_path / "w.json") == checker
    assert Checker.load(tmp_path / "w.json").signature == checker.signature != CHECKER.signature


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "is some other file"),
        ({"version": 99}, "version 99"),
        ({"tables": "A-1"}, r"\$\.tables"),
        ({"weights": []}, r"\$\.weights"),
        ({"weights": {"bias": 0}}, r"weights\.\w+ is missing"),
        ({"weights": {**CHECKER.weights, "colour": 1}}, r"weights\.colour is not a feature"),
        ({"weights": {**CHECKER.weights, "bias": math.nan}}, r"\$\.weights"),
    ],
)
def test_a_damaged_file_of_weights_is_refused_by_field(tmp_path, change, message):
    path = tmp_path / "w.json"
    CHECKER.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=rf"w\.json.*{message}"):
        Checker.load(path)


def test_the_manual_explains_every_feature():
    named = set(re.findall(r"`(\w+)`", (Path(__file__).parents[3] / "docs" / "check.md").read_text("utf-8")))
    assert {name for name in FEATURES if not name.startswith("language_")} <= named


@pytest.fixture(scope="module")
def annotations(real_data):
    """The real ones, whose features are measured once for all the tests here."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "measure", functools.cache(fitting.measure))
        yield read_annotations(real_data / "tata" / ANNOTATIONS_FILE)


def test_agreement_with_people_on_unseen_tables_meets_its_targets(annotations):
    pairs = list(zip(cross_validate(annotations), annotations, strict=True))

    def r(system=None):
        chosen = [(score, row.label) for score, row in pairs if system in (None, row.system)]
        return statistics.correlation(*zip(*chosen, strict=True))

    assert r() >= 0.62 and r("mt5_xxl") >= 0.43


def test_the_shipped_weights_are_those_of_the_present_features(annotations):
    if len(annotations) != CHECKER.annotations:
        pytest.skip("The shipped weights were fitted to another copy of the annotations")
    assert fit_checker(annotations).weights == pytest.approx(CHECKER.weights, abs=0.003)
