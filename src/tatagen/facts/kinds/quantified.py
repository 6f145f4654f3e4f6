"""A fact that is claimed of every, most, none or so many of a table's rows or columns."""

import dataclasses
from decimal import Decimal

from tatagen.facts.fact import MOST_TIES, Fact, evaluate
from tatagen.facts.figures import in_words


@dataclasses.dataclass(frozen=True, eq=False)
class Quantified(Fact):
    """It comes to the number of its cases that hold.

    Attributes:
        cases: The same fact about each row or column.
        counts: How many of them may hold.
        is_corrected: Whether it is what the table has, in the place of a false claim.
        shown: The cases that its words give as examples.
    """

    cases: tuple[Fact, ...] = ()
    counts: range = range(0)
    is_corrected: bool = False
    shown: tuple[Fact, ...] = ()

    relation = "quantified"
    gloss = {
        0: "it is so in {counts} of {size} cases, as in: {examples}",
        1: "it is so in {counts} of {size} cases, but {examples}",
    }

    @classmethod
    def of(cls, cases: tuple[Fact, ...], counts: range) -> "Quantified":
        values = tuple(value for case in cases for value in case.values)
        return cls(values, cases=cases, counts=counts, shown=cases[:1])

    @classmethod
    def every(cls, cases: tuple[Fact, ...]) -> "Quantified":
        return cls.of(cases, range(len(cases), len(cases) + 1))

    def derive(self) -> Decimal:
        return Decimal(sum(bool(evaluate(case).holds) for case in self.cases))

    def test(self) -> bool | None:
        results = [evaluate(case).holds for case in self.cases]
        possible = range(results.count(True), len(results) - results.count(False) + 1)
        found = {count in self.counts for count in possible}
        return found.pop() if len(found) == 1 else None

    def corrected(self) -> Fact:
        """The true count, with the exceptions if too few cases hold, and else with those that do."""
        count = int(self.derive())
        is_short = count < self.counts.start
        telling = [case for case in self.cases if bool(evaluate(case).holds) != is_short][:MOST_TIES]
        shown = tuple(case.corrected() for case in telling)
        values = tuple(value for case in shown for value in case.values)
        return dataclasses.replace(
            self,
            first=values or self.first,
            counts=range(count, count + 1),
            shown=shown,
            is_corrected=True,
            direction=int(is_short),
        )

    @property
    def slots(self) -> dict[str, object]:
        low, high = self.counts.start, min(self.counts.stop - 1, len(self.cases))
        return {
            "counts": low if low >= high else f"{low} to {high}",
            "size": len(self.cases),
            "examples": "; ".join(in_words(one, with_values=self.is_corrected) for one in self.shown),
        }
