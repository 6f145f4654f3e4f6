"""Fits the weights to human annotations. Only this needs NumPy and SciPy, and it imports them on use."""

from collections.abc import Mapping, Sequence

from tatagen.errors import InputError
from tatagen.metrics.attribution.checker import Checker, Fold, effects_of, probability
from tatagen.metrics.attribution.features import FEATURES, measure
from tatagen.tables.datasets.annotations import Annotation
from tatagen.tables.datasets.folds import fold_numbers, linked_ids, table_keys
from tatagen.tables.ids import table_key

# The strength of the L2 penalty on the summed log loss. The bias is all but free of it.
_PENALTY, _BIAS_PENALTY = 2.0, 0.01
_DECIMALS = 3
_FOLDS = 5

_Row = tuple[Annotation, Mapping[str, float]]


def fit_checker(annotations: Sequence[Annotation]) -> Checker:
    """Logistic regression, with each weight held in the range that `FEATURES` gives it.

    It is fitted again without each fifth of the tables, so that no table is scored by weights that saw it.
    """
    rows, tables = _measured(annotations), frozenset(table_key(row.example.id) for row in annotations)
    folds = _folds(rows, min(_FOLDS, len(tables)), seed=0) if len(tables) > 1 else ()
    return Checker(weights=_fit(rows), seen_tables=tables, folds=folds, annotations=len(rows))


def cross_validate(annotations: Sequence[Annotation], folds: int = _FOLDS, seed: int = 0) -> list[float]:
    """Each annotation's score from weights that saw its table in no language, in order."""
    if folds < 2:
        raise InputError(f"folds is {folds}. It must be at least 2.")
    rows = _measured(annotations)
    weights = {key: fold.weights for fold in _folds(rows, folds, seed) for key in fold.tables}
    return [
        probability(effects_of(features, weights[table_key(row.example.id)]).values())
        for row, features in rows
    ]


def _folds(rows: Sequence[_Row], count: int, seed: int) -> tuple[Fold, ...]:
    examples = [annotation.example for annotation, _ in rows]
    names = linked_ids(examples)
    if len(set(names)) < count:  # Nearly all have the same values, so only their ids tell them apart.
        names = [example.id for example in examples]
    dealt = list(zip(rows, examples, fold_numbers(names, count, seed=seed), strict=True))
    return tuple(
        Fold(
            tables=frozenset(key for _, one, number in dealt if number == fold for key in table_keys(one)),
            weights=_fit([row for row, _, number in dealt if number != fold]),
        )
        for fold in range(count)
    )


def _measured(annotations: Sequence[Annotation]) -> list[_Row]:
    # Table by table, so that each is read once.
    order = sorted(range(len(annotations)), key=lambda index: annotations[index].example.id)
    features = {i: measure(annotations[i].text, annotations[i].example).features for i in order}
    return [(annotation, features[index]) for index, annotation in enumerate(annotations)]


def _fit(rows: Sequence[_Row]) -> dict[str, float]:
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
    return {name: round(float(weight), _DECIMALS) + 0.0 for name, weight in zip(FEATURES, found, strict=True)}
