"""The numbers that an output may hold, as a trie over symbols. Built on the host, and read on the device."""

import functools
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from tatagen.inference.number_contexts import BEFORE_NUMBERS, IN_A_RANGE, NumberContext, context_children
from tatagen.inference.spelling import NO_SYMBOL, SCALE_SYMBOLS, SYMBOLS, spell
from tatagen.language.numerals import Numeral
from tatagen.model.shapes import Array, Bool, Int

NEVER = 127
"""The gap of a node that leads to no number of the plan."""
_MOST_REQUIRED, _LONGEST = 15, 48
_TAKES_PERCENT, _IS_LOOSE = 1, 2
# By the sum of those two.
_WHOLE = (NumberContext.PLAIN, NumberContext.PERCENTAGE, NumberContext.LOOSE, NumberContext.LOOSE_PERCENTAGE)
_CONTEXTS = context_children()


class Allowance(NamedTuple):
    """What one plan's text may write, and the ways of writing each number that it must."""

    allowed: Collection[Numeral]
    required: Sequence[Collection[Numeral]] = ()


class NumberTrie(NamedTuple):
    """One trie holds the numbers of all an input's plans, and each plan marks its own part of it."""

    children: Int[np.ndarray, "nodes symbols"]
    gaps: Int[np.ndarray, "plans nodes"]
    """The fewest symbols from here to the end of a number, or `NEVER`.

    Where a text may leave off, it is instead minus the `NumberContext` that the node acts as.
    """
    flags: Int[np.ndarray, "plans nodes"]
    """A bit for each required number that ends here."""
    required: Int[np.ndarray, " plans"]
    """The bits that a text must have collected before it ends."""


class TriePlace(NamedTuple):
    """How far a text has been read."""

    node: Int[Array, "*batch"]
    in_range: Bool[Array, "*batch"]
    """Whether its last number follows a plain one and a dash."""
    stated: Int[Array, "*batch"]
    """The flags of the numbers that it has left behind."""


def build_trie(allowances: Sequence[Allowance], writable: Collection[str], *, sign_first: bool) -> NumberTrie:
    """The trie of the numerals whose symbols are all `writable`. With `sign_first`, `%45` means 45%."""
    spellings = functools.cache(functools.partial(_spellings, frozenset(writable), sign_first))
    marked = [_marked(allowance, spellings) for allowance in allowances]
    edges: dict[tuple[int, str], int] = {
        (NumberContext.OPEN, "-"): NumberContext.MINUS,
        (NumberContext.OPEN, "%"): NumberContext.SIGN,
    }
    offset = len(NumberContext) - len(edges)
    paths: dict[str, list[int]] = {}
    for text in sorted({text for numerals in marked for text in numerals}):
        paths[text] = path = [int(NumberContext.OPEN)]
        for symbol in text:
            path.append(edges.setdefault((path[-1], symbol), len(edges) + offset))
    children = np.pad(_CONTEXTS, ((0, len(edges) + offset - len(NumberContext)), (0, 0)))
    for (node, symbol), child in edges.items():
        children[node, SYMBOLS.index(symbol)] = child
    children[list(BEFORE_NUMBERS), :10] = children[NumberContext.OPEN, :10]

    gaps = np.full((len(marked), len(children)), NEVER, np.int8)
    flags = np.zeros(gaps.shape, np.int16)
    for plan, numerals in enumerate(marked):
        own: dict[int, int] = {}
        for text, (traits, bits) in numerals.items():
            *path, end = paths[text]
            for gap, node in enumerate(reversed(path), 1):
                own[node] = min(gap, own.get(node, NEVER))
            own[end], flags[plan, end] = -_WHOLE[traits], bits
            # "12." may be on its way to 12.5, and may also be 12 at the end of a sentence.
            for mark in "., ":
                if after := edges.get((end, mark)):
                    own[after], flags[plan, after] = (
                        -int(_CONTEXTS[_WHOLE[traits], SYMBOLS.index(mark)]),
                        bits,
                    )
        gaps[plan, list(own)] = list(own.values())
    gaps[:, 1 : len(NumberContext)] = -np.arange(1, len(NumberContext))
    return NumberTrie(children, gaps, flags, np.bitwise_or.reduce(flags, axis=1).astype(np.int32))


def _marked(
    allowance: Allowance, spellings: Callable[[Numeral], list[tuple[str, int]]]
) -> dict[str, tuple[int, int]]:
    """Each numeral in symbols, with its traits and its flags."""
    found: dict[str, tuple[int, int]] = {}
    for index, numerals in enumerate((allowance.allowed, *allowance.required)):
        bit = 1 << (index - 1) if 0 < index <= _MOST_REQUIRED else 0
        for form, traits in (one for numeral in numerals for one in spellings(numeral)):
            known, bits = found.get(form, (0, 0))
            found[form] = (known | traits, bits | bit)
    return found


def _spellings(writable: frozenset[str], sign_first: bool, numeral: Numeral) -> list[tuple[str, int]]:
    """A numeral's symbols and traits. Its scale word is among the symbols if that can be one token."""
    digits = spell(numeral.text)
    # The reader leaves a number at a mark that begins it, as in ".5".
    if len(digits) > _LONGEST or not writable.issuperset(digits) or not digits.lstrip("-")[:1].isdigit():
        return []
    if numeral.scale in SCALE_SYMBOLS and not writable.isdisjoint(numeral.words):
        return [(digits + SCALE_SYMBOLS[numeral.scale], 0)]
    traits = _TAKES_PERCENT * numeral.takes_percent + _IS_LOOSE * (numeral.scale > 1)
    has_sign = sign_first and numeral.takes_percent and "%" in writable
    return [(digits, traits), *[(f"%{digits}", traits)] * has_sign]


def context_of(trie: NumberTrie, plan: Array, cursor: TriePlace) -> Int[Array, "*batch"]:
    """The context that a text is in, which is `DEAD` in the middle of a number."""
    context = jnp.maximum(
        -jnp.asarray(trie.gaps)[plan, cursor.node].astype(jnp.int32), NumberContext.DEAD.value
    )
    return jnp.where(cursor.in_range, jnp.asarray(IN_A_RANGE)[context], context)


def read(
    trie: NumberTrie, plan: Array, cursor: TriePlace, symbols: Int[Array, "*tokens length"]
) -> TriePlace:
    """Where each token leads from one cursor."""
    children, gaps, flags = (jnp.asarray(part) for part in (trie.children, trie.gaps, trie.flags))

    def step(here: TriePlace, symbol: Array) -> tuple[TriePlace, None]:
        child = children[here.node, symbol]
        leaves = gaps[plan, child] == NEVER
        child = jnp.where(leaves, children[context_of(trie, plan, here), symbol], child)
        there = TriePlace(
            jnp.where(gaps[plan, child] == NEVER, NumberContext.DEAD.value, child),
            (here.in_range | (here.node == NumberContext.RANGE.value))
            & ~leaves
            & (child >= len(NumberContext)),
            here.stated | jnp.where(leaves, flags[plan, here.node], 0),
        )
        return jax.tree.map(functools.partial(jnp.where, symbol == NO_SYMBOL), here, there), None

    start = jax.tree.map(lambda part: jnp.broadcast_to(part, symbols.shape[:-1]), cursor)
    return jax.lax.scan(step, start, jnp.moveaxis(symbols, -1, 0))[0]
