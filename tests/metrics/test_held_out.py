"""The weights of `check` never score a table that they were fitted to."""

import json
from dataclasses import replace

import pytest

from tatagen import workflows
from tatagen.errors import InputError
from tatagen.metrics.attribution import Checker, fit_checker
from tatagen.metrics.attribution.checker import DEV_WEIGHTS
from tatagen.metrics.stata.splits import Selection, divide
from tatagen.tables import Example, Prediction, Table, read_examples
from tatagen.tables.datasets.annotations import ANNOTATIONS_FILE, Annotation, read_annotations
from tatagen.tables.datasets.folds import table_keys

TABLE = Table(title="Wells", grid=(("Town", "Wells"), ("Kito", 12), ("Lumo", 7)))
TRUE, FALSE = "Kito has 12 wells.", "Kito has 99 wells."


def judged(contrary=None):
    """Ten tables in two languages. The raters of one may get everything the wrong way round."""
    return [
        Annotation(
            example=Example(id=f"A-{language}-{index}", table=TABLE),
            text=text,
            understandable=True,
            label=(text == TRUE) != (index == contrary),
        )
        for index in range(10)
        for language in ("en", "fr")
        for text in (TRUE, FALSE)
    ]


def test_a_tables_own_labels_change_no_score_of_it_in_any_language(tmp_path):
    def scores(annotations):
        fit_checker(annotations).save(tmp_path / "weights.json")
        checker = Checker.load(tmp_path / "weights.json")
        return [checker.check(TRUE, Example(id=name, table=TABLE)).score for name in ("A-sw-3", "B-en-1")]

    (seen, unseen), (seen_after, unseen_after) = scores(judged()), scores(judged(contrary=3))
    assert seen == seen_after and unseen > unseen_after


def test_a_table_is_known_by_its_values_under_another_id():
    copied = Table(grid=(("", 2010, 2020), ("Kito", 12, 13), ("Lumo", 7, 8)))

    def rows(contrary):
        found = judged(contrary)
        return [
            replace(row, example=replace(row.example, table=copied)) if row.example.id[-1] == "3" else row
            for row in found
        ]

    renamed = Example(id="mine", table=replace(copied, title="Puits"))
    assert (
        fit_checker(rows(None)).check(TRUE, renamed).score == fit_checker(rows(3)).check(TRUE, renamed).score
    )


def test_statas_default_split_learns_no_test_table_under_any_id(real_data):
    rows = read_annotations(real_data / "tata" / ANNOTATIONS_FILE)
    splits = divide(rows, Selection(stata_split="dev", stata_languages=None), "qe")
    seen = {key for row in splits["train"] + splits["validation"] for key in table_keys(row.example)}
    assert all(seen.isdisjoint(table_keys(row)) for row in read_examples(real_data / "tata" / "test.json"))


def test_weights_with_no_folds_refuse_the_tables_that_they_saw(tmp_path):
    replace(fit_checker(judged()), folds=()).save(tmp_path / "weights.json")
    tables = [Example(id="A-en-3", table=TABLE)]
    with pytest.raises(InputError, match=r"such as A-en-3, .* `train-check`"):
        workflows.check([Prediction(id="A-en-3", text=TRUE)], tables, model=tmp_path / "weights.json")


@pytest.mark.parametrize("weights", [None, DEV_WEIGHTS], ids=["shipped", "the selector's"])
def test_the_shipped_weights_for_a_table_are_those_fitted_without_it(real_data, weights):
    checker = Checker.load(weights)
    assert checker.seen_tables <= frozenset().union(*(fold.tables for fold in checker.folds))
    if weights:
        fold, rows = checker.folds[0], read_annotations(real_data / "tata" / ANNOTATIONS_FILE)
        others = [
            row for row in rows if row.split == "dev" and fold.tables.isdisjoint(table_keys(row.example))
        ]
        assert fit_checker(others).weights == pytest.approx(fold.weights, abs=0.005)


def test_the_default_check_scores_all_of_tatas_test_tables_with_no_caveat(cli, real_data, tmp_path):
    tables = real_data / "tata" / "test.json"
    rows = [row for row in json.loads(tables.read_text(encoding="utf-8")) if "-en-" in row["example_id"]]
    lines = (json.dumps({"id": row["example_id"], "text": row["table_text"][0]}) for row in rows)
    (tmp_path / "p.jsonl").write_text("\n".join(lines))
    status, out, err = cli("score", tmp_path / "p.jsonl", "--tables", tables, "--metrics=check", "--json")
    assert (status, "notes" in json.loads(out), "held out" in err) == (0, False, False)
    assert "|folds:5|" in json.loads(out)["signature"]
