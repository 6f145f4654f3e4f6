"""A fact as the rules see it: flags to test, slots to fill, and parts to descend into."""

import dataclasses
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.facts.fact import MOST_TIES, Fact, sign_of
from tatagen.facts.figures import format_derived, format_value, shown_amounts
from tatagen.facts.kinds.comparison import Comparison
from tatagen.grammar import rules
from tatagen.grammar.table.names import Label, Name, Names
from tatagen.grammar.table.subjects import Shared, Subject, Subjects
from tatagen.grammar.table.wording import Wording
from tatagen.language.units import Unit
from tatagen.tables.observations import COLUMNS, NO_FLAGS, ROWS, Flag, Observation, Position, amount_of
from tatagen.tables.reading import Reading


class Origin(NamedTuple):
    """Where a piece of a sentence comes from: `value`, `derived`, `header` or `title`, and its cells."""

    kind: str
    cells: tuple[Position, ...] = ()


_Named = tuple[Name, Origin]
_WORDED = frozenset({Flag.PROJECTED, Flag.PROVISIONAL})


@dataclasses.dataclass(frozen=True, eq=False, slots=True)
class Scope:
    """A fact or one part of it. The name of each slot and part that it has is also a flag."""

    flags: frozenset[str]
    slots: Mapping[str, str]
    parts: Mapping[str, "Scope"]


def _scope(flags: set[str], slots: Mapping[str, str], **parts: Scope | None) -> Scope:
    filled = {name: text for name, text in slots.items() if text}
    present = {name: part for name, part in parts.items() if part}
    return Scope(frozenset({*flags, *filled, *present}), filled, present)


