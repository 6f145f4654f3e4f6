"""Which series to draw for a text, judged by the cells that it states and not by the kinds of its facts."""

import dataclasses
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tatagen.facts.fact import MOST_TIES
from tatagen.grammar.table import Sentence
from tatagen.report.charts.times import places_in_time
from tatagen.tables.meaning.series import Series, are_commensurable
from tatagen.tables.observations import AXES, Observation, Position
from tatagen.tables.reading import Reading

_MOST_CHARTS, _MOST_LINES = 2, 5
# A chart has room for few values, so a text of thousands of sentences is drawn by its first.
_MOST_SENTENCES, _MOST_VALUES = 30, 12


@dataclasses.dataclass(frozen=True)
class ChartSubject:
    """One series of categories, or a few over the same times, and the cells to emphasise in them."""

    series: Sequence[Series]
    stated: Sequence[Position]


class _Mention(NamedTuple):
    """The values that a sentence rests on, and the series that it is about."""

    values: Sequence[Observation]
    series: Sequence[Series]


def subjects_of(reading: Reading, sentences: Sequence[Sentence]) -> list[ChartSubject]:
    """The chart that shows most of the stated values, and a second if it leaves out a sentence's."""
    mentions = [_mention(reading, sentence) for sentence in sentences[:_MOST_SENTENCES]]
    stated = list(dict.fromkeys(cell for one in sentences for cell in _stated_cells(one)))
    subjects: list[ChartSubject] = []
    while len(subjects) < _MOST_CHARTS and (candidates := list(_candidates(reading, mentions))):
        wanted = {value for mention in mentions for value in mention.values}
        best = max(candidates, key=lambda group: sum(_is_drawn(value, group) for value in wanted))
        subjects.append(ChartSubject(best, stated))
        mentions = [
            _Mention(one.values, [series for series in one.series if series not in best])
            for one in mentions
            if not all(_is_drawn(value, best) for value in one.values)
        ]
    return subjects


def _stated_cells(sentence: Sentence) -> list[Position]:
    """The cells whose values a sentence gives, or else the few that it works from or names."""
    derived = (one.cells for one in sentence.numbers if one.source == "derived")
    named = [] if sentence.cells or not sentence.fact else [sentence.fact.cells]
    return [*sentence.cells, *(cell for own in (*derived, *named) if len(own) <= MOST_TIES for cell in own)]


def _mention(reading: Reading, sentence: Sentence) -> _Mention:
    fact = sentence.fact
    derived = (cell for one in sentence.numbers if one.source == "derived" for cell in one.cells)
    cells = dict.fromkeys((*sentence.cells, *derived)) or dict.fromkeys(fact.cells if fact else ())
    values = [reading.at[cell] for cell in cells if cell in reading.at][:_MOST_VALUES]
    through = list(dict.fromkeys(series for value in values for series in _through(reading, value)))
    # The grammar may have read the table with a language's own words, so its series are matched by cell.
    own = _cells(fact.series) if fact and fact.series else None
    about = (
        [one for one in through if own and len(one.values) == len(own) and _cells(one) == own]
        or [one for one in through if sum(_is_drawn(value, [one]) for value in values) > 1]
        or through
    )
    return _Mention(values, sorted(about, key=lambda series: not series.is_timed))


def _through(reading: Reading, value: Observation) -> list[Series]:
    """A value's series, but for those that may set an area beside a population."""
    found = (series for axis in AXES for series in reading.series_through(value, axis))
    return [
        series
        for series in found
        if series.is_distinct
        and (value in series.places if series.is_timed else series not in reading.doubtful_series)
    ]


def _candidates(reading: Reading, mentions: Sequence[_Mention]) -> Iterator[list[Series]]:
    """Each series that the text is about. One over time is joined by the lines of other stated values."""
    about = list(dict.fromkeys(series for mention in mentions for series in mention.series))
    beside = (series for one in mentions for value in one.values for series in _through(reading, value))
    timed = [series for series in dict.fromkeys((*about, *beside)) if series.is_timed]
    grouped: set[Series] = set()
    for lead in about:
        if lead not in grouped:
            group = [lead]
            for other in timed if lead.is_timed else ():
                if len(group) < _MOST_LINES and other is not lead and _share_axes(reading, group, other):
                    group.append(other)
            grouped.update(group)
            yield group


def _share_axes(reading: Reading, group: Sequence[Series], other: Series) -> bool:
    """Whether a series has the times of some others, and their unit or else plainly their measure."""
    first, second = group[0].values[-1], other.values[-1]
    if not are_commensurable(first, second) or first.measure.unit != second.measure.unit:
        return False
    are_peers = any(
        not across.is_timed and any(_is_drawn(value, [across]) for value in other.values)
        for value in (group[0].values[0], first)
        for across in _through(reading, value)
    )
    return bool(first.measure.unit or are_peers) and places_in_time([*group, other]) is not None


def _is_drawn(value: Observation, group: Collection[Series]) -> bool:
    return any(value in one.places or (value == one.total and not one.is_timed) for one in group)


def _cells(series: Series) -> list[Position]:
    return [value.position for value in series.values]
