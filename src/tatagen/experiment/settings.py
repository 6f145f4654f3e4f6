"""Turns gin files and overrides into typed settings, and refuses what does not fit them."""

import difflib
import math
import os
import types
import typing
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeVar

from tatagen.errors import InputError
from tatagen.experiment.gin_macros import MacroValue, config_root, read_bindings, referenced, resolve
from tatagen.files import PathLike

_Settings = TypeVar("_Settings")
_UNIONS = (types.UnionType, typing.Union)
_TYPE_NAMES = {
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "text",
    dict: "a dictionary",
    list: "a list",
}


def load_settings(
    whole: type[_Settings],
    defaults_file: str,
    gin_files: Sequence[PathLike] = (),
    overrides: Mapping[str, Any] | None = None,
    search_paths: Sequence[PathLike] = (),
    stored: Mapping[str, Any] | None = None,
) -> _Settings:
    """Reads gin files and overrides into checked settings.

    `whole` is a dataclass of dataclasses, each field of which is the macro of its name in capitals.

    Later settings win: the packaged defaults, those `stored` in a run, the files in order, the overrides.
    """
    if isinstance(gin_files, str | os.PathLike):
        gin_files = [gin_files]
    defaults = read_bindings([config_root() / defaults_file])
    given = read_bindings(gin_files, search_paths)
    for name, value in (overrides or {}).items():
        given[name] = MacroValue(
            os.fspath(value) if isinstance(value, os.PathLike) else value, f"--gin.{name}"
        )
    kept = {name: MacroValue(value, "the run's run.json") for name, value in (stored or {}).items()}
    bindings = defaults | kept | given

    known = set(defaults).union(*(referenced(binding.value) for binding in bindings.values()))
    for name in (name for name in given if name not in known):
        nearest = difflib.get_close_matches(name.upper(), defaults, n=1)
        remedy = f"Did you mean {nearest[0]}?" if nearest else f"{defaults_file} lists them all."
        if name == "TRAIN_STEPS":
            remedy = "Give EPOCHS, or FINETUNE_STEPS, which does not count the steps of pre-training."
        raise InputError(f"{given[name].origin}: {name} is not a setting. {remedy}")
    parts = typing.get_type_hints(whole)
    return whole(**{name: _bind(part, bindings) for name, part in parts.items()})


def _bind(settings: type[_Settings], bindings: Mapping[str, MacroValue]) -> _Settings:
    values = {}
    for field, kind in typing.get_type_hints(settings).items():
        name = field.upper()
        values[field] = value = resolve(bindings, name)
        if not _is_a(value, kind):
            raise InputError(f"{bindings[name].origin}: {name} is {value!r}. It must be {_describe(kind)}.")
    return settings(**values)


def _is_a(value: Any, kind: Any) -> bool:
    if typing.get_origin(kind) is Literal:
        return value in typing.get_args(kind)
    if typing.get_origin(kind) in _UNIONS:
        return any(_is_a(value, option) for option in typing.get_args(kind))
    if kind is float:
        return type(value) in (int, float) and math.isfinite(value)
    return type(value) is kind and value != ""


def _describe(kind: Any) -> str:
    if typing.get_origin(kind) is Literal:
        return " or ".join(map(repr, typing.get_args(kind)))
    if typing.get_origin(kind) in _UNIONS:
        return " or ".join(map(_describe, typing.get_args(kind)))
    return _TYPE_NAMES.get(kind, "None")
