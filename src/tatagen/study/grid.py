"""A study's gin file, checked and spread out into the cells of its grid."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, get_args

import msgspec

from tatagen.errors import InputError, require
from tatagen.experiment.config import Experiment, load_experiment
from tatagen.experiment.gin_macros import config_root
from tatagen.experiment.settings import load_settings
from tatagen.files import PathLike
from tatagen.metrics.catalogue import metric_names
from tatagen.study.folder import GridPoint, SetupKind, TestSet
from tatagen.tables.ids import TRAINING_LANGUAGES

# For each kind, its file in gin/mixtures/, the mixture that it trains on, and the one that has Russian.
MIXTURES = {
    "vanilla": ("vanilla", "tata_vanilla", "tata_vanilla"),
    "english": ("english_blueprint", "tata_english_blueprint", "tata_english_blueprint"),
    "translated": ("translated_blueprint", "tata_translated_blueprint", "tata_translated_blueprint"),
    "cells": ("cell_blueprint", "tata_cell_taught", "tata_cell_blueprint"),
}
PLACES = (
    *("MODEL_DIR", "CHECKPOINT_PATH", "INFER_OUTPUT_DIR", "EVAL_OUTPUT_DIR", "SPLIT"),
    *("TATAGEN_DATA", "TATAGEN_CACHE"),
)
_SET_BY_THE_GRID = (*PLACES, "RANDOM_SEED", "MIXTURE_OR_TASK_NAME")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+-]{0,39}")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Study:
    """A grid's macros, each field in capitals. gin/studies/defaults.gin explains them."""

    study_name: str
    setups: dict
    sizes: dict
    languages: list
    seeds: list
    test_sets: list
    files: list
    macros: dict
    train_on_dev: bool
    blueprint_profile: str | None
    metrics: list
    paper_metrics: bool
    stata_model: str | None

    def __post_init__(self) -> None:
        require(self.setups, "SETUPS", self.setups, "set. Name a grid, such as gin/studies/small.gin")
        for setting, names in (
            ("STUDY_NAME", [self.study_name]),
            ("SETUPS", self.setups),
            ("SIZES", self.sizes),
        ):
            are_names = names and all(isinstance(name, str) and _NAME.fullmatch(name) for name in names)
            require(are_names, setting, list(names), "named by up to 40 letters, digits, _, + or -")
        for setting, texts in (
            ("SIZES", self.sizes.values()),
            ("FILES", self.files),
            ("METRICS", self.metrics),
        ):
            require(all(isinstance(one, str) and one for one in texts), setting, list(texts), "made of names")
        metric_names(self.metrics)


class _Setup(msgspec.Struct, forbid_unknown_fields=True):
    kind: SetupKind
    files: list[Annotated[str, msgspec.Meta(min_length=1)]]
    macros: dict[str, Any]
    sweep: dict[str, list]
    sizes: list[str]
    languages: list
    seeds: list
    test_sets: list[TestSet]


@dataclasses.dataclass(frozen=True)
class _Settings:
    study: Study


@dataclasses.dataclass(frozen=True, kw_only=True)
class Job:
    """A cell, and the gin files and overrides that make its experiment. The grammar has no experiment."""

    point: GridPoint
    files: tuple[str, ...] = ()
    overrides: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    experiment: Experiment | None = None


def load_study(
    gin_files: Sequence[PathLike], overrides: Mapping[str, Any] | None, search_paths: Sequence[PathLike]
) -> tuple[Study, list[Job]]:
    """A grid and its cells, all checked now so that no slip waits for the cells before it."""
    study = load_settings(_Settings, "gin/studies/defaults.gin", gin_files, overrides, search_paths).study
    jobs = [job for name in study.setups for job in _jobs(study, name, search_paths)]
    if not jobs:
        raise InputError("This grid has no cell. Give each set-up a size, languages, a seed and a test set.")
    return study, list({job.point.name: job for job in jobs}.values())


def _jobs(study: Study, name: str, search_paths: Sequence[PathLike]) -> Iterator[Job]:
    setup = _checked(study, name)
    point_at = functools.partial(GridPoint, setup=name, kind=setup.kind)
    groups = [_languages(group) for group in setup.languages]
    if setup.kind == "grammar":
        for languages, test_set in itertools.product(groups, setup.test_sets):
            yield Job(
                point=point_at(variant={}, size=None, seed=None, languages=languages, test_set=test_set)
            )
        return
    file, task, _ = MIXTURES[setup.kind]
    variants = [{}, *({macro: value} for macro, values in setup.sweep.items() for value in values)]
    for size, languages, seed, variant in itertools.product(setup.sizes, groups, setup.seeds, variants):
        mixture = f"gin/mixtures/{file}{'_en' * (languages == ('en',))}.gin"
        mixture = mixture if (config_root() / mixture).exists() else f"gin/mixtures/{file}.gin"
        files = (study.sizes[size], mixture, *study.files, *setup.files)
        overrides = study.macros | setup.macros | variant
        if fixed_ones := [macro for macro in overrides if macro in _SET_BY_THE_GRID]:
            raise InputError(f"The set-up {name} sets {fixed_ones[0]}, which the study sets. Remove it.")
        overrides |= {
            "MIXTURE_OR_TASK_NAME": f"{task}_{languages[0]}" if len(languages) == 1 else task,
            "RANDOM_SEED": seed,
        }
        try:
            experiment = load_experiment(files, overrides, search_paths)
        except InputError as error:
            raise InputError(f"In the set-up {name}: {error}") from None
        if unread := [macro for macro in variant if macro not in experiment.macros]:
            raise InputError(
                f"The set-up {name} sweeps {unread[0]}, which only other macros read. Sweep those."
            )
        for test_set in setup.test_sets:
            point = point_at(variant=variant, size=size, seed=seed, languages=languages, test_set=test_set)
            yield Job(point=point, files=files, overrides=overrides, experiment=experiment)


def _checked(study: Study, name: str) -> _Setup:
    """A set-up, with the study's own lists for those that it lacks."""
    lists = {key: list(getattr(study, key)) for key in ("sizes", "languages", "seeds", "test_sets")}
    defaults, own = {"kind": name, "files": [], "macros": {}, "sweep": {}} | lists, study.setups[name]
    try:
        setup = msgspec.convert(defaults | own if isinstance(own, dict) else own, _Setup)
    except msgspec.ValidationError as error:
        raise InputError(
            f"SETUPS[{name!r}]: {error}. Write a dictionary with any of {', '.join(defaults)}. Its kind is "
            f"among {get_args(SetupKind)}, and its test_sets among {get_args(TestSet)}: see docs/study.md."
        ) from None
    is_known = set(setup.sizes) <= set(study.sizes)
    require(is_known, f"sizes of SETUPS[{name!r}]", setup.sizes, f"among {tuple(study.sizes)}")
    return setup


def _languages(group: Any) -> tuple[str, ...]:
    codes = TRAINING_LANGUAGES if group == "all" else [group] if isinstance(group, str) else group
    is_known = isinstance(codes, list | tuple) and codes and all(code in TRAINING_LANGUAGES for code in codes)
    expected = f"'all', a code, or a list of codes to train together, from {', '.join(TRAINING_LANGUAGES)}"
    require(is_known, "An entry of LANGUAGES", group, expected)
    return tuple(code for code in TRAINING_LANGUAGES if code in codes)
