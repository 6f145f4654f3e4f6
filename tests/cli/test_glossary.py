"""`describe --glossary` puts a user's own words for a table's. All model-written."""

import json

import pytest
from story_support import told

from tatagen.errors import InputError

from table_support import Tab, save, separated, xlsx

JOBLESS = "Region,UNEMP / KT,412 / LM,96"
TERMS = {"unemp": "Unemployment", "KT": "Kito", "LM": "Lumo"}
PLAIN = "Unemployment is higher in Kito (412) than in Lumo (96)."


@pytest.fixture
def describe(cli, tmp_path):
    table = save(tmp_path, JOBLESS.replace(" / ", "\n"))
    return lambda *flags: cli("describe", table, *flags)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("terms.csv", separated(TERMS.items())),
        ("terms.tsv", separated(TERMS.items(), "\t")),
        ("terms.xlsx", xlsx(Tab(list(TERMS.items())))),
        ("terms.json", json.dumps(TERMS)),
    ],
    ids=["csv", "tsv", "xlsx", "json"],
)
def test_a_file_of_each_format_gives_the_words(describe, tmp_path, name, content):
    assert describe("--glossary", save(tmp_path, content, name)) == (0, f"{PLAIN}\n", "")


def test_a_mapping_gives_them_too():
    assert told(JOBLESS, glossary=TERMS) == PLAIN


def test_titles_and_units_are_translated():
    text = told("HH size / Town,Size (ppl) / Kito,5 / Lumo,7", glossary={"HH": "Household", "ppl": "people"})
    assert "household size is higher in Lumo (7 people)" in text


def test_whole_words_are_replaced_once_and_the_longer_term_wins():
    terms = {"KT": "Kito", "Old KT": "Tarn", "Kito": "Wrong", "412": "999"}
    text = told("Shop,Sales / KT,412 / Old KT,96 / KTX,53", glossary=terms)
    assert "Kito (412), followed by Tarn (96) and KTX (53)" in text


def test_a_topic_and_named_cells_take_the_users_words():
    assert "96" in told(f"{JOBLESS} / PN,200", glossary=TERMS, about="Lumo").split(". ")[0]
    assert told(JOBLESS, glossary=TERMS, cells=["B2", "B3"]) == PLAIN


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("terms.csv", "KT,Kito\nLM,\n", "row 2 does not have a term and its translation"),
        ("terms.csv", "KT,Kito,Town\n", "row 1 does not have a term and its translation"),
        ("terms.csv", "KT,Kito\nkt,Lumo\n", "is both 'Kito' and 'Lumo'"),
        ("terms.csv", "", "empty"),
        ("terms.json", "{}", "is empty"),
        ("terms.json", '{"KT": 1}', "cannot be used"),
        ("terms.json", '["KT", "Kito"]', "cannot be used"),
        ("terms.json", '{"KT": ', "cannot be used"),
        ("terms.json", '{"KT": " "}', "the entry 'KT'"),
    ],
)
def test_a_bad_file_is_refused_by_name(describe, tmp_path, name, content, message):
    status, out, err = describe("--glossary", save(tmp_path, content, name))
    assert (status, out) == (2, "") and name in err and message in err


def test_a_missing_file_a_bad_mapping_and_a_model_are_refused(describe, tmp_path):
    status, _, err = describe("--glossary", tmp_path / "absent.csv")
    assert status == 2 and "absent.csv" in err
    assert "Leave out --glossary" in describe("--glossary", tmp_path / "absent.csv", "--model", "run")[2]
    with pytest.raises(InputError, match="The glossary cannot be used"):
        told(JOBLESS, glossary={"KT": 1})


def test_the_output_never_replaces_it(describe, tmp_path):
    path = save(tmp_path, content := separated(TERMS.items()), "terms.csv")
    status, _, err = describe("--glossary", path, "--out", path)
    assert status == 2 and "terms.csv" in err and path.read_text() == content
