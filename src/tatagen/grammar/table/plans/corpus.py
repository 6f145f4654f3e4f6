"""Aligns a split's references, as the text of a blueprint file."""

import functools
import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import tatagen
from tatagen.blueprints import CellEntry
from tatagen.blueprints.files import CELLS
from tatagen.grammar.table.plans.planner import Planner
from tatagen.tables.ids import LANGUAGES
from tatagen.tables.table import Example

_RULES = ("tables/*", "tables/lexicons/*", "blueprints/cell_*", "grammar/table/**/*")


def align_examples(examples: Iterable[Example]) -> Iterator[CellEntry]:
    """An entry for each reference in a known language, aligned or not."""
    for example in examples:
        if not example.references or example.language not in LANGUAGES:
            continue
        planner = Planner(example.table, example.language)
        for reference in example.references:
            found = planner.align(reference)
            yield CellEntry(
                id=example.id,
                table=example.table,
                reference=reference,
                blueprint=found.plan.blueprint if found.plan else None,
                text=found.text,
                step_cells=tuple(fact.cells for fact in found.plan.facts) if found.plan else (),
                left_out=str(found.left_out or ""),
            )


@functools.cache
def rules_checksum() -> str:
    """Of the code and word lists that decide an alignment."""
    root = Path(tatagen.__file__).parent
    paths = sorted({path for rule in _RULES for path in root.glob(rule) if path.suffix in (".py", ".json")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def stored_name() -> str:
    """A model must be trained on the plans that it will decode among, so other rules get another file."""
    return f"{CELLS}-{rules_checksum()}"
