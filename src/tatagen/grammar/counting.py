"""Counts the different texts in a forest, which are fewer than its derivations if it is ambiguous."""

import collections
from collections.abc import Iterable

from tatagen.errors import TatagenError
from tatagen.grammar.forest import Forest
from tatagen.grammar.tokens import split_words

_DONE = 0


def count_realisations(forest: Forest, *, max_states: int = 1_000_000) -> int:
    """The exact number of different word sequences, without listing them.

    The forest is read as an automaton and made deterministic, so that each text has one path. No method is
    fast for every grammar, so this gives up past `max_states`. `Forest.count_derivations` never does.
    """
    automaton = _Automaton(forest, max_states)
    prefixes = {automaton.closure([automaton.push([forest.root], _DONE)]): 1}
    total = 0
    while prefixes:
        longer: dict[frozenset[int], int] = collections.defaultdict(int)
        for state, count in prefixes.items():
            total += count * (_DONE in state)
            for following in automaton.successors(state):
                longer[following] += count
        prefixes = longer
    return total


class _Automaton:
    """A forest as an automaton. A state is a set of stacks, each of what a derivation has still to say."""

    def __init__(self, forest: Forest, max_states: int) -> None:
        self._nodes, self._max_states = forest.nodes, max_states
        self._stacks: list[tuple[str | int, int]] = [("", _DONE)]
        self._ids: dict[tuple[str | int, int], int] = {}
        self._successors: dict[frozenset[int], list[frozenset[int]]] = {}

    def push(self, items: Iterable[str | int], stack: int) -> int:
        parts = [part for item in items for part in (split_words(item) if isinstance(item, str) else [item])]
        for part in reversed(parts):
            if (part, stack) not in self._ids:
                self._ids[part, stack] = len(self._stacks)
                self._stacks.append((part, stack))
            stack = self._ids[part, stack]
        self._check_size()
        return stack

    def _check_size(self) -> None:
        if len(self._stacks) + len(self._successors) > self._max_states:
            raise TatagenError(
                f"Counting different texts needs over {self._max_states:,} states. "
                "Raise max_states, or count derivations instead."
            )

    def closure(self, stacks: Iterable[int]) -> frozenset[int]:
        """Expands nonterminals until each stack is empty or has a word on top."""
        seen = set(stacks)
        waiting = list(seen)
        while waiting:
            top, rest = self._stacks[waiting.pop()]
            if isinstance(top, int):
                new = {self.push(body, rest) for body in self._nodes[top].bodies} - seen
                seen |= new
                waiting += new
        return frozenset(stack for stack in seen if isinstance(self._stacks[stack][0], str))

    def successors(self, state: frozenset[int]) -> list[frozenset[int]]:
        """The state after each word that can come next."""
        if state not in self._successors:
            self._check_size()
            by_word = collections.defaultdict(list)
            for word, rest in (self._stacks[stack] for stack in state - {_DONE}):
                by_word[word].append(rest)
            self._successors[state] = [self.closure(rests) for rests in by_word.values()]
        return self._successors[state]
