"""A study's gin file, as checked settings."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, get_args

import msgspec

from tatagen.errors import InputError, require
from tatagen.experiment.settings import load_settings
from tatagen.files import PathLike
from tatagen.metrics.catalogue import metric_names
from tatagen.study.folder import LLM_KINDS, UNTRAINED, SetupKind, TestSet

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+-]{0,39}")
_Text = Annotated[str, msgspec.Meta(min_length=1)]
# A set-up's fields that are the study's unless it has its own.
_INHERITED = (
    *("sizes", "languages", "seeds", "test_sets", "test_languages", "choose_by", "train_tables"),
    *("llm", "llm_url", "llm_options"),
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Study:
    """A grid's macros, each field in capitals. gin/studies/defaults.gin explains them."""

    study_name: str
    setups: dict
    sizes: dict
    languages: list
    seeds: list
    test_sets: list
    test_languages: list | str | None
    test_tables: int | None
    test_tables_seed: int
    choose_by: str | None
    files: list
    macros: dict
    train_on_dev: bool
    dev_folds: int
    train_tables: int | None
    blueprint_profile: str | None
    metrics: list
    paper_metrics: bool
    stata_model: str | None
    llm: str | None
    llm_url: str | None
    llm_options: dict
    llm_parallel: int
    llm_timeout: float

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
        is_count = self.test_tables is None or self.test_tables > 0
        require(is_count, "TEST_TABLES", self.test_tables, "1 or more, or None for all")
        require(self.dev_folds > 1, "DEV_FOLDS", self.dev_folds, "2 or more")
        metric_names(self.metrics)


class Setup(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """An entry of `SETUPS`. docs/study.md explains its fields."""

    kind: SetupKind
    files: list[_Text] = []
    macros: dict[str, Any] = {}
    sweep: dict[str, Annotated[list, msgspec.Meta(min_length=1)]] = {}
    choose_by: _Text | None
    data: _Text | None = None
    train_tables: Annotated[int, msgspec.Meta(gt=0)] | None
    start_from: _Text | None = None
    optional: bool = False
    paragraph: bool = False
    llm: str | None
    llm_url: str | None
    llm_options: dict[str, Any]
    shots: Annotated[int, msgspec.Meta(ge=0)] = 0
    sizes: list[str]
    languages: list
    seeds: list[int]
    test_sets: list[TestSet]
    test_languages: list | str | None


@dataclasses.dataclass(frozen=True)
class _Settings:
    study: Study


def load_study(
    gin_files: Sequence[PathLike], overrides: Mapping[str, Any] | None, search_paths: Sequence[PathLike]
) -> tuple[Study, dict[str, Setup]]:
    """A study's settings, and its set-ups by name."""
    study = load_settings(_Settings, "gin/studies/defaults.gin", gin_files, overrides, search_paths).study
    setups = {name: _checked(study, name) for name in study.setups}
    for name in setups:
        _check_start(setups, [name])
    return study, setups


def _checked(study: Study, name: str) -> Setup:
    defaults = {"kind": name, **{key: getattr(study, key) for key in _INHERITED}, "sizes": list(study.sizes)}
    own = study.setups[name]
    try:
        setup = msgspec.convert(defaults | own if isinstance(own, dict) else own, Setup)
    except msgspec.ValidationError as error:
        fields = ", ".join(Setup.__struct_fields__)
        raise InputError(
            f"SETUPS[{name!r}]: {error}. Write a dictionary with any of {fields}. "
            f"Its kind is among {get_args(SetupKind)}, and its test_sets among {get_args(TestSet)}: "
            "see docs/study.md."
        ) from None
    is_known = set(setup.sizes) <= set(study.sizes)
    require(is_known, f"sizes of SETUPS[{name!r}]", setup.sizes, f"among {tuple(study.sizes)}")
    if setup.kind in UNTRAINED and (setup.data or setup.start_from):
        what = "the grammar" if setup.kind == "grammar" else "a large model"
        raise InputError(f"SETUPS[{name!r}]: {what} is not trained. Remove its data and start_from.")
    if setup.kind in LLM_KINDS and (setup.files or setup.macros or setup.sweep):
        raise InputError(f"SETUPS[{name!r}]: a large model has no files, macros or sweep. Use llm_options.")
    if setup.paragraph and setup.kind not in ("grammar", "llm_writer"):
        raise InputError(
            f"SETUPS[{name!r}]: paragraph is for the grammar and llm_writer. For a model, set PLAN_SENTENCES."
        )
    if setup.shots and setup.kind != "llm":
        raise InputError(f"SETUPS[{name!r}]: shots is for the kind 'llm'. Remove it.")
    if setup.choose_by is not None:
        setup.choose_by, *others = metric_names(setup.choose_by)
        require(not others, f"The choose_by of SETUPS[{name!r}]", [setup.choose_by, *others], "one metric")
    return setup


def _check_start(setups: Mapping[str, Setup], chain: Sequence[str]) -> None:
    """Follows `start_from` from the last of these set-ups to one that starts from a pretrained model."""
    if (start := setups[chain[-1]].start_from) is None:
        return
    if start in chain:
        raise InputError(
            f"start_from leads in a circle: {', '.join([*chain, start])}. Remove it from one of those."
        )
    trained = tuple(name for name, one in setups.items() if one.kind not in UNTRAINED and name != chain[-1])
    require(start in trained, f"start_from of SETUPS[{chain[-1]!r}]", start, f"a set-up among {trained}")
    _check_start(setups, [*chain, start])
