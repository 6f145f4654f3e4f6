"""One way of saying an input: a tree of decisions with text at its leaves."""

import dataclasses
import re
from typing import Any, NamedTuple

from tatagen.grammar.rules import Value
from tatagen.grammar.tokens import with_gaps

# The Penn Treebank's spelling, which tools for labelled brackets know.
_BRACKETS = str.maketrans({"(": "-LRB-", ")": "-RRB-"})


class Span(NamedTuple):
    """`text[start:end]` states `source`."""

    start: int
    end: int
    source: Any


@dataclasses.dataclass(frozen=True, slots=True)
class Derivation:
    """A nonterminal, the rule chosen for it, and what each item of that rule became."""

    symbol: str
    rule: str
    children: tuple["Derivation | str", ...]

    @property
    def terminals(self) -> list[str]:
        """The leaves, from left to right."""
        found: list[str] = []
        for child in self.children:
            found += [child] if isinstance(child, str) else child.terminals
        return found

    @property
    def text(self) -> str:
        """The realisation: the terminals joined by spaces, with none before closing punctuation."""
        return "".join(gap + terminal for gap, terminal in with_gaps(self.terminals))

    @property
    def spans(self) -> list[Span]:
        """Where each `Value` stands in `text`."""
        found, end = [], 0
        for gap, terminal in with_gaps(self.terminals):
            start = end + len(gap)
            end = start + len(terminal)
            if isinstance(terminal, Value):
                found.append(Span(start, end, terminal.source))
        return found

    def brackets(self) -> str:
        """The tree on one line, as `(symbol:rule child child)`."""
        label = re.sub(r"\s", "_", f"{self.symbol}:{self.rule}" if self.rule else self.symbol)
        children = (
            " ".join(child.translate(_BRACKETS).split()) if isinstance(child, str) else child.brackets()
            for child in self.children
        )
        return f"({' '.join([label.translate(_BRACKETS), *children])})"
