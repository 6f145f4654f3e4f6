"""Rows that are added up, and which measures may be."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from tatagen.language.label_words import label_words
from tatagen.language.units import is_currency, says_percent
from tatagen.tables.sheets.entries import PERCENT, SheetCell, number_entry

MIXED = "mixed"
"""The sign of numbers that have different ones."""


class Tally(NamedTuple):
    """How many numbers there are, their sum and ends, and their sign."""

    size: int
    total: Decimal
    low: Decimal
    high: Decimal
    sign: str

    @classmethod
    def of(cls, amount: Decimal, sign: str) -> "Tally":
        return cls(1, amount, amount, amount, sign)

    def plus(self, other: "Tally") -> "Tally":
        signs = {one.sign for one in (self, other) if one.sign or one.low or one.high}  # A bare 0 suits any.
        ends = min(self.low, other.low), max(self.high, other.high)
        return Tally(
            self.size + other.size,
            self.total + other.total,
            *ends,
            MIXED if len(signs) > 1 else min(signs, default=""),
        )

    def result(self, how: str) -> SheetCell:
        """The `sum`, `mean`, `min` or `max`, to the digits that a float's sum is sure of."""
        exact = {"sum": self.total, "mean": self.total / self.size, "min": self.low, "max": self.high}[how]
        return number_entry(exact if exact == int(exact) else Decimal(f"{exact:.13g}"), self.sign)


class Group(NamedTuple):
    """Rows that share their labels: those labels, how many rows, and a tally of each column of numbers."""

    labels: tuple[str, ...]
    size: int
    tallies: Mapping[int, Tally]

    def plus(self, other: "Group") -> "Group":
        both = {at: one.plus(other.tallies[at]) for at, one in self.tallies.items() if at in other.tallies}
        return Group(self.labels, self.size + other.size, {**self.tallies, **other.tallies, **both})


def is_a_rate(name: str, sign: str) -> bool:
    """Whether a measure is a percentage, a ratio, an average or an index, whose sum means nothing."""
    is_named = any(label_words().found(kind, name) for kind in ("per", "ratios", "indexes"))
    return is_named or sign in (PERCENT, "‰") or says_percent(name)


def is_additive(name: str, sign: str) -> bool:
    """Whether a name shows that its numbers add up, as amounts and counts do, and prices and ages do not."""
    words = label_words()
    is_summed = is_currency(sign) or any(
        words.found(kind, name) for kind in ("additive", "counted", "counts")
    )
    return is_summed and not (is_a_rate(name, sign) or words.found("averaged", name))
