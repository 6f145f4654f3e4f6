"""Checks texts against their tables."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from tatagen.claims.support import language_of_text
from tatagen.files import PathLike
from tatagen.metrics.attribution import Checker, Verdict
from tatagen.metrics.held_out import check_held_out
from tatagen.metrics.scored_tables import Tables, join_to_tables
from tatagen.report.page import Section, Text, render_page, spans_of
from tatagen.tables import Example, Prediction
from tatagen.tables.sheets.catalogue import ALL
from tatagen.tables.table import summaries_of

_VERDICTS = ("unverified", "contradicted", "supported")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Checked:
    """A prediction's id and text, the verdict on it, and the table that it was checked against."""

    id: str
    text: str
    verdict: Verdict
    example: Example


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
        **table_options: How to read the files, as for `read_tables`: `language`, `sheet` and the rest.

    Raises:
        InputError: A file is malformed, a text is over the limit, or an id names no table or two.
    """
    checker = model if isinstance(model, Checker) else Checker.load(model)
    texts, examples = join_to_tables(predictions, tables, {"table": ALL, **table_options})
    check_held_out("check", checker.exposure, examples)
    # Table by table, so that each is read once.
    order = sorted(range(len(texts)), key=lambda index: examples[index].id)
    checked = {index: _best(checker, texts[index], examples[index]) for index in order}
    return [checked[index] for index in range(len(texts))]


def _best(checker: Checker, text: str, example: Example) -> Checked:
    """A text against whichever of a table and its summaries bears it out, or else shows it to be false."""
    found = (
        Checked(id=one.id, text=text, verdict=checker.check(text, one), example=one)
        for one in summaries_of(example)
    )
    return max(found, key=lambda one: (_VERDICTS.index(one.verdict.verdict), one.verdict.score))


def check_page(results: Sequence[Checked]) -> str:
    """What `check` found as one HTML page: each table once, with its texts in order."""
    by_table: dict[Example, list[Checked]] = {}
    for checked in results:
        by_table.setdefault(checked.example, []).append(checked)
    return render_page([Section(group[0].example, [*map(_shown, group)]) for group in by_table.values()])


def _shown(checked: Checked) -> Text:
    verdict, example = checked.verdict, checked.example
    note = f"{verdict.verdict.capitalize()}. Score {verdict.score:.2f}."
    for claim in (
        claim for sentence in verdict.sentences for claim in sentence.claims if claim.holds is False
    ):
        note += f" The table does not bear out “{claim.text}”: {claim.correction} ({', '.join(claim.at)})."
    language = language_of_text(checked.text, example.table, example.language)
    return Text(checked.text, language, spans_of(verdict.numbers), note)
