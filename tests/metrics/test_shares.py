import pytest

from tatagen.errors import InputError
from tatagen.metrics import FAST_METRICS, corpus_scores, load_metrics
from tatagen.tables import Example, Table

EXAMPLE = Example(id="A-en-1", table=Table(grid=(("", "2020"), ("Kito", 0.57), ("Lumo", 13.2))))


def score(name, *texts):
    metric = load_metrics([name])[name]
    return metric.score(metric.measure(texts, [EXAMPLE] * len(texts)))


def test_the_shares_count_texts_and_not_numbers():
    texts = ("Kito has 57% and Lumo 13,2.", "Kito has 88, 89 or 90.", "It was 2020.", "في Kito ٥٧ و ٩٩")
    assert score("unsupported_number", *texts) == 2 / 4
    assert score("states_value", *texts[:3]) == 1 / 3
    assert score("states_value", texts[3]) == 1


def test_saying_nothing_avoids_both_faults_but_states_no_value():
    assert [score(name, "") for name in ("unsupported_number", "repetition", "states_value")] == [0, 0, 0]


def test_a_loop_repeats_and_a_sentence_does_not():
    assert score("repetition", "Kito has more wells than Lumo has.") == 0
    assert score("repetition", "Доля семей выросла до " * 10) > 0.8


def test_names_are_read_loosely_and_fast_stands_for_those_without_a_download():
    assert list(load_metrics("States-Value, fast")) == list(dict.fromkeys(["states_value", *FAST_METRICS]))


def test_plain_strings_cannot_be_given_a_metric_that_reads_the_table():
    with pytest.raises(InputError, match="parent needs each text's table"):
        corpus_scores(["a"], [["a"]], metrics=["parent"])


def test_a_difference_is_an_unsupported_number_only_if_it_is_wrong():
    from tatagen.metrics.shares import UnsupportedNumber
    from tatagen.tables import read_examples

    (row,) = read_examples([["Town", "2010", "2020"], ["Kito", 40, 57], ["Lumo", 70, 90]], title="Wells")
    texts = [f"In Kito, wells rose by {change}, from 40 in 2010 to 57 in 2020." for change in (17, 23)]
    assert UnsupportedNumber().text_scores(texts, [row, row]) == [False, True]
