"""Reads a cell that is one number. The number itself is parsed as it would be in a sentence."""

import dataclasses
import re
from typing import NamedTuple

from tatagen.language.label_words import cell_lexicon
from tatagen.language.languages import Language
from tatagen.language.number_words import read_tokens
from tatagen.language.numbers import CURRENCY, Number, find_numbers

# No float is longer. A longer run of digits is a code, and so is text.
_LONGEST_NUMBER, _LONGEST_WITH_WORDS = 309, 40
_SIGN = rf"(?:(?:[%\u066a\uff05‰]|{CURRENCY})\s?)?"
_BEFORE = re.compile(rf"\s*(?P<bound>[<>≤≥~])?\s?(?P<open>\()?\+?{_SIGN}(?P<late_open>\()?")
_AFTER = re.compile(
    rf"(?P<minus>[-\u2212\u2013])?(?P<early_close>\))?\s?{_SIGN}(?P<word>°?[^\W\d_¹²³⁰-⁹][\w/]*)?"
    r"(?P<close>\))?\s?(?P<footnote>[*†‡¹²³⁰-⁹]+|\[\w{1,2}\])?\s*"
)
_UNIT = re.compile(rf"[%\u066a\uff05‰]|(?<![^\W\d])(?:{CURRENCY})(?![^\W\d])")
_ORDINALS = frozenset({"st", "nd", "rd", "th", "e", "er", "re", "ème", "º", "ª"})
_MISSING = re.compile(
    r"[-\u2010-\u2015\u2212.…:*?_\s]*|\s*(?:n[/.]? ?[ad]\.?|s[/.][od]\.?|н[/.]д\.?|<na>|nan|nat|null"
    r"|not available|no data|#(?:n/a|div/0!|value!|ref!|name\?|num!|null!))\s*",
    re.IGNORECASE,
)


class CellNumber(NamedTuple):
    """A cell's number, and what only a cell puts round one.

    Attributes:
        number: The number.
        sign: `%`, `‰` or its currency.
        word: The word after it, as in "12 kg".
        bound: The sign of "<5" or "~5".
        is_bracketed: Whether it is in brackets, which may mean that it is negative.
        footnote: The mark that follows it, such as `*`.
    """

    number: Number
    sign: str = ""
    word: str = ""
    bound: str = ""
    is_bracketed: bool = False
    footnote: str = ""


def is_blank(cell: object) -> bool:
    """Whether a cell is empty, or has only a mark for a missing value, such as a dash or "n/a"."""
    return isinstance(cell, str) and _MISSING.fullmatch(cell) is not None


def read_cell(text: str, language: Language | None = None) -> CellNumber | None:
    """The number that a cell is, as `13,2 %`, `-$1.2bn`, `(12)`, `<5` and `3 lakh` are, or else None."""
    numbers = find_numbers(text) if len(text) <= _LONGEST_NUMBER else []
    if len(numbers) != 1:
        return None
    (number,) = numbers
    start, end = number.start, number.end
    if number.text == text:
        return CellNumber(number, number.unit)
    if len(text) <= _LONGEST_WITH_WORDS and any(map(str.isalpha, text)):
        tokens = read_tokens(text, cell_lexicon(language))
        number = next((token.number for token in tokens if token.number), number)
        signs = [token for token in tokens if token.cues & {"percent_after", "percent_before"}]
        for token in signs if number.is_percent else ():
            start, end = min(start, token.start), max(end, token.end)
        start, end = min(start, number.start), max(end, number.end)
        end += number.scale > 1 and text[end : end + 1] == "."  # "3 Mio."
    before, after = _BEFORE.fullmatch(text, 0, start), _AFTER.fullmatch(text, end)
    if (
        not before
        or not after
        or (after["word"] in _ORDINALS and text[end] != " ")
        or (after["minus"] and after["word"])
    ):
        return None
    opens = bool(before["open"]) + bool(before["late_open"])
    is_balanced = opens == bool(after["close"]) + bool(after["early_close"])
    units = ["%" if unit in "\u066a\uff05" else unit for unit in _UNIT.findall(text)]
    units = units or ["%"] * number.is_percent
    minuses = opens + bool(after["minus"]) + number.readings[0].is_signed()
    if not is_balanced or minuses > 1 or len(units) + bool(after["word"]) > 1:
        return None
    sign = "".join(units)
    # Round an amount of money, brackets have only one meaning.
    is_loss = bool(opens) and sign not in ("", "%", "‰")
    if is_loss or after["minus"]:
        number = dataclasses.replace(number, readings=tuple(-one for one in number.readings))
    word, bound = after["word"] or "", before["bound"] or ""
    return CellNumber(
        number, sign, word, bound, bool(opens) and not is_loss, (after["footnote"] or "").strip("[]")
    )
