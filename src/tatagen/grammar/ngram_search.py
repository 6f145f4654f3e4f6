"""Finds the text that an n-gram model likes best, exactly, without unpacking the forest."""

import collections
import functools
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from tatagen.grammar.derivation import Derivation
from tatagen.grammar.forest import Forest, Items
from tatagen.grammar.ngram_model import END, History, NGramModel
from tatagen.grammar.tokens import Tokeniser, split_words

# The rules chosen so far, from the top down: None, an index, or a pair of trails. Pairs make joining free.
_Trail: TypeAlias = Any
# The best score and trail for each history. Paths with one history have the same futures, so one is kept.
_Paths: TypeAlias = dict[History, tuple[float, _Trail]]


class _Scoring(NamedTuple):
    model: NGramModel
    word_bonus: float
    tokenise: Tokeniser


def best_by_ngrams(
    forest: Forest, model: NGramModel, *, word_bonus: float = 0.0, tokenise: Tokeniser = split_words
) -> Derivation:
    """A derivation of the text with the highest n-gram probability.

    Args:
        forest: The texts to choose from.
        model: A model of any order.
        word_bonus: Added to the log probability for each word, to offset the preference for short texts.
        tokenise: Turns a terminal into the model's words. It must be what split the training text.
    """
    search = _Search(forest, _Scoring(model, word_bonus, tokenise))
    paths = search.through(forest.root, {model.start: (0.0, None)})
    last = max(paths, key=lambda history: paths[history][0] + model.advance(history, (END,))[1])
    rules = _flatten(paths[last][1])
    return forest.derive(lambda _: next(rules))


class _Search:
    """Viterbi search over pairs of a place in the forest and a history.

    A node that is used once takes all its paths together, as in a word lattice. A shared node is solved
    once for each history that reaches it. A lattice would copy it for each use, which can be exponential.
    """

    def __init__(self, forest: Forest, scoring: _Scoring) -> None:
        self._nodes, self._scoring = forest.nodes, scoring
        self._solved: dict[int, dict[History, _Paths]] = {}
        uses: dict[int, int] = collections.Counter()
        for index, node in enumerate(forest.nodes):
            children = [item for body in node.bodies for item in body if isinstance(item, int)]
            for child in children:
                uses[child] += 1
            if not children:
                self._solved[index] = _solved_phrases(node.bodies, scoring)
        self._solved = {index: {} for index, count in uses.items() if count > 1} | self._solved

    def through(self, index: int, arriving: _Paths) -> _Paths:
        leaving: _Paths = {}
        for rule, body in enumerate(self._nodes[index].bodies):
            paths = {history: (score, (trail, rule)) for history, (score, trail) in arriving.items()}
            for item in body:
                if isinstance(item, str):
                    paths = self._terminal(item, paths)
                elif item in self._solved:
                    paths = self._shared(item, paths)
                else:
                    paths = self.through(item, paths)
            for history, path in paths.items():
                if history not in leaving or path[0] > leaving[history][0]:
                    leaving[history] = path
        return leaving

    def _terminal(self, terminal: str, arriving: _Paths) -> _Paths:
        model, word_bonus, tokenise = self._scoring
        words = tuple(tokenise(terminal))
        leaving: _Paths = {}
        for before, (score, trail) in arriving.items():
            history, gain = model.advance(before, words)
            score += gain + word_bonus * len(words)
            if history not in leaving or score > leaving[history][0]:
                leaving[history] = score, trail
        return leaving

    def _shared(self, index: int, arriving: _Paths) -> _Paths:
        solved = self._solved[index]
        leaving: _Paths = {}
        for before, (score, trail) in arriving.items():
            if before not in solved:
                solved[before] = self.through(index, {before: (0.0, None)})
            for history, (gain, inner) in solved[before].items():
                if history not in leaving or score + gain > leaving[history][0]:
                    leaving[history] = score + gain, (trail, inner)
        return leaving


@functools.lru_cache(maxsize=1024)
def _solved_phrases(bodies: tuple[Items, ...], scoring: _Scoring) -> dict[History, _Paths]:
    """A place for the solutions of a node that only lists phrases. Such lists recur from input to input."""
    return {}


def _flatten(trail: _Trail) -> Iterator[int]:
    waiting = [trail]
    while waiting:
        part = waiting.pop()
        if isinstance(part, tuple):
            waiting += reversed(part)
        elif part is not None:
            yield part
