"""A fact that is claimed of every, most, none or so many of a table's rows or columns."""

import dataclasses
from decimal import Decimal

from tatagen.facts.fact import Fact, evaluate


@dataclasses.dataclass(frozen=True, eq=False)
class Quantified(Fact):
    """It comes to the number of its cases that hold.

    Attributes:
        cases: The same fact about each row or column.
        counts: How many of them may hold.
    """

    cases: tuple[Fact, ...] = ()
    counts: range = range(0)

    relation = "quantified"
    gloss = {
        0: "this holds in {number} of {size} cases, and not for {first}",
        1: "this holds in {number} of {size} cases: {first}",
    }

    @classmethod
    def of(cls, cases: tuple[Fact, ...], counts: range) -> "Quantified":
        """Its values are those of the cases that hold, or of the exceptions if those are fewer."""
        holding = [case for case in cases if evaluate(case).holds]
        rest = [case for case in cases if case not in holding]
        shown = rest if 0 < len(rest) < len(holding) or not holding else holding
        values = tuple(value for case in shown for value in case.values)
        return cls(values, direction=int(shown is holding), cases=cases, counts=counts)

    def derive(self) -> Decimal:
        return Decimal(sum(bool(evaluate(case).holds) for case in self.cases))

    def test(self) -> bool | None:
        results = [evaluate(case).holds for case in self.cases]
        possible = range(results.count(True), len(results) - results.count(False) + 1)
        found = {count in self.counts for count in possible}
        return found.pop() if len(found) == 1 else None

    @property
    def slots(self) -> dict[str, object]:
        return {"size": len(self.cases)}
