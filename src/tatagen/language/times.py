"""Labels that name a time, and the order that they come in."""

import functools
import itertools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from tatagen.language.label_words import LabelWords
from tatagen.language.words import words_of

YEARS = re.compile(r"(?<![\d.,])((?:1[89]|20|١٩|٢٠)\d\d)(?:\s?[-/\u2010-\u2014]\s?(\d{4}|\d\d?))?(?!\d)")
"""A year, and the end of its span if it has one."""
_ISO_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T](\d\d):(\d\d)(?::(\d\d))?)?")
_LOCAL_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_PART_OF_YEAR = re.compile(r"(?<![^\W\d])([QT][1-4]|[HS][12])\b")
_CODED = re.compile(r"(\d{4}) ?-?(?:M(\d\d?)|W(\d\d?))|(\d{4})-(0[1-9]|1[0-2])")
_SHORT_YEAR = re.compile(r"(?:(\d\d?)[- ])?([^\W\d_]{3,9})\.?(?:[- ]['’]?|['’])(\d\d)")
_SHORT_DATE = re.compile(r"([^\W\d_]{3,9})\.? (\d\d?),? ['’](\d\d)")
_MONTH_AND_NUMBER = re.compile(r"([^\W\d_]{3,9})\.? (\d\d?)")
_SHORT_FISCAL = re.compile(r"(?:([QH][1-4]) ?|([1-4])([QH]) ?)?(?:FY ?)?['’]?(?<!\d)(\d\d|\d{4})")
_SEASON = re.compile(r"(?:FY ?)?['’]?(\d\d)[/-]['’]?(\d\d)")
_SPAN = re.compile(r"\d{4}-\d\d")
_OLD_YEAR = re.compile(r"1\d{3}|20\d\d")
# A year of two digits up to this is of the present century.
_LAST_SHORT_YEAR = 49
_NUMBER = re.compile(r"\d+")

_LONGEST_TIME = 30
PARTS_OF_A_YEAR = {"month": 12, "quarter": 4, "half": 2}
# The cycle of days that have no year, with 31 to each month.
DAYS = 12 * 31

_Key = tuple[int, ...]


class Period(NamedTuple):
    """A time.

    Attributes:
        text: What to call it: its label, or only the year of a survey.
        keys: What to sort it by, if a date has its day first and if it has its month first.
        cycle: 12 for a month with no year, 4 for such a quarter, 7 for a weekday, `DAYS` for a date with
            no year, and otherwise 0.
        rest: Its other words. "Kenya 2014" and "Ghana 2008" are not steps of one series.
        is_day: Whether it is one day.
        year: Its year, or the first of its span.
        part: `week`, `month`, `quarter` or `half`, if it is that part of a given year. A year does not
            decline to its next quarter.
    """

    text: str
    keys: tuple[_Key | None, _Key | None]
    cycle: int = 0
    rest: tuple[str, ...] = ()
    is_day: bool = False
    year: int | None = None
    part: str = ""

    @property
    def is_annual(self) -> bool:
        """Whether its year is enough to name it."""
        return not (self.part or self.is_day)

    @property
    def place(self) -> int | None:
        """Its number among all years, or all such parts of a year, so that the next one's is higher by 1."""
        key = self.keys[-1]
        if self.is_day or not key or self.part == "week":
            return None
        return key[0] * PARTS_OF_A_YEAR[self.part] + key[1] if self.part else key[0]


def years_in(text: str) -> list[tuple[int, int]]:
    """The first and last year of each year or span in a text, such as 2008-09."""
    spans = YEARS.findall(text)
    ends = (int(start[: 4 - len(end)] + end) + 100 * (start[2:] + end == "9900") for start, end in spans)
    return [(int(start), max(int(start), end)) for (start, _), end in zip(spans, ends, strict=True)]


@functools.lru_cache(maxsize=4096)
def read_period(label: str, words: LabelWords) -> Period | None:
    """The time that a label names, if it names one."""
    if match := _ISO_DATE.fullmatch(label):
        key = tuple(int(part or 0) for part in match.groups())
        return Period(label, (key, key), is_day=True, year=key[0])
    if match := _LOCAL_DATE.fullmatch(label):
        one, two, year = map(int, match.groups())
        keys = ((year, two, one) if two <= 12 else None, (year, one, two) if one <= 12 else None)
        return Period(label, keys, is_day=True, year=year)
    if match := YEARS.search(label):
        return _dated(label, match, words)._replace(year=int(match[1]))
    numbers = [int(number[:9]) for number in _NUMBER.findall(label)]
    if part := _PART_OF_YEAR.fullmatch(label):
        return Period(label, ((int(part[1][1]),),) * 2, cycle=4)
    if not numbers and (named := words.calendar.get(words_of(label))):
        return Period(label, ((named[1],),) * 2, cycle=named[0], is_day=named[0] == 7)
    # "Week 3" is a time, but "3 weeks" is a length of time.
    if len(numbers) == 1 and label[-1].isdecimal() and words.is_only("periods", label):
        return Period(label, ((numbers[0],),) * 2)
    return None


