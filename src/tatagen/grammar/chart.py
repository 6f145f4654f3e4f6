"""Finds every derivation of a sentence in a forest, by dynamic programming (Belz, 2005, section 3.1)."""

import collections
import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tatagen.grammar.derivation import Derivation
from tatagen.grammar.forest import Forest, ForestNode, Items
from tatagen.grammar.rules import Atom
from tatagen.grammar.tokens import Tokeniser, split_words

PARTIAL = "PARTIAL"


class Decision(NamedTuple):
    """The choice of a rule for a nonterminal."""

    symbol: str
    context: tuple[Atom, ...]
    rule: str


class _Edge(NamedTuple):
    """One way to build an entry, from terminals and earlier entries. Part of a body has no decision."""

    decision: Decision | None
    parts: Items


class _Entry(NamedTuple):
    span: tuple[int, int]
    edges: list[_Edge]
    ways: int


@dataclasses.dataclass(frozen=True, kw_only=True)
class Analysis:
    """The derivations of one sentence, packed.

    Attributes:
        complete: Whether the grammar generates the sentence. If not, these are its maximal partial
            derivations.
        words: The sentence's length.
        covered: How many of its words each derivation accounts for.
    """

    complete: bool
    words: int
    covered: int
    _entries: Sequence[_Entry] = dataclasses.field(repr=False)

    def count_derivations(self) -> int:
        return self._entries[-1].ways

    def decision_counts(self) -> dict[Decision, float]:
        """Gives each decision 1/n for each use in each of the n derivations, by an inside-outside pass."""
        entries = self._entries
        outside = [0] * (len(entries) - 1) + [1]
        uses: dict[Decision, int] = collections.defaultdict(int)
        for index in reversed(range(len(entries))):
            for edge in entries[index].edges if outside[index] else ():
                through = outside[index] * _ways(edge, entries)
                if edge.decision:
                    uses[edge.decision] += through
                for part in edge.parts:
                    if isinstance(part, int):
                        outside[part] += through // entries[part].ways
        return {decision: count / self.count_derivations() for decision, count in uses.items()}

    def derivations(self) -> Iterator[Derivation]:
        """Each derivation in turn. A partial one is `PARTIAL` over its fragments and loose words."""
        for rank in range(self.count_derivations()):
            children = self._children(len(self._entries) - 1, rank)
            if self.complete and isinstance(children[0], Derivation):
                yield children[0]
            else:
                yield Derivation(PARTIAL, "", tuple(children))

    def _children(self, index: int, rank: int) -> list[Derivation | str]:
        """Way number `rank` of building an entry."""
        found: list[Derivation | str] = []
        waiting: list[tuple[str | int, int]] = [(index, rank)]
        while waiting:
            part, rank = waiting.pop()
            if isinstance(part, str):
                found.append(part)
                continue
            for edge in self._entries[part].edges:
                if rank < (ways := _ways(edge, self._entries)):
                    break
                rank -= ways
            if edge.decision:
                inner = [
                    child
                    for item in edge.parts
                    for child in ([item] if isinstance(item, str) else self._children(item, rank))
                ]
                found.append(Derivation(edge.decision.symbol, edge.decision.rule, tuple(inner)))
                continue
            for item in reversed(edge.parts):
                rank, own = divmod(rank, 1 if isinstance(item, str) else self._entries[item].ways)
                waiting.append((item, own))
        return found


def analyse(forest: Forest, sentence: str, *, tokenise: Tokeniser = split_words) -> Analysis:
    """Finds all the ways in which a forest generates a sentence.

    Where there is none, it finds the maximal partial derivations: the sequences of fragments that cover
    the most words and, among those, have the fewest fragments. A fragment derives a run of words from any
    node, and is not part of a larger derivation of the same run.

    Args:
        forest: The expansion of the sentence's input.
        sentence: Raw text.
        tokenise: Applied to the sentence and to each terminal. Two words match if it makes them equal, so
            it can fold case or bring the spellings of a number together.
    """
    words = tuple(tokenise(sentence))
    chart = _Chart(forest.nodes, words, tokenise)
    whole = chart.ends(forest.root, 0).get(len(words))
    if whole is None:
        covered = chart.cover()
    else:
        covered = len(words)
        chart.add((0, covered), [_Edge(None, (whole,))])
    return Analysis(complete=whole is not None, words=len(words), covered=covered, _entries=chart.entries)


