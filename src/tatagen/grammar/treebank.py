"""Probabilities of decisions, from the derivations of raw text (Belz, 2005, section 3.1)."""

import collections
import dataclasses
import itertools
import logging
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Self

import msgspec

from tatagen.errors import require
from tatagen.grammar.chart import Analysis, Decision
from tatagen.grammar.forest import ForestNode
from tatagen.grammar.rules import Atom
from tatagen.storage.versions import StoredFormat

_log = logging.getLogger(__name__)
_FORMAT = StoredFormat(name="tatagen treebank", key="version", version=1, remedy="Train the model again.")
PRIOR_WEIGHT = 10.0


@dataclasses.dataclass
class _StoredTreebank:
    prior_weight: Annotated[float, msgspec.Meta(ge=1e-9, lt=1e15)]
    counts: list[tuple[str, tuple[Atom, ...], str, Annotated[float, msgspec.Meta(ge=0, lt=1e15)]]]


class Treebank:
    """How likely each of a node's rules is.

    The paper's model adds 1 to each rule's count, and normalises over the rules that the node offers. Each
    further fact of a context refines that: its own counts are added to the coarser distribution, which
    weighs as much as `prior_weight` sentences. With no counts, all of a node's rules are equally likely.
    """

    def __init__(self, counts: Mapping[Decision, float], *, prior_weight: float = PRIOR_WEIGHT) -> None:
        require(0 < prior_weight < math.inf, "prior_weight", prior_weight, "a number above 0")
        self.counts, self.prior_weight = dict(counts), prior_weight
        self._tables: dict[tuple[Atom, ...], dict[str, float]] = {}
        for (symbol, context, rule), count in self.counts.items():
            for length in range(len(context) + 1):
                table = self._tables.setdefault((symbol, *context[:length]), {})
                table[rule] = table.get(rule, 0.0) + count

    @classmethod
    def train(cls, analyses: Iterable[Analysis], *, prior_weight: float = PRIOR_WEIGHT) -> Self:
        """Adds up the fractional counts of each sentence's decisions."""
        counts: dict[Decision, float] = collections.defaultdict(float)
        for analysis in analyses:
            for decision, count in analysis.decision_counts().items():
                counts[decision] += count
        return cls(counts, prior_weight=prior_weight)

    def without_contexts(self) -> Self:
        """The paper's plain model, from the same counts."""
        symbols = dict.fromkeys(decision.symbol for decision in self.counts)
        return type(self)(
            {
                Decision(symbol, (), rule): count
                for symbol in symbols
                for rule, count in self._tables[(symbol,)].items()
            }
        )

    def probabilities(self, node: ForestNode) -> list[float]:
        """The probability of each of the node's rules. They sum to 1."""
        size = len(node.rules)
        probabilities, weight = [1 / size] * size, float(size)
        for length in range(len(node.context) + 1 if size > 1 else 0):
            if (table := self._tables.get((node.symbol, *node.context[:length]))) is None:
                break
            counts = [table.get(rule, 0.0) for rule in node.rules]
            total = sum(counts) + weight
            probabilities = [(c + weight * p) / total for c, p in zip(counts, probabilities, strict=True)]
            weight = self.prior_weight
        return probabilities

    def to_json(self) -> dict[str, Any]:
        rows: list[Any] = [
            [symbol, list(context), rule, count] for (symbol, context, rule), count in self.counts.items()
        ]
        for row in rows:
            is_plain = all(isinstance(fact, Atom) for fact in row[1])
            require(is_plain, f"A decision of {row[0]}", row, "in a context of text, numbers or None")
        return _FORMAT.stamp(prior_weight=self.prior_weight, counts=rows)

    @classmethod
    def from_json(cls, data: object, source: str = "treebank") -> Self:
        """The inverse of `to_json`. `source` names the file in messages."""
        stored = _FORMAT.convert(data, source, _StoredTreebank)
        counts = {Decision(symbol, context, rule): count for symbol, context, rule, count in stored.counts}
        return cls(counts, prior_weight=stored.prior_weight)


def labelled_brackets(analyses: Iterable[Analysis], *, most: int = 1000) -> Iterator[str]:
    """A line for each derivation: its sentence's number from 1, its share `1/n` and its tree, between tabs.

    Only the first `most` derivations of a sentence are written, with a warning if it has more.
    """
    for number, analysis in enumerate(analyses, 1):
        total = analysis.count_derivations()
        if total > most:
            _log.warning("Sentence %d has %d derivations, of which %d are written.", number, total, most)
        for derivation in itertools.islice(analysis.derivations(), most):
            yield f"{number}\t1/{total}\t{derivation.brackets()}"
