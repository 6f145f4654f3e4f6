"""How far a number in a text may be from the amount that it stands for."""

import functools
from decimal import Decimal
from fractions import Fraction

from tatagen.language.numbers import Number
from tatagen.tables.observations import Kind, Observation

# In percentage points: "a third" is 30 to 36, and "7 in 10" is 65 to 75.
_SHARE_MARGIN, _TENTHS_MARGIN = Decimal("3.5"), Decimal(5)
# As a part of the number: "over 40" is up to 50.
_BEYOND = Decimal("0.25")
# As parts of a number of 1, 2 and more digits: how far "about" reaches, and how far it is not refuted.
_ROUGHNESS = [tuple(map(Decimal, pair)) for pair in (("0.05", "0.25"), ("0.025", "0.1"), ("0.01", "0.04"))]
_COARSE = Decimal("0.15")
_Intervals = tuple[tuple[Decimal, Decimal], ...]


def rounds_to(amount: Decimal, number: Number) -> bool:
    """Whether an amount is a number, at the precision to which that is written."""
    return _is_within(amount, intervals(number, loosely=False))


def agrees(number: Number, amount: Decimal) -> bool | None:
    """Whether a number, with any hedge, states an amount. None for a rough figure that only comes near."""
    reading = number.readings[0]
    if (
        number.hedge in ("over", "under")
        and not is_beyond(amount, number)
        and (amount == reading or _is_finely(amount, number))
    ):
        return None  # 90 is "at least 90", but not "over 90".
    if _is_within(amount, intervals(number, loosely=True)):
        # 1.4 billion rounds to "1 billion", but nobody would say so.
        is_coarse = number.scale > 1 and not number.hedge and abs(amount - reading) > abs(reading) * _COARSE
        return None if is_coarse and len(number.readings) == 1 else True
    if number.hedge in ("over", "under"):
        return is_beyond(amount, number)
    if number.hedge or number.share:
        doubtful = _BEYOND if number.share else _ROUGHNESS[_precision(reading)][1]
        return None if abs(amount - reading) <= abs(reading) * doubtful else False
    return None if str(reading).endswith("00") and _may_be_rounded(reading, amount) else False


def _is_finely(amount: Decimal, number: Number) -> bool:
    """Whether an amount rounds to a number that has decimals, as 2.66 does to the 2.7 of "over 2.7"."""
    return "." in number.text and rounds_to(amount, number)


def _may_be_rounded(reading: Decimal, amount: Decimal) -> bool:
    """Whether an amount rounds to a number such as 3,800, whose zeros may or may not be meant."""
    written = str(abs(reading))
    digits = len(written.rstrip("0"))
    zeros = len(written) - digits
    is_round = written.isdecimal() and digits < 4 and (digits > 1 or zeros > 2)
    return is_round and 2 * abs(amount - reading) <= 10**zeros


def _is_within(amount: Decimal, found: _Intervals) -> bool:
    for low, high in found:  # noqa: SIM110 (three times as fast as `any`)
        if low <= amount <= high:
            return True
    return False


def is_near(amount: Decimal, number: Number) -> bool:
    """Whether a number gives an idea of an amount. "Over 10" is true of 500, but gives none."""
    return (
        _is_within(amount, intervals(number, loosely=True))
        or abs(amount - number.readings[0]) <= abs(amount) * _COARSE
    )


def is_whole(amount: Decimal) -> bool:
    return amount == amount.to_integral_value()


def half_step(value: Observation) -> Decimal:
    """Half of the last place of a value that may have been rounded, as a plain count is not."""
    exponent = int(value.amount.as_tuple().exponent) if value.amount is not None else 0
    factor = value.measure.scale.factor
    return (
        Decimal(5).scaleb(exponent - 1)
        * factor
        * bool(exponent or factor > 1 or value.measure.kind is not Kind.COUNT)
    )


def is_beyond(amount: Decimal, number: Number) -> bool:
    """Whether an amount is on the right side of "more than half" or "under 40", however far."""
    return (
        number.hedge == ("over" if amount > number.readings[0] else "under") and amount != number.readings[0]
    )


def intervals(number: Number, *, loosely: bool) -> _Intervals:
    """The amounts that each reading of a number stands for. Loosely, a hedge widens it and shares count."""
    if number.share and not loosely:
        return ()
    # As text, since 1.0 equals 1 and is more precise.
    return _intervals(tuple(map(str, number.readings)), number.share, number.hedge if loosely else None)


@functools.lru_cache(maxsize=1024)
def _intervals(readings: tuple[str, ...], share: Fraction | None, hedge: str | None) -> _Intervals:
    found = []
    for reading in map(Decimal, readings):
        # Both ends count, since writers round a half either way.
        below = above = Decimal((0, (5,), int(reading.as_tuple().exponent) - 1))
        if share and share.denominator in (5, 10):
            below = above = _TENTHS_MARGIN
        elif share:
            below = above = min(_SHARE_MARGIN, max(above, reading / 7))
        if hedge == "about":
            below = above = max(abs(reading) * _ROUGHNESS[0 if share else _precision(reading)][0], above)
        elif hedge and (share or _is_round(reading)):
            below = above = max(reading * _BEYOND, above)
        # A bound excludes the far side of the number: 48 is not "over half".
        found.append(
            (reading - (0 if hedge == "over" else below), reading + (0 if hedge == "under" else above))
        )
    return tuple(found)


def _precision(reading: Decimal) -> int:
    """0, 1 or 2, for a number of one, two or more significant digits. 15 and 250 are as round as 20."""
    digits = "".join(map(str, reading.as_tuple().digits)).strip("0")
    return 0 if len(digits) < 2 or digits[1:] == "5" else min(len(digits), 3) - 1


def _is_round(reading: Decimal) -> bool:
    return 0 < reading < 10**15 and reading % (1 if reading < 10 else 5) == 0
