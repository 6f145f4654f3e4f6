"""The earlier and the later value of a change, from its numbers, its times or the whole series."""

import itertools
from collections.abc import Iterator, Mapping, Sequence, Set

from tatagen.claims.parsing.assertions import Assertion
from tatagen.claims.parsing.grounding import Grounding
from tatagen.claims.parsing.pairs import Pairing, ValuePair, between, preference, zones_of
from tatagen.claims.parsing.peers import members, series_through
from tatagen.claims.parsing.usage import hedges_a_number, lead_in
from tatagen.facts.kinds.change import Change
from tatagen.language.words import words_of
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, Observation, amount_of

_STATED, _NAMED_TIME = 30.0, 3.0
_BEST_CELLS, _NEAR_BEST, _MOST_STEPS = 40, 8.0, 12


def over_time(
    grounding: Grounding, said: Assertion, stated: Mapping[int, Observation], others: Sequence[Assertion]
) -> Iterator[Pairing]:
    """The pairs that a change could run between. `others` are all the sentence's changes."""
    start, end = _stated_ends(grounding, said, stated)
    if start and end and start is not end:
        shared = (one for one in series_through(grounding, start) if one.is_timed and end in one.places)
        yield Pairing(_STATED, [ValuePair(start, end, next(shared, None))])
        return
    found = _timed_series(grounding, said, start or end)
    if found and (start or end or not _is_of_a_level(grounding, said)):
        for series, score in found.items():
            spans = _spans(grounding, said, series, others, start, end)
            pairs = [
                ValuePair(series.values[low], series.values[high], series)
                for low, high in spans
                if low != high
            ]
            yield Pairing(score + _NAMED_TIME, pairs)
    elif not found:
        yield from _without_times(grounding, said)


def from_and_to(grounding: Grounding, places: Sequence[int]) -> tuple[int | None, int | None]:
    """Which of some numbers a change starts from, and which it ends at."""
    sentence = grounding.sentence
    starts = [
        at for at in places if sentence.has_cue("start", (lead_in(sentence, at), lead_in(sentence, at) - 1))
    ]
    if starts:
        later = [at for at in places if at > starts[0]]
        ends = [
            at
            for at in later[:1]
            if not sentence.has_cue("end", [lead_in(sentence, places[0])]) or places[0] == starts[0]
        ]
        return starts[0], next(iter(ends or [at for at in places if at < starts[0]][-1:]), None)
    return None, next(iter(places), None)


def are_all_starts(grounding: Grounding, said: Assertion, places: Sequence[int]) -> bool:
    """Whether the numbers after a change are a list of earlier values: "up from 7 in 2010 and 5 in 2000"."""
    has = grounding.sentence.has_cue
    return (
        len(places) > 1
        and has("start", range(said.place, places[0]))
        and has("joiner", range(*places[-2:]))
        and not has("end", said.after)
    )


def _stated_ends(
    grounding: Grounding, said: Assertion, stated: Mapping[int, Observation]
) -> tuple[Observation | None, Observation | None]:
    places = [at for at in stated if at in said.after]
    if len(places) < 2:
        places = (
            [at for at in stated if at in said.scope]
            if not places or grounding.sentence.has_cue("start", said.after)
            else places
        )
    given = [at for at in stated if at in said.before]
    if given and are_all_starts(grounding, said, places):
        places = [given[-1], places[0]]
    start, end = (stated.get(-1 if at is None else at) for at in from_and_to(grounding, places))
    if end and not start:
        earlier = [value for at, value in stated.items() if at < said.scope.start][-1:]
        # "...from 44% to 75%, and then fell to 65%"
        for other in [stated[at] for at in places[1:2]] or earlier:
            for series in series_through(grounding, end):
                if series.is_timed and other in series.places and end in series.places and other is not end:
                    start, end = sorted((other, end), key=series.places.__getitem__)
                    return start, end
    return start, end


def _timed_series(grounding: Grounding, said: Assertion, known: Observation | None) -> dict[Series, float]:
    """The series over time that a change could be in, each with the score of its best cell."""
    if known and (
        own := [one for one in series_through(grounding, known) if one.is_timed and known in one.places]
    ):
        return {own[0]: _STATED}
    cells = grounding.cells(zones_of(grounding, said.scope, said.scope))[:_BEST_CELLS]
    found: dict[Series, float] = {}
    for score, value in (one for one in cells if one.score > cells[0].score - _NEAR_BEST):
        for series in series_through(grounding, value):
            if series.is_timed and value in series.places:
                found.setdefault(series, score + preference(grounding, value))
    return found


