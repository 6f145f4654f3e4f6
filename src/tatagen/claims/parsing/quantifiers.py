"""Claims about every, most, none or so many of a table's lines, and about the largest of their changes."""

import dataclasses
import itertools
from collections.abc import Mapping
from typing import NamedTuple

from tatagen.claims.mentions import LabelMatch
from tatagen.claims.parsing.assertions import Assertion
from tatagen.claims.parsing.grounding import Grounding
from tatagen.claims.parsing.line_counts import names_the_lines
from tatagen.claims.parsing.options import Option
from tatagen.claims.parsing.peers import counterpart, listed_with, named_among, series_through
from tatagen.claims.parsing.usage import Use, UsedNumber
from tatagen.facts.fact import Fact, Shape
from tatagen.facts.kinds.arithmetic import Headcount
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.course import LargestChange, SteadyChange
from tatagen.facts.kinds.quantified import Quantified
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, Observation

_WORDS = ("every", "most", "none", "some")
_MOST_CASES, _REACH = 2000, 4


class Quantifier(NamedTuple):
    """Words such as "every district", "only Pana" and "two of the three years".

    Attributes:
        place: Where its word or number is.
        word: `every`, `most`, `none`, `some`, `only` or `count`.
        is_timed: Whether it ranges over times.
        total: The place of the number that says of how many.
    """

    place: int
    word: str
    is_timed: bool = False
    total: int | None = None


def quantifier_of(grounding: Grounding, figures: Mapping[int, UsedNumber]) -> Quantifier | None:
    sentence, index = grounding.sentence, grounding.index
    tokens, named = (
        sentence.tokens,
        {at for found in grounding.clear for one in found if one.is_exact for at in one.places},
    )
    counts = [at for at, figure in figures.items() if figure.use is Use.COUNT]
    for place in sorted(
        {*counts, *(at for cue in (*_WORDS, "only") for at in sentence.places_of(cue))} - named
    ):
        if sentence.has_cue("every", [place]) and _is_the_other_side(grounding, place):
            continue
        word = next((one for one in _WORDS if sentence.has_cue(one, [place])), None)
        # "The three regions" are all of them.
        word = "count" if place in counts and not sentence.has_cue("definite", [place - 1]) else word
        following = [at for at in counts if place < at <= place + _REACH]
        if word and following and figures[following[0]].number.readings[0] in index.dimension_sizes:
            nouns = tokens[following[0] + 1 : following[0] + 2]
            if not any(index.time_terms.intersection(one.terms) for one in nouns):
                return Quantifier(place, word, total=following[0])
        for at in range(place + 1, min(place + 1 + _REACH, len(tokens))) if word else ():
            is_timed = index.has_times and (
                ("duration" in tokens[at].cues and "age" not in tokens[at].cues)
                or index.time_terms.intersection(tokens[at].terms)
            )
            if word and (is_timed or names_the_lines(index, sentence.text, tokens[at])):
                total = next((one for one in counts if place < one < at), None)
                return Quantifier(place, word, bool(is_timed), total)
            if tokens[at].terms and not tokens[at].number:
                break
        is_beside = any(0 < one.places[0] - place <= 2 for found in grounding.clear for one in found)
        is_the_only = place + 1 < len(tokens) and names_the_lines(index, sentence.text, tokens[place + 1])
        if sentence.has_cue("only", [place]) and (is_beside or is_the_only):
            return Quantifier(
                place, "only", is_the_only and bool(index.time_terms.intersection(tokens[place + 1].terms))
            )
    return None


def _is_the_other_side(grounding: Grounding, place: int) -> bool:
    """Whether an "all" is that of "than all the other districts", which makes one ranking."""
    has = grounding.sentence.has_cue
    return has("than", range(place - 5, place)) and has("other", range(place - 2, place + 4))


def quantified(
    grounding: Grounding, quantifier: Quantifier, figures: Mapping[int, UsedNumber], place: int, fact: Fact
) -> dict[int, Fact] | None:
    """The facts of a quantifier and its numbers, given the `fact` at a `place` of one of its cases."""
    if (
        quantifier.is_timed
        and type(fact) in (Change, SteadyChange)
        and fact.direction
        and fact.series
        and fact.series.is_timed
    ):
        steps = SteadyChange(fact.first, fact.second, fact.series, fact.direction)
        if quantifier.word == "every" and quantifier.total is None and not _has_exceptions(grounding):
            return {place: steps}
        domain: Series | None = fact.series
        cases: dict[Observation, Fact] = {
            two: Change((one,), (two,), domain, fact.direction) for one, two, _ in steps.moves
        }
    elif domain := _domain(grounding, fact, quantifier):
        cases = {
            value: case for value in domain.values[:_MOST_CASES] if (case := moved_to(grounding, fact, value))
        }
    if not domain:
        return None
    named = named_among(
        grounding, domain, _after(grounding, "except") if quantifier.word != "only" else grounding.features
    )
    excepted = [cases.pop(value) for value in named if value in cases]
    if (
        not cases
        or len(domain.values) > _MOST_CASES
        or not (counts := _counts(quantifier, figures, len(cases)))
    ):
        return None
    facts: dict[int, Fact] = {place: Quantified.of(tuple(cases.values()), counts)}
    if excepted:  # An exception is one only if it differs from the rest.
        wanted = range(len(excepted), len(excepted) + 1) if quantifier.word in ("only", "none") else range(1)
        facts[quantifier.place] = Quantified.of(tuple(excepted), wanted)
    elif quantifier.word == "only":
        return None
    if quantifier.total is not None:
        # Those that lack a value at either end may go uncounted.
        is_of_cases = len(cases) == figures[quantifier.total].number.readings[0] and not excepted
        facts[quantifier.total] = Headcount(
            tuple(cases) if is_of_cases else domain.values, stated=figures[quantifier.total].number
        )
    return facts


