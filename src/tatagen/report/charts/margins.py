"""What stands beyond the ends of a chart's lines: their names, and the figures of stated ends."""

import string
from collections.abc import Mapping, Sequence

from tatagen.report.charts.axes import BOTTOM, GAP
from tatagen.report.charts.drawing import WIDTH, Glyph, Pen, Point, width_of
from tatagen.report.charts.placement import Box, spread
from tatagen.tables.observations import Observation

_LEADER, _WIDEST = 14, 0.42 * WIDTH


class Margins:
    """The room on each side of some lines.

    Attributes:
        before: How much it takes before their starts.
        after: How much it takes after their ends.
        key: Each line's letter and name, if the names are too long to stand beside the lines.
    """

    def __init__(
        self,
        lines: Sequence[Mapping[Observation, float]],
        names: Sequence[str],
        stated: Mapping[Observation, str],
    ) -> None:
        """`lines` has each value's time, and `stated` has each stated value's figure."""
        start, end = min(min(one.values()) for one in lines), max(max(one.values()) for one in lines)
        widths = {value: width_of(figure) for value, figure in stated.items()}
        times = {value: line[value] for line in lines for value in stated if value in line}
        self._lasts = [list(line)[-1] for line in lines]
        # Among several lines, a figure is plainest beyond the end of its own.
        self._opening = {one: widths[one] for one in times if times[one] == start and len(lines) > 1}
        self._closing = {one: widths[one] for one in times if times[one] == end}
        self._names, self.key = list(names), list[tuple[str, str]]()
        if any(names) and self.after > _WIDEST:
            self._names = list(string.ascii_uppercase[: len(names)])
            self.key = list(zip(self._names, names, strict=True))

    @property
    def before(self) -> float:
        return max(self._opening.values(), default=0) + 8

    @property
    def after(self) -> float:
        ends = zip(self._lasts, self._names, strict=True)
        widest = max(self._closing.get(last, 0) + width_of(name) for last, name in ends)
        return widest + _LEADER if widest else GAP

    def figure_boxes(self, points: Mapping[Observation, Point]) -> dict[Observation, Box]:
        """The places of the figures that stand in the margins."""
        boxes = {}
        heights = spread([points[value][1] for value in self._opening], BOTTOM)
        for (value, width), y in zip(self._opening.items(), heights, strict=True):
            boxes[value] = Box.around((points[value][0] - 8 - width / 2, y), width)
        for value, y in zip(self._lasts, self._heights(points), strict=True):
            if width := self._closing.get(value, 0):
                boxes[value] = Box.around((WIDTH - self.after + _LEADER - 2 + width / 2, y), width)
        return boxes

    def name(self, pen: Pen, number: int, points: Mapping[Observation, Point]) -> list[Glyph]:
        """One line's name, and a thread from the line's end to it."""
        last, name, right = self._lasts[number], self._names[number], WIDTH - self.after
        if not name:
            return []
        y = self._heights(points)[number]
        return [
            pen.path("leader", [points[last], (right, points[last][1]), (right + _LEADER - 3, y)]),
            pen.text("name", name, (right + _LEADER + self._closing.get(last, 0), y), "start"),
        ]

    def _heights(self, points: Mapping[Observation, Point]) -> list[float]:
        return spread([points[last][1] for last in self._lasts], BOTTOM)
