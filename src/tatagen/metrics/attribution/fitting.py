"""Fits the weights to human annotations."""

from collections.abc import Sequence

from tatagen.metrics.attribution.checker import Checker
from tatagen.metrics.attribution.features import FEATURES, measure
from tatagen.tables.annotations import Annotation
from tatagen.tables.folds import fold_numbers
from tatagen.tables.ids import table_key


def fit_checker(annotations: Sequence[Annotation]) -> Checker:
    import numpy as np

    x = np.array([[1, *measure(row.text, row.example).values()] for row in annotations])
    y, w = np.array([row.label for row in annotations]), np.zeros(x.shape[1])
    for _ in range(20):
        p = 1 / (1 + np.exp(-x @ w))
        w -= np.linalg.solve((x.T * p * (1 - p)) @ x + np.eye(len(w)), x.T @ (p - y) + w)
    seen = frozenset(table_key(row.example.id) for row in annotations)
    return Checker(weights=dict(zip(("bias", *FEATURES), w.tolist(), strict=True)), seen_tables=seen)


def cross_validate(annotations: Sequence[Annotation], folds: int = 5, seed: int = 0) -> list[float]:
    numbers = fold_numbers([row.example.id for row in annotations], folds, seed=seed)
    rows = list(zip(annotations, numbers, strict=True))
    checkers = [fit_checker([row for row, number in rows if number != fold]) for fold in range(folds)]
    return [checkers[number].check(row.text, row.example).score for row, number in rows]
