"""What a table covers."""

import dataclasses

from tatagen.facts.fact import Fact
from tatagen.tables.observations import Observation


class Topic(Fact):
    """A table, or its series if it has one, runs from the first value to the second."""

    relation, is_worded = (
        "coverage",
        False,
    )  # Its sentence is a paragraph's preface, and has no rule of its own.
    steps = {0: ("about", "")}
    gloss = {0: "the table runs from {first} to {second}"}

    def derive(self) -> None:
        return None

    @property
    def spoken(self) -> tuple[Observation, ...]:
        return ()

    def test(self) -> bool | None:
        # A part of its span is covered too, but is not what the table shows.
        return not self.series or self.values == (self.series.values[0], self.series.values[-1]) or None

    def corrected(self) -> Fact:
        values = self.series.values if self.series else self.values
        return dataclasses.replace(self, first=values[:1], second=values[-1:])
