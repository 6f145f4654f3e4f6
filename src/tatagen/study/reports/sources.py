"""Gathers what a report is about: studies, runs and prediction files, as systems that can be compared."""

import dataclasses
import functools
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.language.tags import language_name
from tatagen.metrics.scored_tables import Predictions, examples_by_id, join
from tatagen.report.published import published_split
from tatagen.study.cell_tables import read_copy
from tatagen.study.folder import StudyCell, is_study_folder, read_study
from tatagen.tables import UNKNOWN_LANGUAGE, Example, Prediction, read_examples
from tatagen.tables.ids import TRAINING_LANGUAGES

_Join = Callable[..., tuple[list[Example], list[Prediction]]]
_TEST_SETS = {"test": "test tables", "validation": "dev tables", "ru": "tested on Russian"}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Seed:
    """One run's predictions, in the order of its group's tables."""

    predictions: list[Prediction]
    run: Path | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class System:
    """A system's seeds.

    Attributes:
        cell: That of the first seed, if it comes from a study.
        model: For a study's system, its name without its variant or its languages.
    """

    name: str
    seeds: list[Seed]
    cell: StudyCell | None = None
    model: str = ""

    @property
    def is_chosen(self) -> bool:
        return bool(self.cell and self.cell.chosen_by)

    @property
    def variant(self) -> Mapping[str, Any]:
        return self.cell.variant if self.cell else {}


@dataclasses.dataclass(frozen=True, kw_only=True)
class SystemGroup:
    """Systems that describe the same tables.

    Attributes:
        published_split: `test` or `validation`, if these are that split of TaTA in the languages of one of
            the paper's experiments, so that its figures may stand beside these.
    """

    title: str
    examples: list[Example]
    systems: list[System]
    published_split: str | None

    @property
    def languages(self) -> list[str]:
        return sorted({example.language for example in self.examples})

    @property
    def main_systems(self) -> list[System]:
        """The systems other than a sweep's unchosen points, and any whose outputs are an earlier one's."""
        found: list[System] = []
        for system in (one for one in self.systems if one.is_chosen or not one.variant):
            earlier = (
                one.cell.predictions for one in found if one.cell and len(one.seeds) >= len(system.seeds)
            )
            if not system.cell or system.cell.predictions not in earlier:
                found.append(system)
        return found


def gather(
    sources: Sequence[PathLike],
    tables: Sequence[PathLike],
    study: str | None,
    *,
    with_references: bool = True,
) -> list[SystemGroup]:
    """The sources' systems, grouped by their tables. Sources with one `NAME=` are seeds of one system.

    Unless `with_references` is False, tables that have none are left out where others have some.
    """
    if not sources:
        raise InputError("Nothing to report on. Name a study's folder, a run or a file of predictions.")
    groups: list[SystemGroup] = []
    join_to = functools.partial(_joined, with_references=with_references)
    given = list(dict.fromkeys(map(_named, sources)))
    # Only a name that is given makes seeds of two sources.
    short = [name or (path.name if path.is_dir() else path.stem) for name, path in given]
    named = [
        (name or (own if own and short.count(own) == 1 else str(path)), path)
        for (name, path), own in zip(given, short, strict=True)
    ]
    studies = [(name, path) for name, path in named if is_study_folder(path)]
    if study is not None and not studies:
        raise InputError("--study chooses among the studies in a folder, and no source is such a folder.")
    for name, path in studies:
        prefix = f"{name}: " if len(studies) > 1 else ""
        for cell in read_study(path, study):
            _add_cell(groups, cell, prefix, join_to)
    for name, path in (one for one in named if one not in studies):
        _add_loose(groups, name, path, tables, join_to, is_named=(name, path) in given)
    if not groups:
        raise InputError("No cell of this study has finished. Run `tatagen study` again.")
    return groups


def study_folders(sources: Sequence[PathLike]) -> list[Path]:
    return [path for _, path in map(_named, sources) if is_study_folder(path)]


def _named(source: PathLike) -> tuple[str, Path]:
    text = os.fspath(source)
    name, is_named, rest = text.partition("=")
    if Path(text).expanduser().exists() or not is_named:
        name, rest = "", text
    path = Path(rest).expanduser()
    if not path.exists():
        raise InputError(f"{rest} does not exist. Name a study's folder, a run or a file of predictions.")
    return name, path


