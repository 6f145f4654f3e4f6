"""A system's score as the mean of its training seeds, uncertain both by its tables and by those seeds.

The variance is that of a bootstrap over tables, plus that of the mean of the seeds. Few seeds say little of
their own spread, so intervals and tests use Student's t with Satterthwaite's degrees of freedom. A seed's
luck on single tables is in both terms, which errs towards wide intervals.
"""

import dataclasses
import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from tatagen.metrics.base import Metric
from tatagen.metrics.measuring import Sample
from tatagen.metrics.significance import (
    Difference,
    Interval,
    Resampling,
    paired_test,
    resampled,
    score_interval,
    table_sums,
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Estimate:
    """The mean score, and its 95% interval unless there is only one table."""

    mean: float
    interval: Interval | None


def estimate(metric: Metric, seeds: Sequence[Sample], resampling: Resampling) -> Estimate:
    """The mean of the seeds' scores, with its interval. With one seed, that is `tatagen score`'s."""
    scores = tuple(metric.score(seed.counts) for seed in seeds)
    mean = statistics.fmean(scores)
    if len(seeds) == 1:
        interval = score_interval(metric, seeds[0].counts, seeds[0].ids, resampling)
    elif (draws := _draws(metric, seeds, resampling)) is None:
        interval = None
    else:
        reach = _Spread.of(draws.mean(axis=1), [scores]).reach
        interval = (max(mean - reach, 0.0), min(mean + reach, 1.0))
    return Estimate(mean=mean, interval=interval)


def compare_seeds(
    metric: Metric, a: Sequence[Sample], b: Sequence[Sample], resampling: Resampling
) -> Difference:
    """Tests two systems' mean scores, paired by table. With one seed each, it is `tatagen compare`."""
    if len(a) == len(b) == 1 and a[0].ids == b[0].ids:
        return paired_test(metric, a[0].counts, b[0].counts, a[0].ids, resampling)
    scores = [[metric.score(seed.counts) for seed in seeds] for seeds in (a, b)]
    first, second = map(statistics.fmean, scores)
    gap, interval, p_value = second - first, None, 1.0
    if (draws := _draws(metric, [*a, *b], resampling)) is not None:
        spread = _Spread.of(draws[:, len(a) :].mean(axis=1) - draws[:, : len(a)].mean(axis=1), scores)
        interval, p_value = (gap - spread.reach, gap + spread.reach), spread.p_value(gap)
    return Difference(a=first, b=second, difference=gap, interval=interval, p_value=p_value)


class _Spread(NamedTuple):
    error: float
    freedom: float

    @classmethod
    def of(cls, draws: np.ndarray, systems: Sequence[Sequence[float]]) -> "_Spread":
        parts = [(statistics.variance(one) / len(one), len(one) - 1) for one in systems if len(one) > 1]
        variance = float(draws.var(ddof=1)) + sum(part for part, _ in parts)
        doubt = sum(part**2 / freedom for part, freedom in parts)
        return cls(math.sqrt(variance), variance**2 / doubt if doubt else math.inf)

    @property
    def reach(self) -> float:
        return float(stats.t.ppf(0.975, self.freedom)) * self.error

    def p_value(self, gap: float) -> float:
        return float(2 * stats.t.sf(abs(gap) / self.error, self.freedom)) if self.error else float(gap == 0)


def _draws(metric: Metric, seeds: Sequence[Sample], resampling: Resampling) -> np.ndarray | None:
    """A row of the seeds' scores for each draw of the tables. A table that a seed lacks counts as nothing."""
    every = [name for seed in seeds for name in seed.ids]
    nothing = [[0.0] * len(seeds[0].counts[0])] * len(every)
    sums = np.stack([table_sums([*seed.counts, *nothing], [*seed.ids, *every]) for seed in seeds], axis=1)
    if len(sums) < 2:
        return None
    return np.array([[metric.score([seed]) for seed in total] for total in resampled(sums, resampling)])
