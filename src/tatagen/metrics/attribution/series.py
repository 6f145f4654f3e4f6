"""The cells that a claim is about, and whether they bear it out."""

from collections.abc import Iterable
from decimal import Decimal

from tatagen.tables.links import Sentence
from tatagen.tables.mentions import Mention
from tatagen.tables.table_index import TableIndex
from tatagen.tables.values import ROWS, Value, line_of

# A claim about a whole table is tested on this many of its series.
_MOST_SERIES = 12
# "Unchanged" allows a difference of this much of the larger value.
_SAME = Decimal("0.05")


def clear_mentions(sentence: Sentence, axis: int, scope: range) -> list[Mention]:
    return [m for m in sentence.bindings[axis].mentions if m.is_clear and m.places[0] in scope]


def stated_values(sentence: Sentence, scope: range) -> list[Value]:
    found = (link.value for place, link in sentence.links.items() if place in scope)
    return [value for value in found if value and value.amount is not None]


def amount_at(table: TableIndex, axis: int, line: int, crossing: int) -> Decimal | None:
    value = table.at.get((line, crossing) if axis == ROWS else (crossing, line))
    return value.amount if value else None


def crossings(
    table: TableIndex, sentence: Sentence, axis: int, lines: Iterable[int], scope: range
) -> list[int]:
    """For a claim about some rows, the columns that it is about; and the other way round."""
    other, lines = 1 - axis, set(lines)
    if stated := [line_of(v, other) for v in stated_values(sentence, scope) if line_of(v, axis) in lines]:
        return stated[:1]
    for stretch in (scope, range(scope.stop), range(len(sentence.tokens))):
        if mentions := clear_mentions(sentence, other, stretch):
            return sorted({line for mention in mentions for line in mention.lines})[:_MOST_SERIES]
    return table.main_lines[other][:_MOST_SERIES]


def moves(first: Decimal | None, second: Decimal | None, direction: int) -> bool | None:
    """Whether going from one amount to another is up (1), down (-1) or about level (0)."""
    if first is None or second is None:
        return None
    if direction == 0:
        return abs(second - first) <= _SAME * max(abs(first), abs(second))
    return second > first if direction > 0 else second < first


def agreed(verdicts: Iterable[bool | None]) -> bool | None:
    """What all the series that can tell say, or None if they differ."""
    found = set(verdicts) - {None}
    return found.pop() if len(found) == 1 else None


def has_cue(sentence: Sentence, cue: str, places: Iterable[int]) -> bool:
    return any(cue in sentence.tokens[place].cues for place in places if 0 <= place < len(sentence.tokens))


def written_amounts(sentence: Sentence, scope: range) -> dict[int, Decimal]:
    """The numbers that stand for values, true or not, by their places."""
    return {
        place: link.value.amount if link.value and link.value.amount is not None else link.number.readings[0]
        for place in sentence.bindings[ROWS].numbers
        if place in scope and (link := sentence.links[place]).source != "derived"
    }
