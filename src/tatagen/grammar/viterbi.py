"""Selectors that weigh whole derivations: the likeliest, the k likeliest, and the likeliest string."""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

from tatagen.errors import require
from tatagen.grammar.derivation import Derivation
from tatagen.grammar.forest import Forest
from tatagen.grammar.tokens import split_words
from tatagen.grammar.treebank import Treebank

K_BEST = 50


def viterbi(forest: Forest, treebank: Treebank, *, word_bonus: float = 0.0) -> Derivation:
    """The derivation whose decisions have the highest joint probability.

    `word_bonus` is added to the log probability for each word, to offset the preference for short ones.
    """
    costs = _best_costs(forest, treebank, word_bonus)
    return forest.derive(lambda index: costs[index].index(min(costs[index])))


def k_best(forest: Forest, treebank: Treebank, k: int) -> list[tuple[Derivation, float]]:
    """The `k` likeliest derivations, or all if there are fewer, in order and with their log probabilities."""
    ranking = _Ranking(forest, treebank)
    return [(ranking.derivation(rank), -cost) for rank, cost in enumerate(ranking.costs(k))]


def likeliest_string(forest: Forest, treebank: Treebank, *, k: int = K_BEST) -> Derivation:
    """The best derivation of the text whose derivations, among the `k` likeliest, sum highest."""
    ranking = _Ranking(forest, treebank)
    costs = ranking.costs(k)
    sums: dict[tuple[str, ...], float] = {}
    first: dict[tuple[str, ...], int] = {}
    for rank, cost in enumerate(costs):
        words = ranking.words(forest.root, rank)
        first.setdefault(words, rank)
        sums[words] = sums.get(words, 0.0) + math.exp(costs[0] - cost)
    return ranking.derivation(first[max(sums, key=sums.__getitem__)])


def _best_costs(forest: Forest, treebank: Treebank, word_bonus: float) -> list[list[float]]:
    """For each rule of each node, the negative log probability of its best derivation."""
    costs: list[list[float]] = []
    best: list[float] = []
    for node in forest.nodes:
        row = []
        for probability, body in zip(treebank.probabilities(node), node.bodies, strict=True):
            cost = -math.log(probability)
            for item in body:
                if isinstance(item, int):
                    cost += best[item]
                elif word_bonus:
                    cost -= word_bonus * len(split_words(item))
            row.append(cost)
        costs.append(row)
        best.append(min(row))
    return costs


class _Candidate(NamedTuple):
    cost: float
    rule: int
    # Which of its derivations each item of the body takes; always 0 for a terminal.
    ranks: tuple[int, ...]


class _Ranking:
    """Lists each node's derivations in order, only as far as needed (Huang and Chiang, 2005)."""

    def __init__(self, forest: Forest, treebank: Treebank) -> None:
        self._forest = forest
        self._best = _best_costs(forest, treebank, 0.0)
        self._lists: dict[int, tuple[list[_Candidate], Iterator[_Candidate]]] = {}
        self._words: dict[tuple[int, int], tuple[str, ...]] = {}

    def costs(self, k: int) -> list[float]:
        require(k >= 1, "k", k, "at least 1")
        root = self._forest.root
        self._reach(root, k - 1)
        return [candidate.cost for candidate in self._lists[root][0][:k]]

    def derivation(self, rank: int) -> Derivation:
        rules = self._rules(self._forest.root, rank)
        return self._forest.derive(lambda _: next(rules))

    def words(self, index: int, rank: int) -> tuple[str, ...]:
        if (index, rank) not in self._words:
            words: list[str] = []
            for item, own in self._items(index, rank):
                words += split_words(item) if isinstance(item, str) else self.words(item, own)
            self._words[index, rank] = tuple(words)
        return self._words[index, rank]

    def _rules(self, index: int, rank: int) -> Iterator[int]:
        yield self._reach(index, rank)[rank].rule
        for item, own in self._items(index, rank):
            if isinstance(item, int):
                yield from self._rules(item, own)

    def _items(self, index: int, rank: int) -> Iterator[tuple[str | int, int]]:
        _, rule, ranks = self._reach(index, rank)[rank]
        return zip(self._forest.nodes[index].bodies[rule], ranks, strict=True)

    def _reach(self, index: int, rank: int) -> list[_Candidate]:
        """A node's best derivations, as far as `rank` if it has that many."""
        if index not in self._lists:
            self._lists[index] = [], self._in_order(index)
        found, more = self._lists[index]
        while len(found) <= rank and (candidate := next(more, None)):
            found.append(candidate)
        return found

    def _in_order(self, index: int) -> Iterator[_Candidate]:
        bodies = self._forest.nodes[index].bodies
        heap = [
            _Candidate(cost, rule, (0,) * len(bodies[rule])) for rule, cost in enumerate(self._best[index])
        ]
        heapq.heapify(heap)
        while heap:
            cost, rule, ranks = candidate = heapq.heappop(heap)
            yield candidate
            for place, (item, rank) in enumerate(zip(bodies[rule], ranks, strict=True)):
                if isinstance(item, int) and len(found := self._reach(item, rank + 1)) > rank + 1:
                    step = found[rank + 1].cost - found[rank].cost
                    raised = (*ranks[:place], rank + 1, *ranks[place + 1 :])
                    heapq.heappush(heap, _Candidate(cost + step, rule, raised))
                # Stopping at the first raised rank gives each candidate one predecessor, so none repeats.
                if rank:
                    break
