"""What a grammar is written with: context-free generation rules with atomic arguments."""

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, ParamSpec, Self, TypeAlias

_Arguments = ParamSpec("_Arguments")


class Value(str):
    """A terminal that remembers what it states, such as a table's cell."""

    source: Any

    def __new__(cls, text: str, source: Any = None) -> Self:
        value = super().__new__(cls, text)
        value.source = source
        return value

    def __eq__(self, other: object) -> bool:
        # Two cells that hold one figure must not be packed into one node.
        return str.__eq__(self, other) is True and getattr(other, "source", self.source) == self.source

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class Symbol(NamedTuple):
    """A nonterminal with its arguments. Calling a function marked with `nonterminal` makes one."""

    function: Callable[..., "Rules | Choice"]
    arguments: tuple[Hashable, ...]
    keywords: tuple[tuple[str, Hashable], ...]
    # Python holds 1, 1.0 and True to be equal, but they are not worded alike.
    types: tuple[type, ...]


Body: TypeAlias = str | Symbol | Sequence[str | Symbol]
Rules: TypeAlias = Mapping[str, Body]
Atom: TypeAlias = str | int | float | bool | None


class Choice(NamedTuple):
    """Rules, and the context in which one of them is chosen.

    Attributes:
        rules: Each rule's name and body.
        context: Facts that the choice may depend on, the most telling first. A context that was seldom seen
            backs off by dropping its last fact.
    """

    rules: Rules
    context: tuple[Atom, ...] = ()


def nonterminal(function: Callable[_Arguments, Rules | Choice]) -> Callable[_Arguments, Symbol]:
    """Makes a function or method a nonterminal of the same name.

    The function takes hashable arguments, and returns the rules that apply to them: a mapping from each
    rule's name to its body, or a `Choice`. A body is text, a nonterminal or a list of them. Training
    counts decisions by the nonterminal's name and the rule's, so what it learns carries over to new
    arguments. Returning no rules withdraws every rule that uses this nonterminal with these arguments.
    """

    @functools.wraps(function)
    def symbol(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Symbol:
        if not keywords:
            return Symbol(function, arguments, (), tuple(map(type, arguments)))
        types = tuple(map(type, (*arguments, *keywords.values())))
        return Symbol(function, arguments, tuple(keywords.items()), types)

    return symbol
