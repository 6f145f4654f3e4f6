"""A fact selects values, may derive a number from them, and asserts something. `evaluate` judges any fact."""

import dataclasses
import enum
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import ClassVar, Literal, NamedTuple, Self

from tatagen.facts.panel import Panel
from tatagen.facts.rounding import agrees
from tatagen.language.numbers import Number
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Kind, Observation, Position

MOST_TIES = 4
# As parts of the larger value. Prose calls two values the same within the first, and may within the second.
_EQUAL, _ROUGHLY = Decimal("0.01"), Decimal("0.05")


class Shape(enum.Enum):
    """How a sentence gives the values of a kind of fact."""

    ONE = enum.auto()
    """One value, beside the cue: "most are stunted"."""
    AMONG = enum.auto()
    """One or more values of a series, named beside the cue: "highest in the North"."""
    ENDS = enum.auto()
    """Two values of a series, stated after the cue: "ranges from 7 to 26"."""
    VERSUS = enum.auto()
    """A value on each side of "than"."""
    OVER_TIME = enum.auto()
    """An earlier and a later value."""
    DERIVED = enum.auto()
    """A number that is worked out from two values ."""


class Worked(NamedTuple):
    """A number that a text gives for a fact, and that no cell holds.

    It is a `share` of a whole, a change in `percent`, a `difference` in the unit of the values,
    a `multiple` or a `count`.
    """

    amount: Decimal
    kind: Literal["share", "percent", "difference", "multiple", "count"]

    @property
    def is_percent(self) -> bool:
        return self.kind in ("share", "percent")


@dataclasses.dataclass(frozen=True, eq=False)
class Fact:
    """Something that may be true of a table. Each kind is a subclass, in a module of `facts/kinds/`.

    Attributes:
        first: One value, or all that tie.
        second: The other side of a fact that has two.
        series: The series that they are in, if the fact is about one.
        direction: 1 for a rise or a higher first side, -1 for the reverse, and otherwise 0.
        stated: The number that a text gives for the fact, if it gives one.
        is_rough: Whether nearly equal values count as equal, as they do in prose.
        is_minor: Whether it is true but seldom worth saying.
        across: The peers of its row or column, if it is about those too, as an exception is.
    """

    first: tuple[Observation, ...]
    second: tuple[Observation, ...] = ()
    series: Series | None = None
    direction: int = 0
    stated: Number | None = None
    is_rough: bool = False
    is_minor: bool = False
    across: Series | None = None

    relation: ClassVar[str]
    """The kind's name, which is also its flag and its symbol in a language's rules."""
    claim: ClassVar[str] = ""
    """What `check` calls the kind, where that is not its `relation`."""
    shape: ClassVar[Shape] = Shape.ONE
    cues: ClassVar[Mapping[str, int]] = {}
    """The lists in a language's `cues` whose words assert it, each with its direction."""
    steps: ClassVar[Mapping[int, tuple[str, str]]] = {}
    """By direction, the words before its two sides in a cell blueprint. Without them it is never planned."""
    is_worded: ClassVar[bool] = True
    """Whether the grammar has rules for it. If not, a model learns to word it from references."""
    gloss: ClassVar[Mapping[int, str]]
    """By direction, the fact in English, with `{first}`, `{second}` and `{number}`."""
    is_ranking: ClassVar[bool] = False
    """Whether it places its values among all the others of their series."""
    has_ties: ClassVar[bool] = True
    """Whether the values of one side are equal, so that a text gives their number once."""
    derives_percent: ClassVar[bool] = False
    keeps_unit: ClassVar[bool] = False
    """Whether what it comes to is in the unit of its values, as their sum is."""

    @classmethod
    def find(cls, series: Series) -> Iterator[Self]:
        """The facts of this kind that are worth offering about a series."""
        return iter(())

    @classmethod
    def find_across(cls, panel: Panel) -> Iterator[Self]:
        """Those that are worth offering about several series side by side."""
        return iter(())

    @classmethod
    def between(cls, series: Series, one: Observation, other: Observation) -> Self | None:
        """The fact of this kind about two values, which come in their series' order with its total last."""
        return None

    def derive(self) -> Decimal | None:
        """The number that the fact comes to: a value's size, a difference, a share."""
        return size_of(self.first[0])

    def test(self) -> bool | None:
        """Whether what it asserts of its values is so, or None if the table cannot tell."""
        return True

    def accepts(self, number: Number) -> bool | None:
        """Whether a number in a text is what the fact comes to, or None if that cannot be told."""
        value = self.derive()
        return None if value is None else agrees(number, value)

    def corrected(self) -> "Fact":
        """The fact that the table has in this one's place."""
        return dataclasses.replace(self, stated=None)

    def simpler(self) -> tuple["Fact", ...]:
        """What to say in its place, where a language or a model does not have its kind."""
        return ()

    @property
    def worked(self) -> tuple[Worked, ...]:
        """The numbers that its text works out."""
        if self.shape is not Shape.DERIVED or (amount := self.derive()) is None:
            return ()
        return (Worked(amount, "share" if self.derives_percent else "difference"),)

    @property
    def spoken(self) -> tuple[Observation, ...]:
        """The values whose numbers its text gives."""
        return self.distinct

    @property
    def distinct(self) -> tuple[Observation, ...]:
        """Its values, with one for all that tie."""
        return tuple(side[0] for side in self.sides) if self.has_ties else self.values

    @property
    def slots(self) -> dict[str, object]:
        """What else its `gloss` has."""
        return {}

    @property
    def values(self) -> tuple[Observation, ...]:
        return (*self.first, *self.second)

    @property
    def sides(self) -> list[tuple[Observation, ...]]:
        return [side for side in (self.first, self.second) if side]

    @property
    def cells(self) -> tuple[Position, ...]:
        """Each value's (row, column) in the table's grid."""
        return tuple(value.position for value in self.values)


