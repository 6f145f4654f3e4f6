"""What one cell says: a label, a missing value, or a number with its sign."""

import dataclasses
import datetime
import functools
import re
import unicodedata
from decimal import Decimal

from tatagen.language.cell_numbers import is_blank, read_cell
from tatagen.language.languages import Language
from tatagen.language.numbers import COMMA, FIRST_YEAR, LAST_YEAR, POINT
from tatagen.language.units import is_currency, says_percent

Amount = int | float
PERCENT = "%"

_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)
# What pandas calls an empty header.
_UNNAMED = re.compile(r"Unnamed: \d+(?:_level_\d+)?")
_POWER = re.compile(r"(-?[\d.,]+) ?[×x] ?10(⁻?[⁰¹²³⁴-⁹]{1,2})")
_CODE = re.compile(r"0\d+")
_DOTS, _LEADER = re.compile(r"\.+ ?(?=[^\W\d_]{2})"), re.compile(r"(?<=[^.…\s])(?:(?: ?\.){4,}| ?…{2,}\.*)$")
# Statistical offices' signs for a value that is absent, tiny or secret, such as "(X)", "[z]" and ": c".
_PLACEHOLDER = re.compile(
    r"\([A-Z]{1,2}\)|\[[a-z]{1,3}\]|: ?[a-z]{1,3}|\(?\\\d\d?\)?|\(?[†‡#]\)?|\.{2,3} ?[a-z]"
)
_MARKED = re.compile(
    r"(?:(?P<before>\\\d\d? |\((?:[a-z]|\d)\) ?|\*+ ?|[rpe] )(?=[-\d$]))?(?P<number>.*?[\d%])"
    r"(?(before)|(?P<after> ?(?:[~^#!]|\\\d\d?|\((?:[a-zA-Z]|\*+|\d\d?)\))))"
)
_NUMERAL = r"[-\u2212]?\d[\d.,\s]*%?"
_WITH_MARGIN = re.compile(
    rf"({_NUMERAL}) ?(?:[(\[](?:\d\d% ?CI:? ?)?({_NUMERAL})(?: ?[-\u2013;] ?| to |, )({_NUMERAL})[)\]]"
    rf"|\(?(?:±|\+/-) ?({_NUMERAL})\)?|\((\d+[.,]\d\d?)\))"
)
_MARGIN = re.compile(rf"(?:±|\+/-) ?({_NUMERAL})")
_LONGEST_QUALIFIED = 60


@dataclasses.dataclass(frozen=True, slots=True)
class SheetCell:
    """A cell. It is false if it is empty.

    Attributes:
        text: What it says, as a label.
        point: The number that it is if the decimal mark is a point, or None if it is not one then.
        comma: The same for a decimal comma.
        sign: Its percent or currency sign.
        word: The word after the number, as in "12 kg". Only its column can show that this is a unit.
        is_bracketed: Whether the number is in brackets, which may mean that it is negative.
        mark: The footnote mark or flag beside the number, such as `*` or `p`.
        indent: How far its text is indented, in spaces.
        scale: What the number is to be multiplied by, where its format or another column says so.
        exact: The stored number, where it is shown rounded.
        margin: The ends of the interval, or the margin of error, that is written after the number.
        is_withheld: Whether it stands for a number that is not known, and may be the highest.
    """

    text: str
    point: Amount | None = None
    comma: Amount | None = None
    sign: str = ""
    word: str = ""
    is_bracketed: bool = False
    mark: str = ""
    indent: int = 0
    scale: int = 1
    exact: Decimal | None = None
    margin: tuple["SheetCell", ...] = ()
    is_withheld: bool = False

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def is_number(self) -> bool:
        return not self.word and (self.point is not None or self.comma is not None)

    @property
    def whole(self) -> int | None:
        """The number, if it is a bare whole one in any notation."""
        is_bare = self.point == self.comma and not (self.sign or self.word or self.is_bracketed)
        return self.point if is_bare and isinstance(self.point, int) else None

    @property
    def is_year(self) -> bool:
        return FIRST_YEAR <= (self.whole or 0) <= LAST_YEAR

    @property
    def is_missing(self) -> bool:
        """Whether it would mean "no value" among numbers. As a label, NA may be Namibia."""
        return bool(self.text) and not self.is_number and (self.is_withheld or _is_missing(self.text))

    @property
    def is_words(self) -> bool:
        return bool(self.text) and not self.is_number and not self.is_missing


BLANK = SheetCell("")


