"""Fits the weights to human annotations. Only this needs NumPy and SciPy, and it imports them on use."""

from collections.abc import Mapping, Sequence

from tatagen.errors import InputError
from tatagen.metrics.attribution.checker import Checker
from tatagen.metrics.attribution.features import FEATURES, measure
from tatagen.tables.annotations import Annotation
from tatagen.tables.folds import fold_numbers
from tatagen.tables.ids import table_key

# The strength of the L2 penalty on the summed log loss. The bias is all but free of it.
_PENALTY, _BIAS_PENALTY = 2.0, 0.01
_DECIMALS = 3

_Row = tuple[Annotation, Mapping[str, float]]


def fit_checker(annotations: Sequence[Annotation]) -> Checker:
    """Logistic regression, with each weight held in the range that `FEATURES` gives it."""
    return _fit(_measured(annotations))


def cross_validate(annotations: Sequence[Annotation], folds: int = 5, seed: int = 0) -> list[float]:
    """Each annotation's score from a checker that saw its table in no language, in order."""
    if folds < 2:
        raise InputError(f"folds is {folds}. It must be at least 2.")
    numbers = fold_numbers([annotation.example.id for annotation in annotations], folds, seed=seed)
    rows = list(zip(_measured(annotations), numbers, strict=True))
    checkers = [_fit([row for row, number in rows if number != fold]) for fold in range(folds)]
    return [checkers[number].probability(features) for (_, features), number in rows]


def _measured(annotations: Sequence[Annotation]) -> list[_Row]:
    # Table by table, so that each is read once.
    order = sorted(range(len(annotations)), key=lambda index: annotations[index].example.id)
    features = {i: measure(annotations[i].text, annotations[i].example).features for i in order}
    return [(annotation, features[index]) for index, annotation in enumerate(annotations)]


def _fit(rows: Sequence[_Row]) -> Checker:
    import numpy as np
    from scipy import optimize, special

    if not rows:
        raise InputError("There are no annotations to fit the weights to. Give some.")
    inputs = np.array([[features.get(name, 0.0) for name in FEATURES] for _, features in rows])
    labels = np.array([annotation.label for annotation, _ in rows], dtype=float)
    penalties = np.array([_BIAS_PENALTY if name == "bias" else _PENALTY for name in FEATURES])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = inputs @ weights
        total = np.sum(np.logaddexp(0, log_odds) - labels * log_odds) + penalties @ weights**2 / 2
        return total, inputs.T @ (special.expit(log_odds) - labels) + penalties * weights

    # scikit-learn's logistic regression cannot bound its weights.
    bounds = list(FEATURES.values())
    start = np.clip(0.0, *np.transpose(bounds))
    options = {"ftol": 1e-13, "maxiter": 2000}
    found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return Checker(
        weights={
            name: round(float(weight), _DECIMALS) + 0.0 for name, weight in zip(FEATURES, found, strict=True)
        },
        seen_tables=frozenset(table_key(annotation.example.id) for annotation, _ in rows),
        annotations=len(rows),
    )
