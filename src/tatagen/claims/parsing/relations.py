"""The facts that a comparison or a change asserts of a pair of values, with the numbers that give its size."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from tatagen.claims.parsing.assertions import Assertion
from tatagen.claims.parsing.grounding import Grounding
from tatagen.claims.parsing.options import Option, any_of
from tatagen.claims.parsing.pairs import Pair, Pairing, zones_of
from tatagen.claims.parsing.quantities import in_scale, level, negated, scored_cells, unit_features
from tatagen.claims.parsing.usage import Figure, Use
from tatagen.facts.fact import Fact, Shape
from tatagen.facts.kinds.arithmetic import AbsoluteDifference, PercentChange, Ratio
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.course import SteadyChange
from tatagen.language.numbers import Number
from tatagen.tables.observations import Observation

# In log-odds: what two named labels score above one, and a cell that is itself a change above a pair.
_SECOND_LABEL, _A_CHANGE, _UNMARKED = 1.0, 6.0, -1.0
_NEGLIGIBLE = 8.0


def relation_options(
    grounding: Grounding, said: Assertion, figures: Mapping[int, Figure], pairings: Iterable[Pairing]
) -> Iterator[Option]:
    """The readings of an assertion about two values."""
    yield Option(grounding.weights["null"] + _SECOND_LABEL)
    ranked = sorted(pairings, key=lambda one: -one.score)
    for score, pairs in (one for one in ranked if one.score > ranked[0].score - _NEGLIGIBLE):
        readings = (
            Option(score, facts) for pair in pairs for facts in _facts(grounding, said, figures, pair)
        )
        yield from any_of(readings) or [Option(score)]
    if len(said.sizes) == 1 or (not said.sizes and said.kind is Change and said.direction):
        yield from _changes_in_cells(grounding, said, figures)


def relation(grounding: Grounding, said: Assertion, pair: Pair) -> Fact:
    """What a word such as "rose" or "higher" says of a pair."""
    is_steady = (
        said.kind is Change
        and said.direction
        and pair.series
        and (
            not pair.series.is_timed
            or grounding.sentence.has_cue("steady", range(said.place - 3, said.place + 3))
        )
    )
    kind = SteadyChange if is_steady else said.kind
    return kind((pair.first,), (pair.second,), pair.series, said.direction, is_rough=True)


def _facts(
    grounding: Grounding, said: Assertion, figures: Mapping[int, Figure], pair: Pair
) -> Iterator[dict[int, Fact]]:
    """The facts of an assertion's word and numbers, for each way in which those may be meant."""
    facts = {said.place: relation(grounding, said, pair)} if said.is_worded else {}
    new, base = (pair.second, pair.first) if said.kind.shape is Shape.OVER_TIME else pair[:2]
    for place in said.sizes:
        sized = [Option(0, {place: one}) for one in _sized(grounding, said, place, figures[place], new, base)]
        if place != said.place or not facts or Option(0, facts).holds is not False:
            facts |= any_of(sized)[0].facts
    yield facts


def _sized(
    grounding: Grounding, said: Assertion, place: int, figure: Figure, new: Observation, base: Observation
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
    grounding: Grounding, said: Assertion, figures: Mapping[int, Figure]
) -> Iterator[Option]:
    """The readings in which a cell is itself the change, the difference or the ratio."""
    zones = zones_of(grounding, said.scope, said.scope)
    place = next(iter(said.sizes), said.place)
    figure = figures.get(place)
    number = figure.number if figure else Number(text="0", start=0, readings=(Decimal(0),), hedge="over")
    for score, value in scored_cells(grounding, number, zones) if figure else grounding.cells(zones):
        is_a_change = grounding.index.holds_changes(value)
        if value.amount is None or not (is_a_change or figure):
            continue
        is_signed = said.direction < 0 and (not figure or (figure.use is Use.SIZE and number.readings[0] > 0))
        fact = level(grounding, place, negated(number) if is_signed else number, value)
        units = grounding.weigh(unit_features(grounding.index, number, value)) if figure else -_A_CHANGE / 2
        yield Option(
            score + units + (_A_CHANGE if is_a_change else _UNMARKED), {place: fact}, not is_a_change
        )
