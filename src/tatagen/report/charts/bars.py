"""A series of categories as level bars from zero."""

from collections.abc import Sequence
from decimal import Decimal

from tatagen.report.charts.choice import ChartSubject
from tatagen.report.charts.drawing import WIDTH, Chart, Mark, Pen, width_of
from tatagen.report.charts.labels import figures_of, in_words, is_projected, label_of, notes_on, title_of
from tatagen.report.charts.scales import LinearScale, extent_of, interval_of
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation, Position, amount_of
from tatagen.tables.reading import Reading

_MOST_BARS, _BARS_OF_MANY = 12, 8
_ROW, _HALF_BAR, _LABEL_ROW, _GAP = 22, 7, 16, 6
# Longer labels stand above their bars, where they have the whole width.
_WIDEST_LABEL = 0.42 * WIDTH


def bar_chart(reading: Reading, subject: ChartSubject, pen: Pen, locale: str) -> Chart:
    (series,) = subject.series
    values = _chosen(series, subject.stated)
    labels, figures = [label_of(series, value) for value in values], figures_of(values, locale)
    widest, figure_room = max(map(width_of, labels)), max(map(width_of, figures.values())) + _GAP
    are_above = widest > min(_WIDEST_LABEL, 0.7 * WIDTH - figure_room)
    low, high = extent_of(values)
    left = 1 if are_above else widest + _GAP
    scale = LinearScale(min(low, Decimal(0)), max(high, Decimal(0)), left, WIDTH - figure_room)
    zero, pitch, marks = scale(Decimal(0)), _ROW + _LABEL_ROW * are_above, []
    for row, (value, label) in enumerate(zip(values, labels, strict=True), 1):
        y, end = row * pitch - _ROW / 2, scale(amount_of(value))
        ends = [scale(one) for one in interval_of(value) or ()]
        corners = [(zero, y - _HALF_BAR), (end, y - _HALF_BAR), (end, y + _HALF_BAR), (zero, y + _HALF_BAR)]
        shapes = [
            pen.text("name", label, (0, y - _LABEL_ROW), "start")
            if are_above
            else pen.text("name", label, (widest, y), "end"),
            pen.path("bar", corners, is_closed=True),
            pen.path("zero", [(zero, y - _ROW / 2), (zero, y + _ROW / 2)]),
            *([pen.whisker((ends[0], y), (ends[1], y))] if ends else []),
            # A negative value's figure stands across the zero, where its row is empty.
            pen.text("figure", figures[value], (max(zero, end, *ends) + _GAP - 1, y), "start"),
        ]
        style = "stated" * (value.position in subject.stated) + " projected" * is_projected(value)
        marks.append(Mark(style.strip(), shapes, value.position))
    count = sum(value in series.places for value in values)
    omitted = len(series.values) - count
    notes = [f"{omitted:,} of the {len(series.values):,} values are left out."] * bool(omitted)
    words = (in_words(label, one, figures[one], locale) for label, one in zip(labels, values, strict=True))
    return Chart(
        title=title_of(reading, [series]),
        alternative=f"Bar chart. {'; '.join(words)}.",
        notes=[*notes, *notes_on(values)],
        marks=marks,
        height=len(values) * pitch,
    )


def _chosen(series: Series, stated: Sequence[Position]) -> list[Observation]:
    """A short series in its order, or the stated and highest values of a long one; then any stated total."""
    total = [series.total] if series.total and series.total.position in stated else []
    if len(series.values) <= _MOST_BARS:
        return [*series.values, *total]
    ranked = sorted(series.values, key=amount_of, reverse=True)
    at = {value.position: value for value in ranked}
    kept = set([at[cell] for cell in stated if cell in at][:_MOST_BARS])
    kept.update([value for value in ranked if value not in kept][: max(_BARS_OF_MANY - len(kept), 0)])
    return [*(value for value in ranked if value in kept), *total]
