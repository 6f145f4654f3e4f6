"""Measures how closely each metric follows human judgements (section 4 of the blueprint paper)."""

import collections
import dataclasses
import difflib
import logging
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tatagen.errors import InputError
from tatagen.language.tags import canonical_tag
from tatagen.metrics.base import Metric
from tatagen.metrics.correlation import Correlation, correlate
from tatagen.metrics.held_out import PUBLISHED_STATA_NOTE
from tatagen.metrics.measuring import check_languages, signature_of
from tatagen.metrics.significance import Resampling
from tatagen.metrics.words import words
from tatagen.tables.datasets.annotations import REFERENCE_SYSTEM, Annotation, one_for_each_text

_log = logging.getLogger(__name__)
# One of TaTA's annotated references differs from its table's copy by a letter.
_SAME_REFERENCE = 0.9
UNKNOWN_TABLES = (
    "This StATA model does not record the tables that it was trained on, and the released one saw TaTA's "
    "annotated tables. Give a run of `tatagen train-stata` as --stata-model or, if these annotations are "
    "of other tables, add --assume-unseen."
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class MetaEvaluation:
    """Each metric's correlation with the raters' mean answer: by default, "understandable and attributable".

    Attributes:
        overall: Over all the texts that the metric may score.
        by_language: The same for each language.
        by_system: Within the texts of each system, where knowing the system does not help.
        signature: The metrics' settings.
        annotations: How many judgements there were before any metric left some out.
        labelled_by: Who made them: `people`, `model` or both.
        notes: For each metric, what it left out or did differently, and why.
        resampling: The settings behind the intervals.
    """

    overall: dict[str, Correlation]
    by_language: dict[str, dict[str, Correlation]]
    by_system: dict[str, dict[str, Correlation]]
    signature: str
    annotations: int
    labelled_by: list[str]
    notes: dict[str, str]
    resampling: Resampling

    def to_json(self) -> dict[str, Any]:
        """The object that `tatagen meta-eval --json` prints."""
        return dataclasses.asdict(self)


def correlate_metrics(
    metrics: Mapping[str, Metric],
    annotations: Sequence[Annotation],
    resampling: Resampling,
    *,
    same_texts: bool = False,
) -> MetaEvaluation:
    """Correlates loaded metrics with the labels, each on the texts that it may score or on those of all."""
    rows = list(map(_without_itself, one_for_each_text(annotations)))
    check_languages(metrics, [row.example for row in rows])
    allowed, notes = {}, {}
    for name, metric in metrics.items():
        allowed[name], notes[name] = _allowed(metric, rows)
    if same_texts:
        shared = sorted(set(range(len(rows))).intersection(*allowed.values()))
        _log.info("Every metric may score %d of the %d texts. Only those are used.", len(shared), len(rows))
        allowed = dict.fromkeys(metrics, shared)
    notes = {name: note for name, note in notes.items() if note}
    if not any(allowed.values()):
        reasons = " ".join(f"{name}: {note}" for name, note in notes.items())
        raise InputError(f"No text is left to score. {reasons} Use other annotations, metrics or models.")
    scored = {name: _scored(metric, [rows[i] for i in allowed[name]]) for name, metric in metrics.items()}

    def correlations(belongs: Callable[[Annotation], bool]) -> dict[str, Correlation]:
        found = {}
        for name, pairs in scored.items():
            kept = [(score, row) for score, row in pairs if belongs(row)]
            labels, ids = [row.value for _, row in kept], [row.example.id for _, row in kept]
            found[name] = correlate([score for score, _ in kept], labels, ids, resampling)
        return found

    def by(group_of: Callable[[Annotation], str]) -> dict[str, dict[str, Correlation]]:
        def within(key: str) -> dict[str, Correlation]:
            return correlations(lambda row: group_of(row) == key)

        return {key: within(key) for key in sorted(set(map(group_of, rows))) if key}

    return MetaEvaluation(
        overall=correlations(lambda row: True),
        by_language=by(lambda row: row.example.language),
        by_system=by(lambda row: row.system),
        signature=signature_of(metrics, [row.example for row in rows]),
        annotations=len(annotations),
        labelled_by=sorted({row.labelled_by for row in annotations}),
        notes=notes,
        resampling=resampling,
    )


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
    return dataclasses.replace(row, example=row.example.replace(references=tuple(others)))


def in_languages(rows: Sequence[Annotation], languages: Sequence[str]) -> list[Annotation]:
    """The annotations in these languages, or all of them if none is named."""
    present = {row.example.language for row in rows}
    if not present:
        raise InputError("The list of annotations is empty, so there is nothing to correlate.")
    wanted = {
        canonical_tag(language) or language.strip() for language in languages if language.strip()
    } or present
    if absent := sorted(wanted - present):
        raise InputError(
            f"--languages names {absent[0]!r}, which no annotation is in. "
            f"Choose from {', '.join(sorted(present))}."
        )
    return [row for row in rows if row.example.language in wanted]


def _allowed(metric: Metric, rows: Sequence[Annotation]) -> tuple[list[int], str]:
    """The rows that a metric may score, and a note on any others."""

    def objection(row: Annotation) -> str | None:
        if not metric.reads(row.example.language):
            return "in languages that it cannot read"
        if metric.exposure.has_seen(row.example):
            return "on tables that it was trained on"
        return None if metric.covers(row.example) else "that have no reference but themselves"

    objections = list(map(objection, rows))
    kept = [index for index, reason in enumerate(objections) if not reason]
    counts = collections.Counter(filter(None, objections))
    left_out = ", and ".join(f"{count} {reason}" for reason, count in counts.items())
    notes = [f"{len(kept)} of {len(rows)} texts remain. Left out {left_out}."] if left_out else []
    if metric.exposure.tables is None:
        notes.append(f"{PUBLISHED_STATA_NOTE} These annotations were assumed to be of other tables.")
    return kept, " ".join(notes)


def _scored(metric: Metric, rows: Sequence[Annotation]) -> list[tuple[float, Annotation]]:
    counts = metric.measure([row.text for row in rows], [row.example for row in rows]) if rows else []
    return [(metric.score([own]), row) for own, row in zip(counts, rows, strict=True)]
