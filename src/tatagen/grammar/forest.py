"""The packed AND/OR forest of everything that a grammar can say about one input."""

import dataclasses
import functools
import math
import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from tatagen.errors import InputError
from tatagen.grammar.derivation import Derivation
from tatagen.grammar.rules import Atom, Body, Choice, Symbol

MAX_DEPTH = 100
MAX_NODES = 1_000_000

Items: TypeAlias = tuple[str | int, ...]
"""An AND node: terminals, and the indices of OR nodes."""


class NothingToSayError(InputError):
    """No rule of the grammar leads to a text for this input."""


class ForestNode(NamedTuple):
    """An OR node: a nonterminal with its arguments applied. `rules[i]` names `bodies[i]`."""

    symbol: str
    context: tuple[Atom, ...]
    rules: tuple[str, ...]
    bodies: tuple[Items, ...]


@dataclasses.dataclass(frozen=True)
class Forest:
    """Every derivation of one input, packed. Each node is in one of them, and follows those that it uses."""

    nodes: tuple[ForestNode, ...]

    @property
    def root(self) -> int:
        return len(self.nodes) - 1

    @functools.cached_property
    def sizes(self) -> list[list[int]]:
        """The number of derivations that begin with each rule of each node."""
        sizes: list[list[int]] = []
        totals: list[int] = []
        for node in self.nodes:
            sizes.append(
                [math.prod([totals[item] for item in body if isinstance(item, int)]) for body in node.bodies]
            )
            totals.append(sum(sizes[-1]))
        return sizes

    def count_derivations(self) -> int:
        """The exact number of derivations, in time linear in the forest."""
        return sum(self.sizes[self.root])

    def derive(self, choose: Callable[[int], int]) -> Derivation:
        """Builds a derivation from the top down and left to right. `choose(node)` gives a rule's index."""

        def build(index: int) -> Derivation:
            node, rule = self.nodes[index], choose(index)
            children = [item if isinstance(item, str) else build(item) for item in node.bodies[rule]]
            return Derivation(node.symbol, node.rules[rule], tuple(children))

        return build(self.root)


def expand(start: Symbol) -> Forest:
    """Applies every rule that an input allows. A nonterminal with equal arguments is expanded once.

    Raises:
        NothingToSayError: No derivation exists.
        InputError: The grammar is malformed or never ends. The message names the nonterminal.
    """
    if not isinstance(start, Symbol):
        raise InputError(f"{reprlib.repr(start)} cannot be expanded. Pass a call of a @nonterminal function.")
    builder = _Builder()
    if builder.visit(start, 1) is None:
        raise NothingToSayError(f"No rule of {_name(start)} leads to a text. Add one that covers this input.")
    return Forest(_reachable(builder.nodes) if builder.withdrew else tuple(builder.nodes))


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[ForestNode] = []
        self.withdrew = False
        self._indices: dict[Symbol, int | None] = {}
        self._heights: list[int] = []

    def visit(self, symbol: Symbol, depth: int) -> int | None:
        """A symbol's node, or None if it has no derivation."""
        try:
            index = self._indices.get(symbol, -1)
        except TypeError:
            raise InputError(
                f"An argument of {_name(symbol)} is not hashable. Use a tuple or a frozen dataclass."
            ) from None
        if index == -1 and depth <= MAX_DEPTH:
            index = self._indices[symbol] = self._add(symbol, depth)
        if index is not None and (index == -1 or depth + self._heights[index] > MAX_DEPTH):
            raise InputError(
                f"Rules nest more than {MAX_DEPTH} deep at {_name(symbol)}. Make each recursive rule work "
                "on a smaller argument, and put a long list in one body."
            )
        return index

    def _add(self, symbol: Symbol, depth: int) -> int | None:
        found = symbol.function(*symbol.arguments, **dict(symbol.keywords))
        rules, context = found if isinstance(found, Choice) else (found, ())
        if not isinstance(rules, (dict, Mapping)) or not isinstance(context, tuple):
            raise InputError(
                f"{_name(symbol)} returned {reprlib.repr(found)}. Return a mapping from names to bodies, "
                "or a Choice of one with a tuple as its context."
            )
        try:
            hash(context)
        except TypeError:
            raise InputError(
                f"The context of {_name(symbol)} is not hashable. Use strings, numbers, booleans or None."
            ) from None
        names, bodies, used = [], [], []
        for name, body in rules.items():
            if isinstance(body, str):
                items: Items | None = (body,) if body.strip() else ()
            elif (items := self._items(body, symbol, depth)) is not None:
                used += [item for item in items if isinstance(item, int)]
            if items is not None:
                names.append(str(name))
                bodies.append(items)
        if not bodies:
            self.withdrew = True
            return None
        if len(self.nodes) == MAX_NODES:
            raise InputError(
                f"The forest has over {MAX_NODES:,} nodes at {_name(symbol)}. Pass each nonterminal only "
                "the arguments that it needs, so that more are shared."
            )
        self.nodes.append(ForestNode(symbol.function.__name__, context, tuple(names), tuple(bodies)))
        self._heights.append(1 + max(map(self._heights.__getitem__, used), default=-1))
        return len(self.nodes) - 1

    def _items(self, body: Body, owner: Symbol, depth: int) -> Items | None:
        items: list[str | int] = []
        for item in body if type(body) in (list, tuple) else [body]:
            if isinstance(item, Symbol):
                if (index := self.visit(item, depth + 1)) is None:
                    return None
                items.append(index)
            elif not isinstance(item, str):
                raise InputError(
                    f"A rule of {_name(owner)} holds {reprlib.repr(item)}. "
                    "Use text, a Value or a call of a @nonterminal function."
                )
            elif item.strip():
                items.append(item)
        return tuple(items)


def _name(symbol: Symbol) -> str:
    return f"{symbol.function.__name__}({', '.join(map(reprlib.repr, symbol.arguments))})"


def _reachable(nodes: Sequence[ForestNode]) -> tuple[ForestNode, ...]:
    """Drops the nodes that only withdrawn rules used."""
    used = {len(nodes) - 1}
    for index in reversed(range(len(nodes))):
        if index in used:
            used.update(item for body in nodes[index].bodies for item in body if isinstance(item, int))
    moved = {old: new for new, old in enumerate(sorted(used))}

    def renumber(body: Items) -> Items:
        return tuple(moved[item] if isinstance(item, int) else item for item in body)

    return tuple(nodes[old]._replace(bodies=tuple(map(renumber, nodes[old].bodies))) for old in moved)
