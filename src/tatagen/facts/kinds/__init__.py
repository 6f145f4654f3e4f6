"""The kinds of fact. Each subclass of `Fact` with a `relation`, in any module of this folder, is one."""

import enum
import importlib
import pkgutil

from tatagen.facts.fact import Fact

_MODULES = [importlib.import_module(f"{__name__}.{one.name}") for one in pkgutil.iter_modules(__path__)]
KINDS: dict[str, type[Fact]] = {
    kind.relation: kind
    for module in _MODULES
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, Fact) and "relation" in vars(kind)
}
Relation = enum.StrEnum("Relation", {name.upper(): name for name, kind in KINDS.items() if kind.steps})  # type: ignore[misc]
"""The kinds that the grammar writes, such as `Relation.HIGHEST`. Each is its kind's `relation`."""

PLAIN_RELATIONS = ("value", "highest", "lowest", "extremes", "range", "comparison", "change", "share")
"""The kinds that need no more than their own cells, and to which references are aligned."""

for _member in Relation:
    KINDS[_member].relation = _member
