"""The values that "highest", "second largest", "most" and "ranges from" are said of."""

from collections.abc import Iterator, Mapping, Sequence

from tatagen.claims.mentions import LabelMatch
from tatagen.claims.parsing.assertions import Assertion
from tatagen.claims.parsing.grounding import Grounding
from tatagen.claims.parsing.options import Option, any_of
from tatagen.claims.parsing.pairs import preference, zones_of
from tatagen.claims.parsing.peers import members, series_through, within_its_time
from tatagen.claims.parsing.usage import ordinal_at
from tatagen.facts.fact import Fact
from tatagen.facts.kinds.ranking import Highest, Placing
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation, amount_of

# In tokens: between the names of a list, and from a superlative to what it is said of.
_LONGEST_LINK, _REACH = 5, 3
# The same, back from a superlative to its ordinal.
_ORDINAL_REACH = 6
# In log-odds.
_STATED, _PLACED, _LESS_USUAL, _NEAR_BEST = 30.0, 3.0, 3.0, 7.0
_BEST_CELLS = 24


def one(grounding: Grounding, said: Assertion, stated: Mapping[int, Observation]) -> Iterator[Option]:
    """The readings of a word about one value: that stated beside it, or else that named."""
    clauses = grounding.sentence.clauses
    yield Option(grounding.weights["null"])
    values = [value for at, value in stated.items() if clauses[at] == clauses[said.place]]
    cells = (
        [(_STATED, values[0])]
        if len(values) == 1
        else grounding.cells(zones_of(grounding, said.scope, said.scope))
    )
    yield from (
        Option(score, {said.place: said.kind((value,))})
        for score, value in cells
        if value.is_percent and (values or grounding.used(value) or len(cells) == 1)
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
            Option(0, {said.place: said.kind((values[0],), (values[1],), series)}) for series in shared
        )


def among(grounding: Grounding, said: Assertion, stated: Mapping[int, Observation]) -> Iterator[Option]:
    """The readings that place the named rows or columns, or else the stated value, among their peers."""
    yield Option(grounding.weights["null"] - 1)
    sentence = grounding.sentence
    own = _own_value(grounding, said, stated)
    cells = grounding.cells(zones_of(grounding, _reach(grounding, said), said.scope), [own] if own else [])
    chosen = [
        one
        for one in cells[:_BEST_CELLS]
        if one.score > cells[0].score - _NEAR_BEST and one.value.amount is not None
    ]
    # What peaked in May did so on one of its days.
    end = max if said.kind is Highest else min
    peaks = {
        end(within_its_time(grounding, value) or [value], key=amount_of): score
        for score, value in chosen[::-1]
    }
    for value, score in peaks.items() if not own else [(own, _STATED)]:
        readings: dict[LabelMatch | None, list[tuple[float, Series]]] = {}
        through = series_through(grounding, value)
        for series in through:
            match = _subject(grounding, said, series, value)
            # A parent with peers of its own is ranked among those, and not among its parts.
            has_peers = any(one.axis == series.axis and value in one.places for one in through)
            is_a_subject = value is not series.total or (
                match and sentence.has_cue("place", [match.places[0] - 1]) and not has_peers
            )
            # What is lowest in each of a series' values is so among other peers.
            is_all = match and len(grounding.lists.get(match, ())) >= len(series.values)
            if is_a_subject and (match or own) and not is_all:
                readings.setdefault(match, []).append((_prior(grounding, said, series, match), series))
        best = max((found[0][0] for found in readings.values()), default=0)
        score += preference(grounding, value)
        options = [
            Option(score + found[0][0] - best, _facts(grounding, said, one, value, match))
            for match, found in sorted(readings.items(), key=lambda pair: -pair[1][0][0])
            for one in _peers(grounding, [series for _, series in found])
        ]
        # Of the ways in which a value may be the highest, a writer may mean any that the words suit as well.
        yield from any_of(one for one in options if one.score > score - 1)


def place_of(grounding: Grounding, said: Assertion) -> int:
    """The place that an ordinal gives, as in "the second highest", or else 1."""
    sentence = grounding.sentence
    # "Ranked second", and "the second number of orders that is highest", as French has it.
    after = [said.place + 1] * sentence.has_cue("ranked", [said.place])
    for at in (*after, *range(said.place, max(said.place - _ORDINAL_REACH, -1), -1)):
        is_own = at < len(sentence.tokens) and sentence.clauses[at] == sentence.clauses[said.place]
        is_near = at >= said.place - 2 or (at > 0 and not sentence.tokens[at - 1].terms)
        if (
            is_own
            and is_near
            and at not in grounding.labelled
            and (place := ordinal_at(grounding.index, sentence, at))
        ):
            return place
    return 1


