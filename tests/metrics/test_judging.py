"""`score`, `compare` and `meta_evaluate` with metrics that read the table or were trained."""

import dataclasses
import statistics
import types
import unicodedata

import pytest
import sacrebleu

from tatagen.errors import InputError
from tatagen.metrics import MetricModels, Resampling
from tatagen.metrics.attribution import Checker
from tatagen.tables import Example, Prediction, Table
from tatagen.tables.datasets.annotations import ANNOTATIONS_FILE, Annotation, read_annotations
from tatagen.workflows import score
from tatagen.workflows.scoring import compare, meta_evaluate

FEW = Resampling(resamples=100)
TABLE = Table(title="Wells", grid=(("", "2020"), ("Kito", 12), ("Lumo", 7)))
REFERENCES = ("Kito a 12 puits creusés.", "Lumo has just 7 of the wells.")
EXAMPLES = [
    Example(id=f"A-{language}-{index}", table=TABLE, references=REFERENCES)
    for language in ("en", "fr")
    for index in range(8)
]


@dataclasses.dataclass
class LengthScorer:
    """Has StATA's interface, and records what it is asked."""

    seen_tables: frozenset[str] | None = frozenset()
    calibrated: bool = True
    needs_references: bool = False
    signature: str = "stata|length"
    calls: list = dataclasses.field(default_factory=list)

    def score(self, texts, examples):
        self.calls.append(list(zip(texts, examples, strict=True)))
        return [types.SimpleNamespace(score=0.5 + len(t) / 1000, probability=len(t) / 100) for t in texts]


def saying(text, examples=EXAMPLES):
    return [Prediction(id=example.id, text=text) for example in examples]


def judged(examples=EXAMPLES):
    """Two systems, of which the first is right and the second only on every other table."""
    return [
        Annotation(example=example, text=text, system=system, understandable=True, label=label)
        for index, example in enumerate(examples)
        for system, text, label in [
            ("good", "Kito has 12 wells" + "!" * index, True),
            ("mixed", f"Lumo has {7 if index % 2 else 99}.", index % 2 == 1),
        ]
    ]


def test_tables_without_references_are_scored_if_no_metric_needs_one():
    examples = [EXAMPLES[0], Example(id="B-en-1", table=Table(grid=(("Kito", 5),)))]
    alone = score(saying("Kito has 12.", examples), examples, metrics=["unsupported_number"])
    beside = score(saying("Kito has 12.", examples), examples, metrics=["unsupported_number", "chrf"])
    assert (alone.overall["unsupported_number"], alone.counts) == (0.5, {"en": 2})
    assert (beside.overall["unsupported_number"], beside.counts) == (0, {"en": 1})


def test_check_is_the_mean_verdict():
    checker, texts = Checker.load(), ["Kito has 12 wells.", "Kito has 99 99 99"]
    predictions = [Prediction(id=row.id, text=text) for row, text in zip(EXAMPLES, texts, strict=False)]
    expected = statistics.fmean(checker.check(text, EXAMPLES[0]).score for text in texts)
    assert score(predictions, EXAMPLES[:2], metrics=["check"]).overall["check"] == pytest.approx(expected)


def test_statas_two_metrics_run_the_model_once_and_not_on_tables_that_it_saw():
    scorer = LengthScorer(seen_tables=frozenset({"A-0"}))
    options = {"metrics": "stata,stata_probability", "models": MetricModels(stata=scorer), "paper": True}
    scores = score(saying("x" * 20), EXAMPLES, **options)
    assert scores.overall == pytest.approx({"stata": 0.52, "stata_probability": 0.2})
    assert [len(call) for call in scorer.calls] == [14]
    assert scores.notes["stata"] == "Of only 14 of the 16 tables: it was trained on the other 2."
    with pytest.raises(InputError, match="would not be held out"):
        score(saying("x", EXAMPLES[:1]), EXAMPLES[:1], **options)


def test_a_model_that_does_not_record_its_tables_is_marked_and_not_meta_evaluated():
    options = {"metrics": ["stata"], "models": MetricModels(stata=LengthScorer(seen_tables=None))}
    assert score(saying("x"), EXAMPLES, **options).notes["stata"].startswith("Not held out")
    with pytest.raises(InputError, match="--assume-unseen"):
        meta_evaluate(judged(), **options)
    assert meta_evaluate(judged(), **options, assume_unseen=True, resampling=FEW).overall["stata"].texts == 32


@pytest.mark.parametrize(
    ("metrics", "models", "message"),
    [
        ("stata_probability", MetricModels(stata=LengthScorer(calibrated=False)), "not calibrated"),
        ("chrf", MetricModels(stata="runs/stata"), "--stata-model is given, but unused"),
        ("chrf", MetricModels(bertscore_layer=3), "--bertscore-layer is given, but unused"),
    ],
)
def test_a_model_that_cannot_serve_is_refused(metrics, models, message):
    with pytest.raises(InputError, match=message):
        score(saying("x"), EXAMPLES, metrics=metrics, models=models)


@pytest.mark.parametrize("paper", [False, True])
def test_a_comparison_holds_each_systems_own_scores(paper):
    examples = [dataclasses.replace(EXAMPLES[0], references=REFERENCES * 2), *EXAMPLES[1:]]
    a, b = saying("Lumo has just 7"), saying("Kito a 12 puits neufs")
    options = {"metrics": "bleu,parent", "paper": paper}
    result = compare(a, b[::-1], examples, **options, resampling=FEW)
    for side, predictions in (("a", a), ("b", b)):
        alone = score(predictions, examples, **options)
        for ours, theirs in [
            (result.overall, alone.overall),
            (result.by_language["fr"], alone.by_language["fr"]),
        ]:
            assert {name: getattr(found, side) for name, found in ours.items()} == theirs