class Outcome(NamedTuple):
    """A fact, and whether it holds, if the table can tell."""

    fact: Fact
    holds: bool | None

    @property
    def value(self) -> Decimal | None:
        """What it comes to."""
        return self.fact.derive()

    @property
    def cells(self) -> tuple[Position, ...]:
        return self.fact.cells


def evaluate(fact: Fact) -> Outcome:
    """Judges a fact, whether it was found in a table, parsed from a text or named by a plan."""
    holds = fact.test()
    return Outcome(fact, fact.accepts(fact.stated) if holds and fact.stated is not None else holds)


def size_of(value: Observation) -> Decimal | None:
    """A value's amount times its scale."""
    factor = value.measure.scale.factor
    return value.amount if factor == 1 or value.amount is None else value.amount * factor


def sum_of(values: Sequence[Observation]) -> Decimal | None:
    """The sum of some values' sizes, if all are exact and in one unit."""
    if any(excess(value, values[0]) is None for value in values):
        return None
    return sum(filter(None, map(size_of, values)), Decimal(0))


def excess(one: Observation, other: Observation) -> Decimal | None:
    """By how much one value exceeds another, if both are exact and in one unit."""
    first, second = size_of(one), size_of(other)
    is_comparable = one.measure.notation == other.measure.notation and not (one.bound or other.bound)
    is_comparable &= one.measure.kind is not Kind.RANK  # The higher rank has the lower number.
    return first - second if is_comparable and first is not None and second is not None else None


def overlap(one: Observation, other: Observation) -> bool:
    """Whether two estimates differ by no more than their intervals allow."""
    if not (one.interval or other.interval) or one.amount is None or other.amount is None:
        return False
    first, second = one.interval or (one.amount,) * 2, other.interval or (other.amount,) * 2
    return first[0] <= second[1] and second[0] <= first[1]


def sign_of(amount: Decimal | None) -> int:
    return (amount > 0) - (amount < 0) if amount else 0


def has_direction(fact: Fact) -> bool | None:
    """Whether the difference that a fact comes to has the sign of its direction."""
    if (difference := fact.derive()) is None:
        return None
    if fact.direction == 0 and fact.is_rough:
        size = max(abs(size_of(value) or Decimal(0)) for value in fact.values)
        return abs(difference) <= _EQUAL * size or (None if abs(difference) <= _ROUGHLY * size else False)
    return sign_of(difference) == fact.direction
