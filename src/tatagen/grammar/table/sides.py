"""The parts of a fact's scope that hold its numbers, each with the labels of its cells."""

from collections.abc import Collection, Sequence

from tatagen.facts.fact import MOST_TIES, Fact
from tatagen.grammar import rules
from tatagen.grammar.table.labels import Label
from tatagen.grammar.table.names import Names
from tatagen.grammar.table.quantities import Quantities, Quantity
from tatagen.grammar.table.scope import TITLE, Named, Origin, Scope, chain, origin_of
from tatagen.language.languages import Language
from tatagen.language.units import Unit
from tatagen.tables.observations import Flag, Observation

OwnLabels = Sequence[Sequence[list[Label]]]
"""For each side of a fact, the labels that tell each of its values from the rest of their series."""

_WORDED = frozenset({Flag.PROJECTED, Flag.PROVISIONAL})


class Sides:
    def __init__(self, language: Language, names: Names, quantities: Quantities) -> None:
        self._language, self._names, self._quantities = language, names, quantities

    def values(
        self,
        fact: Fact,
        own: OwnLabels,
        unit: Unit,
        said: Collection[Flag],
    ) -> dict[str, Scope]:
        """The `first` and the `second`. Where a side's values differ, each has the rest as its `then`.

        Args:
            fact: What they are of.
            own: Their labels.
            unit: What is written with their numbers.
            said: The flags that the sentence gives once for them all.
        """
        groups = [[side] if fact.has_ties else [(one,) for one in side] for side in fact.sides]
        numbers = iter(self._quantities.of_values([group[0] for side in groups for group in side], unit))
        names = iter(self._names.peers([run for side in own for run in side if run]))
        found = {}
        for part, side, runs in zip(("first", "second"), groups, own, strict=False):
            scopes = []
            for at, group in enumerate(side):
                labels = runs[:MOST_TIES] if fact.has_ties else runs[at : at + 1]
                # Records that tie and share a label are named once.
                named = list({next(names): origin_of(run) for run in labels if run}.items())
                number = self._number(
                    next(numbers), Origin("value", tuple(one.position for one in group)), group[0]
                )
                scopes.append(number.joined(chain(self.flagged(named, group[0].flags.difference(said)))))
            found[part] = _linked(scopes)
        return found

    def sizes(self, fact: Fact, unit: Unit) -> Scope | None:
        """The numbers that it works out, each with the rest as its `then`."""
        origin = Origin("derived", fact.cells)
        scopes = [self._number(self._quantities.of_worked(one, unit), origin) for one in fact.worked]
        return _linked(scopes) if scopes else None

    def flagged(self, named: Sequence[Named], flags: frozenset[Flag]) -> list[Named]:
        """Some names, with "(projected)" or "(provisional)" after the last, if their value is so."""
        remark = next((self._language.generic.get(flag, str(flag)) for flag in sorted(flags & _WORDED)), "")
        if not remark or not named or remark in named[-1][0].text.lower():
            return list(named)
        name, origin = named[-1]
        return [*named[:-1], (name._replace(text=f"{name.text} ({remark})"), origin)]

    def _number(self, quantity: Quantity, origin: Origin, value: Observation | None = None) -> Scope:
        ends = self._quantities.of_interval(value) if value else ()
        interval = Origin("derived", origin.cells)
        is_long = " " in quantity.words or ("scaled" in quantity.flags and len(quantity.words) > len("kWh"))
        slots = {
            "number": rules.Value(quantity.number, origin),
            # A short unit stands by every number, and a longer one by the first.
            "unit" if is_long else "symbol": rules.Value(quantity.words, TITLE),
            **{name: rules.Value(end, interval) for name, end in zip(("low", "high"), ends, strict=False)},
        }
        return Scope.of(quantity.flags, slots)


def _linked(scopes: Sequence[Scope]) -> Scope:
    rest = _linked(scopes[1:]) if len(scopes) > 1 else None
    return scopes[0].joined(Scope.of(["one-more"] * (len(scopes) == 2), {}, then=rest))
