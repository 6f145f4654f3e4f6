"""The amounts of records: their sum or mean, which is highest, and how two compare."""

import dataclasses
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Literal

from tatagen.facts.fact import MOST_TIES, Fact, sign_of
from tatagen.facts.kinds.record_rows import RecordFact, listed
from tatagen.language.numbers import Number
from tatagen.tables.observations import Observation, amount_of

Pooling = Literal["value", "sum", "mean", "count"]


@dataclasses.dataclass(frozen=True, eq=False)
class RecordAggregate(RecordFact):
    """The records' amounts have a sum or a mean.

    Attributes:
        pooling: How several records make one amount. With `value`, each stands alone.
        order: What each row is ordered by where that is not its cell's amount, such as its date.
        is_timed: Whether they are ordered by date.
    """

    pooling: Pooling = "value"
    order: Mapping[int, Decimal] | None = None
    is_timed: bool = False

    relation = "record_aggregate"
    template = "the {measure}{where} is {bound}{number}"

    def phrases(self) -> dict[str, str]:
        names = {"value": self.name, "count": "number of records"}
        return super().phrases() | {"measure": names.get(self.pooling, f"{self.pooling} of {self.name}")}

    def derive(self) -> Decimal | None:
        return self.amounts(self.first)[0]

    def accepts(self, number: Number) -> bool | None:
        factor = self.first[0].measure.scale.factor if self.pooling != "count" else 1
        if factor > 1 and number.scale > 1:
            number = dataclasses.replace(number, readings=tuple(one / factor for one in number.readings))
        return super().accepts(number)

    def amounts(self, values: Sequence[Observation]) -> list[Decimal]:
        """The amount of each record, or the one that they make together."""
        if self.pooling == "count":
            return [Decimal(len(values))]
        own = [self.order[value.row] for value in values] if self.order else list(map(amount_of, values))
        total = sum(own, Decimal(0))
        return own if self.pooling == "value" else [total / len(own) if self.pooling == "mean" else total]


@dataclasses.dataclass(frozen=True, eq=False)
class RecordRank(RecordAggregate):
    """A record that is `met` has a `place` among its `peers`, from the top if `direction` is 1.

    Each peer is one record, or a group that is pooled. `first` holds the cells of those that are `met`.
    """

    peers: tuple[tuple[Observation, ...], ...] = ()
    place: int = 1
    labels: Mapping[int, Observation] | None = None

    relation, claim = "record_rank", "extreme"
    template = "{said} for the {end} {measure}{size}{where}"

    def phrases(self) -> dict[str, str]:
        end = (("earliest", "latest") if self.is_timed else ("lowest", "highest"))[self.direction > 0]
        size = listed(self.first) if self.pooling == "value" else f"{self.derive():.10g}"
        holders = (
            [self.labels[one.row] for one in self.first if one.row in self.labels] if self.labels else []
        )
        return super().phrases() | {
            "said": self.said or f"it is {listed(holders)}",
            "end": end if self.place == 1 else f"number {self.place} {end}",
            "size": f" ({size})" * (not self.said),
        }

    def holders(self) -> list[tuple[Observation, ...]]:
        """The peers that tie for the place."""
        sizes = [self.amounts(peer)[0] for peer in self.peers]
        ordered = sorted(set(sizes), reverse=self.direction > 0)[self.place - 1 : self.place]
        return [peer for peer, size in zip(self.peers, sizes, strict=True) if size in ordered]

    def derive(self) -> Decimal | None:
        return self.first[0].amount if self.pooling == "value" else super().derive()

    def test(self) -> bool | None:
        holders = self.holders()
        return any(peer[0].row in self.met for peer in holders) if holders else None

    def corrected(self) -> Fact:
        holders = self.holders()[: MOST_TIES if self.pooling == "value" else 1]
        first = tuple(value for peer in holders for value in peer) or self.first
        return dataclasses.replace(
            self, first=first, met=frozenset(v.row for v in first), said="", stated=None
        )


@dataclasses.dataclass(frozen=True, eq=False)
class RecordComparison(RecordAggregate):
    """The records of one side are above, below or the same as those of the other, perhaps by so much."""

    other: str = ""

    relation, claim = "record_comparison", "comparison"
    template = "the {measure}{where} ({one}) is {way} where {other} ({two}){gap}"

    def phrases(self) -> dict[str, str]:
        one, two = (
            listed(side) if self.pooling == "value" else f"{self.amounts(side)[0]:.10g}"
            for side in self.sides
        )
        above, below = ("later than", "earlier than") if self.is_timed else ("higher than", "lower than")
        way = {1: above, -1: below, 0: "the same as"}[self.direction]
        gap = f", by {self.stated.text}" if self.stated else ""
        return super().phrases() | {"one": one, "two": two, "way": way, "other": self.other, "gap": gap}

    def derive(self) -> Decimal | None:
        one, two = map(self.amounts, self.sides)
        return abs(one[0] - two[0]) if len(one) == len(two) == 1 else None

    def signs(self) -> set[int]:
        """How the sides compare, at their nearest and at their furthest."""
        one, two = map(self.amounts, self.sides)
        return {sign_of(min(one) - max(two)), sign_of(max(one) - min(two))}

    def test(self) -> bool | None:
        signs = self.signs()
        return self.direction in signs if len(signs) == 1 else None

    def corrected(self) -> Fact:
        return dataclasses.replace(self, direction=min(self.signs()), stated=None)


class RecordSameness(RecordFact):
    """Some records have the same text in a column."""

    relation, claim = "record_sameness", "comparison"
    template = "{said}{where}"

    def test(self) -> bool | None:
        one, two = ({value.written.casefold() for value in side} for side in self.sides)
        return not one.isdisjoint(two)

    def corrected(self) -> Fact:
        return dataclasses.replace(
            self, said=f"{self.name} is {listed(self.first)} and {listed(self.second)}"
        )
