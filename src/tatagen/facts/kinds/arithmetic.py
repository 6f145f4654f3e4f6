"""Numbers that are worked out from values. `check` reads these, and the grammar does not write them."""

from decimal import Decimal

from tatagen.facts.fact import Fact, Shape, Worked, excess, size_of, sum_of
from tatagen.facts.rounding import agrees, half_step
from tatagen.language.numbers import Number

# Published figures are worked out before their cells are rounded, but not from cells this coarse.
_MOST_SLACK = Decimal("0.12")


# As a part of a multiple: "doubled" holds from 1.8 to 2.2, and is false below 1.6 and above 2.4.
_ROUGH_MULTIPLE = Decimal("0.1")


class Derived(Fact):
    """A number that rounded cells give only roughly. A text that lies within that error is not refuted."""

    shape, is_worded, has_ties = Shape.DERIVED, False, False

    def slack(self) -> Decimal:
        """How far the rounding of its cells could have moved what it comes to."""
        return sum(map(half_step, self.values), Decimal(0))

    def accepts(self, number: Number) -> bool | None:
        if (value := self.derive()) is None or not self.suits(number):
            return None
        holds, slack = agrees(number, value), min(self.slack(), abs(value) * _MOST_SLACK)
        is_near = holds is False and any(abs(one - value) <= slack for one in number.readings)
        return None if is_near else holds

    def suits(self, number: Number) -> bool:
        """Whether a number is written as this kind's are: with a percent sign only if it has one."""
        value = self.first[0]
        return number.is_percent if self.derives_percent else not number.is_percent or value.is_percent


class AbsoluteDifference(Derived):
    relation = "difference"
    steps = {0: ("differs", "from")}
    gloss = {0: "{first} and {second} differ by {number}{points}"}

    @property
    def slots(self) -> dict[str, object]:
        return {"points": " percentage points" * (self.first[0].is_percent and not self.stated)}

    def derive(self) -> Decimal | None:
        difference = excess(*self.values)
        return None if difference is None else abs(difference)


class PercentChange(Derived):
    """By how much of the second value the first differs from it."""

    relation, derives_percent = "percent change", True
    steps = {0: ("shifted", "from")}
    gloss = {0: "{first} differs from {second} by {number}"}

    def derive(self) -> Decimal | None:
        difference, base = excess(*self.values), size_of(self.second[0])
        return 100 * abs(difference / base) if difference is not None and base else None

    def slack(self) -> Decimal:
        return 100 * _relative_slack(self)


class Ratio(Derived):
    relation = "ratio"
    steps = {0: ("multiple", "of")}
    gloss = {0: "{first} is {number} times {second}"}

    def derive(self) -> Decimal | None:
        first, second = map(size_of, self.values)
        is_comparable = excess(*self.values) is not None
        return first / second if is_comparable and first and second and first / second > 0 else None

    @property
    def worked(self) -> tuple[Worked, ...]:
        return (Worked(self.derive() or Decimal(0), "multiple"),)

    def slack(self) -> Decimal:
        return _relative_slack(self)

    def accepts(self, number: Number) -> bool | None:
        """A word such as "doubled", or a whole multiple, is rough."""
        ratio, said = self.derive(), number.readings[0]
        if (
            ratio is None
            or number.is_percent
            or number.hedge in ("over", "under")
            or not (number.is_spelt or said == int(said))
        ):
            return super().accepts(number)
        miss = abs(ratio - said) / said if said else Decimal(1)
        return miss <= _ROUGH_MULTIPLE or (None if miss <= 2 * _ROUGH_MULTIPLE else False)

    def suits(self, number: Number) -> bool:
        return not number.is_percent


class Sum(Derived):
    relation, keeps_unit = "sum", True
    steps = {0: ("sum", "")}
    gloss = {0: "{first} add up to {number}"}

    def derive(self) -> Decimal | None:
        return sum_of(self.first)


class Mean(Derived):
    relation, keeps_unit = "mean", True
    steps = {0: ("mean", "")}
    gloss = {0: "the mean of {first} is {number}"}

    def derive(self) -> Decimal | None:
        total = sum_of(self.first)
        return None if total is None else total / len(self.first)

    def slack(self) -> Decimal:
        return super().slack() / len(self.first)


class Complement(Derived):
    """What a percentage leaves of the whole."""

    relation, derives_percent = "complement", True
    steps = {0: ("rest", "")}
    gloss = {0: "{first} leaves {number} for the rest"}

    def derive(self) -> Decimal | None:
        (value,) = self.first
        is_a_share = value.is_percent and value.amount is not None and 0 <= value.amount <= 100
        return 100 - value.amount if is_a_share and value.amount is not None else None

    def slack(self) -> Decimal:
        return Decimal(0)


class Headcount(Fact):
    """How many values there are: "the three regions"."""

    relation, shape = "headcount", Shape.DERIVED
    gloss = {0: "there are {number}: {first}"}

    def derive(self) -> Decimal:
        return Decimal(len(self.first))


def _relative_slack(fact: Fact) -> Decimal:
    first, second = (abs(size_of(value) or Decimal(1)) for value in fact.values)
    return (half_step(fact.first[0]) + half_step(fact.second[0]) * first / second) / second
