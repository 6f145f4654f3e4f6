import itertools
import json
import math
import random

import pytest
from nltk import everygrams
from nltk.lm import Laplace, Vocabulary, WittenBellInterpolated

from tatagen.errors import InputError
from tatagen.grammar import NGramModel
from tatagen.grammar.ngram_model import END, START

RNG = random.Random(0)
SENTENCES = [RNG.choices("abcd", weights=(8, 4, 2, 1), k=RNG.randint(0, 7)) for _ in range(12)]


def nltk_model(order):
    """NLTK's Witten-Bell model, over NLTK's add-1 model of single words."""
    grams = [
        [gram for gram in everygrams([START, *words, END], max_len=order) if gram != (START,)]
        for words in SENTENCES
    ]
    words = Laplace(1, vocabulary=Vocabulary([*"abcd", END]))
    words.fit([[gram for gram in sentence if len(gram) == 1] for sentence in grams])
    model = WittenBellInterpolated(order, vocabulary=Vocabulary([*"abcd", START, END]))
    model.fit(grams)
    model.estimator.unigram_score = words.score
    return model


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_probabilities_match_nltk_and_sum_to_one(order):
    model, peer = NGramModel.train(SENTENCES, order), nltk_model(order)
    for history in itertools.product([START, *"abdz"], repeat=order - 1):
        found = [model.probability(word, history) for word in [*"abcdz", END]]
        assert found == pytest.approx([peer.score(word, history) for word in [*"abcdz", END]])
        assert sum(found) == pytest.approx(1)


def test_a_stored_model_scores_a_sentence_as_nltk_does():
    model = NGramModel.from_json(json.loads(json.dumps(NGramModel.train(SENTENCES, 3).to_json())))
    padded, peer = [START, *"aazbda", END], nltk_model(3)
    expected = sum(math.log(peer.score(padded[i], padded[max(i - 2, 0) : i])) for i in range(1, len(padded)))
    assert model.log_probability(padded[1:-1]) == pytest.approx(expected)


@pytest.mark.parametrize("change", [{"order": 0}, {"counts": [[[], 1]]}, {"counts": [[["a"], 0]]}])
def test_a_damaged_model_is_refused(change):
    with pytest.raises(InputError, match=f"is damaged.*{next(iter(change))}"):
        NGramModel.from_json(NGramModel.train(SENTENCES).to_json() | change)


def test_text_that_is_not_split_is_refused():
    with pytest.raises(InputError, match="a list of words"):
        NGramModel.train(["a b"])
