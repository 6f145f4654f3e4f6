import json

import pytest
from llm_support import completion

from tatagen import workflows
from tatagen.errors import InputError
from tatagen.tables import read_examples, read_folder

from support import SAMPLE, table_row, write_data


def llm(service):
    return workflows.LargeModel("stand-in", service.url, parallel=1)


def test_shots_are_training_references_in_the_tables_language(service):
    splits = read_folder(SAMPLE)
    predictions = workflows.infer_with_llm(llm(service), data=SAMPLE, shots=2)
    assert [one.id for one in predictions] == [row.id for row in splits["test"]]
    taught = {text for row in splits["train"] if row.language == "en" for text in row.references}
    tested = {text for row in splits["test"] for text in row.references} - taught
    for request in (one for one in service.requests if "in English" in one["messages"][0]["content"]):
        shown = [one["content"] for one in request["messages"] if one["role"] == "assistant"]
        assert len(shown) == 2 and taught.issuperset(shown)
    assert not any(text in json.dumps(service.requests, ensure_ascii=False) for text in tested)


def test_a_table_is_never_shown_its_own_reference_or_its_twins(service, tmp_path):
    rows = [
        table_row("A-en-1", ["Its own."]),
        table_row("A-fr-1", ["Sa traduction."], grid=(("Ville", "Puits"), ("Kito", 12))),
        table_row("B-en-1", ["A copy's."]),
        table_row("C-en-1", ["Another's."], grid=(("Town", "Wells"), ("Kito", 5))),
    ]
    data = write_data(tmp_path / "data", train=rows, test=rows[:1])
    workflows.infer_with_llm(llm(service), data=data, shots=3)
    assert [one["content"] for one in service.requests[0]["messages"][2:-1:2]] == ["Another's."]
    with pytest.raises(InputError, match="has 4 tables"):
        workflows.infer_with_llm(llm(service), data=data, shots=5)


def test_a_long_table_is_cut_between_cells_and_keeps_its_extremes(service, caplog):
    rows = [["Town", "Wells"], *([f"Town{n}x", 99999 if n == 2500 else 100 + n % 50] for n in range(3000))]
    workflows.infer_with_llm(llm(service), tables=read_examples(rows))
    shown = service.requests[0]["messages"][-1]["content"]
    assert len(shown) < 12_100 and "Town2500x: 99999" in shown and "1 of 1 tables are cut" in caplog.text


def test_a_cut_reply_is_scored_as_no_text(service, cli, tmp_path):
    data = write_data(tmp_path / "data", test=[table_row("A-en-1")])
    for reason, score in (("stop", 1), ("length", 0)):
        service.answer = lambda _, reason=reason: completion("Kito has 12.", reason)
        flags = ["--data", data, "--llm", reason, "--llm-url", service.url]
        assert json.loads(cli("eval", *flags, "--json")[1])["overall"]["chrf"] == score
    assert json.loads(cli("infer", *flags)[1]) == {
        "id": "A-en-1",
        "text": "",
        "stop": "length",
        "generator": "model",
    }


def test_a_large_model_takes_no_settings_of_a_run(service, cli):
    assert cli("infer", "runs/en", *service.flags)[0] == cli("infer", "runs/en", "--shots", "1")[0] == 2
    assert not service.requests
