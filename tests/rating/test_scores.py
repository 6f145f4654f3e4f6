import csv
import json

import pytest
from rating.rating_support import TEXTS, by_truth, send_back, write_pages
from scipy import stats

from tatagen import workflows
from tatagen.errors import InputError
from tatagen.metrics import Resampling
from tatagen.tables.datasets.annotations import read_annotated_folder

# Krippendorff (2011), Computing Krippendorff's Alpha-Reliability: four observers of twelve units.
OBSERVERS = ("123321412...", "1233224125.3", ".3332342251.", "12332441251.")


def means(scores, question="attributable"):
    return {system: one.mean for system, one in scores.overall[question].items()}


def test_answers_go_back_to_their_systems_and_the_file_gives_the_same_scores(tmp_path):
    batch = write_pages(tmp_path, 12, ask=["interpretable", "attributable", "preference"])
    send_back(tmp_path / "out", batch)
    scores = workflows.score_ratings(tmp_path / "out")
    assert means(scores) == {"truthful": 1, "lying": 0, "vague": 0}
    assert means(scores, "interpretable") == {"truthful": 1, "lying": 1, "vague": 0}
    # Wilson's interval for 12 of 12, which three raters do not make 36.
    assert scores.overall["attributable"]["truthful"].interval == pytest.approx(
        (12 / (12 + 1.96**2), 1), abs=1e-4
    )
    assert {(one.a, one.b): one.wins for one in scores.differences["preference"]} == {
        ("lying", "truthful"): (0, 0, 12),
        ("lying", "vague"): (0, 12, 0),
        ("truthful", "vague"): (12, 0, 0),
    }
    assert [(one.alpha, one.items) for one in scores.agreement.values()] == [(1, 36)] * 3
    assert workflows.score_ratings(tmp_path / "out" / "ratings.csv") == scores


def test_the_paired_test_is_the_sign_test_where_answers_are_yes_or_no(tmp_path):
    texts = {
        "a": lambda n: f"Kito has {2 if n < 9 else 1}{n}.",
        "b": lambda n: f"It has {2 if n > 6 else 1}{n}.",
    }
    send_back(tmp_path / "out", write_pages(tmp_path, 11, texts))
    (test,) = workflows.score_ratings(tmp_path / "out", resampling=Resampling(resamples=20_000)).differences[
        "attributable"
    ]
    assert (test.wins, test.difference) == ((7, 2, 2), pytest.approx(-5 / 11))
    assert test.p_value == test.holm_p_value == pytest.approx(stats.binomtest(2, 9).pvalue, abs=0.01)


def test_alpha_is_that_of_krippendorffs_example(tmp_path):
    rows = (
        f"u{n},m,text,r{at},{x}" for at, own in enumerate(OBSERVERS) for n, x in enumerate(own) if x != "."
    )
    (path := tmp_path / "ratings.csv").write_text("\n".join(["id,model,output,rater,fluency", *rows]))
    found = workflows.score_ratings(path).agreement["fluency"]
    assert (round(found.alpha, 3), found.items) == (0.815, 11)


def test_a_shared_text_is_read_once_and_an_empty_one_fails_unread(tmp_path):
    texts = {"truthful": TEXTS["truthful"], "twin": lambda n: f"Kito has {20 + n} wells." * (n > 1)}
    batch = write_pages(tmp_path, 4, texts, raters=2, ask=["attributable", "preference"])
    assert [len(page) for page in batch.pages.values()] == [4, 4]
    send_back(tmp_path / "out", batch, lambda *_: {"attributable": 1})
    scores = workflows.score_ratings(tmp_path / "out")
    assert means(scores) == {"truthful": 1, "twin": 0.5}
    assert (scores.differences["preference"][0].wins, scores.agreement["attributable"].items) == (
        (2, 2, 0),
        4,
    )


def test_an_empty_text_counts_only_once_its_table_has_been_read(tmp_path):
    batch = write_pages(tmp_path, 4, {"a": lambda n: "Kito has 2." * (n > 0), **TEXTS}, raters=1)
    send_back(tmp_path / "out", batch, lambda _, texts: {"attributable": 1} if "has 2" in texts[0] else {})
    assert means(workflows.score_ratings(tmp_path / "out"))["a"] == 1
    send_back(tmp_path / "out", batch, lambda *_: {"attributable": 1})
    assert means(workflows.score_ratings(tmp_path / "out"))["a"] == 0.75


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("t,m,x,ben,5,", "1 or 0"),
        ("t,m,x,ana,0,", "rated this text otherwise"),
        ("t,m,x,ben,1,robot", "or model"),
    ],
)
def test_a_file_from_elsewhere_that_cannot_be_scored_is_refused(tmp_path, row, message):
    (path := tmp_path / "other.csv").write_text(
        f"id,model,output,rater,attributable,labelled_by\nt,m,x,ana,1,\n{row}"
    )
    with pytest.raises(InputError, match=f"row 3.*{message}"):
        workflows.score_ratings(path)


