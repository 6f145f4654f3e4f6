"""Countries and the groups that they form, by CLDR's names and codes."""

import functools
import re
from collections.abc import Collection

import babel
import babel.core

from tatagen.language.label_words import LabelWords
from tatagen.language.locales import locale_of
from tatagen.language.words import words_of

# CLDR's codes for groups other than the numbered regions of the United Nations.
_GROUPS = frozenset({"EU", "EZ", "UN", "QO"})
# Eurostat's code for Greece, and the World Bank's for Kosovo.
_OWN_CODES = {"EL": "GR", "XKX": "XK"}
# In Eurostat's files this is the euro area, and not Ceuta and Melilla.
_NOT_A_COUNTRY = "EA"
_CODE = re.compile(r"[A-Z]{2,3}")
_STEM = 5
_Name = tuple[str, ...]
# Names in common use that CLDR no longer has, or has only as variants.
_ENGLISH_BY_HABIT: dict[_Name, str] = {
    tuple(name.split()): code
    for code, names in {
        "CZ": "czech republic",
        "GB": "uk, u k",
        "HK": "hong kong",
        "KR": "republic of korea",
        "MM": "myanmar",
        "RU": "russian federation",
        "TR": "turkey",
        "US": "usa, u s, united states of america",
        "VN": "viet nam",
    }.items()
    for name in names.split(", ")
}


def country_of_code(code: str) -> str | None:
    """The two-letter code of the country that a code of two or three letters stands for."""
    if not _CODE.fullmatch(code) or code == _NOT_A_COUNTRY:
        return None
    aliases = babel.core.get_global("territory_aliases").get(code, [code])
    found = _OWN_CODES.get(code) or (aliases[0] if len(aliases) == 1 else "")
    return found if found in locale_of("en").territories and found not in _GROUPS else None


def country_name(code: str, locale: str) -> str | None:
    """What a locale calls the country with a code. Metropolitan France, FX, is not France."""
    found = code != "FX" and country_of_code(code)
    return locale_of(locale).territories.get(found) if found else None


@functools.lru_cache(maxsize=4096)
def other_names(label: str, locale: str, words: LabelWords) -> frozenset[str]:
    """If a label names a country in any language: its name in a locale and in English, and its initials."""
    if not (code := _codes(words).get(_key(label))) or any(map(str.isdecimal, label)):
        return frozenset()
    names = {locale_of(one).territories.get(code, "") for one in (locale, "en")}
    initials = "".join(
        word[0] for word in locale_of("en").territories.get(code, "").split() if word.istitle()
    )
    return frozenset(names | ({initials, ".".join(initials)} if len(initials) > 1 else set())) - {""}


@functools.lru_cache(maxsize=4096)
def territory_name(label: str, locale: str, words: LabelWords) -> str | None:
    """What a locale calls the country or region that a label names in any language.

    A label that is already one of that locale's own stays as it is, but for its capitals.
    """
    if not (code := _codes(words).get(key := _key(label))) or any(map(str.isdecimal, label)):
        return None
    own = str(locale_of(locale).territories.get(code, label))
    is_english = (
        locale.startswith("en") and label.isascii() and not label.islower() and key in _ENGLISH_BY_HABIT
    )
    # "Peru" is not Spanish for "Perú".
    lacks_accents = label.isascii() and not own.isascii() and not locale.startswith("en")
    is_own = _key(own) == key and not (label.islower() or label.isupper() or lacks_accents)
    return label if is_english or is_own else own


def with_capitals(title: str) -> str:
    """An English title with the capitals of the countries and months that it names."""
    return _english_names().sub(lambda match: match[0].title(), title)


@functools.cache
def _english_names() -> re.Pattern[str]:
    countries = (
        name for code, name in locale_of("en").territories.items() if code.isalpha() and " & " not in name
    )
    months = (rf"{name}(?= \d)" for name in locale_of("en").months["format"]["wide"].values())
    names = [
        *map(re.escape, sorted(countries, key=len, reverse=True)),
        *months,
        r"u\.s(?=\.)",
        "americans?",
        "canadians?",
        "hispanic",
    ]
    return re.compile(rf"(?<![^\s(])(?:{'|'.join(names).lower()})\b")


@functools.lru_cache(maxsize=16)
def _codes(words: LabelWords) -> dict[_Name, str]:
    """The code of each territory, by its name in any language. The first language counts."""
    locales = (locale_of(one.locale) for one in reversed(words.pooled))
    return {
        _key(name): code for locale in locales for code, name in locale.territories.items()
    } | _ENGLISH_BY_HABIT


def countries_among(labels: Collection[str], words: LabelWords) -> set[str]:
    """The labels that are a country's name in any language."""
    countries, _ = _names(words)
    return {label for label in labels if _key(label) in countries}


def mentions_a_country(label: str, words: LabelWords) -> bool:
    """Whether a short label starts as a country's name does, as "Russian Federation" does."""
    key = _key(label)
    return 0 < len(key) <= 3 and (key in _names(words)[0] or key[0][:_STEM] in _stems(words))


@functools.lru_cache(maxsize=16)
def _stems(words: LabelWords) -> frozenset[str]:
    return frozenset(name[0][:_STEM] for name in _names(words)[0] if len(name) == 1 and len(name[0]) > _STEM)


def aggregates_among(labels: Collection[str], words: LabelWords) -> set[str]:
    """The labels that are groups of countries, if those stand among countries.

    A group is named for a world region, or has a word such as "income". Among codes, it is no country's.
    """
    countries, regions = _names(words)
    named = countries_among(labels, words)
    if len(named) < 2:
        return set()
    rest = [label for label in labels if label not in named]
    others = (label for label in rest if not _holds_a_country(_key(label), countries))
    groups = {
        label for label in others if words.found("blocs", label) or not regions.isdisjoint(words_of(label))
    }
    if 2 * len(named) <= len(labels) - len(groups):
        return set()
    return groups | {
        label for label in rest if re.fullmatch(r"[A-Z][A-Z\d_-]+", label) and not country_of_code(label)
    }


def _holds_a_country(name: _Name, countries: Collection[_Name]) -> bool:
    """True of "United States of America" and "Federated States of Micronesia", which are no groups."""
    return any(
        name[:at] in countries or (name[at - 1] == "of" and name[at:] in countries)
        for at in range(1, len(name))
    )


@functools.lru_cache(maxsize=4096)
def _key(name: str) -> _Name:
    return tuple(word for word in words_of(name.replace("St.", "Saint")) if word not in ("and", "the"))


@functools.lru_cache(maxsize=16)
def _names(words: LabelWords) -> tuple[frozenset[_Name], frozenset[str]]:
    """Every language's names for countries, and the words that by themselves name a region of the world."""
    names = {(code, name) for name, code in _codes(words).items()}
    regions = {name for code, name in names if code.isdecimal() or code in _GROUPS}
    single = {name[0] for name in regions if len(name) == 1} | {"america", "pacific"}
    countries = frozenset(name for code, name in names if not code.isdecimal() and code not in _GROUPS)
    return countries, frozenset(single - {name[0] for name in countries if len(name) == 1})
