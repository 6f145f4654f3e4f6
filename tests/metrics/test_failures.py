import pytest

from tatagen.metrics.failures import find_failures
from tatagen.tables import Example, Prediction, Table, read_examples

TABLE = Table(title="Wells", unit="Percent", grid=(("", "2006", "2018"), ("Urban", 15, 29)))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Use rose from 15 percent in 2006 to 29 percent in 2018.", []),
        ("en", "Use stayed the same, at 15% in 2006 and 15% in 2018.", []),
        ("en", "Use increased from 15 percent to 15 percent.", ["equal_numbers"]),
        ("fr", "L'usage est passé de 15 % à 15 %.", ["equal_numbers"]),
        ("en", "In towns, asilimia 29 ya wanawake have a well.", ["mixed_languages"]),
        ("sw", "The share of the homes with a well is 29%.", ["mixed_languages"]),
        ("en", "Use is 29% in the town in the town in the town.", ["loop"]),
        ("en", "The proportion of homes that are near a well.", ["unfinished"]),
        ("en", "Although most homes have a well.", ["unfinished"]),
        ("en", "Use is higher in towns than in", ["unfinished"]),
        ("sw", "Kiwango kiko juu kwa pointi 14 za asilimia.", []),
        ("sw", "Kiwango kilipanda kutoka asilimia 15 hadi asilimia.", ["unfinished"]),
        ("en", "Blueprint: 29. How many? |", ["no_text"]),
    ],
)
def test_each_failure_is_found_and_no_other(language, text, expected):
    assert (
        find_failures(Prediction(id="t", text=text), Example(id="t", language=language, table=TABLE))
        == expected
    )


def test_few_dev_references_are_taken_for_failures(real_data):
    rows = read_examples(real_data / "tata" / "dev.json")[::3]
    found = [find_failures(Prediction(id=row.id, text=text), row) for row in rows for text in row.references]
    assert sum(map(bool, found)) < 0.03 * len(found)
