"""How far a score can be trusted: bootstrap intervals, and a paired test between two systems.

The unit is the table. Its translations, and the texts about it, succeed and fail together, so they are drawn
together. NumPy is imported on use, so that a plain score does not wait for it.
"""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tatagen.errors import require, require_seed
from tatagen.metrics.base import MeanScorer, Metric, Statistics
from tatagen.tables.ids import table_key

Interval = tuple[float, float]
_PERCENTILES = (2.5, 97.5)
_RESAMPLES = range(100, 100_001)
# A swap that changes nothing can still move the last bits of a sum.
_TIE = 1e-12


@dataclasses.dataclass(frozen=True, kw_only=True)
class Resampling:
    """How many times the tables are drawn, and from which seed."""

    resamples: int = 1000
    seed: int = 0

    def __post_init__(self) -> None:
        limits = f"from {_RESAMPLES[0]} to {_RESAMPLES[-1]}"
        require(self.resamples in _RESAMPLES, "--resamples", self.resamples, limits)
        require_seed("--seed", self.seed)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Difference:
    """Two systems' scores on the same tables.

    Attributes:
        a: The first system's score.
        b: The second's.
        difference: `b - a`.
        interval: The difference's 95% bootstrap interval, or None if there is only one table.
        p_value: The chance of a difference this large, in either direction, if the systems were alike.
    """

    a: float
    b: float
    difference: float
    interval: Interval | None
    p_value: float


def score_interval(
    metric: Metric | MeanScorer, statistics: Sequence[Statistics], ids: Sequence[str], resampling: Resampling
) -> Interval | None:
    """The 95% interval of a corpus score, or None for a single table. `ids` has each text's example id."""
    return bootstrap(lambda total: metric.score([total]), table_sums(statistics, ids), resampling)


def paired_test(
    metric: Metric | MeanScorer,
    a: Sequence[Statistics],
    b: Sequence[Statistics],
    ids: Sequence[str],
    resampling: Resampling,
) -> Difference:
    """Tests two systems by approximate randomisation, swapping their texts on half of the tables."""
    import numpy as np

    width = len(a[0])

    def difference(total: Statistics) -> float:
        return metric.score([total[width:]]) - metric.score([total[:width]])

    sums = table_sums([(*ours, *theirs) for ours, theirs in zip(a, b, strict=True)], ids)
    total, swap = sums.sum(axis=0), np.roll(sums, width, axis=1) - sums
    observed = abs(difference(total.tolist()))
    random = np.random.default_rng(resampling.seed)
    trials = (total + random.integers(2, size=len(sums)) @ swap for _ in range(resampling.resamples))
    as_large = sum(abs(difference(trial.tolist())) >= observed - _TIE for trial in trials)
    first, second = metric.score(a), metric.score(b)
    return Difference(
        a=first,
        b=second,
        difference=second - first,
        interval=bootstrap(difference, sums, resampling),
        # The observed arrangement is one of the possible ones, so the chance is never 0.
        p_value=(as_large + 1) / (resampling.resamples + 1),
    )


def table_sums(statistics: Sequence[Statistics], ids: Sequence[str]) -> Any:
    """An array with a row of summed counts for each table, in an order that the texts' order leaves alone."""
    import numpy as np

    tables, rows = np.unique([table_key(name) for name in ids], return_inverse=True)
    sums = np.zeros((len(tables), len(statistics[0])))
    np.add.at(sums, rows, np.asarray(statistics, dtype=float))
    return sums


def resampled(sums: Any, resampling: Resampling) -> Iterator[Any]:
    """The total, as a list, of each draw of the tables with replacement."""
    import numpy as np

    random = np.random.default_rng(resampling.seed)
    for _ in range(resampling.resamples):
        yield sums[random.integers(len(sums), size=len(sums))].sum(axis=0).tolist()


def bootstrap(
    estimate: Callable[[Statistics], float | None], sums: Any, resampling: Resampling
) -> Interval | None:
    """The 95% percentile interval of an estimate from summed counts. Draws that give None are passed over."""
    import numpy as np

    if len(sums) < 2:
        return None
    values = [value for total in resampled(sums, resampling) if (value := estimate(total)) is not None]
    low, high = np.percentile(values, _PERCENTILES).tolist()
    return low, high
