"""The two values that "higher than" compares, and that "rose" or "fell" runs between."""

import itertools

from tatagen.claims.mentions import Mention, named_lines
from tatagen.claims.relations.assertions import Assertion
from tatagen.claims.relations.context import MOST_SERIES, SentenceContext, lies_within
from tatagen.claims.values import is_a_level
from tatagen.facts.fact import Fact, Shape, sign_of
from tatagen.language.words import words_of
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, ROWS, Observation, crossing_at

# "From" may be parted from its number by a hedge, a percent word or a noun.
_REACH = 3


def versus(context: SentenceContext, said: Assertion) -> list[Fact]:
    """The facts that set what comes before "than" against what comes after it."""
    for left, right in _sides(context, said):
        first, second = context.stated(left), context.stated(right)
        rivals = [
            (axis, subject, other)
            for axis in AXES
            for other in context.mentions(axis, right)
            for subject in reversed(context.mentions(axis, left))
            if subject.lines.isdisjoint(other.lines)
        ]
        are_bracketed = context.values.keys() <= context.sentence.bindings[ROWS].bracketed
        # The labels may be in other words than the table's, which leaves the numbers.
        if len(first) == len(second) == 1 and first != second and (are_bracketed or not rivals):
            return [said.kind((first[0],), (second[0],), direction=said.direction)]
        if rivals:
            return _paired(context, said, *min(rivals, key=lambda found: found[2].places))
    # "Women are less likely to be single: 25% of women and 42% of men"
    values = context.stated(context.whole)
    is_explained = len(values) == 2 and values == context.stated(said.after) and not _sides(context, said)
    is_first = is_explained and any(
        values[0].line(axis) in one.lines and values[1].line(axis) not in one.lines
        for axis in AXES
        for one in context.mentions(axis, said.before)
    )
    return [said.kind((values[0],), (values[1],), direction=said.direction)] if is_first else []


def over_time(context: SentenceContext, said: Assertion) -> list[Fact]:
    """The changes between the two values stated, or else over the times and series that are named."""
    sentence, pair = context.sentence, _stated_ends(context, said.after) or _stated_ends(context, said.scope)
    earlier, later = context.stated(range(said.scope.start)), context.stated(said.after)
    if not pair and earlier and len(later) == 1 and sentence.has_cue("start", range(said.scope.start)):
        pair = earlier[-1], later[0]  # "...from 44% to 75%, and then fell to 65%"
    if pair:
        timed = next((series for series in context.shared(*pair) if series.is_timed), None)
        return [said.kind(pair[:1], pair[1:], timed, said.direction, is_rough=True)]
    if any(at in said.after and not is_a_level(sentence, at) for at in context.values):
        return []  # In "grew by 1.2%", the table's value is itself the change.
    for axis in sorted({one.axis for one in context.index.reading.dimensions if one.is_timed})[:1]:
        if _is_one_phase(context, said, axis) or _is_of_a_level(context):
            return []
        return [
            fact
            for one in context.series(axis, said.scope)
            if one.is_timed
            for fact in _spans(context, said, one)
        ]
    for axis in AXES:  # "Falls from the poorest to the richest"
        if len(ends := context.mentions(axis, said.scope)) == 2 and ends[0].lines.isdisjoint(ends[1].lines):
            before = range(ends[0].places[0] - 2, ends[0].places[0])
            if sentence.has_cue("between", before) or sentence.has_cue("start", before):
                return _paired(context, said, axis, *ends)
    return _gradient(context, said)


def contradicts_itself(context: SentenceContext, said: Assertion) -> bool:
    """Whether a sentence's own numbers go against its word, as in "rose from 15 to 5", whatever the table."""
    if said.kind.shape is Shape.OVER_TIME:
        places = _from_and_to(context, [at for at in context.written if at in said.after])
    elif said.kind.shape is Shape.VERSUS:
        sides = (
            [[at for at in context.written if at in side] for side in pair] for pair in _sides(context, said)
        )
        places = next(((right[0], left[0]) for left, right in sides if len(left) == len(right) == 1), None)
        places = places if places and context.sentence.bindings[ROWS].bracketed.issuperset(places) else None
    else:
        return False
    numbers = [context.sentence.links[at].number for at in places or ()]
    if not numbers or not said.direction or any(one.hedge or len(one.readings) > 1 for one in numbers):
        return False
    start, end = numbers
    return (
        start.is_percent <= end.is_percent and sign_of(end.readings[0] - start.readings[0]) != said.direction
    )


def _is_one_phase(context: SentenceContext, said: Assertion, axis: int) -> bool:
    """Whether a change has no times, and is one of several in one series, as in "rose, then fell"."""
    others = [at for at in context.whole if at not in said.scope]
    is_one_of_several = any(context.sentence.has_cue(cue, others) for cue in said.kind.cues)
    subjects = context.mentions(1 - axis, context.whole)
    return is_one_of_several and not context.mentions(axis, said.scope) and len(subjects) < 2


