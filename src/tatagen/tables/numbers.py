"""Finds the numbers written in digits in a text, in any of TaTA's languages.

The language is not asked for, because translators often keep the English punctuation of a number.
A form that could mean two things keeps both readings.
"""

import dataclasses
import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

# Arabic has its own decimal mark (U+066B), thousands mark (U+066C) and comma (U+060C).
# A space that does not break a line only ever separates thousands, so it is read as that thousands mark.
_PLAIN_MARKS = str.maketrans("\u066b\u060c\u00a0\u2009\u202f", ".,\u066c\u066c\u066c")
_GAP = "[ \u00a0\u2009\u202f]"
_MARK = "[.,\u060c\u066b\u066c]"
_DASH = "[-\u2010-\u2014\u2212]"
_PERCENT = "[%\u066a]"

_DIGIT = re.compile(r"\d")
_CANDIDATE = re.compile(
    rf"""
      (?!0) \d{{1,3}} (?: {_GAP} \d{{3}} (?!\d) ){{1,5}} (?: {_MARK} \d+ )?  # 12 345,6
    | \d+ (?: {_MARK} \d+ )*                                                 # 12,345.6
    | (?<![^\s(]) \. \d+                                                     # .5
    """,
    re.VERBOSE,
)
_DECIMAL = re.compile(r"(?P<whole>\d*)(?:[.,](?P<fraction>\d+))?")
_GROUPED = re.compile(
    r"(?P<whole>(?![0٠])\d{1,3}(?P<mark>[., \u066c])\d{3}(?:(?P=mark)\d{3})*)"
    r"(?:(?!(?P=mark))[.,](?P<fraction>\d+))?"
)
_TWO_YEARS = re.compile(r"(?:19|20)\d\d[.,](?:19|20)\d\d")
_PERCENT_AFTER = re.compile(rf"{_GAP}?{_PERCENT}")
_RANGE_LINK = re.compile(rf"{_GAP}?{_PERCENT}?{_GAP}?{_DASH}{_GAP}?")
_MINUS_BEFORE = re.compile(r"(?<![^\s(\[=:<>])[-\u2212]\Z")
_LONGEST_YEAR_RANGE = 30


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Number:
    """A number as it is written. Each end of a range is a number of its own.

    Attributes:
        text: The number, with its minus sign but without a percent sign.
        start: Where `text` starts in the text that was searched.
        readings: What it may mean: `1,234` is 1234 or 1.234, and the end of `2008-09` is 9 or 2009.
            Each keeps the decimal places that were written, which say how finely it was rounded.
        is_percent: Whether a percent sign stands beside it, or after the range that it starts.
        parts: The separate numbers that it may be instead: `15 200` may be 15 and then 200.
        is_spelt: Whether it is written in words.
        share: The part of a whole that it names, as "a third" or "3 in 10" does. It reads as a percentage.
        hedge: `about`, `over` or `under`, where such a word comes before it.
    """

    text: str
    start: int
    readings: tuple[Decimal, ...]
    is_percent: bool = False
    parts: tuple["Number", ...] = ()
    is_spelt: bool = False
    share: Fraction | None = None
    hedge: str | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def find_numbers(text: str) -> list[Number]:
    """The numbers written in digits, in order. `read_numbers` also finds those written as words."""
    if not _DIGIT.search(text):
        return []  # Most headers have none, and this search is much faster than the full one.
    numbers: list[Number] = []
    for match in _CANDIDATE.finditer(text):
        for number in _numbers_in(match[0], match.start()):
            previous = numbers[-1] if numbers else None
            if _has_percent_sign(text, number, previous):
                number = dataclasses.replace(number, is_percent=True)
            if previous and is_range(text, previous, number):
                numbers[-1:] = _as_range(previous, number)
            elif _MINUS_BEFORE.search(text, max(number.start - 1, 0), number.start):
                numbers.append(_negated(number, sign=text[number.start - 1]))
            else:
                numbers.append(number)
    return numbers


def is_range(text: str, low: Number, high: Number) -> bool:
    """Whether a dash, and nothing more, joins two numbers of a text."""
    return _RANGE_LINK.fullmatch(text, low.end, high.start) is not None


def is_year(value: Decimal) -> bool:
    """Whether a value is a whole number that a report could mean as a year."""
    return 1900 <= value <= 2100 and value == value.to_integral_value()


def _numbers_in(written: str, start: int) -> Iterator[Number]:
    """One number if the marks between the digits make one, and otherwise the items of a list."""
    if readings := _readings(written):
        parts = tuple(_split(written, start, r"[^ ]+")) if " " in written else ()
        yield Number(text=written, start=start, readings=readings, parts=parts)
    elif "." in written and re.search("[,\u060c]", written):
        yield from _split(written, start, "[^,\u060c]+")
    else:
        yield from _split(written, start, r"\d+")


def _split(written: str, start: int, piece: str) -> Iterator[Number]:
    for match in re.finditer(piece, written):
        yield from _numbers_in(match[0], start + match.start())


def _readings(written: str) -> tuple[Decimal, ...]:
    if written.isdecimal():
        return (Decimal(written),)
    plain = written.translate(_PLAIN_MARKS)
    if _TWO_YEARS.fullmatch(plain):
        return ()
    # Unlike a full stop, the Arabic decimal mark never separates thousands.
    forms = (_DECIMAL,) if re.fullmatch(r"\d+\u066b\d+", written) else (_GROUPED, _DECIMAL)
    matches = (form.fullmatch(plain) for form in forms)
    return tuple(_decimal(match["whole"], match["fraction"] or "") for match in matches if match)


def _decimal(whole: str, fraction: str) -> Decimal:
    return Decimal(re.sub(r"\D", "", whole) + "." + fraction)


def _has_percent_sign(text: str, number: Number, previous: Number | None) -> bool:
    if _PERCENT_AFTER.match(text, number.end):
        return True
    # The sign may also come first, as it often does in right-to-left text.
    follows_sign = number.start > 0 and re.match(_PERCENT, text[number.start - 1]) is not None
    return follows_sign and not (previous and previous.end == number.start - 1)


def _as_range(low: Number, high: Number) -> tuple[Number, Number]:
    if high.is_percent:
        return dataclasses.replace(low, is_percent=True), high
    if len(low.text) == 4 and is_year(low.readings[0]) and len(high.text) == 2 and high.text.isdecimal():
        years = (int(high.text) - int(low.readings[0])) % 100
        if 0 < years <= _LONGEST_YEAR_RANGE:
            return low, dataclasses.replace(high, readings=(*high.readings, low.readings[0] + years))
    return low, high


def _negated(number: Number, sign: str) -> Number:
    return dataclasses.replace(
        number,
        text=sign + number.text,
        start=number.start - 1,
        readings=tuple(reading.copy_negate() for reading in number.readings),
        parts=(_negated(number.parts[0], sign), *number.parts[1:]) if number.parts else (),
    )
