"""The two numbers of "21.4%, interval 18 to 25.1", which are said of the value before them."""

import itertools
from collections.abc import Mapping

from tatagen.claims.links import LinkedSentence
from tatagen.claims.parsing.usage import UsedNumber
from tatagen.claims.table_index import TableIndex
from tatagen.facts.kinds.value import IntervalEnd
from tatagen.tables.observations import Observation

# In tokens: from the word to the lower end, and from that to the upper.
_REACH = 2


def interval_ends(
    index: TableIndex, sentence: LinkedSentence, figures: Mapping[int, UsedNumber]
) -> dict[int, int]:
    """By place, -1 for a lower end and 1 for an upper one. A table with no intervals has none."""
    found: dict[int, int] = {}
    for low, high in itertools.pairwise(sorted(figures)):
        before = sentence.tokens[max(low - _REACH, 0) : low]
        is_marked = any(
            index.reading.words.found("intervals", sentence.text[one.start : one.end]) for one in before
        )
        if is_marked and high - low <= _REACH and low not in found:
            found |= {low: -1, high: 1}
    return found if found and any(value.interval for value in index.at.values()) else {}


def interval_end(
    place: int, end: int, figure: UsedNumber, stated: Mapping[int, Observation]
) -> IntervalEnd | None:
    """The claim of one end, about the last value that is `stated` before it."""
    owner = max((at for at in stated if at < place), default=None)
    return None if owner is None else IntervalEnd((stated[owner],), direction=end, stated=figure.number)
