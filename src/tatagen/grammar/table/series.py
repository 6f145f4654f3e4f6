"""The runs of values in a table that can be compared with each other."""

import collections
import dataclasses
import decimal
import functools
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from tatagen.grammar.table.groups import Group, by_population, groups_of
from tatagen.grammar.table.guesses import guess_units
from tatagen.grammar.table.label_words import LabelWords, words_of
from tatagen.grammar.table.outline import outlined, path, tidied
from tatagen.grammar.table.percentages import values_of, with_spelt_unit
from tatagen.grammar.table.periods import read_period
from tatagen.grammar.table.populations import opens_with_percent, own_populations, split_population
from tatagen.grammar.table.records import is_plain_total, is_rank, record_headings, starts_as_a_total
from tatagen.grammar.table.subtotals import Subtotals, find_subtotals
from tatagen.grammar.table.units import Unit, own_unit, split_unit
from tatagen.tables.headings import Heading, Headings, Position
from tatagen.tables.table import Table
from tatagen.tables.values import COLUMNS, ROWS, Value, line_of

# A float's last digits are noise, which would make 0.1 + 0.2 higher than 0.3.
_FLOAT_DIGITS = decimal.Context(prec=15)
# Parts and totals are rounded separately.
_ROUNDING = Decimal("0.002")


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False, slots=True)
class Series:
    """Values of one row or column that measure the same thing in the same unit.

    Attributes:
        axis: `ROWS` if they are in different rows, and `COLUMNS` if in different columns.
        level: Which step of their `path` tells them apart. None if it takes the whole path.
        values: The parts, from the earliest if `is_timed`, and otherwise in the table's order.
        total: The value that sums them up, if there is one.
        is_timed: Whether they are labelled by times whose order is known.
        is_whole: Whether no other part could be taken to belong with them, so that they can be ranked.
        is_distinct: Whether each has a label of its own.
    """

    axis: int
    level: int | None
    values: tuple[Value, ...]
    total: Value | None
    is_timed: bool
    is_whole: bool
    is_distinct: bool

    @property
    def adds_up(self) -> bool:
        amounts = [amount_of(value) for value in self.values]
        total = amount_of(self.total) if self.total else Decimal(0)
        return total > 0 and min(amounts) >= 0 and abs(sum(amounts) - total) <= total * _ROUNDING


def heading_of(value: Value, axis: int) -> Heading:
    return value.column_heading if axis == COLUMNS else value.row_heading


def amount_of(value: Value) -> Decimal:
    return value.amount or Decimal(0)


def bound_of(value: Value) -> str:
    """`<` for a cell such as "<1", `>` for ">95", and otherwise nothing."""
    return next((sign for sign in "<>" if sign in value.cell), "") if isinstance(value.cell, str) else ""


