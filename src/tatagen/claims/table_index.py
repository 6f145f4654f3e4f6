"""What is worked out once about a table, so that many texts can be read against it."""

import collections
import functools
import itertools
from collections.abc import Iterable, Sequence

from tatagen.claims.mentions import Labels, Mention, named_lines
from tatagen.claims.support import Evidence, evidence_of
from tatagen.claims.verbatim import Verbatim
from tatagen.facts.rounding import is_beyond
from tatagen.language.numbers import Number
from tatagen.language.words import has_digit, words_of
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import COLUMNS, ROWS, Observation
from tatagen.tables.table import Table

# Of the cells that hold the same number, only this many are weighed.
_MOST_CANDIDATES = 12


def index_of(table: Table, language: str) -> "TableIndex":
    return _index(evidence_of(table, language))


class TableIndex:
    """A table's values, labels and words, in one language.

    Attributes:
        evidence: The table's values and numbers.
        reading: What it means.
        at: The value at each (row, column).
        title_terms: The terms of the title.
        unit_terms: The terms of the unit.
        measures: The header of its column of quantities, if it has only one.
        units: The units of its measures.
        terms: The terms of the whole table.
        labels: The headings of the rows, then of the columns.
        verbatim: Finds where a sentence repeats the table word for word.
    """

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.reading = evidence, evidence.reading
        reading, table = self.reading, self.reading.table
        self.at = {value.position: value for value in evidence.values}
        self.title_terms = self._terms_of({table.title, reading.title})
        self.unit_terms = self._terms_of({table.unit, reading.unit})
        rows, quantities = reading.headings
        numbered = {
            value.column: value.column_heading
            for value in evidence.values
            if value.amount is not None or has_digit(value.written)
        }
        headings = (
            *rows.values(),
            *{value.column: value.column_heading for value in evidence.values}.values(),
        )
        labels = {one.text for heading in headings for one in heading.categories}
        words = {value.written for value in evidence.values if value.amount is None}
        self.measures = [heading.name for heading in quantities.values() if len(quantities) == 1]
        self.units = {value.measure.unit for value in evidence.values}
        self._texts = {
            table.title,
            table.unit,
            reading.corner,
            reading.layout.stub,
            *labels,
            *words,
            *self.units,
        }
        self.terms = self._terms_of(self._texts) | self.unit_terms
        self.labels = tuple(
            Labels(headings, main, evidence.tokens_of_label, self.title_terms | self.unit_terms)
            for headings, main in ((rows, rows), (quantities | numbered, quantities))
        )
        self.verbatim = Verbatim(evidence, [labels.headings for labels in self.labels])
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
    def words(self) -> frozenset[str]:
        """Every word of the table, folded."""
        return frozenset(word for text in self._texts for word in words_of(text))

    @functools.cached_property
    def series(self) -> dict[tuple[int, int], list[Series]]:
        """The series along each axis, by the line that they lie in."""
        found = collections.defaultdict(list)
        for one in (*self.reading.series, *self.reading.doubtful_series):
            found[one.axis, one.values[0].line(1 - one.axis)].append(one)
        return dict(found)

    def candidates(self, number: Number, mentions: Sequence[Sequence[Mention]]) -> list[Observation]:
        """The values that a number could stand for, those in the rows and columns that are named first."""
        stretches = () if number.hedge in ("over", "under") else self.evidence.stretches(number)
        if number.hedge or number.share:
            stretches += self.evidence.stretches(number, loosely=True)
        holders = self._holders(stretches)
        rows, columns = ({line for mention in found for line in mention.lines} for found in mentions)
        ordered = itertools.chain(
            (
                value
                for value in self.named_values(mentions, count=1)
                if value.amount is not None
                and value.is_percent >= number.is_percent
                and is_beyond(value.amount, number)
            ),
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
        unique = {value.position: value for value in itertools.islice(ordered, 4 * _MOST_CANDIDATES)}
        return list(unique.values())[:_MOST_CANDIDATES]

    def named_values(self, mentions: Sequence[Sequence[Mention]], *, count: int) -> list[Observation]:
        """The cells whose row and column are both named, if there are just `count` of them."""
        rows, columns = (
            named_lines(one for one in found if one.is_clear) or (lines if len(lines) == 1 else ())
            for lines, found in zip(self.reading.headings, mentions, strict=True)
        )
        if len(rows) * len(columns) != count:
            return []
        return [self.at[cell] for cell in itertools.product(sorted(rows), sorted(columns)) if cell in self.at]

    def _terms_of(self, labels: Iterable[str]) -> frozenset[str]:
        return frozenset(
            term for label in labels for token in self.evidence.tokens_of_label(label) for term in token.terms
        )


_index = functools.lru_cache(maxsize=8)(TableIndex)


def _holders_of(evidence: Evidence, stretches: tuple[range, ...]) -> tuple[dict[int, list[Observation]], ...]:
    """The values in these stretches, by row and by column."""
    grouped: tuple[dict[int, list[Observation]], ...] = ({}, {})
    found = {value.position: value for part in stretches for value in evidence.values_in(part)}
    for value in found.values():
        grouped[ROWS].setdefault(value.row, []).append(value)
        grouped[COLUMNS].setdefault(value.column, []).append(value)
    return grouped
