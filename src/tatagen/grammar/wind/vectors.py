"""The generator's input: one to six segments of direction, speed, gusts and time."""

import dataclasses
import re
import reprlib
from typing import TypeAlias

from tatagen.errors import InputError
from tatagen.grammar.wind.directions import Direction

MAX_SEGMENTS = 6
# Up to this speed, a lone figure tends to be an upper limit.
LIGHT = 12
_FIELDS = ("index", "direction", "speed min", "speed max", "gust min", "gust max", "time")
_EXAMPLE = "[[1,_SW,10,14,-,-,0600],[2,_W,20,24,32,-,1800]]"
_SHAPE = re.compile(r"\[\s*\[[^\[\]]*\](?:\s*,\s*\[[^\[\]]*\])*\s*\]")
_KNOTS = re.compile(r"[0-9]{1,3}")
_TIME = re.compile(r"(?:[01][0-9]|2[0-3])[0-5][0-9]|2400")
DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))


@dataclasses.dataclass(frozen=True)
class Knots:
    """A range, of which one end may be absent. The ends stay as written, so `08` is said as `08`."""

    low: str | None
    high: str | None = None

    def __str__(self) -> str:
        return "-".join(filter(None, (self.low, self.high)))

    @property
    def bounds(self) -> tuple[int, int]:
        """The least and the most. A lone figure is an upper limit, as in `8 or less` and `less than 8`."""
        return int(self.low) if self.low and self.high else 0, int(self.high or self.low or 0)

    def trend_to(self, other: "Knots") -> int:
        """1 if the wind increases, -1 if it eases, and 0 if it does neither or the signs disagree."""
        if self._lies_within(other) or other._lies_within(self):
            return 0
        changes = [new - old for old, new in zip(self.bounds, other.bounds, strict=True)]
        # A lone figure can also be the speed itself, and the verb has to be true either way.
        changes.append(other._middle() - self._middle())
        return (max(changes) > 0) - (min(changes) < 0)

    def _lies_within(self, other: "Knots") -> bool:
        """Whether this is a strong lone figure inside the other's range, as `30` is inside `28-32`."""
        if self.high or not (self.low and other.low and other.high):
            return False
        return max(int(other.low), LIGHT) < int(self.low) < int(other.high)

    def _middle(self) -> int:
        """Twice the middle of the figures, which keeps it whole."""
        return int(self.low or self.high or 0) + int(self.high or self.low or 0)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Segment:
    """What is forecast for one time. `time` is `HHMM`, or None where it is undefined."""

    direction: Direction | None = None
    speed: Knots | None = None
    gusts: Knots | None = None
    time: str | None = None


Vector: TypeAlias = tuple[Segment, ...]


def parse_vector(text: str, place: str = "vector") -> Vector:
    """Reads a vector in the corpus's notation. `place` begins any message, as in `wind.tsv, line 3`."""
    text = text.translate(DASHES).strip()
    if not _SHAPE.fullmatch(text):
        raise InputError(
            f"{place}: {reprlib.repr(text)} is not a vector, since its brackets do not enclose a list of "
            f"segments. Write it on one line, like {_EXAMPLE}."
        )
    segments = re.findall(r"\[([^\[\]]*)\]", text)
    if len(segments) > MAX_SEGMENTS:
        raise InputError(
            f"{place}: the vector has {len(segments)} segments, over the limit of {MAX_SEGMENTS}. Split it."
        )
    return tuple(
        _parse_segment(segment, index, f"{place}, segment {index}")
        for index, segment in enumerate(segments, 1)
    )


def format_vector(vector: Vector) -> str:
    """The inverse of `parse_vector`."""

    def fields(index: int, segment: Segment) -> str:
        speed, gusts = segment.speed or Knots(None), segment.gusts or Knots(None)
        values = (index, segment.direction, speed.low, speed.high, gusts.low, gusts.high, segment.time or -1)
        return ",".join(str(value or "-") for value in values)

    return f"[{','.join(f'[{fields(index, segment)}]' for index, segment in enumerate(vector, 1))}]"


def _parse_segment(text: str, index: int, place: str) -> Segment:
    values = [value.strip().strip("'\"") for value in text.split(",")]
    if len(values) != len(_FIELDS):
        raise InputError(
            f"{place}: it has {len(values)} fields, not {len(_FIELDS)}. "
            f"Give {', '.join(_FIELDS)}, with - for an absent value."
        )
    fields = dict(zip(_FIELDS, values, strict=True))

    def check(name: str, valid: object, expected: str) -> None:
        if not valid:
            raise InputError(f"{place}: {name} is {reprlib.repr(fields[name])}. It must be {expected}.")

    def knots(name: str) -> Knots | None:
        ends = []
        for end in (f"{name} min", f"{name} max"):
            ends.append(None if fields[end] == "-" else fields[end])
            check(end, fields[end] == "-" or _KNOTS.fullmatch(fields[end]), "whole knots up to 999, or -")
        low, high = ends
        check(f"{name} max", not (low and high) or int(low) <= int(high), f"at least {name} min, {low}")
        return Knots(low, high) if low or high else None

    check("index", fields["index"] == str(index), f"{index}, since segments are numbered in order from 1")
    direction = Direction.parse(fields["direction"])
    check("direction", direction or fields["direction"] == "-", "a code like _SW, _S-SE, _M-SE or _VAR, or -")
    speed, gusts = knots("speed"), knots("gust")
    time = None if fields["time"] in ("-1", "-") else fields["time"]
    check("time", time is None or _TIME.fullmatch(time), "HHMM, such as 0600, or -1 if undefined")
    if not (direction or speed or gusts):
        raise InputError(
            f"{place}: direction, speed and gusts are all absent. Give one, or drop the segment."
        )
    return Segment(direction=direction, speed=speed, gusts=gusts, time=time)
