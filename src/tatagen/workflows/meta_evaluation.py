"""Measures how closely each metric follows human judgements (section 4 of the blueprint paper)."""

import collections
import dataclasses
import difflib
import logging
import os
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tatagen.errors import InputError
from tatagen.experiment.measuring import prepare_metrics, signature_of
from tatagen.files import PathLike
from tatagen.metrics import FAST_METRICS, Metric, MetricModels, Resampling
from tatagen.metrics.catalogue import metric_names
from tatagen.metrics.correlation import Correlation, correlate
from tatagen.metrics.held_out import PUBLISHED_STATA_NOTE
from tatagen.metrics.needs import check_languages
from tatagen.metrics.words import words
from tatagen.tables.datasets.annotations import REFERENCE_SYSTEM, Annotation, read_annotations

_log = logging.getLogger(__name__)
# One of TaTA's annotated references differs from its table's copy by a letter.
_SAME_REFERENCE = 0.9


@dataclasses.dataclass(frozen=True, kw_only=True)
class MetaEvaluation:
    """Each metric's correlation with the label "understandable and attributable".

    Attributes:
        overall: Over all the texts that the metric may score.
        by_language: The same for each language.
        by_system: Within the texts of each system, where knowing the system does not help.
        signature: The metrics' settings.
        annotations: How many judgements there were before any metric left some out.
        notes: For each metric, what it left out or did differently, and why.
        resampling: The settings behind the intervals.
    """

    overall: dict[str, Correlation]
    by_language: dict[str, dict[str, Correlation]]
    by_system: dict[str, dict[str, Correlation]]
    signature: str
    annotations: int
    notes: dict[str, str]
    resampling: Resampling

    def to_json(self) -> dict[str, Any]:
        """The object that `tatagen meta-eval --json` prints."""
        return dataclasses.asdict(self)


def meta_evaluate(
    annotations: PathLike | Sequence[Annotation],
    tables: Sequence[PathLike] = (),
    *,
    metrics: Sequence[str] = FAST_METRICS,
    paper: bool = False,
    models: MetricModels | None = None,
    languages: Sequence[str] = (),
    same_texts: bool = False,
    assume_unseen: bool = False,
    resampling: Resampling | None = None,
) -> MetaEvaluation:
    """Scores each judged text alone, and correlates the scores with the labels.

    No text is scored against itself, and no trained metric on a table that it saw in any language.

    Args:
        annotations: A file like TaTA's `all_human_annotations.csv`, or its rows.
        tables: The files that hold the tables. By default, TaTA's files beside the annotations.
        metrics: Names from `tatagen.metrics.METRICS`.
        paper: Use the published settings of chrF and BLEU.
        models: The models behind the metrics, if not their defaults.
        languages: Report only on these language codes.
        same_texts: Keep only the texts that every metric may score, so that their figures are comparable.
        assume_unseen: Trust that a model which does not record its tables saw none of these.
        resampling: The settings behind the intervals.
    """
    if isinstance(annotations, str | os.PathLike):
        annotations = read_annotations(
            annotations, [tables] if isinstance(tables, str | os.PathLike) else tables
        )
    rows = [_without_itself(row) for row in annotations]
    chosen = _in_languages(rows, languages.split(",") if isinstance(languages, str) else languages)
    loaded = _load(metrics, models or MetricModels(), paper=paper, assume_unseen=assume_unseen)
    check_languages(loaded, [rows[index].example for index in chosen])
    resampling = resampling or Resampling()

    allowed, notes = {}, {}
    for name, metric in loaded.items():
        allowed[name], notes[name] = _allowed(metric, rows, chosen)
    if same_texts:
        shared = sorted(set(chosen).intersection(*allowed.values()))
        _log.info("Every metric may score %d of the %d texts. Only those are used.", len(shared), len(chosen))
        allowed = dict.fromkeys(loaded, shared)
    notes = {name: note for name, note in notes.items() if note}
    if not any(allowed.values()):
        reasons = " ".join(f"{name}: {note}" for name, note in notes.items())
        raise InputError(f"No text is left to score. {reasons} Use other annotations, metrics or models.")

    scores = {name: _text_scores(metric, rows, allowed[name]) for name, metric in loaded.items()}

    def by(group_of: Callable[[Annotation], str]) -> dict[str, dict[str, Correlation]]:
        groups = collections.defaultdict(list)
        for index in chosen:
            groups[group_of(rows[index])].append(index)
        return {key: _correlations(scores, rows, groups[key], resampling) for key in sorted(groups) if key}

    return MetaEvaluation(
        overall=_correlations(scores, rows, chosen, resampling),
        by_language=by(lambda row: row.example.language),
        by_system=by(lambda row: row.system),
        signature=signature_of(loaded),
        annotations=len(chosen),
        notes=notes,
        resampling=resampling,
    )


