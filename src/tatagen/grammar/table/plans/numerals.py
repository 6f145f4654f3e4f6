"""The written forms of a plan's numbers."""

import functools
from decimal import Decimal

from tatagen.facts.readable import Rounded
from tatagen.grammar.table.plans.plan import Figure, Plan
from tatagen.language.numerals import Numeral, exact_forms, rounded_forms


def plan_numerals(plan: Plan, language: str) -> tuple[set[Numeral], list[set[Numeral]]]:
    """The numerals of its labels, title and unit, and those that state each of its required numbers.

    A rounding that could be another of its numbers is not offered: 12.2 does not rise to 12.4 as "12".
    """
    names = {Numeral(form, one.is_percent) for one in plan.allowed for form in _name_forms(one, language)}
    required = []
    for figure in plan.required:
        others = (_value_forms(other, language) for other in plan.required if other.amount != figure.amount)
        forms = _value_forms(figure, language).difference((name.text for name in names), *others)
        forms |= {figure.text, *exact_forms(figure.amount.normalize(), language)}
        forms |= {form for one in plan.readable[figure] for form in _readable_forms(one, language)}
        required.append({Numeral(form, figure.is_percent) for form in forms})
    return names, required


@functools.lru_cache(maxsize=4096)
def _value_forms(figure: Figure, language: str) -> frozenset[str]:
    return frozenset({figure.text, *rounded_forms(figure.amount, language)})


def _readable_forms(number: Rounded, language: str) -> set[str]:
    """The digits before a word such as "million", and money's with its two decimals."""
    cents = (
        number.digits.quantize(Decimal("0.01")) if number.digits.as_tuple().exponent == -1 else number.digits
    )
    return exact_forms(number.digits, language) | exact_forms(cents, language)


@functools.lru_cache(maxsize=4096)
def _name_forms(figure: Figure, language: str) -> frozenset[str]:
    """A name is never rounded, and a year takes no separator."""
    if figure.text.isdecimal():
        return frozenset({figure.text, f"{figure.amount:f}"})
    return frozenset({figure.text, *exact_forms(figure.amount.normalize(), language)})
