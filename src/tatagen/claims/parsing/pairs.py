"""The two values that "higher than" compares, and that "rose" or "fell" runs between."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tatagen.claims.mentions import LabelMatch
from tatagen.claims.parsing.assertions import Assertion
from tatagen.claims.parsing.grounding import Grounding, Zones
from tatagen.tables.meaning.series import Series, are_commensurable
from tatagen.tables.observations import AXES, Observation, amount_of, crossing_at

# In log-odds: for a pair whose values the sentence gives, and for a second value that goes without saying.
_STATED, _IMPLIED, _SHARE = 30.0, 3.0, 2.5
# In tokens.
_RIGHT_SIDE = 5
_BEST_CELLS, _BEST_LINES, _MOST_PEERS, _NEAR_BEST = 10, 6, 12, 8.0


class ValuePair(NamedTuple):
    """Two values, and their series if they are a change over time."""

    first: Observation
    second: Observation
    series: Series | None = None


class Pairing(NamedTuple):
    """A score in log-odds, and the pairs that a writer is then free to mean."""

    score: float
    pairs: Sequence[ValuePair]


def zones_of(grounding: Grounding, own: range, scope: range) -> Zones:
    """The zones for a claim about the labels in one stretch of its scope."""

    def zone(match: LabelMatch) -> str:
        at = match.places[0]
        if at in scope:
            return "own_before" if at in own else "other_after"
        return "shared_before" if at < scope.start and not grounding.is_contested(match) else "other_before"

    return grounding.zones(zone)


def preference(grounding: Grounding, value: Observation) -> float:
    """What a value gains by being a percentage, in a sentence that speaks of shares or of likelihood."""
    tokens = grounding.sentence.tokens
    return _SHARE * (value.is_percent and any(token.cues & {"percentage", "likely"} for token in tokens))


def sides_of(grounding: Grounding, said: Assertion) -> tuple[range, range] | None:
    """What comes before "than" and what comes after it, if a comparison says what it is with."""
    has, scope = grounding.sentence.has_cue, said.scope
    pivots = [at for at in said.after if has("than", [at]) and not _is_a_hedge(grounding, at)]
    if not said.is_worded and not pivots:  # "Between A and B", "twice as many as", "three times that of"
        listed = (one for one in grounding.lists.values() if len(one) == 2)
        opened = (two for one, two in listed if has("between", range(one.places[0] - 3, one.places[0])))
        if second := next(opened, None):
            return range(scope.start, second.places[0]), range(second.places[0], scope.stop)
        pivots = [at for at in said.after if has("as", [at])][1:] or [said.place]
    if pivots:
        return range(scope.start, pivots[0]), range(pivots[0], scope.stop)
    if earlier := [at for at in said.before if has("compared", [at])]:  # "Compared with men, women are"
        clauses = grounding.sentence.clauses
        end = next((at for at in said.before if clauses[at] > clauses[earlier[0]]), said.place)
        return range(end, scope.stop), range(earlier[0], end)
    rest = range(scope.stop, len(grounding.sentence.tokens))
    # "Higher in towns and lower in villages"
    return (scope, rest) if has("less" if said.direction > 0 else "more", rest) else None


def versus(grounding: Grounding, said: Assertion, stated: Mapping[int, Observation]) -> Iterator[Pairing]:
    """The pairs that set what comes before "than" against what comes after it, or against its peers."""
    left, right = sides_of(grounding, said) or (said.scope, range(0))
    first, second = ([value for at, value in stated.items() if at in side] for side in (left, right))
    if len(first) == len(second) == 1 and first != second:
        yield Pairing(_STATED, [ValuePair(first[0], second[0])])
    elif len(first) == 2 and not second and (ordered := _subject_first(grounding, said, first, right)):
        yield Pairing(
            _STATED, [ValuePair(ordered[0], ordered[1])]
        )  # "Women are less likely to be single: 25% and 42%"
    elif closest := _closest(grounding, said, first, second):
        yield Pairing(_STATED, [closest])
    else:
        yield from between(grounding, left, right, said.scope, [*first, *second])


def _closest(
    grounding: Grounding, said: Assertion, first: Sequence[Observation], second: Sequence[Observation]
) -> ValuePair | None:
    """In "A (9) is higher than B (3) and C (5)", the pair that is nearest to failing, if even that holds."""
    values = [*first, *second]
    is_in_line = any(len({one.line(axis) for one in values}) == 1 for axis in AXES)
    if not (first and second and is_in_line) or said.sizes or grounding.lists:
        return None
    one = min(first, key=lambda value: amount_of(value) * said.direction)
    other = max(second, key=lambda value: amount_of(value) * said.direction)
    return ValuePair(one, other) if (amount_of(one) - amount_of(other)) * said.direction > 0 else None


def between(
    grounding: Grounding, left: range, right: range, scope: range, stated: Sequence[Observation] = ()
) -> Iterator[Pairing]:
    """The pairs in one line whose first is named on the left, and whose second differs as the right says."""
    shared = zones_of(grounding, scope, scope)
    # What follows the first few words after "than" may be about both sides.
    clauses, start = (
        grounding.sentence.clauses,
        min(
            (one.places[0] for found in grounding.clear for one in found if one.places[0] in right),
            default=right.start,
        ),
    )
    near = [at for at in right if at <= start or (clauses[at] == clauses[start] and at < start + _RIGHT_SIDE)]
    near += [
        one.places[0]
        for first, listed in grounding.lists.items()
        if first.places[0] in near
        for one in listed
    ]
    own = [match for match, zone in shared.items() if zone != "carried" and match.places[0] in right]
    theirs = {match: "own_after" if match.places[0] in near else "far_after" for match in own}
    zones = {**shared, **{match: "other_after" if match.places[0] in near else "far_before" for match in own}}
    for axis in AXES:
        firsts = list(grounding.lines(axis, zones).items())[:_BEST_LINES]
        crossings = list(grounding.lines(1 - axis, shared).items())[:_BEST_LINES]
        rivals = (
            list(grounding.lines(axis, {**zones, **dict.fromkeys(theirs, "attached")}))[:_MOST_PEERS]
            if theirs
            else []
        )
        cells = (
            (score + across + preference(grounding, value), value)
            for (line, score), (crossing, across) in itertools.product(firsts, crossings)
            if (value := grounding.index.at.get(crossing_at(axis, line, crossing)))
            and value.amount is not None
        )
        for score, value in sorted(cells, key=lambda one: -one[0])[:_BEST_CELLS]:
            for other, gain in _seconds(grounding, axis, value, rivals, theirs).items():
                is_stated = sum(one in stated for one in (value, other))
                yield Pairing(score + gain + 3 * is_stated, [ValuePair(value, other)])


def _seconds(
    grounding: Grounding, axis: int, value: Observation, rivals: Sequence[int], theirs: Zones
) -> dict[Observation, float]:
    """The cells in line with a value, each scored by the labels in which it differs."""
    index, line, crossing = grounding.index, value.line(axis), value.line(1 - axis)
    implied: dict[Observation, float] = {}
    for series in (one for one in index.reading.series_through(value, axis) if one not in index.doubtful):
        peers = [one for one in series.values[: _MOST_PEERS + 1] if one is not value]
        if series.is_timed and value in series.places and series.places[value] and _looks_back(grounding):
            implied[series.values[series.places[value] - 1]] = 3 * _IMPLIED
        else:
            implied |= dict.fromkeys(peers, _IMPLIED if len(peers) == 1 else 0.0)
    named = (index.at.get(crossing_at(axis, other, crossing)) for other in rivals if other != line)
    own, found = index.lines[axis].texts(line), {}
    for other in dict.fromkeys((*implied, *filter(None, named))):
        if other.amount is not None and are_commensurable(value, other):
            theirs_alone = [text for text in index.lines[axis].texts(other.line(axis)) if text not in own]
            namings = [grounding.naming(axis, other.line(axis), text, theirs) for text in theirs_alone]
            # A label of the first that the right side repeats is the second's too.
            dropped = sum(
                bool(grounding.naming(axis, line, text, theirs)[1])
                for text in own
                if text not in index.lines[axis].texts(other.line(axis))
            )
            is_unnamed = not any(match for _, match in namings)
            found[other] = (
                sum(score for score, _ in namings) + implied.get(other, -_IMPLIED) * is_unnamed - dropped
            )
    return found


def _looks_back(grounding: Grounding) -> bool:
    return any("previous" in token.cues for token in grounding.sentence.tokens)


def _subject_first(
    grounding: Grounding, said: Assertion, values: Sequence[Observation], right: range
) -> Sequence[Observation] | None:
    """Two values, with that first whose own label comes before the comparing word."""
    own = [{one for _, one in grounding.used(value) if one in grounding.features} for value in values]
    alone = [[one.places[0] for one in own[at] - own[1 - at] if one.coverage > 0.5] for at in (0, 1)]
    firsts = [min((at for at in places if at not in right), default=said.scope.stop) for places in alone]
    return None if firsts[0] == firsts[1] else values[:: 1 if firsts[0] < firsts[1] else -1]


def _is_a_hedge(grounding: Grounding, place: int) -> bool:
    following = grounding.sentence.tokens[place + 1 : place + 2]
    return any((one.number and one.number.hedge) or one.sense.multiple for one in following)
