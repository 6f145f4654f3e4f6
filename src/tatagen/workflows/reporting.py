"""Turns studies, runs and prediction files into one page, and into Markdown and LaTeX."""

import dataclasses
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tatagen.errors import InputError, require
from tatagen.experiment.measuring import prepare_metrics
from tatagen.files import PathLike, check_writable, local_path
from tatagen.metrics import Metric, MetricModels, Resampling
from tatagen.metrics.catalogue import metric_names
from tatagen.metrics.measuring import check_tables
from tatagen.model.t5x.event_files import logged_scalars
from tatagen.model.t5x.folder import dev_losses
from tatagen.report import published
from tatagen.report.folder import check_replaceable, write_report
from tatagen.report.markup import figure_names, format_latex, format_markdown
from tatagen.report.page import render_page
from tatagen.report.parts import Datum, Listing, Part, Plot
from tatagen.report.plots import Losses, Point, correlation_plot, loss_plot
from tatagen.study.reports.blueprints import blueprint_parts
from tatagen.study.reports.outputs import output_parts, side_by_side
from tatagen.study.reports.scores import GroupScores, is_called, metric_title
from tatagen.study.reports.sources import SystemGroup, gather
from tatagen.tables.datasets.annotations import Annotation, read_annotations
from tatagen.workflows.scoring import meta_evaluate

_log = logging.getLogger(__name__)
REPORT_METRICS = ("chrf", "bleu", "parent", "labelled_value", "unsupported_number")
_PAGE = "report.html"


def report(
    sources: Sequence[PathLike],
    *,
    out: PathLike,
    tables: Sequence[PathLike] = (),
    study: str | None = None,
    baseline: str | None = None,
    annotations: PathLike | None = None,
    examples: int = 12,
    metrics: Sequence[str] | None = None,
    paper: bool = False,
    models: MetricModels | None = None,
    resampling: Resampling | None = None,
) -> str:
    """Writes `report.html`, `report.md`, `report.tex` and their figures into `out`, and gives the Markdown.

    Args:
        sources: Studies' folders, runs and files of predictions. One may begin with `NAME=`, and those of one
            name are seeds of one system. A run is decoded: on `tables`, or else on its own test split.
        out: A folder. Only what an earlier report wrote there is replaced.
        tables: The files in TaTA's format that the predictions describe, and the annotations if theirs are
            not beside them. A study has its own.
        study: Only this one of the studies in a folder.
        baseline: The system or set-up that the others are tested against. By default, vanilla or the first.
        annotations: A file like TaTA's `all_human_annotations.csv`, to correlate the metrics with.
        examples: How many of each group's tables are shown with their outputs.
        metrics: By default, a study's own, with its settings; without a study, some that need no download.
        paper: Use the published settings of chrF and BLEU.
        models: The models behind the metrics, if not their defaults.
        resampling: The settings behind the intervals.
    """
    require(examples >= 0, "--examples", examples, "0 or more")
    check_writable(f"{out}/{_PAGE}")
    check_replaceable(local_path(out), (_PAGE, "report.md", "report.tex"))
    metric_names(REPORT_METRICS if metrics is None else metrics)
    judged = None if annotations is None else read_annotations(annotations, _listed(tables))
    resampling, groups = resampling or Resampling(), gather(_listed(sources), _listed(tables), study)
    systems = [system for group in groups for system in group.main_systems]
    if baseline is not None and not any(is_called(system, baseline) for system in systems):
        names = "; ".join(dict.fromkeys(system.name for system in systems))
        raise InputError(f"No system is called {baseline!r}. Choose from: {names}.")
    is_chosen = metrics is not None
    if metrics is None:
        metrics, paper, models = _default_metrics(groups, paper, models or MetricModels())
    loaded = prepare_metrics(metrics, paper=paper, models=models)

    parts: list[Part] = []
    for group in groups:
        if is_chosen:
            check_tables(loaded, group.examples)
        if not any(metric.covers(row) for metric in loaded.values() for row in group.examples):
            raise InputError(f"{group.title}: no metric can score these tables. Add check to --metrics.")
        parts += [*GroupScores(group, loaded, resampling).parts(baseline), *output_parts(group)]
    parts += [*blueprint_parts(groups, resampling), *_loss_curves(groups)]
    ours = [] if judged is None else _agreement(judged, loaded, paper, models, resampling)
    parts += [_correlations(ours), _settings(loaded, resampling)]
    sections = [
        section for group in groups for section in side_by_side(group, examples, is_alone=len(groups) == 1)
    ]

    markdown = format_markdown(parts)
    files: dict[str, str | bytes] = {"report.md": markdown, "report.tex": format_latex(parts)}
    for part, name in figure_names(parts):
        if isinstance(part, Plot):
            files |= {f"{name}.svg": part.svg, f"{name}.pdf": part.pdf}
    write_report(local_path(out), files | {_PAGE: render_page(sections, parts)})
    _log.info("Wrote %s, with Markdown and LaTeX beside it.", Path(out) / _PAGE)
    return markdown