def _add_cell(groups: list[SystemGroup], cell: StudyCell, prefix: str, join_to: _Join) -> None:
    examples, predictions = join_to(
        cell.predictions, [row for path in cell.tables for row in read_copy(path)]
    )
    title = f"{languages_title(cell.test_languages or cell.languages)}, {_TEST_SETS[cell.test_set]}"
    group = _group_of([one for one in groups if one.title.startswith(title)], examples)
    model = prefix + ", ".join(filter(None, (cell.setup, cell.size)))
    trained = f"trained on {cell.languages_name}" if cell.test_languages else ""
    name = ", ".join(filter(None, (model, trained, cell.variant_name)))
    system = System(name=name, seeds=[], cell=cell, model=model)
    _add_seed(group or _new_group(groups, title, examples), system, predictions, cell.run)


def _add_loose(
    groups: list[SystemGroup],
    name: str,
    path: Path,
    tables: Sequence[PathLike],
    join_to: _Join,
    *,
    is_named: bool,
) -> None:
    if path.is_dir():
        examples, predictions = _decoded(path, tables, join_to)
    elif not tables:
        raise InputError(f"{path} is a file of predictions, so give its tables with --tables.")
    else:
        examples, predictions = join_to(path, tables)
    title = languages_title(sorted({example.language for example in examples}))
    group = _group_of(groups, examples) or _new_group(groups, title, examples)
    if not is_named and any(system.cell and system.name == name for system in group.systems):
        name = str(path)
    _add_seed(group, System(name=name, seeds=[]), predictions, path if path.is_dir() else None)


def _decoded(run: Path, tables: Sequence[PathLike], join_to: _Join) -> tuple[list[Example], list[Prediction]]:
    # Imported here, so that a report on files does not wait for JAX.
    from tatagen.experiment.prediction import open_predictor

    predictor, given = open_predictor(overrides={"MODEL_DIR": str(run)}), examples_by_id(tables)
    rows = predictor.tokenize(list(given.values())) if given else predictor.read_split()
    return join_to(predictor.predict(rows), tables or [row.example for row in rows])


def _joined(
    source: Predictions, tables: Sequence[PathLike] | Sequence[Example], *, with_references: bool
) -> tuple[list[Example], list[Prediction]]:
    """The tables to score, with their predictions. Those without references stay only if none has any."""
    rows = (row for one in tables for row in ([one] if isinstance(one, Example) else read_examples(one)))
    joined = join([source], tables, needs_references=with_references and any(row.references for row in rows))
    return joined.examples, joined.predictions[0]


def _group_of(groups: Sequence[SystemGroup], examples: Sequence[Example]) -> SystemGroup | None:
    """The group that has just these tables, in any order. No table is read for this."""

    def key(row: Example) -> Hashable:
        return row.id, row.language, row.references, row.highlights, row.given or row.table

    wanted = set(map(key, examples))
    return next((one for one in groups if set(map(key, one.examples)) == wanted), None)


def _new_group(groups: list[SystemGroup], title: str, examples: list[Example]) -> SystemGroup:
    alike = sum(one.title.startswith(title) for one in groups)
    title = f"{title}, set {alike + 1}" if alike else title
    groups.append(
        SystemGroup(title=title, examples=examples, systems=[], published_split=published_split(examples))
    )
    return groups[-1]


def _add_seed(group: SystemGroup, new: System, predictions: Sequence[Prediction], run: Path | None) -> None:
    """Adds a seed to the group's system of that name, which is the new one if it has none."""
    if (system := next((one for one in group.systems if one.name == new.name), new)) is new:
        group.systems.append(new)
    by_id = {prediction.id: prediction for prediction in predictions}
    system.seeds.append(Seed(predictions=[by_id[row.id] for row in group.examples], run=run))


def languages_title(tags: Sequence[str]) -> str:
    """Languages in words: `German`, `French and Swahili`, or `All languages` for TaTA's eight."""
    if tuple(tags) == TRAINING_LANGUAGES:
        return "All languages"
    if len(tags) > len(TRAINING_LANGUAGES):
        return f"{len(tags)} languages"
    *names, last = ("Other languages" if tag == UNKNOWN_LANGUAGE else language_name(tag) for tag in tags)
    return f"{', '.join(names)} and {last}" if names else last
