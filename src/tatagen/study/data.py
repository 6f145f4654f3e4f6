"""A data folder as a study sees it: its rows and blueprints, and what a run learns from them."""

import dataclasses
import functools
import re
from collections.abc import Sequence
from pathlib import Path

from tatagen.blueprints.cell_files import format_cell_blueprints, parse_cell_blueprints, provenance
from tatagen.blueprints.files import CELLS, KINDS
from tatagen.blueprints.store import SPLITS, BlueprintStore
from tatagen.errors import InputError
from tatagen.grammar.table.plans.corpus import check_earlier_files, format_aligned
from tatagen.study.cell_tables import RowsCopy, check_references, written
from tatagen.study.folder import languages_name
from tatagen.study.records import digest
from tatagen.tables import Example
from tatagen.tables.datasets.folder import open_data_set
from tatagen.tables.datasets.folds import fold_numbers
from tatagen.tables.datasets.sampling import sampled

# Where a blueprint file says that it ends, which is no part of what a run learns.
_END = re.compile(rb', "end": {[^{}]*}(?=}\n)')
_STEMS = {"train": "train", "validation": "dev", "test": "test"}


class StudyData:
    """A data folder. Only `write_part` and `copy_blueprints` write anything.

    With `dev_folds` it is the dev tables that are trained on, but for one in so many, with its translations.
    `train_tables` is the most that are trained on in each language.
    """

    def __init__(self, source: str, *, dev_folds: int | None = None, train_tables: int | None = None) -> None:
        self.source, self.train_on_dev = source, dev_folds is not None
        opened = open_data_set(source)
        self._splits, self.is_tata = dict(opened.splits), opened.is_tata
        if dev_folds:
            if not (dev := self._splits.get("validation")):
                raise InputError(f"TRAIN_ON_DEV is set, and {source} has no dev.json. Add it, or unset that.")
            folds = fold_numbers([row.id for row in dev], dev_folds)
            self._splits["train"] = [row for row, fold in zip(dev, folds, strict=True) if fold]
            self._splits["validation"] = [row for row, fold in zip(dev, folds, strict=True) if not fold]
        self.is_as_stored = not (dev_folds or train_tables)
        if train_tables and "train" in self._splits:
            self._splits["train"] = sampled(self._splits["train"], train_tables, seed=0)
        self._copies: dict[tuple[str, Sequence[str]], RowsCopy] = {}
        self._digests: dict[tuple[object, ...], str] = {}

    def languages(self, *splits: str) -> tuple[str, ...]:
        """The tags of these splits or, if none is named, of them all."""
        rows = (row for split in splits or self._splits for row in self._splits.get(split, []))
        return tuple(sorted({row.language for row in rows}))

    def rows(self, split: str, languages: Sequence[str]) -> list[Example]:
        return [row for row in self._splits.get(split, []) if row.language in languages]

    def training_digest(self, kind: str, languages: Sequence[str]) -> str:
        """A digest of the rows, and of the blueprints that are stored for them at this moment."""
        if kind == CELLS:
            blueprints = [(self._edited_cells(split, languages) or "").encode() for split in SPLITS]
        else:
            blueprints = [_END.sub(b"", self._blueprints(split, kind) or b"", 1) for split in SPLITS]
        if (key := (languages, *map(digest, blueprints))) not in self._digests:
            self._digests[key] = digest([*(self._copy(split, languages).text for split in SPLITS), *key[1:]])
        return self._digests[key]

    def part_name(self, languages: Sequence[str]) -> str:
        """The name of a data folder that has only these languages."""
        texts = [self._copy(split, languages).text for split in self._splits]
        return f"{languages_name(languages)}-{digest(texts)}"

    def write_part(self, folder: Path, kind: str, languages: Sequence[str]) -> None:
        """Writes a data folder that has only these languages, and stores its blueprints."""
        for split, stem in _STEMS.items():
            if (copy := self._copy(split, languages)).rows:
                copy.write(folder, stem)
        store = BlueprintStore(folder)
        for split in store.splits:
            if own := next((one for one in KINDS if one == kind), None):
                store.write(split, self.store.read(self._source_split(split), own))
            elif kind == CELLS:
                store.replace(split, CELLS, self._cells(split, languages))

    def lacks_blueprints(self, kind: str) -> list[str]:
        """The source's splits that still need blueprints of this kind."""
        splits = (split for split in SPLITS if split in self._splits and not self._blueprints(split, kind))
        return list(dict.fromkeys(map(self._source_split, splits)))

    def copy_blueprints(self, out: Path, kind: str, split: str) -> Path | None:
        """A split's QA blueprints, kept with the study for its report."""
        content = self._blueprints(split, kind)
        if content is None:
            return None
        return written(out / "blueprints" / f"{kind}-{digest(content)}.jsonl", content)

    @functools.cached_property
    def store(self) -> BlueprintStore:
        return BlueprintStore(self.source)

    def _source_split(self, split: str) -> str:
        return "validation" if self.train_on_dev else split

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
        ids = {row.id for row in self.rows(split, languages)}
        return format_cell_blueprints(one for one in parse_cell_blueprints(content, name) if one.id in ids)

    def _cells(self, split: str, languages: Sequence[str]) -> str:
        check_earlier_files(self.store, self._source_split(split))
        edited = self._edited_cells(split, languages)
        return edited or format_aligned(self.rows(split, languages))

    def _copy(self, split: str, languages: Sequence[str]) -> RowsCopy:
        if (split, languages) not in self._copies:
            self._copies[split, languages] = RowsCopy(self.rows(split, languages))
        return self._copies[split, languages]


@dataclasses.dataclass(frozen=True, kw_only=True)
class FolderTraining:
    """What a run learns from: a data folder's rows in some languages, and any that are mixed in.

    Attributes:
        data: The data folder.
        kind: The kind of the run's set-up.
        languages: Those that it learns from that folder.
        mixed: The data sets of `MIXED_DATA`.
        is_narrowed: Whether the run's task itself leaves out the folder's other languages.
    """

    data: StudyData
    kind: str
    languages: tuple[str, ...]
    mixed: tuple[StudyData, ...]
    is_narrowed: bool

    @property
    def label(self) -> str:
        return languages_name(self.languages)

    @property
    def sources(self) -> tuple[StudyData, ...]:
        return self.data, *self.mixed

    def check(self) -> None:
        check_references(self.data.source, "train", self.data.rows("train", self.languages), self.languages)

    def digest(self) -> str:
        own = self.data.training_digest(self.kind, self.languages)
        others = [one.training_digest(self.kind, one.languages("train")) for one in self.mixed]
        return digest([own, *others]) if others else own

    def folder(self, out: Path) -> Path:
        """The folder to train on, which is the source itself if the task reads just these rows of that."""
        is_whole = self.is_narrowed or set(self.data.languages(*SPLITS)) <= set(self.languages)
        if is_whole and self.data.is_as_stored:
            return Path(self.data.source)
        return out / "data" / self.data.part_name(self.languages)

    def write(self, out: Path) -> None:
        if (folder := self.folder(out)) != Path(self.data.source):
            self.data.write_part(folder, self.kind, self.languages)
