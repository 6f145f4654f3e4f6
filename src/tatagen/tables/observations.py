"""The parts of a reading: observations, the measures that they are of, and the headings that they have."""

import dataclasses
import enum
import functools
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple, Self

from tatagen.language.times import Period
from tatagen.language.units import Scale, Unit

Cell = str | int | float
Position = tuple[int, int]
"""A (row, column) in a table's grid, from 0."""
ROWS, COLUMNS = 0, 1
AXES = (ROWS, COLUMNS)


MEASURE, TOTAL = "measure", "total"


class Flag(enum.StrEnum):
    """What a publisher says of a value. Each is also the name of a list of words in a language's file."""

    PROJECTED = "projected"
    PROVISIONAL = "provisional"
    ESTIMATED = "estimated"
    REVISED = "revised"


NO_FLAGS: frozenset[Flag] = frozenset()
Interval = tuple[Decimal, Decimal]


class Category(NamedTuple):
    """One label.

    Attributes:
        text: What it says.
        cell: The grid's cell that shows it.
        period: The time that it names, if it names one.
        role: `MEASURE` if it names what is measured, so has no peers, and `TOTAL` if it sums its peers up.
    """

    text: str
    cell: Position | None = None
    period: Period | None = None
    role: str = ""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Heading:
    """What a row or a column of values is called.

    Attributes:
        headers: Its own categories, outermost first.
        parent: The category that it stands under, such as the section "Residence" for the row "Urban".
        asides: Its other labels, which it does not need: a unit, or the capital beside a country.
        is_total: Whether it sums up other rows or columns, so is not ranked among them.
        is_subtotal: Whether its numbers show it to be the sum of its neighbours, though its name does not.
        tier: How many levels of parts it stands over. Only lines of one tier are peers.
    """

    headers: tuple[Category, ...] = ()
    parent: Category | None = None
    asides: tuple[Category, ...] = ()
    is_total: bool = False
    is_subtotal: bool = False
    tier: int = 0

    @classmethod
    def of(
        cls, headers: Iterable[Category], parent: Category | None = None, asides: tuple[Category, ...] = ()
    ) -> Self:
        """The heading that has those of these categories that are not empty."""
        return cls(
            headers=tuple(one for one in headers if one.text),
            parent=parent if parent and parent.text else None,
            asides=asides,
        )

    @functools.cached_property
    def steps(self) -> tuple[Category, ...]:
        """Its parent, if it has one, and then its own categories."""
        return (self.parent, *self.headers) if self.parent else self.headers

    @property
    def categories(self) -> tuple[Category, ...]:
        """Its steps, and then its asides."""
        return (*self.steps, *self.asides)

    @functools.cached_property
    def path(self) -> tuple[str, ...]:
        """The text of each step."""
        return tuple(step.text for step in self.steps)

    @functools.cached_property
    def labels(self) -> tuple[str, ...]:
        """The text of each of its own categories."""
        return tuple(header.text for header in self.headers)

    @property
    def section(self) -> str:
        return self.parent.text if self.parent else ""

    @property
    def name(self) -> str:
        """Its labels as one text."""
        return " ".join(self.labels)

    @property
    def period(self) -> Period | None:
        """The time that its innermost label names."""
        return self.headers[-1].period if self.headers else None

    @functools.cached_property
    def year(self) -> int | None:
        """The first year in its labels, or else in its section."""
        years = (one.period.year for one in (*self.headers, self.parent) if one and one.period)
        return next(filter(None, years), None)


Headings = dict[int, Heading]
"""The heading of each row, or of each column, by its index in the grid."""


class Kind(enum.StrEnum):
    """What sort of thing a measure is."""

    COUNT = "count"
    AMOUNT = "amount"
    PERCENTAGE = "percentage"
    RATE = "rate"
    INDEX = "index"
    RANK = "rank"
    DURATION = "duration"
    IDENTIFIER = "identifier"
    TEXT = "text"
    LOWER = "lower"
    """The lower end of an estimate's interval."""
    UPPER = "upper"
    MARGIN = "margin"
    """A standard error, or a margin of error."""
    P_VALUE = "p-value"
    COPY = "copy"
    """Another column's value, as it is displayed."""


