"""Reverse-engineers a statement's input vector (Belz, 2005, section 4.1)."""

import dataclasses
import re
from collections.abc import Sequence
from typing import Any

from tatagen.errors import InputError
from tatagen.grammar.wind.chunks import Chunk, Kind, chunk
from tatagen.grammar.wind.directions import POINT, Direction
from tatagen.grammar.wind.tab_files import Reading
from tatagen.grammar.wind.vectors import Knots, Segment, Vector, format_vector, parse_vector

_TRANSITIONS = {Kind.LINK, Kind.VEER, Kind.BACK, Kind.RISE, Kind.FALL, Kind.BECOME, Kind.SETTLE, Kind.ADVERB}
_QUALIFIERS: dict[tuple[str, ...], str] = {
    (Kind.VARIABLE, Kind.MAINLY): "MVAR",
    (Kind.VARIABLE, "or"): "ORVAR",
}
_FIELDS = ("direction", "speed", "gusts")


def reverse_engineer(statement: str, readings: Sequence[Reading] = (), place: str = "statement") -> Vector:
    """The directions, speeds and gusts that a statement gives, each segment with the time that it matches.

    A segment takes the time of the first reading that has its direction and a speed in its range, whichever
    of the two it gives. With no such reading, its time is undefined. `place` begins any message.
    """
    segments = _segments(chunk(statement))
    if not segments:
        raise InputError(
            f"{place}: text gives no direction, speed or gusts. Give a statement like `sw 10-14`."
        )
    timed = (dataclasses.replace(segment, time=_first_match(segment, readings)) for segment in segments)
    # Reading it back applies the checks that any vector must pass.
    return parse_vector(format_vector(tuple(timed)), place)


def _segments(chunks: Sequence[Chunk]) -> list[Segment]:
    """A new segment begins after a transition, and wherever direction, speed and gusts fall out of order."""
    found: list[dict[str, Any]] = []
    reached = len(_FIELDS)
    for index, (kind, _) in enumerate(chunks):
        if kind in _TRANSITIONS:
            reached = len(_FIELDS)
        elif stated := _value(chunks, index):
            field, value = stated
            # Gusts belong to the wind before them, even after `later`.
            joins = field == "gusts" and found and field not in found[-1]
            if _FIELDS.index(field) <= reached and not joins:
                found.append({})
            found[-1][field] = value
            reached = _FIELDS.index(field)
    return [Segment(**fields) for fields in found]


def _value(chunks: Sequence[Chunk], index: int) -> tuple[str, Direction | Knots] | None:
    kind, text = chunks[index]
    before = [_role(part) for part in chunks[max(index - 2, 0) : index]]
    if kind == Kind.NUMBER:
        low, _, high = text.partition("-")
        if before[-1:] == [Kind.GUST]:
            return "gusts", Knots(low, high or None)
        return "speed", Knots(None, low) if before[-1:] == [Kind.LESS_THAN] and not high else Knots(
            low, high or None
        )
    if kind == Kind.DIRECTION:
        qualifier = _QUALIFIERS.get(tuple(before), "M" if before[-1:] == [Kind.MAINLY] else "")
        return "direction", Direction(tuple(re.findall(POINT, text.upper())), qualifier)
    after = [_role(part) for part in chunks[index + 1 : index + 3]]
    if kind == Kind.VARIABLE and after not in ([Kind.MAINLY, Kind.DIRECTION], ["or", Kind.DIRECTION]):
        return "direction", Direction((), "VAR")
    return ("direction", Direction((), "CVAR")) if kind == Kind.CYCLONIC else None


def _role(part: Chunk) -> str:
    return part.text if part.kind == Kind.PARTICLE else part.kind


def _first_match(segment: Segment, readings: Sequence[Reading]) -> str | None:
    # A variable wind has any direction, so only its speed can match.
    direction = segment.direction if segment.direction and segment.direction.points else None
    if direction or segment.speed:
        for time, point, speed in readings:
            if (not direction or direction.includes(point)) and (
                not segment.speed or _holds(segment.speed, speed)
            ):
                return time
    return None


def _holds(stated: Knots, speed: float) -> bool:
    low, high = stated.bounds
    return low <= speed <= high if stated.low else speed < high
