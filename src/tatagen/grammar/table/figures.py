"""Writes a value's number as a locale does."""

import decimal
import functools
from collections.abc import Sequence
from decimal import Decimal

import babel.numbers

from tatagen.grammar.table.series import amount_of, bound_of
from tatagen.tables.values import Value

_MOST_PLACES = 4
# Wide enough for any float, so that formatting never rounds.
_EXACT = decimal.Context(prec=700, rounding=decimal.ROUND_HALF_UP)


def shown_amounts(values: Sequence[Value]) -> list[Decimal]:
    """The amounts as they are, unless they have long decimals. Rounding never makes two of them equal."""
    amounts = [amount_of(value) for value in values]
    for places in range(2, 17):
        shown = [_rounded(amount, places) for amount in amounts]
        if len(set(shown)) == len(set(amounts)):
            return shown
    return amounts


def format_value(value: Value, amount: Decimal, sign: str, locale: str) -> str:
    """A value's text, with its currency sign. A band such as "34% - 45%" is quoted."""
    if value.amount is None:
        return " ".join(str(value.cell).split())
    size = format_number(abs(amount), locale, is_money=bool(sign))
    if sign:
        size = f"{sign}{size}" if _sign_comes_first(locale) else f"{size}\u00a0{sign}"
    return f"{bound_of(value)}{'-' * (amount < 0)}{size}"


@functools.lru_cache(maxsize=4096)
def format_number(amount: Decimal, locale: str, *, is_money: bool = False) -> str:
    pattern = "#,##0.00" if is_money and amount != amount.to_integral_value() else "#,##0"
    with decimal.localcontext(_EXACT):
        return babel.numbers.format_decimal(amount, pattern, _locale(locale), decimal_quantization=False)


def format_share(part: Value, total: Value, locale: str) -> str:
    """A percentage, with decimals only where it would otherwise read as none or all."""
    share = 100 * amount_of(part) / amount_of(total)
    roundings = (share.quantize(Decimal(1).scaleb(-places), context=_EXACT) for places in range(16))
    return format_number(next((shown for shown in roundings if 0 < shown < 100), share), locale)


def _rounded(amount: Decimal, places: int) -> Decimal:
    exponent = amount.normalize(_EXACT).as_tuple().exponent
    if not isinstance(exponent, int) or exponent >= -_MOST_PLACES:
        return amount
    # A small number keeps as many significant digits as one over 1.
    return amount.quantize(Decimal(1).scaleb(min(amount.adjusted(), 0) - places), context=_EXACT)


@functools.cache
def _locale(name: str) -> babel.Locale:
    return babel.Locale.parse(name)


@functools.cache
def _sign_comes_first(locale: str) -> bool:
    pattern = _locale(locale).currency_formats["standard"].pattern
    return pattern.index("¤") < pattern.index("0")
