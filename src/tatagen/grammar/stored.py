"""Checks on the JSON form of trained models."""

from collections.abc import Callable, Mapping
from typing import Any

from tatagen.errors import InputError

_REMEDY = "Train the model again."


def check_version(data: object, kind: str, version: int, source: str) -> Mapping[str, Any]:
    """Refuses anything but an object of this kind and version."""
    if not isinstance(data, dict) or data.get("format") != kind:
        raise InputError(f'{source}: format is not "{kind}", so this is some other file. Check the path.')
    if data.get("version") != version:
        raise InputError(
            f"{source}: version is {data.get('version')!r}, and this tatagen reads {version}. "
            "Upgrade tatagen, or train the model again."
        )
    return data


def field(
    data: Mapping[str, Any], name: str, valid: Callable[[Any], object], expected: str, source: str
) -> Any:
    """A field's value, if it passes a test."""
    if not valid(data.get(name)):
        raise InputError(f"{source}: {name} must be {expected}, so the file is damaged. {_REMEDY}")
    return data[name]


def is_number(value: Any, low: float = 0.0) -> bool:
    return type(value) in (int, float) and low <= value < 1e15


def is_list_of(value: Any, valid: Callable[[Any], object]) -> bool:
    return isinstance(value, list) and all(map(valid, value))


def is_text(value: Any) -> bool:
    return isinstance(value, str)
