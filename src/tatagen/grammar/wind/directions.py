"""Wind directions, and which way the wind turns between two of them."""

import dataclasses
import re
from typing import Self

POINTS = ("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW")
POINT = f"(?:{'|'.join(sorted(POINTS, key=len, reverse=True))})"
_CODE = re.compile(rf"_?(?:(C?VAR)|(?:(M|MVAR|ORVAR)-)?({POINT}(?:-{POINT})?))")
_HALF_TURN = len(POINTS) / 2


@dataclasses.dataclass(frozen=True)
class Direction:
    """A compass point or a range of two, with an optional qualifier.

    Attributes:
        points: Empty for a wind that is only variable.
        qualifier: `M` (mainly), `MVAR` (variable, mainly), `ORVAR` (variable or), `VAR` (variable),
            `CVAR` (cyclonic variable) or nothing.
    """

    points: tuple[str, ...]
    qualifier: str = ""

    @classmethod
    def parse(cls, code: str) -> Self | None:
        """Reads a code such as `_M-S-SE`, or gives None if it is not one."""
        if not (match := _CODE.fullmatch(code.upper())):
            return None
        return cls(tuple(match[3].split("-")) if match[3] else (), match[1] or match[2] or "")

    def __str__(self) -> str:
        return "_" + "-".join(filter(None, (self.qualifier, *self.points)))

    def includes(self, point: str) -> bool:
        """Whether a compass point is this one, or lies on this range's shorter arc."""
        if not self.points:
            return False
        first, last, other = map(POINTS.index, (self.points[0], self.points[-1], point))
        return abs(_arc(first, other)) + abs(_arc(other, last)) == abs(_arc(first, last))

    def swing_to(self, other: "Direction") -> float:
        """Points veered (clockwise), or if negative backed, between the middles. 0 if it could be either."""
        start, end = self._middle(), other._middle()
        if start is None or end is None or abs(arc := _arc(start, end)) == _HALF_TURN:
            return 0
        return arc

    def _middle(self) -> float | None:
        if not self.points:
            return None
        first = POINTS.index(self.points[0])
        width = _arc(first, POINTS.index(self.points[-1]))
        return None if abs(width) == _HALF_TURN else first + width / 2


def _arc(start: float, end: float) -> float:
    """The shorter way round, in points, positive if clockwise."""
    return (end - start + _HALF_TURN) % len(POINTS) - _HALF_TURN
