"""How far a number in a text may be from the amount that it stands for."""

from collections.abc import Iterator
from decimal import Decimal

from tatagen.language.numbers import Number

# In percentage points: "a third" is 30 to 36, and "7 in 10" is 65 to 75.
_SHARE_MARGIN, _TENTHS_MARGIN = Decimal("3.5"), Decimal(5)
# As parts of the number: "about 40" is 38 to 42, and "over 40" is up to 50.
_ABOUT, _BEYOND = Decimal("0.05"), Decimal("0.25")


def rounds_to(amount: Decimal, number: Number) -> bool:
    """Whether an amount is a number, at the precision to which that is written."""
    return any(low <= amount <= high for low, high in intervals(number, loosely=False))


def agrees(number: Number, amount: Decimal) -> bool | None:
    """Whether a number, with any hedge, states an amount. None for a rough figure that only comes near."""
    if number.hedge in ("over", "under") and amount == number.readings[0]:
        return None  # 90 is "at least 90", but not "over 90".
    if any(low <= amount <= high for low, high in intervals(number, loosely=True)):
        return True
    if number.hedge in ("over", "under"):
        return is_beyond(amount, number)
    if number.hedge or number.share:
        return None if abs(amount - number.readings[0]) <= abs(number.readings[0]) * _BEYOND else False
    # The zeros of 3,800 may or may not be meant.
    digits = len(number.readings[0].normalize().as_tuple().digits)
    zeros = len(number.readings[0].as_tuple().digits) - digits
    is_rounded = number.readings[0] % 100 == 0 and zeros > 1 and digits < 4 and (digits > 1 or zeros > 2)
    return None if is_rounded and rounds_to(amount, _coarse(number)) else False


def is_beyond(amount: Decimal, number: Number) -> bool:
    """Whether an amount is on the right side of "more than half" or "under 40", however far."""
    return (
        number.hedge == ("over" if amount > number.readings[0] else "under") and amount != number.readings[0]
    )


def intervals(number: Number, *, loosely: bool) -> Iterator[tuple[Decimal, Decimal]]:
    """The amounts that each reading of a number stands for. Loosely, a hedge widens it and shares count."""
    if number.share and not loosely:
        return
    for reading in number.readings:
        # Both ends count, since writers round a half either way.
        below = above = Decimal((0, (5,), int(reading.as_tuple().exponent) - 1))
        if number.share and number.share.denominator in (5, 10):
            below = above = _TENTHS_MARGIN
        elif number.share:
            below = above = min(_SHARE_MARGIN, max(above, reading / 7))
        if loosely and number.hedge and (number.share or _is_round(reading)):
            beyond, near = max(reading * _BEYOND, above), max(reading * _ABOUT, above)
            below, above = (near, near) if number.hedge == "about" else (beyond, beyond)
        # A bound excludes the far side of the number: 48 is not "over half".
        is_over, is_under = (loosely and number.hedge == hedge for hedge in ("over", "under"))
        yield reading - (0 if is_over else below), reading + (0 if is_under else above)


def _coarse(number: Number) -> Number:
    return Number(text=number.text, start=number.start, readings=(number.readings[0].normalize(),))


def _is_round(reading: Decimal) -> bool:
    return 0 < reading < 10**15 and reading % (1 if reading < 10 else 5) == 0
