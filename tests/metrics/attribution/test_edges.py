"""Sentences whose numbers nearly match the table's."""

import pytest

from tatagen.metrics.attribution import Checker
from tatagen.tables import Example, Table, unsupported_numbers

USE = Table(
    title="Use", unit="Percent", grid=(("", "2008", "2018"), ("Urban", 45.2, 61.3), ("Rural", 30.1, 13.2))
)


@pytest.mark.parametrize(
    ("cell", "text", "is_supported"),
    [
        (12, "12,000", False),
        (61.3, "61,300", False),
        (12000, "12,000", True),
        (1.234, "1,234", True),
        (51_400_000, "51.4 million", True),
        (51_900_000, "51.4 million", False),
        (4, "4 million", True),
        (4, "four million", True),
        (4_000_000, "four million", True),
        (61.3, "less than 61", False),
        (61.3, "more than 61", True),
    ],
)
def test_thousands_millions_and_bounds(cell, text, is_supported):
    table = Table(grid=(("", "People"), ("Kito", cell)))
    assert (not unsupported_numbers(f"Kito has {text}.", table, "en")) == is_supported


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("Urban use was 61.3% in 2018, the highest.", [True]),
        ("Urban use was 61.3% in 2018, the lowest.", [False]),
        ("Urban use tripled between 2008 and 2018.", [False]),
    ],
)
def test_claims_are_affirmed_only_where_they_were_tested(text, holds):
    assert [
        claim.holds for claim in Checker.load().check(text, Example(id="a-en-1", table=USE)).claims
    ] == holds
