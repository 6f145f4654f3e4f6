"""From the regression token's logit to the paper's score, and to a probability."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np


def sigmoid(x: float) -> float:
    return (1 + math.tanh(x / 2)) / 2


@dataclasses.dataclass(frozen=True, kw_only=True)
class Calibration:
    """Platt's scaling. It holds only for the weights that it was fitted to."""

    slope: float
    intercept: float
    weights_sha256: str

    def __post_init__(self) -> None:
        if not math.isfinite(self.slope + self.intercept):
            raise ValueError("the slope and intercept must be finite")

    def probability(self, logit: float) -> float:
        return sigmoid(self.slope * logit + self.intercept)


def fit_calibration(logits: Sequence[float], labels: Sequence[bool], weights_sha256: str) -> Calibration:
    """Fits Platt's (1999) scaling, whose softened labels keep it finite on few or separable rows."""
    from sklearn.linear_model import LogisticRegression

    positives, count = sum(labels), len(labels)
    soft = np.where(labels, (positives + 1) / (positives + 2), 1 / (count - positives + 2))
    centre, spread = float(np.mean(logits)), float(np.std(logits)) or 1.0
    scaled = (np.tile(logits, 2)[:, None] - centre) / spread
    fitted = LogisticRegression(C=1e6, tol=1e-8).fit(scaled, np.repeat([1, 0], count), np.r_[soft, 1 - soft])
    slope = float(fitted.coef_[0, 0]) / spread
    intercept = float(fitted.intercept_[0]) - slope * centre
    return Calibration(slope=slope, intercept=intercept, weights_sha256=weights_sha256)
