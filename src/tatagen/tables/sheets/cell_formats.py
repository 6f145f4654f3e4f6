"""What a workbook's cell shows, given its number format."""

import datetime
import functools
import re
from decimal import ROUND_HALF_UP, Decimal

from tatagen.language.numbers import CURRENCY
from tatagen.tables.sheets.entries import PERCENT, SheetCell, number_entry, without_noise
from tatagen.tables.sheets.objects import cell_of

# Quoted text, an escaped or padding character, or a colour, condition or locale in square brackets.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_NOT_SHOWN = re.compile(r'[_*].|\[\$|-[0-9A-Fa-f]+\]|\[[^$\]][^\]]*\]|["\\]')
# A number with more decimals than this was worked out rather than typed.
_TYPED_DECIMALS = 6


def formatted(value: object, number_format: str | None) -> str | SheetCell:
    codes, sign = _parse(number_format or "General")
    if isinstance(value, datetime.datetime) and "y" in codes and "d" not in codes:
        return SheetCell(f"{value:%Y-%m}") if "m" in codes else number_entry(Decimal(value.year))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return cell_of(value)
    if re.fullmatch("00+", codes) and isinstance(value, int):
        return f"{value:0{len(codes)}}"  # A code such as 007.
    number = Decimal(value) if isinstance(value, int) else without_noise(value)
    if PERCENT in codes:
        number, sign = number.scaleb(2), PERCENT
    shown = re.search(r"0(?:\.([0#]+))?(?![0#,e])", codes)
    if shown and "e" not in codes and -int(number.normalize().as_tuple().exponent) > _TYPED_DECIMALS:
        places = min(len(shown[1] or ""), 15)
        number = number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP) or number
    return number_entry(number, sign)


@functools.lru_cache(maxsize=256)
def _parse(number_format: str) -> tuple[str, str]:
    """The codes for a positive number, and any percent or currency sign that is shown beside it."""
    positive = number_format[:255].split(";")[0]
    sign = re.search(f"%|{CURRENCY}", _NOT_SHOWN.sub("", positive))
    return _LITERAL.sub("", positive).lower(), sign[0] if sign else ""
