"""Chooses a report's metrics, and puts its parts in order."""

import dataclasses
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tatagen.errors import InputError
from tatagen.metrics import Metric, MetricModels, Resampling
from tatagen.metrics.meta_evaluation import correlate_metrics, in_languages
from tatagen.model.t5x.event_files import logged_scalars
from tatagen.model.t5x.folder import dev_losses
from tatagen.rating.listings import rating_listings
from tatagen.rating.ratings import Rating
from tatagen.rating.scores import summarise_ratings
from tatagen.report import published
from tatagen.report.parts import Listing, Part, Plot, ReportCell
from tatagen.report.plots import Losses, Point, correlation_plot, loss_plot
from tatagen.study.reports.blueprints import blueprint_parts
from tatagen.study.reports.entries import metric_title
from tatagen.study.reports.outputs import output_parts
from tatagen.study.reports.scores import GroupScores
from tatagen.study.reports.sources import SystemGroup
from tatagen.tables.datasets.annotations import Annotation

_log = logging.getLogger(__name__)
REPORT_METRICS = ("chrf", "bleu", "parent", "supported", "labelled_value", "unsupported_number")


def default_metrics(
    groups: Sequence[SystemGroup], paper: bool, models: MetricModels
) -> tuple[Sequence[str], bool, MetricModels]:
    """The studies' own metrics, with their `paper` and `models`, or else `REPORT_METRICS`."""
    cells = [system.cell for group in groups for system in group.systems if system.cell]
    if not cells:
        return REPORT_METRICS, paper, models
    stata = models.stata or next(filter(None, (cell.stata_model for cell in cells)), None)
    return (
        list(dict.fromkeys(name for cell in cells for name in cell.scores.overall)),
        paper or any(cell.paper_metrics for cell in cells),
        dataclasses.replace(models, stata=stata),
    )


def report_parts(
    groups: Sequence[SystemGroup],
    metrics: Mapping[str, Metric],
    resampling: Resampling,
    baseline: str | None,
    judged: Sequence[Annotation] | None,
    ratings: Sequence[Sequence[Rating]] = (),
) -> list[Part]:
    """Every table and plot of a report."""
    parts: list[Part] = []
    for group in groups:
        if not any(metric.covers(row) for metric in metrics.values() for row in group.examples):
            raise InputError(f"{group.title}: no metric can score these tables. Add check to --metrics.")
        parts += [*GroupScores(group, metrics, resampling).parts(baseline), *output_parts(group)]
    parts += [one for own in ratings for one in rating_listings(summarise_ratings(own, resampling))]
    parts += [*blueprint_parts(groups, resampling), *_loss_curves(groups)]
    ours = _agreement(judged, metrics, resampling) if judged else []
    is_by_model = any(one.labelled_by == "model" for one in judged or ())
    measured = {"Measured here" + ", model-labelled" * is_by_model: ours} if ours else {}
    is_tata = any(group.published_split for group in groups)
    return [*parts, *_correlations(measured, with_published=is_tata), _settings(metrics, resampling)]


def _loss_curves(groups: Sequence[SystemGroup]) -> Iterator[Plot]:
    """A plot of each group's losses, which shows a run once however many systems decode with it."""
    shown: set[Path] = set()
    for group in groups:
        panels = {}
        for system in group.main_systems:
            runs = [seed.run for seed in system.seeds if seed.run and seed.run not in shown]
            runs = list(filter(Path.is_dir, runs))  # A finished one may have been deleted.
            shown.update(runs)
            if losses := [found for found in map(_losses, runs) if any(found)]:
                panels[system.name] = losses
        if panels:
            note = (
                "A colour for each seed. Set-ups have different targets, so their losses are not comparable."
            )
            yield loss_plot(f"{group.title}: losses", panels, note)


def _losses(run: Path) -> Losses:
    if (run / "logs").is_dir():
        return Losses(*(logged_scalars(run / "logs", f"{split}/loss") for split in ("train", "validation")))
    return Losses(logged_scalars(run / "train", "loss"), dev_losses(run))


def _agreement(
    judged: Sequence[Annotation], metrics: Mapping[str, Metric], resampling: Resampling
) -> list[Point]:
    known = {name: metric for name, metric in metrics.items() if metric.exposure.tables is not None}
    if unknown := [name for name in metrics if name not in known]:
        _log.warning(
            "%s may have been trained on these annotations, so its agreement with them is not measured.",
            ", ".join(unknown),
        )
    found = correlate_metrics(known, in_languages(judged, ()), resampling).overall if known else {}
    return [Point(metric_title(name), x.r, x.interval) for name, x in found.items() if x.r is not None]


def _correlations(ours: Mapping[str, Sequence[Point]], *, with_published: bool) -> Iterator[Plot]:
    groups, note = dict(ours), ""
    if with_published:
        groups["Published"] = [Point(*pair) for pair in published.CORRELATIONS.items()]
        note = "As in Haussmann's Figure 3. The published figures rest on samples of TaTA's annotations."
        note += " Give --annotations to measure this report's metrics." * (not ours)
    if groups:
        yield correlation_plot("Agreement of the metrics with raters", groups, note)


def _settings(metrics: Mapping[str, Metric], resampling: Resampling) -> Listing:
    rows = (
        (metric_title(name), "lower" if one.lower_is_better else "higher", one.signature)
        for name, one in metrics.items()
    )
    return Listing(
        title="Settings",
        header=["Metric", "Better is", "Signature"],
        rows=[list(map(ReportCell, row)) for row in rows],
        labels=3,
        note=f"Tables were resampled {resampling.resamples} times, from the seed {resampling.seed}.",
    )
