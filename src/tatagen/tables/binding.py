"""Whether a number in a sentence stands with the labels of a given cell."""

import dataclasses
import enum
from collections.abc import Mapping, Sequence, Set

from tatagen.tables.mentions import Labels, Mention
from tatagen.tables.values import Value, line_of

_MOST = 0.7


class Fit(enum.IntEnum):
    """How a sentence labels a value, from worst to best."""

    WRONG = 0
    MISSING = 1
    RIGHT = 2


@dataclasses.dataclass(frozen=True, kw_only=True)
class Binding:
    """One axis of one sentence.

    Attributes:
        axis: `ROWS` or `COLUMNS`.
        labels: The table's headings on that axis.
        mentions: Where the sentence names them.
        clauses: The clause of each token.
        numbers: The places of the numbers that stand for values, in order, each with the cells that have it.
        exact: Those places whose number is a cell's own, and not a share such as "a third".
        echoes: The places of the tokens that repeat the title or unit.
    """

    axis: int
    labels: Labels
    mentions: Sequence[Mention]
    clauses: Sequence[int]
    numbers: Mapping[int, Sequence[Value]]
    exact: Sequence[int]
    echoes: Set[int]

    def fit(self, place: int, value: Value) -> Fit:
        """How well the number at `place` is labelled, if it is `value`."""
        line = line_of(value, self.axis)
        if len(self.labels.headings) == 1:
            return Fit.RIGHT
        own = [mention for mention in self.mentions if line in mention.lines]
        rivals = [mention for mention in self.mentions if mention.is_clear and line not in mention.lines]
        if not own:
            if line not in self.labels.nameable:
                # Its heading is all within a longer one, so only most of the longer one tells against it.
                rivals = [rival for rival in rivals if rival.strength > _MOST]
            if any(self._claims(rival, place, value) for rival in rivals):
                return Fit.WRONG
            needs_no_label = self.labels.headings[line].is_total or line not in self.labels.nameable
            return Fit.RIGHT if needs_no_label else Fit.MISSING
        if any(mention.is_clear and self.echoes.isdisjoint(mention.places) for mention in own):
            rivals = [rival for rival in rivals if not self._only_echoes(rival, place)]
        if not rivals:
            return Fit.RIGHT
        if paired := self._respectively(place):
            return Fit.RIGHT if line in paired.lines else Fit.WRONG
        return (
            Fit.RIGHT
            if any(line in mention.lines for mention in self._nearest(place, own, rivals))
            else Fit.WRONG
        )

    def strength(self, value: Value) -> float:
        """How much of a value's heading the sentence has, from 0 to 1."""
        line = line_of(value, self.axis)
        if line not in self.labels.nameable:
            return 1.0
        return max((mention.strength for mention in self.mentions if line in mention.lines), default=0.0)

    def _only_echoes(self, rival: Mention, place: int) -> bool:
        """A unit's "children age 6-23 months" is not the column of that name, if no number is from there."""
        others = (value for at, values in self.numbers.items() if at != place for value in values)
        return all(at in self.echoes for at in rival.places) and not any(
            line_of(value, self.axis) in rival.lines for value in others
        )

    def _claims(self, rival: Mention, place: int, value: Value) -> bool:
        """Whether another heading is given to this number, and not just to another number."""
        others = [
            other
            for other_place, cells in self.numbers.items()
            for other in cells
            if other_place != place and line_of(other, self.axis) in rival.lines
        ]
        alone = [other for other in self.exact if self.clauses[other] == self.clauses[place]] == [place]
        if not others or (alone and self.clauses[rival.places[0]] == self.clauses[place]):
            return True
        # In "from 6.3 to 5.9 in 2018" the year belongs to 5.9, and 6.3 only lacks one.
        return all(line_of(other, 1 - self.axis) != line_of(value, 1 - self.axis) for other in others)

    def _respectively(self, place: int) -> Mention | None:
        """In "urban and rural areas (41% and 57%)", the mention in the same position as this number."""
        clear = [mention for mention in self.mentions if mention.is_clear]
        before = [mention for mention in clear if mention.places[0] < place]
        after = clear[len(before) :]
        low = before[-1].places[0] if before else -1
        high = after[0].places[0] if after else len(self.clauses)
        run = [other for other in self.exact if low < other < high]
        if len(run) < 2 or place not in run:
            return None
        for side, nearest in ((before, slice(-len(run), None)), (after, slice(len(run)))):
            listed = list({mention.lines: mention for mention in side}.values())[nearest]
            lines = {line for mention in listed for line in mention.lines}
            # The numbers must be those of the listed headings, in whatever order.
            found = [{line_of(value, self.axis) for value in self.numbers[other]} & lines for other in run]
            if len(listed) == len(run) and all(found) and all(m.lines & set().union(*found) for m in listed):
                return listed[run.index(place)]
        return None

    def _nearest(self, place: int, own: Sequence[Mention], rivals: Sequence[Mention]) -> list[Mention]:
        """The mentions that a reader gives to the number: those of its clause, or else those beside it."""
        low = max((other for other in self.numbers if other < place), default=-1)
        high = min((other for other in self.numbers if other > place), default=len(self.clauses))
        mentions, clause = [*own, *rivals], self.clauses[place]
        beside = [mention for mention in mentions if mention.places[-1] > low and mention.places[0] < high]
        within = [m for m in beside if self.clauses[m.places[0]] <= clause <= self.clauses[m.places[-1]]]
        if within:
            return within
        # A label carries on through "in urban areas, from 41% to 57%".
        earlier = [mention for mention in mentions if mention.places[0] < place]
        last = max((self.clauses[mention.places[-1]] for mention in earlier), default=None)
        carried = [mention for mention in earlier if self.clauses[mention.places[-1]] == last]
        return [*beside, *carried] or mentions
