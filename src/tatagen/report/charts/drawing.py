"""What a chart is drawn with: shapes in a box of fixed width, and labels that are cut to fit."""

import dataclasses
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tatagen.report.direction import direction_of
from tatagen.tables.observations import Position

WIDTH = 360
FONT_SIZE = 12
"""In the units of `WIDTH`, as page.css has it."""

_NARROW, _WIDE = frozenset("fijlrtI.,:;'!|()[]- \u00a0\u202f"), frozenset("mwMW%@…—<>+&#жмфшщыюЖМФШЩЫЮسشصض")
_OTHER_END = {"start": "end", "end": "start", "middle": "middle"}

Point = tuple[float, float]


class Glyph(NamedTuple):
    """An SVG element. `whole` is the text that its own was shortened from."""

    tag: str
    attributes: Mapping[str, str | float]
    text: str = ""
    whole: str = ""


class Mark(NamedTuple):
    """Shapes that are styled together, and lit together if they show a cell."""

    style: str
    shapes: Sequence[Glyph]
    cell: Position | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Chart:
    """A chart as the page shows it.

    Attributes:
        title: What its values are of, in the table's words.
        alternative: What it shows, for someone who cannot see it.
        notes: What it leaves out, and what its dashes and whiskers mean.
        key: The letter and name of each line, if the lines are lettered.
        marks: From the back to the front.
    """

    title: str
    alternative: str
    notes: Sequence[str]
    key: Sequence[tuple[str, str]] = ()
    marks: Sequence[Mark]
    height: float
    width: float = WIDTH


@dataclasses.dataclass(frozen=True)
class Pen:
    """Makes shapes from places that run left to right, and mirrors them for a table that does not."""

    is_mirrored: bool

    def path(self, style: str, *runs: Sequence[Point], is_closed: bool = False) -> Glyph:
        steps = ("M" + "L".join(f"{self._x(x):g} {round(y, 1):g}" for x, y in run) for run in runs)
        return Glyph("path", {"class": style, "d": "".join(steps) + "Z" * is_closed})

    def dot(self, x: float, y: float, radius: float) -> Glyph:
        return Glyph("circle", {"class": "dot", "cx": self._x(x), "cy": round(y, 1), "r": radius})

    def whisker(self, start: Point, end: Point) -> Glyph:
        """A level or upright line with a cap at each end."""
        across, down = (0, 3) if start[1] == end[1] else (3, 0)
        caps = ([(x - across, y - down), (x + across, y + down)] for x, y in (start, end))
        return self.path("whisker", [start, end], *caps)

    def text(self, style: str, text: str, at: Point, anchor: str, room: float = WIDTH) -> Glyph:
        """A label that is centred on a height, and is no wider than `room`."""
        direction, shown = direction_of(text), shortened(text, room)
        # SVG's "start" is the right end of a text that runs right to left.
        anchor = _OTHER_END[anchor] if self.is_mirrored != (direction == "rtl") else anchor
        x, y = self._x(at[0]), round(at[1] + FONT_SIZE * 0.35, 1)
        return Glyph(
            "text",
            {"class": style, "x": x, "y": y, "text-anchor": anchor, "direction": direction},
            shown,
            text if shown != text else "",
        )

    def _x(self, x: float) -> float:
        return round(WIDTH - x if self.is_mirrored else x, 1)


def width_of(text: str) -> float:
    """At least the room that a text takes in bold, in common fonts. The reader's font is not known."""
    return FONT_SIZE * sum(map(_ems, text))


def shortened(text: str, room: float) -> str:
    """A text with as much of its middle left out as it takes to fit. Long labels often differ at the end."""
    if width_of(text) <= room + 0.01:
        return text
    for kept in range(min(len(text), int(room / 4)), 1, -1):
        cut = f"{text[: kept - kept // 3].rstrip()}…{text[len(text) - kept // 3 :].lstrip()}"
        if width_of(cut) <= room:
            return cut
    return "…"


def _ems(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    if character in _WIDE or unicodedata.east_asian_width(character) in "WF":
        return 1.1
    if character in _NARROW:
        return 0.45
    return 0.82 if character.isupper() else 0.7
