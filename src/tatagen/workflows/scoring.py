"""Scores predictions, compares two systems, and measures the metrics against human judgements."""

import os
from collections.abc import Sequence

from tatagen.errors import InputError
from tatagen.experiment.measuring import prepare_metrics
from tatagen.files import PathLike
from tatagen.metrics import DEFAULT_METRICS, FAST_METRICS, MetricModels, Resampling
from tatagen.metrics.catalogue import metric_names
from tatagen.metrics.meta_evaluation import UNKNOWN_TABLES, MetaEvaluation, correlate_metrics, in_languages
from tatagen.metrics.scored_tables import Predictions, Tables, listed
from tatagen.metrics.scores import Scores, SystemComparison, compare_with, score_with
from tatagen.tables.datasets.annotations import Annotation, read_annotations
from tatagen.tables.datasets.judgements import ATTRIBUTABLE


def score(
    predictions: Predictions,
    tables: Tables,
    *,
    metrics: Sequence[str] = DEFAULT_METRICS,
    paper: bool = False,
    models: MetricModels | None = None,
    intervals: Resampling | None = None,
) -> Scores:
    """Scores predictions against their tables and all their references, overall and for each language.

    Languages with no predictions at all are left out with a notice. So are tables with no references, if
    any of the metrics needs them, and metrics that need a language file where there is none.

    Args:
        predictions: A predictions file or the predictions themselves, in any order; or a file of plain
            text, with a line for each of the tables in their order.
        tables: One or more files that `read_tables` reads, such as a data set's, or their rows.
        metrics: Names from `tatagen.metrics.METRICS`.
        paper: Use the published settings of chrF and BLEU instead of the default ones.
        models: The models behind `check`, `stata`, `bertscore` and `factkb`, if not their defaults.
        intervals: Give each score a bootstrap interval over tables, as in `intervals=Resampling()`.

    Raises:
        InputError: An id is repeated, names no table, or is missing from a language that has predictions;
            or plain text has too many or too few lines.
    """
    return score_with(prepare_metrics(metrics, paper=paper, models=models), predictions, tables, intervals)


def compare(
    a: Predictions,
    b: Predictions,
    tables: Tables,
    *,
    metrics: Sequence[str] = DEFAULT_METRICS,
    paper: bool = False,
    models: MetricModels | None = None,
    resampling: Resampling | None = None,
) -> SystemComparison:
    """Scores two systems as `score` does, and gives `b - a` an interval and a p-value for each metric.

    A language that only one of them wrote in is left out with a notice.
    """
    loaded = prepare_metrics(metrics, paper=paper, models=models)
    return compare_with(loaded, a, b, tables, resampling or Resampling())


def meta_evaluate(
    annotations: PathLike | Sequence[Annotation],
    tables: Sequence[PathLike] = (),
    *,
    metrics: Sequence[str] = FAST_METRICS,
    paper: bool = False,
    models: MetricModels | None = None,
    languages: Sequence[str] = (),
    question: str = ATTRIBUTABLE,
    same_texts: bool = False,
    assume_unseen: bool = False,
    resampling: Resampling | None = None,
) -> MetaEvaluation:
    """Scores each judged text alone, and correlates the scores with the mean of its raters.

    No text is scored against itself, and no trained metric on a table that it saw in any language.

    Args:
        annotations: A file like TaTA's `all_human_annotations.csv`, or its rows.
        tables: The files that hold the tables. By default, the data set's files beside the annotations.
        metrics: Names from `tatagen.metrics.METRICS`.
        paper: Use the published settings of chrF and BLEU.
        models: The models behind the metrics, if not their defaults.
        languages: Report only on these language tags.
        question: The file's column to correlate with, which may be a scale.
        same_texts: Keep only the texts that every metric may score, so that their figures are comparable.
        assume_unseen: Trust that a model which does not record its tables saw none of these.
        resampling: The settings behind the intervals.
    """
    if isinstance(annotations, str | os.PathLike):
        annotations = read_annotations(annotations, listed(tables), question.strip().lower())
    rows = in_languages(annotations, languages.split(",") if isinstance(languages, str) else languages)
    # The released checkpoint is refused before it is downloaded.
    if "stata" in metric_names(metrics) and not (assume_unseen or (models and models.stata)):
        raise InputError(UNKNOWN_TABLES)
    loaded = prepare_metrics(metrics, paper=paper, models=models)
    if not assume_unseen and any(metric.exposure.tables is None for metric in loaded.values()):
        raise InputError(UNKNOWN_TABLES)
    return correlate_metrics(loaded, rows, resampling or Resampling(), same_texts=same_texts)