def test_files_of_one_rater_are_joined_unless_they_differ(tmp_path, caplog):
    batch, out = write_pages(tmp_path, raters=["ana"]), tmp_path / "out"
    with pytest.raises(InputError, match="No answers have come back"):
        workflows.score_ratings(out)
    send_back(out, batch, lambda *given: by_truth(*given) if "21" in given[1][0] else {})
    assert workflows.score_ratings(out).overall["attributable"]["lying"].texts == 1
    assert "ana has answered 3 of 18 items" in caplog.text
    send_back(out, batch, name="{} (1).csv")
    assert workflows.score_ratings(out).overall["attributable"]["lying"].texts == 6
    send_back(out, batch, lambda *_: {"interpretable": 0})
    with pytest.raises(InputError, match=r"ana \(1\)\.csv.*Remove the older"):
        workflows.score_ratings(out)


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"batch": "r0"}, "of other pages"),
        ({"rater": "eve"}, "none of"),
        ({"item": 99}, "from 1 to 18"),
        ({"attributable": 3}, "one of 0, 1"),
        ({"attributable": "perhaps"}, "row 2.*must be a number"),
    ],
)
def test_a_file_that_is_not_of_these_pages_is_refused(tmp_path, answers, message):
    send_back(tmp_path / "out", write_pages(tmp_path), lambda *_: answers)
    with pytest.raises(InputError, match=message):
        workflows.score_ratings(tmp_path / "out")


def test_a_text_is_no_formula_in_the_file_and_is_read_back_whole(tmp_path):
    send_back(tmp_path / "out", write_pages(tmp_path, 2, {"odd": "=HYPERLINK({})", "minus": "-{} wells."}))
    workflows.score_ratings(tmp_path / "out")
    rows = csv.reader((tmp_path / "out" / "ratings.csv").read_text("utf-8-sig").splitlines())
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "-"))]
    texts = {one.text for one in read_annotated_folder(str(tmp_path / "out")).annotations}
    assert texts == {"=HYPERLINK(20)", "=HYPERLINK(21)", "-20 wells.", "-21 wells."}


def test_ratings_feed_the_metrics_with_a_text_counted_once(tmp_path, cli):
    def judge(rater, texts):
        return by_truth(rater, texts) | {"fluency": 4 + (rater == "rater1") - 3 * ("has 1" in texts[0])}

    texts = {name: TEXTS[name] for name in ("truthful", "lying")}
    ask = ["interpretable", "attributable", "fluency"]
    send_back(tmp_path / "out", write_pages(tmp_path, 8, texts, ask=ask, model_labelled=True), judge)
    assert "Model-labelled ratings" in cli("ratings", "score", tmp_path / "out")[1]
    ratings = tmp_path / "out" / "ratings.csv"
    for question in ("attributable", "fluency"):
        _, out, _ = cli("meta-eval", ratings, "--metrics", "supported", "--question", question, "--json")
        found = json.loads(out)
        assert (found["overall"]["supported"]["texts"], found["annotations"]) == (16, 48)
        assert (found["overall"]["supported"]["r"], found["labelled_by"]) == (pytest.approx(1), ["model"])
    trained = workflows.train_check(ratings, tmp_path / "weights.json", folds=2)
    assert trained.cross_validated["all"].texts == 16 and trained.cross_validated["all"].r > 0.9
    assert trained.checker.credit == "Fitted to the model-labelled ratings in ratings.csv."


def test_controls_test_each_rater_and_count_for_no_system(tmp_path):
    (earlier := tmp_path / "earlier").mkdir()
    send_back(earlier / "out", write_pages(earlier, 4, {"old": lambda n: f"Kito has {2 - n % 2}{n} in all."}))
    workflows.score_ratings(earlier / "out")
    batch = write_pages(
        tmp_path, raters=["ana", "ben"], controls=earlier / "out" / "ratings.csv", control_count=4
    )
    lenient = {"interpretable": 1, "attributable": 1}
    send_back(
        tmp_path / "out", batch, lambda rater, texts: by_truth(rater, texts) if rater == "ana" else lenient
    )
    scores = workflows.score_ratings(tmp_path / "out")
    found = {one.rater: (one.agreed, one.kappa) for one in scores.controls if one.system == "all"}
    assert found == {"ana": (4, 1), "ben": (2, 0)} and set(means(scores)) == set(TEXTS)