class Measure(NamedTuple):
    """What some observations are of.

    Attributes:
        name: The label or title that names it.
        kind: What sort of thing it is. A year that is not a label is an identifier.
        unit: `%`, a currency or words such as `kg`, from a cell, a label or a caption. It may be empty.
        scale: What its numbers are to be multiplied by.
        notation: The unit that its cells or labels give, which is written with each number.
    """

    name: str
    kind: Kind
    unit: str
    scale: Scale
    notation: Unit


class Datum(NamedTuple):
    """A cell among the values.

    Attributes:
        written: Its text.
        amount: The number that it is, if any.
        sign: That number's percent sign, currency or unit.
        bound: `<` or `>`, if it is only a bound.
        flags: What its marks, and those of its labels, say of it.
        interval: The interval that is written with it.
        shown: The number as a workbook rounds it, where that is not `amount`.
        multiplier: What the cell's own number was multiplied by to give `amount`.
        is_withheld: Whether it stands for a number that is not known.
    """

    written: str
    amount: Decimal | None = None
    sign: str = ""
    bound: str = ""
    flags: frozenset[Flag] = NO_FLAGS
    interval: Interval | None = None
    shown: Decimal | None = None
    multiplier: int = 1
    is_withheld: bool = False

    def times(self, factor: int) -> "Datum":
        """The value with a multiplier in its amount."""
        amount, shown = (one and one * factor for one in (self.amount, self.shown))
        interval = self.interval and (self.interval[0] * factor, self.interval[1] * factor)
        return self._replace(amount=amount, shown=shown, interval=interval, multiplier=factor)


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Observation:
    """A filled cell that is not a header.

    Attributes:
        row: Its row in the grid, from 0.
        column: Its column in the grid, from 0.
        cell: What the grid holds there.
        written: What the source has there.
        amount: Its size as a text would give it, before its measure's scale: 57 for 0.57 in a table of
            percentages stored as fractions. None if it is words or a range.
        bound: `<` for a cell such as "<1", `>` for ">95", and otherwise nothing.
        is_scaled: Whether `amount` is a hundred times what the cell holds.
        measure: What it is of.
        row_heading: What its row is called.
        column_heading: What its column is called.
        datum: What its source says of it: its flags, how it is rounded, and the scale that is in its amount.
        interval: The ends of its interval, from its own cell or from those beside it.
    """

    row: int
    column: int
    cell: Cell
    written: str
    amount: Decimal | None
    bound: str
    is_scaled: bool
    measure: Measure
    row_heading: Heading
    column_heading: Heading
    datum: Datum = dataclasses.field(compare=False, repr=False)
    interval: Interval | None = dataclasses.field(default=None, compare=False)

    def __hash__(self) -> int:
        return self.row * 4099 + self.column

    @property
    def flags(self) -> frozenset[Flag]:
        return self.datum.flags

    @property
    def position(self) -> Position:
        return self.row, self.column

    @property
    def is_percent(self) -> bool:
        return self.measure.notation.is_percent

    @property
    def is_total(self) -> bool:
        return self.row_heading.is_total or self.column_heading.is_total

    @property
    def year(self) -> int | None:
        return self.row_heading.year or self.column_heading.year

    @property
    def labels(self) -> tuple[str, ...]:
        """Its row's section and labels, then its column's."""
        return (*self.row_heading.path, *self.column_heading.path)

    def line(self, axis: int) -> int:
        """Its row or column, for `ROWS` or `COLUMNS`."""
        return self.column if axis == COLUMNS else self.row

    def heading(self, axis: int) -> Heading:
        return self.column_heading if axis == COLUMNS else self.row_heading


def amount_of(value: Observation) -> Decimal:
    """An observation's amount, which is 0 for words."""
    return value.amount or Decimal(0)


def crossing_at(axis: int, line: int, crossing: int) -> Position:
    """Where a line of one axis meets a line of the other."""
    return (line, crossing) if axis == ROWS else (crossing, line)


def as_json_number(amount: Decimal | None) -> int | float | None:
    """An exact amount as JSON writes numbers."""
    if amount is None:
        return None
    return int(amount) if amount == amount.to_integral_value() else float(amount)
