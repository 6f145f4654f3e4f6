"""The numbers of a model's sentences are traced to their cells."""

from plan_support import YEARS

from tatagen.tables import Example
from tatagen.writing.tracing import traced


def test_a_change_is_traced_to_the_value_in_the_sentence_before(caplog):
    parts = (
        "In 2018, 48% of rural households had a well.",
        "This is up 27 percentage points from 21% in 2006.",
    )
    ((_, second),) = traced([Example(id="T-en-1", table=YEARS)], [parts])
    change = second.numbers[0]
    assert (second.text[change.start : change.end], change.source) == ("27", "derived")
    assert set(change.cells) == {(2, 1), (2, 3)} and "does not support" not in caplog.text
