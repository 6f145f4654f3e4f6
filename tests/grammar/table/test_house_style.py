"""The teacher spells units as a data set's references do."""

import itertools

import pytest

from tatagen.grammar.table.plans import teach
from tatagen.tables import Example, Table

SALES = Table(
    title="Sales of Acme (in million U.S. dollars)", grid=(("", "Sales"), ("2018", 80), ("2019", 96))
)
SHARES = Table(
    title="Wealth by group", unit="Percent", grid=(("Top 10%", 61), ("Bottom 50%", 7), ("Rest", 32))
)
IN_WORDS = "Its rivals made 5 million U.S. dollars, or 9 percent more."
IN_SIGNS = "Its rivals made $5 million, or 9% more."


def taught(table, *references):
    lessons = teach([Example(id="a-en-0", table=table, references=references)])
    return " ".join(one.text for one in itertools.islice(lessons, 12))


def test_money_and_percentages_are_in_words_where_most_references_have_them_so():
    text = taught(SALES, IN_WORDS, IN_WORDS, IN_SIGNS)
    assert "96 million U.S. dollars" in text and "20 percent" in text
    assert "$" not in text and "%" not in text


@pytest.mark.parametrize("references", [(), (IN_SIGNS,), (IN_SIGNS, IN_WORDS)])
def test_the_signs_stay_otherwise(references):
    text = taught(SALES, *references)
    assert "$96 million" in text and "20%" in text
    assert "96 million U.S. dollars" not in text


def test_a_label_keeps_its_sign():
    text = taught(SHARES, IN_WORDS)
    assert "61 percent" in text and "Top 10%" in text
    assert "10 percent" not in text and "61%" not in text
