"""What is worked out once about a table, so that many texts can be read against it."""

import functools
import itertools
from collections.abc import Iterable, Sequence

from tatagen.tables.mentions import Labels, Mention
from tatagen.tables.numbers import Number
from tatagen.tables.ranking import Ranking
from tatagen.tables.support import Evidence, evidence_of, is_within_bound
from tatagen.tables.table import Table
from tatagen.tables.values import COLUMNS, ROWS, Value
from tatagen.tables.verbatim import Verbatim

# Of the cells that hold the same number, only this many are weighed.
_MOST_CANDIDATES = 12


@functools.lru_cache(maxsize=8)
def index_of(table: Table, language: str) -> "TableIndex":
    return TableIndex(table, language)


class TableIndex:
    """A table's values, labels and words, in one language.

    Attributes:
        evidence: The table's values and numbers.
        at: The value at each (row, column).
        title_terms: The terms of the title.
        unit_terms: The terms of the unit.
        terms: The terms of the whole table.
        labels: The headings of the rows, then of the columns.
        verbatim: Finds where a sentence repeats the table word for word.
    """

    def __init__(self, table: Table, language: str) -> None:
        self.evidence = evidence = evidence_of(table, language)
        self.at = {(value.row, value.column): value for value in evidence.values}
        self.title_terms, self.unit_terms = self._terms_of([table.title]), self._terms_of([table.unit])
        headings = (*evidence.headings.rows.values(), *evidence.headings.columns.values())
        labels = {label for heading in headings for label in (*heading.labels, heading.section)}
        words = {
            value.cell for value in evidence.values if isinstance(value.cell, str) and value.amount is None
        }
        corner = {str(cell) for row in table.grid[:1] for cell in row}
        self._texts = {table.title, table.unit, *labels, *words, *corner}
        self.terms = self._terms_of(self._texts)
        self.labels = tuple(
            Labels(headings, evidence.tokens_of_label, self.title_terms | self.unit_terms)
            for headings in (evidence.headings.rows, evidence.headings.columns)
        )
        self.verbatim = Verbatim(table, evidence)
        self._holders = functools.lru_cache(maxsize=256)(functools.partial(_holders_of, evidence))

    @functools.cached_property
    def has_negation(self) -> bool:
        """Whether any of the table's words is one like "not"."""
        tokens = (token for text in self._texts for token in self.evidence.tokens_of_label(text))
        return any("negation" in token.cues for token in tokens)

    @functools.cached_property
    def positive_columns(self) -> frozenset[int]:
        """The columns with a value over zero. A population pyramid stores a whole column as negative."""
        return frozenset(value.column for value in self.evidence.values if value.amount and value.amount > 0)

    @functools.cached_property
    def years(self) -> tuple[dict[int, list[int]], ...]:
        """The rows of each year, then the columns of each year."""
        found: tuple[dict[int, list[int]], ...] = ({}, {})
        for axis, labels in enumerate(self.labels):
            for line, heading in labels.headings.items():
                if heading.year:
                    found[axis].setdefault(heading.year, []).append(line)
        return found

    @functools.cached_property
    def main_lines(self) -> tuple[list[int], ...]:
        """The rows, then the columns, that a sentence means if it names none: the totals, or else all."""
        return tuple(
            [line for line, heading in labels.headings.items() if heading.is_total] or list(labels.headings)
            for labels in self.labels
        )

    @functools.cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.evidence.values)

    def candidates(self, number: Number, mentions: Sequence[Sequence[Mention]]) -> list[Value]:
        """The values that a number could stand for, those in the rows and columns that are named first."""
        stretches = () if number.hedge in ("over", "under") else self.evidence.stretches(number)
        if number.hedge or number.share:
            stretches += self.evidence.stretches(number, loosely=True)
        holders = self._holders(stretches)
        rows, columns = ({line for mention in found for line in mention.lines} for found in mentions)
        ordered = itertools.chain(
            (value for value in self.named_values(mentions, count=1) if is_within_bound(value, number)),
            (
                value
                for row in sorted(rows)
                for value in holders[ROWS].get(row, ())
                if value.column in columns
            ),
            (value for row in sorted(rows) for value in holders[ROWS].get(row, ())),
            (value for column in sorted(columns) for value in holders[COLUMNS].get(column, ())),
            itertools.chain.from_iterable(holders[ROWS].values()),
        )
        unique = {
            (value.row, value.column): value for value in itertools.islice(ordered, 4 * _MOST_CANDIDATES)
        }
        return list(unique.values())[:_MOST_CANDIDATES]

    def named_values(self, mentions: Sequence[Sequence[Mention]], *, count: int) -> list[Value]:
        """The cells whose row and column are both named, if there are just `count` of them."""
        rows, columns = (
            labels.headings
            if len(labels.headings) == 1
            else {line for m in found if m.is_clear for line in m.lines}
            for labels, found in zip(self.labels, mentions, strict=True)
        )
        if len(rows) * len(columns) != count:
            return []
        return [self.at[cell] for cell in itertools.product(sorted(rows), sorted(columns)) if cell in self.at]

    def _terms_of(self, labels: Iterable[str]) -> frozenset[str]:
        return frozenset(
            term for label in labels for token in self.evidence.tokens_of_label(label) for term in token.terms
        )


def _holders_of(evidence: Evidence, stretches: tuple[range, ...]) -> tuple[dict[int, list[Value]], ...]:
    """The values in these stretches, by row and by column."""
    grouped: tuple[dict[int, list[Value]], ...] = ({}, {})
    found = {(value.row, value.column): value for part in stretches for value in evidence.values_in(part)}
    for value in found.values():
        grouped[ROWS].setdefault(value.row, []).append(value)
        grouped[COLUMNS].setdefault(value.column, []).append(value)
    return grouped