def named_times(grounding: Grounding, series: Series, scope: range) -> list[tuple[int, range]]:
    """Where each time in a stretch is named, and the places in a series that it covers."""
    found: dict[int, range] = {}
    for match in grounding.clear[series.axis]:
        if match.places[0] in scope and (values := members(grounding, series, match)):
            found.setdefault(match.places[0], range(series.places[values[0]], series.places[values[-1]] + 1))
    return list(found.items())


def _spans(
    grounding: Grounding,
    said: Assertion,
    series: Series,
    others: Sequence[Assertion],
    start: Observation | None,
    end: Observation | None,
) -> list[tuple[int, int]]:
    """The first and last place of each span that could be meant. "Rose in 2010" is since the time before."""
    has, last = grounding.sentence.has_cue, len(series.values) - 1
    # What follows "than" is another claim's.
    stop = next(
        (at for at in said.after if has("than", [at]) and not hedges_a_number(grounding.sentence, at)),
        said.scope.stop,
    )
    times = named_times(grounding, series, range(said.scope.start, stop))
    is_alike = len({one.direction for one in others}) == 1
    if not times and len(others) > 1 and (is_alike or not _are_phases(grounding, series, others)):
        times = named_times(grounding, series, range(len(grounding.sentence.tokens)))
    known = [series.places[one] for one in (start, end) if one and one in series.places]
    spans = [span for _, span in times] + [
        range(at, at + 1) for at in known if not any(at in span for _, span in times)
    ]
    if len({span.start for span in spans}) > 1:
        first, *_, final = sorted(spans, key=lambda span: span.start)
        is_listed = (
            len(times) == 2
            and not any(
                has(cue, range(times[0][0] - 3, times[0][0])) for cue in ("start", "between", "since")
            )
            and has("joiner", [times[1][0] - 1])
        )
        ends = [(first[0], final[-1]), (first[-1], final[-1]), (first[0], final[0])]
        return [(max(first[0] - 1, 0), final[-1]), *ends] if is_listed else ends
    is_a_phase = said.kind is Change and has("phase", said.scope) and len(others) == 1
    if not spans:
        return (
            []
            if is_a_phase
            else (
                _phase(said, series, others)
                if len({one.direction for one in others}) > 1 and _are_phases(grounding, series, others)
                else [(0, last)]
            )
        )
    span = spans[0]
    is_start = bool(start) or bool(
        times and not end and any(has(cue, range(times[0][0] - 2, times[0][0])) for cue in ("since", "start"))
    )
    # "In 2018 it was 110. This is up 10% from 2015."
    if is_start and (reached := _time_reached(grounding, said, series)) > span[0]:
        return [(span[0], reached), *[(span[0], last)] * has("since", said.scope)]
    if (is_start and span[0] < last) or span[-1] == 0:
        return [(span[0], last), *([(span[0], span[0] + 1)] if has("after", said.scope) else [])]
    if span[0] == 0:  # The first month of a series of days
        return [(0, last), (0, span[-1])]
    steps = [(span[0] - 1, span[-1]), *_a_year_before(series, span[-1])] if span[0] else []
    if has("previous", said.scope):
        return steps
    if is_a_phase and end:
        return (
            steps
            if said.direction * (amount_of(end) - amount_of(series.values[max(span[0] - 1, 0)])) > 0
            else []
        )
    # "It rose until 2009, and then fell until 2014"
    turns = [
        own[-1] for _, own in named_times(grounding, series, range(said.scope.start)) if own[-1] < span[0]
    ]
    turns = turns or [
        series.places[one]
        for one in [series.labelled.get(grounding.start)]
        if one and series.places[one] < span[0]
    ]
    whole = [(span[0], span[-1]), *((turn, span[-1]) for turn in turns[-1:]), (0, span[-1])]
    is_an_end = end or (times and has("until", [times[0][0] - 1]))
    return [*whole, *steps] if is_an_end or not steps else [*steps, whole[0]]


def _time_reached(grounding: Grounding, said: Assertion, series: Series) -> int:
    """The place of the time that the sentence before gave, if a change's subject points back to it, or -1."""
    earlier = grounding.earlier[series.axis] if grounding.sentence.has_cue("anaphor", said.before) else ()
    values = (value for match in earlier for value in members(grounding, series, match))
    return max((series.places[value] for value in values), default=-1)


