"""Writes the numbers of facts as a locale does."""

import decimal
import functools
from collections.abc import Sequence
from decimal import Decimal

import babel.numbers

from tatagen.facts.fact import MOST_TIES, Fact, Shape, evaluate
from tatagen.tables.observations import Observation, amount_of

_MOST_PLACES, _MOST_DIGITS = 4, 30
# Wide enough for any float, so that formatting never rounds.
_EXACT = decimal.Context(prec=700, rounding=decimal.ROUND_HALF_UP)


def shown_amounts(values: Sequence[Observation]) -> list[Decimal]:
    """The amounts as they are, unless they have long decimals. Rounding never makes two of them equal."""
    amounts = [amount_of(value) if value.datum.shown is None else value.datum.shown for value in values]
    if len(set(amounts)) < len(set(map(amount_of, values))):
        amounts = list(map(amount_of, values))
    for places in range(2, 17):
        shown = [_rounded(amount, places) for amount in amounts]
        if len(set(shown)) == len(set(amounts)):
            return shown
    return amounts


def format_value(value: Observation, amount: Decimal, sign: str, locale: str) -> str:
    """A value's text, with its currency sign.

    A band such as "34% - 45%" is quoted, as is the duration 32:15.
    """
    if value.amount is None or ":" in value.written:
        return " ".join(value.written.split())
    size = format_number(abs(amount), locale, is_money=bool(sign))
    if sign:
        size = f"{sign}{size}" if _sign_comes_first(locale) else f"{size}\u00a0{sign}"
    return f"{value.bound}{'-' * (amount < 0)}{size}"


@functools.lru_cache(maxsize=4096)
def format_number(amount: Decimal, locale: str, *, is_money: bool = False) -> str:
    if amount.adjusted() > _MOST_DIGITS:
        return f"{amount.normalize():e}".replace("+", "").replace(
            ".", babel.numbers.get_decimal_symbol(_locale(locale))
        )
    pattern = "#,##0.00" if is_money and amount != amount.to_integral_value() else "#,##0"
    with decimal.localcontext(_EXACT):
        return babel.numbers.format_decimal(amount, pattern, _locale(locale), decimal_quantization=False)


def format_derived(fact: Fact, locale: str) -> str:
    """The number that a fact works out, if it does. A percentage has decimals only to avoid 0 or 100."""
    if fact.shape is not Shape.DERIVED or (amount := evaluate(fact).value) is None:
        return ""
    if not fact.derives_percent:
        return format_number(_rounded(amount / fact.first[0].measure.scale.factor, 2), locale)
    roundings = (amount.quantize(Decimal(1).scaleb(-places), context=_EXACT) for places in range(16))
    return format_number(next((shown for shown in roundings if 0 < shown < 100), amount), locale)


def in_words(fact: Fact) -> str:
    """A fact in plain English, with the table's own labels: "North, 2020 is 41%"."""
    outcome, value = evaluate(fact), fact.first[0]
    if fact.stated:
        number = fact.stated.text + "%" * (fact.stated.is_percent and not fact.stated.share)
    elif outcome.value is None:
        number = value.written
    else:
        is_percent = fact.derives_percent or (value.is_percent and fact.keeps_unit)
        number = _briefly(outcome.value) + "%" * is_percent
    first, second = map(_named, (fact.first, fact.second))
    return fact.gloss[fact.direction].format(first=first, second=second, number=number, **fact.slots)


def _named(values: Sequence[Observation]) -> str:
    names = [", ".join(one.labels) or "the value" for one in values]
    return " and ".join(names) if len(names) <= MOST_TIES else f"{names[0]} to {names[-1]}"


def _briefly(amount: Decimal) -> str:
    """A number in English, in millions or billions if that is shorter."""
    amount = _rounded(amount, 2)
    for power, word in ((12, "trillion"), (9, "billion"), (6, "million")):
        if power <= amount.adjusted() < 15 and amount % 10 ** (power - 3) == 0:
            return f"{format_number(amount.scaleb(-power).normalize(), 'en')} {word}"
    return format_number(amount, "en")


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