def _ways(edge: _Edge, entries: Sequence[_Entry]) -> int:
    return math.prod([entries[part].ways for part in edge.parts if isinstance(part, int)])


class _Chart:
    """The matches of nodes to spans of a sentence, each after its parts. Bodies share their splits."""

    def __init__(self, nodes: Sequence[ForestNode], words: tuple[str, ...], tokenise: Tokeniser) -> None:
        self.entries: list[_Entry] = []
        self._nodes, self._words, self._tokenise = nodes, words, tokenise
        self._ends: dict[tuple[int, int], dict[int, int]] = {}
        self._tokens: dict[str, tuple[str, ...]] = {}

    def add(self, span: tuple[int, int], edges: list[_Edge]) -> int:
        self.entries.append(_Entry(span, edges, sum(_ways(edge, self.entries) for edge in edges)))
        return len(self.entries) - 1

    def ends(self, index: int, start: int) -> dict[int, int]:
        """Where a node can end if it begins at `start`, and the entry for each such span."""
        if (index, start) not in self._ends:
            node = self._nodes[index]
            edges = collections.defaultdict(list)
            for rule, body in zip(node.rules, node.bodies, strict=True):
                for end, parts in self._match(body, start).items():
                    edges[end].append(_Edge(Decision(node.symbol, node.context, rule), parts))
            self._ends[index, start] = {end: self.add((start, end), ways) for end, ways in edges.items()}
        return self._ends[index, start]

    def _match(self, body: Items, start: int) -> dict[int, Items]:
        """For each place where a body can end, its one entry, or none if it is empty."""
        reached: dict[int, Items] = {start: ()}
        for item in body:
            edges: dict[int, list[_Edge]] = {}
            for position, before in reached.items():
                found = self._read(item, position) if isinstance(item, str) else self.ends(item, position)
                for end, part in found.items():
                    edges.setdefault(end, []).append(_Edge(None, (*before, part)))
            if not edges:
                return {}
            reached = {end: (self.add((start, end), ways),) for end, ways in edges.items()}
        return reached

    def _read(self, terminal: str, start: int) -> dict[int, str]:
        if terminal not in self._tokens:
            self._tokens[terminal] = tuple(self._tokenise(terminal))
        end = start + len(self._tokens[terminal])
        return {end: terminal} if self._words[start:end] == self._tokens[terminal] else {}

    def cover(self) -> int:
        """Adds the entry for the maximal partial derivations, and gives the number of words in them."""
        fragments = self._fragments()
        scores, covers = [(0, 0)], [self.add((0, 0), [_Edge(None, ())])]
        for end, word in enumerate(self._words, 1):
            options = [(scores[-1], _Edge(None, (covers[-1], word)))]
            for fragment in fragments[end]:
                start = self.entries[fragment].span[0]
                covered, pieces = scores[start]
                options.append(((covered + end - start, pieces - 1), _Edge(None, (covers[start], fragment))))
            scores.append(max(score for score, _ in options))
            covers.append(self.add((0, end), [edge for score, edge in options if score == scores[-1]]))
        return scores[-1][0]

    def _fragments(self) -> dict[int, list[int]]:
        """The entries of the fragments that end at each position."""
        whole = {
            entry
            for index in range(len(self._nodes))
            for start in range(len(self._words))
            for end, entry in self.ends(index, start).items()
            if end > start
        }
        inside: set[int] = set()
        by_end = collections.defaultdict(list)
        for index in reversed(range(len(self.entries))):
            span, edges, _ = self.entries[index]
            if index in whole and index not in inside:
                by_end[span[1]].append(index)
            if index in whole or index in inside:
                parts = (part for edge in edges for part in edge.parts if isinstance(part, int))
                inside.update(part for part in parts if self.entries[part].span == span)
        return by_end
