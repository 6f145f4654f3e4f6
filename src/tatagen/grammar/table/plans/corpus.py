"""Aligns a split's references, and decides whether a stored alignment may still be used."""

import collections
import dataclasses
import logging
import shlex
from collections.abc import Iterable, Iterator, Sequence

import joblib

from tatagen.blueprints import CellEntry
from tatagen.blueprints.cell_files import format_cell_blueprints, provenance
from tatagen.blueprints.files import CELLS
from tatagen.blueprints.store import BlueprintStore
from tatagen.errors import InputError
from tatagen.facts.kinds.coverage import Topic
from tatagen.grammar.table.plans.aligning import Aligner
from tatagen.language.languages import file_language
from tatagen.progress import progress
from tatagen.tables.table import Example

_log = logging.getLogger(__name__)
# A model must be trained on the plans that it will decode among. So raise this by one when a release aligns
# any reference differently, and unedited stored files are made again. See tests/blueprints/test_store.py.
RULES_VERSION = 3
# In tables. Starting the workers takes as long as aligning a few hundred.
_BATCH, _MOST_FOR_ONE_CORE = 50, 2000


@dataclasses.dataclass(frozen=True, kw_only=True)
class AlignmentCoverage:
    """One language of one split, and the file that holds it. `left_out` counts references by reason."""

    split: str
    language: str
    references: int
    aligned: int
    left_out: dict[str, int]
    file: str


def align_examples(examples: Iterable[Example]) -> Iterator[CellEntry]:
    """An entry for each reference in a language that has a file, aligned or not."""
    for example in examples:
        if not example.references or not (language := file_language(example.language)):
            continue
        aligner = Aligner(example.table, language)
        for reference in example.references:
            found = aligner.align(reference)
            facts = found.plan.facts if found.plan else ()
            yield CellEntry(
                id=example.id,
                language=example.language,
                table=example.table,
                reference=reference,
                blueprint=found.plan.blueprint if found.plan else None,
                text=found.text,
                step_cells=tuple(() if isinstance(fact, Topic) else fact.cells for fact in facts),
                left_out=str(found.left_out or ""),
            )


def coverage(split: str, entries: Sequence[CellEntry], file: str) -> Iterator[AlignmentCoverage]:
    """How many of a split's references were aligned, for each language."""
    for language in sorted({entry.language for entry in entries}):
        own = [entry for entry in entries if entry.language == language]
        reasons = collections.Counter(entry.left_out for entry in own if not entry.blueprint)
        yield AlignmentCoverage(
            split=split,
            language=language,
            references=len(own),
            aligned=len(own) - reasons.total(),
            left_out=dict(reasons.most_common()),
            file=file,
        )


def is_usable(content: bytes, source: str) -> bool:
    """Whether a stored file was edited, or else was made under today's rules."""
    made = provenance(content, source)
    if made.edited and made.rules not in (None, RULES_VERSION):
        _log.warning(
            "%s has been edited, so it is used though other rules aligned it. `tatagen blueprints align` "
            "aligns again, and keeps this file beside the new one.",
            source,
        )
    return bool(made.edited) or made.rules == RULES_VERSION


def aligned_text(store: BlueprintStore, split: str) -> str:
    """The text of a split's file under today's rules."""
    return format_aligned(store.splits.get(split, ()))


def format_aligned(rows: Sequence[Example]) -> str:
    """The text of a file of some rows' alignments, for which many rows get every core."""
    entries: list[CellEntry] = []
    batches = [rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH)]
    workers = joblib.Parallel(-1 if len(rows) > _MOST_FOR_ONE_CORE else 1, return_as="generator")
    with progress("Aligning", len(rows)) as advance:
        for batch, found in zip(batches, workers(map(joblib.delayed(_entries), batches)), strict=True):
            entries += found
            for _ in batch:
                advance()
    return format_cell_blueprints(entries, RULES_VERSION)


def _entries(examples: Sequence[Example]) -> list[CellEntry]:
    return list(align_examples(examples))


def check_earlier_files(store: BlueprintStore, split: str) -> None:
    """Refuses to pass over a file of tatagen 0.1 that may have been edited, which only its owner can know."""
    for path in store.earlier_cells(split):
        if path.read_bytes().splitlines()[1:] != aligned_text(store, split).encode().splitlines()[1:]:
            raise InputError(
                f"{path} is from an earlier tatagen and differs from today's alignment, so it may hold your "
                f"edits. To go on using it, rename it to {CELLS}.jsonl. If you never edited it, run "
                f"`tatagen blueprints align --data {shlex.quote(store.folder)}`."
            )
