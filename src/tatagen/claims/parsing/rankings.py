"""The values that "highest", "second largest", "most" and "ranges from" are said of."""

from collections.abc import Iterator, Mapping, Sequence

from tatagen.claims.mentions import Match
from tatagen.claims.parsing.assertions import Assertion
from tatagen.claims.parsing.grounding import Grounding
from tatagen.claims.parsing.options import Option, any_of
from tatagen.claims.parsing.pairs import preference, zones_of
from tatagen.claims.parsing.peers import label_in, members, series_through
from tatagen.facts.fact import Fact
from tatagen.facts.kinds.ranking import Highest, Placing
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation, amount_of

# In tokens: between the names of a list, and from a superlative to what it is said of.
_LONGEST_LINK, _REACH = 5, 3
# In log-odds.
_STATED, _PLACED, _LESS_USUAL, _NEAR_BEST = 30.0, 3.0, 3.0, 7.0
_BEST_CELLS = 24


def one(grounding: Grounding, said: Assertion, stated: Mapping[int, Observation]) -> Iterator[Option]:
    """The readings of a word about one value: that stated beside it, or else that named."""
    clauses = grounding.sentence.clauses
    yield Option(grounding.weights["null"] + _PLACED)
    values = [value for at, value in stated.items() if clauses[at] == clauses[said.place]]
    cells = (
        [(_STATED, values[0])]
        if len(values) == 1
        else grounding.cells(zones_of(grounding, said.scope, said.scope))
    )
    yield from (
        Option(score, {said.place: said.kind((value,))}) for score, value in cells if value.is_percent
    )


def ends(grounding: Grounding, said: Assertion, stated: Mapping[int, Observation]) -> Iterator[Option]:
    """The readings of a range, whose ends are the two numbers that follow its word."""
    if len(values := sorted((value for at, value in stated.items() if at in said.after), key=amount_of)) == 2:
        shared = (
            series
            for series in series_through(grounding, values[0])
            if all(one in series.places for one in values)
        )
        yield from any_of(
            Option(0, {said.place: said.kind(values[:1], values[1:], series)}) for series in shared
        )


def among(grounding: Grounding, said: Assertion, stated: Mapping[int, Observation]) -> Iterator[Option]:
    """The readings that place the named rows or columns, or else the stated value, among their peers."""
    yield Option(grounding.weights["null"] + _PLACED / 2)
    own = _own_value(grounding, said, stated)
    cells = grounding.cells(zones_of(grounding, _reach(grounding, said), said.scope), [own] if own else [])
    chosen = [one for one in cells[:_BEST_CELLS] if one.score > cells[0].score - _NEAR_BEST]
    for score, value in chosen if not own else [(_STATED, own)]:
        readings: dict[Match | None, list[tuple[float, Series]]] = {}
        for series in series_through(grounding, value):
            match = _subject(grounding, said, series, value)
            is_a_subject = value is not series.total or (
                match and grounding.sentence.has_cue("place", [match.places[0] - 1])
            )
            if is_a_subject and (match or own):
                readings.setdefault(match, []).append((_prior(grounding, said, series, match), series))
        best = max((found[0][0] for found in readings.values()), default=0)
        score += preference(grounding, value)
        options = [
            Option(score + found[0][0], _facts(grounding, said, one, value, match))
            for match, found in sorted(readings.items(), key=lambda pair: -pair[1][0][0])
            for one in _peers(grounding, [series for _, series in found])
        ]
        # Of the ways in which a value may be the highest, a writer may mean any that the words suit as well.
        yield from any_of(one for one in options if one.score > score + best - 1)


def place_of(grounding: Grounding, said: Assertion) -> int:
    """The place that an ordinal gives, as in "the second highest", or else 1."""
    sentence = grounding.sentence
    for at in (said.place - 1, said.place + 1, said.place - 2):
        if (
            0 <= at < len(sentence.tokens)
            and at not in sentence.repeated
            and (at < said.place or sentence.has_cue("ranked", [said.place]))
        ):
            if ordinal := sentence.tokens[at].sense.ordinal:
                return ordinal
    return 1


