import pytest

from tatagen.metrics import FAST_METRICS, Resampling
from tatagen.metrics.attribution import Checker
from tatagen.tables import Example, Prediction, Table
from tatagen.workflows import compare, score

TABLE = Table(title="Wells", grid=(("Town", "Wells"), ("Kito", 12), ("Lumo", 7)))
EXAMPLES = [Example(id=f"A-en-{number}", table=TABLE) for number in range(12)]
TRUE, FALSE, UNKNOWN = "Kito has 12 wells.", "Lumo has 12 wells.", "The loan came from Aldar."
SHARES = ["supported", "contradicted"]


def system(*texts):
    return [Prediction(id=one.id, text=texts[at % len(texts)]) for at, one in enumerate(EXAMPLES)]


def test_the_shares_are_of_all_sentences_that_assert_something():
    texts = system(f"{TRUE} {TRUE} {FALSE}", UNKNOWN, "Wells.", "")
    scores = score(texts, EXAMPLES, metrics=SHARES, intervals=Resampling())
    assert scores.overall == {"supported": 2 / 4, "contradicted": 1 / 4}
    assert all(low < scores.overall[name] < high for name, (low, high) in scores.intervals.overall.items())
    assert [part.partition("|")[0] for part in scores.signature.split()][:2] == SHARES


def test_saying_nothing_gets_neither():
    assert score(system(""), EXAMPLES, metrics=SHARES).overall == {"supported": 0, "contradicted": 0}


def test_two_systems_can_be_told_apart():
    found = compare(system(FALSE), system(TRUE), EXAMPLES, metrics=SHARES).overall
    assert [found[name].difference for name in SHARES] == [1, -1]
    assert found["supported"].p_value == pytest.approx(0, abs=0.01)


def test_each_text_is_checked_once_for_all_three_metrics(monkeypatch):
    calls, real = [], Checker.check
    monkeypatch.setattr(Checker, "check", lambda *arguments: calls.append(1) or real(*arguments))
    score(system(TRUE, FALSE), EXAMPLES, metrics=["supported", "check", "repetition", "contradicted"])
    assert len(calls) == len(EXAMPLES)


def test_fast_is_the_group_that_it_was():
    assert not {*SHARES} & {*FAST_METRICS}
