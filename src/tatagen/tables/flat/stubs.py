"""The columns that label a table's rows, and the label that each gives a row."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence

from tatagen.language.label_words import label_words
from tatagen.language.languages import Language
from tatagen.language.territories import countries_among, country_name, country_of_code
from tatagen.language.times import Period, read_period, read_periods
from tatagen.language.words import words_of
from tatagen.tables.flat.census import Census
from tatagen.tables.flat.codes import decoded, is_code, unit_words

# Enough of a column's texts to tell what it holds.
_SAMPLE = 400


@dataclasses.dataclass(frozen=True, eq=False)
class Stub:
    """One dimension of the rows.

    Attributes:
        columns: Its column, or those of the parts of a date.
        name: Its header.
        role: `time`, `measure`, `unit`, `territory` or `sex`, where it is one of these.
        language: The language of the names that it gives for codes. Without one, codes stay.
        whole: The label of a country that stands above its own regions.
    """

    columns: tuple[int, ...]
    name: str
    role: str = ""
    language: Language | None = None
    whole: str | None = None

    @property
    def is_measure(self) -> bool:
        """Whether rows with different labels here measure different things."""
        return self.role in ("measure", "unit")

    def label(self, texts: Sequence[str]) -> str:
        """The label of a row that has these texts in its columns."""
        if len(texts) > 1:
            return _date(texts, self.name)
        if self.role == "unit":
            return unit_words(texts[0])
        if not self.language:
            return texts[0]
        country = self.role == "territory" and country_name(texts[0], self.language.locale)
        return country or decoded(
            texts[0], is_sex=self.role == "sex", total=self.language.generic.get("total", "Total")
        )

    def labels(self, census: Census) -> list[str]:
        """The first of its different labels."""
        return [self.label(texts) for texts in census.distinct(*self.columns)[:_SAMPLE] if any(texts)]

    def is_coded(self, census: Census) -> bool:
        """Whether its labels are codes, which say less than another column's words would."""
        texts = [texts[0] for texts in census.distinct(*self.columns)[:_SAMPLE] if texts[0]]
        is_short = label_words().found("codes", self.name) or all(
            len(text) <= 3 or not text.isalpha() for text in texts
        )
        return self.role != "time" and bool(is_short) and 10 * sum(map(is_code, texts)) >= 9 * len(texts)


def combinations(census: Census, *stubs: Stub) -> int:
    """How many different combinations of labels some stubs have."""
    return census.count(*(column for stub in stubs for column in stub.columns)) if stubs else 1


def periods_of(labels: Sequence[str], name: str) -> dict[str, Period]:
    """The time that each of a column's labels names, if it names one and nothing else."""
    words = label_words()
    found = {label: period for label in labels if (period := read_period(label, words))} | read_periods(
        labels, name, words
    )
    return {label: period for label, period in found.items() if not period.rest}


def stub_of(column: int, name: str, census: Census, language: Language, *, is_coded: bool) -> Stub:
    """The stub of one column.

    `is_coded` says that the file is an office's, whose codes and names are standard.
    """
    words, texts = label_words(), Stub((column,), name).labels(census)
    if (
        texts
        and 10 * len(periods_of(texts, name)) >= 9 * len(texts)
        and any(map(str.isdecimal, "".join(texts[:9])))
    ):
        return Stub((column,), name, "time")
    if words.heads("territory", name):
        # An office's code for a region starts with its country's.
        codes = (text[:2] if is_coded and text[2:].isalnum() and len(text) > 3 else text for text in texts)
        if 2 * sum(bool(country_of_code(code)) for code in codes) > len(texts):
            return Stub((column,), name, "territory", language)
        if is_coded and len(texts) > 2 and countries_among(texts, words) == {texts[0]}:
            return Stub((column,), name, language=language, whole=texts[0])
    if words.heads("level", name) and all(
        words.found("places", text) or words.found("tiers", text) for text in texts
    ):
        return Stub((column,), name, "measure")  # A country is no peer of its regions.
    role = next((role for role in ("measure", "sex") if is_coded and words.heads(role, name)), "")
    return Stub((column,), name, role, language if is_coded else None)


def date_parts(names: Mapping[int, str], census: Census) -> Stub | None:
    """The stub of a date that is split over columns of years, months or quarters, and perhaps days."""
    words = label_words()

    def find(part: str, low: int, high: int) -> list[int]:
        named = (column for column, name in names.items() if words.heads(part, name))
        return [
            at for at in named if all(low <= _number(text, part) <= high for (text,) in census.distinct(at))
        ][:1]

    year, month, quarter = find("year", 1000, 2200), find("month", 1, 12), find("quarter", 1, 4)
    columns = (*year, *month, *find("day", 1, 31)) if month else (*year, *quarter)
    return Stub(columns, "Date" if month else "Quarter", "time") if year and len(columns) > 1 else None


@functools.lru_cache(maxsize=1024)
def _number(text: str, part: str) -> int:
    """The number of a year, quarter, month or day, or 0 if the text is no such thing."""
    cycle, number = label_words().calendar.get(words_of(text), (0, 0))
    digits = text.removesuffix(".0").lstrip("QTM" if part in ("quarter", "month") else "")
    return number if cycle == 12 and part == "month" else int(digits[:9]) if digits.isdecimal() else 0


def _date(texts: Sequence[str], name: str) -> str:
    year = texts[0].removesuffix(".0")
    if name == "Quarter":
        return f"Q{_number(texts[1], 'quarter')} {year}"
    if len(texts) == 2 and texts[1][:3].isalpha():
        return f"{texts[1]} {year}"
    return "-".join([year, *(f"{_number(text, 'month'):02}" for text in texts[1:])])
