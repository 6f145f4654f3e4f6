"""Whether "rose", "fell" and "unchanged" agree with the cells."""

import itertools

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
from tatagen.tables.table_index import TableIndex
from tatagen.tables.values import COLUMNS, ROWS

_LONGEST_GRADIENT = 12


def judge_trend(
    table: TableIndex, sentence: Sentence, place: int, scope: range, direction: int
) -> bool | None:
    """By the two numbers that the claim gives, or else by the years and series that it names."""
    after = range(place, scope.stop)
    for verdict in (
        _by_stated_values(sentence, after, direction),
        _by_stated_values(sentence, scope, direction),
    ):
        if verdict is not None:
            return verdict
    earlier, later = (list(written_amounts(sentence, part).values()) for part in (range(scope.start), after))
    if earlier and len(later) == 1 and has_cue(sentence, "start", range(scope.start)):
        return moves(earlier[-1], later[0], direction)  # "...from 44% to 75%, and then fell to 65%"
    for axis in (ROWS, COLUMNS):
        if len(table.years[axis]) > 1:
            return _by_years(table, sentence, axis, scope, direction)
    if (verdict := _by_named_ends(table, sentence, scope, direction)) is not None:
        return verdict
    # Only the first verb of "mortality falls as the interval rises" is about the values.
    return _by_order(table, sentence, scope, direction) if direction and scope.start == 0 else None


def _by_stated_values(sentence: Sentence, scope: range, direction: int) -> bool | None:
    pair = list(written_amounts(sentence, scope).items())[:2]
    if len(pair) < 2:
        return None
    verdicts = []
    # "From" may be parted from its number by a hedge, a percent word or a noun.
    first_is_start, second_is_start = (has_cue(sentence, "start", range(at - 3, at)) for at, _ in pair)
    if first_is_start or (second_is_start and has_cue(sentence, "start", [pair[1][0] - 1])):
        (_, start), (_, end) = pair if first_is_start else reversed(pair)
        verdicts.append(moves(start, end, direction))
    values = stated_values(sentence, range(pair[0][0], pair[1][0] + 1))
    if len({value.year for value in values} - {None}) == 2:
        earlier, later = sorted(values, key=lambda value: value.year or 0)
        verdicts.append(moves(earlier.amount, later.amount, direction))
    return all(verdicts) if verdicts else None


def _by_years(table: TableIndex, sentence: Sentence, axis: int, scope: range, direction: int) -> bool | None:
    years, headings = table.years[axis], table.labels[axis].headings
    mentions = clear_mentions(sentence, axis, scope)
    named = sorted({year for mention in mentions for line in mention.lines if (year := headings[line].year)})
    first, last = min(years), max(years)
    if len(named) > 1:
        spans = [(named[0], named[-1])]
    elif not named:
        spans = [(first, last)]
    else:
        before = range(mentions[0].places[0] - 2, mentions[0].places[0])
        is_start = has_cue(sentence, "since", before) or has_cue(sentence, "start", before)
        previous = max((year for year in years if year < named[0]), default=None)
        is_end = previous is not None and (not is_start or named[0] == last)
        spans = [(first, named[0]), (previous, named[0])] if previous and is_end else [(named[0], last)]
    return agreed(
        moves(amount_at(table, axis, start, crossing), amount_at(table, axis, end, crossing), direction)
        for early, late in spans
        for start, end in itertools.islice(zip(years[early], years[late], strict=False), _LONGEST_GRADIENT)
        for crossing in crossings(table, sentence, axis, (start, end), scope)
    )


def _by_named_ends(table: TableIndex, sentence: Sentence, scope: range, direction: int) -> bool | None:
    """As in "rose between March and April", where the steps are not years."""
    for axis in (ROWS, COLUMNS):
        mentions = clear_mentions(sentence, axis, scope)
        if len(mentions) != 2 or any(len(mention.lines) > 1 for mention in mentions):
            continue
        before = range(mentions[0].places[0] - 2, mentions[0].places[0])
        if has_cue(sentence, "between", before) or has_cue(sentence, "start", before):
            start, end = (min(mention.lines) for mention in mentions)
            return agreed(
                moves(amount_at(table, axis, start, at), amount_at(table, axis, end, at), direction)
                for at in crossings(table, sentence, axis, (start, end), scope)
            )
    return None


def _by_order(table: TableIndex, sentence: Sentence, scope: range, direction: int) -> bool | None:
    """As in "falls with wealth": a short series that runs one way all along, in the table's order."""
    for axis in (ROWS, COLUMNS):
        headings = table.labels[axis].headings
        # A section's name fits all its rows.
        sections = (mention.lines for mention in sentence.bindings[axis].mentions if len(mention.lines) > 2)
        series = next(sections, headings.keys())
        if not 2 < len(series) <= _LONGEST_GRADIENT:
            continue
        lines = [line for line in sorted(series) if not headings[line].is_total]
        verdicts = []
        for crossing in crossings(table, sentence, axis, (), scope):
            amounts = [amount_at(table, axis, line, crossing) for line in lines]
            steps = (step for step in itertools.pairwise(amounts) if step[0] != step[1])
            verdicts.append(agreed(moves(*step, direction) for step in steps))
        if None not in verdicts:
            return agreed(verdicts)
    return None
