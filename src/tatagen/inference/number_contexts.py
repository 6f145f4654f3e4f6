"""What may stand before and after a number, as the first nodes of every trie of numbers."""

import enum

import numpy as np

from tatagen.inference import percent_words
from tatagen.inference.spelling import NO_SYMBOL, SYMBOLS


class NumberContext(enum.IntEnum):
    """What was last written. A number is plain if it takes no percent sign."""

    DEAD = 0
    OPEN = enum.auto()  # A space or a bracket, after which a dash is a minus sign.
    WORD = enum.auto()
    MARK = enum.auto()  # A mark, which a digit would make part of a number.
    MINUS = enum.auto()
    SIGN = enum.auto()  # A percent sign that is not after a number, so may be before one.
    # A whole number acts as one of these four. A loose one has a scale word that cannot be followed.
    PLAIN = enum.auto()
    PERCENTAGE = enum.auto()
    LOOSE = enum.auto()
    LOOSE_PERCENTAGE = enum.auto()
    PLAIN_SPACE = enum.auto()  # "49 "
    PERCENTAGE_SPACE = enum.auto()  # "41 "
    SIGNED = enum.auto()  # "41%"
    CLOSED = enum.auto()  # "49)", "65+"
    RANGE = enum.auto()  # "15-"
    UNIT = enum.auto()  # "49 years of age"
    UNIT_SPACE = enum.auto()  # "49 years "
    STOP = enum.auto()  # "10."
    COMMA = enum.auto()  # "10,"
    STOP_CLOSED = enum.auto()  # "10.)"
    PAUSE = enum.auto()  # "10. ", "10, "


def _rows() -> dict[NumberContext, dict[str, NumberContext]]:
    """Where each symbol leads. One that is left out may not be written, unless it begins a number."""
    c = NumberContext

    def ways(**targets: str) -> dict[str, NumberContext]:
        return {symbol: c[name] for name, symbols in targets.items() for symbol in symbols}

    free = ways(OPEN=" (:", MARK=".,%", WORD='-)"$/awKMBTLk')
    plain = ways(
        OPEN="(", PLAIN_SPACE=" w", STOP=".", COMMA=",", RANGE="-", CLOSED=')"/:', WORD="a", UNIT="$"
    )
    percentage = plain | ways(PERCENTAGE_SPACE=" w", SIGNED="%", WORD="-")
    scales, no_sign = ways(UNIT="KMBTL"), ways(DEAD="%")
    spaced = plain | ways(OPEN='"', MINUS="-", UNIT="a")
    unit = free | ways(UNIT="aKMBTLk", UNIT_SPACE=" ")
    stop = ways(PAUSE=" ", STOP_CLOSED=')"', WORD="KMBTL")
    return {
        c.OPEN: free | ways(MINUS="-", SIGN="%", OPEN='"'),
        c.WORD: free,
        c.MARK: free,
        c.MINUS: free | no_sign | ways(MINUS="$"),
        c.SIGN: free,
        c.PLAIN: plain,
        c.PERCENTAGE: percentage,
        c.LOOSE: plain | scales,
        c.LOOSE_PERCENTAGE: percentage | scales,
        c.PLAIN_SPACE: spaced,
        c.PERCENTAGE_SPACE: spaced | ways(PERCENTAGE_SPACE=" ", SIGNED="%", WORD="a"),
        c.SIGNED: percentage | ways(OPEN=" ", MARK="%"),
        c.CLOSED: plain | ways(UNIT="aKMBTL"),
        c.RANGE: plain | ways(UNIT="a", RANGE="$"),
        c.UNIT: unit | no_sign,
        c.UNIT_SPACE: unit | ways(MINUS="-", SIGN="%", OPEN='"'),
        c.STOP: stop,
        c.COMMA: stop,
        c.STOP_CLOSED: stop | ways(STOP=".", COMMA=",", STOP_CLOSED=':)"'),
        c.PAUSE: free | no_sign | ways(PAUSE=" ", MINUS="-", OPEN='"'),
    }


def context_children() -> np.ndarray:
    """The rows of the contexts in a trie's `children`, without the digits."""
    children = np.zeros((len(NumberContext), NO_SYMBOL + 1), np.int32)
    for context, ways in _rows().items():
        children[context, [SYMBOLS.index(symbol) for symbol in ways]] = list(ways.values())
    return children


BEFORE_NUMBERS = (
    NumberContext.WORD,
    NumberContext.PLAIN_SPACE,
    NumberContext.PERCENTAGE_SPACE,
    NumberContext.CLOSED,
    NumberContext.RANGE,
    NumberContext.UNIT,
    NumberContext.UNIT_SPACE,
    NumberContext.PAUSE,
)
"""Where a number may begin, as it may at `OPEN`."""

_WITHOUT_PERCENT = {
    NumberContext.PERCENTAGE: NumberContext.PLAIN,
    NumberContext.LOOSE_PERCENTAGE: NumberContext.LOOSE,
    NumberContext.PERCENTAGE_SPACE: NumberContext.PLAIN_SPACE,
}
IN_A_RANGE = np.array([_WITHOUT_PERCENT.get(one, one) for one in NumberContext], np.int32)
"""What each context is in a range that began plainly: the 49 of "15-49" is an age, even if a value is 49%."""

_WATCHED = dict.fromkeys(
    (
        NumberContext.PLAIN,
        NumberContext.LOOSE,
        NumberContext.PLAIN_SPACE,
        NumberContext.CLOSED,
        NumberContext.RANGE,
    ),
    percent_words.AFTER_NUMBER,
) | {NumberContext.STOP: percent_words.AFTER_STOP}
PERCENT_STATES = np.array([_WATCHED.get(one, percent_words.IDLE) for one in NumberContext], np.int32)
"""The state of `PercentWords` that each context starts, if any."""
