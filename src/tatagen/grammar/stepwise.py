"""Selectors that take one decision at a time: greedy, roulette and the random baseline."""

import bisect
import itertools
import random

from tatagen.grammar.derivation import Derivation
from tatagen.grammar.forest import Forest
from tatagen.grammar.treebank import Treebank


def greedy(forest: Forest, treebank: Treebank) -> Derivation:
    """Takes the likeliest rule at each choice, and the earlier rule in a tie."""

    def choose(index: int) -> int:
        probabilities = treebank.probabilities(forest.nodes[index])
        return probabilities.index(max(probabilities))

    return forest.derive(choose)


def roulette(forest: Forest, treebank: Treebank, rng: random.Random) -> Derivation:
    """Draws each rule in proportion to its probability."""

    def choose(index: int) -> int:
        probabilities = treebank.probabilities(forest.nodes[index])
        return rng.choices(range(len(probabilities)), probabilities)[0]

    return forest.derive(choose)


def uniform(forest: Forest, rng: random.Random) -> Derivation:
    """Draws one of all the derivations, each as likely as any other."""

    def choose(index: int) -> int:
        # The counts can be too large for floats.
        bounds = list(itertools.accumulate(forest.sizes[index]))
        return bisect.bisect_right(bounds, rng.randrange(bounds[-1]))

    return forest.derive(choose)