def clean_text(text: str) -> str:
    """One line in NFC, without stray spaces or invisible characters."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def text_entry(written: str, language: Language | None = None) -> SheetCell:
    """The entry for a cell that was stored as text."""
    text = clean_text(written)
    # How exports stop a spreadsheet from dropping a code's zeros.
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    if not text or _UNNAMED.fullmatch(text):
        return BLANK
    if power := _POWER.fullmatch(text):
        text = f"{power[1]}e{unicodedata.normalize('NFKC', power[2]).replace('−', '-')}"
    if re.fullmatch(r"\d{4}\.0", text):
        return number_entry(Decimal(text))  # A year, from a column that pandas made floats of.
    if number := _number(text, language) or _qualified_number(text, language):
        return number
    # Some offices indent with dots, and lead from a label to its values with more.
    dots = len(match[0]) if (match := _DOTS.match(text)) else 0
    return SheetCell(_LEADER.sub("", text[dots:]), indent=len(written) - len(written.lstrip()) + dots)


def interval_ends(text: str) -> tuple[SheetCell, ...]:
    """The two ends of an interval that fills a cell, as "1.6-3.5" and "(1.6, 3.5)" do, or else nothing."""
    bracketed = text if text.startswith(("(", "[")) else f"({text})"
    found = _qualified_number(f"0 {bracketed}", None)
    return found.margin if found and len(found.margin) == 2 else ()


def duration_entry(length: datetime.timedelta, *, in_minutes: bool = False) -> SheetCell:
    """The entry for a length of time: 32:15, which is 32.25 hours."""
    minutes, seconds = divmod(round(abs(length.total_seconds())), 60)
    hours = f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * bool(seconds)
    amount = round(length.total_seconds()) / (60 if in_minutes else 3600)
    clock = "-" * (amount < 0) + (f"{minutes}:{seconds:02}" if in_minutes else hours)
    return SheetCell(clock, amount, amount, "min" if in_minutes else "h")


def number_entry(value: Decimal, sign: str = "") -> SheetCell:
    """The entry for a cell that was stored as a number, so has no notation to doubt."""
    if not value.is_finite() or value.adjusted() > 300:
        return BLANK if value.is_nan() else SheetCell(str(value))
    amount = _amount(value)
    return SheetCell(with_sign(amount, sign), amount, amount, sign)


def without_noise(value: float) -> Decimal:
    """A float to the 15 digits that spreadsheets show, so that 0.1 + 0.2 is 0.3."""
    return Decimal(f"{value:.15g}")


def with_sign(amount: Amount, sign: str) -> str:
    digits = f"{Decimal(str(amount)):f}"
    if len(sign) == 1 and is_currency(sign):
        return sign + digits
    return digits + sign if sign in ("", PERCENT, "‰") else f"{digits} {sign}"


def _number(text: str, language: Language | None) -> SheetCell | None:
    found = read_cell(text, language)
    if not found or found.bound or _CODE.fullmatch(found.number.text):
        return None
    sign, word = (PERCENT, "") if says_percent(found.word) else (found.sign, found.word)
    point, comma = (None if one is None else _amount(one) for one in map(found.number.under, (POINT, COMMA)))
    return SheetCell(text, point, comma, sign, word, found.is_bracketed, found.footnote)


def _qualified_number(text: str, language: Language | None) -> SheetCell | None:
    """A number with a mark before or after it, with its interval, or with its margin of error."""
    if len(text) > _LONGEST_QUALIFIED:
        return None
    if (
        (marked := _MARKED.fullmatch(text))
        and (number := _number(marked["number"], language))
        and not number.word
    ):
        return dataclasses.replace(
            number, text=text, mark=(marked["before"] or marked["after"]).strip(" ()[]")
        )
    if (margin := _MARGIN.fullmatch(text)) and (number := _number(margin[1], language)):
        return dataclasses.replace(number, text=f"±{margin[1]}")
    if match := _WITH_MARGIN.fullmatch(text):
        texts = [part.strip() for part in match.groups() if part]
        parts = [one for part in texts if (one := _number(part, language)) and one.is_number]
        if len(parts) == len(texts):
            return dataclasses.replace(parts[0], text=text, margin=tuple(parts[1:]))
    return None


@functools.lru_cache(maxsize=4096)
def _is_missing(text: str) -> bool:
    bare = text[1:-1] if text[0] in "([" and text[-1] in ")]" else text
    return is_blank(bare) or text.lower() in ("none", "missing") or _PLACEHOLDER.fullmatch(text) is not None


def _amount(value: Decimal) -> Amount:
    return int(value) if value == value.to_integral_value() else float(value)
