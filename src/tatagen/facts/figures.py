"""Writes the numbers of facts as a locale does."""

import decimal
import functools
from collections.abc import Sequence
from decimal import Decimal

import babel.numbers

from tatagen.facts.fact import MOST_TIES, Fact, Shape, evaluate, size_of
from tatagen.facts.rounding import is_whole
from tatagen.language.locales import locale_of
from tatagen.language.units import is_currency
from tatagen.tables.observations import Observation, amount_of

_MOST_PLACES, _MOST_DIGITS, _FLOAT_DIGITS = 4, 30, 17
# In letters. A longer unit is a description.
_LONGEST_UNIT = 12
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
        size = f"{sign}{size}" if sign_comes_first(locale) else f"{size}\u00a0{sign}"
    return f"{value.bound}{'-' * (amount < 0)}{size}"


@functools.lru_cache(maxsize=4096)
def format_number(amount: Decimal, locale: str, *, is_money: bool = False) -> str:
    if amount.adjusted() > _MOST_DIGITS:
        return f"{amount.normalize():e}".replace("+", "").replace(
            ".", babel.numbers.get_decimal_symbol(locale_of(locale))
        )
    pattern = "#,##0.00" if is_money and not is_whole(amount) else "#,##0"
    with decimal.localcontext(_EXACT):
        return babel.numbers.format_decimal(amount, pattern, locale_of(locale), decimal_quantization=False)


def in_words(fact: Fact, *, with_values: bool = False) -> str:
    """A fact in plain English, with the table's own labels: "North, 2020 is 41%".

    `with_values`, each cell that the fact does not state is followed by its value.
    """
    outcome, value = evaluate(fact), fact.first[0]
    if stated := fact.stated:
        is_a_word = stated.is_spelt and fact.shape is Shape.DERIVED and not stated.share  # "Twice", "doubled"
        number = _briefly(stated.readings[0]) if is_a_word else stated.text
        number = f"{stated.hedge or ''} {number}{'%' * (stated.is_percent and not stated.share)}".lstrip()
    elif outcome.value is None:
        number = value.written
    else:
        number = (
            _in_unit(outcome.value, value)
            if fact.keeps_unit
            else _briefly(outcome.value) + "%" * fact.derives_percent
        )
    with_values &= fact.relation != "value" and len(fact.values) <= MOST_TIES
    first, second = (_named(side, with_values) for side in (fact.first, fact.second))
    return fact.gloss[fact.direction].format(first=first, second=second, number=number, **fact.slots)


def to_precision(amount: Decimal | None) -> Decimal | None:
    """A number without the endless decimals of a quotient."""
    return amount and (
        _rounded(amount, _MOST_PLACES) if len(amount.as_tuple().digits) > _FLOAT_DIGITS else amount
    )


def _named(values: Sequence[Observation], with_values: bool) -> str:
    names = [
        ", ".join(one.labels) or "the value"
        for one in (values if len(values) <= MOST_TIES else (values[0], values[-1]))
    ]
    if with_values:
        sizes = (one.written if (size := size_of(one)) is None else _in_unit(size, one) for one in values)
        names = [f"{name} ({size})" for name, size in zip(names, sizes, strict=True)]
    return " and ".join(names) if len(values) <= MOST_TIES else " to ".join(names)


def _in_unit(amount: Decimal, value: Observation) -> str:
    """An amount with a value's percent sign, currency or short unit."""
    number, unit = _briefly(amount), "%" if value.is_percent else value.measure.unit
    if len(unit) == 1 and is_currency(unit):
        return f"{'-' * (amount < 0)}{unit}{number.removeprefix('-')}"
    return number + unit if unit == "%" else f"{number} {unit}" if 0 < len(unit) <= _LONGEST_UNIT else number


def _briefly(amount: Decimal) -> str:
    """A number in English, in millions or billions if that is shorter."""
    amount = _rounded(amount, 2)
    for power, word in ((12, "trillion"), (9, "billion"), (6, "million")):
        if power <= amount.adjusted() < power + 3 and amount % 10 ** (power - 3) == 0:
            return f"{format_number(amount.scaleb(-power).normalize(), 'en')} {word}"
    return format_number(amount, "en")


def _rounded(amount: Decimal, places: int) -> Decimal:
    exponent = amount.normalize(_EXACT).as_tuple().exponent
    if not isinstance(exponent, int) or exponent >= -_MOST_PLACES:
        return amount
    # A small number keeps as many significant digits as one over 1.
    return amount.quantize(Decimal(1).scaleb(min(amount.adjusted(), 0) - places), context=_EXACT)


@functools.cache
def sign_comes_first(locale: str) -> bool:
    pattern = locale_of(locale).currency_formats["standard"].pattern
    return pattern.index("¤") < pattern.index("0")
