import collections

import pytest

from tatagen.errors import InputError
from tatagen.tables.datasets.folds import fold_numbers

IDS = [f"FR1-FR2-{language}-{index}" for language in ("en", "sw") for index in range(23)]


def test_a_table_has_one_fold_in_every_language_and_repeat():
    *numbers, repeat = fold_numbers([*IDS, f"{IDS[0]}#2"], 5)
    assert numbers[:23] == numbers[23:]
    assert repeat == numbers[0]


def test_folds_differ_in_size_by_at_most_one_table():
    assert collections.Counter(fold_numbers(IDS[:23], 5)) == {0: 5, 1: 5, 2: 5, 3: 4, 4: 4}


def test_folds_follow_the_seed_and_not_the_order_of_the_rows():
    assert fold_numbers(IDS[::-1], 5) == fold_numbers(IDS, 5)[::-1]
    assert fold_numbers(IDS, 5, seed=1) != fold_numbers(IDS, 5)


def test_fewer_tables_than_folds_are_refused():
    with pytest.raises(InputError, match="5 folds need at least 5 tables, and there are 1"):
        fold_numbers(["A-en-1", "A-fr-1"] * 5, 5)
