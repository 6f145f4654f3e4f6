"""What a table means, decided once. Nothing that uses a reading looks at the grid to decide again."""

import collections
import functools

from tatagen.language.label_words import LabelWords, label_words
from tatagen.tables.datasets.tata.layout import tata_layout
from tatagen.tables.layout import Layout, column_letter
from tatagen.tables.meaning.dimensions import dimensions_of
from tatagen.tables.meaning.estimates import uncertainty_columns, with_intervals
from tatagen.tables.meaning.hierarchy import outlined, tidied
from tatagen.tables.meaning.likely_shares import likely_shares
from tatagen.tables.meaning.measures import Measures
from tatagen.tables.meaning.outlook import Outlook
from tatagen.tables.meaning.populations import own_populations
from tatagen.tables.meaning.records import (
    record_columns,
    without_asides,
    without_dimension_names,
    without_unit_labels,
)
from tatagen.tables.meaning.series import Series, are_alike, series_of
from tatagen.tables.meaning.totals import with_crossed_totals, with_named_totals, with_summed_totals
from tatagen.tables.observations import COLUMNS, ROWS, Headings, Observation, Position
from tatagen.tables.table import Table


class Reading:
    """A table's observations, and the dimensions and series that they lie along.

    Attributes:
        table: The table as it was given.
        layout: Where its headers and values stand.
        words: The words by which its labels were understood.
        title: Its title, as it was meant.
        unit: Its unit, as it was meant.
        observations: Every value, row by row, identifiers and words included.
        at: The values of the columns of quantities, by position.
        headings: The headings of the rows, then of those columns.
        bases: The rows, then the columns, of counts among percentages.
        parents: The rows that others are indented under.
        repeated: The rows, then the columns, whose whole heading another has too.
        apart: The rows, then the columns, that name a population of their own, each with that label.
        dimensions: The sets of rows, and of columns, that stand side by side.
        series: The runs of two or more values that are plainly cases of one thing.
        doubtful_series: The other runs in one unit, which a text may compare but tatagen does not.
        measures: The rows, then the columns, that each measure a thing of their own, as "Area" does.
    """

    def __init__(self, table: Table, words: LabelWords) -> None:
        self.table, self.layout = table, table.layout or tata_layout(table.grid)
        layout, self.parents = self.layout, frozenset(self.layout.parents.values())
        self.words = words = layout.words(words)
        self.title, self.unit = self.layout.captions(table.title, table.unit, words)
        rows, columns, kinds = record_columns(self.layout, words)
        uncertain, owners = uncertainty_columns(
            layout, {at: one for at, one in columns.items() if at not in kinds}, words
        )
        rows, columns, kinds = tidied(rows, words, layout.stub), tidied(columns, words), kinds | uncertain
        others = {line: columns.pop(line) for line in kinds}
        if is_crossed := layout.is_long and any(len(row.headers) > 1 for row in rows.values()):
            rows, unranked = with_crossed_totals(rows, words), set[int]()
        else:
            rows, unranked = outlined(
                without_asides(with_named_totals(rows, words, layout.parents), words), words
            )
        columns = without_dimension_names(columns, self.title, words) if layout.is_sheet else columns
        columns = without_unit_labels(with_named_totals(columns, words, {}), words)
        measures = Measures(self.layout, self.title, self.unit, words)
        self.at = measures.quantities(rows, columns)
        is_listed = layout.excerpt or layout.is_listed or is_crossed
        summed, are_sure = (
            (rows, True) if is_listed else with_summed_totals(rows, columns, self.at, layout.parents)
        )
        if summed != rows:
            self.at = measures.quantities(rows := summed, columns)
        self.at = with_intervals(self.at, layout, owners, kinds)
        everything = self.at | measures.others(rows, others, kinds)
        self.observations = [everything[cell] for cell in self.layout.data if cell in everything]
        copies = _copies(rows, layout) if layout.is_long else set()
        rows = {line: row for line, row in rows.items() if line not in copies}
        self.at = (
            {cell: value for cell, value in self.at.items() if cell[0] not in copies} if copies else self.at
        )
        self.headings = (rows, columns)
        self.bases = measures.bases
        self.repeated = tuple(map(_repeated, self.headings))
        # Beside counts, one column of shares is told apart by its percent sign.
        if len(shares := {value.column for value in self.at.values() if value.is_scaled}) == 1:
            self.repeated[COLUMNS].difference_update(shares)
        self.apart = tuple(own_populations(headings, words) for headings in self.headings)
        rows, columns = (
            {line: one for line, one in axis.items() if line not in bases}
            for axis, bases in zip(self.headings, self.bases, strict=True)
        )
        self.dimensions = [
            *dimensions_of(
                ROWS, rows, self.apart[ROWS], unranked if are_sure else rows, words, layout.parents
            ),
            *dimensions_of(COLUMNS, columns, self.apart[COLUMNS], (), words, {}),
        ]
        if excerpt := layout.excerpt:
            self.dimensions = [
                one
                for one in self.dimensions
                if one.axis == COLUMNS or one.is_timed or all(line in excerpt.peers for line in one.lines)
            ]
        self._find_series()
        for own, bases in zip(self.measures, self.bases, strict=True):
            own.update(bases)

    @functools.cached_property
    def likely_shares(self) -> dict[Position, str]:
        """The values with no unit that are probably `percentages`, or `proportions` of one."""
        return likely_shares(self.title, self.unit, self.layout, list(self.at.values()), self.words)

    @functools.cached_property
    def outlook(self) -> Outlook:
        """Which values were observed, and which look ahead."""
        return Outlook(self.layout, self.title, self.words)

    @functools.cached_property
    def are_percentages(self) -> bool:
        """Whether every quantity is a percentage."""
        return all(value.is_percent for value in self.at.values())

    @property
    def corner(self) -> str:
        """The top-left cell, if it stands above the rows' labels."""
        is_outside = self.at and not any(0 in headings for headings in self.headings)
        return self.layout.headers.get((0, 0), "") if is_outside else ""

    def series_through(self, value: Observation, axis: int) -> list[Series]:
        """The series along an axis of which a value is a part or the total, doubtful ones included."""
        return self._memberships.get((value.position, axis), [])

    def is_sure(self, series: Series) -> bool:
        """Whether a series is plainly of one thing, and not among the doubtful ones."""
        return series not in self._doubtful

    @functools.cached_property
    def _doubtful(self) -> frozenset[Series]:
        return frozenset(self.doubtful_series)

    def _find_series(self) -> None:
        self.series: list[Series] = []
        self.doubtful_series: list[Series] = []
        self.measures: tuple[set[int], set[int]] = (set(), set())
        for dimension in self.dimensions:
            found = series_of(dimension, self.at, self.headings, self.repeated)
            if dimension.is_timed or any(series.adds_up for series in found) or are_alike(dimension, self):
                self.series += found
            else:
                self.doubtful_series += found
                self.measures[dimension.axis].update(dimension.lines)
        if self.measures[ROWS]:  # "Gross profit" is one too, among revenue and costs.
            self.measures[ROWS].update(line for line, row in self.headings[ROWS].items() if row.is_subtotal)

    @functools.cached_property
    def _memberships(self) -> dict[tuple[Position, int], list[Series]]:
        found = collections.defaultdict(list)
        for series in (*self.series, *self.doubtful_series):
            for value in filter(None, (*series.values, series.total)):
                found[value.position, series.axis].append(series)
        return dict(found)


