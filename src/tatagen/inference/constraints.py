"""Which tokens a hypothesis may write next, on the device.

Its plans are a trie in all but layout: a hypothesis keeps those that begin with what it has written, and
their next tokens are the children of its node.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from tatagen.inference.guides import Guide, Rules
from tatagen.inference.number_contexts import PERCENT_STATES, NumberContext
from tatagen.inference.number_trie import NEVER, TriePlace, context_of, read
from tatagen.inference.percent_words import BARRED, IDLE
from tatagen.inference.search import Written
from tatagen.inference.spelling import END_CLASS
from tatagen.model.shapes import Array, Bool, Int


class Track(NamedTuple):
    """How far each hypothesis has come."""

    plans: Bool[Array, "*batch plans"]
    """Those that it may yet write, or the one that it wrote."""
    cursor: TriePlace
    """In the trie of numbers."""
    percent_state: Int[Array, "*batch"]
    """How much of a percent word it has written after a number that takes none."""


def start(guides: Guide, shape: tuple[int, ...]) -> Track:
    plans = 1 if guides.plans is None else guides.plans.shape[-2]
    cursor = TriePlace(
        jnp.full(shape, NumberContext.OPEN.value, jnp.int32),
        jnp.zeros(shape, bool),
        jnp.zeros(shape, jnp.int32),
    )
    return Track(jnp.ones((*shape, plans), bool), cursor, jnp.full(shape, IDLE, jnp.int32))


def text_of(written: Written, marker: Any) -> Written:
    """The tokens written, with padding in place of the plan and its marker."""
    length, count = written.shape[-1], len(marker)
    shifted = jnp.pad(written, ((0, 0), (0, 0), (count, 0)))
    follows = jnp.stack([shifted[..., n : n + length] == marker[n] for n in range(count)]).all(axis=0)
    first = jnp.where(follows, jnp.arange(length), length).min(axis=-1, keepdims=True)
    return jnp.where(jnp.arange(length) >= first, written, 0)


def allowed(
    rules: Rules, guides: Guide, track: Track, positions: Int[Array, " batch"], *, limit: int, size: int
) -> Bool[Array, "batch n vocab"]:
    """Which tokens each hypothesis may write next, in at most `limit` in all. Some token always may."""

    def of_one(guide: Any, position: Array, own: Track) -> Array:
        following = _following(guide, position, own)
        is_planning = following.any()
        if guide.numbers is None:
            tokens = jnp.full(size, ~is_planning)
        else:
            tokens = (_classes(rules, guide, own, limit - position - 1) & ~is_planning)[rules.classes]
        if guide.plans is None:
            return tokens
        return tokens.at[jnp.where(following > 0, following, size)].set(True, mode="drop")

    return _for_each(of_one, guides, positions, track)


def follow(
    rules: Any, guides: Guide, track: Track, positions: Array, tokens: Array, parents: Array | None
) -> Track:
    """The track after each hypothesis has taken its parent's place and written a token."""

    def of_one(guide: Any, position: Array, both: tuple[Track, Array]) -> Track:
        own, token = both
        following = _following(guide, position, own)
        is_planning = following.any()
        own = own._replace(plans=jnp.where(is_planning, (following == token) & own.plans, own.plans))
        if guide.numbers is None:
            return own
        plan, kind = own.plans.argmax(), rules.classes[token]
        cursor = read(guide.numbers, plan, own.cursor, rules.symbols[guide.aliases[kind]])
        # Only a prefix that was forced on the output can hold a number that is not allowed.
        restarts = is_planning | (cursor.node == NumberContext.DEAD.value)
        cursor = TriePlace(
            jnp.where(restarts, NumberContext.OPEN.value, cursor.node),
            cursor.in_range & ~restarts,
            jnp.where(is_planning, 0, cursor.stated),
        )
        started = jnp.asarray(PERCENT_STATES)[context_of(guide.numbers, plan, cursor)]
        moved = jnp.asarray(rules.percent_moves)[own.percent_state, kind].astype(jnp.int32)
        return Track(own.plans, cursor, jnp.where(started == IDLE, moved, started))

    if parents is not None:
        track = jax.tree.map(lambda part: part[jnp.arange(len(parents))[:, None], parents], track)
    return _for_each(of_one, guides, positions, (track, tokens))


def _following(guide: Any, position: Array, own: Track) -> Int[Array, " plans"]:
    """The next token of each plan that is still possible, and otherwise 0."""
    if guide.plans is None:
        return jnp.zeros(1, jnp.int32)
    return jnp.where(own.plans, guide.plans[:, jnp.minimum(position, guide.plans.shape[1] - 1)], 0)


def _classes(rules: Any, guide: Any, own: Track, tokens_left: Array) -> Bool[Array, " classes"]:
    """Which classes of token may come next. A number is begun only if there is room to finish it."""
    trie, plan = guide.numbers, own.plans.argmax()
    gaps = trie.gaps[plan].astype(jnp.int32)
    nodes, here = read(trie, plan, own.cursor, rules.symbols[guide.aliases]).node, own.cursor.node
    unstated = trie.required[plan] & ~(own.cursor.stated | trie.flags[plan, here])
    may_end = (gaps[here] <= 0) & (unstated == 0)
    fits = (gaps[nodes] <= jnp.clip(tokens_left, 0, NEVER - 1)).at[END_CLASS].set(may_end)
    return fits & (jnp.asarray(rules.percent_moves)[own.percent_state] != BARRED)


def _for_each(function: Callable[..., Any], guides: Guide, positions: Array, hypotheses: Any) -> Any:
    def of_input(guide: Guide, position: Array, own: Any) -> Any:
        return jax.vmap(functools.partial(function, guide, position))(own)

    return jax.vmap(of_input)(guides, positions, hypotheses)
