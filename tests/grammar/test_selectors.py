import collections
import math
import random

import pytest

from tatagen.grammar import (
    Decision,
    NGramModel,
    Treebank,
    best_by_ngrams,
    expand,
    fit_word_bonus,
    greedy,
    k_best,
    likeliest_string,
    nonterminal,
    roulette,
    uniform,
    viterbi,
)


def trained(toy, trees):
    """A treebank of random counts, and each tree's add-1 log probability worked out directly."""
    counts, logs = {}, {}
    for n, bodies in enumerate(toy.rules):
        own = {f"{n}.{index}": toy.rng.uniform(0, 9) for index in range(len(bodies))}
        counts |= {Decision("node", (), rule): count for rule, count in own.items()}
        logs |= {rule: math.log((count + 1) / (sum(own.values()) + len(own))) for rule, count in own.items()}
    return Treebank(counts), {tree.brackets: sum(map(logs.get, tree.decisions)) for tree in trees}


@pytest.mark.parametrize("bonus", [0, 0.7])
def test_viterbi_finds_the_likeliest_derivation(toys, bonus):
    for toy, forest, trees in toys:
        treebank, scores = trained(toy, trees)
        scores = {tree.brackets: scores[tree.brackets] + bonus * len(tree.words) for tree in trees}
        found = viterbi(forest, treebank, word_bonus=bonus)
        assert scores[found.brackets()] == pytest.approx(max(scores.values()))


@pytest.mark.parametrize("k", [4, 1000])
def test_the_k_best_are_the_top_of_the_full_list(toys, k):
    for toy, forest, trees in toys:
        treebank, scores = trained(toy, trees)
        found = {derivation.brackets(): score for derivation, score in k_best(forest, treebank, k)}
        assert list(found.values()) == pytest.approx(sorted(scores.values(), reverse=True)[:k])
        assert found == pytest.approx({brackets: scores[brackets] for brackets in found})


def test_the_likeliest_string_sums_over_derivations(toys):
    differs = 0
    for toy, forest, trees in toys:
        treebank, scores = trained(toy, trees)
        sums = collections.Counter()
        for tree in trees:
            sums[" ".join(tree.words)] += math.exp(scores[tree.brackets])
        text = likeliest_string(forest, treebank, k=300).text
        assert sums[text] == pytest.approx(max(sums.values()))
        differs += text != viterbi(forest, treebank).text
    assert differs > 3


@pytest.mark.parametrize(("order", "bonus"), [(1, 0), (2, 0), (2, 1.1), (3, 0.9), (4, 1.3)])
def test_the_ngram_search_finds_the_best_of_all_texts(toys, order, bonus):
    for toy, forest, trees in toys:
        model = NGramModel.train([toy.rng.choices("ab", k=toy.rng.randint(0, 6)) for _ in range(5)], order)

        def score(words, model=model):
            padded = ["<start >", *words, "<end >"]
            logs = (math.log(model.probability(padded[i], padded[:i])) for i in range(1, len(padded)))
            return sum(logs) + bonus * len(words)

        words = {tree.brackets: tree.words for tree in trees}
        found = best_by_ngrams(forest, model, word_bonus=bonus)
        assert score(words[found.brackets()]) == pytest.approx(max(map(score, set(words.values()))))


@nonterminal
def letters(n):
    return {letter: [letters(n - 1), letter] for letter in "ab"} if n else {"none": ""}


def test_the_ngram_search_does_not_unpack_shared_nodes():
    model = NGramModel.train([["a", "b"] * 10], 2)
    assert best_by_ngrams(expand(letters(90)), model).text == " ".join("ab" * 45)


@nonterminal
def fork():
    return {"wide": letters(2), "narrow": "c"}


FORK = Treebank({Decision("fork", (), "wide"): 5, Decision("fork", (), "narrow"): 3})


def test_greedy_takes_the_likeliest_step_even_into_a_worse_derivation():
    # 0.6 / 4 against 0.4.
    assert (greedy(expand(fork()), FORK).text, viterbi(expand(fork()), FORK).text) == ("a a", "c")


@pytest.mark.parametrize(
    ("select", "narrow"), [(lambda forest, rng: roulette(forest, FORK, rng), 0.4), (uniform, 0.2)]
)
def test_draws_follow_their_distribution(select, narrow):
    forest, rng = expand(fork()), random.Random(0)
    drawn = collections.Counter(select(forest, rng).text for _ in range(3000))
    expected = dict.fromkeys(("a a", "a b", "b a", "b b"), (1 - narrow) / 4) | {"c": narrow}
    assert {text: count / 3000 for text, count in drawn.items()} == pytest.approx(expected, abs=0.025)


@nonterminal
def run(n):
    return {"stop": "", "go": ["a", run(n - 1)]} if n else {"stop": ""}


def test_the_fitted_bonus_brings_length_to_that_of_the_references():
    forest, model = expand(run(6)), NGramModel.train([["a"] * n for n in (1, 2, 6, 6, 6)], 2)

    def select(forest, bonus):
        return best_by_ngrams(forest, model, word_bonus=bonus)

    assert select(forest, 0).text == "a"
    assert select(forest, fit_word_bonus(select, [(forest, "a " * 6)])).text == "a a a a a a"
    assert fit_word_bonus(select, [(forest, "a")]) == 0
