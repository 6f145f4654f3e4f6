"""Which records meet a condition: one of them, all, most, or so many."""

import dataclasses
import operator
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any, ClassVar

from tatagen.facts.fact import MOST_TIES, Fact
from tatagen.language.numbers import Number
from tatagen.tables.observations import Observation, Position

BOUNDS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
    "≥": operator.ge,
    "≤": operator.le,
}
_MOST_CELLS = 100


@dataclasses.dataclass(frozen=True, eq=False)
class RecordFact(Fact):
    """A fact about the records that some conditions select. `first` holds one cell of each.

    Attributes:
        scope: The conditions that select them, as in "shop is Hill".
        name: What their column is called.
        said: The condition that a text asserts of them.
        met: The rows that meet that condition.
        bound: How the number that it comes to stands to the one stated: a key of `BOUNDS`.
    """

    scope: str = ""
    name: str = ""
    said: str = ""
    met: frozenset[int] = frozenset()
    bound: str = "="

    template: ClassVar[str]
    """Its gloss, with the `phrases` still to be filled in."""

    @property
    def gloss(self) -> Mapping[int, str]:  # type: ignore[override]
        phrases = {name: text.replace("{", "{{").replace("}", "}}") for name, text in self.phrases().items()}
        return {self.direction: self.template.format(number="{number}", **phrases)}

    def phrases(self) -> dict[str, str]:
        """The parts of its gloss."""
        return {
            "where": f" where {self.scope}" if self.scope else "",
            "name": self.name,
            "said": self.said or f"{self.name} is {listed(self.first)}",
            "bound": f"{self.bound} " if self.stated and self.bound != "=" else "",
        }

    @property
    def cells(self) -> tuple[Position, ...]:
        return tuple(value.position for value in (*self.first[:_MOST_CELLS], *self.second[:_MOST_CELLS]))

    def derive(self) -> Decimal | None:
        return None

    def accepts(self, number: Number) -> bool | None:
        value = self.derive()
        if value is None or self.bound == "=":
            return super().accepts(number)
        return BOUNDS[self.bound](value, number.readings[0])


class RecordLookup(RecordFact):
    """One of the records meets a condition."""

    relation = "lookup"
    template = "{said}{where}"

    def derive(self) -> Decimal | None:
        return self.first[0].amount if len(self.first) == 1 else None

    def test(self) -> bool | None:
        return any(value.row in self.met for value in self.first)

    def corrected(self) -> Fact:
        found = tuple(value for value in self.first if value.row in self.met)
        first = found or self.first
        return dataclasses.replace(self, first=first, met=frozenset(value.row for value in first), said="")


@dataclasses.dataclass(frozen=True, eq=False)
class RecordQuantifier(RecordFact):
    """All of the records meet a condition, or with `is_majority`, over half of them."""

    is_majority: bool = False
    is_tallied: bool = False

    relation = "quantifier"
    template = "{said} in {quantity} records{where}"

    def phrases(self) -> dict[str, str]:
        tally = f"{self.derive()} of the {len(self.first)}"
        quantity = tally if self.is_tallied else "most" if self.is_majority else "all"
        return super().phrases() | {"quantity": quantity}

    def derive(self) -> Decimal:
        return Decimal(sum(value.row in self.met for value in self.first))

    def test(self) -> bool | None:
        count, size = self.derive(), len(self.first)
        return self.is_tallied or (2 * count > size if self.is_majority else count == size)

    def corrected(self) -> Fact:
        exceptions_first = sorted(self.first, key=lambda value: value.row in self.met)
        return dataclasses.replace(self, first=tuple(exceptions_first), is_tallied=True)


@dataclasses.dataclass(frozen=True, eq=False)
class RecordCount(RecordFact):
    """So many records are `met`, or have different values. If none is, `first` is where to look."""

    is_distinct: bool = False

    relation = "count"
    template = "the number of {things}{where} is {bound}{number}"

    def phrases(self) -> dict[str, str]:
        things = f"different values of {self.name}" if self.is_distinct else "records"
        return super().phrases() | {"things": things}

    def derive(self) -> Decimal:
        if self.is_distinct:
            return Decimal(len({value.written.casefold() for value in self.first if value.row in self.met}))
        return Decimal(len(self.met))


def listed(values: Iterable[Observation]) -> str:
    """The first few different texts among some cells."""
    texts = list(dict.fromkeys(value.written for value in values))
    return "; ".join(texts[:MOST_TIES]) + "; …" * (len(texts) > MOST_TIES)