class Reading:
    """A table's values and series.

    Attributes:
        at: The value at each (row, column).
        units: The unit that each one's cell or labels give it.
        headings: The headings of the rows, then of the columns.
        repeated: The rows, then the columns, whose whole heading another has too.
        measures: The rows, then the columns, that each measure a thing of their own, as "Area" does.
        apart: The rows, then the columns, that name a population of their own, each with that label.
        series: Every series of two or more values.
    """

    def __init__(self, table: Table, words: LabelWords) -> None:
        self.table, self.words = with_spelt_unit(table), words
        found = record_headings(table, words)
        rows, self._unranked = outlined(tidied(found.rows), words)
        self.headings = (rows, tidied(found.columns))
        values = values_of(self.table, Headings(rows=rows, columns=self.headings[COLUMNS]), words)
        self.at = {(value.row, value.column): _without_noise(value) for value in values}
        self.units: dict[Position, Unit] = {cell: own_unit(value, words) for cell, value in self.at.items()}
        self._are_percentages = all(unit.is_percent for unit in self.units.values())
        self._mark_unnamed_total()
        self._subtotals = self._find_subtotals()
        if not self._subtotals.are_sure:
            self._unranked.update(rows)
        self.repeated = tuple(map(_repeated, self.headings))
        # Beside counts, one column of shares is told apart by its percent sign.
        if len(shares := {value.column for value in self.at.values() if value.is_scaled}) == 1:
            self.repeated[COLUMNS].difference_update(shares)
        self.apart = tuple(own_populations(headings, words) for headings in self.headings)
        self.measures: tuple[set[int], set[int]] = (set(), set())
        self.series = [series for axis in (ROWS, COLUMNS) for series in self._series_on(axis)]
        if self.measures[ROWS]:
            self.measures[ROWS].update(self._subtotals.rows)  # "Gross profit", among revenue and costs

    @functools.cached_property
    def guesses(self) -> dict[Position, str]:
        """The values with no unit that are probably `percentages`, or `proportions` of one."""
        return guess_units(self.table, list(self.at.values()), self.words)

    def _value(self, axis: int, line: int, crossing: int) -> Value | None:
        return self.at.get((line, crossing) if axis == ROWS else (crossing, line))

    def _mark_unnamed_total(self) -> None:
        """A country's row above or below its regions' rows is their total, if it is their exact sum."""
        rows, columns = self.headings
        if len(rows) < 3 or any(row.is_total or row.year for row in rows.values()):
            return
        for row in (next(reversed(rows)), next(iter(rows))):
            sums = [
                total.amount
                for column in columns
                if (total := self.at.get((row, column)))
                and total.amount
                and not total.is_percent
                and 2 * total.amount == sum(amount_of(v) for r in rows if (v := self.at.get((r, column))))
            ]
            # Small numbers add up by chance.
            is_long = len(rows) > 3 and sum(len(f"{abs(total):.0f}") for total in sums) >= 4
            is_sure = is_long or (sums and starts_as_a_total(rows[row]))
            if is_sure and not read_period(" ".join(rows[row].labels), self.words):
                rows[row] = dataclasses.replace(rows[row], is_total=True)
                for cell in [(row, column) for column in columns if (row, column) in self.at]:
                    self.at[cell] = dataclasses.replace(self.at[cell], row_heading=rows[row])
                return

    def _find_subtotals(self) -> Subtotals:
        rows, columns = self.headings
        parts = [line for line, row in rows.items() if not row.is_total]
        if not all(rows[line].labels for line in parts) or any(
            read_period(rows[line].labels[-1], self.words) for line in parts[:1]
        ):
            return Subtotals()
        found = find_subtotals(self.at, parts, [line for line, one in columns.items() if not one.is_total])
        # Where all the rows add up to the total, none is counted twice.
        if found.rows and rows[last := max(rows)].is_total:
            column = min(columns)
            amounts = (amount_of(value) for row in parts if (value := self.at.get((row, column))))
            if (total := self.at.get((last, column))) and total.amount == sum(amounts):
                return Subtotals()
        return found

    def _groups_on(self, axis: int) -> Iterator[Group]:
        headings = self.headings[axis]
        if axis == COLUMNS:
            yield from groups_of(headings, self.words)
            return
        subtotals = self._subtotals.rows
        for group in groups_of(
            {line: one for line, one in headings.items() if line not in subtotals}, self.words
        ):
            yield group if self._unranked.isdisjoint(group.lines) else group._replace(is_whole=False)
        if len(subtotals) > 1:
            totals = [line for line, one in headings.items() if one.is_total]
            yield Group(None, sorted(subtotals), totals, is_timed=False, is_whole=False)

    def _series_on(self, axis: int) -> Iterator[Series]:
        crossings = [line for line in self.headings[1 - axis] if line not in self.repeated[1 - axis]]
        for group in (
            part for whole in self._groups_on(axis) for part in by_population(whole, self.apart[axis])
        ):
            found = [series for line in crossings if (series := self._series(axis, group, line))]
            if group.is_timed or any(series.adds_up for series in found) or self._are_alike(axis, group):
                yield from found
            else:
                self.measures[axis].update(group.lines)

    def _series(self, axis: int, group: Group, crossing: int) -> Series | None:
        present = [value for line in group.lines if (value := self._value(axis, line, crossing))]
        values = tuple(value for value in present if value.amount is not None)
        units = {self.units[value.row, value.column] for value in values}
        # From 40th to 12th is a rise, so "declined" and "highest" would mislead.
        if len(values) < 2 or len(units) > 1 or is_rank(values[0].column_heading, self.words):
            return None
        totals = [value for line in group.totals if (value := self._value(axis, line, crossing))]
        total = totals[0] if len(totals) == len(group.totals) == 1 else None
        if total and (
            total.amount is None or bound_of(total) or self.units[total.row, total.column] not in units
        ):
            total = None
        # Neither a sum nor an average is below all its parts, so this "National" may be one of them.
        is_part = total is not None and 0 <= amount_of(total) < min(map(amount_of, values))
        return Series(
            axis=axis,
            level=group.level,
            values=values,
            total=total,
            is_timed=group.is_timed,
            # A cell such as "40-50" or "12 (est.)" may be the highest.
            is_whole=group.is_whole
            and not is_part
            and not any(v.amount is None and has_digit(v.cell) for v in present)
            and all(is_plain_total(heading_of(v, axis)) for v in totals),
            is_distinct=not any(line_of(value, axis) in self.repeated[axis] for value in values),
        )

    def _are_alike(self, axis: int, group: Group) -> bool:
        """Whether these rows or columns are cases of one thing, as regions are, and not several measures."""
        paths = [path(self.headings[axis][line]) for line in group.lines]
        labels = [" ".join(steps) if group.level is None else steps[group.level] for steps in paths]
        if len({split_unit(label, self.words)[1] for label in labels}) > 1:
            return False
        # "Percent of homes with a net" and "Percent of people who use one" are not out of the same whole.
        if all(_names_a_percentage(label, self.words) and len(label.split()) > 3 for label in labels):
            return False
        measures = [self.words.found("measures", label) for label in labels]
        # "Revenue" and "Costs" are two measures, though both are in dollars.
        shares_a_unit = self.table.unit and (self._are_percentages or not all(measures))
        if shares_a_unit or all(words_of(label) in self.words.groups for label in labels):
            return True
        if frozenset.intersection(*measures):
            return True  # "Infant mortality" and "Child mortality", or "Low income" and "High income"
        if 2 * sum(map(bool, measures)) >= len(labels):
            return False
        if axis == ROWS or len(self.headings[ROWS]) == 1:
            return True
        # Columns are usually measures, so it takes a sign that they are not.
        return not any(measures) and (self._are_percentages or self._title_names_one_measure(labels))

    def _title_names_one_measure(self, labels: Sequence[str]) -> bool:
        named = {word for label in labels for word in words_of(label)}
        title = self.table.title
        return len(self.words.found("measures", title)) == 1 and named.isdisjoint(words_of(title))


def _names_a_percentage(label: str, words: LabelWords) -> bool:
    return opens_with_percent(split_population(label, words)[1])


def has_digit(cell: object) -> bool:
    return any(map(str.isdecimal, str(cell)))


def _without_noise(value: Value) -> Value:
    if (
        isinstance(value.cell, float)
        and value.amount
        and (amount := _FLOAT_DIGITS.plus(value.amount)) != value.amount
    ):
        return dataclasses.replace(value, amount=amount)
    return value


def _repeated(headings: Mapping[int, Heading]) -> set[int]:
    """A row or column with no label, among others, is as hard to name as one whose label is repeated."""
    counts = collections.Counter(map(path, headings.values()))
    return {
        line
        for line, heading in headings.items()
        if counts[path(heading)] > 1 or (len(headings) > 1 and not heading.labels)
    }
