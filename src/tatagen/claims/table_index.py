"""What is worked out once about a table, so that many texts can be read against it."""

import collections
import functools
import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from tatagen.claims.aliases import acronym_of, country_words, initials_in
from tatagen.claims.lines import LinePriors
from tatagen.claims.mentions import Labels, Mention, named_lines
from tatagen.claims.support import Evidence, evidence_of
from tatagen.claims.verbatim import Verbatim
from tatagen.facts.rounding import is_beyond, is_whole
from tatagen.language.lexicon import Lexicon
from tatagen.language.numbers import Number
from tatagen.language.times import YEARS
from tatagen.language.words import WORD, has_digit, words_of
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import COLUMNS, ROWS, Observation
from tatagen.tables.table import Table

# Of the cells that hold the same number, only this many are weighed.
_MOST_CANDIDATES = 12
# A table is of records if one in so many of its values is words.
_RECORDS = 8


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
        lines: What is assumed of those that go unnamed.
        caption_terms: The terms of the title and the unit.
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
        self._captions = {table.title, table.unit, *self.measures}
        self.units = {value.measure.unit for value in evidence.values}
        self._source = {reading.layout.file.replace("_", " "), (reading.layout.sheet or "").replace("_", " ")}
        self._texts = {
            table.title,
            table.unit,
            reading.corner,
            reading.layout.stub,
            *self._source,
            *labels,
            *words,
            *self.units,
        }
        self.terms = self._terms_of(self._texts) | self.unit_terms
        self.labels = tuple(
            Labels(
                headings,
                main,
                evidence.tokens_of_label,
                self.title_terms | self.unit_terms,
                _listed_terms(evidence.lexicon, "quantities"),
            )
            for headings, main in ((rows, rows), (quantities | numbered, quantities))
        )
        self.lines = tuple(LinePriors(reading, axis, labels) for axis, labels in enumerate(self.labels))
        self.caption_terms = self.title_terms | self.unit_terms
        self.is_negative = functools.cache(functools.partial(evidence.lexicon.has_cue, cue="negation"))
        self.verbatim = Verbatim(evidence, [labels.headings for labels in self.labels])
        self._holders = functools.lru_cache(maxsize=256)(functools.partial(_holders_of, evidence))

    @functools.cached_property
    def has_negation(self) -> bool:
        """Whether any of the table's words is one like "not"."""
        tokens = (
            token for text in self._texts - self._source for token in self.evidence.tokens_of_label(text)
        )
        return any("negation" in token.cues for token in tokens)

    @functools.cached_property
    def positive_columns(self) -> frozenset[int]:
        """The columns with a value over zero. A population pyramid stores a whole column as negative."""
        return frozenset(value.column for value in self.evidence.values if value.amount and value.amount > 0)

    @functools.cached_property
    def has_negatives(self) -> bool:
        return any(value.amount and value.amount < 0 for value in self.evidence.values)

    @functools.cached_property
    def has_times(self) -> bool:
        return any(one.is_timed for one in self.reading.dimensions)

    @functools.cached_property
    def words(self) -> frozenset[str]:
        """Every word of the table, folded."""
        return frozenset(word for text in self._texts for word in words_of(text))

    @functools.cached_property
    def known_words(self) -> frozenset[str]:
        """The table's words, and those that the language's own rules can write."""
        return self.words | self.implied_words | self.evidence.lexicon.written

    @functools.cached_property
    def implied_words(self) -> frozenset[str]:
        """The words that its own stand for, such as "month" for "monthly" and "Indian" for India."""
        language = self.evidence.lexicon.language
        implied = (words_of(said) for word, said in language.implies.items() if word in self.words)
        return country_words(self._captions, language, self.reading.words).union(*implied)

    @functools.cached_property
    def acronyms(self) -> frozenset[str]:
        """The acronyms in its captions, folded."""
        return frozenset(acronym_of(word) for text in self._captions for word in WORD.findall(text)) - {""}

    @functools.cached_property
    def initials(self) -> frozenset[str]:
        """The acronyms that could be made of its captions, folded."""
        lexicon = self.evidence.lexicon
        return frozenset(one for text in self._captions for _, one in initials_in(words_of(text), lexicon))

    @functools.cached_property
    def has_records(self) -> bool:
        """Whether its rows are things or events that words describe, and not only cases of a measure."""
        values, layout = self.evidence.values, self.reading.layout
        words = sum(value.amount is None and not value.datum.is_withheld for value in values)
        rows = [one.categories for one in self.reading.headings[ROWS].values() if not one.parent]
        # Where labels are crossed, as sex is with age, each one comes at least twice.
        names = (len({step.text for step in column}) for column in zip(*rows, strict=False))
        has_names = not layout.is_long and bool(rows) and len(rows[0]) > 1 and 2 * max(names) > len(rows)
        return (
            (layout.is_listed and not layout.is_long and bool(layout.summaries))
            or _RECORDS * words > len(values)
            or (has_names and not self.has_times)
        )

    @functools.cached_property
    def has_years(self) -> bool:
        return any(YEARS.search(text) for text in self._texts - self._source)

    @functools.cached_property
    def measure_terms(self) -> frozenset[str]:
        """The terms that say what is measured: those of the measures' names and units."""
        measures = {value.measure for value in self.evidence.values if value.amount is not None}
        names = {text for one in measures for text in (one.unit, one.name) if text != self.reading.title}
        return self._terms_of({*names, *self.measures})

    @functools.cached_property
    def kind_terms(self) -> frozenset[str]:
        """The terms that may say what the rows or columns are, such as "countries"."""
        reading, generic = self.reading, self.evidence.lexicon.language.generic
        things = (generic.get(name, "") for name in ("countries", "cases"))
        return self._terms_of({reading.corner, reading.layout.stub, *things}) | _listed_terms(
            self.evidence.lexicon, "places", "dimensions", "divisions", "stubs", "periods"
        )

    @functools.cached_property
    def dimension_sizes(self) -> frozenset[int]:
        """How many values its series have, other than those over time."""
        return frozenset(len(one.values) for one in self.reading.series if not one.is_timed)

    @functools.cached_property
    def time_terms(self) -> frozenset[str]:
        return _listed_terms(self.evidence.lexicon, "periods")

    @functools.cached_property
    def doubtful(self) -> frozenset[Series]:
        """The series that may be of several measures."""
        return frozenset(self.reading.doubtful_series)

    def implied_whole(self, value: Observation) -> int | None:
        """100 or 1, if a value with no unit may be a percentage or a proportion."""
        measure, words = value.measure, self.reading.words
        if value.amount is not None and self._is_per_hundred:
            return 100
        if (
            value.amount is None
            or abs(value.amount) > 100
            or measure.unit
            or measure.scale.text
            or value.column in self._large
        ):
            return None
        if any(self.evidence.lexicon.has_cue(text, "points") for text in (*value.labels, self.reading.unit)):
            return 100
        if likely := self.reading.likely_shares.get(value.position):
            return 100 if likely == "percentages" else 1
        if value.column in self._proportions:
            return 1
        is_a_rate = any(
            words.found(kind, text)
            for kind in ("rates", "shares", "changes", "proportions")
            for text in (*value.labels, self.reading.title)
        )
        is_counted = any(words.found("counts", text) for text in value.labels)
        return 100 if not is_counted and (is_a_rate or not is_whole(value.amount)) else None

    @functools.cached_property
    def _is_per_hundred(self) -> bool:
        pattern = self.evidence.lexicon.language.patterns.get("per_hundred")
        return bool(
            pattern and re.search(pattern, f"{self.reading.title} {self.reading.unit}", re.IGNORECASE)
        )

    @functools.cached_property
    def _large(self) -> set[int]:
        """The columns most of whose values are over 100."""
        return self._columns_with(lambda amount: abs(amount) > 100)

    def _columns_with(self, test: Callable[[Decimal], bool]) -> set[int]:
        counts: dict[int, int] = collections.Counter()
        for value in self.evidence.values:
            counts[value.column] += 1 if value.amount is not None and test(value.amount) else -1
        return {column for column, count in counts.items() if count > 0}

    @functools.cached_property
    def _proportions(self) -> set[int]:
        """The columns most of whose values lie between -1 and 1."""
        return self._columns_with(lambda amount: abs(amount) < 1)

    def holds_ratios(self, value: Observation) -> bool:
        return any(
            self.reading.words.found("quotients", text) for text in (*value.labels, self.reading.title)
        )

    def holds_changes(self, value: Observation) -> bool:
        """Whether a value's labels or captions say that it is a change, a difference or a ratio."""
        return self.has_changes and not self._changes.isdisjoint(
            (*value.labels, self.reading.title, self.reading.unit)
        )

    @property
    def has_changes(self) -> bool:
        return bool(self._changes)

    @functools.cached_property
    def _changes(self) -> set[str]:
        reading = self.reading
        labels = {text for lines in reading.headings for one in lines.values() for text in one.path}
        return {
            text
            for text in (*labels, reading.title, reading.unit)
            if any(reading.words.found(kind, text) for kind in ("changes", "differences", "quotients"))
        }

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
        # A row that only repeats another has no heading of its own.
        headed = (
            one
            for one in ordered
            if all(one.line(axis) in own.headings for axis, own in enumerate(self.labels))
        )
        unique = {value.position: value for value in itertools.islice(headed, 4 * _MOST_CANDIDATES)}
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


@functools.lru_cache(maxsize=64)
def _listed_terms(lexicon: Lexicon, *names: str) -> frozenset[str]:
    return frozenset(lexicon.term(word) for name in names for word in lexicon.language.of(name)) - {""}


_index = functools.lru_cache(maxsize=8)(TableIndex)


def _holders_of(evidence: Evidence, stretches: tuple[range, ...]) -> tuple[dict[int, list[Observation]], ...]:
    """The values in these stretches, by row and by column."""
    grouped: tuple[dict[int, list[Observation]], ...] = ({}, {})
    found = {value.position: value for part in stretches for value in evidence.values_in(part)}
    for value in found.values():
        grouped[ROWS].setdefault(value.row, []).append(value)
        grouped[COLUMNS].setdefault(value.column, []).append(value)
    return grouped
