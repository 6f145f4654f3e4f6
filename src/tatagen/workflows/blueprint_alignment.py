"""Aligns references to the cells that they state."""

import collections
import dataclasses
from collections.abc import Sequence

from tatagen.blueprints import CellEntry
from tatagen.blueprints.cell_files import format_cell_blueprints
from tatagen.blueprints.store import SPLITS
from tatagen.errors import InputError
from tatagen.experiment.blueprint_store import BlueprintStore
from tatagen.files import PathLike, write_atomically
from tatagen.grammar.table.plans.corpus import align_examples, rules_checksum, stored_name
from tatagen.inputs_guard import sparing_inputs


@dataclasses.dataclass(frozen=True, kw_only=True)
class AlignmentCoverage:
    """One language of one split, and the file that holds it. `left_out` counts references by reason."""

    split: str
    language: str
    references: int
    aligned: int
    left_out: dict[str, int]
    file: str


def align_blueprints(
    *, data: PathLike | None = None, split: str | None = None, out: PathLike | None = None
) -> list[AlignmentCoverage]:
    """Gives each reference that its table supports a cell blueprint and highlighted cells, with no model.

    Args:
        data: The data folder; by default `TATAGEN_DATA`.
        split: `train`, `validation` or, with `out`, `test`; by default the first two.
        out: Write one file here, and not one for each split where the tasks look.
    """
    if not out and split == "test":
        raise InputError("The tasks need no blueprints for the test split. Name a file for them with --out.")
    with sparing_inputs(out):
        store = BlueprintStore(data, (*SPLITS, "test") if split == "test" else SPLITS)
    names = store.chosen(split)
    for name in () if out else names:
        store.check_writable(name, stored_name())
    found = {name: list(align_examples(store.splits[name])) for name in names}
    if not any(found.values()):
        raise InputError(
            f"{store.folder} has no references to align in {' or '.join(names)}. Each row needs table_text, "
            "and an id that names its language, such as survey-en-1."
        )
    if out:
        entries = [entry for entries in found.values() for entry in entries]
        write_atomically(out, format_cell_blueprints(entries, rules_checksum()))
    coverage = []
    for name, entries in found.items():
        path = out or store.replace(name, stored_name(), format_cell_blueprints(entries, rules_checksum()))
        for language in sorted({entry.language for entry in entries}):
            coverage.append(_coverage(name, [e for e in entries if e.language == language], str(path)))
    return coverage


def _coverage(split: str, entries: Sequence[CellEntry], file: str) -> AlignmentCoverage:
    reasons = collections.Counter(entry.left_out for entry in entries if not entry.blueprint)
    return AlignmentCoverage(
        split=split,
        language=entries[0].language,
        references=len(entries),
        aligned=len(entries) - reasons.total(),
        left_out=dict(reasons.most_common()),
        file=file,
    )
