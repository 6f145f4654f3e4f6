"""The kinds of fact. Each subclass of `Fact` with a `relation`, in any module of this folder, is one."""

import enum
import importlib
import pkgutil

from tatagen.errors import require
from tatagen.facts.fact import Fact

_MODULES = [importlib.import_module(f"{__name__}.{one.name}") for one in pkgutil.iter_modules(__path__)]
KINDS: dict[str, type[Fact]] = {
    kind.relation: kind
    for module in _MODULES
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, Fact) and "relation" in vars(kind)
}
PLANNED = {name: kind for name, kind in KINDS.items() if kind.steps}
"""The kinds that a plan may have."""
Relation = enum.StrEnum("Relation", {name.upper(): name for name, kind in PLANNED.items() if kind.is_worded})  # type: ignore[misc]
"""The kinds that the grammar writes, such as `Relation.HIGHEST`. Each is its kind's `relation`."""

PLAIN_RELATIONS = ("value", "highest", "lowest", "extremes", "range", "comparison", "change", "share")
"""The kinds that need no more than their own cells. A run that stores no kinds was taught these."""


def taught_steps(asked: object, *, has_teacher: bool = True) -> list[str]:
    """The kinds of step in a model's plans: those `asked` for, or else all that its examples can have.

    Raises:
        InputError: They are not a list of such kinds.
    """
    known = list(PLANNED)
    if asked is None:
        return sorted(known if has_teacher else PLAIN_RELATIONS)
    is_valid = isinstance(asked, list) and "value" in asked and all(one in known for one in asked)
    require(
        is_valid, "PLAN_STEPS", asked, f"None, or a list of 'value' and any of {', '.join(sorted(known))}"
    )
    return sorted(set(asked))  # type: ignore[call-overload]


for _member in Relation:
    KINDS[_member].relation = _member
