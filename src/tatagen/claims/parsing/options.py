"""The things that a part of a sentence could mean, and the choice among them."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tatagen.facts.fact import Fact, evaluate

# Of all the probability, what the readings that hold need. A number is seldom right by chance, and a word often.
LIKELY_FOR_A_NUMBER, LIKELY_FOR_A_WORD = 0.25, 0.65
# The least that the readings that fail need, and how many times that of those that hold.
_LEAST_FALSE, _ODDS = 0.25, 4
# In log-odds below the best. Less likely readings are not evaluated.
_NEGLIGIBLE = 8.0
# Readings whose scores differ by less than this are equally good.
_TIE = 0.05
_DISCOUNT = 0.95


class Option(NamedTuple):
    """One reading. Without facts it stands for all that was not understood.

    Attributes:
        score: How likely it is to be meant, in log-odds.
        facts: The fact of each of its tokens, by place.
        is_a_guess: Whether no word calls for it, so that it counts only if it holds.
    """

    score: float
    facts: Mapping[int, Fact] = {}
    is_a_guess: bool = False

    @property
    def holds(self) -> bool | None:
        results = {evaluate(fact).holds for fact in self.facts.values()}
        return False if False in results else True if results == {True} else None


class Settled(NamedTuple):
    """The reading that was chosen, and the probability of all those that hold and of all those that fail."""

    option: Option
    holds: bool
    true: float
    false: float


def settle(options: Iterable[Option], likely: float) -> Settled | None:
    """The best reading that holds, or that fails, if such readings are likely enough."""
    masses: dict[bool | None, float] = dict.fromkeys((True, False, None), 0.0)
    best: dict[bool | None, Option] = {}
    scores: list[float] = []
    top, unread = None, 0.0
    for option in sorted(options, key=lambda one: -one.score):
        if top is not None and option.score < top - _NEGLIGIBLE:
            break
        if (holds := option.holds) or not option.is_a_guess:
            top = option.score if top is None else top
            masses[holds] += math.exp(option.score - top)
            unread += math.exp(option.score - top) * (not option.facts)
            best.setdefault(holds, option)
            scores += [option.score] * (holds is False)
    true, false = (masses[holds] / (sum(masses.values()) or 1) for holds in (True, False))
    # A number that is right is seldom about something else.
    discount = unread * _DISCOUNT * (likely == LIKELY_FOR_A_NUMBER)
    is_likely = masses[True] > likely * (sum(masses.values()) - discount)
    # Where the words fit another cell just as well, they do not say which is meant.
    if is_likely and not any(abs(score - best[True].score) < _TIE for score in scores):
        return Settled(best[True], True, true, false)
    return Settled(best[False], False, true, false) if false >= max(_LEAST_FALSE, _ODDS * true) else None


def any_of(options: Iterable[Option]) -> list[Option]:
    """Of readings that a writer is free to mean, the one that comes nearest to holding, or else the first."""
    return sorted(options, key=lambda one: (True, None, False).index(one.holds))[:1]
