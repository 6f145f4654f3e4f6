"""What one cell says: a label, a missing value, or a number with its sign."""

import dataclasses
import re
import unicodedata
from decimal import Decimal

from tatagen.tables.values import says_percent

Amount = int | float
PERCENT = "%"
CURRENCY = (
    r"(?:[A-Z]{1,2})?[$£¥\u20a0-\u20c0]|F[ ]?CFA|[KTU][Ss][Hh]s?\.?"
    r"|USD|EUR|GBP|CHF|KES|TZS|UGX|NGN|GHS|ZAR|XOF|XAF|EGP|MAD|MZN|AOA|BRL|RUB|INR"
)

_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)
_PLAIN = str.maketrans(
    {"\u066a": "%", "\u2212": "-", "\u2013": "-", "\u2019": "'", "\u066c": "'", "\u060c": ","}
    | {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
)
_MISSING = re.compile(
    r"[-\u2010-\u2015\u2212.…:*?_ ]+|n[/.]? ?[ad]\.?|s[/.][od]\.?|н[/.]д\.?|<na>|nan|nat|null|none|missing"
    r"|not available|no data|#(?:n/a|div/0!|value!|ref!|name\?|num!|null!)",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    rf"""
    (?P<open>\()? (?P<minus>[-+])? (?:(?P<before>%|{CURRENCY})[ ]?)?
    (?P<late_open>\()? (?P<late_minus>-)?
    (?P<digits>[.,]?\d(?:[\d.,'\u066b ]*\d)?) (?P<exponent>[eE][-+]?\d\d?)? (?P<last_minus>-)?
    (?P<early_close>\))? (?:[ ]?(?:(?P<after>[%‰]|{CURRENCY})|(?P<word>°?[^\W\d_¹²³⁰-⁹][\w/]*)))?
    (?P<close>\))? [ ]?(?P<footnote>[*†‡¹²³⁰-⁹]+|\[\w{{1,2}}\])?
    """,
    re.VERBOSE,
)
# What pandas calls an empty header.
_UNNAMED = re.compile(r"Unnamed: \d+(?:_level_\d+)?")
_LONGEST_NUMBER = 40
_ORDINALS = frozenset({"st", "nd", "rd", "th", "e", "er", "re", "ème", "º", "ª"})


def _notation(decimal: str, thousands: str) -> re.Pattern[str]:
    # The second form of grouping is India's: 12,34,567.
    grouped = (
        rf"(?![0٠])\d{{1,3}}(?P<gap>[{thousands}' ])\d{{3}}(?:(?P=gap)\d{{3}})*"
        rf"|(?!0)\d\d?(?:(?!\.)[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    )
    return re.compile(rf"(?P<whole>\d*|{grouped})(?:[{decimal}\u066b](?P<fraction>\d+))?")


_WITH_POINT, _WITH_COMMA = _notation(".", ","), _notation(",", ".")


@dataclasses.dataclass(frozen=True, slots=True)
class Entry:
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
        return 1800 <= (self.whole or 0) <= 2100

    @property
    def is_missing(self) -> bool:
        """Whether it would mean "no value" among numbers. As a label, NA may be Namibia."""
        return not self.is_number and _MISSING.fullmatch(self.text) is not None

    @property
    def is_words(self) -> bool:
        return bool(self.text) and not self.is_number and not self.is_missing


BLANK = Entry("")


def clean_text(text: str) -> str:
    """One line in NFC, without stray spaces or invisible characters."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def text_entry(written: str) -> Entry:
    """The entry for a cell that was stored as text."""
    text = clean_text(written)
    # How exports stop a spreadsheet from dropping a code's zeros.
    if text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    if _UNNAMED.fullmatch(text):
        return BLANK
    match = _NUMBER.fullmatch(text.translate(_PLAIN)) if len(text) <= _LONGEST_NUMBER else None
    if not match:
        return Entry(text) if text else BLANK
    opens = bool(match["open"]) + bool(match["late_open"])
    minuses = [match[name] for name in ("minus", "late_minus", "last_minus") if match[name]]
    signs = [match[name] for name in ("before", "after", "word") if match[name]]
    is_balanced = opens == bool(match["close"]) + bool(match["early_close"])
    is_code = re.fullmatch(r"0\d+", match["digits"])
    if is_code or not is_balanced or opens + len(minuses) > 1 or len(signs) > 1 or match["word"] in _ORDINALS:
        return Entry(text)
    sign, word = match["before"] or match["after"] or "", match["word"] or ""
    if word and says_percent(word):
        sign, word = PERCENT, ""
    # Round an amount of money, brackets have only one meaning.
    is_loss = bool(opens) and is_currency(sign)
    minus = "-" if is_loss or minuses == ["-"] else ""
    point, comma = (
        _read(form, minus, match["digits"], match["exponent"]) for form in (_WITH_POINT, _WITH_COMMA)
    )
    if isinstance(point, int) and comma is None and re.fullmatch(r"\d{4}\.0", text):
        return number_entry(Decimal(point))  # A year, from a column that pandas made floats of.
    return Entry(text, point, comma, sign, word, bool(opens) and not is_loss, bool(match["footnote"]))


def number_entry(value: Decimal, sign: str = "") -> Entry:
    """The entry for a cell that was stored as a number, so has no notation to doubt."""
    if not value.is_finite() or value.adjusted() > 300:
        return BLANK if value.is_nan() else Entry(str(value))
    amount = _amount(value)
    return Entry(with_sign(amount, sign), amount, amount, sign)


def without_noise(value: float) -> Decimal:
    """A float to the 15 digits that spreadsheets show, so that 0.1 + 0.2 is 0.3."""
    return Decimal(f"{value:.15g}")


def with_sign(amount: Amount, sign: str) -> str:
    digits = f"{Decimal(str(amount)):f}"
    if is_currency(sign) and len(sign) == 1:
        return sign + digits
    return digits + sign if sign in ("", PERCENT, "‰") else f"{digits} {sign}"


def is_currency(sign: str) -> bool:
    return re.fullmatch(CURRENCY, sign) is not None


def _read(form: re.Pattern[str], minus: str, digits: str, exponent: str | None) -> Amount | None:
    if not (match := form.fullmatch(digits)):
        return None
    whole = re.sub(r"\D", "", match["whole"]) or "0"
    return _amount(Decimal(f"{minus}{whole}.{match['fraction'] or 0}{exponent or ''}"))


def _amount(value: Decimal) -> Amount:
    return int(value) if value == value.to_integral_value() else float(value)
