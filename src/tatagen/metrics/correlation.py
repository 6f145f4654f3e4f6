"""Pearson's r between a metric and human labels, with an interval and a test that respect the tables."""

import dataclasses
import math
import statistics
from collections.abc import Sequence

from tatagen.metrics.base import Statistics
from tatagen.metrics.significance import Interval, Resampling, bootstrap, table_sums
from tatagen.tables.ids import table_key

# Of values that were scaled to a variance of 1: anything less is rounding error.
_NO_VARIANCE = 1e-12


@dataclasses.dataclass(frozen=True, kw_only=True)
class Correlation:
    """How closely scores follow labels.

    Attributes:
        r: Pearson's r, or None if the scores or the labels never vary.
        interval: Its 95% bootstrap interval over tables, or None if there is no r or only one table.
        p_value: The two-sided chance of an r this far from 0 if there were no correlation, or None likewise.
        texts: How many judged texts it rests on.
        tables: How many tables they describe, counting a table's translations as one.
    """

    r: float | None = None
    interval: Interval | None = None
    p_value: float | None = None
    texts: int
    tables: int


def correlate(
    scores: Sequence[float], labels: Sequence[float], ids: Sequence[str], resampling: Resampling
) -> Correlation:
    """The correlation of texts' scores with their labels. `ids` has each text's example id."""
    tables = len(set(map(table_key, ids)))
    if len(set(scores)) < 2 or len(set(labels)) < 2:
        return Correlation(texts=len(ids), tables=tables)
    pairs = zip(_standardised(scores), _standardised(labels), strict=True)
    sums = table_sums([(1, x, y, x * x, y * y, x * y) for x, y in pairs], ids)
    return Correlation(
        r=_pearson(sums.sum(axis=0).tolist()),
        interval=bootstrap(_pearson, sums, resampling),
        p_value=_p_value(sums[:, -1].tolist()) if tables > 1 else None,
        texts=len(ids),
        tables=tables,
    )


def _standardised(values: Sequence[float]) -> list[float]:
    mean, spread = statistics.fmean(values), statistics.pstdev(map(float, values))
    return [(value - mean) / spread for value in values]


def _pearson(total: Statistics) -> float | None:
    x, y, xx, yy, xy = (value / total[0] for value in total[1:])
    variances = (xx - x * x, yy - y * y)
    if min(variances) < _NO_VARIANCE:
        return None
    return max(-1.0, min((xy - x * y) / math.sqrt(math.prod(variances)), 1.0))


def _p_value(covariances: Sequence[float]) -> float:
    """A t-test of the tables' shares of the covariance. The usual test takes every text for independent."""
    from scipy.special import stdtr

    mean = statistics.fmean(covariances)
    error = statistics.stdev(covariances) / math.sqrt(len(covariances))
    if not error:
        return float(not mean)
    return float(2 * stdtr(len(covariances) - 1, -abs(mean / error)))
