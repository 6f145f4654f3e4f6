"""What a workbook's cell shows, given its number format."""

import dataclasses
import datetime
import functools
import re
from decimal import ROUND_HALF_UP, Decimal

from tatagen.language.numbers import CURRENCY
from tatagen.tables.sheets.entries import PERCENT, SheetCell, duration_entry, number_entry, without_noise
from tatagen.tables.sheets.formats.objects import cell_of

# Quoted text, an escaped or padding character, or a colour, condition or locale in square brackets.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]', re.IGNORECASE)
_NOT_SHOWN = re.compile(r'[_*].|\[\$|-[0-9A-Fa-f]+\]|\[[^$\]][^\]]*\]|["\\]')
# Each comma after the last digit divides what is shown by a thousand.
_SCALING = re.compile(r"[0#?.](,+)(?![,0#?])")
# A number with more decimals than this was worked out rather than typed.
_TYPED_DECIMALS = 6
_SPACES_IN_AN_INDENT = 3
UNCALCULATED = "not calculated"


def formatted(value: object, number_format: str | None, indent: int = 0) -> str | SheetCell:
    """A cell's value as it is shown.

    An indent becomes the spaces that a text file would have in its place.
    """
    if number_format == "General" and type(value) in (int, float):
        return number_entry(without_noise(value) if isinstance(value, float) else Decimal(str(value)))
    if re.fullmatch(";{3,}", number_format or ""):
        return ""  # This format hides any value.
    if isinstance(value, str):
        return " " * (_SPACES_IN_AN_INDENT * indent) + value
    codes, sign = _parse(number_format or "General")
    if isinstance(value, datetime.date) and "y" in codes and "d" not in codes:
        return SheetCell(f"{value:%Y-%m}") if "m" in codes else number_entry(Decimal(value.year))
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        return duration_entry(value, in_minutes="h" not in codes and "m" in codes)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return cell_of(value)
    if re.fullmatch("00+", codes) and isinstance(value, int):
        return f"{value:0{len(codes)}}"  # A code such as 007.
    return _number(Decimal(value) if isinstance(value, int) else without_noise(value), codes, sign)


def is_duration(number_format: str) -> bool:
    return re.search(r"\[[hms]+\]", number_format, re.IGNORECASE) is not None


def uncalculated() -> SheetCell:
    """The cell of a formula whose result was never worked out."""
    return SheetCell(UNCALCULATED, is_withheld=True)


def _number(number: Decimal, codes: str, sign: str) -> SheetCell:
    if PERCENT in codes:
        number, sign = number.scaleb(2), PERCENT
    thousands = len(scaling[1]) if (scaling := _SCALING.search(codes)) else 0
    number = number.scaleb(-3 * thousands)
    cell = number_entry(number, sign)
    shown = re.search(r"0(?:\.([0#]+))?(?![0#e]|,[0#])", codes)
    if (
        shown
        and "e" not in codes
        and cell.is_number
        and -int(number.normalize().as_tuple().exponent) > _TYPED_DECIMALS
    ):
        rounded = number.quantize(Decimal(1).scaleb(-min(len(shown[1] or ""), 15)), ROUND_HALF_UP)
        cell = dataclasses.replace(number_entry(rounded, sign), exact=number) if rounded else cell
    return dataclasses.replace(cell, scale=1000**thousands) if thousands else cell


@functools.lru_cache(maxsize=256)
def _parse(number_format: str) -> tuple[str, str]:
    """The codes for a positive number, and any percent or currency sign that is shown beside it."""
    positive = number_format[:255].split(";")[0]
    sign = re.search(f"%|{CURRENCY}", _NOT_SHOWN.sub("", positive))
    return _LITERAL.sub("", positive).lower(), sign[0] if sign else ""