def _own_value(
    grounding: Grounding, said: Assertion, stated: Mapping[int, Observation]
) -> Observation | None:
    """The value of a number that is given as the highest, where the sentence does not call another row so."""
    after = [value for at, value in stated.items() if at in _reach(grounding, said) and at > said.place]
    before = [value for at, value in stated.items() if at in said.before]
    return next(iter(after[:1] or before[-1:]), None)


def _reach(grounding: Grounding, said: Assertion) -> range:
    """An assertion's scope up to any runners-up."""
    stop = next((at for at in said.after if grounding.sentence.has_cue("followed", [at])), said.scope.stop)
    return range(said.scope.start, stop)


def _subject(grounding: Grounding, said: Assertion, series: Series, value: Observation) -> Match | None:
    """The match that tells a value from its peers, nearest to the superlative."""
    line, label, reach = value.line(series.axis), label_in(series, value), _reach(grounding, said)
    texts = {label, *(one.text for one in value.heading(series.axis).asides)}
    found = [
        match
        for axis, match in grounding.used(value)
        if axis == series.axis
        and line in match.lines
        and not texts.isdisjoint(match.texts)
        and match.coverage > 0.3
        if match.places[0] in reach or match not in grounding.matches[axis]
    ]
    return max(found, key=lambda one: (one in grounding.clear[series.axis], one.coverage), default=None)


def _prior(grounding: Grounding, said: Assertion, series: Series, match: Match | None) -> float:
    """How likely a superlative is to be said of a label, by where that stands."""
    sentence, doubt = grounding.sentence, _LESS_USUAL * (series in grounding.index.doubtful)
    is_peak = sentence.has_cue("peak", [said.place])
    if not match:
        return -2 * _LESS_USUAL - doubt
    gap = match.places[0] - said.place if match in grounding.matches[series.axis] else -1
    between = range(said.place + 1, match.places[0] + match.is_exact)
    if (
        0 < gap <= _REACH + 1
        and not sentence.bindings[series.axis].prepositions.isdisjoint(between[:1])
        and not sentence.has_cue("of", between[:1])
    ):
        return _PLACED - doubt  # "Highest in the North"
    if 0 < gap <= _REACH and not series.is_timed:
        return -_LESS_USUAL - doubt  # "The highest stunting"
    return (
        -doubt
        - _LESS_USUAL * (series.is_timed != is_peak)
        - (match not in grounding.clear[series.axis])
        - 0.9 * (gap > 0)
    )


def _peers(grounding: Grounding, found: Sequence[Series]) -> Sequence[Series]:
    """Of the series along one axis, those that the sentence confines its subject to, or else the widest."""
    clear = grounding.clear[found[0].axis]
    confined = [
        one
        for one in found
        if any(all(value.line(one.axis) in match.lines for value in one.values) for match in clear)
    ]
    return confined or [one for one in found if one.level is None] or found


def _facts(
    grounding: Grounding, said: Assertion, series: Series, value: Observation, match: Match | None
) -> dict[int, Fact]:
    """The fact of a superlative, with any others that are listed beside its subject, and those of its runners-up."""
    reach, direction = _reach(grounding, said), 1 if said.kind is Highest else -1
    first, last = [value], match
    named = [
        (one, found[0])
        for one in grounding.clear[series.axis]
        if len(found := members(grounding, series, one)) == 1
    ]
    for step in (1, -1) if match and match in grounding.clear[series.axis] else ():
        last = match
        for other, peer in named[::step]:
            gap = other.places[0] - last.places[-1] if step > 0 else last.places[0] - other.places[-1]
            is_apart = (
                min(other.places[0], last.places[0]) < said.place < max(other.places[0], last.places[0])
            )
            if 0 < gap <= _LONGEST_LINK and peer not in first and other.places[0] in reach and not is_apart:
                first, last = [*first, peer], other
    place = place_of(grounding, said)
    fact: Fact = said.kind(tuple(first), (), series)
    if place > 1 or (len(first) > 1 and fact.test() is None):
        fact = Placing(tuple(first), (), series, direction, place=place)
    following = tuple(
        dict.fromkeys(
            peer
            for other, peer in named
            if reach.stop < other.places[0] < said.scope.stop and peer not in first
        )
    )
    runners = (
        {reach.stop: Placing(following, (), series, direction, place=place + len(first))} if following else {}
    )
    return {said.place: fact, **runners}