def for_each_listed(grounding: Grounding, said: Assertion, option: Option) -> Option:
    """A reading as a claim about all the labels of a list: "rose in A and B", "higher than A and B"."""
    if not (fact := option.facts.get(said.place)) or fact.stated or len(fact.second) > 1:
        return option
    first, own = fact.first[0], fact.series.places if fact.series else {}
    cases: list[Fact | None] = [fact]
    for other in listed_with(grounding, first, said.scope):
        if other not in own and other not in fact.values:
            # In "A and B are higher than C", C is the other side for both.
            is_in_line = fact.shape is Shape.VERSUS and any(
                other.line(axis) == first.line(axis) == fact.second[0].line(axis) for axis in AXES
            )
            cases.append(
                dataclasses.replace(fact, first=(other,)) if is_in_line else moved_to(grounding, fact, other)
            )
    if fact.shape is Shape.VERSUS:
        seconds = (one for one in listed_with(grounding, fact.second[0], said.after) if one is not first)
        cases += [
            dataclasses.replace(fact, second=(one,))
            for one in seconds
            if one.row == first.row or one.column == first.column
        ]
    found = tuple(filter(None, cases))
    return (
        option._replace(facts={**option.facts, said.place: Quantified.every(found)})
        if len(found) > 1
        else option
    )


def largest_change(grounding: Grounding, fact: Fact) -> LargestChange | None:
    """The claim that a change is the largest of its peers' changes, or else of its series' steps."""
    if not isinstance(fact, Change) or not fact.series or not fact.direction:
        return None
    peers = (
        one
        for one in series_through(grounding, fact.first[0])
        if not one.is_timed and fact.first[0] in one.places
    )
    domain = next((one for one in peers if named_among(grounding, one, grounding.features)), None)
    if domain:
        moved = (moved_to(grounding, fact, value) for value in domain.values[:_MOST_CASES])
        rivals = [(one.first[0], one.second[0]) for one in moved if one]
    elif fact.series.places[fact.second[0]] - fact.series.places[fact.first[0]] == 1:
        rivals = list(itertools.pairwise(fact.series.values))
    else:
        return None
    return LargestChange(fact.first, fact.second, fact.series, fact.direction, rivals=tuple(rivals))


def _domain(grounding: Grounding, fact: Fact, quantifier: Quantifier) -> Series | None:
    """The series of cases, which is not the one that the fact itself lies along."""
    value, own = fact.first[0], [*fact.second, *(fact.series.values if fact.series else ())]
    found = [
        series
        for series in series_through(grounding, value)
        if not any(one is not value and one in series.places for one in own)
        if series.is_timed == quantifier.is_timed or quantifier.word == "only"
    ]
    ranked = sorted(
        found,
        key=lambda one: (
            one in grounding.index.doubtful,
            one.is_timed,
            bool(named_among(grounding, one, grounding.features)) != (quantifier.word == "only"),
            -len(one.values),
        ),
    )
    return next(iter(ranked), None)


def moved_to(grounding: Grounding, fact: Fact, value: Observation) -> Fact | None:
    """The same fact about another row or column."""
    second = tuple(
        filter(None, (counterpart(grounding, fact.first[0], other, value) for other in fact.second))
    )
    alike = (
        one
        for one in series_through(grounding, value)
        if fact.series and (one.axis, one.level) == (fact.series.axis, fact.series.level)
    )
    series = next(alike, None)
    if len(second) < len(fact.second) or (
        fact.series and not (series and all(one in series.places for one in (value, *second)))
    ):
        return None
    return dataclasses.replace(fact, first=(value,), second=second, series=series)


def _counts(quantifier: Quantifier, figures: Mapping[int, UsedNumber], size: int) -> range | None:
    """How many of so many cases may hold."""
    if quantifier.word != "count":
        low, high = {"every": (size, size), "most": (size // 2 + 1, size), "some": (1, size)}.get(
            quantifier.word, (0, 0)
        )
        return range(low, high + 1)
    number = figures[quantifier.place].number
    count = number.share * size if number.share else int(number.readings[0])
    if count != int(count) or count > size or number.hedge == "about":
        return None
    return {"over": range(int(count), size + 2), "under": range(int(count) + 1)}.get(
        number.hedge or "", range(int(count), int(count) + 1)
    )


def _has_exceptions(grounding: Grounding) -> bool:
    return grounding.sentence.has_cue("except", range(len(grounding.sentence.tokens)))


def _after(grounding: Grounding, cue: str) -> list[LabelMatch]:
    tokens = grounding.sentence.tokens
    start = next((at for at in range(len(tokens)) if grounding.sentence.has_cue(cue, [at])), len(tokens))
    return [one for found in grounding.clear for one in found if start < one.places[0] <= start + 2 * _REACH]
