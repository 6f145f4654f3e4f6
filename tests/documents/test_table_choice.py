import dataclasses
import itertools

import pytest

from tatagen.errors import InputError
from tatagen.metrics.attribution import Checker
from tatagen.tables import Example, Prediction, Table
from tatagen.workflows import check, check_texts


def table(name, title, **rows):
    grid = (("", "2010", "2020"), *((label.replace("_", " "), *values) for label, values in rows.items()))
    return Example(id=name, table=Table(title=title, unit="Percent", grid=grid))


WELLS = table("wells", "Households with a well", Kito=(28, 41), Lumo=(57, 49), Tessaly_Bay=(44, 72))
RADIOS = table("radios", "Households with a radio", Kito=(63, 85), Lumo=(17, 22))
WELL, RADIO = (
    "In 2010, 28% of households in Kito had a well.",
    "In 2010, 63% of households in Kito had a radio.",
)


def last(text, tables=(WELLS, RADIOS)):
    """The last sentence's verdict and table, which must not depend on the order of the tables."""
    sentences = [check_texts(text, order)[0].sentences[-1] for order in (tables, tables[::-1])]
    (found,) = {(one.judged.verdict, one.table) for one in sentences}
    return found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In 2020, 85% of households in Kito had a radio.", ("supported", "radios")),
        ("In 2020, 85% of households in Kito had a well.", ("contradicted", "wells")),
        ("# Wells\nIn 2020, the share in Kito was 85%.", ("contradicted", "wells")),
        ("# Wells\n## Towns\nIn 2020, the share in Kito was 85%.", ("contradicted", "wells")),
        ("# Wells\n# Towns\nIn 2020, the share in Kito was 85%.", ("supported", "radios")),
        ("As for wells:\n- In 2020, the share in Kito was 85%.", ("contradicted", "wells")),
        (f"{WELL} In 2020, the share in Kito was 85%.", ("contradicted", "wells")),
        (f"{WELL} {RADIO} In 2020, the share in Kito was 41%.", ("contradicted", "radios")),
        ("# Wells\nIn 2020, 85% of households in Kito had a radio.", ("supported", "radios")),
        (f"# Radios\n{WELL} In 2020, the share in Kito was 85%.", ("supported", "radios")),
        ("In 2020, the share in Kito was 85%.", ("supported", "radios")),
        ("In 2020, the share in Kito was 41%.", ("supported", "wells")),
        ("The loan came from Aldar.", ("unverified", None)),
    ],
)
def test_a_sentence_is_judged_by_the_table_that_it_its_paragraph_or_its_heading_names(text, expected):
    assert last(text) == expected


def test_a_table_that_has_the_row_but_not_the_subject_cannot_contradict():
    text = "In 2020, 30% of households in Tessaly Bay had a radio."
    assert last(text)[0] == "unverified"
    (sentence,) = check_texts(text, [WELLS, RADIOS])[0].to_json()["sentences"]
    assert not any(claim["holds"] is False for claim in sentence["claims"] if not sentence["table"])


def test_a_stray_word_does_not_contradict_what_the_headings_table_supports():
    radios = dataclasses.replace(RADIOS, table=dataclasses.replace(RADIOS.table, title="Radios"))
    text = "# Radios\nIn 2020, the share of households in Kito was 85%."
    assert last(text, (WELLS, radios))[0] != "contradicted"


def test_a_sentence_may_name_its_table_by_number():
    tables = [table(f"t{n}", f"Table {n}: Wells", Kito=(28, 40 + n), Lumo=(5, 6)) for n in (1, 2)]
    assert last("In 2020, the share in Kito was 41% (Table 2).", tables) == ("contradicted", "t2")


def test_among_many_equal_tables_a_match_is_chance():
    tables = [table(f"t{n}", "Wells", Kito=(28, 40 + n), Lumo=(5, 6)) for n in range(12)]
    (sentence,) = check_texts("In 2020, the share in Kito was 45%.", tables)[0].sentences
    assert (sentence.judged.verdict, sentence.judged.reason) == ("unverified", "it fits 12 tables equally")


def test_whole_paragraphs_are_checked_table_by_table_and_only_against_likely_tables(monkeypatch):
    asked, real = [], Checker.check
    monkeypatch.setattr(Checker, "check", lambda *a: asked.append((a[2].id, a[1])) or real(*a))
    crops = Example(id="crops", table=Table(title="Harvest", grid=(("Crop", "Tonnes"), ("Maize", 5))))
    check_texts("\n\n".join([f"{WELL} {WELL}", RADIO] * 3), [WELLS, crops, RADIOS])
    assert [name for name, _ in itertools.groupby(name for name, _ in asked)] == ["wells", "radios"]
    assert {text for _, text in asked} == {f"{WELL} {WELL}", RADIO}


def test_a_sentence_is_kept_whole_though_only_one_table_knows_the_name_in_it():
    firms = table("firms", "Profit", **{"Acme Ltd. North": (3, 4), "Borel": (5, 6)})
    text = f"{WELL} In 2020, the profit of Acme Ltd. North was 4%."
    assert [one.table for one in check_texts(text, [WELLS, firms])[0].sentences] == ["wells", "firms"]


def test_a_heading_counts_only_if_it_makes_a_claim():
    assert check_texts(f"# Water in the hills\n{WELL}", [WELLS])[0].verdict == "supported"
    assert check_texts(f"# In 2020, Kito had 90%\n{WELL}", [WELLS])[0].verdict == "contradicted"


def test_one_text_and_one_table_give_what_a_prediction_does():
    text = f"{WELL} In 2020, the share in Lumo was 41%."
    own = check_texts(text, [WELLS])[0].to_json(explain=True)
    predicted = check([Prediction(id="wells", text=text)], [WELLS])[0].to_json(explain=True)
    assert list(own) == list(predicted)
    assert all(own[name] == predicted[name] for name in ("verdict", "claims", "reasons"))
    assert own["score"] == min(predicted["score"], 0.5)
    for name in ("numbers", "sentences"):
        assert all(a.items() >= b.items() for a, b in zip(own[name], predicted[name], strict=True))


def test_weights_that_saw_a_table_are_refused():
    seen = dataclasses.replace(Checker.load(), seen_tables=frozenset({"radios"}), folds=())
    with pytest.raises(InputError, match="would not be held out"):
        check_texts(WELL, [WELLS, RADIOS], model=seen)
