"""Where a line chart's labels go, so that none covers another."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from tatagen.report.charts.drawing import FONT_SIZE, Point

LINE_HEIGHT = FONT_SIZE + 3
_CLEARANCE = 5


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centre: Point, width: float, height: float = LINE_HEIGHT) -> "Box":
        x, y = centre
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def meets(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom


def box_beside(
    point: Point, width: float, frame: Box, taken: Sequence[Box], ink: Sequence[Point]
) -> Box | None:
    """The free place next to a point that covers least of the lines' `ink`, if any place is free."""
    (x, y), aside, above = point, width / 2 + _CLEARANCE, LINE_HEIGHT / 2 + _CLEARANCE
    offsets = [(across, down) for across in (0, -aside, aside) for down in (-above, above)]
    boxes = [
        Box.around((min(max(x + across, frame.left + width / 2), frame.right - width / 2), y + down), width)
        for across, down in (*offsets, (-aside - 2, 0), (aside + 2, 0))
    ]
    free = [
        box
        for box in boxes
        if frame.top <= box.top and box.bottom <= frame.bottom and not any(map(box.meets, taken))
    ]
    return min(free, key=lambda box: sum(map(box.holds, ink)), default=None)


def ink_of(points: Sequence[Point]) -> list[Point]:
    """Points all along a line, a few units apart."""
    found = []
    for (x, y), (next_x, next_y) in itertools.pairwise(points):
        steps = int(max(abs(next_x - x), abs(next_y - y)) / 4) + 1
        found += [(x + (next_x - x) * at / steps, y + (next_y - y) * at / steps) for at in range(steps)]
    return found


def spread(heights: Sequence[float], bottom: float) -> list[float]:
    """Heights in the same order that are a line apart, and no lower than `bottom`."""
    order, found = sorted(range(len(heights)), key=heights.__getitem__), list(heights)
    for upper, lower in itertools.pairwise(order):
        found[lower] = max(found[lower], found[upper] + LINE_HEIGHT)
    for place, index in enumerate(reversed(order)):
        found[index] = min(found[index], bottom - place * LINE_HEIGHT)
    return found
