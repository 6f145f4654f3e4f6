"""One cell's value, and whether that is a majority."""

from tatagen.facts.fact import Fact, size_of
from tatagen.facts.rounding import agrees, rounds_to
from tatagen.language.numbers import Number, find_numbers
from tatagen.tables.observations import Observation


class Level(Fact):
    """A cell has its value, in its unit and scale."""

    relation, keeps_unit = "value", True
    steps = {0: ("value", "")}
    gloss = {0: "{first} is {number}"}

    def accepts(self, number: Number) -> bool | None:
        (value,) = self.first
        if (size := size_of(value)) is None or value.amount is None:  # A band, such as "34% - 45%".
            return any(number.readings == one.readings for one in find_numbers(value.written)) or None
        if value.bound:
            if number.hedge == {"<": "under", ">": "over"}[value.bound] and rounds_to(size, number):
                return True
            is_outside = (number.readings[0] > size) == (value.bound == "<") and not rounds_to(size, number)
            return False if is_outside else None
        if value.is_scaled and not number.is_percent and "." in str(number.readings[-1]):
            # A percentage may be quoted as it is stored.
            return agrees(number, size) or agrees(number, size / 100) or None
        holds = agrees(number, size)
        if not _is_in_unit(number, value):
            # The right digits in the wrong unit are false, and other digits may be of something else.
            return False if value.measure.unit and (holds or rounds_to(value.amount, number)) else None
        # With no unit or scale in the table, 0.57 may be 57% and 4 may be 4 million.
        is_open = not value.measure.scale.text and rounds_to(value.amount * number.scale, number)
        is_other = value.is_percent and not number.is_percent
        return holds or (
            None if is_open or is_other or (number.is_spelt and not number.is_percent) else holds
        )


class Majority(Fact):
    """A percentage is over half."""

    relation = "majority"
    cues = {"majority": 0}
    gloss = {0: "{first} is over half"}

    def test(self) -> bool | None:
        (value,) = self.first
        return value.amount > 50 if value.is_percent and value.amount is not None else None


def _is_in_unit(number: Number, value: Observation) -> bool:
    """Whether a number has no sign that the value lacks. A code such as USD is not held against a sign."""
    if number.is_percent:
        return value.is_percent
    units = [unit for unit in (number.unit, value.measure.unit) if unit]
    if number.unit.islower():  # A unit in words, which is given as the value's own if it is the same.
        return len(set(units)) < 2
    return len({unit[-1] for unit in units if not unit[-1].isalnum()}) < 2