class Scopes:
    """Makes the scopes of one table's facts, in one language."""

    def __init__(self, reading: Reading, wording: Wording) -> None:
        self._wording, self._language = wording, wording.file
        self._subjects = Subjects(reading, wording.file)
        self._names = Names(reading, wording.file)

    def of(self, fact: Fact, *, is_opening: bool) -> Scope:
        value, series, names = fact.first[0], fact.series, self._names
        shared = names.shared(fact)
        times = [label for label in shared if names.is_time(label)]
        others = [label for label in shared if label not in times]
        sides = fact.sides
        own = [[names.own(fact, tied) for tied in side[:MOST_TIES]] for side in sides]
        is_timed = bool(times or (series and series.is_timed))
        subject = self._subjects.subject(
            [
                Shared(one.text, names.is_measure(one), names.rivals(one), names.is_apart(one))
                for one in others
            ],
            [label.text for side in own for labels in side for label in labels],
            value,
            is_timed=is_timed,
            is_opening=is_opening,
        )
        used = [label for label in others if label.text == subject.label][:1]
        rest = [label for label in others if label not in used and not names.is_in_title(label)]
        # "The figure for Wheat" says at once what is measured.
        is_open = subject.is_generic and "measure" in self._wording.parts
        measure = [label for label in rest if is_open and names.is_measure(label) and not label.is_outer][-1:]
        if measure and (series is None or not names.name(measure, in_context=True).is_plain):
            measure = []
        groups = _by_axis([label for label in rest if label not in measure])
        if (
            series
            and len(groups) == 2
            and all(names.name(group, in_context=True).is_plain for group in groups)
        ):
            groups = [[*groups[0], *groups[1]]]
        contexts = [*_by_axis(times), *groups]
        if series is None:
            # A lone value stands beside its time, or else beside its row's label.
            own, contexts = [contexts[:1]], contexts[1:]
        flags = {str(fact.relation), *subject.flags, *["past"] * is_timed}
        if fact.second:
            change = amount_of(fact.second[0]) - amount_of(value)
            flags.add(("equal", "up", "down")[sign_of(change)])
        slots = {
            "title": rules.Value(subject.title, Origin("title")),
            "subject": rules.Value(subject.text, _source(used) if used else Origin("title")),
            "note": rules.Value(subject.note, Origin("title")),
        }
        derived = rules.Value(format_derived(fact, self._language.locale), Origin("derived", fact.cells))
        slots["share" if fact.derives_percent else "derived"] = derived
        amounts = shown_amounts([side[0] for side in sides])
        if any(len(side) > MOST_TIES for side in sides):
            own = [[] for _ in sides]
        named = self._peers(own)
        shared_flags = (
            _WORDED.intersection(*(one.flags for one in fact.values)) if times and series else NO_FLAGS
        )
        named = [
            self._flagged(one, side[0].flags - shared_flags) for one, side in zip(named, sides, strict=True)
        ]
        parts = {
            name: self._side(side, amount, subject.unit, labels)
            for name, side, amount, labels in zip(("first", "second"), sides, amounts, named, strict=False)
        }
        frame = self._frame(fact, subject, contexts, [name for side in named for name, _ in side])
        frame = [
            flagged
            for one in frame
            for flagged in self._flagged([one], shared_flags if one[0].is_time else NO_FLAGS)
        ]
        measured = [(names.name(measure, in_context=True), _source(measure))] if measure else []
        return _scope(flags, slots, context=_chain(frame), measure=_chain(measured), **parts)

    def _flagged(self, named: Sequence[_Named], flags: frozenset[Flag]) -> list[_Named]:
        """Some names, with "(projected)" or "(provisional)" after the last, if their value is so."""
        remark = next((self._language.generic.get(flag, str(flag)) for flag in sorted(flags & _WORDED)), "")
        if not remark or not named or remark in named[-1][0].text.lower():
            return list(named)
        name, origin = named[-1]
        return [*named[:-1], (name._replace(text=f"{name.text} ({remark})"), origin)]

    def _peers(self, own: Sequence[Sequence[list[Label]]]) -> list[list[_Named]]:
        """Each side's names. Records that tie and share a label are named once."""
        names = iter(self._names.peers([run for side in own for run in side if run]))
        return [list({next(names): _source(run) for run in side if run}.items()) for side in own]

    def _frame(
        self, fact: Fact, subject: Subject, contexts: Sequence[list[Label]], own: Sequence[Name]
    ) -> list[_Named]:
        """What opens a sentence: who was counted, how they are divided, and the values' shared labels."""
        named = [(self._names.name(run, in_context=True), _source(run)) for run in contexts]
        is_divided = any("dimension" in name.flags for name, _ in named)
        names = [*own, *(name for name, _ in named)]
        names = [name for name in names if {"time", "day", "dimension"}.isdisjoint(name.flags)]
        are_groups = bool(names) and all(name.text in self._language.phrases for name in names)
        # "In urban areas" needs no "by residence", but "for males" needs its "by sex of household head".
        is_plain = are_groups and (len(subject.division.split()) <= 2 or fact.first[0].is_total)
        is_said = is_divided or is_plain or any("age" in name.flags for name in names)
        if are_groups and isinstance(fact, Comparison):
            named = [one for one in named if "dimension" not in one[0].flags or " " in one[0].text]
        phrases = [subject.population, "" if is_said else subject.division]
        return [*((Name(text, slot="phrase"), Origin("title")) for text in phrases if text), *named]

    def _side(
        self, values: Sequence[Observation], amount: Decimal, unit: Unit, own: Sequence[_Named]
    ) -> Scope:
        """One number, and the labels of the cells that have it."""
        text = format_value(values[0], amount, unit.sign, self._language.locale)
        cells = tuple(value.position for value in values)
        flags = {"percent"} if unit.is_percent and "%" not in text else set()
        own_word = values[0].written.rpartition(" ")[2]
        is_singular = amount == 1 and own_word.isalpha() and unit.words.startswith(own_word)
        slots = {
            "number": rules.Value(text, Origin("value", cells)),
            # A unit of one word stands by every number, and a longer one by the first.
            "unit" if " " in unit.words else "symbol": rules.Value(
                own_word if is_singular else unit.words, Origin("title")
            ),
        }
        named = _chain(own)
        return (
            _scope(flags | named.flags, {**named.slots, **slots}, **named.parts)
            if named
            else _scope(flags, slots)
        )


def _source(labels: Sequence[Label]) -> Origin:
    return Origin("header", tuple(dict.fromkeys(label.cell for label in labels if label.cell)))


def _chain(named: Sequence[_Named]) -> Scope | None:
    if not named:
        return None
    name, source = named[0]
    return _scope(
        {*name.flags, *["last-two"] * (len(named) == 2)},
        {name.slot: rules.Value(name.text, source)},
        next=_chain(named[1:]),
    )


def _by_axis(labels: Sequence[Label]) -> list[list[Label]]:
    runs = ([label for label in labels if label.axis == axis] for axis in (ROWS, COLUMNS))
    return [run for run in runs if run]
