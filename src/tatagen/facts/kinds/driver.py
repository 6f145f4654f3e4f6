"""The part that accounts for most of a total's change."""

import dataclasses
from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from tatagen.facts.fact import Fact, Shape, excess, sign_of
from tatagen.facts.kinds.change import Change
from tatagen.facts.panel import Pair, Panel
from tatagen.tables.observations import amount_of

# In percent of the total's change.
_LEAST, _MOST = 40, 99
_ROUNDING = Decimal("0.01")


@dataclasses.dataclass(frozen=True, eq=False)
class Driver(Fact):
    """The change from the first value to the second is a percentage of that of the `whole`."""

    whole: Pair | None = None

    relation, shape, derives_percent = "driver", Shape.DERIVED, True
    steps = {1: ("drove", "up"), -1: ("drove", "down")}
    gloss = {
        1: "{first} to {second} is {number} of the rise",
        -1: "{first} to {second} is {number} of the fall",
    }

    @classmethod
    def find_across(cls, panel: Panel) -> Iterator[Self]:
        whole = panel.total_pair if panel.is_timed and panel.peers.is_summed else None
        if not whole or not (way := sign_of(excess(whole[1], whole[0]))):
            return
        # The parts must add up at the start too.
        if abs(
            sum(amount_of(start) for start, _ in panel.pairs) - amount_of(whole[0])
        ) > _ROUNDING * amount_of(whole[0]):
            return
        start, end = max(panel.pairs, key=lambda pair: way * (amount_of(pair[1]) - amount_of(pair[0])))
        fact = cls((start,), (end,), panel.series[end], way, across=panel.peers, whole=whole)
        if _LEAST <= (fact.derive() or 0) <= _MOST:
            yield fact

    def derive(self) -> Decimal | None:
        own, whole = excess(self.second[0], self.first[0]), self.whole and excess(*self.whole[::-1])
        return 100 * own / whole if own is not None and whole else None

    def test(self) -> bool | None:
        return self.whole and sign_of(excess(*self.whole[::-1])) == self.direction

    def simpler(self) -> tuple[Fact, ...]:
        return (Change(self.first, self.second, self.series, self.direction),)
