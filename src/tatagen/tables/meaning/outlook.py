"""Which of a table's values were observed, and which look ahead."""

import enum
import re

from tatagen.language.label_words import LabelWords
from tatagen.language.times import years_in
from tatagen.language.words import WORD, has_digit
from tatagen.tables.layout import Layout
from tatagen.tables.observations import Flag, Observation

# Words that open a title about a forecast alone: "Global projected sales".
_OPENING_WORDS = 3
_CLAUSE = re.compile(r"[,(]")


class Standing(enum.Enum):
    OBSERVED = enum.auto()
    STARRED = enum.auto()
    """Its time has a star that nothing explains, as an estimate's often has."""
    ESTIMATED = enum.auto()
    """The title gives the times that were observed, and estimates for later ones."""
    PROJECTED = enum.auto()


class Outlook:
    """What a table's title, flags and stars say of each value.

    Attributes:
        is_forecast: Whether the title calls the table as a whole a forecast.
    """

    def __init__(self, layout: Layout, title: str, words: LabelWords) -> None:
        self._starred = {
            (row, column)
            for row, column in layout.headers
            if str(layout.grid[row][column]).endswith("*") and has_digit(layout.grid[row][column])
        }
        found = list(WORD.finditer(title))
        projected, estimated = (
            next((at for at, word in enumerate(found) if words.found(kind, word[0])), None)
            for kind in ("projected", "estimated")
        )
        at = estimated if projected is None else projected
        self._later = Standing.ESTIMATED if projected is None else Standing.PROJECTED
        before, after = (
            ([], []) if at is None else map(years_in, (title[: found[at].start()], title[found[at].end() :]))
        )
        self.is_forecast = (
            projected is not None
            and not before
            # "Population and forecast" has observed values too.
            and not (at and found[at - 1][0].casefold() in words.of("and"))
            and (projected < _OPENING_WORDS or not _CLAUSE.search(title[: found[projected].start()]))
        )
        # "From 2010 to 2019, with a forecast until 2025"
        self._last = max(end for _, end in before) if before and after and max(after) > max(before) else None

    def of(self, value: Observation) -> Standing:
        if Flag.PROJECTED in value.flags:
            return Standing.PROJECTED
        if self._last and (value.year or 0) > self._last:
            return self._later
        steps = (*value.row_heading.steps, *value.column_heading.steps)
        if not value.flags and any(step.period and step.cell in self._starred for step in steps):
            return Standing.PROJECTED if self._later is Standing.PROJECTED else Standing.STARRED
        return Standing.OBSERVED

    def is_projected(self, value: Observation) -> bool:
        """In a forecast that stars some of its times, the others were observed."""
        return (self.is_forecast and not self._starred) or self.of(value) is Standing.PROJECTED
