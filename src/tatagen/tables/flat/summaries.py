"""Counts, sums and means of a table's rows, by groups."""

import dataclasses
import functools
import itertools
import string
from collections.abc import Callable, Iterable, Sequence

from tatagen.errors import InputError
from tatagen.language.label_marks import spaced
from tatagen.language.label_words import label_words
from tatagen.language.languages import Language
from tatagen.storage.limits import MAX_TABLE_CELLS
from tatagen.tables.flat.selection import grouping
from tatagen.tables.flat.stubs import Stub, periods_of
from tatagen.tables.flat.summary_tables import summary_table, word_for
from tatagen.tables.flat.tallies import MIXED, Group, is_a_rate, is_additive
from tatagen.tables.meaning.totals import total_labels
from tatagen.tables.reading import address_of, reading_of
from tatagen.tables.sheets.entries import PERCENT
from tatagen.tables.sheets.parts import TableParts
from tatagen.tables.sheets.sheet import quoted
from tatagen.tables.table import Table

_FEWEST_YEARS = 3
_YEARS_OR_MONTHS = "auto"
_Keys = Sequence[tuple[Stub, str]]
"""The stubs to group by, each with the part of its dates that is wanted, if any."""


@dataclasses.dataclass
class Summariser:
    """Sums up one table.

    Attributes:
        parts: What stands round its rows.
        table: The table, or an excerpt of it.
        language: The language of the labels that a summary adds.
        groups: Gives all its rows by the labels of some stubs, with tallies. Labels may recur.
    """

    parts: TableParts
    table: Table
    language: Language
    groups: Callable[[Sequence[Stub], Sequence[int]], Iterable[Group]]

    def applied(self) -> Table:
        """The summary that the user asked for, or else the table with those that its events call for."""
        parts, layout = self.parts, self.table.layout
        if parts.options.groups:
            return self._summary(
                grouping(parts.sheet, parts.roles, parts.options.by), parts.options.aggregate
            )
        found = []
        for stub in parts.roles.groups:
            try:
                found.append(self._summary([(stub, _YEARS_OR_MONTHS * (stub.role == "time"))], None))
            except InputError as error:
                parts.sheet.tell(f"made no summary by {quoted(stub.name)}. {error}")
        found.sort(key=lambda one: len(one.grid) <= 3)  # After a --where, a column may have one group left.
        return dataclasses.replace(self.table, layout=layout and dataclasses.replace(layout, summaries=found))

    def _summary(self, keys: _Keys, how: str | None) -> Table:
        roles, words = self.parts.roles, label_words()
        # Different measures are never combined.
        keys = [*((one, "") for one in roles.stubs if one.is_measure and one not in dict(keys)), *keys]
        if (
            roles.unit is not None
            and how != "count"
            and not any(one.is_measure or roles.unit in one.columns for one, _ in keys)
        ):
            keys = [(Stub((roles.unit,), roles.names[roles.unit], "unit"), ""), *keys]
        stubs = [stub for stub, _ in keys]
        columns = self._columns(how, stubs)
        groups = self._merged(keys, columns)
        if len(groups) * (len(columns) + len(keys) + 1) > MAX_TABLE_CELLS:
            raise self.parts.sheet.error(
                f"there are {len(groups):,} groups, which is too many. Group by another column."
            )
        is_summed = (
            how in (None, "sum", "count") and len(stubs) == 1 < len(groups) and not stubs[0].is_measure
        )
        # A population in each of several years has no total.
        is_summed &= bool(roles.groups) or not any(one.role == "time" for one in stubs)
        if is_summed and not total_labels([one.labels[0] for one in groups], words):
            groups.append(
                functools.reduce(Group.plus, groups)._replace(labels=(word_for("total", self.language),))
            )
        self._check(groups, columns, how or "sum", stubs)
        # Rows that each give a count are not worth counting themselves.
        are_counted = (
            not how and roles.groups and not any(words.found("counts", roles.names[at]) for at in columns)
        )
        named = [
            dataclasses.replace(one, name=part.capitalize()) if part in ("year", "month") else one
            for one, part in keys
        ]
        return summary_table(
            self.parts,
            self.table,
            self.language,
            named,
            columns,
            groups,
            how or "sum",
            has_count=how == "count" or bool(are_counted),
        )

    def _columns(self, how: str | None, keys: Sequence[Stub]) -> list[int]:
        """The columns to combine. Without `how`, those whose names show that their sums mean something."""
        sheet, roles = self.parts.sheet, self.parts.roles
        numbers = (one for one in reading_of(self.table).at.values() if one.amount is not None)
        signs: dict[str, str] = {}
        for one in numbers:  # A column is one of percentages only if all its numbers are.
            letter, sign = address_of(self.table, one.position).rstrip(string.digits), one.datum.sign
            if signs.get(letter, PERCENT) == PERCENT:
                signs[letter] = PERCENT if one.is_percent else sign
        others = (
            at
            for at in roles.values
            if sheet.letter(at) in signs and not any(at in one.columns for one in keys)
        )
        measures = {at: (self._described(at), signs[sheet.letter(at)]) for at in others if how != "count"}
        if how is None:
            columns = [at for at, measure in measures.items() if is_additive(*measure)]
        else:
            columns = [at for at, measure in measures.items() if how != "sum" or not is_a_rate(*measure)]
        left = quoted(*(roles.names[at] for at in measures if at not in columns))
        if not columns and how == "sum" and left:
            raise sheet.error(
                f"the numbers under {left} are rates, which cannot be summed. Give --aggregate mean, "
                "min or max."
            )
        if not columns and how != "count" and (how or not roles.groups):
            raise sheet.error(
                f"nothing shows that {left or 'any column'} can be summed. Give --aggregate sum, mean, "
                "count, min or max."
            )
        if left and self.parts.options.groups:
            sheet.warn(f"left out {left}, which may not add up. --aggregate mean includes it.")
        return columns

    def _described(self, column: int) -> str:
        """What says what a column measures: its header, or the title if that is only a time or "Value"."""
        name = spaced(self.parts.roles.names[column])
        is_bare = label_words().heads("value", name) or not any(map(str.isalpha, name))
        return f"{self.table.title if is_bare and not self.parts.roles.groups else name} {self.table.unit}"

    def _merged(self, keys: _Keys, columns: Sequence[int]) -> list[Group]:
        """A group for each combination of the keys.

        Totals of the other labels are not counted with their parts.
        """
        stubs, roles = [stub for stub, _ in keys], self.parts.roles
        rest = (one for one in roles.stubs if roles.is_long and one not in stubs)
        totals = {one: found for one in rest if (found := self._counted_twice(one))}
        groups = [
            group
            for group in self.groups([*stubs, *totals], columns)
            if not any(
                label in own for own, label in zip(totals.values(), group.labels[len(stubs) :], strict=True)
            )
        ]
        names = [
            _dates_as(part, {one.labels[at] for one in groups}, stub) for at, (stub, part) in enumerate(keys)
        ]
        merged: dict[tuple[str, ...], Group] = {}
        for group in groups:
            key = tuple(
                name.get(label) or label or "(blank)"
                for name, label in zip(names, group.labels, strict=False)
            )
            merged[key] = merged[key].plus(group) if key in merged else group._replace(labels=key)
        return [merged[key] for key in (sorted(merged) if any(part for _, part in keys) else merged)]

    def _counted_twice(self, stub: Stub) -> set[str]:
        """The labels whose rows others cover: totals beside their parts, and quarters beside their years."""
        labels = {group.labels[0] for group in self.groups([stub], ())}
        if stub.role == "time":
            periods = periods_of(list(labels), stub.name)
            years = {one.year for one in periods.values() if one.is_annual}
            return {label for label, one in periods.items() if not one.is_annual and one.year in years}
        found = total_labels(labels, label_words()) | {label for label in labels if label == stub.whole}
        return found if found != labels else set()

    def _check(self, groups: Sequence[Group], columns: Sequence[int], how: str, keys: Sequence[Stub]) -> None:
        """Refuses to combine different units, or to sum what a row's own labels call a rate."""
        for group, at in itertools.product(groups, columns):
            tally = group.tallies.get(at)
            measure = " ".join(
                label for stub, label in zip(keys, group.labels, strict=False) if stub.is_measure
            )
            if tally and tally.sign == MIXED:
                raise self.parts.sheet.error(
                    "its numbers are in different units, so cannot be combined. Choose one with --where.",
                    column=at,
                )
            if tally and tally.size > 1 and how == "sum" and is_a_rate(measure, tally.sign):
                remedy = "Give --aggregate mean, or choose another with --measure."
                raise self.parts.sheet.error(
                    f"{quoted(measure or tally.sign)} is a rate, so cannot be summed. {remedy}", column=at
                )


def _dates_as(part: str, labels: Iterable[str], stub: Stub) -> dict[str, str]:
    """The `year` or `month` of each date.

    Left open, it is years if there are several, and otherwise months.
    """
    periods = (
        {label: one for label, one in periods_of(list(labels), stub.name).items() if one.year} if part else {}
    )
    if part == "year" or (part != "month" and len({one.year for one in periods.values()}) >= _FEWEST_YEARS):
        return {label: str(one.year) for label, one in periods.items()}
    days = {label: one for label, one in periods.items() if one.is_day}
    orders = zip(*(one.keys for one in days.values()), strict=True)
    readings = {tuple(key[:2] for key in keys) for keys in orders if None not in keys}
    if len(readings) > 1:
        raise InputError(
            f"The dates under {quoted(stub.name)} may have the day or the month first. "
            "Write them as 2024-01-31."
        )
    return {
        label: f"{year}-{month:02}"
        for months in readings
        for label, (year, month) in zip(days, months, strict=True)
    }
