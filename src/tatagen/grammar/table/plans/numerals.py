"""The written forms of a plan's numbers."""

import functools
import re
from collections.abc import Collection

from tatagen.grammar.table.plans.plan import Figure, Plan
from tatagen.language.lexicon import lexicon_of
from tatagen.language.number_words import read_tokens
from tatagen.language.numerals import Numeral, amount_numerals, exact_forms, number_words, written_numeral
from tatagen.language.words import WORD

# "32:15" and "1e40" are one number each, and "3 in 10" is two.
_ONE_NUMBER = re.compile(r"-?\d+(?:\S\d+|\s\d{3})*")


def plan_numerals(
    plan: Plan, language: str, quoted: Collection[Numeral] = ()
) -> tuple[set[Numeral], list[set[Numeral]]]:
    """The numerals that a text may have, and those that state each of the numbers that it must have.

    A rounding that could be another of its numbers is not offered: 12.2 does not rise to 12.4 as "12".
    A number that the plan gives in words, such as "a third", is not required.

    Args:
        plan: What the text is to say.
        language: The code of its language's file.
        quoted: The numbers of the table's labels and captions, which show that a plan's "1" is "1 million".
    """
    names = {numeral for figure in plan.allowed for numeral in _name_numerals(figure, language)}
    texts = {name.text for name in names} | {figure.text for figure in plan.required}
    names |= {numeral for numeral in quoted if numeral.text in texts}
    allowed, required = set(names), []
    for figure in plan.required:
        others = (_roundings(other, language) for other in plan.required if other.amount != figure.amount)
        taken = {(one.text, one.scale) for numerals in (names, *others) for one in numerals}
        forms = {one for one in _roundings(figure, language) if (one.text, one.scale) not in taken}
        forms |= _exact(figure, language)
        if own := _own(figure, language):
            required.append(forms | own)
        else:
            allowed |= forms | _parts(figure.text, language)
    return allowed, required


@functools.lru_cache(maxsize=4096)
def _roundings(figure: Figure, language: str) -> frozenset[Numeral]:
    return _own(figure, language) | amount_numerals(figure.amount, figure.is_percent, language)


@functools.lru_cache(maxsize=4096)
def _exact(figure: Figure, language: str) -> frozenset[Numeral]:
    return _roundings(figure, language) & amount_numerals(
        figure.amount, figure.is_percent, language, exactly=True
    )


@functools.lru_cache(maxsize=4096)
def _own(figure: Figure, language: str) -> frozenset[Numeral]:
    """A figure's own text, if that is one number in digits."""
    if _ONE_NUMBER.fullmatch(figure.text):
        return frozenset({Numeral(figure.text, figure.is_percent)})
    numbers = [token.number for token in read_tokens(figure.text, lexicon_of(language)) if token.number]
    numeral = written_numeral(numbers[0]) if len(numbers) == 1 else None
    return frozenset({numeral._replace(takes_percent=figure.is_percent)} if numeral else ())


def _parts(text: str, language: str) -> set[Numeral]:
    """The numbers within a phrase: the 2 of "two thirds", and the 3 and the 10 of "3 in 10"."""
    values = {word.casefold(): value for word, value in number_words(language).items()}
    spelt = (str(values[word]) for word in WORD.findall(text.casefold()) if word in values)
    return {Numeral(digits, False) for digits in (*spelt, *_ONE_NUMBER.findall(text))}


@functools.lru_cache(maxsize=4096)
def _name_numerals(figure: Figure, language: str) -> frozenset[Numeral]:
    """A name is never rounded, and a year takes no separator."""
    if figure.text.isdecimal():
        forms = {f"{figure.amount:f}"}
    else:
        forms = exact_forms(figure.amount.normalize(), language)
    own = _own(figure, language) or _parts(figure.text, language)
    return frozenset({*own, *(Numeral(form, figure.is_percent) for form in forms)})
