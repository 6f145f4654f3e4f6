"""What one cell says: a label, a missing value, or a number with its sign."""

import dataclasses
import re
import unicodedata
from decimal import Decimal

from tatagen.language.cell_numbers import is_blank, read_cell
from tatagen.language.numbers import COMMA, FIRST_YEAR, LAST_YEAR, POINT
from tatagen.language.units import is_currency, says_percent

Amount = int | float
PERCENT = "%"

_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)
# What pandas calls an empty header.
_UNNAMED = re.compile(r"Unnamed: \d+(?:_level_\d+)?")
_CODE = re.compile(r"0\d+")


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
        has_footnote: Whether a mark such as `*` follows the number.
    """

    text: str
    point: Amount | None = None
    comma: Amount | None = None
    sign: str = ""
    word: str = ""
    is_bracketed: bool = False
    has_footnote: bool = False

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
        return bool(self.text) and (is_blank(self.text) or self.text.lower() in ("none", "missing"))

    @property
    def is_words(self) -> bool:
        return bool(self.text) and not self.is_number and not self.is_missing


BLANK = SheetCell("")


def clean_text(text: str) -> str:
    """One line in NFC, without stray spaces or invisible characters."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def text_entry(written: str) -> SheetCell:
    """The entry for a cell that was stored as text."""
    text = clean_text(written)
    # How exports stop a spreadsheet from dropping a code's zeros.
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    if _UNNAMED.fullmatch(text):
        return BLANK
    found = read_cell(text)
    if not found or found.bound or _CODE.fullmatch(found.number.text):
        return SheetCell(text) if text else BLANK
    if re.fullmatch(r"\d{4}\.0", text):
        return number_entry(Decimal(text))  # A year, from a column that pandas made floats of.
    sign, word = (PERCENT, "") if says_percent(found.word) else (found.sign, found.word)
    point, comma = (None if one is None else _amount(one) for one in map(found.number.under, (POINT, COMMA)))
    return SheetCell(text, point, comma, sign, word, found.is_bracketed, found.has_footnote)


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
    if is_currency(sign) and len(sign) == 1:
        return sign + digits
    return digits + sign if sign in ("", PERCENT, "‰") else f"{digits} {sign}"


def _amount(value: Decimal) -> Amount:
    return int(value) if value == value.to_integral_value() else float(value)
