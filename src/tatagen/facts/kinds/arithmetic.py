"""The difference, sum and ratio of two values. `check` reads these, and the grammar does not write them."""

from decimal import Decimal

from tatagen.facts.fact import Fact, Shape, excess, size_of
from tatagen.language.numbers import Number


class AbsoluteDifference(Fact):
    relation, shape = "difference", Shape.DERIVED
    gloss = {0: "{first} and {second} differ by {number}"}

    def derive(self) -> Decimal | None:
        difference = excess(*self.values)
        return None if difference is None else abs(difference)

    def accepts(self, number: Number) -> bool | None:
        return (
            None
            if number.is_percent and self.first[0].measure.unit not in ("", "%")
            else super().accepts(number)
        )


class Sum(AbsoluteDifference):
    """Two parts of the same time add up."""

    relation = "sum"
    gloss = {0: "{first} and {second} add up to {number}"}

    def derive(self) -> Decimal | None:
        first, second = map(size_of, self.values)
        return first + second if first and second and excess(*self.values) is not None else None

    def test(self) -> bool | None:
        first, second = self.values
        return (first.year == second.year and not (first.is_total or second.is_total)) or None


class Ratio(Fact):
    relation, shape = "ratio", Shape.DERIVED
    gloss = {0: "{first} is {number} times {second}"}

    def derive(self) -> Decimal | None:
        first, second = map(size_of, self.values)
        return first / second if first and second and first > second > 0 else None

    def accepts(self, number: Number) -> bool | None:
        return None if number.is_percent else super().accepts(number)
