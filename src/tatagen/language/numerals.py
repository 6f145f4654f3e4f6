"""The ways in which a number may be written, which is the reverse of what `numbers.py` reads."""

import decimal
import functools
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from etils import epy

# The decoder imports this module, and `doctor --run` decodes where neither Babel nor msgspec is installed.
with epy.lazy_imports():
    from tatagen.language import languages, locales

# The decimal mark and the thousands mark. Translators often keep the English ones.
_ENGLISH_MARKS = ((".", ","), (".", ""))
_OTHER_MARKS = ((",", " "), (",", "."), (",", ""))
_MOST_PLACES, _MOST_DIGITS = 6, 24
_WIDE = decimal.Context(prec=4 * _MOST_DIGITS)


class Numeral(NamedTuple):
    """A number as it is written, and whether a percent sign may stand with it."""

    text: str
    takes_percent: bool


def exact_forms(amount: Decimal, language: str) -> set[str]:
    """An amount as written with each of a language's separators. One too long to copy has no forms."""
    if abs(amount.adjusted()) >= _MOST_DIGITS:
        return set()
    whole, _, fraction = f"{amount.copy_abs():f}".partition(".")
    marks = _ENGLISH_MARKS + _OTHER_MARKS * _has_other_marks(language)
    return {
        "-" * (amount < 0) + f"{int(whole):,}".replace(",", group) + (fraction and point + fraction)
        for point, group in marks
    }


def rounded_forms(amount: Decimal, language: str) -> set[str]:
    """The amount itself, with one more zero, and at each coarser precision unless that leaves nothing."""
    if abs(amount.adjusted()) >= _MOST_DIGITS:
        return set()
    places = max(0, -int(amount.normalize(_WIDE).as_tuple().exponent))
    roundings = (
        amount.quantize(Decimal(1).scaleb(-kept), way, _WIDE)
        for kept in range(min(places + 1, _MOST_PLACES) + 1)
        # Writers round a half either way.
        for way in (decimal.ROUND_HALF_UP, decimal.ROUND_HALF_DOWN)
    )
    return {form for one in (amount, *roundings) if one or not amount for form in exact_forms(one, language)}


@functools.cache
def number_words(language: str) -> dict[str, int]:
    """The single words for a number under 100, or for a share, which is given as its percentage.

    "One" is left out, since it is also an article or a pronoun.
    """
    stored = languages.load_language(language)
    words = stored.numbers | {word: round(100 * Fraction(share)) for word, share in stored.shares.items()}
    return {word: number for word, number in words.items() if word.isalpha() and 1 != number < 100}


def percent_words(language: str) -> list[str]:
    """The single words that stand for a percent sign after a number."""
    return [
        word for word in languages.load_language(language).cues.get("percent_after", []) if word.isalpha()
    ]


@functools.cache
def _has_other_marks(language: str) -> bool:
    """Whether a language's own digits take a decimal mark other than the point."""
    locale = locales.locale_of(languages.load_language(language).locale)
    return locale.number_symbols[locale.other_numbering_systems["native"]]["decimal"] != "."