def time_before(grounding: Grounding, value: Observation, word: int) -> Observation | None:
    """The value that comes before another by the words at a place, such as "previous year"."""
    tokens, text = grounding.sentence.tokens, grounding.sentence.text
    phrase = text[tokens[word].start : tokens[min(word + 1, len(tokens) - 1)].end]
    is_a_year = bool(grounding.index.reading.words.found("years", phrase))
    for series in (one for one in series_through(grounding, value) if one.is_timed and one.places.get(value)):
        place, period = series.places[value], series.period_of(value)
        if is_a_year and period and not period.is_annual:
            return next((series.values[at] for at, _ in _a_year_before(series, place)), None)
        before = series.values[place - 1]
        is_skipped = is_a_year and value.year and before.year and value.year - before.year != 1
        return None if is_skipped else before
    return None


def _a_year_before(series: Series, place: int) -> list[tuple[int, int]]:
    period = series.values[place].heading(series.axis).period
    if not period or period.is_annual or not period.keys[-1]:
        return []
    wanted = (period.keys[-1][0] - 1, *period.keys[-1][1:])
    periods = (value.heading(series.axis).period for value in series.values[:place])
    return [(at, place) for at, one in enumerate(periods) if one and one.keys[-1] == wanted]


def _are_phases(grounding: Grounding, series: Series, others: Sequence[Assertion]) -> bool:
    """Whether several changes are of one series, as in "rose, then fell", and not each of its own."""
    later = range(others[1].scope.start, len(grounding.sentence.tokens))
    return not any(
        one.places[0] in later and not members(grounding, series, one)
        for axis in AXES
        for one in grounding.clear[axis]
    )


def _phase(said: Assertion, series: Series, others: Sequence[Assertion]) -> list[tuple[int, int]]:
    """The span of one of two changes that meet at a series' peak or trough."""
    if len(others) != 2 or not said.direction or not all(one.direction for one in others):
        return []
    last = len(series.values) - 1
    turn = max(range(last + 1), key=lambda at: others[0].direction * amount_of(series.values[at]))
    span = (0, turn) if said is others[0] else (turn, last)
    return [span if span[0] != span[1] else (0, last)]


def _is_of_a_level(grounding: Grounding, said: Assertion) -> bool:
    """Whether the table holds rates of change, and the sentence is about the thing that changes at them."""
    return (
        bool(_change_words(grounding))
        and grounding.index.reading.are_percentages
        and not names_a_change(grounding, said)
        and not (grounding.start and grounding.sentence.places_of("anaphor"))
    )


def names_a_change(grounding: Grounding, said: Assertion) -> bool:
    """Whether what rises or falls is itself a change that the table holds, as in "growth fell"."""
    text, tokens = grounding.sentence.text, grounding.sentence.tokens
    others = (text[one.start : one.end] for at, one in enumerate(tokens) if at != said.place)
    return bool(named := _change_words(grounding)) and any(
        not named.isdisjoint(words_of(one)) for one in others
    )


def _change_words(grounding: Grounding) -> Set[str]:
    reading = grounding.index.reading
    return reading.words.found("changes", " ".join([reading.title, reading.unit, *grounding.index.measures]))


def _without_times(grounding: Grounding, said: Assertion) -> Iterator[Pairing]:
    """The pairs of "falls from the poorest to the richest", and of "falls with wealth"."""
    has = grounding.sentence.has_cue
    for clear in grounding.clear:
        for one, other in itertools.pairwise(match for match in clear if match.places[0] in said.scope):
            before = range(one.places[0] - 3, one.places[0])
            if one.lines.isdisjoint(other.lines) and (has("between", before) or has("start", before)):
                sides = range(said.scope.start, other.places[0]), range(other.places[0], said.scope.stop)
                yield from between(grounding, *sides, said.scope)
                return
    if (
        said.direction
        and not said.sizes
        and not said.scope.start
        and not grounding.sentence.bindings[0].numbers
        and any(
            has(cue, range(said.place + 1, len(grounding.sentence.tokens)))
            for cue in ("with", "rise", "fall")
        )
    ):
        for score, value in grounding.cells(zones_of(grounding, said.scope, said.scope))[:_MOST_STEPS]:
            for series in series_through(grounding, value):
                if (
                    2 < len(series.values) <= _MOST_STEPS
                    and value is series.values[0]
                    and series not in grounding.index.doubtful
                ):
                    yield Pairing(
                        score + 2 * _NAMED_TIME, [ValuePair(series.values[0], series.values[-1], series)]
                    )
