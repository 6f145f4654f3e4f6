"""Turns studies, runs and prediction files into one page, and into Markdown and LaTeX."""

import logging
from collections.abc import Sequence

from tatagen.errors import require
from tatagen.experiment.measuring import prepare_metrics
from tatagen.files import PathLike, check_writable, local_path
from tatagen.metrics import MetricModels, Resampling
from tatagen.metrics.catalogue import metric_names
from tatagen.metrics.measuring import check_tables
from tatagen.metrics.scored_tables import listed
from tatagen.report.folder import LATEX, MARKDOWN, PAGE, check_replaceable, report_files, write_report
from tatagen.study.reports.contents import default_metrics, report_parts
from tatagen.study.reports.outputs import side_by_side
from tatagen.study.reports.rated import as_annotations, current_ratings, returned_in
from tatagen.study.reports.scores import check_baseline
from tatagen.study.reports.sources import gather, study_folders
from tatagen.tables.datasets.annotations import read_annotations

_log = logging.getLogger(__name__)


def report(
    sources: Sequence[PathLike],
    *,
    out: PathLike,
    tables: Sequence[PathLike] = (),
    study: str | None = None,
    baseline: str | None = None,
    annotations: PathLike | None = None,
    ratings: Sequence[PathLike] = (),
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
        tables: The files of tables that the predictions describe, and the annotations if theirs are
            not beside them. A study has its own.
        study: Only this one of the studies in a folder.
        baseline: The system or set-up that the others are tested against. By default, vanilla or the first.
        annotations: A file like TaTA's `all_human_annotations.csv`, to correlate the metrics with.
        ratings: Folders that `rating_pages` wrote, or files of ratings. By default, each study's `ratings`.
            Without `annotations`, the metrics are correlated with these.
        examples: How many of each group's tables are shown with their outputs.
        metrics: By default, a study's own, with its settings; without a study, some that need no download.
        paper: Use the published settings of chrF and BLEU.
        models: The models behind the metrics, if not their defaults.
        resampling: The settings behind the intervals.
    """
    require(examples >= 0, "--examples", examples, "0 or more")
    check_writable(f"{out}/{PAGE}")
    check_replaceable(folder := local_path(out), (PAGE, MARKDOWN, LATEX))
    chosen = [] if metrics is None else metric_names(metrics)
    judged = None if annotations is None else read_annotations(annotations, listed(tables))
    groups = gather(listed(sources), listed(tables), study)
    check_baseline(groups, baseline)
    if metrics is None:
        metrics, paper, models = default_metrics(groups, paper, models or MetricModels())
    loaded = prepare_metrics(metrics, paper=paper, models=models)
    check_tables({name: loaded[name] for name in chosen}, [row for one in groups for row in one.examples])
    folders = list(map(local_path, listed(ratings))) or returned_in(study_folders(listed(sources)))
    current = (current_ratings(one, groups) for one in folders)
    rated = [own for own in current if any(one.control is None for one in own)]
    judged = judged or [one for own in rated for one in as_annotations(own, groups)]
    parts = report_parts(groups, loaded, resampling or Resampling(), baseline, judged, rated)
    sections = [x for group in groups for x in side_by_side(group, examples, is_alone=len(groups) == 1)]
    write_report(folder, files := report_files(parts, sections))
    _log.info("Wrote %s, with Markdown and LaTeX beside it.", folder / PAGE)
    return files[MARKDOWN].decode()