def _own_value(
    grounding: Grounding, said: Assertion, stated: Mapping[int, Observation]
) -> Observation | None:
    """The value of a number that is given as the highest, where the sentence does not call another row so."""
    after = [value for at, value in stated.items() if at in _reach(grounding, said) and at > said.place]
    before = [value for at, value in stated.items() if at in said.before]
    # Arabic says "17% at the least", so the number after such a phrase is another claim's.
    is_postposed = before and grounding.sentence.has_cue("postposed", [said.place])
    return before[-1] if is_postposed else next(iter(after[:1] or before[-1:]), None)


def _reach(grounding: Grounding, said: Assertion) -> range:
    """An assertion's scope up to any runners-up."""
    stop = next((at for at in said.after if grounding.sentence.has_cue("followed", [at])), said.scope.stop)
    return range(said.scope.start, stop)


def _subject(grounding: Grounding, said: Assertion, series: Series, value: Observation) -> LabelMatch | None:
    """The match that tells a value from its peers, nearest to the superlative."""
    line, label, reach = value.line(series.axis), series.label_of(value), _reach(grounding, said)
    texts = {label, *(one.text for one in value.heading(series.axis).asides)}
    found = [
        match
        for axis, match in grounding.used(value)
        if axis == series.axis
        and line in match.lines
        and not texts.isdisjoint(match.texts)
        and match.coverage > 0.3
        if grounding.is_carried(match) or (match.places[0] in reach and match not in grounding.spans)
    ]
    return max(found, key=lambda one: (one in grounding.clear[series.axis], one.coverage), default=None)


def _prior(grounding: Grounding, said: Assertion, series: Series, match: LabelMatch | None) -> float:
    """How likely a superlative is to be said of a label, by where that stands."""
    sentence, doubt = grounding.sentence, _LESS_USUAL * (series in grounding.index.doubtful)
    is_peak = sentence.has_cue("peak", [said.place])
    if not match:
        return -2 * _LESS_USUAL - doubt
    match = grounding.lists.get(match, [match])[0]
    gap = -1 if grounding.is_carried(match) else match.places[0] - said.place
    between = range(said.place + 1, match.places[0] + match.is_exact)
    if (
        0 < gap <= _REACH + 1
        and not sentence.bindings[series.axis].prepositions.isdisjoint(between[:1])
        and not sentence.has_cue("of", between[:1])
    ):
        return _PLACED - doubt  # "Highest in the North"
    is_after_a_preposition = match.places[0] - 1 in sentence.bindings[series.axis].prepositions
    is_over_time = grounding.index.has_times and not series.is_timed
    if (
        0 < said.place - match.places[-1] <= _REACH
        and is_over_time
        and not (is_after_a_preposition or doubt or is_peak)
    ):
        return _PLACED  # "The North was highest in 2020"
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


def _subjects(
    grounding: Grounding,
    said: Assertion,
    named: Sequence[tuple[LabelMatch, Observation]],
    value: Observation,
    match: LabelMatch,
) -> list[Observation]:
    """A value and the peers that "and" joins to it, on its side of the superlative."""
    reach, found = _reach(grounding, said), {value: match}
    for step in (1, -1):
        last = match
        for other, peer in named[::step]:
            gap = other.places[0] - last.places[-1] if step > 0 else last.places[0] - other.places[-1]
            is_apart = (other.places[0] < said.place) != (last.places[0] < said.place)
            if 0 < gap <= _LONGEST_LINK and peer not in found and other.places[0] in reach and not is_apart:
                found[peer] = last = other
    places = [at for one in found.values() for at in one.places]
    return list(found) if grounding.sentence.has_cue("joiner", range(min(places), max(places))) else [value]


def _facts(
    grounding: Grounding, said: Assertion, series: Series, value: Observation, match: LabelMatch | None
) -> dict[int, Fact]:
    """The fact of a superlative, with all that are listed as its subject, and that of its runners-up."""
    reach, direction = _reach(grounding, said), 1 if said.kind is Highest else -1
    clear = grounding.clear[series.axis]
    # "10kg to 100kg" is not named by "1kg to 10kg (100)".
    quoted = {at for one in clear if one.is_exact for at in one.places}
    named = [
        (one, found[0])
        for one in clear
        if len(found := members(grounding, series, one)) == 1
        and (one.is_exact or quoted.isdisjoint(one.places))
    ]
    first = (
        _subjects(grounding, said, named, value, match)
        if match and match in grounding.clear[series.axis]
        else [value]
    )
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
