"""Fits a conditional logit: of all a table's facts, which does a reference state?"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

# A weight's standard deviation under the prior.
_PRIOR = 1.0


class Case(NamedTuple):
    """The features of each of a table's facts, and how often each fact, by its index, was stated."""

    features: Sequence[Sequence[str]]
    counts: Mapping[int, float]


def fit_weights(cases: Sequence[Case]) -> dict[str, float]:
    if not cases:
        return {}
    # Imported here, so that describing a table does not wait for them.
    import numpy as np
    import scipy.optimize
    import scipy.sparse

    facts = [features for case in cases for features in case.features]
    names = {name: index for index, name in enumerate(sorted({name for found in facts for name in found}))}
    rows, columns = zip(
        *((row, names[name]) for row, found in enumerate(facts) for name in found), strict=True
    )
    matrix = scipy.sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(facts), len(names)))
    counts = np.array([case.counts.get(index, 0.0) for case in cases for index in range(len(case.features))])
    sizes = np.array([len(case.features) for case in cases])
    starts = np.cumsum(sizes) - sizes
    totals = np.repeat(np.add.reduceat(counts, starts), sizes)

    def loss(weights: Any) -> tuple[float, Any]:
        scores = matrix @ weights
        log_probabilities = scores - np.repeat(np.logaddexp.reduceat(scores, starts), sizes)
        gradient = matrix.T @ (totals * np.exp(log_probabilities) - counts) + weights / _PRIOR**2
        return weights @ weights / (2 * _PRIOR**2) - counts @ log_probabilities, gradient

    fitted = scipy.optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", tol=1e-12).x
    return {name: round(float(fitted[index]), 3) for name, index in names.items()}
