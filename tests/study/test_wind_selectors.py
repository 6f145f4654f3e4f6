import random

import pytest
from nltk import edit_distance
from nltk.translate.bleu_score import corpus_bleu

from tatagen.metrics.string_edit import string_edit_distance
from tatagen.metrics.word_bleu import bleu_by_order
from tatagen.study.wind_selectors import splits

RNG = random.Random(0)
WORDS = ["sw", "10-14", "s'ly"]


def test_edit_distance_matches_nltk():
    for _ in range(200):
        first, second = (RNG.choices(WORDS, k=RNG.randint(0, 7)) for _ in range(2))
        assert string_edit_distance(first, second) == edit_distance(first, second, substitution_cost=2)


def test_bleu_matches_nltk_at_each_order():
    texts, references = ([RNG.choices(WORDS, k=RNG.randint(4, most)) for _ in range(30)] for most in (9, 12))
    expected = [corpus_bleu([[words] for words in references], texts, [1 / n] * n) for n in (1, 2, 3, 4)]
    assert bleu_by_order([*map(" ".join, texts)], [*map(" ".join, references)]) == pytest.approx(expected)


def test_each_example_is_tested_once_and_never_trained_on_then():
    pairs = splits(range(53), seed=3)
    assert sorted(example for _, test in pairs for example in test) == list(range(53))
    assert all(sorted(train + test) == list(range(53)) and len(test) in (5, 6) for train, test in pairs)
    assert pairs == splits(range(53), seed=3) != splits(range(53), seed=4)
