"""Scores a system's predictions, overall and for each language."""

import collections
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from tatagen.experiment.measuring import (
    Measured,
    measure_all,
    needs_references,
    notes_on,
    prepare_metrics,
    signature_of,
)
from tatagen.metrics import DEFAULT_METRICS, Metric, MetricModels, Resampling
from tatagen.metrics.scored_tables import Predictions, Tables, join
from tatagen.metrics.significance import Interval, score_interval


@dataclasses.dataclass(frozen=True, kw_only=True)
class Intervals:
    """A 95% bootstrap interval for each score, or None where there is only one table."""

    overall: dict[str, Interval | None]
    by_language: dict[str, dict[str, Interval | None]]
    resampling: Resampling


@dataclasses.dataclass(frozen=True, kw_only=True)
class Scores:
    """Corpus scores from 0 to 1.

    Attributes:
        overall: Each metric's score over all the texts together, which is not the mean of the languages.
        by_language: The same for each language, without any metric that cannot read it.
        signature: The metrics' settings. Scores are comparable only if their signatures are equal.
        counts: How many tables were scored in each language.
        without_references: How many tables in the predicted languages were left out for having none.
        languages_left_out: The languages that have tables but no predictions.
        intervals: The scores' intervals, if they were asked for.
        notes: For a learned metric, that its score is not held out, or leaves out the tables that it saw.
    """

    overall: dict[str, float]
    by_language: dict[str, dict[str, float]]
    signature: str
    counts: dict[str, int]
    without_references: int = 0
    languages_left_out: tuple[str, ...] = ()
    intervals: Intervals | None = None
    notes: dict[str, str] = dataclasses.field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        """The object that `tatagen score --json` prints."""
        fields = {name: value for name, value in dataclasses.asdict(self).items() if value not in (None, {})}
        return fields | {"languages_left_out": list(self.languages_left_out)}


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
    any of the metrics needs them.

    Args:
        predictions: A predictions file, or the predictions themselves, in any order.
        tables: One or more files in TaTA's format, or their rows.
        metrics: Names from `tatagen.metrics.METRICS`.
        paper: Use the published settings of chrF and BLEU instead of the default ones.
        models: The models behind `check`, `stata`, `bertscore` and `factkb`, if not their defaults.
        intervals: Give each score a bootstrap interval over tables, as in `intervals=Resampling()`.

    Raises:
        InputError: An id is repeated, names no table, or is missing from a language that has predictions.
    """
    return score_with(prepare_metrics(metrics, paper=paper, models=models), predictions, tables, intervals)


def score_with(
    metrics: Mapping[str, Metric], predictions: Predictions, tables: Tables, intervals: Resampling | None
) -> Scores:
    """As `score`, with metrics that are already loaded."""
    joined = join([predictions], tables, needs_references=needs_references(metrics))
    measured = measure_all(metrics, joined)

    def scores(group: Mapping[str, Measured]) -> dict[str, float]:
        return {name: metrics[name].score(found.systems[0]) for name, found in group.items()}

    return Scores(
        overall=scores(measured[None]),
        by_language={language: scores(group) for language, group in measured.items() if language},
        signature=signature_of(metrics),
        counts=dict(collections.Counter(sorted(example.language for example in joined.examples))),
        without_references=joined.without_references,
        languages_left_out=joined.languages_left_out,
        intervals=_intervals(metrics, measured, intervals) if intervals else None,
        notes=notes_on(metrics, joined.examples),
    )


def _intervals(
    metrics: Mapping[str, Metric],
    measured: Mapping[str | None, Mapping[str, Measured]],
    resampling: Resampling,
) -> Intervals:
    def of(group: Mapping[str, Measured]) -> dict[str, Interval | None]:
        return {
            name: score_interval(metrics[name], found.systems[0], found.ids, resampling)
            for name, found in group.items()
        }

    return Intervals(
        overall=of(measured[None]),
        by_language={language: of(group) for language, group in measured.items() if language},
        resampling=resampling,
    )