def read_periods(labels: Collection[str], header: str, words: LabelWords) -> dict[str, Period]:
    """The times among one column's labels that it takes the rest of the column, or its header, to show.

    These are years before 1800, seasons such as "18/19", months such as "2024-03", and short forms.
    """
    full = {label: _in_full(label, words) for label in labels if len(label) <= _LONGEST_TIME}
    seasons = {label: match for label in full if (match := _SEASON.fullmatch(label))}
    are_annual = all((int(one[2]) - int(one[1])) % 100 == 1 for one in seasons.values())
    if are_annual and (
        words.found("seasons", header) or not any(re.fullmatch(r"[\d-]+", one) for one in seasons)
    ):
        full |= {label: f"{_year(one[1])}/{one[2]}" for label, one in seasons.items()}
    found = {
        label: one._replace(text=label)
        for label, text in full.items()
        if text != label and (one := read_period(text, words))
    }
    found |= _with_a_month(full, header, words)
    years = [label for label in full if _OLD_YEAR.fullmatch(label)]
    if words.heads("time", header) or (2 * len(years) > len(labels) and any(map(YEARS.fullmatch, years))):
        found |= {label: Period(label, ((int(label), 0),) * 2, year=int(label)) for label in years}
    coded = {label: match for label in full if (match := _CODED.fullmatch(label))}
    # "2011-12" may be a fiscal year, and "2000-02" a span of three, unless another shows them to be months.
    years = [one[4] for one in coded.values()]
    are_months = len(set(years)) < len(years) or any(
        not one[4] or int(one[5]) <= int(one[4]) - 2000 for one in coded.values()
    )
    if are_months and not any(_SPAN.fullmatch(label) for label in full if label not in coded):
        for label, match in coded.items():
            key = (int(match[1] or match[4]), int(match[2] or match[3] or match[5]))
            found[label] = Period(label, (key, key), year=key[0], part="week" if match[3] else "month")
    return found


def _with_a_month(labels: Collection[str], header: str, words: LabelWords) -> dict[str, Period]:
    """Labels such as "May 12" are days if neighbours share a month, or else months under that header."""
    matches = (match for label in labels if (match := _MONTH_AND_NUMBER.fullmatch(label)))
    named = ((one, words.calendar.get(words_of(one[1]), (0, 0))) for one in matches)
    found = [(one, month) for one, (cycle, month) in named if cycle == 12]
    if any(one[1] == other[1] for one, other in itertools.pairwise(found)):
        # "May 18, May 19" may be a month of two years.
        are_days = len({month for _, month in found}) > 1 and all(0 < int(one[2]) <= 31 for one, _ in found)
        keys = {one[0]: (31 * (month - 1) + int(one[2]),) for one, month in found if are_days}
        return {label: Period(label, (key, key), cycle=DAYS, is_day=True) for label, key in keys.items()}
    are_months = len(found) > 2 and words.heads("month", header) and all(len(one[2]) == 2 for one, _ in found)
    months = {one[0]: (_year(one[2]), month) for one, month in found if are_months}
    return {label: Period(label, (key, key), year=key[0], part="month") for label, key in months.items()}


def _in_full(label: str, words: LabelWords) -> str:
    """A short form with its year in full: "17 Jan 2025" for "17-Jan-25", and "Q1 2024" for "1Q24"."""
    if (short := _SHORT_YEAR.fullmatch(label)) and words.calendar.get(words_of(short[2]), (0, 0))[0] == 12:
        # "May 12" is a day.
        return (
            label
            if not short[1] and label[-3] == " "
            else f"{short[1] or ''} {short[2]} {_year(short[3])}".strip()
        )
    if (day := _SHORT_DATE.fullmatch(label)) and words.calendar.get(words_of(day[1]), (0, 0))[0] == 12:
        return f"{day[2]} {day[1]} {_year(day[3])}"
    if not label.isdecimal() and (fiscal := _SHORT_FISCAL.fullmatch(label)):
        return f"{fiscal[1] or (fiscal[3] or '') + (fiscal[2] or '')} {_year(fiscal[4])}".strip()
    if (numbers := _NUMBER.findall(label)) and len(numbers) == 2 and words.heads("quarter", label):
        return " ".join(sorted((one if len(one) == 4 else f"Q{one}" for one in numbers), reverse=True))
    return label


def _year(digits: str) -> int:
    return int(digits) + (0 if len(digits) == 4 else 2000 if int(digits) <= _LAST_SHORT_YEAR else 1900)


def _dated(label: str, year: re.Match[str], words: LabelWords) -> Period:
    rest = f"{label[: year.start()]} {label[year.end() :]}"
    key: _Key = (int(year[1]), int(year[2] or 0))
    numbers = _NUMBER.findall(rest)
    if words.matches("decade", label):
        return Period(label, (key, key))
    # "From 1975 to 1978" is 1975-1978.
    end = int(numbers[0]) if not year[2] and len(numbers) == 1 and YEARS.fullmatch(numbers[0]) else 0
    if end > key[0] and _is_span(label, words):
        key = (key[0], end)
        return Period(f"{key[0]}-{end}", (key, key))
    cycle, month = words.calendar.get(names := words_of(rest), (0, 0))
    if cycle == 12 and len(numbers) <= 1:
        key = (key[0], month, *(int(number[:2]) for number in numbers))
        return Period(label, (key, key), is_day=bool(numbers), part="" if numbers else "month")
    if part := _PART_OF_YEAR.search(rest):
        key, rest = (key[0], int(part[1][1])), rest.replace(part[1], "")
        return Period(
            label, (key, key), rest=words_of(rest), part="quarter" if part[1][0] in "QT" else "half"
        )
    # A word as short as the "de" of "NDHS de 2013" only links a survey to its year.
    others, count = words.survey.subn("", rest) if words.survey else (rest, 0)
    if (count and all(len(word) <= 3 for word in words_of(others))) or words.found("surveys", rest):
        return Period(label if YEARS.search(rest) else year[0], (key, key))
    return Period(label, (key, key), rest=() if words.is_only("periods", rest) else names)


def _is_span(label: str, words: LabelWords) -> bool:
    """Whether a label joins its years into a span, as "Between 1975 and 1978" does."""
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
    """The order of months with no year, which must be listed in order, as a year may start with any."""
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
