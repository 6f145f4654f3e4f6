import json

import gin
import pytest
import seqio

import tatagen.tasks
from tatagen.errors import InputError
from tatagen.metrics import FAST_METRICS
from tatagen.model.vocabulary import load_vocabulary
from tatagen.tables import Prediction
from tatagen.tasks.metric_fns import lexical_scores, metric_fn, references_or_text
from tatagen.workflows import score

from support import table_row, write_data

ROWS = [table_row("B-en-1", ["Kito has 12.", "Lumo has 7."]), table_row("B-en-2"), table_row("B-en-3", [])]
TEXTS = ["Lumo has 7.", "Kito has 19.", "Kito has 19."]


@pytest.fixture(autouse=True)
def clear_gin():
    yield
    gin.clear_config()


def target(references):
    fields = {"id": b"B-en-1", "title": b"", "unit_of_measure": b"", "table_data": b'[["Kito", 12]]'}
    return references_or_text("", fields | {"references": references}, is_target=True)


def test_seqio_reports_what_score_does_and_logs_plain_references(tmp_path, vocabulary_file):
    tatagen.tasks.register("judged", data_dir=write_data(tmp_path, dev=ROWS), vocabulary=vocabulary_file)
    evaluator = seqio.Evaluator(
        *("judged_vanilla_en", seqio.EncDecFeatureConverter(pack=False), "validation"),
        sequence_length={"inputs": 64, "targets": 64},
        logger_cls=[seqio.JSONLogger],
        log_dir=str(tmp_path),
    )
    outputs = [load_vocabulary(vocabulary_file).encode(text) for text in TEXTS]
    padded = [(index, [*ids, 1, *[0] * (30 - len(ids))]) for index, ids in enumerate(outputs)]
    metrics, _ = evaluator.evaluate(compute_metrics=True, step=1, predict_fn=lambda dataset: padded)
    predictions = [Prediction(id=row["example_id"], text=t) for row, t in zip(ROWS, TEXTS, strict=True)]
    expected = score(predictions, tmp_path / "dev.json", metrics=FAST_METRICS).overall
    assert metrics.result()["judged_vanilla_en"] == pytest.approx(expected)
    assert expected["unsupported_number"] == 0.5
    logged = (tmp_path / "judged_vanilla_en-000001.jsonl").read_text().splitlines()
    assert json.loads(logged[0])["target"] == ROWS[0]["table_text"]


def test_gin_chooses_the_metrics_unless_they_were_fixed():
    gin.parse_config("EVAL_METRICS = ['states_value']")
    assert metric_fn()([target([b"x"])], ["Kito has 12."]) == {"states_value": 1}
    assert metric_fn(["chrf"])([target([b"x"])], ["x"]) == {"chrf": 1}


def test_a_split_without_references_gets_the_metrics_that_need_none():
    assert metric_fn(["chrf", "states_value"])([target([])], ["Kito has 12."]) == {"states_value": 1}


def test_stata_needs_a_loaded_scorer():
    with pytest.raises(InputError, match="STATA_SCORER"):
        metric_fn(["stata"])([target([])], ["x"])


def test_another_projects_task_needs_only_references():
    targets = [references_or_text("", {"references": texts}, is_target=True) for texts in ([b"a b c d"], [])]
    assert lexical_scores(targets, ["a b c d", "stray"]) == pytest.approx({"chrf": 1, "bleu": 1})
