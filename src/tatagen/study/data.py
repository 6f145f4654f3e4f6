"""The tables and blueprints that a study's cells train on and describe."""

import functools
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tatagen.blueprints.cell_files import format_cell_blueprints, parse_cell_blueprints, provenance
from tatagen.blueprints.files import CELLS, KINDS
from tatagen.blueprints.store import SPLITS, BlueprintStore
from tatagen.errors import InputError
from tatagen.files import write_atomically
from tatagen.grammar.table.plans.corpus import RULES_VERSION, align_examples, check_earlier_files
from tatagen.study.folder import GridPoint
from tatagen.tables import LANGUAGES, Example, read_folder
from tatagen.tables.datasets.folds import fold_numbers
from tatagen.tables.ids import TRAINING_LANGUAGES, base_id

# Where the dev tables are trained on, one in this many is kept aside, with its translations.
_DEV_FOLDS = 6
# Where a blueprint file says that it ends, which is no part of what a run learns.
_END = re.compile(rb', "end": {[^{}]*}(?=}\n)')


def digest(parts: Any) -> str:
    content = parts if isinstance(parts, bytes) else json.dumps(parts, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()[:10]


class StudyData:
    """A study's data. Only `tables_file`, `training_folder` and `copy_blueprints` write anything."""

    def __init__(self, source: str, out: Path, *, train_on_dev: bool) -> None:
        self.source, self._out, self._train_on_dev = source, out, train_on_dev
        self._splits = read_folder(source)
        if train_on_dev:
            if not (dev := self._splits.get("validation")):
                raise InputError(f"TRAIN_ON_DEV is set, and {source} has no dev.json. Add it, or unset that.")
            folds = fold_numbers([row.id for row in dev], _DEV_FOLDS)
            self._splits["train"] = [row for row, fold in zip(dev, folds, strict=True) if fold]
            self._splits["validation"] = [row for row, fold in zip(dev, folds, strict=True) if not fold]
        self._texts: dict[tuple[str, Sequence[str]], str] = {}

    def check(self, point: GridPoint) -> None:
        """Refuses a cell that would have nothing to train on or to describe in one of its languages."""
        needs = [_tested_on(point), *([] if point.kind == "grammar" else [("train", point.languages)])]
        for split, languages in needs:
            present = {row.language for row in self._splits.get(split, []) if row.references}
            if lacking := [LANGUAGES[code] for code in languages if code not in present]:
                raise InputError(
                    f"{self.source} has no {split} table with a reference in {', '.join(lacking)}. "
                    "Get all of TaTA with `tatagen data download`, or change the grid."
                )

    def training_digest(self, point: GridPoint) -> str:
        """A digest of the rows and the blueprints that a run learns from."""
        if point.kind == CELLS:
            blueprints = [(self._edited_cells(split, point.languages) or "").encode() for split in SPLITS]
        else:
            blueprints = [_END.sub(b"", self._blueprints(split, point.kind) or b"", 1) for split in SPLITS]
        return digest([*(self._text(split, point.languages) for split in SPLITS), *map(digest, blueprints)])

    def tested_rows(self, point: GridPoint) -> list[Example]:
        return self._rows(*_tested_on(point))

    def tables_path(self, point: GridPoint) -> Path:
        return self._out / "tables" / f"{point.test_set}-{digest(self._text(*_tested_on(point)))}.json"

    def tables_file(self, point: GridPoint) -> Path:
        return _written(self.tables_path(point), self._text(*_tested_on(point)))

    def training_path(self, point: GridPoint) -> Path:
        """The folder to train on, which is the source itself if a registered task has just these rows."""
        if not self._train_on_dev and (len(point.languages) == 1 or point.languages == TRAINING_LANGUAGES):
            return Path(self.source)
        name = digest([self._text(split, point.languages) for split in self._splits])
        return self._out / "data" / f"{point.languages_name}-{name}"

    def training_folder(self, point: GridPoint) -> Path:
        if (folder := self.training_path(point)) == Path(self.source):
            return folder
        for split, name in (("train", "train"), ("validation", "dev"), ("test", "test")):
            if self._rows(split, point.languages):
                _written(folder / f"{name}.json", self._text(split, point.languages))
        store = BlueprintStore(folder)
        for split in store.splits:
            if point.kind == "english" or point.kind == "translated":
                store.write(split, self.store.read(self._source_split(split), point.kind))
            elif point.kind == CELLS:
                store.replace(split, CELLS, self._cells(split, point.languages))
        return folder

    def lacks_blueprints(self, kind: str) -> list[str]:
        """The source's splits that still need blueprints of this kind."""
        splits = (split for split in SPLITS if split in self._splits and not self._blueprints(split, kind))
        return list(dict.fromkeys(map(self._source_split, splits)))

    def copy_blueprints(self, point: GridPoint, split: str) -> Path | None:
        """A split's QA blueprints, kept with the study for its report."""
        content = self._blueprints(split, point.kind)
        if content is None:
            return None
        return _written(self._out / "blueprints" / f"{point.kind}-{digest(content)}.jsonl", content.decode())

    @functools.cached_property
    def store(self) -> BlueprintStore:
        return BlueprintStore(self.source)

    def _source_split(self, split: str) -> str:
        return "validation" if self._train_on_dev else split

    def _blueprints(self, split: str, kind: str) -> bytes | None:
        return self.store.content(self._source_split(split), kind) if kind in KINDS else None

    def _edited_cells(self, split: str, languages: Sequence[str]) -> str | None:
        """The stored cell blueprints of these rows as a file, if any in their languages was edited.

        Unedited ones are no part of a run's name, which therefore outlasts a change to the rules.
        """
        source = self._source_split(split)
        content, name = self.store.content(source, CELLS), self.store.path(source, CELLS)
        if content is None or provenance(content, name).edited.isdisjoint(languages):
            return None
        ids = {row.id for row in self._rows(split, languages)}
        return format_cell_blueprints(one for one in parse_cell_blueprints(content, name) if one.id in ids)

    def _cells(self, split: str, languages: Sequence[str]) -> str:
        check_earlier_files(self.store, self._source_split(split))
        edited = self._edited_cells(split, languages)
        return edited or format_cell_blueprints(align_examples(self._rows(split, languages)), RULES_VERSION)

    def _rows(self, split: str, languages: Sequence[str]) -> list[Example]:
        return [row for row in self._splits.get(split, []) if row.language in languages]

    def _text(self, split: str, languages: Sequence[str]) -> str:
        if (split, languages) not in self._texts:
            rows = list(map(_fields, self._rows(split, languages)))
            self._texts[split, languages] = json.dumps(rows, ensure_ascii=False, indent=1) + "\n"
        return self._texts[split, languages]


def _tested_on(point: GridPoint) -> tuple[str, Sequence[str]]:
    return ("test", ("ru",)) if point.test_set == "ru" else (point.test_set, point.languages)


def _fields(row: Example) -> dict[str, Any]:
    return {
        "example_id": base_id(row.id),
        "title": row.table.title,
        "unit_of_measure": row.table.unit,
        "table_data": json.dumps(row.table.grid, ensure_ascii=False),
        "table_text": list(row.references),
        "was_translated": row.was_translated,
        "chart_type": row.chart_type,
    }


def _written(path: Path, text: str) -> Path:
    if not path.is_file() or path.read_bytes() != text.encode():
        write_atomically(path, text)
    return path
