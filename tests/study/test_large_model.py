"""One file runs a fine-tuned model, the grammar and a served model, whose ratings come back to its report."""

import pytest
from llm_support import completion, draft_in
from rating.rating_support import send_back
from study.study_support import section

from tatagen import workflows
from tatagen.errors import InputError
from tatagen.metrics import Resampling
from tatagen.rating.batch import read_batch

from support import SAMPLE

GRID = "gin/studies/large_model.gin"


def answer(request):
    if "draft: " in request["messages"][1]["content"]:
        return draft_in(request)
    return "It was shown examples." if len(request["messages"]) > 2 else completion(None, refusal="No.")


def test_outputs_go_out_for_rating_and_come_back(grid, service, cli, tmp_path, caplog):
    service.answer, out = answer, tmp_path / "study"
    flags = [
        f"--gin_file={GRID}",
        "--gin.TEST_TABLES=4",
        "--gin.MACROS={'FINETUNE_STEPS': 2}",
        *service.flags,
    ]
    command = ["study", grid, *flags, "--data", SAMPLE, "--out", out]
    assert "three-shot/en/test: decode" in cli(*command, "--dry-run")[1] and not service.requests
    assert cli(*command)[0] == 0
    asked = len(service.requests)
    assert cli(*command)[0] == 0 and len(service.requests) == asked

    assert cli("ratings", "pages", out, "--out", out / "ratings", "--raters", "ana,ben")[0] == 0
    passes = lambda _, texts: {"interpretable": 1, "attributable": int("examples" not in texts[0])}  # noqa: E731
    send_back(out / "ratings", read_batch(out / "ratings"), passes)
    options = {"out": tmp_path / "report", "resampling": Resampling(resamples=100)}
    report = workflows.report([out], **options)
    rated = {name: row[-1][:5] for name, row in section(report, "Human ratings").items()}
    assert rated.pop("vanilla, tiny")
    assert rated == {"grammar": "1.000", "selected": "1.000", "three-shot": "0.000", "zero-shot": "0.000"}
    assert section(report, "replies with no text")["zero-shot"] == ["4", "0", "0", "0"]
    assert section(report, "agreement between raters")["attributable"][1] == "1.00"

    service.answer = lambda _: "Another model's text."
    assert cli(*command, "--llm", "another")[0] == 0
    _, report, err = cli("report", out, "--out", tmp_path / "report", "--resamples", "100")
    assert "three-shot" not in section(report, "Human ratings") and "whose texts have changed" in err
    assert "zero-shot" not in section(report, "Human ratings")


def test_a_large_model_must_be_named_before_anything_is_trained(grid, tmp_path):
    with pytest.raises(InputError, match=r"zero-shot.*--llm NAME"):
        workflows.study([grid, GRID], data=SAMPLE, out=tmp_path / "study")
    assert not (tmp_path / "study").exists()
