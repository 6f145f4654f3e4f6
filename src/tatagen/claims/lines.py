"""What a reader assumes of a table's rows or columns when a sentence does not name them."""

import functools

from tatagen.claims.mentions import Labels
from tatagen.tables.meaning.totals import is_a_group, names_a_total
from tatagen.tables.reading import Reading

_MOST_DEFAULTS = 400


class LinePriors:
    """One axis. The names that it gives are those of the grounding's weights.

    Attributes:
        headings: The axis's headings.
        defaults: The lines that a sentence may mean without naming them: totals, the latest times and the first.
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
        self.texts, self.traits = functools.cache(self._texts), functools.cache(self._traits)
        self.absence = functools.cache(self._absence)

    def _texts(self, line: int) -> tuple[str, ...]:
        """A line's labels."""
        return tuple(dict.fromkeys(one.text for one in self.headings[line].categories))

    def _traits(self, line: int) -> list[str]:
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
        """What it costs to leave one of a line's labels unsaid, which is nothing if that sets no line apart."""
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
            any(words.is_only(kind, text) for kind in ("blanks", "quantities", "units", "statistics"))
            or text == "%"
        ):
            return "unnamed_plain"
        if names_a_total(text):
            return "unnamed_total"
        return "unnamed_outer" if step is heading.parent else "unnamed"
