"""The ways in which a number may be written, which is the reverse of what `numbers.py` reads."""

import dataclasses
import decimal
import functools
import itertools
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from tatagen.tables.cells import cell_values
from tatagen.tables.headings import label_text
from tatagen.tables.lexicon import _stored, known_language
from tatagen.tables.numbers import find_numbers
from tatagen.tables.support import evidence_of
from tatagen.tables.table import Cell, Table

# The decimal mark and the thousands mark. Translators often keep the English ones.
_ENGLISH_MARKS = ((".", ","), (".", ""))
_OTHER_MARKS = ((",", " "), (",", "."), (",", ""))
_WITH_DECIMAL_COMMA = ("ar", "fr", "pt", "ru")
_MOST_PLACES, _MOST_DIGITS = 6, 24
# More than fit in a model's input.
_MOST_CELLS = 1024
_WIDE = decimal.Context(prec=4 * _MOST_DIGITS)


class Numeral(NamedTuple):
    """A number as it is written, and whether a percent sign may stand with it."""

    text: str
    takes_percent: bool


def exact_forms(amount: Decimal, language: str) -> set[str]:
    """With each of a language's separators. A number that is too long to copy has none."""
    if abs(amount.adjusted()) >= _MOST_DIGITS:
        return set()
    whole, _, fraction = f"{amount.copy_abs():f}".partition(".")
    marks = _ENGLISH_MARKS + _OTHER_MARKS * (language in _WITH_DECIMAL_COMMA)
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


def table_numerals(table: Table, language: str) -> set[Numeral]:
    """What a text may write of the title, the unit and the first cells: all that `support.py` accepts."""
    evidence = evidence_of(table, known_language(language))
    filled = (cell for row in table.grid for cell in row if cell != "")
    cells = {table.title, table.unit, *itertools.islice(filled, _MOST_CELLS)}
    found = set()
    for form in {form for cell in cells for form in _forms_of(cell, language)}:
        numbers = [token.number for token in evidence.tokens_of(form) if token.number]
        if len(numbers) == 1 and evidence.accounts_for(numbers[0]):
            found.add(Numeral(form, evidence.accounts_for(dataclasses.replace(numbers[0], is_percent=True))))
    return found


@functools.cache
def number_words(language: str) -> dict[str, int]:
    """The single words for a number under 100, or for a share, which is given as its percentage.

    "One" is left out, since it is also an article or a pronoun.
    """
    stored = _stored(language)
    shares = {word: round(100 * Fraction(share)) for word, share in stored["shares"].items()}
    words = stored["numbers"] | shares
    return {word: number for word, number in words.items() if word.isalpha() and 1 != number < 100}


def percent_words(language: str) -> list[str]:
    """The single words that stand for a percent sign after a number."""
    return [word for word in _stored(language)["cues"].get("percent_after", []) if word.isalpha()]


def _forms_of(cell: Cell, language: str) -> Iterator[str]:
    if isinstance(cell, str):
        yield from (part.text for one in find_numbers(label_text(cell)) for part in (one, *one.parts))
    for amount in cell_values(cell):
        sizes = {amount, amount.copy_abs()}
        for size in sizes | {size.scaleb(2) for size in sizes if -1 <= size <= 1}:
            yield from rounded_forms(size, language)
