"""Which labels a sentence needs, and how each is written: as a time, a name, a phrase or a quotation."""

import functools
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

import babel

from tatagen.facts.fact import Fact
from tatagen.grammar.table.captions import split_division
from tatagen.language.label_marks import BAND, is_serial, tidy
from tatagen.language.languages import Language, rewritten
from tatagen.language.times import Period
from tatagen.language.units import split_unit
from tatagen.language.words import WORD, has_digit, is_within, words_of
from tatagen.tables.meaning.hierarchy import QUINTILES
from tatagen.tables.meaning.populations import as_a_clause, opener, opens_with_among, split_population
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import COLUMNS, MEASURE, ROWS, Category, Observation, Position
from tatagen.tables.reading import Reading

_WORD = r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u064b-\u065f'’.-])*"
_FEW_WORDS = re.compile(rf"{_WORD}(?: {_WORD}){{0,2}}")
# How many of an axis's labels it is judged by.
_SAMPLE = 50
_DIGITS = re.compile(r"(?<!\d)\d{1,3}(?!\d)")
_MONTHS, _MOST_MONTHS = 12, 60


class Label(NamedTuple):
    """One step of the path of a row or column. An outer one is a section, or a header that spans several."""

    text: str
    cell: Position | None
    period: Period | None
    axis: int
    line: int
    is_outer: bool


class Name(NamedTuple):
    """A label as a rule's `label` or `phrase`, and the flags that choose its preposition."""

    text: str
    flags: tuple[str, ...] = ()
    slot: str = "label"

    @property
    def is_time(self) -> bool:
        return "time" in self.flags or "day" in self.flags

    @property
    def is_plain(self) -> bool:
        return not self.flags and self.slot == "label"