def test_a_comparison_keeps_to_the_languages_that_both_systems_wrote():
    result = compare(saying("a"), saying("b", EXAMPLES[8:]), EXAMPLES, resampling=FEW)
    assert (result.counts, result.languages_left_out) == ({"fr": 8}, ("en",))
    with pytest.raises(InputError, match="no language in common"):
        compare(saying("a", EXAMPLES[:8]), saying("b", EXAMPLES[8:]), EXAMPLES)
    with pytest.raises(InputError, match="missing 1 of the 16"):
        compare(saying("a"), saying("b", EXAMPLES[1:]), EXAMPLES)


def test_correlations_are_of_each_texts_own_score_overall_by_language_and_within_system():
    def expected(rows):
        scores = [sacrebleu.CHRF(lowercase=True).sentence_score(row.text, REFERENCES).score for row in rows]
        return pytest.approx(statistics.correlation(scores, [row.label for row in rows]))

    rows = judged()
    result = meta_evaluate(rows, metrics="chrf,unsupported_number", resampling=FEW)
    assert result.overall["chrf"].r == expected(rows)
    assert result.by_language["fr"]["chrf"].r == expected(rows[16:])
    assert result.by_system["mixed"]["chrf"].r == expected(rows[1::2])
    assert result.by_system["good"]["chrf"].r is None
    assert result.overall["unsupported_number"].r == pytest.approx(-1)
    assert (result.overall["chrf"].texts, result.overall["chrf"].tables) == (32, 8)
    french = meta_evaluate(rows, metrics="chrf", languages=["FR"], resampling=FEW)
    assert french.overall["chrf"] == result.by_language["fr"]["chrf"]


@pytest.mark.parametrize(
    ("text", "system", "left"),
    [
        (REFERENCES[0], "", REFERENCES[1:]),
        (unicodedata.normalize("NFD", REFERENCES[0]), "human", REFERENCES[1:]),
        ("kito  a 12\u00a0puits creusés", "human", REFERENCES[1:]),
        ("Kito a 12 puitz creusés.", "reference", REFERENCES[1:]),
        ("Kito a 13 puits creusés.", "model", REFERENCES),
        ("Something else.", "reference", REFERENCES),
    ],
)
def test_a_reference_is_never_scored_against_itself(text, system, left):
    scorer = LengthScorer(needs_references=True)
    row = Annotation(example=EXAMPLES[0], text=text, system=system, understandable=True, label=True)
    meta_evaluate([row], metrics="stata", models=MetricModels(stata=scorer))
    assert [example.references for _, example in scorer.calls[0]] == [left]


def test_a_tables_only_reference_is_left_out_of_the_metrics_that_need_one():
    example = Example(id="B-en-1", table=TABLE, references=REFERENCES[:1])
    alone = Annotation(example=example, text=REFERENCES[0], understandable=True, label=True)
    result = meta_evaluate([*judged(), alone], metrics="chrf,states_value", resampling=FEW)
    assert [found.texts for found in result.overall.values()] == [32, 33]
    assert result.notes == {
        "chrf": "32 of 33 texts remain. Left out 1 that have no reference but themselves."
    }


def test_a_trained_metric_never_meets_its_tables_in_any_language():
    scorer = LengthScorer(seen_tables=frozenset(f"A-{index}" for index in range(5)))
    options = {"metrics": "chrf,stata,stata_probability", "models": MetricModels(stata=scorer)}
    result = meta_evaluate(judged(), **options, resampling=FEW)
    (asked,) = scorer.calls
    assert {example.id[-1] for _, example in asked} == set("567")
    assert result.notes["stata"] == "12 of 32 texts remain. Left out 20 on tables that it was trained on."
    assert result.overall["chrf"].texts == 32
    assert meta_evaluate(judged(), **options, same_texts=True, resampling=FEW).overall["chrf"].texts == 12
    with pytest.raises(InputError, match=r"No text is left to score\. stata: 0 of 10"):
        meta_evaluate(judged(EXAMPLES[:5]), metrics="stata", models=options["models"])


def test_the_shipped_check_is_measured_on_every_text_whether_or_not_it_has_seen_the_table():
    checker = Checker.load()
    ids = ["-en-".join(key.rsplit("-", 1)) for key in sorted(checker.seen_tables)[:10]]
    for rows in (judged(), judged([Example(id=name, table=TABLE) for name in ids])):
        found = meta_evaluate(rows, metrics="check", resampling=FEW).overall["check"]
        scores = [checker.check(row.text, row.example).score for row in rows]
        assert found.r == pytest.approx(statistics.correlation(scores, [row.label for row in rows]))


def test_on_the_real_annotations_a_reference_is_not_its_own_match(real_data):
    rows = read_annotations(real_data / "tata" / ANNOTATIONS_FILE)
    scorer = LengthScorer(needs_references=True)
    references = [row for row in rows if row.system == "reference"]
    meta_evaluate(references, metrics="stata", models=MetricModels(stata=scorer), resampling=FEW)
    texts = {(row.example.id, row.text): row for row in references}.values()
    pairs = zip(texts, scorer.calls[0], strict=True)
    assert all(len(example.references) < len(row.example.references) for row, (_, example) in pairs)
