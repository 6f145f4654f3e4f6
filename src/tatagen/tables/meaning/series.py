"""The runs of values that lie along a dimension, and whether they are cases of one thing."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Protocol

from tatagen.language.label_words import LabelWords
from tatagen.language.times import Period
from tatagen.language.unit_phrases import split_measured
from tatagen.language.units import scale_of, split_unit
from tatagen.language.words import has_digit, words_of
from tatagen.tables.meaning.dimensions import Dimension
from tatagen.tables.meaning.populations import opens_with_percent, split_population
from tatagen.tables.meaning.totals import is_grand_total, is_plain_total
from tatagen.tables.observations import ROWS, Headings, Kind, Observation, Position, amount_of, crossing_at

# Parts and totals are rounded separately.
_ROUNDING = Decimal("0.002")


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Series:
    """Values of one row or column, in the same unit and scale.

    Attributes:
        axis: `ROWS` if they are in different rows, and `COLUMNS` if in different columns.
        level: Which step of their path tells them apart. None if it takes the whole path.
        values: The parts, from the earliest if `is_timed`, and otherwise in the table's order.
        total: The value that sums them up, if there is one.
        is_timed: Whether they are labelled by times whose order is known.
        is_whole: Whether no other part could be taken to belong with them, so that they can be ranked.
        is_distinct: Whether each has a label of its own.
        has_rival: Whether a cell that was not read as a number, such as "40-50", may lie beyond them.
    """

    axis: int
    level: int | None
    values: tuple[Observation, ...]
    total: Observation | None
    is_timed: bool
    is_whole: bool
    is_distinct: bool
    has_rival: bool = False

    @functools.cached_property
    def exact(self) -> list[Observation]:
        """Its values other than bounds such as "<1"."""
        return [value for value in self.values if not value.bound]

    @functools.cached_property
    def adds_up(self) -> bool:
        """Whether its total is the sum of its parts."""
        amounts = [amount_of(value) for value in self.values]
        total = amount_of(self.total) if self.total else Decimal(0)
        return total > 0 and min(amounts) >= 0 and abs(sum(amounts) - total) <= total * _ROUNDING

    @property
    def is_summed(self) -> bool:
        """Whether its parts are counts or amounts that add up to its total."""
        return self.adds_up and not self.values[0].is_percent

    @functools.cached_property
    def places(self) -> dict[Observation, int]:
        """Where each part stands in its order."""
        return {value: place for place, value in enumerate(self.values)}

    def label_of(self, value: Observation) -> str:
        """The label that tells a value from its peers."""
        path = value.heading(self.axis).path
        return "".join(path[-1:]) if self.level is None or self.level >= len(path) else path[self.level]

    def period_of(self, value: Observation) -> Period | None:
        """The time that tells a value from its peers, if one does."""
        steps = value.heading(self.axis).steps
        return steps[self.level].period if self.level is not None and self.level < len(steps) else None

    @functools.cached_property
    def labelled(self) -> dict[str, Observation]:
        """Its parts, by their labels."""
        return {self.label_of(value): value for value in self.values}

    @functools.cached_property
    def ranked(self) -> list[Observation]:
        """Its exact values, from the highest."""
        return sorted(self.exact, key=amount_of, reverse=True)

    @functools.cached_property
    def ends(self) -> dict[int, tuple[Observation, ...]]:
        """The values that tie for highest (1) and lowest (-1). None do if a bound may lie beyond them."""
        found = {}
        for direction, inward in ((1, "<"), (-1, ">")):
            end = max((direction * amount_of(value) for value in self.exact), default=0)
            bounds = (value for value in self.values if value.bound)
            is_known = all(one.bound == inward and direction * amount_of(one) <= end for one in bounds)
            found[direction] = tuple(v for v in self.exact if is_known and direction * amount_of(v) == end)
        return found


class Captioned(Protocol):
    """What `are_alike` needs of a reading."""

    title: str
    unit: str
    words: LabelWords
    headings: tuple[Headings, Headings]

    @property
    def are_percentages(self) -> bool: ...


def series_of(
    dimension: Dimension,
    at: Mapping[Position, Observation],
    headings: Sequence[Headings],
    repeated: Sequence[set[int]],
) -> list[Series]:
    """A dimension's series in each line that crosses it and has a name of its own."""
    axis, found = dimension.axis, []
    for crossing in (line for line in headings[1 - axis] if line not in repeated[1 - axis]):
        present, totals = (
            [value for line in lines if (value := at.get(crossing_at(axis, line, crossing)))]
            for lines in (dimension.lines, dimension.totals)
        )
        values = tuple(value for value in present if value.amount is not None)
        # From 40th to 12th is a rise, so "declined" and "highest" would mislead.
        if len(values) < 2 or not are_commensurable(*values) or values[0].measure.kind is Kind.RANK:
            continue
        grand = [one for one in totals if len(dimension.totals) == 1 or is_grand_total(one.heading(axis))]
        total = grand[0] if len(grand) == 1 else None
        if total and (total.amount is None or total.bound or not are_commensurable(total, values[0])):
            total = None
        # Neither a sum nor an average is below all its parts, so this "National" may be one of them.
        is_part = total is not None and 0 <= amount_of(total) < min(map(amount_of, values))
        # A cell such as "40-50" or "12 (est.)" may be the highest.
        has_rival = any(
            value.amount is None and (has_digit(value.cell) or value.datum.is_withheld) for value in present
        )
        are_plain = all(is_plain_total(value.heading(axis)) for value in totals)
        found.append(
            Series(
                axis=axis,
                level=dimension.level,
                values=values,
                total=total,
                is_timed=dimension.is_timed,
                is_whole=dimension.is_whole and are_plain and not is_part and not has_rival,
                has_rival=has_rival,
                is_distinct=not any(value.line(axis) in repeated[axis] for value in values),
            )
        )
    return found


def are_commensurable(*values: Observation) -> bool:
    """Whether values are written in the same unit and scale."""
    return len({(value.measure.notation, value.measure.scale.factor) for value in values}) == 1


def are_alike(dimension: Dimension, table: Captioned) -> bool:
    """Whether a dimension's lines are cases of one thing, as regions are, and not several measures."""
    words = table.words
    paths = [table.headings[dimension.axis][line].path for line in dimension.lines]
    labels = [" ".join(path) if dimension.level is None else path[dimension.level] for path in paths]
    if len({split_unit(label, words)[1] for label in labels}) > 1:
        return False
    # "Percent of homes with a net" and "Percent of people who use one" are not out of the same whole.
    if all(
        opens_with_percent(split_population(label, words)[1]) and len(label.split()) > 3 for label in labels
    ):
        return False
    measures = [words.found("measures", label) for label in labels]
    # "Revenue" and "Costs" are two measures, though both are in dollars.
    shares_a_unit = table.unit and (table.are_percentages or not all(measures))
    if shares_a_unit or all(words_of(label) in words.groups for label in labels):
        return True
    if frozenset.intersection(*measures):
        return True  # "Infant mortality" and "Child mortality", or "Low income" and "High income"
    if 2 * sum(map(bool, measures)) >= len(labels):
        return False
    if dimension.axis == ROWS or len(table.headings[ROWS]) == 1:
        return True
    # Columns are usually measures, so it takes a sign that they are not, such as a title that names one.
    named = {word for label in labels for word in words_of(label)}
    title, unit = split_measured(table.title, words)
    is_titled = len(words.found("measures", title)) == 1 and named.isdisjoint(words_of(title))
    return not any(measures) and bool(
        table.are_percentages or is_titled or unit or scale_of(table.title, words).text
    )
