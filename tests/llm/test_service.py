"""The client's faults, keys and cache, against a stand-in."""

import json
import threading

import pytest
from llm_support import completion, failure, serve

from tatagen.errors import InputError, TatagenError
from tatagen.llm.replies import read_reply
from tatagen.llm.service import Message, converse
from tatagen.workflows import LargeModel

from support import ROOT

KEY = "sk-a-key-that-must-not-be-shown"
WELLS = ROOT / "examples" / "wells.csv"


def ask(service, *prompts, name="stand-in", **settings):
    def dialogue(prompt):
        return (yield [Message("user", prompt)])

    return converse(LargeModel(name, service.url, **settings), map(dialogue, prompts), len(prompts), "Asking")


def prompt_of(request):
    return request["messages"][-1]["content"]


def test_replies_keep_their_order_and_a_prompt_is_asked_once_ever(service):
    last = threading.Event()

    def answer(request):
        last.set() if prompt_of(request) == "c" else last.wait(10)
        return prompt_of(request).upper()

    service.answer = answer
    for _ in range(2):
        assert [one.text for one in ask(service, *"abacdefghijklm")] == list("ABACDEFGHIJKLM")
    assert len(service.requests) == 13
    ask(service, "a", name="another"), ask(service, "a", options={"temperature": 1})
    assert len(service.requests) == 15


def test_a_run_that_the_service_ended_resumes(service):
    service.answer = lambda request: failure(503) if prompt_of(request) == "c" else "Yes."
    with pytest.raises(TatagenError, match="answers so far are kept"):
        ask(service, *"abc", parallel=1)
    service.answer, service.requests[:] = lambda _: "Now.", []
    assert [one.text for one in ask(service, *"abc")] == ["Yes.", "Yes.", "Now."]
    assert len(service.requests) == 1


def test_a_reply_that_the_server_abandoned_is_asked_for_again(service):
    service.answer = lambda request: completion("Kito", "error") if prompt_of(request) == "b" else "Yes."
    assert ask(service, *"ab")[1] == ("", "rejected")
    service.answer = lambda _: "Now."
    assert [one.text for one in ask(service, *"ab")] == ["Yes.", "Now."]


def test_a_rate_limit_is_waited_out(service):
    answers = iter([failure(429), failure(500), "At last."])
    service.answer = lambda _: next(answers)
    assert ask(service, "a") == [("At last.", "eos")]


def test_a_silent_service_times_out(service, monkeypatch):
    monkeypatch.setattr("tatagen.llm.service._RETRIES", 0)
    over = threading.Event()
    service.answer = lambda _: over.wait(10) and "Late."
    with pytest.raises(TatagenError, match="--llm-timeout"):
        ask(service, "a", timeout=0.05)
    over.set()


def test_replies_with_no_text_are_counted_and_have_none(service, caplog):
    answers = {
        "marked": completion(None, refusal="I will not."),
        "filtered": completion("Kito has", "content_filter"),
        "worded": "I’m sorry, but I can’t help with that.",
        "blank": " \n",
        "null": completion(None),
        "cut": completion("Kito has 12. Lumo has", "length"),
        "long": failure(400, "The context holds 10 tokens."),
        "parts": completion([{"type": "thinking"}, {"type": "text", "text": "Kito has 12."}]),
    }
    service.answer = lambda request: answers[prompt_of(request)]
    *others, parts = ask(service, *answers)
    assert [one.stop for one in others] == [*["refusal"] * 3, "empty", "empty", "length", "rejected"]
    assert not any(one.text for one in others) and parts.text == "Kito has 12."
    assert "3 refused, 2 empty, 1 cut short, 1 rejected" in caplog.text and "10 tokens" in caplog.text


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('<think>Is it 13?</think>\n"Kito has **12**."', ("Kito has 12.", "eos")),
        ("<think>It is", ("", "length")),
        ("Kito\x1b[2J has\x07\n12.", ("Kito has 12.", "eos")),
        ('"Kito" has more than "Lumo"', ('"Kito" has more than "Lumo"', "eos")),
        ("Icant leads, and I canali follow.", ("Icant leads, and I canali follow.", "eos")),
        ("Désolé, je ne peux pas.", ("", "refusal")),
    ],
)
def test_a_reply_is_one_plain_line(content, expected):
    assert read_reply(content, "stop") == expected


@pytest.mark.parametrize(
    ("answer", "status", "remedy"),
    [
        (failure(401, f"{KEY} is wrong."), 2, "TATAGEN_LLM_KEY"),
        (failure(404, "No such model."), 2, "Check --llm"),
        (failure(400, f"Unknown field, {KEY}."), 2, "--llm-option"),
        ((200, {"choices": []}), 1, "OpenAI-compatible"),
        ((200, {"error": {"message": f"{KEY} is over its quota."}}), 1, "over its quota"),
        ((200, "<html>"), 1, "OpenAI-compatible"),
        (f"Your key is {KEY}.", 0, ""),
    ],
)
def test_a_key_is_sent_and_never_shown_or_stored(service, cli, answer, status, remedy, tmp_path, monkeypatch):
    monkeypatch.setenv("TATAGEN_LLM_KEY", KEY)
    service.answer = lambda _: answer
    found, out, err = cli("infer", "--tables", WELLS, *service.flags)
    assert found == status and remedy in err
    assert service.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in out + err + "".join(path.read_text() for path in tmp_path.rglob("*.jsonl"))


def test_openais_key_goes_only_to_its_own_service_or_a_local_one(service, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    urls = ("https://api.openai.com/v1", service.url, "https://other.invalid/v1", "http://api.openai.com/v1")
    assert [LargeModel("m", url).key() for url in urls] == [KEY, KEY, "", ""]
    monkeypatch.setenv("OPENAI_BASE_URL", "https://other.invalid/v1")
    assert [LargeModel("m", url).key() for url in urls] == ["", KEY, KEY, ""]


def test_neither_a_redirect_nor_a_proxy_takes_a_local_request_elsewhere(service, monkeypatch):
    with serve() as other:
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        service.answer = lambda _: (307, {}, {"Location": f"{other.url}/chat/completions"})
        with pytest.raises(InputError, match="--llm-url"):
            ask(service, "a")
        assert service.requests and not other.requests


@pytest.mark.parametrize(
    "url", ["", "localhost:80", f"http://me:{KEY}@localhost/v1", f"http://localhost?k={KEY}"]
)
def test_a_service_must_be_named_by_a_plain_address(cli, url):
    status, out, err = cli("describe", WELLS, "--llm", "m", "--llm-url", url)
    assert (status, out) == (2, "") and "--llm-url" in err and KEY not in err


def test_options_replace_and_drop_the_fields_of_a_request(service, cli):
    options = ["temperature=null", "max_completion_tokens=9", "reasoning_effort=low"]
    _, out, _ = cli("infer", "--tables", WELLS, *service.flags, *(f"--llm-option={one}" for one in options))
    assert json.loads(out)["text"] == "A text."
    del service.requests[0]["messages"]
    assert service.requests == [{"model": "stand-in", "max_completion_tokens": 9, "reasoning_effort": "low"}]
