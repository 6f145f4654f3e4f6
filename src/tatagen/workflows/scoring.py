"""Joins predictions to their tables by id, and scores them against the references."""

import collections
import dataclasses
import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.metrics import DEFAULT_METRICS, Metric, Statistics, load_metrics
from tatagen.tables import Example, Prediction, read_examples, read_predictions
from tatagen.tables.text_files import source_name

_log = logging.getLogger(__name__)
_IDS_SHOWN = 5


@dataclasses.dataclass(frozen=True, kw_only=True)
class Scores:
    """Corpus scores from 0 to 1.

    Attributes:
        overall: Each metric's score over all the texts together, which is not the mean of the languages.
        by_language: The same for each language.
        signature: The metrics' settings. Scores are comparable only if their signatures are equal.
        counts: How many tables were scored in each language.
        without_references: How many tables in the predicted languages were left out for having none.
        languages_left_out: The languages that have tables but no predictions.
    """

    overall: dict[str, float]
    by_language: dict[str, dict[str, float]]
    signature: str
    counts: dict[str, int]
    without_references: int = 0
    languages_left_out: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """The object that `tatagen score --json` prints."""
        return dataclasses.asdict(self) | {"languages_left_out": list(self.languages_left_out)}


def score(
    predictions: PathLike | Sequence[Prediction],
    tables: PathLike | Sequence[PathLike] | Sequence[Example],
    *,
    metrics: Sequence[str] = DEFAULT_METRICS,
    paper: bool = False,
) -> Scores:
    """Scores predictions against all the references of their tables, overall and for each language.

    Languages with no predictions at all, and tables with no references, are left out with a notice.

    Args:
        predictions: A predictions file, or the predictions themselves, in any order.
        tables: One or more files in TaTA's format, or their rows.
        metrics: Names from `tatagen.metrics.METRICS`.
        paper: Use the published settings instead of the default ones.

    Raises:
        InputError: An id is repeated, names no table, or is missing from a language that has predictions.
    """
    loaded = load_metrics(metrics, paper=paper)
    if isinstance(predictions, str | os.PathLike):
        source, predictions = source_name(predictions), read_predictions(predictions)
    else:
        source = "The list of predictions"
    texts = _texts_by_id(predictions, source)
    examples = _examples_by_id(tables, texts)
    if unknown := [name for name in texts if name not in examples]:
        raise InputError(
            f"{source} has ids that name no table: {_some(unknown)}. "
            "Check the ids, and give every file of tables that the predictions were made from."
        )

    languages = {examples[name].language for name in texts}
    wanted = [example for example in examples.values() if example.language in languages]
    scored = [example for example in wanted if example.references]
    if missing := [example.id for example in scored if example.id not in texts]:
        raise InputError(
            f"{source} is missing {len(missing)} of the {len(scored)} tables in its languages: "
            f"{_some(missing)}. "
            'Add a prediction for each, with the text "" where the system had nothing to say.'
        )
    if not scored:
        raise InputError(f"{source}: none of its tables has a reference. Use tables with table_text.")

    left_out = sorted({example.language for example in examples.values()} - languages)
    if left_out:
        _log.info("Left out the languages that have no predictions: %s.", ", ".join(left_out))
    if len(scored) < len(wanted):
        _log.info(
            "Left out %d of %d tables, which have no reference.", len(wanted) - len(scored), len(wanted)
        )
    scores = _scores(loaded, scored, texts, paper=paper)
    return dataclasses.replace(
        scores, without_references=len(wanted) - len(scored), languages_left_out=tuple(left_out)
    )


def _texts_by_id(predictions: Sequence[Prediction], source: str) -> dict[str, str]:
    if not predictions:
        raise InputError(f"{source} is empty, so there is nothing to score.")
    counts = collections.Counter(prediction.id for prediction in predictions)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise InputError(
            f"{source} repeats ids: {_some(repeated)}. Keep one prediction for each table. "
            f"Where a file of tables itself repeats an id, its second table is {repeated[0]}#2."
        )
    return {prediction.id: prediction.text for prediction in predictions}


def _examples_by_id(
    tables: PathLike | Sequence[PathLike] | Sequence[Example], texts: Mapping[str, str]
) -> dict[str, Example]:
    examples: dict[str, Example] = {}
    for entry in [tables] if isinstance(tables, str | os.PathLike) else tables:
        if isinstance(entry, Example):
            source, rows = "The list of tables", [entry]
        else:
            source = source_name(entry)
            rows = _without_unpredicted_twins(read_examples(entry), texts, source)
        for example in rows:
            if examples.setdefault(example.id, example) != example:
                raise InputError(
                    f"{source}: the id {example.id} already names a different table. "
                    "Rename one of them, or score them separately."
                )
    return examples


def _without_unpredicted_twins(rows: list[Example], texts: Mapping[str, str], source: str) -> list[Example]:
    """Half of TaTA's Russian file is English twins, which a system tested on English is not asked for."""
    english = [row for row in rows if row.language == "en"]
    if {row.language for row in rows} != {"en", "ru"} or any(row.id in texts for row in english):
        return rows
    _log.info("Left out the English twins in %s, which have no predictions.", source)
    return [row for row in rows if row.language == "ru"]


def _scores(
    metrics: Mapping[str, Metric], examples: Sequence[Example], texts: Mapping[str, str], *, paper: bool
) -> Scores:
    def statistics(metric: Metric, group: Sequence[Example]) -> list[Statistics]:
        return metric.statistics([texts[row.id] for row in group], [row.references for row in group])

    languages = sorted({example.language for example in examples})
    groups = {language: [row for row in examples if row.language == language] for language in languages}
    overall: dict[str, float] = {}
    by_language: dict[str, dict[str, float]] = {language: {} for language in languages}
    for name, metric in metrics.items():
        pooled: list[Statistics] = []
        for language, group in groups.items():
            counts = statistics(metric, group)
            by_language[language][name] = metric.score(counts)
            pooled += counts
        # The paper pads references to the corpus's longest list, so a text's counts depend on its corpus.
        overall[name] = metric.score(statistics(metric, examples) if paper and len(groups) > 1 else pooled)
    return Scores(
        overall=overall,
        by_language=by_language,
        signature=" ".join(metric.signature for metric in metrics.values()),
        counts={language: len(group) for language, group in groups.items()},
    )


def _some(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _IDS_SHOWN} more" if len(ids) > _IDS_SHOWN else ""
    return ", ".join(ids[:_IDS_SHOWN]) + more
