"""The subject and the time that one sentence leaves for the next."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tatagen.claims.links import LinkedSentence
from tatagen.claims.mentions import LabelMatch
from tatagen.claims.parsing.parser import Parser
from tatagen.claims.roles import RELATING
from tatagen.claims.table_index import TableIndex
from tatagen.facts.fact import Shape
from tatagen.facts.kinds.arithmetic import Headcount
from tatagen.facts.kinds.coverage import Topic
from tatagen.facts.kinds.quantified import Quantified
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES

# How much of a label a sentence must have for the next one to lean on it.
_ENOUGH = 0.6


class Carried(NamedTuple):
    """Matches of the rows and of the columns, the time at which a change started, and what was ranked."""

    labels: Sequence[Sequence[LabelMatch]] = ((), ())
    start: str = ""
    ranked: Series | None = None


def left_for_the_next(parser: Parser) -> Carried:
    """The labels that a sentence names of the last value that it is about."""
    facts = [
        one.fact for one in parser.claims.values() if one.fact and not isinstance(one.fact, Headcount | Topic)
    ]
    facts = [one.cases[0] if isinstance(one, Quantified) else one for one in facts]
    if not facts:
        return Carried()
    change = next((one for one in reversed(facts) if one.shape is Shape.OVER_TIME), None)
    last = change if change and set(facts[-1].values) <= set(change.values) else facts[-1]
    used = parser.grounding.used(last.values[-(last.shape is Shape.OVER_TIME)])
    labels = [[match for own, match in used if own == axis and match.coverage > _ENOUGH] for axis in AXES]
    ranked = (one.fact for one in parser.claims.values() if one.fact and one.fact.is_ranking and one.holds)
    if series := next((one.series for one in ranked), None):
        labels = [
            [*labels[axis], *_understood(parser.grounding.index, series, axis, labels[axis])] for axis in AXES
        ]
    start = change.series.label_of(change.first[0]) if change and change.series else ""
    return Carried(labels, start, series)


def _understood(
    index: TableIndex, series: Series, axis: int, named: Sequence[LabelMatch]
) -> Iterator[LabelMatch]:
    """The labels that all of a ranked series has, and that its sentence left unsaid, as it may a total's."""
    first, last = (value.heading(axis).path for value in (series.values[0], series.values[-1]))
    headings = index.lines[axis].headings
    for text in (one for one in first if one in last and not any(one in match.texts for match in named)):
        lines = {line for line, heading in headings.items() if text in heading.path}
        if len(lines) < len(headings):
            yield LabelMatch(texts={text}, lines=lines, places=(0,), coverage=1.0, mass=1.0, is_exact=True)


def shifted(index: TableIndex, sentence: LinkedSentence, carried: Carried) -> Carried:
    """The same, with the time after or before, if a sentence says "the next year" or "a year earlier"."""
    is_related = any(sentence.places_of(cue) for cue in (*RELATING, "than", "compared"))
    step = 1 if sentence.places_of("next") else -1 if sentence.places_of("previous") and not is_related else 0
    labels = (
        [[_moved(index, axis, one, step) for one in carried.labels[axis]] for axis in AXES] if step else ()
    )
    return Carried(labels) if step else carried


def _moved(index: TableIndex, axis: int, match: LabelMatch, step: int) -> LabelMatch:
    headings = index.lines[axis].headings
    for lines in (one.lines for one in index.reading.dimensions if one.axis == axis and one.is_timed):
        places = [at + step for at, line in enumerate(lines) if line in match.lines]
        if len(places) == 1 and 0 <= places[0] < len(lines):
            texts = {one.text for one in headings[lines[places[0]]].steps if one.period}
            own = {line for line, heading in headings.items() if not texts.isdisjoint(heading.path)}
            return dataclasses.replace(match, texts=texts, lines=own)
    return match
