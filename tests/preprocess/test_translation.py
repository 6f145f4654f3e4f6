import http.server
import json
import threading
import types

import pytest

from tatagen.blueprints import Blueprint, BlueprintFile, Entry, Pair
from tatagen.errors import InputError, TatagenError
from tatagen.experiment.settings import load_settings
from tatagen.preprocess.google_translate import KEY_VARIABLE, google_translator
from tatagen.preprocess.parallel import attach_to_parallel, same_numbers
from tatagen.preprocess.profile import Profile
from tatagen.preprocess.translation import local_translator, translate_blueprints
from tatagen.tables import Example, Table

KEY = "a-made-up-key"
TABLE = Table(grid=())
SETTINGS = load_settings(Profile, "gin/blueprints/paper.gin").translation


def entry(name, reference, *pairs):
    blueprint = Blueprint(tuple(Pair(answer=answer, question=question) for answer, question in pairs))
    return Entry(id=name, table=TABLE, reference=reference, blueprint=blueprint)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("6.8 of 1,200", "١٢٠٠ 6,8", True),
        ("1,200", "1 200", True),
        ("6.8", "68", False),
        ("3 and 4", "3", False),
    ],
)
def test_numbers_agree_however_they_are_written(first, second, same):
    assert same_numbers(first, second) == same_numbers(second, first) == same


def test_blueprints_are_attached_only_to_references_that_are_parallel():
    english = ("It is 6.8.", "It is high.", "It was 5.")
    examples = [
        Example(id="A-en-1", table=TABLE, references=english),
        Example(id="A-sw-1", table=TABLE, references=("Sita.", "Juu.", "Tano."), was_translated=True),
        Example(id="A-fr-1", table=TABLE, references=("C'est 6,8.", "C'est haut.", "C'était 4.", "Fin.")),
        Example(id="A-ha-1", table=TABLE, references=("Daya.",), was_translated=True),
        Example(id="B-pt-1", table=TABLE, references=("Um.",), was_translated=True),
    ]
    file = BlueprintFile(
        kind="english", entries=tuple(entry("A-en-1", text, (text, "?")) for text in english[:2])
    )
    whole = attach_to_parallel(file, examples)
    attached = {added.reference: added.blueprint.pairs[0].answer for added in whole.entries[2:]}
    assert attached == {"Sita.": english[0], "Juu.": english[1], "C'est 6,8.": english[0]}
    assert whole.history[-1]["left_out"] == {
        "no_english_blueprint": [["A-sw-1", 2]],
        "not_parallel": [["A-fr-1", 1], ["A-fr-1", 2], ["A-ha-1", 0]],
        "no_english_reference": [["A-fr-1", 3], ["B-pt-1", 0]],
    }


def test_the_structure_survives_any_translation_and_changed_numbers_are_flagged():
    pairs = [("13%", "How many?"), ("6.8 children", "In 2014?"), ("Mali", "Where in 2014?")]
    english = BlueprintFile(
        kind="english", entries=(entry("A-en-1", "E", *pairs), entry("A-fr-1", "F", *pairs))
    )
    french = {"How many?": "a. | b", "6.8 children": "6,8 enfants", "In 2014?": "En 2014 ?", "Mali": " "}
    french["Where in 2014?"] = "Où en 2015 ?"

    def ask(prompts, **options):
        return {prompt: [french[prompt.removeprefix("<2fr> ")]] for prompt in prompts}

    file = translate_blueprints(english, SETTINGS, local_translator(SETTINGS, ask))
    assert (file.kind, file.entries[0]) == ("translated", english.entries[0])
    assert (
        file.entries[1].blueprint.render()
        == "13%. a. [bar] b | 6,8 enfants. En 2014 ? | Mali. Où en 2015 ? |"
    )
    assert file.entries[1].changed_numbers == (2,)
    assert file.history[-1]["counts"]["empty_translations"] == 1


class Service(http.server.BaseHTTPRequestHandler):
    """Cloud Translation v2 as its documentation describes it, after any scripted replies."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["X-goog-api-key"], body))
        status, message = (self.server.script and self.server.script.pop(0)) or (200, None)
        if message is None:
            reply = {"data": {"translations": [{"translatedText": text.upper()} for text in body["q"]]}}
        else:
            reply = {"error": {"code": status, "message": message}}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def service(monkeypatch, tmp_path):
    with http.server.HTTPServer(("127.0.0.1", 0), Service) as server:
        server.requests, server.script, server.waits = [], [], []
        server.translate = google_translator(f"http://127.0.0.1:{server.server_port}/v2", tmp_path)
        monkeypatch.setenv(KEY_VARIABLE, KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("tenacity.nap.time", types.SimpleNamespace(sleep=server.waits.append))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_requests_are_plain_text_within_the_limits_with_the_key_in_a_header(service):
    texts = [*(f"é & {n}" for n in range(200)), *(f"{n} {'x' * 2000}" for n in range(4))]
    assert service.translate(texts, "yo") == {text: text.upper() for text in texts}
    assert [len(body["q"]) for *_, body in service.requests] == [128, 74, 2]
    for path, key, body in service.requests:
        assert (path, key, body["source"], body["target"], body["format"]) == ("/v2", KEY, "en", "yo", "text")


def test_passing_failures_are_retried_with_back_off(service):
    service.script += [(403, "User Rate Limit Exceeded"), (429, "Quota"), (503, "Busy"), (200, "no data")]
    assert service.translate(["a"], "fr") == {"a": "A"}
    assert service.waits == [1, 2, 4, 8]


@pytest.mark.parametrize(("status", "attempts"), [(403, 1), (400, 1), (500, 8)])
def test_a_lasting_failure_keeps_what_was_paid_for_and_never_shows_the_key(
    service, status, attempts, caplog, tmp_path
):
    texts = [f"text {n}" for n in range(130)]
    service.script += [None, *[(status, f"Daily Limit Exceeded for {KEY}")] * attempts]
    with pytest.raises(TatagenError, match="Daily Limit Exceeded") as failure:
        service.translate(texts, "fr")
    assert len(service.requests) == 1 + attempts
    assert len(service.translate(texts, "fr")) == 130
    assert service.requests[-1][2]["q"] == texts[128:]
    assert KEY not in str(failure.value) + caplog.text + next(tmp_path.rglob("*.jsonl")).read_text()


def test_a_missing_key_names_its_variable(service, monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE)
    with pytest.raises(InputError, match=KEY_VARIABLE):
        service.translate(["a"], "fr")
    assert not service.requests


def test_an_endpoint_that_would_expose_a_key_is_refused(tmp_path):
    with pytest.raises(InputError, match="GOOGLE_ENDPOINT") as failure:
        google_translator(f"http://127.0.0.1/v2?key={KEY}", tmp_path)
    assert KEY not in str(failure.value)
