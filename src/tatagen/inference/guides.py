"""The arrays that constrain decoding: those that all inputs share, and each input's own."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from tatagen.inference.number_trie import NumberTrie
from tatagen.model.shapes import Int


class Rules(NamedTuple):
    """What every input shares. A part that is None is not compiled."""

    marker: Int[np.ndarray, " length"] | None = None
    """The tokens that end a cell blueprint. Only what follows them is penalised for repetition."""
    classes: Int[np.ndarray, " vocab"] | None = None
    symbols: Int[np.ndarray, "classes length"] | None = None
    percent_moves: Int[np.ndarray, "states classes"] | None = None


class Guide(NamedTuple):
    """One input's constraints. All the inputs of a call have the same parts."""

    plans: Int[np.ndarray, "plans length"] | None = None
    """The tokens that an output may begin with, padded with 0. None of them begins another."""
    numbers: NumberTrie | None = None
    """With a row for each plan, or with one row if there are no plans."""
    aliases: Int[np.ndarray, " classes"] | None = None


class Constraints(NamedTuple):
    rules: Rules
    guides: Sequence[Guide]


def plan_rows(plans: Sequence[Sequence[int]]) -> np.ndarray:
    """Plans as the rows of an array. Each ends in padding, which tells the decoder that it is written."""
    rows = np.zeros((len(plans), max(map(len, plans)) + 1), np.int32)
    for row, tokens in zip(rows, plans, strict=True):
        row[: len(tokens)] = tokens
    return rows


def blank_guide(guides: Sequence[Guide]) -> Guide:
    """Zeros in a size that holds any of these. The sizes are few, because each is compiled."""
    first, tries = guides[0], [guide.numbers for guide in guides if guide.numbers]
    shapes = [guide.plans.shape for guide in guides if guide.plans is not None]
    count = _size((shape[0] for shape in shapes), 1)
    plans = np.zeros((count, _size((shape[1] for shape in shapes), 64)), np.int32) if shapes else None
    if first.numbers is None:
        return Guide(plans)
    nodes = _size((len(trie.children) for trie in tries), 128)
    sizes = ((nodes, first.numbers.children.shape[1]), (count, nodes), (count, nodes), (count,))
    numbers = (np.zeros(size, part.dtype) for size, part in zip(sizes, first.numbers, strict=True))
    return Guide(plans, NumberTrie(*numbers), np.zeros_like(first.aliases))


def padded(guide: Guide, blank: Guide) -> Guide:
    """A guide in the size of `blank`. No token begins a plan of padding, and no edge leads to such a node."""

    def pad(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        return np.pad(part, [(0, size - own) for own, size in zip(part.shape, whole.shape, strict=True)])

    return jax.tree.map(pad, guide, blank)


def as_features(guide: Guide) -> dict[str, Any]:
    """A guide's arrays by name, as features of an example for T5X."""
    parts = {
        "plans": guide.plans,
        "aliases": guide.aliases,
        **(guide.numbers._asdict() if guide.numbers else {}),
    }
    return {f"guide_{name}": part for name, part in parts.items() if part is not None}


def from_features(features: Any) -> Guide | None:
    parts = [features.get(f"guide_{name}") for name in NumberTrie._fields]
    numbers = None if parts[0] is None else NumberTrie(*parts)
    guide = Guide(features.get("guide_plans"), numbers, features.get("guide_aliases"))
    return guide if jax.tree.leaves(guide) else None


def _size(sizes: Any, least: int) -> int:
    """The smallest product of `least` and a power of four that holds each of these sizes."""
    most = max(sizes, default=least)
    while least < most:
        least *= 4
    return least
