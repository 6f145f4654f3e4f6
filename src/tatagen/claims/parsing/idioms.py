"""Claims that one phrase marks out whole: a gap that narrows, the top three together, a season."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tatagen.claims.parsing.changes import from_and_to, named_times
from tatagen.claims.parsing.grounding import Grounding
from tatagen.claims.parsing.options import Option
from tatagen.claims.parsing.pairs import zones_of
from tatagen.claims.parsing.peers import counterpart, members, named_among, series_through
from tatagen.claims.parsing.quantities import in_scale
from tatagen.claims.parsing.usage import UsedNumber, lead_in
from tatagen.facts.fact import Fact
from tatagen.facts.kinds.arithmetic import AbsoluteDifference, Headcount, Sum
from tatagen.facts.kinds.gap import Gap
from tatagen.facts.kinds.season import Season, whole_years
from tatagen.facts.kinds.share import Concentration
from tatagen.facts.rounding import is_whole
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation

_BEST_CELLS, _NEAR_BEST, _MOST_TOGETHER = 24, 6.0, 20
Figures = Mapping[int, UsedNumber]


class Idiom(NamedTuple):
    """The kind of fact that each of some tokens asserts, the readings, and any other words that it takes."""

    kinds: dict[int, type[Fact]]
    options: list[Option]
    spent: frozenset[int] = frozenset()


def idiom_of(grounding: Grounding, figures: Figures) -> Idiom | None:
    return _gap(grounding, figures) or _top_few(grounding, figures) or _season(grounding, figures)


def _series(grounding: Grounding) -> Iterator[tuple[float, Observation, Series]]:
    """The series through the cells that the sentence best names, each once."""
    whole = range(len(grounding.sentence.tokens))
    cells, seen = grounding.cells(zones_of(grounding, whole, whole))[:_BEST_CELLS], set[Series]()
    for score, value in (one for one in cells if one.score > cells[0].score - _NEAR_BEST):
        for series in series_through(grounding, value):
            if series not in seen and value in series.places:
                seen.add(series)
                yield score, value, series


def _gap(grounding: Grounding, figures: Figures) -> Idiom | None:
    """ "The gap between A and B narrowed from 10 points in 2010 to 4 in 2020"."""
    sentence = grounding.sentence
    found = [(at, way) for cue, way in (("widen", 1), ("narrow", -1)) for at in sentence.places_of(cue)]
    if len(found) != 1 or not (nouns := sentence.places_of("difference")):
        return None
    ((place, way),) = found
    ends = from_and_to(grounding, [at for at in figures if at > place])
    sized = {
        at: end
        for end, at in enumerate(ends)
        if (at is not None and not sentence.has_cue("by", [lead_in(sentence, at)]))
        or (at is not None and None not in ends)
    }
    options = []
    for score, value, series in (one for one in _series(grounding) if one[2].is_timed):
        times = sorted(span[-1] for _, span in named_times(grounding, series, range(len(sentence.tokens))))
        is_since = len(times) == 1 and bool(sentence.places_of("since"))
        first, last = (
            (times[0], times[-1])
            if len(times) > 1
            else (times[0], -1)
            if is_since
            else (0, times[0] if times else -1)
        )
        own = series.values[first], series.values[last]
        for peers in (one for one in series_through(grounding, value) if not one.is_timed):
            named = named_among(grounding, peers, grounding.features) or peers.values
            rival = (
                next((one for one in named if one is not value), None)
                if len(named) == 2 and value in named
                else None
            )
            other = tuple(filter(None, (rival and counterpart(grounding, value, rival, one) for one in own)))
            if len(other) == len(own) and own[0] is not own[1]:
                facts: dict[int, Fact] = {place: Gap(own, other, series, way)}
                for at, end in sized.items():
                    number = in_scale(
                        grounding, dataclasses.replace(figures[at].number, is_percent=False), value
                    )
                    facts[at] = AbsoluteDifference((own[end],), (other[end],), stated=number)
                options.append(Option(score, facts))
    return Idiom({place: Gap} | dict.fromkeys(sized, AbsoluteDifference), options, frozenset(nouns))


def _top_few(grounding: Grounding, figures: Figures) -> Idiom | None:
    """ "The top three together account for 74% of the total"."""
    sentence = grounding.sentence
    numbers = {
        at: one.number for at, one in enumerate(sentence.tokens) if one.number and at not in sentence.repeated
    }
    beside = (
        (word, at) for word in sentence.places_of("foremost") for at in (word + 1, word - 1) if at in numbers
    )
    word, place = next(beside, (0, None))
    if place is None or len(figures.keys() - {place}) != 1:
        return None
    count, (other,) = numbers[place], figures.keys() - {place}
    if count.is_percent or not is_whole(count.readings[0]) or not 1 < count.readings[0] <= _MOST_TOGETHER:
        return None
    number, size, options = figures[other].number, int(count.readings[0]), []
    if not (number.is_percent or sentence.places_of("arithmetic")):
        return None
    # With no label of its own, it speaks of what was just ranked.
    ranked = (
        None if any(at not in sentence.places_of("total") for at in grounding.labelled) else grounding.ranked
    )
    for score, value, series in [(0.0, ranked.values[0], ranked)] if ranked else _series(grounding):
        if not series.is_timed and len(series.exact) > size:
            top = tuple(series.ranked[:size])
            fact = (
                Concentration(top, (), series, stated=number)
                if number.is_percent
                else Sum(top, stated=in_scale(grounding, number, value))
            )
            facts = {other: fact, place: Headcount(top, stated=count)}
            options.append(Option(score + series.is_summed, facts, is_a_guess=fact.derive() is None))
    return Idiom(
        {other: Concentration, place: Headcount}, options, frozenset({word, *sentence.places_of("total")})
    )


def _season(grounding: Grounding, figures: Figures) -> Idiom | None:
    """ "In eight of ten years, it was highest in July"."""
    sentence = grounding.sentence
    words = sentence.places_of("highest")
    counts = [
        at
        for at, token in enumerate(sentence.tokens)
        if token.number and not token.number.is_year and at not in sentence.repeated
    ]
    is_of_years = counts and (sentence.has_cue("duration", range(counts[-1] - 1, counts[-1] + 3)))
    if len(words) != 1 or not is_of_years or len(counts) > 2 or not figures.keys() <= set(counts):
        return None
    numbers = [number for at in counts if (number := sentence.tokens[at].number)]
    options = []
    for score, _, series in _series(grounding):
        years = whole_years(series)
        named = (members(grounding, series, one) for one in grounding.clear[series.axis]) if years else ()
        for values in (one for one in named if len({value.year for value in one}) == len(one) > 1):
            facts: dict[int, Fact] = {words[0]: Season((values[-1],), (), series, stated=numbers[0])}
            if len(counts) > 1 or sentence.has_cue("every", range(counts[0] - 2, counts[0])):
                facts[counts[-1]] = Headcount(tuple(year[0] for year in years), stated=numbers[-1])
            options.append(Option(score, facts))
    return Idiom({words[0]: Season}, options, frozenset(counts)) if options else None
