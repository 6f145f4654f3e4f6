"""What a study has finished, as its folder stores it. Imports no array library. See docs/study.md.

Each study that used the folder has a file `studies/<name>.json`, which lists the finished cells of its grid
as it was last run. Every path in it is relative to the folder, which can therefore move.
"""

import collections
import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec

from tatagen.errors import InputError
from tatagen.files import PathLike, write_atomically
from tatagen.metrics.scores import Scores
from tatagen.storage.versions import NewerFormatError, StoredFormat
from tatagen.tables import read_text
from tatagen.tables.ids import TRAINING_LANGUAGES

_FORMAT = StoredFormat(
    name="tatagen-study", key="version", version=1, remedy="Run that study again, which lists its cells anew."
)
LISTS_FOLDER = "studies"
SetupKind = Literal["vanilla", "english", "translated", "cells", "grammar", "llm", "llm_writer"]
LLM_KINDS = ("llm", "llm_writer")
UNTRAINED = ("grammar", *LLM_KINDS)
TestSet = Literal["test", "validation", "ru"]


@dataclasses.dataclass(frozen=True, kw_only=True)
class GridPoint:
    """Where a cell stands in a grid.

    Attributes:
        setup: The set-up's name.
        kind: What is written before the text: nothing, English or translated QA blueprints, or cell
            blueprints. Or what is not trained, and has no size and no seed: the `grammar`, or a large
            model as a baseline (`llm`) or under selection (`llm_writer`).
        variant: In a sweep, the macros that are varied and their values, as in `{"REPETITION_PENALTY": 1.4}`.
            It is empty for the set-up itself.
        size: The model's name in the study's `SIZES`.
        languages: The tags of the study's data that are trained on together, in order. For a set-up that
            learns from none of that, those that it is tested on.
        seed: The seed of training.
        test_set: The `test` or `validation` tables in those languages, or `ru` for zero-shot Russian.
        test_languages: The tags that are tested on, where they are not `languages`.
    """

    setup: str
    kind: SetupKind
    variant: dict[str, Any]
    size: str | None
    languages: tuple[str, ...]
    seed: int | None
    test_set: TestSet
    test_languages: tuple[str, ...] = ()

    @property
    def languages_name(self) -> str:
        return languages_name(self.languages)

    @property
    def variant_name(self) -> str:
        return " ".join(f"{macro}={value}" for macro, value in self.variant.items())

    @property
    def name(self) -> str:
        """The cell's name, such as `vanilla/small/en/seed0/test`."""
        seed = None if self.seed is None else f"seed{self.seed}"
        tested = self.test_set + (f":{languages_name(self.test_languages)}" if self.test_languages else "")
        parts = (self.setup, self.variant_name, self.size, self.languages_name, seed, tested)
        return "/".join(filter(None, parts))


@dataclasses.dataclass(frozen=True, kw_only=True)
class StudyCell(GridPoint):
    """A finished cell.

    Attributes:
        macros: The settings of training and decoding, without any folder. Empty for the grammar.
            For a large model, its name and how it was asked.
        run: The run folder, which cells that differ only in decoding or test set share. None if untrained.
        predictions: The predictions file.
        tables: The files of the tables that it describes, with their references.
        training_blueprints: The QA blueprints of the training references, if the model learnt such.
        gold_blueprints: Those of the validation references.
        scores: As `tatagen score` gave them.
        paper_metrics: Whether with the published settings.
        stata_model: The StATA model that was named, if any.
        seconds: The wall time of `train` and `decode`, where the cell has that step.
            A shared step has the same time in each of its cells.
        chosen_by: The metric by which its sweep chose its variant on the dev tables, if it did.
    """

    macros: dict[str, Any]
    run: Path | None
    predictions: Path
    tables: tuple[Path, ...]
    training_blueprints: Path | None
    gold_blueprints: Path | None
    scores: Scores
    paper_metrics: bool
    stata_model: str | None
    seconds: dict[str, float]
    chosen_by: str | None = None

    def value_of(self, macro: str) -> Any:
        """The value that it gives to a macro of its sweep."""
        return self.variant[macro] if macro in self.variant else self.macros.get(macro)


