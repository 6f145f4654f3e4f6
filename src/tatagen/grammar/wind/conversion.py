"""Reverse-engineers a statement's input vector (Belz, 2005, section 4.1)."""

import dataclasses
import functools
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.grammar.wind.chunks import Chunk, Tag, chunk
from tatagen.grammar.wind.corpus import WindExample, check_statement, read_rows
from tatagen.grammar.wind.directions import POINT, Direction
from tatagen.grammar.wind.tab_files import WindReading, read_tab
from tatagen.grammar.wind.times import DAY_END, DAY_START, hour_of, hours_of
from tatagen.grammar.wind.vectors import Knots, Segment, Vector, format_vector, parse_vector

_log = logging.getLogger(__name__)

_TRANSITIONS = {Tag.LINK, Tag.VEER, Tag.BACK, Tag.RISE, Tag.FALL, Tag.BECOME, Tag.SETTLE, Tag.ADVERB}
_QUALIFIERS: dict[tuple[str, ...], str] = {
    (Tag.VARIABLE, Tag.MAINLY): "MVAR",
    (Tag.VARIABLE, "or"): "ORVAR",
}
_FIELDS = ("direction", "speed", "gusts")
_AFTER_GUST = {Tag.ASIDE, Tag.ADVERB, Tag.MANNER, Tag.MAINLY, Tag.UNKNOWN}
_OTHER_UNITS = {"force", "beaufort", "hour", "hours", "hrs", "mph", "kph", "km/h", "m/s", "metres", "miles"}
_LIKE_A_WIND = re.compile(r"[0-9][0-9.,/-]*|[nsew]{1,3}(?:[-/][nsew]{1,3})+|(?!news?|sees?|seen)[nsew]{2,4}")


def convert_statements(statements: PathLike, tab: PathLike | None) -> list[WindExample]:
    """Each statement in a file, with its vector. `tab` is the data file of those that name none."""
    rows, read = read_rows(statements, ("text",), ("tab",)), functools.cache(read_tab)
    default = read_tab(tab) if tab else []
    examples = []
    for place, row in rows:
        text = check_statement(row["text"], place)
        try:
            readings = default if row["tab"] in ("", "-") else read(Path(statements).parent / row["tab"])
        except InputError as error:
            raise InputError(f"{place}, tab: {error}") from None
        examples.append(WindExample(reverse_engineer(text, readings, place), text))
        if unknown := [repr(part.text) for part in chunk(text) if part.kind == Tag.UNKNOWN]:
            _log.warning("%s: no rule knows %s, so check its vector.", place, ", ".join(unknown))
    return examples


def reverse_engineer(
    statement: str, readings: Sequence[WindReading] = (), place: str = "statement"
) -> Vector:
    """The directions, speeds and gusts that a statement gives, each segment with the time that it matches.

    A segment takes the time of the first reading that has its direction and a speed in its range, whichever
    of the two it gives, and that is neither before the last segment's time nor outside its own time phrase.
    With no such reading, its time is undefined. `place` begins any message.
    """
    chunks = chunk(statement)
    for problem in _ambiguities(chunks):
        raise InputError(f"{place}: {problem}")
    segments = _segments(chunks)
    if not segments:
        raise InputError(
            f"{place}: text gives no direction, speed or gusts. Give a statement like `sw 10-14`."
        )
    timed, earliest = [], float(DAY_START)
    for segment, or_less, phrase in segments:
        first, last = hours_of(phrase) or (DAY_START, DAY_END + 1)
        possible = [reading for reading in readings if max(earliest, first) <= hour_of(reading.time) <= last]
        if time := _first_match(segment, or_less, possible):
            earliest = hour_of(time)
        timed.append(dataclasses.replace(segment, time=time))
    # Reading it back applies the checks that any vector must pass.
    return parse_vector(format_vector(tuple(timed)), place)


