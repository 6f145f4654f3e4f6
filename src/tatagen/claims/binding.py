"""Whether a number in a sentence stands with the labels of a given cell."""

import collections
import dataclasses
import enum
import functools
from collections.abc import Mapping, Sequence, Set

from tatagen.claims.mentions import Labels, Mention
from tatagen.tables.observations import Observation, Position, crossing_at

_MOST, _WHOLE = 0.7, 0.9
# In tokens, for "41 percent in the North".
_NEAR = 4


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
        at: The table's values.
        mentions: Where the sentence names them.
        clauses: The clause of each token.
        bracketed: The places of the numbers that stand alone in brackets.
        prepositions: The places of words such as "in" and "for".
        numbers: The places of the numbers that stand for values, in order, each with the cells that have it.
        exact: Those places whose number is a cell's own, and not a share such as "a third".
        echoes: The places of the tokens that repeat the title or unit.
    """

    axis: int
    labels: Labels
    at: Mapping[Position, Observation]
    mentions: Sequence[Mention]
    clauses: Sequence[int]
    bracketed: set[int]
    prepositions: Set[int]
    numbers: Mapping[int, Sequence[Observation]]
    exact: Sequence[int]
    echoes: set[int]

    def fit(self, place: int, value: Observation, spoken_for: set[int]) -> Fit:
        """How well the number at `place` is labelled, if it is `value`.

        Tokens that are `spoken_for` name the value on the other axis, so they name no rival on this one.
        """
        line = value.line(self.axis)
        if len(self.labels.headings) == 1:
            return Fit.RIGHT
        own = self.naming(value)
        rivals = [m for m in self.clear if line not in m.lines and not spoken_for.issuperset(m.places)]
        if not own and line not in self.labels.nameable:
            # Its heading is all within a longer one, so only most of the longer one tells against it.
            rivals = [rival for rival in rivals if rival.strength > _MOST]
        if any(mention.is_clear and self.echoes.isdisjoint(mention.places) for mention in own):
            rivals = [rival for rival in rivals if not self._only_echoes(rival, place)]
        # A rival such as "rural" is set against "urban", and not against "women".
        contests: dict[tuple[Mention, ...], list[Mention]] = collections.defaultdict(list)
        for rival in rivals:
            contests[tuple(mention for mention in own if mention.lines.isdisjoint(rival.lines))].append(rival)
        for peers, others in contests.items():
            if not peers and any(self._claims(rival, place, value) for rival in others):
                return Fit.WRONG
            if peers and not any(line in mention.lines for mention in self._given(place, peers, others)):
                return Fit.WRONG
        return Fit.RIGHT if self._is_settled(value, own) else Fit.MISSING

    @functools.cached_property
    def clear(self) -> list[Mention]:
        return [mention for mention in self.mentions if mention.is_clear]

    def naming(self, value: Observation) -> list[Mention]:
        """The mentions of any of a value's categories."""
        line = value.line(self.axis)
        return [mention for mention in self.mentions if line in mention.lines]

    def strength(self, value: Observation) -> float:
        """How much of a value's heading the sentence has, from 0 to 1."""
        line, own = value.line(self.axis), self.naming(value)
        if line not in self.labels.nameable:
            return 1.0
        # It is as strong as the weakest mention that it takes to single the line out.
        own.sort(key=lambda mention: -mention.strength)
        enough = (one.strength for count, one in enumerate(own, 1) if self._is_settled(value, own[:count]))
        return next(enough, own[0].strength / 2 if own else 0.0)

    def _is_settled(self, value: Observation, own: Sequence[Mention]) -> bool:
        """Whether some mentions leave no other line that a reader could as well take to be meant."""
        line, crossing, headings = value.line(self.axis), value.line(1 - self.axis), self.labels.headings
        if line not in self.labels.nameable or self.labels.implied == [line]:
            return True
        left = frozenset.intersection(*(mention.lines for mention in own)) if own else self.labels.implied
        # A percent sign tells a percentage from a count, and a total is not taken for a part.
        others = (self.at.get(crossing_at(self.axis, other, crossing)) for other in left)
        rivals = (one.line(self.axis) for one in others if one and one.is_percent == value.is_percent)
        terms = self.labels.terms
        return line in left and all(
            terms[line] <= terms[one] or headings[one].is_total < headings[line].is_total for one in rivals
        )

    def _only_echoes(self, rival: Mention, place: int) -> bool:
        """Whether a mention only repeats the title or unit, and no other number is from the line it names."""
        others = (value for at, values in self.numbers.items() if at != place for value in values)
        return all(at in self.echoes for at in rival.places) and not any(
            value.line(self.axis) in rival.lines for value in others
        )

    def _claims(self, rival: Mention, place: int, value: Observation) -> bool:
        """Whether another heading is given to this number, and not just to another number."""
        others = [
            other
            for other_place, cells in self.numbers.items()
            for other in cells
            if other_place != place and other.line(self.axis) in rival.lines
        ]
        alone = [other for other in self.exact if self.clauses[other] == self.clauses[place]] == [place]
        if not others or (alone and self.clauses[rival.places[0]] == self.clauses[place]):
            return True
        # In "in Kito, 5 for men and 7 for women", the place belongs to the first number, and to both.
        own = [mention.lines for mention in self.naming(value) if mention.is_clear]
        are_contrasted = all(any(other.line(self.axis) not in lines for lines in own) for other in others)
        first = min(place, *self.numbers)
        if rival.places[0] < first and (are_contrasted or place == first):
            return True
        # In "from 6.3 to 5.9 in 2018" the year belongs to 5.9, and 6.3 only lacks one.
        return all(other.line(1 - self.axis) != value.line(1 - self.axis) for other in others)

    def _respectively(self, place: int, clear: Sequence[Mention]) -> Mention | None:
        """The mention in the same position as a number, in "urban and rural areas (41% and 57%)"."""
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
            found = [{value.line(self.axis) for value in self.numbers[other]} & lines for other in run]
            if len(listed) == len(run) and all(found) and all(m.lines & set().union(*found) for m in listed):
                return listed[run.index(place)]
        return None

    def _given(self, place: int, own: Sequence[Mention], rivals: Sequence[Mention]) -> list[Mention]:
        """The mentions that a reader gives to a number: those of its clause, or else those beside it."""
        mentions = sorted([*own, *rivals], key=lambda mention: mention.places)
        if paired := self._respectively(place, [mention for mention in mentions if mention.is_clear]):
            return [paired]
        low = max((other for other in self.numbers if other < place), default=-1)
        high = min((other for other in self.numbers if other > place), default=len(self.clauses))
        clause = self.clauses[place]
        beside = [mention for mention in mentions if mention.places[-1] > low and mention.places[0] < high]
        within = [m for m in beside if self.clauses[m.places[0]] <= clause <= self.clauses[m.places[-1]]]
        near = [mention for mention in beside if abs(mention.places[0] - place) <= _NEAR]
        if attached := self._attached(place, within or near):
            return attached
        if within:
            return within
        # A label carries on through "in urban areas, from 41% to 57%".
        earlier = [mention for mention in mentions if mention.places[0] < place]
        last = max((self.clauses[mention.places[-1]] for mention in earlier), default=None)
        carried = [mention for mention in earlier if self.clauses[mention.places[-1]] == last]
        return [*beside, *carried] or mentions

    def _attached(self, place: int, mentions: Sequence[Mention]) -> list[Mention]:
        """The mentions that are bound to a number by its brackets, or by the "in" of "41% in the North"."""
        clear = [
            mention
            for mention in mentions
            if mention.strength >= _WHOLE or self.labels.headings[min(mention.lines)].is_total
        ]
        if place in self.bracketed:
            before = [mention for mention in clear if mention.places[-1] < place]
            return [mention for mention in before if not set(mention.places).isdisjoint(before[-1].places)]
        after = [mention for mention in clear if mention.places[0] > place]
        is_joined = after and not self.prepositions.isdisjoint(range(place, after[0].places[0] + 1))
        return [mention for mention in after if is_joined and mention.places[0] == after[0].places[0]]
