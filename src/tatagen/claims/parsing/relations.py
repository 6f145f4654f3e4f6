"""The facts that a comparison or a change asserts of a pair of values, with the numbers that size it."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from tatagen.claims.mentions import LabelMatch
from tatagen.claims.parsing.assertions import Assertion
from tatagen.claims.parsing.changes import named_times, names_a_change
from tatagen.claims.parsing.grounding import Grounding
from tatagen.claims.parsing.options import NEGLIGIBLE, Option, any_of
from tatagen.claims.parsing.pairs import Pairing, ValuePair, zones_of
from tatagen.claims.parsing.peers import counterpart, members, series_through
from tatagen.claims.parsing.quantities import in_scale, level, negated, scored_cells, unit_features
from tatagen.claims.parsing.usage import Use, UsedNumber
from tatagen.facts.fact import Fact, Shape
from tatagen.facts.kinds.arithmetic import AbsoluteDifference, PercentChange, Ratio
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.course import GreaterChange, Overtaking, SteadyChange
from tatagen.facts.kinds.quantified import Quantified
from tatagen.language.numbers import Number
from tatagen.tables.observations import Observation

# In log-odds: what two named labels score above one, and a cell that is itself a change above a pair.
_SECOND_LABEL, _A_CHANGE, _UNMARKED = -0.5, 6.0, -1.0
_UNUSED = -1.0
_Sides = tuple[tuple[Observation, ...], tuple[Observation, ...]]


def relation_options(
    grounding: Grounding, said: Assertion, figures: Mapping[int, UsedNumber], pairings: Iterable[Pairing]
) -> Iterator[Option]:
    """The readings of an assertion about two values."""
    yield Option(grounding.weights["null"] + _SECOND_LABEL)
    quoted = {
        one for found in grounding.clear for one in found if one.is_exact and one.places[0] in said.scope
    }
    ranked = sorted((_less_unused(grounding, one, quoted) for one in pairings), key=lambda one: -one.score)
    for score, pairs in (one for one in ranked if one.score > ranked[0].score - NEGLIGIBLE):
        readings = (
            Option(score, facts) for pair in pairs for facts in _facts(grounding, said, figures, pair)
        )
        yield from any_of(readings) or [Option(score)]
    is_a_sign = (
        not said.sizes
        and said.kind is Change
        and said.direction
        and not names_a_change(grounding, said)
        and not any(map(grounding.sentence.places_of, ("more", "less")))
    )
    is_in_points = any(grounding.sentence.has_cue("points", [at + 1]) for at in said.sizes)
    has_levels = any(figure.use is Use.LEVEL for figure in figures.values())
    if (len(said.sizes) == 1 and not (is_in_points and has_levels and ranked)) or is_a_sign:
        yield from _changes_in_cells(grounding, said, figures)


def _less_unused(grounding: Grounding, pairing: Pairing, quoted: set[LabelMatch]) -> Pairing:
    """A pairing, less likely for each quoted label that it leaves out."""
    used = {
        at
        for pair in pairing.pairs[:1]
        for value in pair[:2]
        for _, one in grounding.used(value)
        for at in one.places
    }
    unused = {one.places for one in quoted if used.isdisjoint(one.places)}
    return pairing._replace(score=pairing.score + _UNUSED * len(unused)) if used else pairing


def greater_changes(
    grounding: Grounding, said: Assertion, change: Assertion, pairings: Iterable[Pairing]
) -> Iterator[Option]:
    """The readings of "A grew more than B", and of "it grew faster in one year than in another"."""
    yield Option(grounding.weights["null"] + _SECOND_LABEL)
    is_relative = grounding.sentence.has_cue("proportional", [said.place])
    for score, pair in ((one.score, pair) for one in pairings for pair in one.pairs):
        sides = next(_side_by_side(grounding, said, pair), None) or _steps_to(grounding, pair)
        if sides:
            first, second = sides[:: said.direction or 1]
            yield Option(
                score,
                {
                    said.place: GreaterChange(
                        first, second, direction=change.direction, is_relative=is_relative
                    )
                },
            )


def _steps_to(grounding: Grounding, pair: ValuePair) -> _Sides | None:
    """The step that ends at each of two times of one series."""
    for series in series_through(grounding, pair.first):
        if (
            series.is_timed
            and (one := series.places.get(pair.first))
            and (other := series.places.get(pair.second))
        ):
            return (series.values[one - 1], pair.first), (series.values[other - 1], pair.second)
    return None


def relation(grounding: Grounding, said: Assertion, pair: ValuePair) -> Fact:
    """What a word such as "rose" or "higher" says of a pair."""
    clauses = grounding.sentence.clauses
    near = [
        at
        for at in said.scope
        if -3 <= at - said.place < 3 or (at > said.place and clauses[at] == clauses[said.place])
    ]
    series, has = pair.series, grounding.sentence.has_cue
    period = series and pair.first.heading(series.axis).period
    is_yearly = period and period.is_annual and not said.sizes and has("yearly", near)
    is_steady = (
        said.kind is Change
        and said.direction
        and series
        and (not series.is_timed or has("steady", near) or is_yearly)
    )
    kind = SteadyChange if is_steady else said.kind
    return kind((pair.first,), (pair.second,), pair.series, said.direction, is_rough=True)


def _facts(
    grounding: Grounding, said: Assertion, figures: Mapping[int, UsedNumber], pair: ValuePair
) -> Iterator[dict[int, Fact]]:
    """The facts of an assertion's word and numbers, for each way in which those may be meant."""
    if grounding.sentence.has_cue("overtake", [said.place]):
        for sides in _side_by_side(grounding, said, pair):
            yield {said.place: Overtaking(*sides)}
        return
    pairs = _pair_of_each(grounding, said, pair)
    facts = {said.place: relation(grounding, said, pair)} if said.is_worded else {}
    if facts and len(cases := tuple(relation(grounding, said, one) for one in dict.fromkeys(pairs))) > 1:
        facts[said.place] = Quantified.every(cases)
    for place, own in zip(said.sizes, pairs, strict=True):
        new, base = (own.second, own.first) if said.kind.shape is Shape.OVER_TIME else own[:2]
        sized = [Option(0, {place: one}) for one in _sized(grounding, said, place, figures[place], new, base)]
        if place != said.place or not facts or Option(0, facts).holds is not False:
            facts |= any_of(sized)[0].facts
    yield facts