def _load(
    names: Sequence[str], models: MetricModels, *, paper: bool, assume_unseen: bool
) -> dict[str, Metric]:
    refusal = InputError(
        "This StATA model does not record the tables that it was trained on, and the released one saw TaTA's "
        "annotated tables. Give a run of `tatagen stata train` as --stata-model or, if these annotations are "
        "of other tables, add --assume-unseen."
    )
    # The released checkpoint is refused before it is downloaded.
    if "stata" in metric_names(names) and models.stata is None and not assume_unseen:
        raise refusal
    loaded = prepare_metrics(names, paper=paper, models=models)
    if any(metric.exposure.tables is None for metric in loaded.values()) and not assume_unseen:
        raise refusal
    return loaded


def _without_itself(row: Annotation) -> Annotation:
    """The annotation, with its own text taken out of its table's references."""

    def letters(text: str) -> str:
        return "".join(words(unicodedata.normalize("NFKC", text)))

    text = letters(row.text)
    references = [letters(reference) for reference in row.example.references]
    if row.system.lower() == REFERENCE_SYSTEM and references and text not in references:
        ratio, closest = max((difflib.SequenceMatcher(None, text, r, False).ratio(), r) for r in references)
        text = closest if ratio >= _SAME_REFERENCE else text
    others = (written for written, key in zip(row.example.references, references, strict=True) if key != text)
    return dataclasses.replace(row, example=dataclasses.replace(row.example, references=tuple(others)))


def _in_languages(rows: Sequence[Annotation], languages: Sequence[str]) -> list[int]:
    present = {row.example.language for row in rows}
    if not present:
        raise InputError("The list of annotations is empty, so there is nothing to correlate.")
    wanted = {language.strip().lower() for language in languages if language.strip()} or present
    if absent := sorted(wanted - present):
        raise InputError(
            f"--languages names {absent[0]!r}, which no annotation is in. "
            f"Choose from {', '.join(sorted(present))}."
        )
    return [index for index, row in enumerate(rows) if row.example.language in wanted]


def _allowed(metric: Metric, rows: Sequence[Annotation], chosen: Sequence[int]) -> tuple[list[int], str]:
    """The rows that a metric may score, and a note on any others."""

    def objection(row: Annotation) -> str | None:
        if metric.language not in (None, row.example.language):
            return "in languages that it cannot read"
        if metric.exposure.has_seen(row.example):
            return "on tables that it was trained on"
        return None if metric.covers(row.example) else "that have no reference but themselves"

    objections = {index: objection(rows[index]) for index in chosen}
    kept = [index for index, reason in objections.items() if not reason]
    counts = collections.Counter(filter(None, objections.values()))
    left_out = ", and ".join(f"{count} {reason}" for reason, count in counts.items())
    notes = [f"{len(kept)} of {len(chosen)} texts remain. Left out {left_out}."] if left_out else []
    if metric.exposure.tables is None:
        notes.append(f"{PUBLISHED_STATA_NOTE} These annotations were assumed to be of other tables.")
    return kept, " ".join(notes)


def _text_scores(metric: Metric, rows: Sequence[Annotation], indices: Sequence[int]) -> dict[int, float]:
    if not indices:
        return {}
    counts = metric.measure([rows[i].text for i in indices], [rows[i].example for i in indices])
    return {index: metric.score([own]) for index, own in zip(indices, counts, strict=True)}


def _correlations(
    scores: Mapping[str, Mapping[int, float]],
    rows: Sequence[Annotation],
    group: Sequence[int],
    resampling: Resampling,
) -> dict[str, Correlation]:
    found = {}
    for name, values in scores.items():
        kept = [index for index in group if index in values]
        labels, ids = [rows[i].label for i in kept], [rows[i].example.id for i in kept]
        found[name] = correlate([values[index] for index in kept], labels, ids, resampling)
    return found
