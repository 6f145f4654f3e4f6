"""What a reader assumes of a table's rows or columns when a sentence does not name them."""

import math
from collections.abc import Container
from typing import NamedTuple

from tatagen.claims.mentions import Labels
from tatagen.tables.meaning.totals import is_a_group, names_a_total, starts_as_a_total
from tatagen.tables.reading import Reading

_MOST_DEFAULTS, _FEW_LINES = 400, 40
# Times are one level, wherever they stand.
_TIMES = 0


class Part(NamedTuple):
    """One of a line's labels, the weight for leaving it unsaid, and its level, counted from the innermost."""

    text: str
    absence: str
    level: int


class LinePriors:
    """One axis. The names that it gives are those of the grounding's weights.

    Attributes:
        headings: The axis's headings.
        crowding: How much less likely any one line is for being among very many, in log-odds.
        defaults: The lines that may go unnamed: totals, the latest times and the first.
    """

    def __init__(self, reading: Reading, axis: int, labels: Labels) -> None:
        self.headings, self._labels, self._reading, self._axis = labels.headings, labels, reading, axis
        timed = (one for one in reading.dimensions if one.axis == axis and one.is_timed)
        self._latest = {one.lines[-1] for one in timed}
        totals = [
            line for line, heading in self.headings.items() if heading.is_total and not is_a_group(heading)
        ]
        self._first = next(iter(self.headings), None)
        self.defaults = [*totals[:_MOST_DEFAULTS], *self._latest, *list(self.headings)[:3]]
        self.crowding = math.log(max(len(self.headings) / _FEW_LINES, 1))
        self._parts: dict[int, list[Part]] = {}
        self._traits: dict[int, list[str]] = {}

    def parts(self, line: int) -> list[Part]:
        """A line's labels."""
        if line not in self._parts:
            heading = self.headings[line]
            steps = {one.text: one for one in heading.categories}
            self._parts[line] = [
                Part(text, self._absence(line, text), _TIMES if step.period else len(steps) - at)
                for at, (text, step) in enumerate(steps.items())
            ]
        return self._parts[line]

    def texts(self, line: int) -> list[str]:
        return [one.text for one in self.parts(line)]

    def absence(self, line: int, text: str) -> str:
        return next((one.absence for one in self.parts(line) if one.text == text), "")

    def traits(self, line: int, named: Container[int]) -> list[str]:
        """What makes a line more or less likely to be meant, in a sentence that has `named` some levels."""
        if line not in self._traits:
            self._traits[line] = self._traits_of(line)
        found = self._traits[line]
        return [one for one in found if one != "latest"] if found and _TIMES in named else found

    def _traits_of(self, line: int) -> list[str]:
        heading, reading = self.headings[line], self._reading
        is_whole = heading.is_total or heading.is_subtotal or (not self._axis and line in reading.parents)
        traits = {
            "latest": line in self._latest,
            "whole": is_whole and not is_a_group(heading),
            "first": line == self._first and len(self.headings) > 1 and not heading.period,
            "aside": line not in reading.headings[self._axis],
        }
        return [name for name, is_so in traits.items() if is_so]

    def _absence(self, line: int, text: str) -> str:
        """The weight for leaving one of a line's labels unsaid, or none if that sets no line apart."""
        heading, words = self.headings[line], self._reading.words
        step = next((one for one in heading.steps if one.text == text), None)
        if not step or len(self.headings) == 1 or text in self._labels.shared:
            return ""
        if step.period:
            return "unnamed_time"
        if (
            step is heading.steps[-1]
            and (heading.is_total or names_a_total(text))
            and not is_a_group(heading)
        ):
            return "unnamed_total"
        if (
            words.is_only("affirmations", text)
            or any(words.is_only(kind, text) for kind in ("blanks", "quantities", "units", "statistics"))
            or text == "%"
        ):
            return "unnamed_plain"
        if names_a_total(text) or starts_as_a_total(text):
            return "unnamed_total"
        return "unnamed_outer" if step is heading.parent else "unnamed"
