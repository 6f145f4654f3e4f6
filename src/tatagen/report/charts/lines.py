"""A few series over time as lines, with their stated values labelled."""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal

from tatagen.report.charts import labels
from tatagen.report.charts.axes import BOTTOM, GAP, HEIGHT, TOP, amount_axis, time_axis
from tatagen.report.charts.choice import ChartSubject
from tatagen.report.charts.drawing import WIDTH, Chart, Glyph, Mark, Pen, Point, width_of
from tatagen.report.charts.margins import Margins
from tatagen.report.charts.placement import Box, box_beside, ink_of
from tatagen.report.charts.scales import LinearScale, extent_of, interval_of, ticks_over
from tatagen.report.charts.times import period_of, places_in_time
from tatagen.tables.observations import Observation, amount_of
from tatagen.tables.reading import Reading

# A line of more values has a band for their intervals, and dots only for those that are stated.
_MOST_DOTS = 20
_MOST_LABELLED = 24

_Line = Mapping[Observation, Point]


def line_chart(reading: Reading, subject: ChartSubject, pen: Pen, locale: str) -> Chart:
    group, names = subject.series, labels.names_of(subject.series)
    times = {value: period_of(series, value).text for series in group for value in series.values}
    at = {value.position: value for value in times}
    stated = [at[cell] for cell in subject.stated if cell in at][:_MOST_LABELLED]
    ends = [value for series in group for value in (series.values[0], series.values[-1])]
    figures = labels.figures_of(list(dict.fromkeys((*stated, *ends))), locale)
    labelled, ticks = {value: figures[value] for value in stated}, ticks_over(*extent_of(times))
    amounts = dict(zip(ticks, labels.tick_labels(ticks, ends[0], locale), strict=True))
    placed = zip(group, places_in_time(group) or (), strict=True)
    places = [dict(zip(series.values, own, strict=True)) for series, own in placed]

    margins = Margins(places, names, labelled)
    left, right = max(map(width_of, amounts.values())) + GAP, WIDTH - margins.after
    up = LinearScale(ticks[0], ticks[-1], BOTTOM, TOP)
    lines = _plotted(places, left + margins.before, right, up)
    points = {value: point for line in lines for value, point in line.items()}
    lines = [_thinned(line, stated) for line in lines]

    axes = [*amount_axis(pen, amounts, up, left, right), *time_axis(pen, [*ends, *stated], points, times)]
    marks = [Mark("axes", axes)]
    for number, line in enumerate(lines):
        shapes = [*_intervals(pen, line, up), *_strokes(pen, line), *margins.name(pen, number, points)]
        marks.append(Mark(f"line{number}", shapes))
    marks += _dots(pen, lines, labelled, margins.figure_boxes(points), Box(left, 0, right + GAP, BOTTOM + 12))
    words = (
        f"{name}{', ' * bool(name)}"
        + "; ".join(labels.in_words(times[one], one, figures[one], locale) for one in line if one in figures)
        for name, line in zip(names, lines, strict=True)
    )
    return Chart(
        title=labels.title_of(reading, group),
        alternative=f"Line chart. {'. '.join(words)}.",
        notes=labels.notes_on(times),
        key=margins.key,
        marks=marks,
        height=HEIGHT,
    )


def _plotted(
    places: Sequence[Mapping[Observation, float]], left: float, right: float, up: LinearScale
) -> list[_Line]:
    """Each value's point, from its place in time."""
    start, end = min(min(own.values()) for own in places), max(max(own.values()) for own in places)
    across = LinearScale(Decimal(start), Decimal(end), left, right)
    return [{value: (across(Decimal(own[value])), up(amount_of(value))) for value in own} for own in places]


def _thinned(line: _Line, stated: Collection[Observation]) -> _Line:
    """A line with only its ends, its stated values, and the highest and lowest in each unit of width."""
    values = list(line)
    kept = {values[0], values[-1], *stated}
    for _, column in itertools.groupby(values, lambda value: int(line[value][0])):
        ranked = sorted(column, key=amount_of)
        kept.update((ranked[0], ranked[-1]))
    return {value: point for value, point in line.items() if value in kept}


def _strokes(pen: Pen, line: _Line) -> Iterator[Glyph]:
    """A line in runs, dashed wherever a step has a projected end."""
    steps = itertools.pairwise(line)
    for is_dashed, run in itertools.groupby(steps, lambda step: any(map(labels.is_projected, step))):
        first, *others = run
        values = (*first, *(later for _, later in others))
        yield pen.path("stroke" + " dashed" * is_dashed, [line[value] for value in values])


def _intervals(pen: Pen, line: _Line, up: LinearScale) -> Iterator[Glyph]:
    spans = ([(x, up(end)) for end in interval_of(value) or ()] for value, (x, _) in line.items())
    for run in (list(own) for has_interval, own in itertools.groupby(spans, bool) if has_interval):
        if len(line) > _MOST_DOTS and len(run) > 1:
            lows, highs = zip(*run, strict=True)
            yield pen.path("band", [*lows, *reversed(highs)], is_closed=True)
        else:
            yield from itertools.starmap(pen.whisker, run)


def _dots(
    pen: Pen,
    lines: Sequence[_Line],
    stated: Mapping[Observation, str],
    fixed: Mapping[Observation, Box],
    frame: Box,
) -> list[Mark]:
    """The values of short lines, and in front of them the stated values with their figures.

    A figure whose place is not `fixed` goes beside its value, within the `frame`.
    """
    ink = [point for line in lines for point in ink_of(list(line.values()))]
    taken = [Box.around(line[value], 9, 9) for line in lines for value in stated if value in line]
    taken += fixed.values()
    plain, labelled = [], []
    for number, line in enumerate(lines):
        for value, point in line.items():
            style = f"line{number}" + " projected" * labels.is_projected(value)
            if value in stated:
                width = width_of(stated[value])
                if box := fixed.get(value) or box_beside(point, width, frame, taken, ink):
                    taken.append(box)
                # A figure that has no room is shown only while it is lit.
                place = box or box_beside(point, width, frame, (), ()) or frame
                figure = pen.text(
                    "figure" if box else "figure crowded", stated[value], place.centre, "middle"
                )
                labelled.append(Mark(f"{style} stated", [pen.dot(*point, 4), figure], value.position))
            elif len(line) <= _MOST_DOTS:
                plain.append(Mark(style, [pen.dot(*point, 2)], value.position))
    return [*plain, *labelled]
