"""Whether two groups are drawing together or apart."""

import dataclasses
from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from tatagen.facts.fact import Fact, Worked, excess, sign_of
from tatagen.facts.panel import Panel
from tatagen.tables.observations import Observation

# As a part of the wider gap. A smaller change is not worth a sentence.
_LEAST = Decimal("0.15")


class Gap(Fact):
    """Each side is one group's earlier and later value. The gap between them widens if `direction` is 1."""

    relation, claim, has_ties = "gap", "trend", False
    steps = {1: ("widened", "against"), -1: ("narrowed", "against")}
    gloss = {
        1: "the gap between {first} and {second} widened",
        -1: "the gap between {first} and {second} narrowed",
        0: "the gap between {first} and {second} did not change",
    }

    @classmethod
    def find_across(cls, panel: Panel) -> Iterator[Self]:
        """That between two groups, of which the same one leads at both times."""
        if not panel.is_timed or len(panel.pairs) != 2:
            return
        first, second = sorted(panel.pairs, key=lambda pair: pair[1] is not panel.peers.ranked[0])
        fact = cls(first, second, panel.series[first[1]], across=panel.peers).corrected()
        before, after = (excess(*pair) or Decimal(0) for pair in zip(first, second, strict=True))
        # The intervals of two gaps are not known.
        is_clear = not any(value.interval for value in fact.values)
        if is_clear and before > 0 < after and abs(after - before) >= _LEAST * max(before, after):
            yield fact

    @property
    def worked(self) -> tuple[Worked, ...]:
        pairs = zip(self.first, self.second, strict=True)
        return tuple(Worked(abs(excess(*pair) or Decimal(0)), "difference") for pair in pairs)

    @property
    def spoken(self) -> tuple[Observation, ...]:
        return ()

    def derive(self) -> Decimal | None:
        before, after = self.worked
        return after.amount - before.amount

    def test(self) -> bool | None:
        is_known = all(excess(*pair) is not None for pair in zip(self.first, self.second, strict=True))
        return sign_of(self.derive()) == self.direction if is_known else None

    def corrected(self) -> Self:
        return dataclasses.replace(self, direction=sign_of(self.derive()))
