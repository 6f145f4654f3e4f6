import collections
import json
import re

import pytest

from tatagen.errors import InputError
from tatagen.grammar import (
    Choice,
    Decision,
    Treebank,
    analyse,
    expand,
    labelled_brackets,
    nonterminal,
)


def by_rule(analysis):
    return {decision.rule: count for decision, count in analysis.decision_counts().items()}


def shares(derivations):
    uses = collections.Counter(rule for decisions in derivations for rule in decisions)
    return pytest.approx({rule: count / len(derivations) for rule, count in uses.items()})


def test_every_derivation_is_found_and_shares_one_count(toys):
    ambiguous = 0
    for toy, forest, trees in toys:
        for words in dict.fromkeys(tree.words for tree in toy.rng.choices(trees, k=3)):
            matching = [tree for tree in trees if tree.words == words]
            analysis = analyse(forest, " ".join(words))
            assert analysis.complete and analysis.covered == len(words)
            assert sorted(d.brackets() for d in analysis.derivations()) == sorted(
                t.brackets for t in matching
            )
            assert by_rule(analysis) == shares([tree.decisions for tree in matching])
            ambiguous += len(matching) > 1
    assert ambiguous > 50


def subtrees(tree):
    return {tree}.union(*map(subtrees, tree.within))


def covers(words, fragments):
    """Every way to split words into fragments and loose words."""
    if not words:
        yield ()
        return
    for first in (words[0], *(tree for tree in fragments if tree.words == words[: len(tree.words)])):
        for rest in covers(words[1 if isinstance(first, str) else len(first.words) :], fragments):
            yield (first, *rest)


def merit(cover):
    fragments = [part for part in cover if not isinstance(part, str)]
    return sum(len(tree.words) for tree in fragments), -len(fragments)


def test_maximal_partial_derivations_match_enumeration(toys):
    checked = 0
    for toy, forest, trees in toys:
        words = tuple(toy.rng.choices("aabbz", k=4))
        if any(tree.words == words for tree in trees):
            continue
        every = set().union(*map(subtrees, trees))
        inner = {child for tree in every for child in tree.within if child.words == tree.words}
        options = list(covers(words, [tree for tree in every - inner if tree.words]))
        top = max(map(merit, options))
        best = [cover for cover in options if merit(cover) == top]

        analysis = analyse(forest, " ".join(words))
        assert (analysis.complete, analysis.words, analysis.covered) == (False, 4, top[0])
        assert sorted(d.brackets() for d in analysis.derivations()) == sorted(
            f"(PARTIAL {' '.join(getattr(part, 'brackets', part) for part in cover)})" for cover in best
        )
        assert by_rule(analysis) == shares([sum((getattr(p, "decisions", ()) for p in c), ()) for c in best])
        checked += top[0] > 0
    assert checked > 60


@nonterminal
def maybe():
    return {"said": "a", "unsaid": ""}


@nonterminal
def many(n):
    return {"all": [maybe()] * n}


def test_derivations_too_many_to_list_are_counted():
    analysis = analyse(expand(many(100)), "a " * 50)
    # 100 choose 50.
    assert analysis.count_derivations() == 100891344545564193334812497256
    assert by_rule(analysis) == {"all": 1, "said": 50, "unsaid": 50}


def test_a_tokeniser_decides_which_words_match():
    forest = expand(many(1))
    assert not analyse(forest, "A").complete
    assert analyse(forest, "A", tokenise=lambda text: text.lower().split()).complete


def test_the_treebank_is_written_as_brackets_that_nltk_reads(caplog):
    from nltk import Tree

    analyses = [analyse(expand(many(3)), text) for text in ("a", "a z")]
    rows = [line.split("\t") for line in labelled_brackets(analyses, most=2)]
    assert [row[:2] for row in rows] == [["1", "1/3"]] * 2 + [["2", "1/3"]] * 2
    trees = [Tree.fromstring(row[2]) for row in rows]
    assert [(tree.label(), tree.leaves()) for tree in trees[1:3]] == [
        ("many:all", ["a"]),
        ("PARTIAL", ["a", "z"]),
    ]
    assert "Sentence 1 has 3 derivations, of which 2 are written" in caplog.text


@nonterminal
def voice(*context):
    return Choice({"active": "does", "passive": "is done", "middle": "gets done"}, context)


@pytest.fixture
def treebank():
    sentences = [("formal", "is done")] * 2 + [("casual", "does")] * 5
    return Treebank.train((analyse(expand(voice(tone, 1)), text) for tone, text in sentences), prior_weight=2)


def probabilities(treebank, *context):
    return treebank.probabilities(expand(voice(*context)).nodes[-1])


def test_the_plain_model_adds_one_to_each_count(treebank):
    assert probabilities(treebank.without_contexts(), "formal", 1) == pytest.approx([0.6, 0.3, 0.1])


def test_a_context_refines_the_coarser_model_as_far_as_it_was_seen(treebank):
    assert probabilities(treebank, "unseen", 1) == pytest.approx([0.6, 0.3, 0.1])
    # (counts + 2 * coarser) / (2 + 2), once and then again.
    assert probabilities(treebank, "formal", 2) == pytest.approx([0.3, 0.65, 0.05])
    assert probabilities(treebank, "formal", 1) == pytest.approx([0.15, 0.825, 0.025])


def test_a_treebank_survives_json(treebank):
    again = Treebank.from_json(json.loads(json.dumps(treebank.to_json())))
    assert probabilities(again, "formal", 1) == pytest.approx([0.15, 0.825, 0.025])


def test_a_context_that_json_would_change_is_refused():
    with pytest.raises(InputError, match="A decision of voice"):
        Treebank({Decision("voice", ((1, 2),), "active"): 1}).to_json()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"format": "other"}, "format is not"),
        ({"prior_weight": 0}, "$.prior_weight"),
        ({"counts": [["voice", [], "active", -1]]}, "$.counts[0][3]"),
        ({"counts": [["voice", [[]], "active", 1]]}, "$.counts[0][1][0]"),
    ],
)
def test_a_damaged_treebank_is_refused(treebank, change, message):
    with pytest.raises(InputError, match=f"t.json.*{re.escape(message)}"):
        Treebank.from_json(treebank.to_json() | change, "t.json")
