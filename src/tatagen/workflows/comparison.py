"""Tests whether two systems differ in score on the same tables."""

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
from tatagen.metrics import DEFAULT_METRICS, MetricModels, Resampling
from tatagen.metrics.scored_tables import Predictions, Tables, join
from tatagen.metrics.significance import Difference, paired_test


@dataclasses.dataclass(frozen=True, kw_only=True)
class Comparison:
    """As `Scores`, with a `Difference` in the place of each score."""

    overall: dict[str, Difference]
    by_language: dict[str, dict[str, Difference]]
    signature: str
    counts: dict[str, int]
    without_references: int
    languages_left_out: tuple[str, ...]
    resampling: Resampling
    notes: dict[str, str]

    def to_json(self) -> dict[str, Any]:
        """The object that `tatagen compare --json` prints."""
        return dataclasses.asdict(self)


def compare(
    a: Predictions,
    b: Predictions,
    tables: Tables,
    *,
    metrics: Sequence[str] = DEFAULT_METRICS,
    paper: bool = False,
    models: MetricModels | None = None,
    resampling: Resampling | None = None,
) -> Comparison:
    """Scores two systems as `score` does, and gives `b - a` an interval and a p-value for each metric.

    A language that only one of them wrote in is left out with a notice.
    """
    loaded, resampling = prepare_metrics(metrics, paper=paper, models=models), resampling or Resampling()
    joined = join([a, b], tables, needs_references=needs_references(loaded))
    measured = measure_all(loaded, joined)

    def differences(group: Mapping[str, Measured]) -> dict[str, Difference]:
        return {
            name: paired_test(loaded[name], found.systems[0], found.systems[1], found.ids, resampling)
            for name, found in group.items()
        }

    return Comparison(
        overall=differences(measured[None]),
        by_language={language: differences(group) for language, group in measured.items() if language},
        signature=signature_of(loaded),
        counts=dict(collections.Counter(sorted(example.language for example in joined.examples))),
        without_references=joined.without_references,
        languages_left_out=joined.languages_left_out,
        resampling=resampling,
        notes=notes_on(loaded, joined.examples),
    )
