"""The numbers of a model's sentences are traced to their cells."""

from plan_support import YEARS

from tatagen.claims.table_index import index_of
from tatagen.claims.texts import judge_text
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


def test_no_number_of_a_supported_sentence_is_in_doubt(caplog):
    true = "The share of households with a well rose in two of two areas between 2006 and 2018."
    assert judge_text(true, index_of(YEARS, "en"))[0].verdict == "supported"
    traced([Example(id="T-en-1", table=YEARS)], [[true]])
    assert not caplog.text
    traced([Example(id="T-en-1", table=YEARS)], [["In 2018, 77% of rural households had a well."]])
    assert "does not support 77" in caplog.text
