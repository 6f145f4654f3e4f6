"""Fractions that only round the percentage after them: "almost half of men (48%)"."""

import itertools
from collections.abc import Mapping

from tatagen.claims.links import LinkedSentence
from tatagen.claims.parsing.usage import Use, UsedNumber
from tatagen.facts.rounding import agrees
from tatagen.language.numbers import Number
from tatagen.tables.observations import ROWS

# In percentage points: how far "almost half" may be from a figure that the reader is given too.
_NEAR = 5


def restated_shares(sentence: LinkedSentence, figures: Mapping[int, UsedNumber]) -> set[int]:
    """The places of the fractions that fit each percentage in brackets that they introduce."""
    bracketed, found = sentence.bindings[ROWS].bracketed, set()
    levels = {at: one.number for at, one in sorted(figures.items()) if one.use is Use.LEVEL}
    for place, share in ((at, one) for at, one in levels.items() if one.share):
        exact = list(
            itertools.takewhile(
                lambda at, place=place: at in bracketed and not _is_parted(sentence, place, at),  # type: ignore[misc]
                (at for at in levels if at > place),
            )
        )
        if exact and all(_is_rounded_to(levels[at], share) for at in exact):
            found.add(place)
    return found


def _is_parted(sentence: LinkedSentence, first: int, last: int) -> bool:
    """Whether a word between two numbers sets one against the other."""
    return any(sentence.has_cue(cue, range(first, last)) for cue in ("contrast", "compared", "followed"))


def _is_rounded_to(number: Number, share: Number) -> bool:
    if not number.is_percent or number.share or number.hedge:
        return False
    is_near = share.hedge == "about" and abs(number.readings[0] - share.readings[0]) <= _NEAR
    return is_near or bool(agrees(share, number.readings[0]))
