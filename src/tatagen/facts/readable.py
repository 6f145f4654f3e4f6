"""Numbers as a reader wants them: rounded, and with their scale in a word."""

import decimal
import functools
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.facts.fact import Worked
from tatagen.facts.figures import format_number, sign_comes_first
from tatagen.language.languages import Language
from tatagen.language.locales import locale_of
from tatagen.language.words import words_of
from tatagen.tables.observations import Observation, amount_of

_EXACT = decimal.Context(prec=700, rounding=decimal.ROUND_HALF_UP)
_DIGITS, _MOST_MORE = 3, 14
_POWERS, _BEYOND_WORDS = (12, 9, 6), 16


class Rounded(NamedTuple):
    """A number's `digits`, the `power` of ten that a word gives, and whether its zeros only look exact.

    One that `is_short` has lost decimals, so it cannot be padded to whole cents.
    """

    digits: Decimal
    power: int = 0
    is_rough: bool = False
    is_short: bool = False

    @property
    def size(self) -> Decimal:
        return self.digits.scaleb(self.power, _EXACT)


def rounded_values(
    values: Sequence[Observation], language: Language, *, finely: bool = False
) -> list[Rounded]:
    """Some values in their scale, with as many more digits as it takes to keep them apart.

    They have three significant digits or, `finely`, two decimals: 309 million, or 309.14 million.
    """
    exact = [amount_of(value) * value.measure.scale.factor for value in values]
    shown = [
        size if one.datum.shown is None else one.datum.shown * one.measure.scale.factor
        for one, size in zip(values, exact, strict=True)
    ]
    return rounded_sizes(shown if len(set(shown)) == len(set(exact)) else exact, language, finely=finely)


def rounded_sizes(sizes: Sequence[Decimal], language: Language, *, finely: bool = False) -> list[Rounded]:
    for more in range(_MOST_MORE):
        found = [_rounded(size, more, _powers(language), finely) for size in sizes]
        if len({one.size for one in found}) == len(set(sizes)):
            break
    return found


def rounded_worked(worked: Worked, language: Language) -> Rounded:
    """A change or a multiple under 10 has a decimal. Any other has them only to keep it from 0 or 100."""
    amount = worked.amount
    if worked.kind in ("difference", "count"):
        return rounded_sizes([amount], language)[0]
    roundings = (
        _to_place(amount, -places) for places in range(amount < 10 and worked.kind != "share", _MOST_MORE)
    )
    return Rounded(_plain(next((one for one in roundings if one not in (0, 100) or one == amount), amount)))


def format_rounded(number: Rounded, sign: str, language: Language) -> str:
    """With its currency sign and its scale: "-$2.5 million"."""
    digits = number.digits
    text = format_number(
        abs(digits), language.locale, is_money=bool(sign) and not (number.power or number.is_short)
    )
    is_first = bool(sign) and sign_comes_first(language.locale)
    pattern = _pattern(language, number.power, language.plural_of(digits)) if number.power else "0"
    if is_first and not pattern.startswith("0"):  # "$ milioni 2.5"
        pattern, sign = f"{sign}\u00a0{pattern}", ""
    text = pattern.replace("0", f"{'-' * (digits < 0)}{sign * is_first}{text}")
    return f"{text}\u00a0{sign}" if sign and not is_first else text


def _rounded(size: Decimal, more: int, powers: Sequence[int], finely: bool) -> Rounded:
    magnitude = size.adjusted() if size else 0
    places = -min(int(size.normalize(_EXACT).as_tuple().exponent), 0)
    if 6 <= magnitude < _BEYOND_WORDS and powers:
        lead = next(one for one in powers if one <= magnitude) if finely else magnitude
        near = _to_place(size, lead - _DIGITS + 1 - more)
        power = next(one for one in powers if one <= near.adjusted())
        digits = _plain(near.scaleb(-power, _EXACT))
        return Rounded(
            digits, power, near != size and digits >= 10 and near == _to_place(near, near.adjusted())
        )
    is_short = places <= 2 if finely or magnitude < 3 else places <= 1 and magnitude < 4
    if not places or is_short or size == _to_place(size, magnitude - _DIGITS):
        return Rounded(_plain(size))
    near = _to_place(size, min(magnitude - _DIGITS + 1, -(magnitude < 3)) - more)
    return Rounded(_plain(near), is_short=near != _to_place(size, -2))


def _to_place(amount: Decimal, power: int) -> Decimal:
    return amount.quantize(Decimal(1).scaleb(power), context=_EXACT)


def _plain(amount: Decimal) -> Decimal:
    """Without zeros at the end of its decimals."""
    return amount.to_integral_value() if amount == amount.to_integral_value() else amount.normalize(_EXACT)


@functools.lru_cache(maxsize=32)
def _powers(language: Language) -> list[int]:
    """The powers of ten for which CLDR has a word that the language's file can read back."""
    known = {(words_of(word), factor) for word, factor in language.scales.items()}
    found = [power for power in _POWERS if (words_of(_pattern(language, power, "other")), 10**power) in known]
    return found if 6 in found else []


@functools.lru_cache(maxsize=256)
def _pattern(language: Language, power: int, plural: str) -> str:
    formats = locale_of(language.locale).compact_decimal_formats["short" if language.short_scales else "long"]
    found = formats.get(plural, {}).get(str(10**power)) or formats["other"].get(str(10**power))
    pattern = found.pattern.partition(";")[0].replace("\u00a0", " ") if found else "0"
    return pattern if language.capitalises_nouns else pattern.lower()
