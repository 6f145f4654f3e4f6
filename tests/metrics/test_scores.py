import csv
import json
import unicodedata

import pytest

from tatagen.errors import InputError
from tatagen.metrics import corpus_scores
from tatagen.tables import Example, Prediction, Table, read_examples
from tatagen.workflows import score

REFERENCES = {
    "A-en-1": ("Most homes have a well in the yard.", "Few homes lack a well."),
    "A-en-2": ("Half of the schools have a library.",),
    "A-sw-1": ("Kaya nyingi zina kisima cha maji safi karibu na nyumba zao.",),
}
TEXTS = {
    "A-en-1": "Most homes have a well.",
    "A-en-2": "Half of the schools.",
    "A-sw-1": "Kaya nyingi zina kisima",
}


def examples(references=REFERENCES):
    return [Example(id=name, table=Table(grid=()), references=texts) for name, texts in references.items()]


def predictions(*ids):
    return [Prediction(id=name, text=TEXTS.get(name, "x")) for name in ids]


def write_tables(path, references):
    fields = {"title": "", "unit_of_measure": "", "table_data": []}
    path.write_text(json.dumps([{"example_id": k, "table_text": v, **fields} for k, v in references.items()]))
    return path


@pytest.mark.parametrize("paper", [False, True])
def test_predictions_join_by_id_and_each_language_is_its_own_corpus(paper):
    def expected(*ids):
        return corpus_scores([TEXTS[i] for i in ids], [REFERENCES[i] for i in ids], paper=paper)

    scores = score(predictions(*reversed(TEXTS)), examples(), paper=paper)
    assert scores.overall == expected(*TEXTS)
    assert scores.by_language == {"en": expected("A-en-1", "A-en-2"), "sw": expected("A-sw-1")}
    assert scores.counts == {"en": 2, "sw": 1}


def test_a_language_with_no_predictions_is_left_out_with_a_notice(caplog):
    scores = score(predictions("A-sw-1"), examples())
    assert (scores.counts, scores.languages_left_out) == ({"sw": 1}, ("en",))
    assert "no predictions: en" in caplog.text


def test_tables_without_references_are_counted_and_left_out_whether_predicted_or_not(caplog):
    scores = score(predictions(*TEXTS, "B-en-1"), examples(REFERENCES | {"B-en-1": (), "B-en-2": ()}))
    assert scores.overall == score(predictions(*TEXTS), examples()).overall
    assert scores.without_references == 2
    assert "2 of 5 tables" in caplog.text


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        (["A-en-1", "A-sw-1"], "missing 1 of the 3 tables in its languages: A-en-2"),
        ([*TEXTS, "A-sw-1"], "repeats ids: A-sw-1"),
        ([*TEXTS, *"abcdefg"], "name no table: a, b, c, d, e and 2 more"),
        (["B-fr-1"], "none of its tables has a reference"),
        ([], "empty"),
    ],
)
def test_predictions_that_do_not_fit_the_tables_are_refused(ids, message):
    with pytest.raises(InputError, match=message):
        score(predictions(*ids), examples(REFERENCES | {"B-fr-1": ()}))


def test_files_may_share_a_table_but_not_give_its_id_to_another(tmp_path):
    first = write_tables(tmp_path / "first.json", REFERENCES)
    other = write_tables(tmp_path / "other.json", {"A-sw-1": ["Tofauti."]})
    assert score(predictions(*TEXTS), [first, first]) == score(predictions(*TEXTS), str(first))
    with pytest.raises(InputError, match=r"other\.json: the id A-sw-1 already names a different table"):
        score(predictions(*TEXTS), [first, other])


def test_the_english_twins_of_russian_rows_are_scored_only_if_predicted(tmp_path):
    russian = {"R-en-1": ["One."], "R-ru-1": ["Один."]}
    files = [write_tables(tmp_path / "test.json", REFERENCES), write_tables(tmp_path / "ru.json", russian)]
    assert score(predictions(*TEXTS, "R-ru-1"), files).counts == {"en": 2, "ru": 1, "sw": 1}
    assert score(predictions(*TEXTS, *russian), files).counts == {"en": 3, "ru": 1, "sw": 1}


def test_a_perfect_yoruba_copy_scores_fully_only_when_normalised(real_data):
    rows = [row for row in read_examples(real_data / "tata/test.json") if row.language == "yo"]
    copies = [Prediction(id=row.id, text=unicodedata.normalize("NFC", row.references[0])) for row in rows]
    assert score(copies, rows, metrics=["chrf"]).overall == {"chrf": 1}
    assert score(copies, rows, metrics=["chrf"], paper=True).overall["chrf"] == pytest.approx(0.39, abs=0.005)


def test_the_papers_settings_reproduce_its_table_6(real_data):
    with (real_data / "blueprints/eng_blueprints_train.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    scores = corpus_scores(
        [row["blueprint"] for row in rows], [[row["table_text"]] for row in rows], paper=True
    )
    assert scores == pytest.approx({"chrf": 0.61, "bleu": 0.24}, abs=0.005)
