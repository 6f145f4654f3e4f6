import dataclasses
import json

import pytest

from tatagen.model.huggingface import export_model

from support import ONE_LAYER, PIECES, noisy_params, table_row, write_data


@pytest.fixture
def command(tiny_folder, tmp_path):
    """`eval` on a test split that has no references."""
    data = write_data(tmp_path / "data", test=[table_row(f"A-en-{index}", []) for index in range(2)])
    settings = ["--gin.MIXTURE_OR_TASK_NAME=tata_vanilla_en", "--gin.MAX_NEW_TOKENS=4"]
    return ["eval", tiny_folder, "--data", data, *settings, f"--gin.EVAL_OUTPUT_DIR={tmp_path / 'out'}"]


def test_eval_takes_the_metrics_and_models_that_score_takes(cli, command, tiny_model, tmp_path):
    with_sentinels = dataclasses.replace(ONE_LAYER, vocab_size=PIECES + 100)
    stata = dataclasses.replace(tiny_model, architecture=with_sentinels, params=noisy_params(with_sentinels))
    export_model(stata, tmp_path / "stata")
    flags = ["--metrics", "stata,states_value", "--stata-model", tmp_path / "stata", "--intervals", "--json"]
    status, out, err = cli(*command, *flags)
    assert status == 0, err
    result = json.loads(out)
    assert list(result["intervals"]["overall"]) == ["stata", "states_value"]
    files = [tmp_path / "out/predictions.jsonl", "--tables", tmp_path / "data/test.json"]
    assert json.loads(cli("score", *files, *flags)[1]) == result


@pytest.mark.parametrize(("metrics", "message"), [("chrf", "has a reference"), ("rouge", "no metric called")])
def test_metrics_that_cannot_be_given_are_refused_before_decoding(
    cli, command, monkeypatch, metrics, message
):
    monkeypatch.setattr(
        "tatagen.writing.rounds.generate_as_finished", lambda *_, **__: pytest.fail("decoded")
    )
    status, _, err = cli(*command, "--metrics", metrics)
    assert (status, message in err) == (2, True)