def _is_of_a_level(context: SentenceContext) -> bool:
    """Whether the table holds rates of change, and the sentence is about the thing that changes at them."""
    reading, tokens = context.index.reading, context.sentence.tokens
    named = reading.words.found("changes", " ".join([reading.title, reading.unit, *context.index.measures]))
    said = words_of(context.sentence.text[tokens[0].start : tokens[-1].end])
    return bool(named) and reading.are_percentages and named.isdisjoint(said)


def _sides(context: SentenceContext, said: Assertion) -> list[tuple[range, range]]:
    sentence, scope = context.sentence, said.scope
    sides = [
        (range(scope.start, at), range(at, scope.stop)) for at in said.after if sentence.has_cue("than", [at])
    ]
    rest = range(scope.stop, len(sentence.tokens))
    # "Higher in towns and lower in villages"
    return sides or [(scope, rest)] * sentence.has_cue("less" if said.direction > 0 else "more", rest)


def _from_and_to(context: SentenceContext, places: list[int]) -> tuple[int, int] | None:
    """The first two of some numbers, with the one that follows "from" first, if one does."""
    if len(places) < 2:
        return None
    here, there = places[:2]
    if context.sentence.has_cue("start", range(here - _REACH, here)):
        return here, there
    return (there, here) if context.sentence.has_cue("start", [there - 1]) else None


def _stated_ends(context: SentenceContext, stretch: range) -> tuple[Observation, Observation] | None:
    """The start and the end of a change, from its two numbers."""
    places = [at for at in context.values if at in stretch][:2]
    if len({context.values[at] for at in places}) < 2:
        return None
    first, second = (context.values[at] for at in _from_and_to(context, places) or places)
    if _from_and_to(context, places):
        return first, second
    timed = next((series for series in context.shared(first, second) if series.is_timed), None)
    if timed is None:
        return None
    return (first, second) if timed.places[first] < timed.places[second] else (second, first)


def _spans(context: SentenceContext, said: Assertion, series: Series) -> list[Fact]:
    """A change over each span that could be meant: "rose in 2010" is since the start, or the time before."""
    values, axis, last = series.values, series.axis, len(series.values) - 1
    mentions = [one for one in context.mentions(axis, said.scope) if not lies_within(series, one.lines)]
    named = [at for at, value in enumerate(values) if any(value.line(axis) in one.lines for one in mentions)]
    spans = [(named[0], named[-1]) if named else (0, last)]
    if len(named) == 1:
        before = range(mentions[0].places[0] - 2, mentions[0].places[0])
        is_start = any(context.sentence.has_cue(cue, before) for cue in ("since", "start"))
        is_end = named[0] > 0 and (not is_start or named[0] == last)
        spans = [(0, named[0]), (named[0] - 1, named[0])] if is_end else [(named[0], last)]
    return [said.kind((values[a],), (values[b],), series, said.direction, is_rough=True) for a, b in spans]


def _gradient(context: SentenceContext, said: Assertion) -> list[Fact]:
    """Each step of a short series, in the table's order, for "falls with wealth" and "falls as it rises"."""
    rest = context.whole[said.place + 1 :]
    if (
        not said.direction
        or said.scope.start
        or not any(context.sentence.has_cue(cue, rest) for cue in ("with", "rise", "fall"))
    ):
        return []
    for axis in AXES:
        if found := [one for one in context.series(axis, said.scope) if 2 < len(one.values) <= MOST_SERIES]:
            steps = (step for one in found for step in itertools.pairwise(one.values))
            return [said.kind((a,), (b,), direction=said.direction) for a, b in steps if a.amount != b.amount]
    return []


def _paired(context: SentenceContext, said: Assertion, axis: int, one: Mention, other: Mention) -> list[Fact]:
    """A fact for each pair of lines. Where "urban" and "rural" are in every section, they pair within it."""
    both = named_lines(
        m for m in context.mentions(axis, context.whole) if m.lines & one.lines and m.lines & other.lines
    )
    first, second = (sorted(mention.lines & both or mention.lines)[:MOST_SERIES] for mention in (one, other))
    pairs = list(
        zip(first, second, strict=True) if len(first) == len(second) else itertools.product(first, second)
    )
    cells = (
        [context.index.at.get(crossing_at(axis, line, crossing)) for line in pair]
        for crossing in context.crossings(axis, one.lines | other.lines, said.scope)
        for pair in pairs
    )
    return [said.kind((a,), (b,), direction=said.direction, is_rough=True) for a, b in cells if a and b]