def _ambiguities(chunks: Sequence[Chunk]) -> Iterator[str]:
    """Each wording whose vector would be a guess, with its remedy."""
    roles = [*map(_role, chunks), "", ""]
    for index, (kind, text) in enumerate(chunks):
        following, third = roles[index + 1 : index + 3]
        written = " ".join(part.text for part in chunks[index : index + 3])
        link = chunks[index + 1].text if following else ""
        is_pair = kind in (Tag.DIRECTION, Tag.NUMBER) and third == kind and link in ("or", "to", "and")
        if kind == Tag.UNKNOWN and _LIKE_A_WIND.fullmatch(text):
            yield f"{text!r} is no direction, speed or time. Write them as in `sw-w 10-14 by 1800`."
        elif is_pair and not (index and chunks[index - 1].text == "from"):
            yield f"{written!r} could be one wind or two. Write one range, or put `then` between them."
        elif kind == Tag.UNKNOWN and text in _OTHER_UNITS and Tag.NUMBER in (roles[index - 1], following):
            yield f"the figure beside {text!r} is no speed in knots. Write it in knots, or leave it out."
        elif kind == Tag.GUST and following in (Tag.RISE, Tag.FALL):
            yield f"{written!r} could be of the gusts or the wind. Put the gusts' figure straight after them."


def _segments(chunks: Sequence[Chunk]) -> list[tuple[Segment, bool, str]]:
    """Each segment, whether `or less` follows its speed, and any time phrase that follows it.

    A new segment begins after a transition, and wherever direction, speed and gusts fall out of order.
    """
    found: list[dict[str, Any]] = []
    limits, phrases = set(), {}
    reached = len(_FIELDS)
    for index, (kind, text) in enumerate(chunks):
        if kind in _TRANSITIONS:
            reached = len(_FIELDS)
        elif kind == Tag.TIME and reached < len(_FIELDS):
            phrases[len(found) - 1] = text
        elif kind == Tag.OR_LESS and reached == _FIELDS.index("speed"):
            limits.add(len(found) - 1)
        elif stated := _value(chunks, index):
            field, value = stated
            # Gusts belong to the wind before them, even after `later`, but not after `then`.
            linked = index > 1 and chunks[index - 2].text.endswith("then")
            joins = field == "gusts" and found and field not in found[-1] and not linked
            if _FIELDS.index(field) <= reached and not joins:
                found.append({})
            found[-1][field] = value
            reached = _FIELDS.index(field)
    return [
        (Segment(**fields), place in limits, phrases.get(place, "")) for place, fields in enumerate(found)
    ]


def _value(chunks: Sequence[Chunk], index: int) -> tuple[str, Direction | Knots] | None:
    kind, text = chunks[index]
    before = [_role(part) for part in chunks[max(index - 2, 0) : index]]
    if kind == Tag.NUMBER:
        low, _, high = text.partition("-")
        if _follows_gust(chunks, index):
            return "gusts", Knots(low, high or None)
        return "speed", Knots(None, low) if before[-1:] == [Tag.LESS_THAN] and not high else Knots(
            low, high or None
        )
    if kind == Tag.DIRECTION:
        qualifier = _QUALIFIERS.get(tuple(before), "M" if before[-1:] == [Tag.MAINLY] else "")
        return "direction", Direction(tuple(re.findall(POINT, text.upper())), qualifier)
    after = [_role(part) for part in chunks[index + 1 : index + 3]]
    if kind == Tag.VARIABLE and after not in ([Tag.MAINLY, Tag.DIRECTION], ["or", Tag.DIRECTION]):
        return "direction", Direction((), "VAR")
    return ("direction", Direction((), "CVAR")) if kind == Tag.CYCLONIC else None


def _follows_gust(chunks: Sequence[Chunk], index: int) -> bool:
    """Whether a figure is that of the gusts, as in `gusts 40` and `gusts in showers to 40`."""
    for kind, text in reversed(chunks[:index]):
        if kind not in _AFTER_GUST and text not in ("occasionally", "to"):
            return kind == Tag.GUST
    return False


def _role(part: Chunk) -> str:
    return part.text if part.kind == Tag.PARTICLE else part.kind


def _first_match(segment: Segment, or_less: bool, readings: Sequence[WindReading]) -> str | None:
    # A variable wind has any direction, so only its speed can match.
    direction = segment.direction if segment.direction and segment.direction.points else None
    if direction or segment.speed:
        for time, point, speed in readings:
            if (not direction or direction.includes(point)) and (
                not segment.speed or _holds(segment.speed, or_less, speed)
            ):
                return time
    return None


def _holds(stated: Knots, or_less: bool, speed: float) -> bool:
    high = stated.bounds[1]
    if not stated.low:
        return speed < high
    return (0 if or_less else int(stated.low)) <= speed <= high
