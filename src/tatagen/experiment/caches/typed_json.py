"""JSON that gives back tuples, dictionaries and tatagen's own records as they were, whatever their fields.

Every JSON object has one key, which names the type of what it holds. Nothing is imported on reading.
"""

import dataclasses
import json
import sys
from typing import Any

_SCALARS = {type(None), bool, int, float, str}
_CONTAINERS: dict[str, type] = {kind.__name__: kind for kind in (tuple, dict, set, frozenset)}


def dumps(value: Any) -> str:
    """Raises TypeError for anything that would come back as something else."""
    return json.dumps(_plain(value), separators=(",", ":"))


def loads(text: str | bytes) -> Any:
    """Raises ValueError or TypeError for text that `dumps` did not write."""
    return json.loads(text, object_hook=_typed)


def _plain(value: Any) -> Any:
    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind is list:
        return _items(value)
    if kind in _CONTAINERS.values():
        return {kind.__name__: _items(list(map(list, value.items())) if kind is dict else value)}
    name = f"{kind.__module__}:{kind.__qualname__}"
    if _record_type(name) is not kind:
        raise TypeError(f"{name} is not a plain value or one of tatagen's records")
    fields = kind._fields if isinstance(value, tuple) else [field.name for field in dataclasses.fields(value)]
    return {name: [[field, _plain(getattr(value, field))] for field in fields]}


def _items(values: Any) -> list[Any]:
    # Most are rows of tokens, which need no call for each item.
    return list(values if _SCALARS.issuperset(map(type, values)) else map(_plain, values))


def _typed(tagged: dict[str, Any]) -> Any:
    ((name, content),) = tagged.items()
    return _CONTAINERS[name](content) if name in _CONTAINERS else _record_type(name)(**dict(content))


def _record_type(name: str) -> type:
    """A dataclass or a named tuple of ours. Those of `tatagen.tasks` would need TensorFlow to be read."""
    module, _, attribute = name.partition(":")
    is_ours = module.startswith("tatagen.") and module.split(".")[1] != "tasks"
    kind = vars(sys.modules[module]).get(attribute) if is_ours and module in sys.modules else None
    if not isinstance(kind, type) or not (dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")):
        raise TypeError(f"{name} is not a plain value or one of tatagen's records")
    return kind
