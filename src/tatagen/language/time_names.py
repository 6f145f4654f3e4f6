"""What a language calls a time, by CLDR: "October 2020" for `Oct '20`, and "octobre 2020" in French."""

import datetime
import functools
import re

import babel
import babel.dates

from tatagen.language.locales import locale_of
from tatagen.language.times import DAYS, Period

# A Monday in a leap year, for times that have no year.
_ANY_DAY = datetime.date(2024, 1, 1)
_QUARTER = re.compile(r"[QT]\d")
_DAY_OR_YEAR = re.compile(r"[^\W\d]{3}[ -]\d\d")  # "Dec 20"
_SHORT_SEASON = re.compile(r"['’]?\d\d([/-])['’]?(\d\d)")
# Russian's abbreviation of "year" would end the sentence.
_YEAR_MARK = re.compile(r"(?<=\d{4})\s\w\.$")


@functools.lru_cache(maxsize=4096)
def time_name(period: Period, locale: str, order: int | None = None) -> str:
    """A time in words, or its own text if that is as plain or may be read in two ways.

    `order` is 0 if its table's dates have the day first, and 1 if they have the month first.
    """
    keys = {key for at, key in enumerate(period.keys) if key and order in (None, at)}
    if len(keys) != 1 or period.rest or _DAY_OR_YEAR.fullmatch(period.text):
        return period.text
    try:
        return _YEAR_MARK.sub("", _name(period, keys.pop(), locale_of(locale)))
    except ValueError:  # 30 February
        return period.text


def season_name(period: Period, locale: str) -> str:
    """The month or quarter of a time, without its year."""
    key = period.keys[-1] or (0, 1)
    cycle = 12 if period.part == "month" else 4
    return time_name(Period(period.text, ((key[1],),) * 2, cycle=cycle), locale)


def _name(period: Period, key: tuple[int, ...], locale: babel.Locale) -> str:
    if period.cycle == 7:
        return str(locale.days["format"]["wide"][key[0] - 1])
    if period.cycle == 12:
        return str(locale.months["stand-alone"]["wide"][key[0]])
    if period.cycle == DAYS:
        month, day = divmod(key[0] - 1, 31)
        return babel.dates.format_skeleton(
            "MMMMd", _ANY_DAY.replace(month=month + 1, day=day + 1), locale=locale
        )
    if period.cycle == 4 or period.part == "quarter":
        own = locale.quarters["format"]["abbreviated"].get(key[-1], "")
        return " ".join([own if _QUARTER.fullmatch(own) else f"Q{key[-1]}", *map(str, key[:-1])])
    if period.part == "month":
        return babel.dates.format_skeleton("yMMMM", datetime.date(key[0], key[1], 1), locale=locale)
    if period.is_day and len(key) > 2 and not any(key[3:]):
        return babel.dates.format_date(datetime.date(*key[:3]), "long", locale)
    if season := _SHORT_SEASON.fullmatch(period.text):
        return f"{key[0]}{season[1]}{season[2]}"
    return str(period.year) if period.year and period.text[0] in "'’" else period.text
