"""The tables that a cell describes, and their copies in a study's folder."""

import dataclasses
import functools
import json
from collections.abc import Sequence
from pathlib import Path

from tatagen.errors import InputError
from tatagen.files import write_atomically
from tatagen.language.tags import language_name
from tatagen.study.records import digest
from tatagen.tables import Example, Table, read_examples, read_records
from tatagen.tables.datasets.rows import format_examples, table_files
from tatagen.tables.datasets.tata.rows import tata_fields

# A user's task may have texts and no tables, which no data set's format can hold.
_TEXTS = ".texts.jsonl"


class RowsCopy:
    """Rows as a file in their own format, with their languages, highlights and the files of their tables."""

    def __init__(self, rows: Sequence[Example]) -> None:
        self.rows = rows
        if not all(row.has_table for row in rows):
            lines = ({"id": row.id, "language": row.language, "references": row.references} for row in rows)
            self.suffix, self.text = _TEXTS, "".join(json.dumps(line) + "\n" for line in lines)
        elif any(row.given for row in rows):
            self.suffix, self.text = ".jsonl", format_examples(rows)
        else:
            fields = list(map(tata_fields, rows))
            self.suffix, self.text = ".json", json.dumps(fields, ensure_ascii=False, indent=1) + "\n"

    def write(self, folder: Path, stem: str) -> Path:
        for name, content in table_files(self.rows):
            written(folder / name, content)
        return written(folder / f"{stem}{self.suffix}", self.text.encode())


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class CellTables:
    """A test set in some languages.

    Attributes:
        folder: Where its copy goes.
        name: What the copy's name begins with.
        source: What messages call the data folder or the task.
        split: The split that it comes from.
        languages: Those that it should have.
        rows: The tables.
        inputs: Where a task makes the model's inputs, a digest of those.
    """

    folder: Path
    name: str
    source: str
    split: str
    languages: tuple[str, ...]
    rows: Sequence[Example]
    inputs: str = ""

    def check(self) -> None:
        check_references(self.source, self.split, self.rows, self.languages)

    @functools.cached_property
    def path(self) -> Path:
        return self.folder / f"{self._stem}{self._copy.suffix}"

    @functools.cached_property
    def examples(self) -> list[Example]:
        """Writes the copy, and gives its rows. Cells share these, so that each table is read once."""
        return read_copy(self._copy.write(self.folder, self._stem))

    @functools.cached_property
    def _copy(self) -> RowsCopy:
        return RowsCopy(self.rows)

    @property
    def _stem(self) -> str:
        return f"{self.name}-{digest(self._copy.text + self.inputs)}"


def read_copy(path: Path) -> list[Example]:
    """The rows that `RowsCopy` wrote."""
    if not path.name.endswith(_TEXTS):
        return read_examples(path)
    return [
        Example(
            id=record.identifier("id"),
            language=record.text("language"),
            table=Table(grid=()),
            has_table=False,
            references=tuple(record.fields.get("references", ())),
        )
        for record in read_records(path)
    ]


def check_references(source: str, split: str, rows: Sequence[Example], languages: Sequence[str]) -> None:
    """Refuses a split that has nothing to learn from or to score in one of these languages."""
    present = {row.language for row in rows if row.references}
    if lacking := [language_name(tag) for tag in languages if tag not in present]:
        other = ", set TEST_SETS = ['validation']" * (split == "test" and not present)
        raise InputError(
            f"{source} has no {split} table with a reference in {', '.join(lacking)}. Add some{other}, "
            "or change the grid. `tatagen data download` gets all of TaTA."
        )


def written(path: Path, content: bytes) -> Path:
    """The path, once it has this content."""
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(path, content)
    return path