def _pair_of_each(grounding: Grounding, said: Assertion, pair: ValuePair) -> list[ValuePair]:
    """The pair of each size. In "A and B rose by 5 and 3", each label has its own, in order."""
    for series in series_through(grounding, pair.first) if len(said.sizes) > 1 else ():
        matches = (one for one in grounding.clear[series.axis] if one.places[0] in said.scope)
        named = dict.fromkeys(value for one in matches for value in members(grounding, series, one))
        if len(named) == len(said.sizes) and pair.first in named and pair.second not in series.places:
            seconds = (counterpart(grounding, pair.first, pair.second, one) for one in named)
            found = [ValuePair(one, other) for one, other in zip(named, seconds, strict=True) if other]
            if len(found) == len(named):
                return found
    return [pair] * len(said.sizes)


def _side_by_side(grounding: Grounding, said: Assertion, pair: ValuePair) -> Iterator[_Sides]:
    """Each side's earlier and later value: between two named times, at or by one, or over all of them."""
    for series in series_through(grounding, pair.first):
        if series.is_timed and pair.first in series.places and pair.second not in series.places:
            times = sorted(span[-1] for _, span in named_times(grounding, series, said.scope))
            last = times[-1] if times else len(series.values) - 1
            is_a_step = len(times) == 1 and not grounding.sentence.has_cue("until", said.scope)
            first = times[0] if len(times) > 1 else max(last - 1, 0) * is_a_step
            own = series.values[first], series.values[last]
            other = tuple(filter(None, (counterpart(grounding, pair.first, pair.second, one) for one in own)))
            if len(other) == len(own) and first < last:
                yield own, other


def _sized(
    grounding: Grounding, said: Assertion, place: int, figure: UsedNumber, new: Observation, base: Observation
) -> Iterator[Fact]:
    number = figure.number
    if figure.use is Use.MULTIPLE:
        yield from _multiples(said, number, new, base)
        return
    number = dataclasses.replace(number, readings=tuple(map(abs, number.readings)))
    is_in_points = grounding.sentence.has_cue("points", [place + 1])
    if number.is_percent and not is_in_points:
        yield PercentChange((new,), (base,), stated=number)
        return
    number = dataclasses.replace(number, is_percent=False)
    yield AbsoluteDifference((new,), (base,), stated=in_scale(grounding, number, new))
    if new.measure.scale.factor == 1 < number.scale and not new.measure.scale.text:
        bare = dataclasses.replace(
            number, readings=tuple(one / number.scale for one in number.readings), scale=1
        )
        yield AbsoluteDifference((new,), (base,), stated=bare)


def _multiples(said: Assertion, number: Number, new: Observation, base: Observation) -> Iterator[Fact]:
    if number.share:  # "Half as many"
        number = dataclasses.replace(
            number, readings=(number.readings[0] / 100,), is_percent=False, share=None, is_spelt=True
        )
    # "Three times lower"
    is_inverse = said.direction < 0 and number.readings[0] > 1
    yield Ratio((base,), (new,), stated=number) if is_inverse else Ratio((new,), (base,), stated=number)


def _changes_in_cells(
    grounding: Grounding, said: Assertion, figures: Mapping[int, UsedNumber]
) -> Iterator[Option]:
    """The readings in which a cell is itself the change, the difference or the ratio."""
    zones = zones_of(grounding, said.scope, said.scope)
    place = next(iter(said.sizes), said.place)
    figure = figures.get(place)
    number = figure.number if figure else Number(text="0", start=0, readings=(Decimal(0),), hedge="over")
    if not (figure or grounding.index.has_changes):
        return
    for score, value in scored_cells(grounding, number, zones) if figure else grounding.cells(zones):
        is_a_multiple = figure and figure.use is Use.MULTIPLE
        is_a_change = (
            grounding.index.holds_ratios(value) if is_a_multiple else grounding.index.holds_changes(value)
        )
        if value.amount is None or not (is_a_change or figure):
            continue
        is_signed = said.direction < 0 and (not figure or (figure.use is Use.SIZE and number.readings[0] > 0))
        fact = level(grounding, place, negated(number) if is_signed else number, value)
        units = grounding.weigh(unit_features(grounding.index, number, value)) if figure else -_A_CHANGE / 2
        yield Option(
            score + units + (_A_CHANGE if is_a_change else _UNMARKED), {place: fact}, not is_a_change
        )
