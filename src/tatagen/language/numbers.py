"""Finds the numbers written in digits, in a sentence or in a cell.

The language is not asked for, because translators often keep the English punctuation of a number.
A form that could mean two things keeps both readings.
"""

import dataclasses
import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Self

CURRENCY = (
    r"(?:[A-Z]{1,2})?[$£¥\u20a0-\u20c0]|F[ ]?CFA|[KTU][Ss][Hh]s?\.?|Rs\.?"
    r"|USD|EUR|GBP|CHF|KES|TZS|UGX|NGN|GHS|ZAR|XOF|XAF|EGP|MAD|MZN|AOA|BRL|RUB|INR"
)
SUFFIXES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "t": 10**12, "tn": 10**12}
POINT, COMMA = ".", ","

# One character for another, so that places in a text stay as they are. Arabic has its own decimal mark
# (U+066B), thousands mark (U+066C) and comma (U+060C).
_PLAIN = str.maketrans(
    {"\u066a": "%", "\u060c": ",", "\u066c": "'", "\u2019": "'", "\u2212": "-", "\u2013": "-"}
    | dict.fromkeys("\u2009\u202f", "\u00a0")
    | {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
)
_GAP = "[ \u00a0]"
_MARK = "[.,\u066b]"
_DIGIT = re.compile(r"\d")
_CANDIDATE = re.compile(
    rf"""
    (?P<digits>
      (?!0) \d{{1,3}} (?: [ \u00a0'] \d{{3}} (?!\d) ){{1,5}} (?: {_MARK} \d+ )?  # 12 345,6
    | \d+ (?: {_MARK} \d+ )*                                                    # 12,345.6
    | (?: (?<![^\s(\[=<>$£€¥+-]) \. | (?<![^$£€¥-]) , | (?<=\ ) , (?=\d\d?\b) ) \d+  # .5
    ) (?: [eE] (?P<exponent> [-+]? [12]? \d\d? ) (?!\w) )?
    """,
    re.VERBOSE,
)
_TWO_YEARS = re.compile(r"(?:19|20)\d\d[.,](?:19|20)\d\d")
_BEFORE = re.compile(
    rf"(?P<bound>[<≤>≥]{_GAP}?)?(?:(?<![^\s(\[=:<>≤≥~“«\"])(?P<minus>-))?(?:(?<![^\W\d])(?P<currency>{CURRENCY}){_GAP}?(?P<late>-)?)?\Z"
)
_AFTER = re.compile(
    rf"(?:(?P<gap>{_GAP})?(?P<suffix>(?i:{'|'.join(SUFFIXES)}))(?![\w²³/'-]))?"
    rf"(?:{_GAP}?(?P<unit>[%‰]|(?:{CURRENCY})(?!{_GAP}?-?\w)|[$£¥\u20a0-\u20c0](?![\d.-]?\d)))?"
)
# Without a currency, "5m" may be metres and "5 K" kelvins.
_PLAIN_SUFFIXES = frozenset({"k", "K", "M", "B", "mn", "bn", "Bn", "tn"})
_LONGEST_PREFIX = 8
_RANGE_LINK = re.compile(r"\s?[%\u066a]?\s?[-\u2010-\u2014\u2212]\s?")
_LONGEST_YEAR_RANGE = 30
FIRST_YEAR, LAST_YEAR = 1800, 2100


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    # The second form of grouping is India's: 12,34,567.
    grouped = (
        rf"(?![0٠])\d{{1,3}}(?P<gap>[{thousands}' \u00a0])\d{{3}}(?:(?P=gap)\d{{3}})*"
        rf"|(?!0)\d\d?(?:(?!\.)[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    )
    return re.compile(rf"(?P<whole>\d*|{grouped})(?:[{decimal}\u066b](?P<fraction>\d+))?")


_NOTATIONS = {POINT: _notation(POINT, COMMA), COMMA: _notation(COMMA, POINT)}


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Number:
    """A number as it is written. Each end of a range is a number of its own.

    Attributes:
        text: The number, with its minus sign and any word or suffix for its size, but without its unit.
        start: Where `text` starts in the text that was searched.
        readings: What it may mean: `1,234` is 1234 or 1.234, and the end of `2008-09` is 9 or 2009.
            Each keeps the decimal places that were written, which say how finely it was rounded.
        marks: For each reading, the decimal marks under which it is meant.
        is_percent: Whether a percent sign stands beside it, or after the range that it starts.
        unit: The currency or per-mille sign beside it.
        scale: What its word or suffix multiplied it by: 1,000,000 for `2.5M`, whose reading is 2,500,000.
        parts: The separate numbers that it may be instead: `15 200` may be 15 and then 200.
        is_spelt: Whether it is written in words.
        share: The part of a whole that it names, as "a third" or "3 in 10" does. It reads as a percentage.
        hedge: `about`, `over` or `under`, where such a word or sign comes before it.
    """

    text: str
    start: int
    readings: tuple[Decimal, ...]
    marks: tuple[str, ...] = ()
    is_percent: bool = False
    unit: str = ""
    scale: int = 1
    parts: tuple["Number", ...] = ()
    is_spelt: bool = False
    share: Fraction | None = None
    hedge: str | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_year(self) -> bool:
        """Whether it is written as a year is, or ends a span of years as the 09 of 2008-09 does."""
        is_bare = self.text.isdecimal() and len(self.text) in (2, 4) and not (self.is_percent or self.unit)
        return is_bare and FIRST_YEAR <= max(self.readings) <= LAST_YEAR

    def under(self, mark: str) -> Decimal | None:
        """Its value if the decimal mark is `POINT` or `COMMA`, or None if it is no number then."""
        return next(
            (one for one, marks in zip(self.readings, self.marks, strict=False) if mark in marks), None
        )

    def negated(self, text: str, start: int) -> Self:
        """The negative number that a text writes from a sign or word at `start`."""
        parts = (self.parts[0].negated(text, start), *self.parts[1:]) if self.parts else ()
        readings = tuple(reading.copy_negate() for reading in self.readings)
        return dataclasses.replace(
            self, text=text[start : self.end], start=start, readings=readings, parts=parts
        )

    def scaled(self, text: str, start: int, end: int, scale: int) -> Self:
        """The number that a text writes between two places, with a word or suffix for its size."""
        return dataclasses.replace(self.times(scale), text=text[start:end], start=start, parts=())

    def times(self, scale: int) -> Self:
        """The number in thousands, millions or another power of ten, and as finely rounded."""
        readings = tuple(reading.scaleb(len(str(scale)) - 1) for reading in self.readings)
        return dataclasses.replace(self, readings=readings, scale=self.scale * scale)


def find_numbers(text: str) -> list[Number]:
    """The numbers written in digits, in order. `read_numbers` also reads the words in and around them."""
    if not _DIGIT.search(text):
        return []  # Most headers have none, and this search is much faster than the full one.
    plain = text if text.isascii() else text.translate(_PLAIN)
    numbers: list[Number] = []
    for match in _CANDIDATE.finditer(plain):
        found = list(_numbers_in(text, match["digits"], match.start()))
        if match["exponent"]:
            readings = tuple(one.scaleb(int(match["exponent"])) for one in found[-1].readings)
            found[-1] = dataclasses.replace(
                found[-1], text=text[found[-1].start : match.end()], readings=readings
            )
        for number in found:
            if numbers and is_range(text, numbers[-1], number):
                numbers[-1:] = _as_range(numbers[-1], _with_affixes(text, plain, number, number.start))
            else:
                numbers.append(_with_affixes(text, plain, number, numbers[-1].end if numbers else 0))
    return numbers


def is_range(text: str, low: Number, high: Number) -> bool:
    """Whether a dash, and nothing more, joins two numbers of a text. In "2010 -4" the dash is a sign."""
    link = _RANGE_LINK.fullmatch(text, low.end, high.start)
    is_sign = link and link[0][0].isspace() and not link[0][-1].isspace() and "%" not in link[0]
    return link is not None and not (is_sign and max(high.readings) < max(low.readings))


def _numbers_in(text: str, digits: str, start: int) -> Iterator[Number]:
    """One number if the marks between the digits make one, and otherwise the items of a list."""

    def split(piece: str) -> Iterator[Number]:
        for match in re.finditer(piece, digits):
            yield from _numbers_in(text, match[0], start + match.start())

    if found := _readings(digits):
        yield Number(
            text=text[start : start + len(digits)],
            start=start,
            readings=tuple(found),
            marks=tuple(found.values()),
            parts=tuple(split("[^ ]+")) if " " in digits else (),
        )
    else:
        yield from split("[^,]+" if "." in digits and "," in digits else r"\d+")


def _readings(digits: str) -> dict[Decimal, str]:
    """Each value, the largest first, with the decimal marks that give it."""
    if digits.isdecimal():
        return {Decimal(digits): POINT + COMMA}
    found: dict[Decimal, str] = {}
    for mark, notation in _NOTATIONS.items():
        if (match := notation.fullmatch(digits)) and not _TWO_YEARS.fullmatch(digits):
            value = Decimal(re.sub(r"\D", "", match["whole"]) + "." + (match["fraction"] or ""))
            found[value] = found.get(value, "") + mark
    return dict(sorted(found.items(), reverse=True))


def _with_affixes(text: str, plain: str, number: Number, floor: int) -> Number:
    """A number with the sign, currency, suffix and percent sign that stand after `floor` and touch it."""
    before = _BEFORE.search(plain, max(number.start - _LONGEST_PREFIX, floor), number.start)
    after = _AFTER.match(plain, number.end)
    # The percent sign may also come first, as it often does in right-to-left text.
    follows_sign = plain[number.start - 1 : number.start] == "%" and (number.start - 1 > floor or not floor)
    if not (before and after) or not (before[0] or after[0] or follows_sign):
        return number
    currency = before["currency"] or ""
    if suffix := after["suffix"]:
        is_money = currency or after["unit"] not in (None, "%", "‰")
        if not is_money and (after["gap"] or suffix not in _PLAIN_SUFFIXES):
            after = None
        else:
            number = number.scaled(text, number.start, after.end("suffix"), SUFFIXES[suffix.lower()])
    unit = (after and after["unit"]) or currency
    if before["minus"] or before["late"]:
        number = number.negated(text, before.start("minus" if before["minus"] else "late"))
    hedge = before["bound"] and ("under" if before["bound"][0] in "<≤" else "over")
    is_percent = unit == "%" or follows_sign
    return dataclasses.replace(number, is_percent=is_percent, unit="" if is_percent else unit, hedge=hedge)


def _as_range(low: Number, high: Number) -> tuple[Number, Number]:
    if high.is_percent:
        return dataclasses.replace(low, is_percent=True), high
    if len(low.text) == 4 and low.is_year and len(high.text) == 2 and high.text.isdecimal():
        years = (int(high.text) - int(low.readings[0])) % 100
        if 0 < years <= _LONGEST_YEAR_RANGE:
            return low, dataclasses.replace(high, readings=(*high.readings, low.readings[0] + years))
    return low, high
