"""A report's plots. The same figures give the same bytes."""

import io
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib
import matplotlib.figure

from tatagen.report.parts import Plot

# A name from a user's file is never read as mathematics.
_STYLE: Any = {"svg.hashsalt": "tatagen", "text.parse_math": False, "font.size": 9, "pdf.fonttype": 42}
_ACROSS, _PANEL = 3, (3.4, 2.6)


class Point(NamedTuple):
    label: str
    value: float
    interval: tuple[float, float] | None = None


class Losses(NamedTuple):
    """One run's losses, by step."""

    training: Mapping[int, float]
    dev: Mapping[int, float]


def sweep_plot(title: str, setting: str, metrics: Mapping[str, Sequence[Point]], note: str) -> Plot:
    """A panel for each metric. The settings are evenly spaced, unless they are all numbers."""

    def draw(axes: Any, points: Sequence[Point]) -> None:
        try:
            places = [float(point.label) for point in points]
        except ValueError:
            places = list(range(len(points)))
        axes.errorbar(places, [point.value for point in points], _errors(points), marker="o", capsize=3)
        axes.set_xticks(places, [point.label for point in points])
        axes.set_xlabel(setting)

    return _panels(title, metrics, draw, note)


def correlation_plot(title: str, groups: Mapping[str, Sequence[Point]], note: str) -> Plot:
    """A panel of bars for each group, on one scale."""
    values = [
        value for points in groups.values() for one in points for value in (one.value, *(one.interval or ()))
    ]

    def draw(axes: Any, points: Sequence[Point]) -> None:
        labels = [f"{point.label}  {point.value:.2f}" for point in points]
        axes.barh(labels, [point.value for point in points], xerr=_errors(points), capsize=3)
        axes.invert_yaxis()
        axes.set(xlim=(min(0, *values), 1), xlabel="Pearson's r")

    return _panels(title, groups, draw, note, across=2)


def loss_plot(title: str, systems: Mapping[str, Sequence[Losses]], note: str) -> Plot:
    """A panel for each system, with a colour for each of its runs."""

    def draw(axes: Any, runs: Sequence[Losses]) -> None:
        for number, (training, dev) in enumerate(runs):
            colour, hidden = f"C{number % 10}", "_" * bool(number)
            axes.plot(
                training.keys(), training.values(), colour, alpha=0.35, lw=0.8, label=f"{hidden}training"
            )
            axes.plot(dev.keys(), dev.values(), colour, marker="o", label=f"{hidden}dev")
        axes.set(xlabel="step", ylabel="loss")
        axes.legend(frameon=False)

    return _panels(title, systems, draw, note)


def _errors(points: Sequence[Point]) -> list[list[float]]:
    ends = [(point.value, point.interval or (math.nan, math.nan)) for point in points]
    return [[abs(interval[side] - value) for value, interval in ends] for side in (0, 1)]


def _panels(
    title: str,
    contents: Mapping[str, Any],
    draw: Callable[[Any, Any], None],
    note: str,
    across: int = _ACROSS,
) -> Plot:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        down = math.ceil(len(contents) / across)
        figure = matplotlib.figure.Figure((_PANEL[0] * _ACROSS, _PANEL[1] * down), layout="constrained")
        for place, (name, content) in enumerate(contents.items(), 1):
            axes = figure.add_subplot(down, across, place, title=name)
            axes.spines[["top", "right"]].set_visible(False)
            draw(axes, content)
        svg, pdf = io.BytesIO(), io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Plot(title=title, svg=svg.getvalue(), pdf=pdf.getvalue(), note=note)
