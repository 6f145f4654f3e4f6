"""Small random grammars, and brute force over them that shares no code with the engine."""

import itertools
import random
from typing import NamedTuple

import pytest

from tatagen.grammar import Choice, expand, nonterminal
from tatagen.grammar.wind import SAMPLE, read_corpus, train_generator


class Tree(NamedTuple):
    """A derivation as brute force sees it. `within` holds the subtrees of its children."""

    words: tuple
    decisions: tuple
    brackets: str
    within: tuple


class Toy:
    """`rules[n]` holds nonterminal n's bodies: text, and the numbers of lower nonterminals.

    Two words, empty bodies and shared nonterminals make these grammars very ambiguous.
    """

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.root = rng.randint(1, 4)
        self.rules = [
            [
                [rng.choice(["a", "b", "a b", *range(n), *range(n)]) for _ in range(rng.randint(0, 3))]
                for _ in range(rng.randint(1, 3))
            ]
            for n in range(self.root + 1)
        ]

    @nonterminal
    def node(self, n):
        rules = {
            f"{n}.{index}": [item if isinstance(item, str) else self.node(item) for item in body]
            for index, body in enumerate(self.rules[n])
        }
        return Choice(rules, (n,))

    def forest(self):
        return expand(self.node(self.root))

    def trees(self, n=None):
        n = self.root if n is None else n
        for index, body in enumerate(self.rules[n]):
            options = [
                [Tree(tuple(item.split()), (), item, ())] if isinstance(item, str) else self.few_trees(item)
                for item in body
            ]
            for children in itertools.product(*options):
                yield Tree(
                    sum((child.words for child in children), ()),
                    sum((child.decisions for child in children), (f"{n}.{index}",)),
                    f"({' '.join([f'node:{n}.{index}', *(child.brackets for child in children)])})",
                    tuple(child for child in children if child.decisions),
                )

    def few_trees(self, n=None):
        return list(itertools.islice(self.trees(n), 301))


@pytest.fixture(scope="session")
def toys():
    """Grammars with 2 to 300 derivations, each with its forest and the list of them all."""
    found = ((toy, toy.few_trees()) for toy in map(Toy, range(220)))
    return [(toy, toy.forest(), trees) for toy, trees in found if 2 <= len(trees) <= 300]


@pytest.fixture(scope="session")
def sample_generator():
    return train_generator(read_corpus(SAMPLE / "corpus.tsv"))[0]
