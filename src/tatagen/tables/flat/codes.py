"""SDMX's and Eurostat's codes for totals, units and multipliers."""

import functools
import re

from tatagen.language.label_words import label_words
from tatagen.language.units import named_unit, says_percent, scale_of
from tatagen.tables.sheets.entries import PERCENT

_CODE = re.compile(r"[A-Z_][A-Z\d_.:-]*(?:[a-z]\d*)?|\d[A-Z\d]*")
_TOTALS = frozenset({"_T", "TOTAL", "TOT", "_Z"})
_SEXES = {"M": "Male", "F": "Female", "T": "_T", "BTSX": "_T", "MLE": "Male", "FMLE": "Female"}
_UNITS = {
    "PC": "Percent",
    "PT": "Percent",
    "THS": "Thousands",
    "MIO": "Millions",
    "BN": "Billions",
    "NR": "",
    "PS": "",
    "PER": "",
}
_LARGEST_POWER = 15


def is_code(text: str) -> bool:
    """Whether a text is written as codes are: `KEN`, `SP.POP.TOTL` or `_T`."""
    return _CODE.fullmatch(text) is not None


def decoded(code: str, *, is_sex: bool, total: str) -> str:
    """The word for the code of a total or a sex. Any other code stays."""
    code = _SEXES.get(code.removeprefix("SEX_"), code) if is_sex else code
    return total if code in _TOTALS else code


def unit_words(text: str) -> str:
    """A unit in words: "Percent" for `PC_ACT`, and "Millions EUR" for `MIO_EUR`. A bare count has none."""
    text = re.sub(r"(?:[A-Z\d]+_)?M(EUR|NAC|PPS)(?:_\w+)?", r"MIO_\1", text)
    first, _, rest = text.partition("_")
    if first not in _UNITS:
        return "" if label_words().is_only("counts", text) or label_words().heads("unit", text) else text
    return (
        _UNITS[first]
        if _UNITS[first] in ("", "Percent")
        else f"{_UNITS[first]} {_UNITS.get(rest, rest)}".strip()
    )


@functools.lru_cache(maxsize=1024)
def sign_and_scale(unit: str) -> tuple[str, int]:
    """The sign and the scale that the text of a unit gives its numbers."""
    words, unit = label_words(), unit_words(unit)
    if says_percent(unit):
        return PERCENT, 1
    scale = scale_of(unit, words)
    sign = named_unit(unit, words) if scale.text or is_code(unit) else unit
    return sign.lower() if sign.istitle() and len(sign) > 3 else sign, scale.factor


@functools.lru_cache(maxsize=256)
def multiplier(text: str) -> int:
    """What a multiplier stands for: 1,000 for the power "3", for "1000" and for "thousands"."""
    if not text.removesuffix(".0").isdecimal():
        return scale_of(text, label_words()).factor
    number = int(text.removesuffix(".0")[:20])
    return 10**number if number <= _LARGEST_POWER else number