def _listed(paths: Sequence[PathLike]) -> Sequence[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else paths


def _default_metrics(
    groups: Sequence[SystemGroup], paper: bool, models: MetricModels
) -> tuple[Sequence[str], bool, MetricModels]:
    cells = [system.cell for group in groups for system in group.systems if system.cell]
    if not cells:
        return REPORT_METRICS, paper, models
    stata = models.stata or next(filter(None, (cell.stata_model for cell in cells)), None)
    return (
        list(dict.fromkeys(name for cell in cells for name in cell.scores.overall)),
        paper or any(cell.paper_metrics for cell in cells),
        dataclasses.replace(models, stata=stata),
    )


def _loss_curves(groups: Sequence[SystemGroup]) -> Iterator[Plot]:
    """A run is shown once, however many systems decode with it."""
    shown: set[Path] = set()
    for group in groups:
        panels = {}
        for system in group.main_systems:
            runs = [seed.run for seed in system.seeds if seed.run and seed.run not in shown]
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
    judged: Sequence[Annotation],
    metrics: Mapping[str, Metric],
    paper: bool,
    models: MetricModels | None,
    resampling: Resampling,
) -> list[Point]:
    names = [name for name, metric in metrics.items() if metric.exposure.tables is not None]
    if unknown := [name for name in metrics if name not in names]:
        _log.warning(
            "%s may have been trained on these annotations, so its agreement with them is not measured.",
            ", ".join(unknown),
        )
    if not names:
        return []
    if unknown and models:  # A model that no metric uses would be refused.
        models = dataclasses.replace(models, stata=None, stata_allow_seen=None)
    found = meta_evaluate(judged, metrics=names, paper=paper, models=models, resampling=resampling)
    return [
        Point(metric_title(name), x.r, x.interval) for name, x in found.overall.items() if x.r is not None
    ]


def _correlations(ours: Sequence[Point]) -> Plot:
    groups = {"Measured here": ours, "Published": [Point(*pair) for pair in published.CORRELATIONS.items()]}
    note = "As in Haussmann's Figure 3. The published figures rest on samples of TaTA's annotations."
    return correlation_plot(
        "Agreement of the metrics with people",
        {name: points for name, points in groups.items() if points},
        note
        if ours
        else "Haussmann's figures, on TaTA. Give --annotations to measure this report's metrics.",
    )


def _settings(metrics: Mapping[str, Metric], resampling: Resampling) -> Listing:
    return Listing(
        title="Settings",
        header=["Metric", "Better is", "Signature"],
        rows=[
            [
                Datum(metric_title(name)),
                Datum("lower" if one.lower_is_better else "higher"),
                Datum(one.signature),
            ]
            for name, one in metrics.items()
        ],
        labels=3,
        note=f"Tables were drawn {resampling.resamples} times, from the seed {resampling.seed}.",
    )
