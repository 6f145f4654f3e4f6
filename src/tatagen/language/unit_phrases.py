"""The words for a unit within a title or header, and what another language calls that unit."""

import functools
import re
from decimal import Decimal
from typing import NamedTuple

import babel
import babel.numbers

from tatagen.language.label_words import LabelWords
from tatagen.language.languages import LONGEST_REWRITTEN
from tatagen.language.locales import locale_of
from tatagen.language.units import CURRENCY_SIGN, is_currency, says_percent, scale_of
from tatagen.language.words import fold, words_of

_BRACKETS = re.compile(r"\s*[(\[](?!s\))((?:[^()\[\]]|\([^()]*\))+)[)\]]")
_BREAK = re.compile(r"[,.:;] | [-\u2013] ")
_POWER = re.compile(r"(?:[×x] ?)?(?:10[³⁶⁹]|['’]?(?:1[, ]?)?000(?:['’]?[sS])?)(?!\d|,\d)")
_SIGN_FIRST = re.compile(rf"(?<![^\s])({CURRENCY_SIGN.pattern})(?=[^\W_]|['’])")
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}
_MOST_WORDS = 8
# CLDR's names for the units that tables often have.
_COMMON = (
    *(
        "mass-tonne",
        "mass-kilogram",
        "mass-gram",
        "mass-pound",
        "length-kilometer",
        "length-meter",
        "length-mile",
    ),
    *("length-centimeter", "length-millimeter", "area-hectare", "area-acre", "area-square-kilometer"),
    *("area-square-meter", "volume-liter", "volume-gallon", "volume-barrel", "volume-cubic-meter"),
    *("energy-kilowatt-hour", "power-kilowatt", "power-megawatt", "power-gigawatt", "temperature-celsius"),
    *("duration-year", "duration-month", "duration-week", "duration-day", "duration-hour", "duration-minute"),
    *("duration-second", "temperature-fahrenheit"),
)
_CURRENCIES = (
    "USD",
    "EUR",
    "GBP",
    "JPY",
    "CNY",
    "INR",
    "CHF",
    "CAD",
    "AUD",
    "BRL",
    "RUB",
    "NGN",
    "KES",
    "ZAR",
)


class Measured(NamedTuple):
    """What a text says is measured, and the words of its unit, without any scale."""

    name: str
    unit: str = ""


@functools.lru_cache(maxsize=4096)
def split_measured(text: str, words: LabelWords) -> Measured:
    """ "Revenue" and "euros", from "Revenue in million euros" or "Revenue (million euros)"."""
    if len(text) > LONGEST_REWRITTEN:
        return Measured(text)
    for match in _BRACKETS.finditer(text):
        # In "Euro (EUR) to yen", the brackets only give another name.
        is_a_name = match[1].strip().isupper() and text[match.end() :].strip(" .*")[:1].isalpha()
        if not is_a_name and (unit := _unit_in(match[1].strip(), words, is_set_off=True)) is not None:
            rest = split_measured(f"{text[: match.start()]}{text[match.end() :]}".strip(), words)
            return Measured(rest.name, unit or rest.unit)
    if (unit := _unit_in(text, words, is_set_off=False, is_whole=True)) is not None:
        return Measured("", unit)
    parts = text.split(" ")
    starts = [
        (len(" ".join(parts[:at])),) * 2
        for at, part in enumerate(parts)
        if at and fold(part) in words.of("in")
    ]
    for start, end in sorted([*starts, *(match.span() for match in _BREAK.finditer(text))]):
        if (unit := _unit_in(text[end:].strip(), words, is_set_off=False)) is not None:
            return Measured(text[:start].rstrip(" ,"), unit)
    return Measured(text)


