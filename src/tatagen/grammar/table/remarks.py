"""What a sentence says of numbers that have no unit: a hedged guess, or that there is none."""

import functools

from tatagen.grammar.table.nouns import BRACKETS_AND_YEARS
from tatagen.language.languages import Language
from tatagen.language.units import PER_MANY, Unit
from tatagen.tables.observations import COLUMNS, Position, amount_of
from tatagen.tables.reading import Reading


class Remarks:
    """The remarks on one table. `measure` is what its title names; `has_unit` says if a caption has one."""

    def __init__(self, reading: Reading, language: Language, measure: str, *, has_unit: bool) -> None:
        self._reading, self._language, self._words = reading, language, reading.words
        self._measure, self._has_unit = measure, has_unit

    def on(self, cell: Position, *, is_open: bool, is_labelled: bool) -> tuple[str, bool]:
        """What to say of a value, and whether it holds for the whole table, so is said once.

        Args:
            cell: The value's (row, column).
            is_open: Whether its subject may be a count or a percentage, as "use" and "the figure" may.
            is_labelled: Whether its subject is one of its labels.
        """
        reading, generic = self._reading, self._language.generic
        if (guess := reading.likely_shares.get(cell)) and guess in generic:
            return generic[guess], len(reading.likely_shares) == self._amounts
        if is_open and not is_labelled and self._lacks_a_unit:
            return generic.get("unitless", ""), True
        if is_open and cell[1] in self._bare_fractions:
            return generic.get("unitless", ""), len(self._bare_fractions) == len(reading.headings[COLUMNS])
        return "", False

    @functools.cached_property
    def _amounts(self) -> int:
        return sum(value.amount is not None for value in self._reading.at.values())

    @functools.cached_property
    def _bare_fractions(self) -> set[int]:
        """The columns of numbers up to 1 of which nothing says what they are."""
        reading = self._reading
        if self._has_unit or self._hints_at_a_unit(self._measure):
            return set()
        columns = {value.column for value in reading.at.values() if 0 < amount_of(value) < 1}
        columns -= {
            value.column
            for value in reading.at.values()
            if not 0 <= amount_of(value) <= 1 or value.measure.notation != Unit()
        }
        headings = reading.headings[COLUMNS]
        return {one for one in columns if not self._hints_at_a_unit(" ".join(headings[one].labels))}

    @functools.cached_property
    def _lacks_a_unit(self) -> bool:
        """Whether the numbers could be counts or percentages, and nothing in the table says which."""
        reading = self._reading
        if (
            not self._measure
            or self._has_unit
            or any(any(value.measure.notation) for value in reading.at.values())
        ):
            return False
        if not all(0 <= amount_of(value) <= 100 for value in reading.at.values()):
            return False
        axes = ([" ".join(heading.path) for heading in axis.values()] for axis in reading.headings)
        return not any(
            2 * sum(map(self._hints_at_a_unit, texts)) >= len(texts) for texts in ([self._measure], *axes)
        )

    def _hints_at_a_unit(self, text: str) -> bool:
        inside = " ".join(BRACKETS_AND_YEARS.findall(text))
        is_bracketed = any(self._words.found(name, inside) for name in ("units", "per"))
        is_named = any(self._words.found(name, text) for name in ("quantities", "scales"))
        return is_bracketed or is_named or PER_MANY.search(text) is not None
