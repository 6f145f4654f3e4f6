"""A fact, or one part of it, as the rules see it: flags to test, slots to fill, and parts to descend into."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tatagen.grammar import rules
from tatagen.grammar.table.labels import Label
from tatagen.grammar.table.names import Name
from tatagen.tables.observations import Position


class Origin(NamedTuple):
    """Where a piece of a sentence comes from: `value`, `derived`, `header` or `title`, and its cells."""

    kind: str
    cells: tuple[Position, ...] = ()


TITLE = Origin("title")
Named = tuple[Name, Origin]


@dataclasses.dataclass(frozen=True, eq=False, slots=True)
class Scope:
    """The name of each slot and part that it has is also a flag."""

    flags: frozenset[str]
    slots: Mapping[str, str]
    parts: Mapping[str, "Scope"]

    @classmethod
    def of(cls, flags: Iterable[str], slots: Mapping[str, str], **parts: "Scope | None") -> "Scope":
        """The scope with those of some slots and parts that are not empty."""
        filled = {name: text for name, text in slots.items() if text}
        present = {name: part for name, part in parts.items() if part}
        return cls(frozenset({*flags, *filled, *present}), filled, present)

    def without(self, slot: str) -> "Scope":
        return Scope(
            self.flags - {slot}, {name: text for name, text in self.slots.items() if name != slot}, self.parts
        )

    def joined(self, other: "Scope | None") -> "Scope":
        """With all that another has."""
        if other is None:
            return self
        return Scope(self.flags | other.flags, {**other.slots, **self.slots}, {**other.parts, **self.parts})


def origin_of(labels: Sequence[Label]) -> Origin:
    return Origin("header", tuple(dict.fromkeys(label.cell for label in labels if label.cell)))


def chain(named: Sequence[Named]) -> Scope | None:
    """Some names, each with the rest as its `next`."""
    if not named:
        return None
    name, origin = named[0]
    return Scope.of(
        {*name.flags, *name.agreement, *["last-two"] * (len(named) == 2)},
        {name.slot: rules.Value(name.text, origin), "name": rules.Value(name.bare or name.text, origin)},
        next=chain(named[1:]),
    )