def _unit_in(text: str, words: LabelWords, *, is_set_off: bool, is_whole: bool = False) -> str | None:
    """The unit, if a text gives only a unit or a scale, or else None. A percent sign is no part of it."""
    parts = _SIGN_FIRST.sub(r"\1 ", text).split()
    is_led = bool(parts) and fold(parts[0]) in words.of("in")
    parts = parts[is_led:]
    if not parts or len(parts) > _MOST_WORDS:
        return None
    if words.matches("points", " ".join(parts)):
        return " ".join(parts)
    if says_percent(parts[0]):
        # "Percent of GDP" goes on after the sign, but as a whole it names a measure.
        is_of = len(parts) > 2 and fold(parts[1]) in words.of("links") and not is_whole
        return "" if len(parts) == 1 else " ".join(parts[1:]) if is_of else None
    own = next((at for at, part in enumerate(parts) if fold(part) in words.of("per")), len(parts))
    scale = scale_of(f"({text})", words).text.strip("()")
    scales = [
        at for at, part in enumerate(parts[:own]) if _is_a_scale(part, words) or (scale and part in scale)
    ]
    rest = [part for at, part in enumerate(parts) if at not in scales]
    rest = rest[1:] if scales and rest and fold(rest[0]) in words.of("links") | words.of("in") else rest
    rest = rest[:-1] if scales and rest and fold(rest[-1]) in words.of("in") else rest
    named = [at for at, part in enumerate(rest[:own]) if is_currency(part) or _is_a_unit(part, words)]
    is_only = (
        bool(named)
        and not rest[0][0].isdecimal()
        and all(
            at in named or words.is_only("unit_modifiers", part) or not words_of(part)
            for at, part in enumerate(rest[: named[-1]])
        )
    )
    is_rate = own < len(parts) and (is_led or own == 0 or is_set_off) and not is_whole
    is_plain = is_only and (is_led or is_set_off or named[-1] + 1 >= min(own - len(scales), len(rest)))
    if (
        (scales and (scales[0] == 0 or is_only or is_set_off))
        or is_plain
        or (is_rate and (is_set_off or own < 3))
    ):
        return " ".join(rest).partition(", ")[0]
    is_a_noun = is_led and is_set_off and len(parts) <= 3 and all(part.islower() for part in parts)
    return " ".join(rest) if is_a_noun else None


def _is_a_scale(part: str, words: LabelWords) -> bool:
    return _POWER.fullmatch(part.rstrip(",")) is not None or words.is_only("scales", part)


def _is_a_unit(part: str, words: LabelWords) -> bool:
    is_a_letter = len(part) == 1 and part.isupper()
    is_listed = words.is_only("units", part) or words.is_only("unit_nouns", part)
    return (is_listed and not is_a_letter and not part[0].isdecimal()) or part[0] == "°"


def currency_sign(unit: str, words: LabelWords) -> tuple[str, str]:
    """The sign for a unit that opens with dollars, euros or pounds sterling, and what is left: "per head"."""
    parts = unit.split()
    end = next((at for at, part in enumerate(parts) if fold(part) in words.of("per")), len(parts))
    name = " ".join(parts[:end])
    code = (
        _codes(words).get(words_of(name), name.upper())
        if name.replace(".", "").replace(" ", "").isalpha()
        else ""
    )
    sign = name if CURRENCY_SIGN.fullmatch(name) else _SIGNS.get(code, "$" * words.matches("dollars", name))
    return (sign, " ".join(parts[end:])) if sign else ("", unit)


def unit_name(unit: str, amount: Decimal, locale: str, words: LabelWords) -> str:
    """What a locale calls so many of a common unit that is spelt out in any language, or else the unit."""
    code, names = _codes(words).get(words_of(unit)), locale_of(locale)
    if not code or len(unit) <= len("kWh"):
        return unit
    if code in _CURRENCIES:
        return babel.numbers.get_currency_name(code, amount, names)
    patterns = names._data["unit_patterns"].get(code, {}).get("long", {})
    english = _bare(babel.Locale("en")._data["unit_patterns"][code]["long"]["other"])
    if names.language != "en" and _bare(patterns.get("other", "")) == english:
        return unit  # CLDR's Hausa for tonnes is "metric tons".
    return _bare(patterns.get(names.plural_form(abs(amount))) or patterns.get("other") or unit)


@functools.lru_cache(maxsize=16)
def _codes(words: LabelWords) -> dict[tuple[str, ...], str]:
    """CLDR's code for each common unit and currency, by its names in every language."""
    found: dict[tuple[str, ...], str] = {
        ("tonnes",): "mass-tonne",
        ("tonne",): "mass-tonne",
        ("litres",): "volume-liter",
    }
    found |= {("kilometres",): "length-kilometer", ("metres",): "length-meter", ("u", "s", "dollars"): "USD"}
    for locale in (locale_of(one.locale) for one in words.pooled):
        units = ((code, locale._data["unit_patterns"].get(code, {}).get("long", {})) for code in _COMMON)
        money = ((code, locale._data["currency_names_plural"].get(code, {})) for code in _CURRENCIES)
        for code, names in (*units, *money):
            for name in names.values():
                found.setdefault(words_of(_bare(name)), code)
    return found


def _bare(pattern: str) -> str:
    return pattern.replace("{0}", "").strip(" \u00a0\u202f")
