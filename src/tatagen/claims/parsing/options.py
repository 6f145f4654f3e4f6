"""The things that a part of a sentence could mean, and the choice among them."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from tatagen.facts.fact import Fact, evaluate

# The share of the probability that true readings need. A number is seldom right by chance, and a word often.
_LIKELY_FOR_A_NUMBER, _LIKELY_FOR_A_WORD = 0.12, 0.65
# What a number's true readings count for where the words name, in full, a cell that it is not.
_AGAINST_THE_WORDS = 0.27
# The least that the readings that fail need, and how many times that of those that hold.
_LEAST_FALSE, _ODDS = 0.25, 4
# In log-odds below the best. Less likely readings are not evaluated.
NEGLIGIBLE = 6.0
# Readings whose scores differ by less than this are equally good.
_TIE = 0.25
_DISCOUNT = 0.95
# The weights are fitted to numbers. The readings of a word have more labels, each of which tells less.
_SHARPNESS_OF_A_WORD = 1.6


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
        found = True if self.facts else None
        for fact in self.facts.values():
            if (holds := evaluate(fact).holds) is False:
                return False
            found = found and holds
        return found


class Settled(NamedTuple):
    """The reading that was chosen, and the probability of all those that hold and of all those that fail.

    Beside one that fails, `rival` is the best that holds, however unlikely. One that holds `is_tied` if words
    fit one that fails just as well.
    """

    option: Option
    holds: bool
    true: float
    false: float
    rival: Option | None = None
    is_tied: bool = False


def settle(
    options: Iterable[Option], is_named: Callable[[Option], bool], *, is_exact: bool
) -> Settled | None:
    """The best reading that holds, or that fails, if such readings are likely enough.

    A claim `is_exact` if it has a number that is seldom right by chance. A reading `is_named` if the
    sentence has all its labels.
    """
    likely, sharpness = (_LIKELY_FOR_A_NUMBER, 1) if is_exact else (_LIKELY_FOR_A_WORD, _SHARPNESS_OF_A_WORD)
    masses: dict[bool | None, float] = dict.fromkeys((True, False, None), 0.0)
    best: dict[bool | None, Option] = {}
    scores: list[float] = []
    top, unread = None, 0.0
    ranked = sorted(options, key=lambda one: -one.score)
    tried = 0
    for tried, option in enumerate(ranked):  # noqa: B007
        if top is not None and option.score < top - NEGLIGIBLE:
            break
        if (holds := option.holds) or not option.is_a_guess:
            top = option.score if top is None else top
            masses[holds] += (mass := math.exp((option.score - top) * sharpness))
            unread += mass * (not option.facts)
            best.setdefault(holds, option)
            scores += [option.score] * (holds is False)
    is_against = is_exact and best.keys() >= {True, False} and is_named(best[False])
    if is_against and (not is_named(best[True]) or best[False].score > best[True].score + 1):
        masses[True] *= _AGAINST_THE_WORDS
    true, false = (masses[holds] / (sum(masses.values()) or 1) for holds in (True, False))
    # A number that is right is seldom about something else.
    discount = unread * _DISCOUNT * is_exact

    if masses[True] > likely * (sum(masses.values()) - discount):
        is_tied = any(abs(score - best[True].score) < _TIE for score in scores)
        return Settled(best[True], True, true, false, is_tied=is_tied)
    if false < max(_LEAST_FALSE, _ODDS * true):
        return None
    return Settled(
        best[False],
        False,
        true,
        false,
        best.get(True) or next((one for one in ranked[tried:] if one.holds), None),
    )


def any_of(options: Iterable[Option]) -> list[Option]:
    """Of readings that a writer is free to mean, the one that comes nearest to holding, or else the first."""
    found = list(options)
    return found if len(found) < 2 else [min(found, key=lambda one: (True, None, False).index(one.holds))]
