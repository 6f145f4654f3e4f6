"""Checks texts against their tables, and fits the model that does so."""

import dataclasses
import statistics
from collections.abc import Sequence
from typing import Any

from tatagen.errors import InputError, require, require_seed
from tatagen.files import PathLike
from tatagen.inputs_guard import sparing_inputs
from tatagen.metrics.attribution import Checker, Verdict, cross_validate, fit_checker
from tatagen.metrics.held_out import check_held_out
from tatagen.metrics.scored_tables import Tables, join_to_tables
from tatagen.report.page import Section, Text, render_page, spans_of
from tatagen.storage.text_files import source_name
from tatagen.tables import Example, Prediction
from tatagen.tables.datasets.annotations import Annotation, read_annotations
from tatagen.tables.ids import table_key
from tatagen.tables.lexicon import known_language

TATA_CREDIT = (
    "Fitted to judgements by the human annotators of TaTA (Gehrmann et al., 2022, "
    "TaTA: A Multilingual Table-to-Text Dataset for African Languages; CC BY 4.0)."
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Checked:
    """A prediction's id and text, the verdict on it, and the table that it was checked against."""

    id: str
    text: str
    verdict: Verdict
    example: Example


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


def check(
    predictions: PathLike | Sequence[Prediction],
    tables: Tables,
    *,
    model: PathLike | Checker | None = None,
    **table_options: Any,
) -> list[Checked]:
    """A verdict for each prediction, in order. Ids may repeat, and tables need no references.

    Args:
        predictions: A predictions file, or the predictions themselves.
        tables: One or more files that `read_tables` reads, or the examples that it gives.
        model: A checker, or a file that `train_check` wrote. By default, the shipped weights.
        **table_options: How to read the files: `title`, `unit`, `sheet` and the rest, as for `read_tables`.

    Raises:
        InputError: A file is malformed, a text is over the limit, or an id names no table or two.
    """
    checker = model if isinstance(model, Checker) else Checker.load(model)
    texts, examples = join_to_tables(predictions, tables, table_options)
    check_held_out("check", checker.exposure, examples)
    # Table by table, so that each is read once.
    order = sorted(range(len(texts)), key=lambda index: examples[index].id)
    verdicts = {index: checker.check(texts[index], examples[index]) for index in order}
    return [
        Checked(id=examples[index].id, text=text, verdict=verdicts[index], example=examples[index])
        for index, text in enumerate(texts)
    ]


def check_page(results: Sequence[Checked]) -> str:
    """What `check` found as one HTML page: each table once, with its texts in order."""
    by_table: dict[str, list[Checked]] = {}
    for checked in results:
        by_table.setdefault(checked.id, []).append(checked)
    return render_page([Section(group[0].example, [*map(_shown, group)]) for group in by_table.values()])


def _shown(checked: Checked) -> Text:
    verdict, example = checked.verdict, checked.example
    note = f"Score {verdict.score:.2f}."
    if false := [f"“{claim.text}”" for claim in verdict.claims if claim.holds is False]:
        note += f" The table does not bear out {', '.join(false)}."
    language = known_language(example.language, checked.text, example.table.title)
    return Text(checked.text, language, spans_of(verdict.numbers), note)


def train_check(
    annotations: PathLike,
    out: PathLike,
    *,
    tables: Sequence[PathLike] = (),
    split: str | None = None,
    folds: int = 5,
    seed: int = 0,
    credit: str = TATA_CREDIT,
) -> TrainedChecker:
    """Fits the model behind `check` to human annotations, measures it, and writes its weights.

    Args:
        annotations: A file like TaTA's `all_human_annotations.csv`.
        out: The JSON file to write.
        tables: The files that hold the annotated tables. By default, those beside the annotations.
        split: Fit only to the rows whose `set` is this, such as `dev`, and measure on the rest.
        folds: How many folds of tables to cross-validate in, or 0 for none.
        seed: Decides which tables are in which fold.
        credit: Whose work the annotations are, to be kept with the weights.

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
    cross_validated = _agreement(cross_validate(chosen, folds, seed), chosen) if folds else {}
    checker = dataclasses.replace(fit_checker(chosen), credit=credit)
    checker.save(out)
    others = [row for row in rows if table_key(row.example.id) not in checker.seen_tables]
    others.sort(key=lambda row: row.example.id)
    held_out = _agreement([checker.check(row.text, row.example).score for row in others], others)
    return TrainedChecker(checker=checker, cross_validated=cross_validated, held_out=held_out)


def _agreement(scores: Sequence[float], rows: Sequence[Annotation]) -> dict[str, Agreement]:
    groups: dict[str, list[tuple[float, bool]]] = {}
    for score, row in sorted(zip(scores, rows, strict=True), key=lambda pair: pair[1].system):
        for name in {"all": None, row.system or "all": None}:
            groups.setdefault(name, []).append((score, row.label))
    return {name: Agreement(texts=len(pairs), r=_pearson(pairs)) for name, pairs in groups.items()}


def _pearson(pairs: Sequence[tuple[float, bool]]) -> float | None:
    try:
        return statistics.correlation([score for score, _ in pairs], [label for _, label in pairs])
    except statistics.StatisticsError:
        return None
