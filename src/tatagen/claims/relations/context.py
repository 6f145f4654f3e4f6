"""The values, lines and series that a stretch of a sentence is about."""

from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal

from tatagen.claims.binding import Fit
from tatagen.claims.links import LinkedSentence
from tatagen.claims.mentions import Mention, named_lines
from tatagen.claims.table_index import TableIndex
from tatagen.facts.fact import Fact, evaluate
from tatagen.facts.kinds.value import Level
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, ROWS, Observation

# A claim about a whole table is tested on this many of its series.
MOST_SERIES = 12


class SentenceContext:
    """One sentence against one table, given the fact of each of its `numbers`.

    Attributes:
        values: The value that each number stands for, by place, even if the number is wrong.
        written: What each number that would be a value says, by place.
        unnamed: The places of the numbers that no label places.
        implied: The value of each of those that an assertion has placed, as the end of a range.
    """

    def __init__(self, index: TableIndex, sentence: LinkedSentence, numbers: Mapping[int, Fact]) -> None:
        self.index, self.sentence, self.whole = index, sentence, range(len(sentence.tokens))
        links, stated = sentence.links, sentence.bindings[ROWS].numbers
        linked = {at: link.value for at, link in links.items() if link.value and at not in numbers}
        meant = {at: fact.first[0] for at, fact in numbers.items() if isinstance(fact, Level)}
        self.values = {
            at: value for at, value in sorted((linked | meant).items()) if value.amount is not None
        }
        self.written: dict[int, Decimal] = {
            at: links[at].number.readings[0] for at in stated if at not in sentence.derived
        }
        self.unnamed = [
            at for at in (*stated, *sentence.doubtful) if at not in numbers and links[at].fit is not Fit.WRONG
        ]
        self.implied: dict[int, Observation] = {}

    def stated(self, stretch: range) -> list[Observation]:
        return [value for at, value in self.values.items() if at in stretch]

    def mentions(self, axis: int, stretch: range) -> list[Mention]:
        """The clear mentions in a stretch. Those that only repeat a caption count if there are no others."""
        binding = self.sentence.bindings[axis]
        found = [
            m for m in binding.clear if m.places[0] in stretch and len(m.lines) < len(binding.labels.headings)
        ]
        return [mention for mention in found if not binding.echoes.issuperset(mention.places)] or found

    def crossings(self, axis: int, lines: Collection[int] | None, scope: range) -> list[int]:
        """The columns that a claim about some rows is about, and the other way round. None is any rows."""
        other = 1 - axis
        if stated := [
            value.line(other) for value in self.stated(scope) if lines is None or value.line(axis) in lines
        ]:
            return stated[:1]
        for stretch in (scope, range(scope.stop), self.whole):
            if mentions := self.mentions(other, stretch):
                return sorted(named_lines(mentions))[:MOST_SERIES]
        return (self.index.labels[other].implied or list(self.index.reading.headings[other]))[:MOST_SERIES]

    def series(self, axis: int, scope: range) -> list[Series]:
        """The series along an axis in the lines that a claim is about, within any section that it names."""
        found = [
            one for at in self.crossings(axis, None, scope) for one in self.index.series.get((axis, at), ())
        ]
        for stretch in (scope, self.whole):
            sections = [mention.lines for mention in self.mentions(axis, stretch)]
            if within := [one for one in found if any(lies_within(one, lines) for lines in sections)]:
                return within[:MOST_SERIES]
        return found[:MOST_SERIES]

    def shared(self, one: Observation, other: Observation) -> list[Series]:
        """The series of which two values are both parts."""
        through = self.index.reading.series_through
        both = (series for axis in AXES for series in through(one, axis) if series in through(other, axis))
        return [series for series in both if series.total not in (one, other)]


def lies_within(series: Series, lines: Collection[int]) -> bool:
    return all(value.line(series.axis) in lines for value in series.values)


def likeliest(facts: Iterable[Fact]) -> list[Fact]:
    """Of the facts that the same words could mean, one that holds, or else the first."""
    return sorted(facts, key=lambda fact: not evaluate(fact).holds)[:1]