class Names:
    def __init__(self, reading: Reading, language: Language) -> None:
        self._reading, self._language, self._words = reading, language, reading.words
        self._samples = [
            [heading.path for heading in itertools.islice(headings.values(), _SAMPLE) if heading.labels]
            for headings in reading.headings
        ]
        # What the rows are, where the top-left cell says so.
        is_flat = all(len(steps) == 1 for steps in self._samples[ROWS])
        self._corner = tidy(reading.corner) if is_flat else ""
        self._sections = {
            heading.section for heading in itertools.islice(reading.headings[ROWS].values(), _SAMPLE)
        } - {""}
        # Among "Took iron tablets" and the like, "Weighed" is no name.
        self._has_names = [
            4 * sum(self._is_name(steps[-1]) for steps in paths) >= 3 * len(paths) for paths in self._samples
        ]

    def shared(self, fact: Fact) -> list[Label]:
        """The labels that all of a fact's values have."""
        value, series = fact.first[0], fact.series
        if series is None:
            labels = [*_labels(value, ROWS), *_labels(value, COLUMNS)]
        else:
            # "Polio 1" is the highest only among the doses of Polio.
            is_ranked = series.level is not None and fact.is_ranking
            along = [] if self._takes_whole_path(series) and not is_ranked else _labels(value, series.axis)
            labels = [label for level, label in enumerate(along) if level != series.level]
            labels += _labels(value, 1 - series.axis)
        return [label for label in labels if not self._adds_nothing(label)]

    def own(self, fact: Fact, value: Observation) -> list[Label]:
        """The labels that tell a value from the others of its series."""
        if fact.series is None:
            return []
        labels = _labels(value, fact.series.axis)
        return labels if self._takes_whole_path(fact.series) else [labels[fact.series.level or 0]]

    def rivals(self, label: Label) -> list[str]:
        return [steps[-1] for steps in self._samples[label.axis] if label.text not in steps]

    def is_apart(self, label: Label) -> bool:
        """Whether it names a population other than the table's."""
        return self._reading.apart[label.axis].get(label.line) == label.text

    def is_time(self, label: Label) -> bool:
        return label.period is not None and not label.period.rest

    def is_measure(self, label: Label) -> bool:
        if (
            Category(label.text, label.cell, label.period, MEASURE)
            in self._reading.headings[label.axis][label.line].headers
        ):
            return True
        if label.is_outer and (self._is_dimension(label) or not self._words.found("nouns", label.text)):
            return False
        return label.line in self._reading.measures[label.axis] or self._is_alone(label)

    def is_in_title(self, label: Label) -> bool:
        """Whether it heads the only column, and the title has already said it."""
        return self._is_alone(label) and is_within(label.text, self._reading.title)

    def peers(self, runs: Sequence[Sequence[Label]]) -> list[Name]:
        """The names of values that stand side by side. If one needs quotation marks, all have them."""
        names = [self.name(run, in_context=False) for run in runs]
        opening, closing = self._language.quotes
        if not any(name.text.startswith(opening) for name in names):
            return names
        return [
            name._replace(text=opening + name.text + closing)
            if name.slot == "label" and name.flags in ((), ("place",)) and not name.text.startswith(opening)
            else name
            for name in names
        ]

    def name(self, labels: Sequence[Label], *, in_context: bool) -> Name:
        """One name for a run of labels. A context opens the sentence, where others stand by a number."""
        first, is_one = labels[0], len(labels) == 1
        if is_one and (period := first.period) and not period.rest:
            is_year = len(period.text) == 4 and period.text.isdecimal()
            return Name(
                period.text, ("day",) if period.is_day else ("time", "year") if is_year else ("time",)
            )
        text = _joined([split_unit(label.text, self._words)[0] for label in labels])
        if is_one and self._is_population(text):
            return Name(as_a_clause(text), slot="phrase")
        # The measure "Urban (%)" is the share of people in urban areas, and not a rate among them.
        is_group = _FEW_WORDS.fullmatch(text) and first.line not in self._reading.measures[first.axis]
        if is_group and (phrase := self._language.phrase_for.get(words_of(text))):
            return Name(phrase, slot="phrase")
        # The share of people who are in a quintile is not a rate in it.
        is_part = in_context and self._words.found("distributions", self._reading.unit)
        if is_one and not is_part and self._is_quintile(first):
            return Name(self._language.quintile_for[words_of(text)], slot="phrase")
        if is_one and in_context and self._is_dimension(first):
            has_acronym = not text.isupper() and any(word[1:2].isupper() for word in text.split())
            return Name(
                text if has_acronym or self._language.capitalises_nouns else text.lower(), ("dimension",)
            )
        if is_one and self._is_name(text) and (first.is_outer or self._has_names[first.axis]):
            return Name(text, ("place",) if not in_context and self._is_place(first) else ())
        if is_one and first.axis == ROWS and self._corner and self._is_bare(text):
            text = f"{self._corner}: {text}"
        elif is_one and BAND.fullmatch(text) and (age := self._age_word(first)):
            return Name(self._as_an_age(age, text, first.axis).join(self._language.quotes), ("age",))
        return Name(text.join(self._language.quotes))

    def _takes_whole_path(self, series: Series) -> bool:
        """Whether a series' values need all their labels, as the dose "3" of a vaccine does."""
        if series.level is None or series.is_timed:
            return series.level is None
        labels = _labels(series.values[0], series.axis)
        is_number = len(labels) > 1 and (
            is_serial(labels[-1].text) or (series.level > 0 and labels[series.level].text.isdecimal())
        )
        return is_number and not self._is_dimension(labels[0])

    def _is_population(self, text: str) -> bool:
        """Whether a label says, in the sentence's own language, only among whom its values were counted."""
        is_own = opener(text) in self._language.of("among")
        return is_own and opens_with_among(text, self._words) and not split_population(text, self._words)[1]

    def _is_bare(self, text: str) -> bool:
        """Whether a label is only a number, or opens with one among such labels, as "6 or more" may."""
        paths = self._samples[ROWS]
        are_bare = text[:1].isdecimal() and 2 * sum(not words_of(steps[-1]) for steps in paths) > len(paths)
        return are_bare or not words_of(text)

    def _is_alone(self, label: Label) -> bool:
        return len(self._reading.headings[label.axis]) == 1

    def _adds_nothing(self, label: Label) -> bool:
        """Whether a label heads every line, and only says "Value" or repeats the unit."""
        paths = self._samples[label.axis]
        if not paths or not all(label.text in steps for steps in paths):
            return False
        unit = self._reading.unit
        is_bare = label.text == "%" or self._words.is_only("blanks", label.text)
        return is_bare or (bool(unit and words_of(label.text)) and is_within(label.text, unit))

    def _is_dimension(self, label: Label) -> bool:
        """Whether a label says how people are divided, as the section "Residence" does."""
        if has_digit(label.text) or (label.is_outer and label.line in self._reading.layout.parents):
            return False
        is_section = label.is_outer and label.text in self._sections
        if is_section and 2 * sum(map(self._names_a_dimension, self._sections)) >= len(self._sections):
            return True
        return self._names_a_dimension(label.text) and (
            label.is_outer or (self._is_alone(label) and next(iter(self._reading.at.values())).is_percent)
        )

    def _names_a_dimension(self, text: str) -> bool:
        known, stops = (self._language.of(name) for name in ("dimensions", "prepositions"))
        head = list(itertools.takewhile(lambda word: word not in stops, words_of(text)))
        return bool(head) and known.issuperset(head)

    def _is_quintile(self, label: Label) -> bool:
        """True of "Lowest" among all five, where the table says that they are of wealth."""
        quintiles, table = self._language.quintile_for, self._reading
        if words_of(label.text) not in quintiles:
            return False
        found = {quintiles.get(words_of(steps[-1])) for steps in self._samples[label.axis]} - {None}
        section = self._reading.headings[label.axis][label.line].path[0]
        said = f"{table.title} {table.unit} {section} {self._corner}"
        return len(found) >= QUINTILES and bool(self._words.found("wealth", said))

    def _age_word(self, label: Label) -> str:
        """The title's word for age, if the table is by age and no other labels could be ages."""
        heading = self._reading.headings[label.axis][label.line]
        if len(heading.path) > 1 or any(BAND.fullmatch(steps[-1]) for steps in self._samples[1 - label.axis]):
            return ""
        title = rewritten(tidy(self._reading.title), self._language.title_rewrites)
        division = split_division(title, self._language, self._words)[1]
        # In "by age at marriage", the word alone would be another age.
        ages = (word for word in WORD.findall(division)[-2:] if self._words.is_only("ages", word))
        age = "" if self._words.found("and", division) else next(ages, "")
        return age if self._language.capitalises_nouns else age.lower()

    def _as_an_age(self, age: str, band: str, axis: int) -> str:
        """A band with its word for age. Under "children under 5", bands that end at 59 are of months."""
        table, words = self._reading, self._words
        bands = (steps[-1] for steps in self._samples[axis] if BAND.fullmatch(steps[-1]))
        last = max((int(number) for one in bands for number in _DIGITS.findall(one)), default=0)
        captions = f"{table.title} {table.unit}"
        limits = {int(number) for number in _DIGITS.findall(captions)}
        is_bounded = (last + 1) / _MONTHS in limits or (last in limits and words.found("months", captions))
        are_months = last % _MONTHS == _MONTHS - 1 and last < _MOST_MONTHS and is_bounded
        if (
            are_months
            and words.found("children", captions)
            and (form := self._language.generic.get("months"))
        ):
            return form.replace("{}", band)
        return f"{age} {band}"

    def _is_name(self, text: str) -> bool:
        """Whether a label can stand in a sentence without quotation marks, as "North West" can."""
        is_plain = _FEW_WORDS.fullmatch(text) and not any(word[0].islower() for word in text.split())
        if not is_plain or (text.isupper() and " " in text):
            return False
        if self._words.found("quoted", text) or self._language.matches("participle", text):
            return False
        return not (self._language.quotes_countries and text.casefold() in _countries(self._language.locale))

    def _is_place(self, label: Label) -> bool:
        """Whether a section, the top-left cell or the end of the title says that a row is a place."""
        heading, table = self._reading.headings[label.axis][label.line], self._reading
        if label.axis != ROWS or heading.is_total:
            return False
        outermost = heading.path[0]
        kind = outermost if outermost != label.text else self._corner or "".join(table.title.split()[-1:])
        return self._words.is_only("places", kind)


@functools.cache
def _countries(locale: str) -> frozenset[str]:
    """The names of countries in a locale, without case."""
    return frozenset(name.casefold() for name in babel.Locale.parse(locale).territories.values())


def _joined(texts: Sequence[str]) -> str:
    """Labels as one name, in which a serial number follows its label directly: "Dose 3"."""
    if len(texts) > 1 and is_serial(texts[-1]) and texts[-2][-1:].isalpha():
        return f"{' – '.join(texts[:-1])} {texts[-1]}"
    return " – ".join(texts)


def _labels(value: Observation, axis: int) -> list[Label]:
    steps = value.heading(axis).steps
    return [
        Label(step.text, step.cell, step.period, axis, value.line(axis), level < len(steps) - 1)
        for level, step in enumerate(steps)
    ]