def languages_name(tags: Sequence[str]) -> str:
    """Languages as `en`, `fr+sw`, `12-languages`, or `all` for TaTA's eight training languages."""
    if len(tags) > len(TRAINING_LANGUAGES):
        return f"{len(tags)}-languages"
    return "all" if tuple(tags) == TRAINING_LANGUAGES else "+".join(tags)


def is_study_folder(folder: PathLike) -> bool:
    return (Path(folder).expanduser() / LISTS_FOLDER).is_dir()


def read_study(folder: PathLike, name: str | None = None) -> list[StudyCell]:
    """The finished cells of one study in a folder or, by default, of them all, each in its grid's order.

    No two have the same `name`. A cell that two studies share is given once. Where they give one set-up's
    name to different results or settings, it becomes `<set-up> (<study>)`.

    Raises:
        InputError: The folder holds no such study, or a file is damaged or of a newer version.
    """
    root = Path(folder).expanduser()
    files = {path.stem: path for path in sorted((root / LISTS_FOLDER).glob("[!.]*.json"))}
    if not files:
        raise InputError(f"{folder} holds no study. Name the folder that `tatagen study` had as --out.")
    if name is not None and name not in files:
        raise InputError(f"{folder} holds no study called {name!r}. Choose from {', '.join(files)}.")
    listed = [
        (study, cell) for study, path in files.items() if name in (None, study) for cell in _read(path, root)
    ]
    results = collections.defaultdict(set)
    settings: dict[str, dict[str, dict[str, Any]]] = collections.defaultdict(dict)
    for study, cell in listed:
        results[cell.name].add(cell.predictions)
        settings[_experiment(cell)].setdefault(study, cell.macros)
    disputed = {
        (study, cell.setup)
        for study, cell in listed
        if len(results[cell.name]) > 1 or not _agree(*settings[_experiment(cell)].values())
    }
    cells: dict[str, StudyCell] = {}
    for study, cell in listed:
        setup = f"{cell.setup} ({study})" if (study, cell.setup) in disputed else cell.setup
        named = dataclasses.replace(cell, setup=setup)
        # Two studies may have scored the same predictions with different metrics.
        if named.name not in cells or len(named.scores.overall) > len(cells[named.name].scores.overall):
            cells[named.name] = named
    return list(cells.values())


def listed_cells(folder: Path, name: str) -> list[StudyCell]:
    """One study's finished cells, or none if its list is missing or damaged. A newer list is refused."""
    path = folder / LISTS_FOLDER / f"{name}.json"
    try:
        return _read(path, folder)
    except NewerFormatError:
        raise
    except InputError:
        return []


def write_study(folder: Path, name: str, cells: Sequence[StudyCell]) -> None:
    """Replaces one study's list of finished cells, whose paths must lie in the folder."""
    fields = [vars(cell) | {"scores": cell.scores.to_json()} for cell in cells]
    text = json.dumps(
        _FORMAT.stamp(cells=fields), indent=1, default=lambda x: x.relative_to(folder).as_posix()
    )
    write_atomically(folder / LISTS_FOLDER / f"{name}.json", text + "\n")


def _experiment(cell: StudyCell) -> str:
    """The name that the seeds of one system share."""
    return dataclasses.replace(cell, seed=None).name


def _agree(first: dict[str, Any], *others: dict[str, Any]) -> bool:
    """Whether sets of macros agree, but for seeds and any macro that only a later release has."""
    compared = {name: value for name, value in first.items() if not name.endswith("_SEED")}
    return all(other.get(name, value) == value for other in others for name, value in compared.items())


def _read(path: Path, folder: Path) -> list[StudyCell]:
    def make(cells: object) -> list[StudyCell]:
        # Only the paths need the hook.
        return msgspec.convert(cells, list[StudyCell], dec_hook=lambda _, name: folder / name)

    return _FORMAT.parse(read_text(path), path, make)
