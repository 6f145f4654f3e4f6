"""The two axes of a line chart."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from tatagen.report.charts.drawing import WIDTH, Glyph, Pen, Point, shortened, width_of
from tatagen.report.charts.placement import Box
from tatagen.report.charts.scales import LinearScale
from tatagen.tables.observations import Observation

HEIGHT, TOP, BOTTOM, GAP = 216, 22, 186, 6
_WIDEST_TIME = 0.3 * WIDTH
# Of more times than this, only round years and the middle one are labelled for their own sake.
_FEW_TIMES = 20


def amount_axis(
    pen: Pen, ticks: Mapping[Decimal, str], up: LinearScale, left: float, right: float
) -> Iterator[Glyph]:
    """A labelled rule at each tick."""
    for tick, text in ticks.items():
        yield pen.path("rule" if tick else "zero", [(left, up(tick)), (right, up(tick))])
        yield pen.text("tick", text, (left - GAP, up(tick)), "end")


def time_axis(
    pen: Pen,
    first: Sequence[Observation],
    points: Mapping[Observation, Point],
    times: Mapping[Observation, str],
) -> Iterator[Glyph]:
    """The labels of as many times as fit: the two ends, those that come `first`, and then the roundest."""
    in_order = sorted(points, key=lambda value: points[value][0])
    rest = in_order[:: len(in_order) // 200 + 1]
    if len(set(times.values())) > _FEW_TIMES:
        rest = sorted(
            rest, key=lambda value: (not times[value].endswith("0"), not times[value].endswith("5"))
        )
        rest = [value for value in rest if times[value].isdecimal()] or [in_order[len(in_order) // 2]]
    taken: list[Box] = []
    for value in (in_order[0], in_order[-1], *first, *rest):
        x, width = points[value][0], width_of(shortened(times[value], _WIDEST_TIME))
        box = Box.around((min(max(x, width / 2), WIDTH - width / 2), HEIGHT - 9), width + GAP)
        if not any(map(box.meets, taken)):
            taken.append(box)
            yield pen.path("rule", [(x, BOTTOM), (x, BOTTOM + 10)])
            yield pen.text("tick", times[value], box.centre, "middle", _WIDEST_TIME)
