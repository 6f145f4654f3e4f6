"""The ways in which a number may be written, which is the reverse of what `numbers.py` reads."""

import decimal
import functools
import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from etils import epy

# The decoder imports this module, and `doctor --run` decodes where neither Babel nor msgspec is installed.
with epy.lazy_imports():
    from tatagen.language import languages, locales

if TYPE_CHECKING:
    from tatagen.language.numbers import Number

# The decimal mark and the thousands mark. Translators often keep the English ones.
_ENGLISH_MARKS = ((".", ","), (".", ""))
_OTHER_MARKS = ((",", " "), (",", "."), (",", ""))
_MOST_PLACES, _MOST_DIGITS = 6, 24
_WIDE = decimal.Context(prec=4 * _MOST_DIGITS)
# More digits than a float's are those of a quotient that never ends.
_FLOAT_DIGITS = 17
# Each further place makes every guide larger, for "0.8564 billion", which nobody writes.
_MOST_SCALED_PLACES = 3
# `check` reads "4,700 milliards" as thousands, and never as 4.7.
_LIKE_THOUSANDS = re.compile(r"\d+\.\d00")
_DIGITS = re.compile(r"\d(?:.*\d)?")
_MINUS = re.compile("[-\u2212\u2013]")

SCALES = (10**3, 10**6, 10**9, 10**12)
"""The scales in which any amount may be written."""


class Numeral(NamedTuple):
    """A number as it is written.

    Attributes:
        text: Its digits, with their marks and any minus sign.
        takes_percent: Whether a percent sign or word may stand with it.
        scale: What the word beside it must multiply it by: 1,000,000 for the 4.7 of "4.7 million".
        words: The words for that scale that may follow it. There are none if the word comes first.
    """

    text: str
    takes_percent: bool
    scale: int = 1
    words: tuple[str, ...] = ()


def amount_numerals(
    amount: Decimal, is_percent: bool, language: str, *, exactly: bool = False
) -> set[Numeral]:
    """An amount in each scale and, unless `exactly`, each rounding: 856,413,000 as 856.4 million."""
    plain = exact_forms(amount.normalize(_WIDE), language) if exactly else rounded_forms(amount, language)
    found = {Numeral(form, is_percent) for form in plain}
    for scale, words in () if is_percent else _words_by_scale(language).items():
        for digits in _in_scale(amount, scale):
            if not exactly or _WIDE.multiply(digits, scale) == amount:
                found |= {Numeral(form, False, scale, words) for form in exact_forms(digits, language)}
    return found


def written_numeral(number: "Number") -> Numeral | None:
    """A number that was read from a text, as it stands there. One in words, or a ratio, has none."""
    if number.share or not (digits := _DIGITS.search(number.text)):
        return None
    before, after = number.text[: digits.start()], number.text[digits.end() :]
    text = "-" * bool(_MINUS.search(before)) + digits[0]
    # The M of "2.5M" is a letter like any other.
    if number.scale == 1 or after[:1].isalpha():
        return Numeral(text, number.is_percent)
    return Numeral(text, False, number.scale, (after.strip(),) if after else ())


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
    roundings = _roundings(amount, _MOST_PLACES)
    own = [amount] * (len(amount.as_tuple().digits) <= _FLOAT_DIGITS)
    return {form for one in (*own, *roundings) if one or not amount for form in exact_forms(one, language)}


@functools.cache
def number_words(language: str) -> dict[str, int]:
    """The single words for a number under 100, or for a share, which is given as its percentage.

    "One" is left out, since it is also an article or a pronoun.
    """
    stored = languages.load_language(language)
    words = stored.numbers | {word: round(100 * Fraction(share)) for word, share in stored.shares.items()}
    return {word: number for word, number in words.items() if word.isalpha() and 1 != number < 100}


def scale_words(language: str) -> dict[str, int]:
    """The single words that multiply the number before them. A language that puts them first has none."""
    stored = languages.load_language(language)
    return {
        word: scale for word, scale in stored.scales.items() if " " not in word and not stored.scale_first
    }


def percent_phrases(language: str) -> list[str]:
    """What stands for a percent sign after a number, such as "per cent"."""
    cues = languages.load_language(language).cues
    return [phrase for phrase in cues.get("percent_after", []) if phrase not in points_phrases(language)]


def points_phrases(language: str) -> list[str]:
    """What follows a difference between percentages, such as "percentage points"."""
    return languages.load_language(language).cues.get("points", [])


def begins_with_percent(text: str) -> bool:
    """Whether a text begins with any language's words for a percent sign."""
    return _percent_pattern().match(text) is not None


@functools.cache
def _percent_pattern() -> re.Pattern[str]:
    phrases = (phrase for code in languages.languages() for phrase in percent_phrases(code))
    return re.compile(rf"[\s)+-]*(?:{'|'.join(map(re.escape, phrases))})\b", re.IGNORECASE)


def _roundings(amount: Decimal, most_places: int) -> Iterator[Decimal]:
    places = max(0, -int(amount.normalize(_WIDE).as_tuple().exponent))
    for kept in range(min(places + 1, most_places) + 1):
        # Writers round a half either way.
        for way in (decimal.ROUND_HALF_UP, decimal.ROUND_HALF_DOWN):
            yield amount.quantize(Decimal(1).scaleb(-kept), way, _WIDE)


def _in_scale(amount: Decimal, scale: int) -> list[Decimal]:
    """The digits that may stand before a scale's word: exact, or with at least two that are significant."""
    if abs(amount) < max(scale // 10, SCALES[0]) or amount.adjusted() >= _MOST_DIGITS:
        return []
    exact = _WIDE.divide(amount, scale)
    return [
        digits
        for digits in _roundings(exact, _MOST_SCALED_PLACES)
        if (digits == exact or len(digits.as_tuple().digits) > 1)
        and not _LIKE_THOUSANDS.fullmatch(f"{abs(digits):f}")
    ]


@functools.cache
def _words_by_scale(language: str) -> dict[int, tuple[str, ...]]:
    """Each of the `SCALES` that a language has a name for, with its `scale_words`."""
    named, words = languages.load_language(language).scales.values(), scale_words(language)
    return {scale: tuple(one for one in words if words[one] == scale) for scale in SCALES if scale in named}


@functools.cache
def _has_other_marks(language: str) -> bool:
    """Whether a language's own digits take a decimal mark other than the point."""
    locale = locales.locale_of(languages.load_language(language).locale)
    return locale.number_symbols[locale.other_numbering_systems["native"]]["decimal"] != "."
