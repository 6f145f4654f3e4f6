"""A number's link to its cell, and a sentence with its links."""

import dataclasses
import functools
from collections.abc import Iterable, Sequence, Set
from typing import Any, Literal

from tatagen.claims.binding import Binding, Fit
from tatagen.claims.mentions import LabelMatch
from tatagen.language.numbers import Number
from tatagen.language.tokens import Token
from tatagen.tables.observations import COLUMNS, ROWS, Observation, Position

Source = Literal["value", "header", "title", "derived"]


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Link:
    """A number in a text, and what in the table supports it.

    Attributes:
        number: The number, with its span in the text.
        source: A `value`, a `header`, the `title` or unit, or `derived`: the sum, difference or ratio of two
            values that the sentence names. None if nothing supports it.
        cell: The value's or header's (row, column) in the grid, from 0.
        value: The value in that cell, with its headings.
        fit: For a value, whether the sentence gives it its own row and column labels.
        is_approximate: Whether it is only near the value, as "a third" and "over 40" are.
        operands: The two cells behind a derived number.
        at: The address in the table's source of `cell`, or of each operand.
    """

    number: Number
    source: Source | None = None
    cell: Position | None = None
    value: Observation | None = None
    fit: Fit | None = None
    is_approximate: bool = False
    operands: tuple[Position, ...] = ()
    at: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """An entry of `numbers` in the output of `tatagen check`."""
        fields = {
            "text": self.number.text,
            "start": self.number.start,
            "end": self.number.end,
            "source": self.source,
            "cell": list(self.cell) if self.cell else None,
            "at": self.at[0] if self.cell else None,
        }
        if self.fit is not None:
            fields |= {"labels": self.fit.name.lower(), "approximate": self.is_approximate}
        if self.operands:
            fields |= {"operands": [list(cell) for cell in self.operands], "operands_at": list(self.at)}
        return fields


@dataclasses.dataclass(frozen=True, kw_only=True)
class LinkedSentence:
    """A sentence read against a table.

    Attributes:
        text: The whole text that it is part of.
        tokens: Its words and numbers.
        clauses: The clause of each token.
        bindings: The rows that it names, then the columns.
        matches: The runs of its tokens that have words of the rows' labels, then of the columns'.
        links: Each number's link, by the index of its token, in order.
        repeated: The places of the tokens that are a label, or a run of a caption, word for word.
        doubtful: The places of the numbers that are linked to a label only because no value has them.
        absent: The places of each date that is like the table's, and is not among them.
    """

    text: str
    tokens: Sequence[Token]
    clauses: Sequence[int]
    bindings: tuple[Binding, Binding]
    links: dict[int, Link]
    matches: tuple[Sequence[LabelMatch], Sequence[LabelMatch]]
    repeated: Set[int]
    doubtful: Set[int]
    absent: Sequence[range]

    def has_cue(self, cue: str, places: Iterable[int]) -> bool:
        """Whether a token at any of these places is such a cue, and not part of a label."""
        return cue in self._cued and not self._cued[cue].isdisjoint(places)

    def places_of(self, cue: str) -> list[int]:
        """The places of the tokens that are such a cue, and not part of a label."""
        return sorted(self._cued.get(cue, ()))

    @functools.cached_property
    def _cued(self) -> dict[str, set[int]]:
        found: dict[str, set[int]] = {}
        for place, token in enumerate(self.tokens):
            for cue in token.cues if place not in self.repeated else ():
                found.setdefault(cue, set()).add(place)
        return found

    def fits(self, place: int, value: Observation) -> list[Fit]:
        """How well the number at a place is labelled on each axis, if it is this value."""
        rows, columns = (
            {at for one in binding.naming(value) for at in one.places} for binding in self.bindings
        )
        return [
            self.bindings[ROWS].fit(place, value, columns),
            self.bindings[COLUMNS].fit(place, value, rows),
        ]
