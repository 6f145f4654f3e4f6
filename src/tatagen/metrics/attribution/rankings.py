"""Whether "highest", "lowest", "higher than" and "ranges from" agree with the cells."""

from collections.abc import Iterator

from tatagen.metrics.attribution.series import (
    agreed,
    amount_at,
    clear_mentions,
    crossings,
    has_cue,
    moves,
    stated_values,
    written_amounts,
)
from tatagen.tables.links import Sentence
from tatagen.tables.mentions import Mention
from tatagen.tables.table_index import TableIndex
from tatagen.tables.values import COLUMNS, ROWS, line_of

_AXES = (ROWS, COLUMNS)


def judge_extreme(
    table: TableIndex, sentence: Sentence, place: int, scope: range, direction: int
) -> bool | None:
    """Whether the row or column called highest (1) or lowest (-1) is so among its peers. A tie counts."""
    if target := _subject_of_extreme(sentence, place, scope):
        axis, mention = target
        listed = len(clear_mentions(sentence, axis, range(mention.places[0], scope.stop)))
        ranks = [
            min(found, default=None)
            for crossing in crossings(table, sentence, axis, mention.lines, scope)
            for found in [list(_ranks(table, axis, mention, crossing, direction))]
        ]
        # "Highest in the North and the West" need not name them in order.
        is_list = has_cue(sentence, "joiner", range(place, scope.stop)) and scope.stop == len(sentence.tokens)
        return agreed(
            None if rank is None or (is_list and 0 < rank < listed) else rank == 0 for rank in ranks
        )
    following = stated_values(sentence, range(place, scope.stop))
    for value in following[:1] or stated_values(sentence, range(scope.start, place))[-1:]:
        ranks = [table.ranking.rank(value, axis, direction) for axis in _AXES]
        return 0 in ranks if ranks != [None, None] else None
    return None


def _ranks(table: TableIndex, axis: int, mention: Mention, crossing: int, direction: int) -> Iterator[int]:
    for line in mention.lines:
        value = table.at.get((line, crossing) if axis == ROWS else (crossing, line))
        if value and (rank := table.ranking.rank(value, axis, direction)) is not None:
            yield rank


def _subject_of_extreme(sentence: Sentence, place: int, scope: range) -> tuple[int, Mention] | None:
    clause = sentence.clauses[place]
    mentions = [(axis, mention) for axis in _AXES for mention in clear_mentions(sentence, axis, scope)]
    mentions.sort(key=lambda pair: pair[1].places)
    near = [pair for pair in mentions if sentence.clauses[pair[1].places[0]] == clause]
    before = [pair for pair in near if pair[1].places[0] < place]
    after = near[len(before) :]
    if has_cue(sentence, "place", [place + 1]):
        return after[0] if after else None  # "Stunting is highest in the North"
    if before:
        return before[-1]  # "The North has the highest stunting"
    return after[-1] if after else None  # "The highest stunting is in the North"


def judge_comparison(
    table: TableIndex, sentence: Sentence, place: int, scope: range, direction: int
) -> bool | None:
    """Whether what comes before "than" is higher (1) or lower (-1) than what comes after it."""
    sides = [
        (range(scope.start, than), range(than, scope.stop))
        for than in range(place, scope.stop)
        if "than" in sentence.tokens[than].cues
    ]
    rest = range(scope.stop, len(sentence.tokens))
    if not sides and has_cue(sentence, "less" if direction > 0 else "more", rest):
        sides = [(scope, rest)]  # "Higher in towns and lower in villages"
    for left, right in sides:
        if pairs := [pair for axis in _AXES if (pair := _compared(sentence, axis, left, right))]:
            axis, subject, other = min(pairs, key=lambda pair: pair[2].places)
            return agreed(
                moves(amount_at(table, axis, low, at), amount_at(table, axis, high, at), direction)
                for at in crossings(table, sentence, axis, subject.lines | other.lines, scope)
                for high, low in _paired(subject, other)
            )
        # The labels may be in other words than the table's, which leaves the numbers.
        first, second = (list(written_amounts(sentence, side).values()) for side in (left, right))
        if len(first) == len(second) == 1:
            return moves(second[0], first[0], direction)
    return None


def _compared(
    sentence: Sentence, axis: int, left: range, right: range
) -> tuple[int, Mention, Mention] | None:
    for other in clear_mentions(sentence, axis, right):
        for subject in reversed(clear_mentions(sentence, axis, left)):
            if subject.lines.isdisjoint(other.lines):
                return axis, subject, other
    return None


def _paired(subject: Mention, other: Mention) -> list[tuple[int, int]]:
    """Where "urban" and "rural" each fit a row in every section, the two rows of each section."""
    if len(subject.lines) == len(other.lines):
        return list(zip(sorted(subject.lines), sorted(other.lines), strict=True))
    return [(first, second) for first in subject.lines for second in other.lines]


def judge_range(
    table: TableIndex, sentence: Sentence, place: int, scope: range, direction: int
) -> bool | None:
    """Whether the two values after "ranges from" are the ends of their series."""
    values = stated_values(sentence, range(place, scope.stop))
    if len(values) != 2 or not has_cue(sentence, "start", range(place, scope.stop)):
        return None
    low, high = sorted(values, key=lambda value: value.amount or 0)
    for axis in _AXES:
        if line_of(low, 1 - axis) == line_of(high, 1 - axis):
            ranks = (table.ranking.rank(low, axis, -1), table.ranking.rank(high, axis, 1))
            return None if None in ranks else ranks == (0, 0)
    return False


def judge_majority(
    table: TableIndex, sentence: Sentence, place: int, scope: range, direction: int
) -> bool | None:
    """Whether the one percentage stated beside "most", or else named in the sentence, is over half."""
    first = sentence.clauses.index(sentence.clauses[place])
    values = stated_values(sentence, range(first, first + sentence.clauses.count(sentence.clauses[place])))
    if not values and not has_cue(sentence, "than", scope):
        values = table.named_values([binding.mentions for binding in sentence.bindings], count=1)
    if len(values) != 1 or not values[0].is_percent or values[0].amount is None:
        return None
    return values[0].amount > 50