def reading_of(table: Table, words: LabelWords | None = None) -> Reading:
    """What a table means. `words` are those of a user's own language, if there is one."""
    return _reading(table, table.layout, words or label_words())


def read_values(table: Table) -> list[Observation]:
    """The values in a table, row by row. Section headings and cells such as "n/a" are not among them."""
    return list(reading_of(table).observations)


def address_of(table: Table, cell: Position) -> str:
    """Where a cell of a table's grid stands in its source, as a spreadsheet shows it: `C3`."""
    known = table.layout.addresses.get(cell) if table.layout else None
    return known or f"{column_letter(cell[1])}{cell[0] + 1}"


# A table is usually met several times in a row. Equal grids may come from different layouts.
@functools.lru_cache(maxsize=8)
def _reading(table: Table, layout: Layout | None, words: LabelWords) -> Reading:
    return Reading(table, words)


def _copies(rows: Headings, layout: Layout) -> set[int]:
    """The rows that only repeat an earlier one, labels and values alike."""
    first: dict[tuple[str, ...], int] = {}
    repeats = (
        (line, earlier) for line, row in rows.items() if (earlier := first.setdefault(row.path, line)) != line
    )
    return {
        line
        for line, earlier in repeats
        if all(layout.data.get((line, at)) == layout.data.get((earlier, at)) for at in layout.columns)
    }


def _repeated(headings: Headings) -> set[int]:
    """The lines that no label sets apart: those whose labels recur, and any that has none among others."""
    counts = collections.Counter(heading.path for heading in headings.values())
    return {
        line
        for line, heading in headings.items()
        if counts[heading.path] > 1 or (len(headings) > 1 and not heading.labels)
    }
