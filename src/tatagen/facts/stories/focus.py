"""The part of a table that a user names as the topic."""

import dataclasses
import difflib
import re
from collections.abc import Callable

from tatagen.language.territories import other_names
from tatagen.language.time_names import time_name
from tatagen.language.words import WORD, fold
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, ROWS, Observation
from tatagen.tables.reading import Reading

_PIECE = re.compile(rf"\d+|{WORD.pattern}")


@dataclasses.dataclass(frozen=True)
class Focus:
    """The rows, and then the columns, that a name picks out."""

    lines: tuple[frozenset[int], ...]

    def has(self, value: Observation) -> bool:
        return any(value.line(axis) in self.lines[axis] for axis in AXES)

    def touches(self, series: Series) -> bool:
        return any(map(self.has, series.values)) or bool(series.total and self.has(series.total))

    def among(self, series: Series) -> list[Observation]:
        """The values of a series that it picks out, unless that is all of them."""
        found = [value for value in series.values if self.has(value)]
        if not found and series.total and self.has(series.total):
            return [series.total]
        return found if len(found) < len(series.values) else []


def focus_on(reading: Reading, name: str, locale: str, translate: Callable[[str], str]) -> Focus | None:
    """The lines whose label is a name, without regard to case or accents, or else has it among its words."""
    wanted = _key(name)
    steps = (step for axis in reading.headings for one in axis.values() for step in one.categories)
    times = {step.text: time_name(step.period, locale) for step in steps if step.period}
    keys = {
        text: [
            _key(one)
            for one in (
                text,
                times.get(text, text),
                translate(text),
                *other_names(text, locale, reading.words),
            )
        ]
        for text in _labels(reading)
    }
    exact = {text for text, names in keys.items() if wanted in names}
    texts = exact or {text for text, names in keys.items() if wanted.strip() and wanted in "".join(names[:2])}
    lines = tuple(
        frozenset(
            line for line, one in headings.items() if any(step.text in texts for step in one.categories)
        )
        for headings in reading.headings
    )
    if wanted.strip() and wanted == _key(reading.layout.stub or reading.corner):
        lines = (frozenset(reading.headings[ROWS]), lines[1])
    return Focus(lines) if any(lines) else None


def names_like(reading: Reading, name: str) -> list[str]:
    """The few labels that are nearest to a name, or else the first few."""
    labels = _labels(reading)
    return difflib.get_close_matches(name, labels) or labels[:3]


def _labels(reading: Reading) -> list[str]:
    headings = (heading for axis in reading.headings for heading in axis.values())
    return list(dict.fromkeys(step.text for heading in headings for step in heading.categories))


def _key(text: str) -> str:
    return f" {' '.join(map(fold, _PIECE.findall(text)))} "
