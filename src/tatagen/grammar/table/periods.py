"""Labels that name a time, and the order that they come in."""

import functools
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from tatagen.grammar.table.label_words import LabelWords, words_of

_YEAR = re.compile(r"(?<![\d.,])((?:19|20|١٩|٢٠)\d\d)(?:\s?[-/\u2010-\u2014]\s?(\d{4}|\d\d?))?(?!\d)")
_ISO_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T](\d\d):(\d\d)(?::(\d\d))?)?")
_LOCAL_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_PART_OF_YEAR = re.compile(r"(?<![^\W\d])([QT][1-4]|[HS][12])\b")
_NUMBER = re.compile(r"\d+")
# As in "KDHS 2014" and "EDSB-V 2017". Such names change from survey to survey.
_ACRONYM = re.compile(r"\b(?:FY|[A-Z]*(?:DH|DS|EIPM|IS|MS|[A-Z]{2}S)[A-Z]*(?:-[IVX]+)?)\b")

_Key = tuple[int, ...]


class Period(NamedTuple):
    """A time.

    Attributes:
        text: What to call it: its label, or only the year of a survey.
        keys: What to sort it by, if a date has its day first and if it has its month first.
        cycle: 12 for a month with no year, 4 for such a quarter, 7 for a weekday, and otherwise 0.
        rest: Its other words. "Kenya 2014" and "Ghana 2008" are not steps of one series.
        is_day: Whether it is one day.
        part: `month`, `quarter` or `half`, if it is that part of a given year. A year does not decline to
            its next quarter.
    """

    text: str
    keys: tuple[_Key | None, _Key | None]
    cycle: int = 0
    rest: tuple[str, ...] = ()
    is_day: bool = False
    part: str = ""


@functools.lru_cache(maxsize=4096)
def read_period(label: str, words: LabelWords) -> Period | None:
    if match := _ISO_DATE.fullmatch(label):
        key = tuple(int(part or 0) for part in match.groups())
        return Period(label, (key, key), is_day=True)
    if match := _LOCAL_DATE.fullmatch(label):
        one, two, year = map(int, match.groups())
        keys = ((year, two, one) if two <= 12 else None, (year, one, two) if one <= 12 else None)
        return Period(label, keys, is_day=True)
    if match := _YEAR.search(label):
        return _dated(label, match, words)
    names, numbers = words_of(label), [int(number[:9]) for number in _NUMBER.findall(label)]
    if part := _PART_OF_YEAR.fullmatch(label):
        return Period(label, ((int(part[1][1]),),) * 2, cycle=4)
    if names in words.months and not numbers:
        return Period(label, ((words.months[names],),) * 2, cycle=12)
    if names in words.weekdays and not numbers:
        return Period(label, ((words.weekdays[names],),) * 2, cycle=7, is_day=True)
    # "Week 3" is a time, but "3 weeks" is a length of time.
    if len(numbers) == 1 and label[-1].isdecimal() and words.is_only("periods", label):
        return Period(label, ((numbers[0],),) * 2)
    return None


def _dated(label: str, year: re.Match[str], words: LabelWords) -> Period:
    rest = f"{label[: year.start()]} {label[year.end() :]}"
    key: _Key = (int(year[1]), int(year[2] or 0))
    numbers = _NUMBER.findall(rest)
    # "From 1975 to 1978" is 1975-1978.
    end = int(numbers[0]) if not year[2] and len(numbers) == 1 and _YEAR.fullmatch(numbers[0]) else 0
    if end > key[0] and _is_span(label, words):
        key = (key[0], end)
        return Period(f"{key[0]}-{end}", (key, key))
    if (names := words_of(rest)) in words.months and len(numbers) <= 1:
        key = (key[0], words.months[names], *(int(number[:2]) for number in numbers))
        return Period(label, (key, key), is_day=bool(numbers), part="" if numbers else "month")
    if part := _PART_OF_YEAR.search(rest):
        key, rest = (key[0], int(part[1][1])), rest.replace(part[1], "")
        return Period(
            label, (key, key), rest=words_of(rest), part="quarter" if part[1][0] in "QT" else "half"
        )
    # A word as short as the "de" of "NDHS de 2013" only links the two.
    is_acronym = _ACRONYM.search(rest) and all(len(word) <= 3 for word in words_of(_ACRONYM.sub("", rest)))
    if is_acronym or words.found("surveys", rest):
        is_whole = "FY" in rest or _YEAR.search(rest)
        return Period(label if is_whole else year[0], (key, key))
    return Period(label, (key, key), rest=() if words.is_only("periods", rest) else names)


def _is_span(label: str, words: LabelWords) -> bool:
    """True of "Between 1975 and 1978", but "1975 and 1978" are two years."""
    names = words_of(label)
    return words.is_only("spans", label) and (len(names) > 1 or words.of("and").isdisjoint(names))


def time_order(periods: Sequence[Period]) -> list[int] | None:
    """The indices of periods from the earliest to the latest, or None if that cannot be told."""
    if len({(period.cycle, period.rest, period.part) for period in periods}) > 1:
        return None
    orders = []
    for reading in zip(*(period.keys for period in periods), strict=True):
        keys = [key for key in reading if key is not None]
        if len(set(keys)) == len(periods):
            cycle = periods[0].cycle
            orders.append(
                _round_a_cycle(keys, cycle) if cycle else sorted(range(len(keys)), key=keys.__getitem__)
            )
    return orders[0] if orders and orders[0] == orders[-1] else None


def _round_a_cycle(keys: Sequence[_Key], cycle: int) -> list[int] | None:
    """Months with no year must be listed in order, since a financial year may start with any of them."""
    steps = [later[0] - earlier[0] for earlier, later in itertools.pairwise(keys)]
    order = list(range(len(keys)))
    # "October, March" may be newest first, or may run into the next year.
    for direction in (1, -1) if len(steps) > 1 else (1,):
        moves = [direction * step for step in steps]
        # "April, February, March" is alphabetical, and does not leap into the next year.
        leaps = [move % cycle for move in moves if move < 0]
        if sum(move % cycle for move in moves) < cycle and all(leap <= cycle / 4 for leap in leaps):
            return order[::direction]
    return None
