"""Applies a language's rules to a fact, on the grammar engine."""

import dataclasses
import functools
from collections.abc import Callable, Sequence

from tatagen.errors import InputError
from tatagen.facts.fact import Fact
from tatagen.grammar.derivation import Derivation
from tatagen.grammar.forest import Forest, NothingToSayError, expand
from tatagen.grammar.rules import Rules, Symbol, nonterminal
from tatagen.grammar.table.scope import Scope
from tatagen.grammar.table.wording import PREFACE, START, Call, Rule, Slot, Wording
from tatagen.language.numbers import find_numbers
from tatagen.tables.observations import Position
from tatagen.tables.reading import address_of
from tatagen.tables.table import Table


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Trace:
    """A number in a sentence, and where it comes from.

    Attributes:
        start: Where it starts in the sentence, in code points.
        end: Where it ends.
        source: A `value`, a `header`, the `title` or unit, or `derived` from values. None if nothing supports
            it, which happens only in a model's text.
        cells: The (row, column) of each cell behind it, from 0. Values that tie share one number.
        at: The address of each of those cells in the table's source, such as `C3`.
        has_wrong_label: Whether a model gave it another row's or column's label.
    """

    start: int
    end: int
    source: str | None
    cells: tuple[Position, ...] = ()
    at: tuple[str, ...] = ()
    has_wrong_label: bool = False


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Sentence:
    """A text, each of its numbers, and the fact that it states. A model's text has no fact."""

    text: str
    numbers: tuple[Trace, ...]
    fact: Fact | None = None

    @property
    def generator(self) -> str:
        return "model" if self.fact is None else "grammar"

    @property
    def cells(self) -> tuple[Position, ...]:
        """The cells whose values it states."""
        return tuple(
            dict.fromkeys(cell for one in self.numbers if one.source == "value" for cell in one.cells)
        )


def forest_of(scope: Scope, wording: Wording) -> Forest:
    """Every way in which a language can word a fact."""
    try:
        return expand(_nonterminals(wording)[PREFACE if PREFACE in scope.flags else START](scope))
    except NothingToSayError:
        flags = ", ".join(sorted(scope.flags))
        raise InputError(
            f"{wording.file.source}: no rule words a fact with the flags {flags}. Add one."
        ) from None


def sentence_of(derivation: Derivation, fact: Fact, table: Table) -> Sentence:
    """The sentence that a derivation writes, with each of its numbers traced."""
    text = derivation.text
    text = text[:-1] if text.endswith("..") and not text.endswith("...") else text  # "in the U.S."
    numbers = []
    for start, end, (kind, cells) in derivation.spans:
        inside = [] if kind in ("value", "derived") else find_numbers(text[start:end])
        spans = (
            [(start, end)]
            if kind in ("value", "derived")
            else [(start + n.start, start + n.end) for n in inside]
        )
        at = tuple(address_of(table, cell) for cell in cells)
        numbers += [Trace(start=first, end=last, source=kind, cells=cells, at=at) for first, last in spans]
    # A capital that is two letters, as that of ß is, would move the spans.
    capital = text[0].upper() if len(text[0].upper()) == 1 and not text[1:2].isupper() else text[0]
    return Sentence(text=capital + text[1:], numbers=tuple(numbers), fact=fact)


def joined(sentences: Sequence[Sentence]) -> Sentence:
    """Some sentences as one text, which has the first one's fact."""
    text, numbers = "", list[Trace]()
    for one in sentences:
        start = len(text) + bool(text and one.text)
        numbers += [dataclasses.replace(n, start=n.start + start, end=n.end + start) for n in one.numbers]
        text = " ".join(filter(None, (text, one.text)))
    return Sentence(text=text, numbers=tuple(numbers), fact=sentences[0].fact if sentences else None)


@functools.lru_cache(maxsize=16)
def _nonterminals(wording: Wording) -> dict[str, Callable[[Scope], Symbol]]:
    symbols: dict[str, Callable[[Scope], Symbol]] = {}

    def item_of(item: str | Call | Slot, scope: Scope) -> str | Symbol:
        if isinstance(item, Call):
            return symbols[item.symbol](scope.parts[item.part] if item.part else scope)
        return scope.slots[item.name] if isinstance(item, Slot) else item

    def define(name: str, rules: tuple[Rule, ...]) -> None:
        needed = frozenset().union(*(rule.needs | rule.bars for rule in rules))

        @functools.cache
        def allowed(flags: frozenset[str]) -> list[Rule]:
            return [rule for rule in rules if rule.applies(flags)]

        def offer(scope: Scope) -> Rules:
            found = allowed(scope.flags & needed)
            return {rule.name: [item_of(item, scope) for item in rule.items] for rule in found}

        offer.__name__ = name
        symbols[name] = nonterminal(offer)

    for name, rules in wording.rules.items():
        define(name, rules)
    return symbols
