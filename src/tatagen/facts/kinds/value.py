"""One cell's value, and whether that is a majority."""

from decimal import Decimal

from tatagen.facts.fact import Fact, size_of
from tatagen.facts.rounding import agrees, half_step, rounds_to
from tatagen.language.numbers import Number, find_numbers
from tatagen.tables.observations import Observation


class Level(Fact):
    """A cell has its value, in its unit and scale. Several cells all have it, or none does, or it is open."""

    relation, keeps_unit = "value", True
    steps = {0: ("value", "")}
    gloss = {0: "{first} is {number}"}

    def accepts(self, number: Number) -> bool | None:
        if len(self.first) == 1:
            return self._accepts(self.first[0], number)
        found = {self._accepts(value, number) for value in self.first}
        return found.pop() if len(found) == 1 else None

    def _accepts(self, value: Observation, number: Number) -> bool | None:
        if (size := size_of(value)) is None or value.amount is None:  # A band, such as "34% - 45%".
            return any(number.readings == one.readings for one in find_numbers(value.written)) or None
        if value.bound:
            if number.hedge == {"<": "under", ">": "over"}[value.bound] and rounds_to(size, number):
                return True
            is_outside = (number.readings[0] > size) == (value.bound == "<") and not rounds_to(size, number)
            return False if is_outside else None
        is_a_fraction = value.is_scaled or (abs(number.readings[-1]) < 1 and self.is_rough)
        if value.is_percent and is_a_fraction and not number.is_percent and "." in str(number.readings[-1]):
            # A percentage may be given as a proportion.
            found = {agrees(number, size), agrees(number, size / 100)}
            return True if True in found else False if found == {False} and self.is_rough else None
        holds = agrees(number, size)
        if not _is_in_unit(number, value):
            # The right digits in the wrong unit are false, and other digits may be of something else.
            return False if value.measure.unit and (holds or rounds_to(value.amount, number)) else None
        if holds is not False:
            return holds
        is_other = (value.is_percent and not self.is_rough) or (number.is_spelt and self.is_rough)
        return (
            None
            if (is_other and not number.is_percent) or self._may_be(value, number, value.amount, size)
            else False
        )

    def _may_be(self, value: Observation, number: Number, amount: Decimal, size: Decimal) -> bool:
        """Whether a number that is not a value as it stands could still be meant as it."""
        return (
            # With no scale in the table, 4 may be 4 million.
            (number.scale > 1 and not value.measure.scale.text and rounds_to(amount * number.scale, number))
            # A number that stands alone may be quoted as the table prints it, without its scale.
            or (self.is_rough and number.scale == 1 and size != amount and bool(agrees(number, amount)))
            # Long decimals may be cut, and not rounded.
            or ("." in (written := str(number.readings[0]))[:-2] and str(size).startswith(written))
            # The table may have rounded what the text gives more precisely.
            or (
                abs(number.readings[0] - size) <= value.measure.scale.factor
                and abs(number.readings[0] - size) <= half_step(value)
            )
        )


class Majority(Fact):
    """A percentage is over half."""

    relation, is_worded = "majority", False
    steps = {0: ("most", "")}
    cues = {"majority": 0}
    gloss = {0: "{first} is over half"}

    def test(self) -> bool | None:
        (value,) = self.first
        return value.amount > 50 if value.is_percent and value.amount is not None else None


def _is_in_unit(number: Number, value: Observation) -> bool:
    """Whether a number has no sign that the value lacks. A code such as USD is not held against a sign."""
    if number.is_percent:
        return value.is_percent
    if not number.unit:
        return True
    units = [unit for unit in (number.unit, value.measure.unit) if unit]
    if number.unit.islower():  # A unit in words, which is given as the value's own if it is the same.
        return len(set(units)) < 2
    return len({unit[-1] for unit in units if not unit[-1].isalnum()}) < 2


class IntervalEnd(Level):
    """The lower or, with a direction of 1, the upper end of a value's interval."""

    gloss = {-1: "the interval of {first} starts at {number}", 1: "the interval of {first} ends at {number}"}

    def derive(self) -> Decimal | None:
        (value,) = self.first
        if not value.interval:
            return None
        return value.interval[self.direction > 0] * value.measure.scale.factor

    def accepts(self, number: Number) -> bool | None:
        return Fact.accepts(self, number)
