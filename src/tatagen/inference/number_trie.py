"""The numbers that an output may hold, as a trie over symbols. Built on the host, and read on the device."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from tatagen.inference.spelling import NO_SYMBOL, SYMBOLS, spell
from tatagen.language.numerals import Numeral
from tatagen.model.shapes import Array, Int

# The nodes outside a number. Each is known by what was last written.
DEAD = 0
OPEN = 1  # A space or a bracket, after which a dash is a minus sign.
_BARE = 2  # A space after a number that takes no percent sign.
_WORD = 3
_CLOSED = 4  # A mark, which a digit would make part of a number.
_MINUS, _PERCENT = 5, 6  # A sign that a number may follow.
_FIRST_FREE = 7

NEVER = 127
"""The gap of a node that leads to no number of the plan."""
_TAKES_PERCENT = 1
_MOST_REQUIRED, _LONGEST = 14, 48


def _exits(after_space: int, after_percent: int) -> list[int]:
    ways = {".": _CLOSED, ",": _CLOSED, "%": after_percent, "-": _WORD, " ": after_space, "(": OPEN}
    return [*(_WORD if symbol == "a" else ways.get(symbol, DEAD) for symbol in SYMBOLS), DEAD]


# Where each symbol leads from a whole number that it does not continue: one without, and one with, percent.
_EXITS = np.array([_exits(_BARE, DEAD), _exits(OPEN, _CLOSED)], np.int32)


class Allowance(NamedTuple):
    """What one plan's text may write, and the ways of writing each number that it must."""

    allowed: Collection[Numeral]
    required: Sequence[Collection[Numeral]] = ()


class NumberTrie(NamedTuple):
    """One trie holds the numbers of all an input's plans, and each plan marks its own part of it."""

    children: Int[np.ndarray, "nodes symbols"]
    gaps: Int[np.ndarray, "plans nodes"]
    """The fewest symbols from here to the end of a number: 0 where it is whole, or `NEVER`."""
    flags: Int[np.ndarray, "plans nodes"]
    """Whether a percent sign may follow, then a bit for each required number that ends here."""
    required: Int[np.ndarray, " plans"]
    """The bits that a text must have collected before it ends."""


def build_trie(allowances: Sequence[Allowance], writable: Collection[str], *, sign_first: bool) -> NumberTrie:
    """The trie of the numerals whose symbols are all `writable`. With `sign_first`, `%45` means 45%."""
    marked = [_marked(allowance, frozenset(writable), sign_first) for allowance in allowances]
    edges = {(OPEN, "-"): _MINUS, (OPEN, "%"): _PERCENT}
    paths: dict[str, list[int]] = {}
    for text in sorted({text for numerals in marked for text in numerals}):
        paths[text] = path = [OPEN]
        for symbol in text:
            path.append(edges.setdefault((path[-1], symbol), len(edges) - 2 + _FIRST_FREE))
    children = np.zeros((len(edges) - 2 + _FIRST_FREE, NO_SYMBOL + 1), np.int32)
    for (node, symbol), child in edges.items():
        children[node, SYMBOLS.index(symbol)] = child
    children[[_BARE, _WORD], :10] = children[OPEN, :10]
    children[_BARE, SYMBOLS.index("-")] = _MINUS

    gaps = np.full((len(marked), len(children)), NEVER, np.int8)
    flags = np.zeros(gaps.shape, np.int16)
    gaps[:, OPEN:_FIRST_FREE] = 0
    flags[:, [OPEN, _WORD, _CLOSED, _MINUS, _PERCENT]] = _TAKES_PERCENT
    for plan, numerals in enumerate(marked):
        for text, bits in numerals.items():
            for gap, node in enumerate(reversed(paths[text])):
                gaps[plan, node] = min(gap, gaps[plan, node])
            # "12." may be on its way to 12.5, and may also be 12 at the end of a sentence.
            end = paths[text][-1]
            for mark in ("", *"., "):
                node = edges.get((end, mark), end)
                gaps[plan, node] = 0
                flags[plan, node] |= bits & ~(_TAKES_PERCENT * (mark in (".", ",")))
    required = np.bitwise_or.reduce(flags, axis=1) & ~_TAKES_PERCENT
    return NumberTrie(children, gaps, flags, required.astype(np.int32))


def _marked(allowance: Allowance, writable: frozenset[str], sign_first: bool) -> dict[str, int]:
    """Each numeral in symbols, with its flags."""
    found: dict[str, int] = {}
    for index, numerals in enumerate((allowance.allowed, *allowance.required)):
        bit = 1 << index if 0 < index <= _MOST_REQUIRED else 0
        for text, takes_percent in numerals:
            symbols = spell(text)
            for form in (symbols, f"%{symbols}")[: 1 + (sign_first and takes_percent)]:
                # The reader leaves a number at a mark that begins it, as in ".5".
                if len(form) <= _LONGEST and writable.issuperset(form) and symbols.lstrip("-")[:1].isdigit():
                    found[form] = found.get(form, 0) | bit | _TAKES_PERCENT * takes_percent
    return found


def read(
    trie: NumberTrie, plan: Array, node: Array, symbols: Int[Array, "*tokens length"]
) -> tuple[Int[Array, "*tokens"], Int[Array, "*tokens"]]:
    """The node that each token leads to, and the flags of the numbers that it completes."""
    children, gaps, flags = (jnp.asarray(part) for part in (trie.children, trie.gaps, trie.flags))
    gaps, flags = gaps[plan], flags[plan].astype(jnp.int32)

    def step(state: tuple[Array, Array], symbol: Array) -> tuple[tuple[Array, Array], None]:
        here, stated = state
        child, own = children[here, symbol], flags[here]
        outside = jnp.where(gaps[here] == 0, jnp.asarray(_EXITS)[own & _TAKES_PERCENT, symbol], DEAD)
        leaves = (gaps[child] == NEVER) & (symbol != NO_SYMBOL)
        there = jnp.where(leaves, outside, jnp.where(symbol == NO_SYMBOL, here, child))
        return (there, stated | jnp.where(leaves, own, 0)), None

    start = jnp.full(symbols.shape[:-1], node, jnp.int32)
    return jax.lax.scan(step, (start, jnp.zeros_like(start)), jnp.moveaxis(symbols, -1, 0))[0]
