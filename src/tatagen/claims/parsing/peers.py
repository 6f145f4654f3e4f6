"""The series that a value lies in, and which of its peers a sentence names."""

from collections.abc import Collection, Container

from tatagen.claims.mentions import LabelMatch
from tatagen.claims.parsing.grounding import Grounding
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, Observation, crossing_at


def series_through(grounding: Grounding, value: Observation) -> list[Series]:
    """The series of which a value is a part or the total, along the rows and then along the columns."""
    return [one for axis in AXES for one in grounding.index.reading.series_through(value, axis)]


def is_named(grounding: Grounding, series: Series, value: Observation, among: Collection[LabelMatch]) -> bool:
    """Whether a clear match tells a value from its peers."""
    line, label = value.line(series.axis), series.label_of(value)
    texts = {label, *(one.text for one in value.heading(series.axis).asides)}
    return any(
        one in among and line in one.lines and not texts.isdisjoint(one.texts)
        for one in grounding.clear[series.axis]
    )


def members(grounding: Grounding, series: Series, match: LabelMatch) -> list[Observation]:
    """The values of a series that a match tells from their peers, in its order."""
    if (series, match) not in grounding.members:
        grounding.members[series, match] = _members(grounding, series, match)
    return grounding.members[series, match]


def _members(grounding: Grounding, series: Series, match: LabelMatch) -> list[Observation]:
    crossing = series.values[0].line(1 - series.axis)
    if len(match.lines) < len(series.values):
        cells = (grounding.index.at.get(crossing_at(series.axis, line, crossing)) for line in match.lines)
        found = sorted((one for one in cells if one and one in series.places), key=series.places.__getitem__)
    else:
        found = [value for value in series.values if value.line(series.axis) in match.lines]
    asides = (one.text for value in found[:1] for one in value.heading(series.axis).asides)
    is_telling = found and (series.label_of(found[0]) in match.texts or not match.texts.isdisjoint(asides))
    return found if is_telling and len(found) < len(series.values) else []


def named_among(grounding: Grounding, series: Series, among: Collection[LabelMatch]) -> list[Observation]:
    """The values of a series that any of some matches clearly names, in its order."""
    found = {
        value
        for one in grounding.clear[series.axis]
        if one in among
        for value in members(grounding, series, one)
    }
    return sorted(found, key=series.places.__getitem__)


def within_its_time(grounding: Grounding, value: Observation) -> list[Observation]:
    """The values that share the narrowest time that is named of one, as the days of "in May" do, or none."""
    for series in (one for one in series_through(grounding, value) if one.is_timed):
        named = (
            members(grounding, series, one) for axis, one in grounding.used(value) if axis == series.axis
        )
        if len(found := min(filter(None, named), key=len, default=[])) > 1:
            return found
    return []


def listed_with(grounding: Grounding, value: Observation, among: Container[int]) -> list[Observation]:
    """The peers of a value whose labels are in one list with its own, which starts `among` some places."""
    for axis, match in grounding.used(value):
        listed = grounding.lists.get(match, [])
        for series in grounding.index.reading.series_through(value, axis) if listed else ():
            named = named_among(grounding, series, listed)
            if listed[0].places[0] in among and value in named and len(named) == len(listed):
                return [one for one in named if one is not value]
    return []


def counterpart(
    grounding: Grounding, value: Observation, other: Observation, moved: Observation
) -> Observation | None:
    """The cell that is to `moved` as `other` is to `value`."""
    if value.row == other.row and value.column == moved.column:
        return grounding.index.at.get((moved.row, other.column))
    if value.column == other.column and value.row == moved.row:
        return grounding.index.at.get((other.row, moved.column))
    for series in series_through(grounding, value):
        if other in series.places or other is series.total:
            alike = (
                one
                for one in series_through(grounding, moved)
                if (one.axis, one.level) == (series.axis, series.level)
            )
            label = series.label_of(other)
            return next(
                (
                    peer
                    for one in alike
                    for peer in (*one.values, one.total)
                    if peer and one.label_of(peer) == label
                ),
                None,
            )
    return None
