"""Which of a table's labels a sentence needs, and what each is: a time, a measure or a way of dividing."""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from tatagen.language.label_marks import is_serial, tidy
from tatagen.language.languages import Language
from tatagen.language.times import YEARS, Period
from tatagen.language.unit_phrases import split_measured
from tatagen.language.words import has_digit, is_within, words_of
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, MEASURE, ROWS, TOTAL, Observation, Position
from tatagen.tables.reading import Reading

# How many of an axis's labels it is judged by.
_SAMPLE = 50


class Label(NamedTuple):
    """One step of the path of a row or column. An outer one is a section, or a header that spans several."""

    text: str
    cell: Position | None
    period: Period | None
    axis: int
    line: int
    level: int
    is_outer: bool
    role: str

    @property
    def is_time(self) -> bool:
        return self.period is not None and not self.period.rest


class LabelRoles:
    """The labels of one table.

    Attributes:
        samples: The paths of the first rows, and then of the first columns.
        stub: What the rows are, where the table says so.
    """

    def __init__(self, reading: Reading, language: Language) -> None:
        self._reading, self._language, self._words = reading, language, reading.words
        self.samples = [
            [heading.path for heading in itertools.islice(headings.values(), _SAMPLE) if heading.labels]
            for headings in reading.headings
        ]
        is_flat = all(len(steps) == 1 for steps in self.samples[ROWS])
        self.stub = tidy(reading.corner or reading.layout.stub) if is_flat else ""
        self._sections = {
            heading.section for heading in itertools.islice(reading.headings[ROWS].values(), _SAMPLE)
        } - {""}

    def shared(self, value: Observation, varied: Sequence[Series], *, is_ranking: bool) -> list[Label]:
        """A value's labels, but for those that set it apart in the series that a fact ranges over."""
        own = {label for series in varied for label in self.own(series, value)}
        # "Polio 1" is the highest only among the doses of Polio.
        if is_ranking and varied and varied[0].level is not None:
            own = {one for one in own if one.axis != varied[0].axis or one.level == varied[0].level}
        labels = [label for axis in AXES for label in self._labels(value, axis)]
        labels += [rest for label in labels if (rest := self._beside_its_time(label))]
        return [label for label in labels if label not in own and not self._adds_nothing(label)]

    def own(self, series: Series, value: Observation) -> list[Label]:
        """The labels that tell a value from the others of its series."""
        labels = self._labels(value, series.axis)
        return (
            labels
            if self._takes_whole_path(series)
            else labels[min(series.level or 0, len(labels) - 1) :][:1]
        )

    def rivals(self, label: Label) -> list[str]:
        """Some of the other labels at its place in their paths."""
        if label.text not in self._reading.headings[label.axis][label.line].path:
            return []
        paths = (steps for steps in self.samples[label.axis] if label.text not in steps)
        return list(
            dict.fromkeys(
                steps[min(label.level, len(steps) - 1) if label.is_outer else -1] for steps in paths
            )
        )

    def is_apart(self, label: Label) -> bool:
        """Whether it names a population other than the table's."""
        return self._reading.apart[label.axis].get(label.line) == label.text

    def is_total(self, label: Label) -> bool:
        heading = self._reading.headings[label.axis][label.line]
        return label.role == TOTAL or (heading.is_total and not any(one.role for one in heading.steps))

    def is_measure(self, label: Label) -> bool:
        if label.role == MEASURE or label.text not in self._reading.headings[label.axis][label.line].path:
            return True
        if label.is_outer and (self.is_dimension(label) or not self._words.found("nouns", label.text)):
            return False
        return label.line in self._reading.measures[label.axis] or self._is_alone(label)

    def is_in_title(self, label: Label) -> bool:
        """Whether it heads the only column, and the title has already said it."""
        return self._is_alone(label) and is_within(
            split_measured(label.text, self._words).name, self._reading.title
        )

    def is_dimension(self, label: Label) -> bool:
        """Whether a label says how people are divided, as the section "Residence" does."""
        if has_digit(label.text) or (label.is_outer and label.line in self._reading.layout.parents):
            return False
        is_section = label.is_outer and label.text in self._sections
        if is_section and 2 * sum(map(self._names_a_dimension, self._sections)) >= len(self._sections):
            return True
        is_known = (
            is_section
            or self._words.of("divisions").isdisjoint(words_of(label.text)[1:])
            or not self.rivals(label)
        )
        return (
            is_known
            and self._names_a_dimension(label.text)
            and (
                label.is_outer or (self._is_alone(label) and next(iter(self._reading.at.values())).is_percent)
            )
        )

    def kind_of(self, label: Label) -> str:
        """What the table says that a label is one of: the header above it, or the top-left cell."""
        path = self._reading.headings[label.axis][label.line].path
        return path[label.level - 1] if label.level else self.stub * (label.axis == ROWS)

    def _labels(self, value: Observation, axis: int) -> list[Label]:
        """Among its like, "2010 exports" is the time 2010."""
        steps, line = value.heading(axis).steps, value.line(axis)
        found = []
        for level, step in enumerate(steps):
            period = step.period
            if (
                period
                and period.rest
                and (axis, level, line) in self._timed
                and (year := YEARS.search(step.text))
            ):
                period = period._replace(text=year[0], rest=())
            found.append(
                Label(step.text, step.cell, period, axis, line, level, level < len(steps) - 1, step.role)
            )
        return found

    def _beside_its_time(self, label: Label) -> Label | None:
        """What else such a label says."""
        period = self._reading.headings[label.axis][label.line].steps[label.level].period
        if not (label.is_time and period and period.rest):
            return None
        return label._replace(text=" ".join(YEARS.sub("", label.text).split()).strip(" ,"), period=None)

    @functools.cached_property
    def _timed(self) -> set[tuple[int, int | None, int]]:
        timed = (one for one in self._reading.dimensions if one.is_timed)
        return {(one.axis, one.level, line) for one in timed for line in one.lines}

    def _takes_whole_path(self, series: Series) -> bool:
        """Whether a series' values need all their labels, as the dose "3" of a vaccine does."""
        if series.level is None or series.is_timed:
            return series.level is None
        labels = self._labels(series.values[0], series.axis)
        is_number = len(labels) > 1 and (
            is_serial(labels[-1].text) or (series.level > 0 and labels[series.level].text.isdecimal())
        )
        return is_number and not self.is_dimension(labels[0])

    def _is_alone(self, label: Label) -> bool:
        return len(self._reading.headings[label.axis]) == 1

    def _adds_nothing(self, label: Label) -> bool:
        """Whether a label heads every line, and only says "Value", repeats the unit or names the lines."""
        paths = self.samples[label.axis]
        if not paths or not all(label.text in steps for steps in paths):
            return False
        unit = self._reading.unit
        is_bare = label.text == "%" or self._words.is_only("blanks", label.text)
        names_the_lines = label.is_outer and len(paths) > 1 and label.axis != ROWS and not label.is_time
        names_the_lines &= self.is_dimension(label) or (
            is_within(label.text, self._reading.title) and not self.is_measure(label)
        )
        return (
            is_bare
            or names_the_lines
            or (bool(unit and words_of(label.text)) and is_within(label.text, unit))
        )

    def _names_a_dimension(self, text: str) -> bool:
        known, stops = (self._language.of(name) for name in ("dimensions", "prepositions"))
        head = list(itertools.takewhile(lambda word: word not in stops, words_of(text)))
        return bool(head) and (known.issuperset(head) or head[-1] in self._language.of("divisions"))
