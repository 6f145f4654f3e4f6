"""Fits the model behind `check` to a file of human annotations, and measures it."""

import dataclasses
import statistics
from collections.abc import Sequence
from pathlib import PurePath

from tatagen.errors import InputError, require, require_seed
from tatagen.files import PathLike
from tatagen.inputs_guard import sparing_inputs
from tatagen.metrics.attribution.checker import Checker
from tatagen.metrics.attribution.fitting import cross_validate, fit_checker
from tatagen.storage.text_files import source_name
from tatagen.tables.datasets.annotations import (
    ANNOTATIONS_FILE,
    Annotation,
    one_for_each_text,
    read_annotations,
)
from tatagen.tables.ids import table_key

TATA_CREDIT = (
    "Fitted to judgements by the human annotators of TaTA (Gehrmann et al., 2022, "
    "TaTA: A Multilingual Table-to-Text Dataset for African Languages; CC BY 4.0)."
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Agreement:
    """Pearson's r between scores and human labels, which is None where either never varies."""

    texts: int
    r: float | None


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainedChecker:
    """A fitted checker, and how it agrees with people on tables that it has not seen.

    Attributes:
        checker: The model, fitted to all the chosen annotations.
        cross_validated: Out-of-fold agreement on those annotations, for `all` and within each system.
        held_out: The checker's agreement on the other splits' tables. Empty if no split was chosen.
    """

    checker: Checker
    cross_validated: dict[str, Agreement]
    held_out: dict[str, Agreement]


def train_check(
    annotations: PathLike,
    out: PathLike,
    *,
    tables: Sequence[PathLike] = (),
    split: str | None = None,
    folds: int = 5,
    seed: int = 0,
    credit: str | None = None,
) -> TrainedChecker:
    """Fits the model behind `check` to human annotations, measures it, and writes its weights.

    Args:
        annotations: A file like TaTA's `all_human_annotations.csv`.
        out: The JSON file to write.
        tables: The files that hold the annotated tables. By default, those beside the annotations.
        split: Fit only to the rows whose `set` is this, such as `dev`, and measure on the rest.
        folds: How many folds of tables to cross-validate in, or 0 for none.
        seed: Decides which tables are in which fold.
        credit: Whose work the annotations are, to be kept with the weights. By default TaTA's, for a
            file in its format, and otherwise the file's name.

    Raises:
        InputError: A file or setting cannot be used, or the labels are all the same.
    """
    require(folds == 0 or folds > 1, "folds", folds, "at least 2, or 0 for no cross-validation")
    require_seed("seed", seed)
    with sparing_inputs(out):
        rows, source = read_annotations(annotations, tables), source_name(annotations)
    chosen = [row for row in rows if split is None or row.split == split.strip().lower()]
    if not chosen:
        splits = ", ".join(sorted({row.split for row in rows} - {""})) or "none"
        raise InputError(f"{source} has no row whose set is {split!r}. Choose one that it has: {splits}.")
    if len({row.label for row in chosen}) == 1:
        raise InputError(f"{source}: the rows to fit all have one label. Give accepted and rejected texts.")
    checker = dataclasses.replace(
        fit_checker(chosen), credit=_credit(source, chosen) if credit is None else credit
    )
    cross_validated = _agreement(cross_validate(chosen, folds, seed), chosen) if folds else {}
    checker.save(out)
    others = [row for row in rows if table_key(row.example.id) not in checker.seen_tables]
    others.sort(key=lambda row: row.example.id)
    held_out = _agreement([checker.check(row.text, row.example).score for row in others], others)
    return TrainedChecker(checker=checker, cross_validated=cross_validated, held_out=held_out)


def _credit(source: str, rows: Sequence[Annotation]) -> str:
    name = PurePath(source).name
    if name == ANNOTATIONS_FILE or all(row.split and not row.example.given for row in rows):
        return TATA_CREDIT
    return (
        f"Fitted to the {'model-labelled ' * any(x.labelled_by == 'model' for x in rows)}ratings in {name}."
    )


def _agreement(scores: Sequence[float], rows: Sequence[Annotation]) -> dict[str, Agreement]:
    scored = {(row.example.id, row.text): score for score, row in zip(scores, rows, strict=True)}
    groups: dict[str, list[tuple[float, float]]] = {}
    for row in sorted(one_for_each_text(rows), key=lambda row: row.system):
        for name in {"all": None, row.system or "all": None}:
            groups.setdefault(name, []).append((scored[row.example.id, row.text], row.value))
    return {name: Agreement(texts=len(pairs), r=_pearson(pairs)) for name, pairs in groups.items()}


def _pearson(pairs: Sequence[tuple[float, float]]) -> float | None:
    try:
        return statistics.correlation([score for score, _ in pairs], [label for _, label in pairs])
    except statistics.StatisticsError:
        return None
